//! The sun's shadow map, in cascades.

use ash::vk::{self, ImageUsageFlags as Usage};
use glam::Vec3;

use super::{
    Gpu,
    resources::{Attachment, Resources, Use},
};
use crate::{Camera, Result};

const RESOLUTION: u32 = 2048;
/// Where each cascade starts and ends, as shares of the shadow distance.
const SPLITS: [f32; 5] = [0.0, 0.0667, 0.1644, 0.4055, 1.0];
pub(super) const CASCADES: usize = SPLITS.len() - 1;
/// The depth range is linear and only a few times the cascade's width, so 16 bits are finer than a texel.
pub(super) const SHADOW_FORMAT: vk::Format = vk::Format::D16_UNORM;

pub(super) struct Shadows {
    pub map: Attachment,
    layers: Vec<vk::ImageView>,
    pub resources: Resources,
}

/// Each cascade's camera, fitted to the eye's.
pub(super) fn cascades(eye: &Camera, sun_direction: Vec3, distance: f32) -> [Camera; CASCADES] {
    let (splits, mut cascades) = (SPLITS.map(|share| share * distance), [*eye; CASCADES]);
    for (number, cascade) in eye.shadow_cascades(sun_direction, &splits, RESOLUTION).enumerate() {
        cascades[number] = cascade.only_for(eye, splits[number], splits[number + 1]);
    }
    cascades
}

impl Shadows {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let (mut resources, usage) = (Resources::new(gpu), Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED);
        let map = resources.attachment(
            SHADOW_FORMAT,
            [RESOLUTION; 2],
            vk::SampleCountFlags::TYPE_1,
            Some(CASCADES as u32),
            usage,
        )?;
        let layer = |layer| {
            resources.view(
                map.image,
                SHADOW_FORMAT,
                vk::ImageViewType::TYPE_2D,
                map.range.base_array_layer(layer).layer_count(1),
            )
        };
        Ok(Self { map, layers: (0..CASCADES as u32).map(layer).collect::<Result<_>>()?, resources })
    }

    /// Calls `draw` inside the pass of each cascade, with its number.
    ///
    /// # Safety
    /// `commands` is recording outside a pass.
    pub unsafe fn record(&self, commands: vk::CommandBuffer, draw: impl Fn(usize) -> Result<()>) -> Result<()> {
        let (gpu, area) = (&self.resources.gpu, vk::Extent2D { width: RESOLUTION, height: RESOLUTION });
        let farthest = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } };
        let cleared = self.map.drawn_to().load_op(vk::AttachmentLoadOp::CLEAR).clear_value(farthest);
        let pass = vk::RenderingInfo::default().render_area(area.into()).layer_count(1);
        // SAFETY: the map was last sampled.
        unsafe {
            self.map.transition(gpu, commands, Use::SAMPLED.discarded(), Use::DEPTH);
            for (cascade, &layer) in self.layers.iter().enumerate() {
                gpu.raw().cmd_begin_rendering(commands, &pass.depth_attachment(&cleared.image_view(layer)));
                draw(cascade)?;
                gpu.raw().cmd_end_rendering(commands);
            }
            self.map.transition(gpu, commands, Use::DEPTH, Use::SAMPLED);
        }
        Ok(())
    }
}
