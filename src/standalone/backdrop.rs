//! The sky and the ground: a host's own pipeline, lit through the renderer's descriptor sets.

use ash::vk;

use super::{Gpu, resources::Resources, screen_pipeline::screen_pipeline};
use crate::{Renderer, Result, ViewId};

pub(super) struct BackdropPass(vk::Pipeline);

impl BackdropPass {
    /// A second colour attachment is for motion vectors.
    pub fn new(
        resources: &mut Resources,
        renderer: &Renderer,
        formats @ (colors, _): (&[vk::Format], vk::Format),
        samples: vk::SampleCountFlags,
    ) -> Result<Self> {
        let fragment: &[u8] = match colors {
            [_] => include_bytes!("../../shaders/spv/backdrop.frag.spv"),
            _ => include_bytes!("../../shaders/spv/backdrop_motion.frag.spv"),
        };
        // SAFETY: the renderer has accepted the same formats and samples, and the shader is written for its layout.
        unsafe { screen_pipeline(resources, fragment, renderer.pipeline_layout(), formats, samples) }.map(Self)
    }

    /// # Safety
    /// As for [`Renderer::draw`].
    pub unsafe fn draw(&self, gpu: &Gpu, commands: vk::CommandBuffer, renderer: &Renderer, view: ViewId) -> Result<()> {
        // SAFETY: the caller vouches for the pass, and the pipeline has the renderer's layout.
        unsafe {
            renderer.bind(commands, view)?;
            gpu.raw().cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.0);
            gpu.raw().cmd_draw(commands, 3, 1, 0, 0);
        }
        Ok(())
    }
}
