use std::{
    fmt,
    time::{Duration, Instant},
};

use ash::vk;

use super::{
    Gpu, Ids, Picture, Stage,
    canvas::Canvas,
    check::require,
    frames::{Frames, Handoff, Readback},
    painter::Role,
    resources::Use,
    studio::{Shot, Studio},
    targets::{Format, Output, Targets},
    temporal,
};
use crate::{CharacterId, Crowd, PosedPart, Renderer, Result, Settings};

/// What kind of picture an [`Offscreen`] draws. Start from the default and change its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OffscreenOptions {
    /// As for [`Offscreen::new`]. The default is 1.
    pub samples: u32,
    /// As for [`Offscreen::temporal`], which takes one sample.
    pub is_temporal: bool,
    /// Two eyes in one pass, [`Stage::eye_separation`] apart. The size is that of one, and a picture has both side by side.
    pub is_stereo: bool,
}

impl Default for OffscreenOptions {
    fn default() -> Self {
        Self { samples: 1, is_temporal: false, is_stereo: false }
    }
}

/// Draws a crowd into an image of its own, with two frames in flight.
pub struct Offscreen {
    // Declared first, so that dropping it waits for the GPU before the renderers go.
    frames: Frames,
    canvas: Canvas,
    /// Made when ids are first asked for.
    id_canvas: Option<Canvas>,
    studio: Studio,
    /// The last frame that was begun.
    frame: u64,
    recording_time: Duration,
}

/// What a frame is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Picture,
    /// A picture that differs from the last only by its jitter.
    Settling,
    Capture(CharacterId),
    Ids,
}

impl Offscreen {
    /// `samples` is 1 for no antialiasing; every device also has 4.
    pub fn new(gpu: &Gpu, size: [u32; 2], samples: u32) -> Result<Self> {
        Self::with_options(gpu, size, OffscreenOptions { samples, ..Default::default() })
    }

    /// With temporal antialiasing: each frame has one sample in a pixel, and is blended with those before it. Call
    /// [`cut`](Self::cut) when a frame does not follow from the last.
    pub fn temporal(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        Self::with_options(gpu, size, OffscreenOptions { is_temporal: true, ..Default::default() })
    }

    /// Either of those, or a stereo one.
    pub fn with_options(gpu: &Gpu, size: [u32; 2], options: OffscreenOptions) -> Result<Self> {
        require(
            options.samples == 1 || !options.is_temporal,
            "samples",
            format_args!("temporal antialiasing takes one"),
        )?;
        let format = Format {
            samples: vk::SampleCountFlags::from_raw(options.samples),
            output: options.is_temporal.then_some(Output::Motion),
            eyes: 1 + usize::from(options.is_stereo),
        };
        let mut studio = Studio::new(gpu)?;
        // This also refuses samples that the device does not have.
        studio.painter.view(Role::Picture { format, is_scenery: false })?;
        let (frames, canvas) = (Frames::new(gpu)?, Canvas::new(gpu, size, format)?);
        Ok(Self { frames, canvas, id_canvas: None, studio, frame: 0, recording_time: Duration::ZERO })
    }

    /// Makes temporal antialiasing forget the frames so far.
    pub fn cut(&mut self) {
        self.canvas.history.iter_mut().for_each(|history| history.frames = 0);
    }

    /// Draws a frame, waits for it, and returns its picture. If temporal antialiasing has no earlier frames, this one is
    /// drawn until it has settled.
    pub fn render(&mut self, crowd: &Crowd, stage: &Stage) -> Result<Picture> {
        let is_fresh = self.canvas.history.as_ref().is_some_and(|history| history.frames == 0);
        let (purpose, earlier) =
            if is_fresh { (Purpose::Settling, temporal::PERIOD - 1) } else { (Purpose::Picture, 0) };
        (0..earlier).try_for_each(|_| self.submit(crowd, stage, purpose, |_, _| Ok(None)))?;
        let ([width, height], eyes) = (self.size(), self.canvas.targets.format.eyes as u32);
        let readback = Readback::new(self.gpu(), self.size(), eyes)?;
        self.submit(crowd, stage, purpose, |commands, targets| {
            // SAFETY: the frame has left its picture ready to be copied from.
            unsafe { readback.record(commands, &targets.color.all) };
            Ok(None)
        })?;
        self.finish()?;
        // SAFETY: the frame has completed.
        Ok(Picture { size: [width * eyes, height], pixels: unsafe { readback.pixels() }.to_vec() })
    }

    /// Starts a frame and returns. It waits only if two frames are still in flight.
    pub fn draw(&mut self, crowd: &Crowd, stage: &Stage) -> Result<()> {
        self.submit(crowd, stage, Purpose::Picture, |_, _| Ok(None))
    }

    /// Draws a frame, waits for it, and returns one character as the GPU posed it.
    pub fn capture(&mut self, crowd: &Crowd, stage: &Stage, character: CharacterId) -> Result<Vec<PosedPart>> {
        self.submit(crowd, stage, Purpose::Capture(character), |_, _| Ok(None))?;
        self.finish()?;
        Ok(self.studio.painter.renderer.take_capture().unwrap_or_default())
    }

    /// Draws a frame out of sight, waits for it, and says who is at each pixel. The ground and the scenery hide those
    /// who are behind them. The first call builds pipelines of its own.
    pub fn ids(&mut self, crowd: &Crowd, stage: &Stage) -> Result<Ids> {
        let (gpu, size) = (self.gpu().clone(), self.size());
        let format = Format { samples: vk::SampleCountFlags::TYPE_1, output: Some(Output::Ids), eyes: 1 };
        match &mut self.id_canvas {
            Some(canvas) => canvas.resize(size)?,
            none => *none = Some(Canvas::new(&gpu, size, format)?),
        }
        let readback = Readback::<[u32; 2]>::new(&gpu, size, 1)?;
        self.submit(crowd, stage, Purpose::Ids, |commands, targets| {
            // SAFETY: the frame's passes have ended, and have left the ids as an attachment.
            targets.output.inspect(|ids| unsafe {
                ids.all.transition(&gpu, commands, Use::COLOR, Use::COPIED_FROM);
                readback.record(commands, &ids.all);
            });
            Ok(None)
        })?;
        self.finish()?;
        let owner = |&[row, part]: &[u32; 2]| Some((crowd.id_at((row as usize).checked_sub(1)?)?, part));
        // SAFETY: the frame has completed.
        Ok(Ids { size, pixels: unsafe { readback.pixels() }.iter().map(owner).collect() })
    }

    /// Waits for the oldest frame in flight, which makes its statistics the renderer's. Returns whether there was one.
    pub fn finish_oldest(&mut self) -> Result<bool> {
        // SAFETY: that frame has completed, and they do so in order.
        Ok(self.frames.finish_oldest()?.inspect(|&frame| unsafe { self.studio.complete(frame) }).is_some())
    }

    /// Waits for every frame in flight.
    pub fn finish(&mut self) -> Result<()> {
        while self.finish_oldest()? {}
        Ok(())
    }

    /// Changes the size of the image.
    pub fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        self.canvas.resize(size)
    }

    /// The size of the image.
    pub fn size(&self) -> [u32; 2] {
        self.canvas.targets.size
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        self.frames.gpu()
    }

    /// The crowd's renderer, for its statistics and its memory.
    pub fn renderer(&self) -> &Renderer {
        &self.studio.painter.renderer
    }

    /// Changes the renderer's settings.
    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        self.studio.painter.renderer.set_settings(settings)
    }

    /// As [`Renderer::set_baker`].
    pub fn set_baker(&mut self, baker: &crate::bake::Baker) {
        self.studio.painter.renderer.set_baker(baker);
    }

    /// Places the characters by a buffer of yours from now on, given its address and its count, or with `None` by the crowd.
    ///
    /// # Safety
    /// As for [`Frame::transforms`](crate::Frame::transforms), in every frame until the next call.
    pub unsafe fn set_transforms(&mut self, transforms: Option<(vk::DeviceAddress, usize)>) {
        self.studio.transforms = transforms;
    }

    /// The CPU time that the last frame took to record, without waiting or submitting.
    pub fn recording_time(&self) -> Duration {
        self.recording_time
    }

    /// The bytes of device memory held by the renderers, the images and the shadow map.
    pub fn memory_bytes(&self) -> u64 {
        let canvases = self.id_canvas.iter().chain([&self.canvas]);
        self.studio.memory_bytes() + canvases.map(|canvas| canvas.targets.resources.bytes).sum::<u64>()
    }

    /// The slot that the next frame will use, once any earlier frame in it has completed.
    pub(super) fn free_slot(&mut self) -> Result<usize> {
        loop {
            match self.frames.idle_slot() {
                Some(slot) => return Ok(slot),
                None => self.finish_oldest()?,
            };
        }
    }

    /// `then` may copy from the finished image.
    pub(super) fn submit(
        &mut self,
        crowd: &Crowd,
        stage: &Stage,
        purpose: Purpose,
        then: impl FnOnce(vk::CommandBuffer, &Targets) -> Result<Handoff>,
    ) -> Result<()> {
        stage.check()?;
        let (slot, started) = (self.free_slot()?, Instant::now());
        self.frame += 1;
        let capture = if let Purpose::Capture(character) = purpose { Some(character) } else { None };
        let shot = Shot { number: self.frame, crowd, stage, capture, is_settling: purpose == Purpose::Settling };
        let canvas = self.id_canvas.as_mut().filter(|_| purpose == Purpose::Ids).unwrap_or(&mut self.canvas);
        // SAFETY: the slot is idle, and `frames` waits for the queue before the renderers are dropped.
        unsafe {
            let commands = self.frames.begin(slot)?;
            self.studio.shoot(commands, canvas, shot, |canvas| {
                self.recording_time = started.elapsed();
                self.frames.submit(slot, shot.number, then(commands, &canvas.targets)?)
            })?;
        }
        canvas.history.iter_mut().for_each(|history| history.frames += 1);
        Ok(())
    }
}

impl fmt::Debug for Offscreen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Offscreen")
            .field("size", &self.size())
            .field("format", &self.canvas.targets.format)
            .finish_non_exhaustive()
    }
}
