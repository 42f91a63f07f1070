//! The engine's shadow map of the sun. Its scenery and the crowd both draw into it, and both read it.

use ash::vk;
use throng::{Camera, glam::Vec3};

use super::{
    host::{Host, Result},
    image::{DEPTH_FORMAT, Image, Use, area, depth_value},
};

/// `shaders/scene.glsl` has this number too.
pub const CASCADES: usize = 3;
const SPLITS: [f32; CASCADES + 1] = [0.1, 14.0, 26.0, 60.0];

pub struct Shadows<'a> {
    host: &'a Host,
    pub map: Image<'a>,
    layers: Vec<vk::ImageView>,
}

impl<'a> Shadows<'a> {
    /// How [`draw`](Self::draw) leaves the map.
    pub const READ: Use = Use::sampled(vk::PipelineStageFlags2::FRAGMENT_SHADER);

    pub fn new(host: &'a Host, resolution: u32) -> Result<Self> {
        let mut map = Image::new(host, DEPTH_FORMAT, [resolution; 2], vk::SampleCountFlags::TYPE_1, CASCADES as u32)?;
        let layers = (0..CASCADES as u32).map(|layer| map.view_of_layers(layer, 1)).collect::<Result<_>>()?;
        Ok(Self { host, map, layers })
    }

    /// A camera for each layer. Any orthographic ones would do.
    pub fn cascades(&self, camera: &Camera, sun_direction: Vec3) -> Vec<Camera> {
        camera.shadow_cascades(sun_direction, &SPLITS, self.map.size[0]).collect()
    }

    /// Clears each layer, and runs `draw` inside a pass over it.
    ///
    /// # Safety
    /// `commands` is recording outside a render pass, and runs after the map's earlier uses.
    pub unsafe fn draw(
        &self,
        commands: vk::CommandBuffer,
        mut draw: impl FnMut(usize) -> throng::Result<()>,
    ) -> throng::Result<()> {
        self.map.discard();
        // SAFETY: the buffer is recording, and the map is moved to each layout before it is used in it.
        unsafe {
            self.map.begin_use(commands, Use::DEPTH);
            let drawn = self.layers.iter().enumerate().try_for_each(|(index, &layer)| {
                let depth = vk::RenderingAttachmentInfo::default()
                    .image_view(layer)
                    .image_layout(Use::DEPTH.2)
                    .load_op(vk::AttachmentLoadOp::CLEAR)
                    .clear_value(depth_value(1.0));
                let info = vk::RenderingInfo::default().render_area(area(self.map.size)).layer_count(1);
                self.host.device.cmd_begin_rendering(commands, &info.depth_attachment(&depth));
                let drawn = draw(index);
                self.host.device.cmd_end_rendering(commands);
                drawn
            });
            self.map.begin_use(commands, Self::READ);
            drawn
        }
    }
}
