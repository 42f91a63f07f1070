//! The sun's shadow map, in cascades.

use ash::vk::{self, ImageUsageFlags as Usage};
use glam::Vec3;

use super::{
    Gpu,
    resources::{Attachment, Resources, Use},
};
use crate::{Camera, Phase, Renderer, Result, Target, ViewId};

const RESOLUTION: u32 = 2048;
/// Where each cascade starts and ends, as shares of the shadow distance.
const SPLITS: [f32; 5] = [0.0, 0.0667, 0.1644, 0.4055, 1.0];
pub(super) const CASCADES: usize = SPLITS.len() - 1;

pub(super) struct Shadows {
    pub map: Attachment,
    layers: Vec<(ViewId, vk::ImageView)>,
    pub resources: Resources,
}

impl Shadows {
    pub fn new(gpu: &Gpu, renderer: &mut Renderer) -> Result<Self> {
        // The depth range is linear and only a few times the cascade's width, so 16 bits are finer than a texel.
        let (mut resources, format) = (Resources::new(gpu), vk::Format::D16_UNORM);
        let usage = Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED;
        let map = resources.attachment(
            format,
            [RESOLUTION; 2],
            vk::SampleCountFlags::TYPE_1,
            Some(CASCADES as u32),
            usage,
        )?;
        let layer = |layer| {
            let view = resources.view(
                map.image,
                format,
                vk::ImageViewType::TYPE_2D,
                map.range.base_array_layer(layer).layer_count(1),
            )?;
            Ok((renderer.add_view(&Target::shadow(format))?, view))
        };
        let layers = (0..CASCADES as u32).map(layer).collect::<Result<_>>()?;
        Ok(Self { map, layers, resources })
    }

    /// Each cascade's view, fitted to a camera.
    pub fn views(&self, eye: &Camera, sun_direction: Vec3, distance: f32) -> [(ViewId, Camera); CASCADES] {
        std::array::from_fn(|index| {
            let [near, far] = [index, index + 1].map(|end| SPLITS[end] * distance);
            let cascade =
                eye.shadow_cascades(sun_direction, &SPLITS.map(|share| share * distance), RESOLUTION).nth(index);
            (self.layers[index].0, cascade.unwrap_or(*eye).only_for(eye, near, far))
        })
    }

    /// # Safety
    /// `commands` is recording outside a pass, and a frame with these views has been prepared in it.
    pub unsafe fn record(&self, commands: vk::CommandBuffer, renderer: &Renderer) -> Result<()> {
        let (gpu, area) = (&self.resources.gpu, vk::Extent2D { width: RESOLUTION, height: RESOLUTION });
        let farthest = vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } };
        let cleared = self.map.drawn_to().load_op(vk::AttachmentLoadOp::CLEAR).clear_value(farthest);
        let pass = vk::RenderingInfo::default().render_area(area.into()).layer_count(1);
        // SAFETY: the map was last sampled, and each pass matches its view's target.
        unsafe {
            self.map.transition(gpu, commands, Use::SAMPLED.discarded(), Use::DEPTH);
            for &(view, layer) in &self.layers {
                gpu.raw().cmd_begin_rendering(commands, &pass.depth_attachment(&cleared.image_view(layer)));
                renderer.draw(commands, view, Phase::Opaque)?;
                gpu.raw().cmd_end_rendering(commands);
            }
            self.map.transition(gpu, commands, Use::DEPTH, Use::SAMPLED);
        }
        Ok(())
    }
}
