//! The engine's frame, with the crowd in it.

use std::sync::Arc;

use ash::vk;
use throng::{Camera, Crowd, DepthBuffer, Frame, Lighting, Phase, Renderer, ShadowMap, Target, ViewId};

use super::{
    block::Block,
    canvas::{Canvas, Setup},
    frames::Frames,
    host::{Host, Result},
    image::{DEPTH_FORMAT, Use},
    scenery::Scenery,
    shadows::{CASCADES, Shadows},
};

pub struct Engine<'a> {
    /// First, so that dropping it waits for the GPU before the renderer goes.
    pub frames: Frames<'a>,
    renderer: Renderer,
    /// One for each cascade, then the camera's.
    views: Vec<ViewId>,
    scenery: Scenery<'a>,
    shadows: Shadows<'a>,
    pub canvas: Canvas<'a>,
    host: &'a Host,
}

impl<'a> Engine<'a> {
    pub fn new(host: &'a Host, setup: Setup, shadow_resolution: u32, blocks: &[Block]) -> Result<Self> {
        let (canvas, shadows) = (Canvas::new(host, setup)?, Shadows::new(host, shadow_resolution)?);
        let scenery = Scenery::new(host, &canvas, &shadows, blocks)?;

        // throng: one renderer, and a view for each cascade and camera.
        // SAFETY: the allocator is the host's, and the engine borrows the host.
        let mut renderer = Renderer::new(&unsafe { host.lend(Arc::clone(&host.allocator) as _) }?)?;
        let targets = std::iter::repeat_n(Target::shadow(DEPTH_FORMAT), CASCADES).chain([canvas.target()]);
        let views = targets.map(|target| renderer.add_view(&target)).collect::<throng::Result<_>>()?;

        Ok(Self { frames: Frames::new(host)?, renderer, views, scenery, shadows, canvas, host })
    }

    pub fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        let canvas = Canvas::new(self.host, Setup { size, ..self.canvas.setup })?;
        // throng: this does nothing for a new size alone, but a classic pass goes with its canvas.
        self.renderer.set_target(self.views[CASCADES], &canvas.target())?;
        self.canvas = canvas;
        Ok(())
    }

    /// Records a frame into the canvas.
    ///
    /// # Safety
    /// `commands` has just come from `self.frames`, and is submitted next. `camera` fills the canvas.
    pub unsafe fn record(
        &mut self,
        commands: vk::CommandBuffer,
        crowd: &Crowd,
        camera: Camera,
        lighting: Lighting,
    ) -> Result<()> {
        let (slot, cascades) = (self.frames.slot(), self.shadows.cascades(&camera, lighting.sun_direction));

        // throng: list the views, and lend the shadow map and the depth.
        let views: Vec<_> = self.views.iter().copied().zip(cascades.iter().copied().chain([camera])).collect();
        let (main, in_compute) = (self.views[CASCADES], Use::sampled(vk::PipelineStageFlags2::COMPUTE_SHADER));
        let depth = [DepthBuffer::new(main, self.canvas.depth.view, in_compute.2)];
        let frame = Frame::new(self.frames.number, self.frames.completed, &views)
            .lighting(lighting)
            .occlusion(&depth)
            .shadow_map(ShadowMap::new(self.shadows.map.view, Shadows::READ.2, &cascades));

        // SAFETY: `begin` waited for the slot's last frame. `prepare` is outside every pass and each draw is inside
        // its own. The shadow map is readable before the canvas is drawn, and the depth before the second cull.
        unsafe {
            self.scenery.update(slot, &camera, &cascades, &lighting);
            // throng: upload, cull, pose and skin, once for all views.
            self.renderer.prepare(commands, crowd, &frame)?;

            self.shadows.draw(commands, |layer| {
                self.scenery.cast(commands, &cascades[layer]);
                // throng: cast into the engine's map.
                self.renderer.draw(commands, self.views[layer], Phase::Opaque)
            })?;
            self.canvas.pass(commands, vk::AttachmentLoadOp::CLEAR, || {
                self.scenery.draw(commands, slot, &camera);
                // throng: draw what was in sight last frame, against the engine's depth.
                self.renderer.draw(commands, main, Phase::Opaque)
            })?;
            self.canvas.depth.begin_use(commands, in_compute);
            // throng: leave out what the walls and the nearer characters hide.
            self.renderer.cull_hidden(commands, main)?;
            self.canvas.pass(commands, vk::AttachmentLoadOp::LOAD, || {
                // throng: draw the rest. What is blended comes after all that is opaque.
                self.renderer.draw(commands, main, Phase::Late)?;
                self.renderer.draw(commands, main, Phase::Blended)
            })?;
        }
        Ok(())
    }
}
