use std::sync::Arc;

use throng::{
    Camera, Crowd, Frame, Lighting, Phase, Renderer, ViewId,
    ash::vk,
    glam::Vec3,
    gpu::{Allocator, Device},
};

use super::{
    Pixels,
    canvas::{Canvas, Setup},
    frames::Frames,
    host::Host,
};

pub const SIDE: u32 = 64;
pub const PLAIN: Setup = Setup {
    size: [SIDE; 2],
    colors: &[vk::Format::R8G8B8A8_SRGB],
    samples: vk::SampleCountFlags::TYPE_1,
    reversed_depth: true,
    classic_pass: false,
};

/// Looks down -Z at the origin from 3 units away.
pub fn front() -> Camera {
    Camera::look_at(Vec3::Z * 3.0, Vec3::ZERO, [SIDE; 2])
}

/// A renderer with one view of one canvas, and three frames in flight.
///
/// [`picture`](Self::picture) is a whole frame. For other passes, call [`prepare`](Self::prepare), record them with
/// `canvas.pass` and [`draw`](Self::draw), then [`finish`](Self::finish).
pub struct Bench<'a> {
    /// First, so that dropping it waits for the GPU before the renderer goes.
    pub frames: Frames<'a>,
    pub renderer: Renderer,
    pub canvas: Canvas<'a>,
    pub view: ViewId,
}

impl<'a> Bench<'a> {
    pub fn new(host: &'a Host, setup: Setup) -> Self {
        Self::with_allocator(host, Arc::clone(&host.allocator) as _, setup)
    }

    /// The allocator is for the host's device.
    pub fn with_allocator(host: &'a Host, allocator: Arc<dyn Allocator>, setup: Setup) -> Self {
        // SAFETY: the bench borrows the host.
        Self::on_device(host, &unsafe { host.lend(allocator) }.unwrap(), setup)
    }

    /// The device is borrowed from the host.
    pub fn on_device(host: &'a Host, device: &Device, setup: Setup) -> Self {
        let (mut renderer, canvas) = (Renderer::new(device).unwrap(), Canvas::new(host, setup).unwrap());
        let view = renderer.add_view(&canvas.target()).unwrap();
        Self { frames: Frames::new(host).unwrap(), renderer, canvas, view }
    }

    /// Points the view at another canvas, and gives back the old one.
    pub fn swap_canvas(&mut self, canvas: Canvas<'a>) -> Canvas<'a> {
        self.renderer.set_target(self.view, &canvas.target()).unwrap();
        std::mem::replace(&mut self.canvas, canvas)
    }

    /// Begins a frame with no tone mapping, and prepares it. The caller submits it or abandons it.
    pub fn prepare<'f>(
        &mut self,
        crowd: &Crowd,
        views: &'f [(ViewId, Camera)],
        change: impl FnOnce(Frame<'f>) -> Frame<'f>,
    ) -> throng::Result<vk::CommandBuffer> {
        let (commands, mut lighting) = (self.frames.begin().unwrap(), Lighting::default());
        lighting.tone_mapping = false;
        let frame = change(Frame::new(self.frames.number, self.frames.completed, views).lighting(lighting));
        // SAFETY: the buffer has just begun, and `frames` keeps the order and knows what has completed.
        unsafe { self.renderer.prepare(commands, crowd, &frame) }.map(|()| commands)
    }

    /// Draws both phases of a view.
    ///
    /// # Safety
    /// As for [`Renderer::draw`].
    pub unsafe fn draw(&self, commands: vk::CommandBuffer, view: ViewId) {
        for phase in [Phase::Opaque, Phase::Blended] {
            // SAFETY: the caller's promise is the call's.
            unsafe { self.renderer.draw(commands, view, phase) }.unwrap();
        }
    }

    /// Prepares a frame, and draws each view in one pass. The views have the canvas's target and fit inside it.
    pub fn record(&mut self, crowd: &Crowd, views: &[(ViewId, Camera)]) -> throng::Result<()> {
        let commands = self.prepare(crowd, views, |frame| frame)?;
        // SAFETY: the draws are inside the pass, in the frame just prepared.
        unsafe {
            let draw = || views.iter().for_each(|&(view, _)| self.draw(commands, view));
            self.canvas.pass(commands, vk::AttachmentLoadOp::CLEAR, draw);
        }
        Ok(())
    }

    /// Leaves the frame in flight.
    pub fn submit(&mut self) {
        self.frames.submit(&[], &[]).unwrap();
    }

    /// Submits the frame and waits for it, so that its pixels and statistics can be read.
    pub fn finish(&mut self) {
        self.submit();
        self.frames.wait_idle().unwrap();
        // SAFETY: the queue is idle.
        unsafe { self.renderer.complete(self.frames.completed) };
    }

    /// A colour attachment, as the frame last submitted left it. No frame is being recorded.
    pub fn color(&self, index: usize) -> Pixels {
        // SAFETY: an output has one sample, and tests read it only between frames.
        unsafe { Pixels::of(self.canvas.output(index)) }
    }

    /// As [`color`](Self::color), for the depth of a canvas with one sample.
    pub fn depth(&self) -> Pixels {
        assert_eq!(self.canvas.setup.samples, vk::SampleCountFlags::TYPE_1);
        // SAFETY: as above.
        unsafe { Pixels::of(&self.canvas.depth) }
    }

    /// Draws a whole frame, and reads its first colour attachment.
    pub fn picture(&mut self, crowd: &Crowd, camera: Camera) -> Pixels {
        self.record(crowd, &[(self.view, camera)]).unwrap();
        self.finish();
        self.color(0)
    }

    /// The renderer's device memory, in bytes.
    pub fn memory(&self) -> u64 {
        self.renderer.memory().iter().map(|(_, bytes)| bytes).sum()
    }
}
