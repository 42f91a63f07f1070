use std::{
    fmt,
    time::{Duration, Instant},
};

use ash::vk;

use super::{
    Gpu, Picture, Stage,
    backdrop::BackdropPass,
    check::{checked, require},
    resources::{Attachment, Resources, Use},
    shadows::{CASCADES, Shadows},
    targets::{COLOR_FORMAT, DEPTH_FORMAT, Targets},
    temporal::{self, MOTION_FORMAT, TemporalPass},
};
use crate::{CharacterId, Crowd, DepthBuffer, Frame, PosedPart, Renderer, Result, Settings, ShadowMap, Target, ViewId};

pub(super) const FRAMES_IN_FLIGHT: usize = 2;

/// Draws a crowd into an image of its own, with two frames in flight.
pub struct Offscreen {
    // Declared first, so that dropping it waits for the GPU before the renderer goes.
    targets: Targets,
    renderer: Renderer,
    view: ViewId,
    samples: vk::SampleCountFlags,
    shadows: Option<Shadows>,
    backdrop: BackdropPass,
    temporal: Option<TemporalPass>,
    /// The frame being drawn differs from the last only by its jitter.
    is_settling: bool,
    slots: [(vk::CommandBuffer, vk::Fence); FRAMES_IN_FLIGHT],
    /// The last frame that was begun, and the last that each slot submitted.
    frame: u64,
    submitted: [u64; FRAMES_IN_FLIGHT],
    recording_time: Duration,
    resources: Resources,
}

/// Semaphores for a frame to wait on before its copies, and to signal at its end.
pub(super) type Handoff = Option<(vk::Semaphore, vk::Semaphore)>;

impl Offscreen {
    /// `samples` is 1 for no antialiasing; every device also has 4.
    pub fn new(gpu: &Gpu, size: [u32; 2], samples: u32) -> Result<Self> {
        Self::build(gpu, size, vk::SampleCountFlags::from_raw(samples), false)
    }

    /// With temporal antialiasing: each frame has one sample in a pixel, and is blended with those before it. Call
    /// [`cut`](Self::cut) when a frame does not follow from the last.
    pub fn temporal(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        Self::build(gpu, size, vk::SampleCountFlags::TYPE_1, true)
    }

    fn build(gpu: &Gpu, size: [u32; 2], samples: vk::SampleCountFlags, is_temporal: bool) -> Result<Self> {
        let (mut renderer, mut resources) = (Renderer::new(&gpu.0.lent)?, Resources::new(gpu));
        let target = Target::color(COLOR_FORMAT, DEPTH_FORMAT).samples(samples).reversed_depth();
        let view = renderer.add_view(&if is_temporal { target.motion_vectors(MOTION_FORMAT) } else { target })?;
        let temporal = is_temporal.then(|| TemporalPass::new(&mut resources, COLOR_FORMAT)).transpose()?;
        let targets = Targets::new(gpu, size, samples, temporal.as_ref())?;
        let colors = &[COLOR_FORMAT, MOTION_FORMAT][..1 + usize::from(is_temporal)];
        let backdrop = BackdropPass::new(&mut resources, &renderer, (colors, DEPTH_FORMAT), samples)?;
        let mut slots = [Default::default(); FRAMES_IN_FLIGHT];
        let info = vk::CommandPoolCreateInfo::default().flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        // SAFETY: the queue family is the device's, and each object is kept with the function that destroys it.
        unsafe {
            let created = gpu.raw().create_command_pool(&info.queue_family_index(gpu.0.queue_family), None);
            let pool = resources.keep("vkCreateCommandPool", created, ash::Device::destroy_command_pool)?;
            for (commands, fence) in &mut slots {
                let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
                *commands = checked("vkAllocateCommandBuffers", gpu.raw().allocate_command_buffers(&info))?[0];
                *fence = resources.keep(
                    "vkCreateFence",
                    gpu.raw().create_fence(&Default::default(), None),
                    ash::Device::destroy_fence,
                )?;
            }
        }
        let (frame, submitted, recording_time) = Default::default();
        Ok(Self {
            targets,
            renderer,
            view,
            samples,
            shadows: None,
            backdrop,
            temporal,
            is_settling: false,
            slots,
            frame,
            submitted,
            recording_time,
            resources,
        })
    }

    /// Makes temporal antialiasing forget the frames so far.
    pub fn cut(&mut self) {
        self.targets.history.iter_mut().for_each(|history| history.frames = 0);
    }

    /// Draws a frame, waits for it, and returns its picture. If temporal antialiasing has no earlier frames, this one is
    /// drawn until it has settled.
    pub fn render(&mut self, crowd: &Crowd, stage: &Stage) -> Result<Picture> {
        self.is_settling = self.targets.history.as_ref().is_some_and(|history| history.frames == 0);
        let earlier = if self.is_settling { temporal::PERIOD - 1 } else { 0 };
        let picture =
            (0..earlier).try_for_each(|_| self.draw(crowd, stage)).and_then(|()| self.draw_and_read(crowd, stage));
        self.is_settling = false;
        picture
    }

    fn draw_and_read(&mut self, crowd: &Crowd, stage: &Stage) -> Result<Picture> {
        let size @ [width, height] = self.targets.size;
        let (gpu, pixel_count) = (self.resources.gpu.clone(), width as usize * height as usize);
        let mut readback = Resources::new(&gpu);
        let (buffer, bytes) = readback.readback(4 * pixel_count as u64)?;
        self.submit(crowd, stage, None, |commands, image| {
            let copy = vk::BufferImageCopy::default()
                .image_subresource(image.first_layer())
                .image_extent(vk::Extent3D { width, height, depth: 1 });
            let written = vk::MemoryBarrier2::default()
                .src_stage_mask(vk::PipelineStageFlags2::COPY)
                .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE);
            let to_cpu =
                [written.dst_stage_mask(vk::PipelineStageFlags2::HOST).dst_access_mask(vk::AccessFlags2::HOST_READ)];
            // SAFETY: the image is ready to be copied from, and the buffer is its size.
            unsafe {
                gpu.raw().cmd_copy_image_to_buffer(commands, image.image, Use::COPIED_FROM.2, buffer, &[copy]);
                gpu.raw().cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&to_cpu));
            }
            Ok(None)
        })?;
        self.finish()?;
        // SAFETY: the copy has completed and is visible, and `readback` keeps the bytes mapped.
        Ok(Picture { size, pixels: unsafe { std::slice::from_raw_parts(bytes.cast(), pixel_count) }.to_vec() })
    }

    /// Starts a frame and returns. It waits only if two frames are still in flight.
    pub fn draw(&mut self, crowd: &Crowd, stage: &Stage) -> Result<()> {
        self.submit(crowd, stage, None, |_, _| Ok(None))
    }

    /// Draws a frame, waits for it, and returns one character as the GPU posed it.
    pub fn capture(&mut self, crowd: &Crowd, stage: &Stage, character: CharacterId) -> Result<Vec<PosedPart>> {
        self.submit(crowd, stage, Some(character), |_, _| Ok(None))?;
        self.finish()?;
        Ok(self.renderer.take_capture().unwrap_or_default())
    }

    /// Waits for the oldest frame in flight, which makes its statistics the renderer's. Returns whether there was one.
    pub fn finish_oldest(&mut self) -> Result<bool> {
        let oldest =
            (0..FRAMES_IN_FLIGHT).filter(|&slot| self.submitted[slot] > 0).min_by_key(|&slot| self.submitted[slot]);
        let Some(slot) = oldest else { return Ok(false) };
        let (raw, fence) = (self.resources.gpu.raw(), [self.slots[slot].1]);
        // SAFETY: the fence was submitted with that frame, and is signalled only once the frame has completed.
        unsafe {
            checked("vkWaitForFences", raw.wait_for_fences(&fence, true, u64::MAX))?;
            checked("vkResetFences", raw.reset_fences(&fence))?;
            self.renderer.complete(std::mem::take(&mut self.submitted[slot]));
        }
        Ok(true)
    }

    /// Waits for every frame in flight.
    pub fn finish(&mut self) -> Result<()> {
        while self.finish_oldest()? {}
        Ok(())
    }

    /// Changes the size of the image.
    pub fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        if size != self.targets.size {
            self.targets = Targets::new(&self.resources.gpu, size, self.samples, self.temporal.as_ref())?;
        }
        Ok(())
    }

    /// The size of the image.
    pub fn size(&self) -> [u32; 2] {
        self.targets.size
    }

    /// The renderer, for its statistics and its memory.
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// Changes the renderer's settings.
    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        self.renderer.set_settings(settings)
    }

    /// As [`Renderer::set_baker`].
    pub fn set_baker(&mut self, baker: &crate::bake::Baker) {
        self.renderer.set_baker(baker);
    }

    /// The CPU time that the last frame took to record, without waiting or submitting.
    pub fn recording_time(&self) -> Duration {
        self.recording_time
    }

    /// The bytes of device memory held by the renderer, the image and the shadow map.
    pub fn memory_bytes(&self) -> u64 {
        let own = self.targets.resources.bytes + self.shadows.as_ref().map_or(0, |shadows| shadows.resources.bytes);
        own + self.renderer.memory().iter().map(|(_, bytes)| bytes).sum::<u64>()
    }

    /// The slot that the next frame will use, once any earlier frame in it has completed.
    pub(super) fn free_slot(&mut self) -> Result<usize> {
        if !self.submitted.contains(&0) {
            self.finish_oldest()?;
        }
        Ok(self.submitted.iter().position(|&frame| frame == 0).unwrap_or_default())
    }

    /// `then` may copy from the finished image.
    pub(super) fn submit(
        &mut self,
        crowd: &Crowd,
        stage: &Stage,
        capture: Option<CharacterId>,
        then: impl FnOnce(vk::CommandBuffer, &Attachment) -> Result<Handoff>,
    ) -> Result<()> {
        let angle = stage.field_of_view;
        require(
            angle > 0.0 && angle < std::f32::consts::PI,
            "field_of_view",
            format_args!("{angle} is not between 0 and π radians"),
        )?;
        let slot = self.free_slot()?;
        let (gpu, (commands, fence), started) = (self.resources.gpu.clone(), self.slots[slot], Instant::now());
        let camera = stage.camera(self.targets.size);
        let jitter = self.targets.history.as_ref().map(|history| history.jitter()).unwrap_or_default();
        let (mut views, mut view_count) = ([(self.view, camera.with_jitter(jitter)); 1 + CASCADES], 1);
        if let Some(distance) = stage.shadow_distance {
            let is_usable = distance.is_normal() && distance > 0.0;
            require(is_usable, "shadow distance", format_args!("{distance} must be finite and above zero"))?;
            let shadows = match &mut self.shadows {
                Some(shadows) => shadows,
                none => none.insert(Shadows::new(&gpu, &mut self.renderer)?),
            };
            views[1..].copy_from_slice(&shadows.views(&camera, stage.lighting.sun_direction, distance));
            view_count += CASCADES;
        }
        let (shadows, cascades) = (self.shadows.as_ref().filter(|_| view_count > 1), views.map(|(_, camera)| camera));
        self.frame += 1;
        // `finish_oldest` tells the renderer which frames have completed.
        let mut frame = Frame::new(self.frame, 0, &views[..view_count]).lighting(stage.lighting).wind(stage.wind);
        if let Some(shadows) = shadows {
            frame = frame.shadow_map(ShadowMap::new(shadows.map.view, Use::SAMPLED.2, &cascades[1..]));
        }
        let depth = [DepthBuffer::new(self.view, self.targets.depth.view, Use::SAMPLED_IN_COMPUTE.2)];
        if self.targets.can_sample_depth {
            frame = frame.occlusion(&depth);
        }
        if let Some(character) = capture {
            frame = frame.capture(character);
        }
        // SAFETY: the slot is idle. The frame is submitted in order to the one queue, or else abandoned, and `targets`
        // waits for the queue before the renderer is dropped.
        unsafe {
            let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            checked("vkResetCommandBuffer", gpu.raw().reset_command_buffer(commands, Default::default()))?;
            checked("vkBeginCommandBuffer", gpu.raw().begin_command_buffer(commands, &once))?;
            self.renderer.prepare(commands, crowd, &frame)?;
            let recorded = self.record_passes(commands, stage, shadows);
            self.recording_time = started.elapsed();
            let submitted = recorded.and_then(|()| then(commands, &self.targets.color)).and_then(|handoff| {
                checked("vkEndCommandBuffer", gpu.raw().end_command_buffer(commands))?;
                // Only the blit waits for a swapchain image, so the rest of the frame can start without one.
                let at =
                    |stage| move |semaphore| vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage);
                let (wait, signal) = handoff.unzip();
                let wait = wait.map(at(vk::PipelineStageFlags2::BLIT));
                let signal = signal.map(at(vk::PipelineStageFlags2::ALL_COMMANDS));
                let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
                let info = vk::SubmitInfo2::default()
                    .command_buffer_infos(&buffers)
                    .wait_semaphore_infos(wait.as_slice())
                    .signal_semaphore_infos(signal.as_slice());
                checked("vkQueueSubmit2", gpu.raw().queue_submit2(*gpu.queue(), &[info], fence))
            });
            submitted.inspect_err(|_| self.renderer.abandon())?;
        }
        self.submitted[slot] = self.frame;
        self.targets.history.iter_mut().for_each(|history| history.frames += 1);
        Ok(())
    }

    /// # Safety
    /// `commands` is recording, and the frame has been prepared in it.
    unsafe fn record_passes(
        &self,
        commands: vk::CommandBuffer,
        stage: &Stage,
        shadows: Option<&Shadows>,
    ) -> Result<()> {
        let (gpu, targets) = (&self.resources.gpu, &self.targets);
        // SAFETY: the caller's promise is that of each call, and each leaves its images as the next needs them.
        unsafe {
            shadows.map_or(Ok(()), |shadows| shadows.record(commands, &self.renderer))?;
            targets.record(commands, (&self.renderer, self.view), (stage.backdrop, &self.backdrop))?;
            if let (Some(pass), Some(history)) = (&self.temporal, &targets.history) {
                pass.record(gpu, commands, history, targets.color, targets.size, self.is_settling);
            }
            targets.color.transition(gpu, commands, Use::COLOR, Use::COPIED_FROM);
        }
        Ok(())
    }
}

impl fmt::Debug for Offscreen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Offscreen")
            .field("size", &self.targets.size)
            .field("samples", &self.samples)
            .finish_non_exhaustive()
    }
}
