//! Darkens creases and what lies close under things, by the depth buffer.

use ash::vk;

use super::{
    filter::Filter,
    resources::{Eyes, Resources, Use},
    scale::Lens,
    targets::{COLOR_FORMAT, Targets},
};
use crate::Result;

const OCCLUSION_FORMAT: vk::Format = vk::Format::R16G16_SFLOAT;
/// As a share of a character's height.
const RADIUS: f32 = 0.45;
/// It has faded away where its radius is this share of the picture's height, so the picture's size makes no difference.
const LEAST_RADIUS: f32 = 1.0 / 180.0;

/// As in `shaders/standalone/depths.glsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Constants {
    size: [f32; 2],
    focal_length: f32,
    near: f32,
    range: f32,
    strength: f32,
}

/// The one that measures, and the one that darkens.
pub(super) fn filters(resources: &mut Resources, samples: vk::SampleCountFlags) -> Result<[Filter; 2]> {
    let [measure, darken]: [&[u8]; 2] = match samples {
        vk::SampleCountFlags::TYPE_1 => [
            include_bytes!("../../shaders/spv/occlusion.frag.spv"),
            include_bytes!("../../shaders/spv/darken.frag.spv"),
        ],
        _ => [
            include_bytes!("../../shaders/spv/occlusion_multisampled.frag.spv"),
            include_bytes!("../../shaders/spv/darken_multisampled.frag.spv"),
        ],
    };
    // SAFETY: the shaders read this many images, and every device can draw these formats.
    unsafe {
        Ok([
            Filter::new(resources, measure, &[vk::Filter::NEAREST], &[OCCLUSION_FORMAT])?,
            Filter::new(resources, darken, &[vk::Filter::NEAREST; 3], &[COLOR_FORMAT])?,
        ])
    }
}

/// The images of one size.
pub(super) struct AmbientOcclusion {
    /// The picture before it is darkened.
    pub lit: Eyes,
    occlusion: Eyes,
    /// For each eye and filter.
    sets: Vec<[vk::DescriptorSet; 2]>,
}

impl AmbientOcclusion {
    /// Its images go with the targets, whose depth can be sampled.
    pub fn new([measure, darken]: &[Filter; 2], targets: &mut Targets) -> Result<Self> {
        let Targets { resources, depth, size, format, .. } = targets;
        let lit = resources.between_passes(format.eyes, COLOR_FORMAT, *size)?;
        let occlusion = resources.between_passes(format.eyes, OCCLUSION_FORMAT, halved(*size))?;
        let sets = |eye: usize| {
            let read = [*depth, lit, occlusion].map(|image| image.each[eye]);
            // SAFETY: those are the shaders' inputs, and were made before the sets.
            unsafe { Ok([measure.reading(resources, &read[..1])?, darken.reading(resources, &read)?]) }
        };
        Ok(Self { lit, occlusion, sets: (0..format.eyes).map(sets).collect::<Result<_>>()? })
    }

    /// It leaves `darkened` as an attachment.
    ///
    /// # Safety
    /// `commands` is recording outside a pass. `lit` was last used as an attachment, the depth can be sampled, and
    /// `darkened` is like the targets' colour.
    pub unsafe fn record(
        &self,
        commands: vk::CommandBuffer,
        [measure, darken]: &[Filter; 2],
        (targets, darkened): (&Targets, Eyes),
        (lens, strength): (Lens, f32),
    ) {
        let (gpu, size, eyes) = (&targets.resources.gpu, targets.size, self.sets.iter().enumerate());
        let constants = Constants {
            size: size.map(|side| side as f32),
            focal_length: lens.focal_length,
            near: lens.near / (RADIUS * lens.character_height),
            range: (lens.focal_length / (LEAST_RADIUS * size[1] as f32)).min(5000.0),
            strength,
        };
        // SAFETY: by the caller's promise each transition covers the image's last use, and the sets hold what is read.
        unsafe {
            [self.occlusion, darkened]
                .iter()
                .for_each(|image| image.all.transition(gpu, commands, Use::OLD_COLOR, Use::COLOR));
            for (eye, sets) in eyes.clone() {
                measure.record((gpu, commands), sets[0], ([self.occlusion.each[eye]], halved(size)), constants);
            }
            [self.occlusion, self.lit]
                .iter()
                .for_each(|image| image.all.transition(gpu, commands, Use::COLOR, Use::SAMPLED));
            for (eye, sets) in eyes {
                darken.record((gpu, commands), sets[1], ([darkened.each[eye]], size), constants);
            }
        }
    }
}

fn halved(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| side.div_ceil(2))
}
