//! Temporal antialiasing, from the renderer's motion vectors. Its shader is `shaders/standalone/temporal.frag`.

use ash::vk;
use glam::Vec2;

use super::{
    filter::Filter,
    resources::{Eyes, Resources, Use},
    scale::Lens,
    targets::{COLOR_FORMAT, Targets},
};
use crate::Result;

/// With eight bits, a small share of a small change would round to nothing.
const HISTORY_FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
/// The jitter repeats after this many frames.
pub(super) const PERIOD: u32 = 8;
const LEAST_SHARE: f32 = 0.1;
/// A character under this many pixels tall would sparkle if its history were clamped.
const FAR_PIXELS: f32 = 14.0;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Constants {
    size: [f32; 2],
    share: f32,
    is_still: u32,
    far_depth: f32,
}

pub(super) fn filter(resources: &mut Resources) -> Result<Filter> {
    let inputs = [vk::Filter::NEAREST, vk::Filter::NEAREST, vk::Filter::LINEAR, vk::Filter::NEAREST];
    // SAFETY: those are what the shader reads, and every device can draw these formats.
    unsafe {
        Filter::new(
            resources,
            include_bytes!("../../shaders/spv/temporal.frag.spv"),
            &inputs,
            &[COLOR_FORMAT, HISTORY_FORMAT],
        )
    }
}

/// The images of one size.
pub(super) struct History {
    pub jittered: Eyes,
    motion: Eyes,
    /// Each is written in turn.
    images: [Eyes; 2],
    /// For each eye and turn, the set that reads the other.
    sets: Vec<vk::DescriptorSet>,
    /// How many are in it. Set it to zero to start again.
    pub frames: u64,
}

impl History {
    /// Its images go with the targets, of which `motion` is one.
    pub fn new(filter: &Filter, targets: &mut Targets, motion: Eyes) -> Result<Self> {
        let Targets { resources, depth, size, format, .. } = targets;
        let mut image = |own| resources.between_passes(format.eyes, own, *size);
        let (jittered, images) = (image(COLOR_FORMAT)?, [image(HISTORY_FORMAT)?, image(HISTORY_FORMAT)?]);
        let set = |index: usize| {
            let read = [jittered, motion, images[1 - index % 2], *depth].map(|image| image.each[index / 2]);
            // SAFETY: those are the shader's inputs, and were made before the set.
            unsafe { filter.reading(resources, &read) }
        };
        Ok(Self { jittered, motion, images, sets: (0..2 * format.eyes).map(set).collect::<Result<_>>()?, frames: 0 })
    }

    /// Of the next frame, in pixels. Over a period there is one in each eighth of the pixel's width, and of its height.
    pub fn jitter(&self) -> Vec2 {
        let step = (self.frames % u64::from(PERIOD)) as u32;
        (Vec2::from([3 * step + 4, step + 3].map(|eighths| (eighths % PERIOD) as f32)) + 0.5) / PERIOD as f32 - 0.5
    }

    /// Blends the frame into the history, and writes that to the targets' colour.
    ///
    /// # Safety
    /// `commands` is recording outside a pass. The jittered frame and its motion were last used as colour attachments, and
    /// the depth can be sampled. Every frame that the history counts was submitted.
    pub unsafe fn record(
        &self,
        commands: vk::CommandBuffer,
        filter: &Filter,
        targets: &Targets,
        lens: Lens,
        is_still: bool,
    ) {
        let (gpu, turn) = (&targets.resources.gpu, (self.frames % 2) as usize);
        let (written, read) = (self.images[turn], self.images[1 - turn]);
        let constants = Constants {
            size: targets.size.map(|side| side as f32),
            share: (1.0 / (self.frames + 1) as f32).max(LEAST_SHARE),
            is_still: is_still.into(),
            far_depth: lens.near * FAR_PIXELS / (lens.focal_length * lens.character_height),
        };
        // SAFETY: by the caller's promise each transition covers the image's last use, and the sets hold what is read.
        unsafe {
            [self.jittered, self.motion]
                .iter()
                .for_each(|image| image.all.transition(gpu, commands, Use::COLOR, Use::SAMPLED));
            read.all.transition(
                gpu,
                commands,
                if self.frames == 0 { Use::OLD_COLOR } else { Use::COLOR },
                Use::SAMPLED,
            );
            [written, targets.color]
                .iter()
                .for_each(|image| image.all.transition(gpu, commands, Use::OLD_COLOR, Use::COLOR));
            for eye in 0..targets.format.eyes {
                let outputs = [targets.color.each[eye], written.each[eye]];
                filter.record((gpu, commands), self.sets[2 * eye + turn], (outputs, targets.size), constants);
            }
        }
    }
}
