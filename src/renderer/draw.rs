//! What is recorded inside the host's render pass.

use std::{
    mem::offset_of,
    sync::atomic::{AtomicBool, Ordering},
};

use ash::vk;

use super::{
    Camera, Renderer, ViewId,
    in_flight::InFlight,
    pipelines::Layouts,
    records::{Command, Counters, MAX_STREAMS, VIEW_CLOCKWISE, VIEW_DRAWS_IMPOSTORS, VIEW_OCCLUDES, VIEW_RASTERS},
    stream::{Faces, Shading, Stream},
    target::Output,
};
use crate::{Error, Result, error::ensure};

const STRIDE: u32 = size_of::<Command>() as u32;

/// The part of a view that one call draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Opaque and cutout parts, which write depth. With [`Late`](Self::Late), it is all that a shadow map or a depth-only
    /// target needs.
    Opaque,
    /// With [occlusion](super::Frame::occlusion), the rest of what is opaque: what has come into sight, and all that is
    /// small. Without, it draws nothing.
    Late,
    /// Fur and blended parts, from far to near. Draw it after all that is opaque, the host's too.
    Blended,
}

pub(super) struct PreparedView {
    pub id: ViewId,
    pub camera: Camera,
    pub lends_depth: bool,
    pub is_culled: AtomicBool,
}

impl Renderer {
    /// Draws one phase of a view of the frame last prepared.
    ///
    /// It overwrites the graphics pipeline, descriptor sets 0 and 1, push constants, the index buffer, vertex buffers
    /// 0 and 1, the viewport, the scissor, the cull mode and the front face.
    ///
    /// # Safety
    /// - `commands` is recording, inside a render pass that matches the view's [`Target`](super::Target), without
    ///   multiview, and whose render area holds the camera's viewport.
    /// - It is submitted to the same queue after the frame's `prepare`, and before the next frame's.
    /// - For a colour target, the frame's shadow map is in its layout, and visible to fragment shaders.
    pub unsafe fn draw(&self, commands: vk::CommandBuffer, view: ViewId, phase: Phase) -> Result<()> {
        let (slot, index) = self.find_prepared(view)?;
        let (prepared, target, raw) = (&self.prepared[index], self.target(view)?, self.device.raw());
        let is_ready = phase == Phase::Opaque || !prepared.lends_depth || prepared.is_culled.load(Ordering::Relaxed);
        ensure!(is_ready, "view", "it lent its depth, so `cull_hidden` must come before its {phase:?} phase");
        let record = &self.uniforms.views[index];
        let last_opaque = if record.flags & VIEW_OCCLUDES == 0 { Phase::Opaque } else { Phase::Late };
        let mixes_fur = self.uniforms.mixes_fur != 0 && !target.casts_shadows;
        let shading_of =
            |stream: Stream| if mixes_fur && stream == Stream::FUR { Shading::Mixed } else { stream.shading };
        let belongs = |stream: &Stream| match stream.is_sorted() {
            false => phase == Phase::Opaque || phase == last_opaque,
            true if target.casts_shadows => phase == last_opaque,
            true if mixes_fur && *stream == Stream::BLENDED => false,
            true => phase == Phase::Blended && target.blended().has(Output::Color),
        };
        let mut streams = Stream::all()
            .filter(belongs)
            .filter(|stream| {
                !self.mirror.batches.ranges[stream.index()].is_empty()
                    || self.uniforms.streams[stream.index()].capacity > 0
            })
            .peekable();
        let resolves = phase == last_opaque && record.flags & (VIEW_RASTERS | VIEW_DRAWS_IMPOSTORS) != 0;
        if streams.peek().is_none() && !resolves || prepared.camera.is_empty() {
            return Ok(());
        }
        let name = match phase {
            _ if target.casts_shadows => c"shadows",
            Phase::Opaque => c"opaque",
            Phase::Late => c"late",
            Phase::Blended => c"blended",
        };
        // With the small triangles gone to compute, those left are few and cover many pixels each.
        let has_large_triangles =
            phase == Phase::Opaque && !target.attachments.is_empty() && record.flags & VIEW_RASTERS != 0;
        let depth_first = streams
            .clone()
            .filter(|stream| has_large_triangles && stream.shading == Shading::Simple)
            .map(|stream| (Shading::DepthFirst, stream));
        let meshes = self.mirror.assets.heap.table.buffer.raw();
        // SAFETY: the caller vouches for the pass and the order; `prepare` filled these buffers and left them readable.
        unsafe {
            self.bind(commands, view)?;
            raw.cmd_bind_index_buffer(commands, meshes, 0, vk::IndexType::UINT32);
            raw.cmd_bind_vertex_buffers(commands, 0, &[meshes, self.scratch.instances.raw()], &[0, 0]);
            slot.timer.span(&self.device, commands, name, || {
                for (shading, stream) in depth_first.chain(streams.map(|stream| (shading_of(stream), stream))) {
                    raw.cmd_bind_pipeline(
                        commands,
                        vk::PipelineBindPoint::GRAPHICS,
                        *self.pipelines[target][shading as usize],
                    );
                    let culls = matches!(stream.faces, Faces::Front | Faces::Mirrored);
                    raw.cmd_set_cull_mode(
                        commands,
                        if culls { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE },
                    );
                    let is_mirrored = matches!(stream.faces, Faces::Mirrored | Faces::BothMirrored);
                    let is_clockwise = is_mirrored != (record.flags & VIEW_CLOCKWISE != 0);
                    raw.cmd_set_front_face(
                        commands,
                        if is_clockwise { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE },
                    );
                    slot.draw_calls.fetch_add(self.draw_stream(commands, index as u32, stream), Ordering::Relaxed);
                }
                if resolves {
                    raw.cmd_bind_pipeline(
                        commands,
                        vk::PipelineBindPoint::GRAPHICS,
                        *self.pipelines[target][Shading::Resolve as usize],
                    );
                    raw.cmd_set_cull_mode(commands, vk::CullModeFlags::NONE);
                    raw.cmd_draw(commands, 6, record.cells_per_pixel.powi(2).ceil() as u32, 0, 0);
                    slot.draw_calls.fetch_add(1, Ordering::Relaxed);
                }
            });
        }
        Ok(())
    }

    /// Binds a view's descriptor sets, viewport and scissor, and pushes its index as the first constant.
    ///
    /// A host's pipeline with [`pipeline_layout`](Self::pipeline_layout) can then include `shaders/lighting.glsl`, and
    /// light its own geometry as the crowd is lit.
    ///
    /// # Safety
    /// As for [`draw`](Self::draw).
    pub unsafe fn bind(&self, commands: vk::CommandBuffer, view: ViewId) -> Result<()> {
        let (slot, index) = self.find_prepared(view)?;
        let (raw, layout, camera) = (self.device.raw(), *self.layouts.pipeline, &self.prepared[index].camera);
        // SAFETY: the buffer is recording, the sets have this layout, and the viewport was checked by `prepare`.
        unsafe {
            raw.cmd_bind_descriptor_sets(
                commands,
                vk::PipelineBindPoint::GRAPHICS,
                layout,
                0,
                &[self.textures.set, slot.set],
                &[],
            );
            raw.cmd_push_constants(commands, layout, Layouts::STAGES, 0, &(index as u32).to_ne_bytes());
            if !camera.is_empty() {
                raw.cmd_set_viewport(commands, 0, &[camera.viewport()]);
                raw.cmd_set_scissor(commands, 0, &[camera.scissor()]);
            }
        }
        Ok(())
    }

    /// The layout of every pipeline. It has 128 bytes of push constants for the vertex, fragment and compute stages.
    pub fn pipeline_layout(&self) -> vk::PipelineLayout {
        *self.layouts.pipeline
    }

    /// The layouts of sets 0 and 1, for [`Shader::with_layout`](super::Shader::with_layout).
    pub fn descriptor_set_layouts(&self) -> [vk::DescriptorSetLayout; 2] {
        [*self.textures.layout, *self.layouts.frame]
    }

    pub(super) fn find_prepared(&self, view: ViewId) -> Result<(&InFlight, usize)> {
        let found = self.current.zip(self.prepared.iter().position(|prepared| prepared.id == view));
        let (slot, index) =
            found.ok_or_else(|| Error::invalid("view", "it is not among those of a frame that is prepared"))?;
        Ok((&self.in_flight[slot], index))
    }

    /// Returns the number of calls recorded.
    ///
    /// # Safety
    /// The stream's pipeline and the view's state are bound.
    unsafe fn draw_stream(&self, commands: vk::CommandBuffer, view: u32, stream: Stream) -> u64 {
        let (raw, info, list) = (self.device.raw(), self.device.info(), self.uniforms.streams[stream.index()]);
        let slots = &self.mirror.batches.ranges[stream.index()];
        let (buffer, first, count) = match list.is_listed {
            0 => (self.scratch.commands.raw(), view * self.mirror.batches.slot_count + slots.start, slots.len() as u32),
            _ => (self.scratch.listed.raw(), view * self.uniforms.listed_per_view + list.first, list.capacity),
        };
        let per_call = if self.has_per_part_draws { 1 } else { info.limits.max_draw_indirect_count };
        let offset = |command: u32| u64::from(first + command) * u64::from(STRIDE);
        // Slots need no count, but they take one too: lavapipe applies a draw's count to the plain draws after it.
        if info.features.draw_indirect_count && !self.has_per_part_draws && count <= per_call {
            let tally = (offset_of!(Counters, listed) + 4 * ((view * MAX_STREAMS) as usize + stream.index())) as u64;
            // SAFETY: the feature is enabled, and the list holds `count` commands.
            unsafe {
                raw.cmd_draw_indexed_indirect_count(
                    commands,
                    buffer,
                    offset(0),
                    self.scratch.counters.raw(),
                    tally,
                    count,
                    STRIDE,
                )
            };
            return 1;
        }
        for start in (0..count).step_by(per_call as usize) {
            // SAFETY: the range is inside the list, whose unused commands were cleared to draw nothing.
            unsafe {
                raw.cmd_draw_indexed_indirect(commands, buffer, offset(start), per_call.min(count - start), STRIDE)
            };
        }
        count.div_ceil(per_call).into()
    }
}
