//! The second cull, against the host's depth. What it finds is drawn in the late phase.

use std::{mem::offset_of, sync::atomic::Ordering};

use ash::vk;

use super::{
    Renderer, ViewId, passes,
    recorder::Recorder,
    records::{Command, Counters, VIEW_OCCLUDES},
};
use crate::{Result, error::ensure};

/// The depth attachment of a view, lent for one frame's occlusion.
#[derive(Clone, Copy, Debug)]
pub struct DepthBuffer {
    pub(super) view: ViewId,
    pub(super) image: vk::ImageView,
    pub(super) layout: vk::ImageLayout,
}

impl DepthBuffer {
    /// `image` is a 2D view of the depth aspect alone, of an image made for sampling. It will be in `layout` when
    /// [`Renderer::cull_hidden`] runs.
    pub fn new(view: ViewId, image: vk::ImageView, layout: vk::ImageLayout) -> Self {
        Self { view, image, layout }
    }
}

impl Renderer {
    /// Tests a view's characters against its [`DepthBuffer`], and gets ready those that its late phase must draw.
    ///
    /// It overwrites what [`prepare`](Self::prepare) does.
    ///
    /// # Safety
    /// - `commands` is recording, outside a render pass, and runs once, after the view's opaque phase and before its
    ///   late one.
    /// - The depth buffer holds the camera's viewport, has the target's samples, is in its layout, and is visible to
    ///   compute shaders.
    pub unsafe fn cull_hidden(&self, commands: vk::CommandBuffer, view: ViewId) -> Result<()> {
        let (slot, index) = self.find_prepared(view)?;
        let prepared = &self.prepared[index];
        ensure!(prepared.lends_depth, "view", "the frame was not lent its depth buffer");
        ensure!(!prepared.is_culled.swap(true, Ordering::Relaxed), "view", "it has been culled already in this frame");
        if self.uniforms.views[index].flags & VIEW_OCCLUDES == 0 {
            return Ok(());
        }
        let (raw, counters) = (self.device.raw(), self.scratch.counters.raw());
        let commands_bytes = u64::from(self.uniforms.slot_count) * size_of::<Command>() as u64;
        let small_parts = offset_of!(Counters, small_parts) as u64;
        let done = vk::BufferCopy {
            src_offset: small_parts + 12,
            dst_offset: offset_of!(Counters, small_parts_done) as u64,
            size: 4,
        };
        let mut recorder = Recorder::new(&self.device, commands);
        // SAFETY: the buffer is recording outside a render pass. The early draws are done with the view's commands, and
        // the skin pass with its chunks, so both lists start again; the others have room for every piece once.
        unsafe {
            recorder.wait(passes::RESTART);
            raw.cmd_update_buffer(
                commands,
                counters,
                offset_of!(Counters, chunks) as u64,
                bytemuck::bytes_of(&passes::NO_GROUPS),
            );
            raw.cmd_fill_buffer(commands, counters, small_parts, 4, 0);
            raw.cmd_copy_buffer(commands, counters, counters, &[done]);
            if commands_bytes > 0 {
                raw.cmd_fill_buffer(
                    commands,
                    self.scratch.commands.raw(),
                    index as u64 * commands_bytes,
                    commands_bytes,
                    0,
                );
            }
            recorder.run_passes(self, slot, Some(index as u32));
        }
        Ok(())
    }
}
