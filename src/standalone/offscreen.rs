use std::{
    fmt,
    time::{Duration, Instant},
};

use ash::vk::{self, ImageUsageFlags as Usage};

use super::{
    Backdrop, Gpu, Picture, Stage,
    backdrop::BackdropPass,
    check::{checked, require},
    resources::{Attachment, Resources, Use},
};
use crate::{
    Camera, CharacterId, Color, Crowd, DepthBuffer, Frame, Phase, PosedPart, Renderer, Result, Settings, ShadowMap,
    Target, ViewId,
};

pub(super) const FRAMES_IN_FLIGHT: usize = 2;
pub(super) const COLOR_FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;
const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;
const SHADOW_RESOLUTION: u32 = 2048;
/// Where each cascade starts and ends, as shares of the shadow distance.
const SPLITS: [f32; 5] = [0.0, 0.0667, 0.1644, 0.4055, 1.0];
const CASCADES: usize = SPLITS.len() - 1;

/// Draws a crowd into an image of its own, with two frames in flight.
pub struct Offscreen {
    // Declared first, so that dropping it waits for the GPU before the renderer goes.
    targets: Targets,
    renderer: Renderer,
    view: ViewId,
    samples: vk::SampleCountFlags,
    shadows: Option<Shadows>,
    backdrop: BackdropPass,
    slots: [(vk::CommandBuffer, vk::Fence); FRAMES_IN_FLIGHT],
    /// The last frame that was begun, and the last that each slot submitted.
    frame: u64,
    submitted: [u64; FRAMES_IN_FLIGHT],
    recording_time: Duration,
    resources: Resources,
}

struct Targets {
    size: [u32; 2],
    color: Attachment,
    multisampled: Option<Attachment>,
    depth: Attachment,
    can_sample_depth: bool,
    resources: Resources,
}

struct Shadows {
    map: Attachment,
    layers: Vec<(ViewId, vk::ImageView)>,
    resources: Resources,
}

/// Semaphores for a frame to wait on before its copies, and to signal at its end.
pub(super) type Handoff = Option<(vk::Semaphore, vk::Semaphore)>;

impl Offscreen {
    /// `samples` is 1 for no antialiasing; every device also has 4.
    pub fn new(gpu: &Gpu, size: [u32; 2], samples: u32) -> Result<Self> {
        let samples = vk::SampleCountFlags::from_raw(samples);
        let mut renderer = Renderer::new(&gpu.0.lent)?;
        let view = renderer.add_view(&Target::color(COLOR_FORMAT, DEPTH_FORMAT).samples(samples).reversed_depth())?;
        let (targets, mut resources) = (Targets::new(gpu, size, samples)?, Resources::new(gpu));
        let backdrop = BackdropPass::new(&mut resources, &renderer, [COLOR_FORMAT, DEPTH_FORMAT], samples)?;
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
            slots,
            frame,
            submitted,
            recording_time,
            resources,
        })
    }

    /// Draws a frame, waits for it, and returns its picture.
    pub fn render(&mut self, crowd: &Crowd, stage: &Stage) -> Result<Picture> {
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
            self.targets = Targets::new(&self.resources.gpu, size, self.samples)?;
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
        let mut views = [(self.view, stage.camera(self.targets.size)); 1 + CASCADES];
        let cascades = self.cascades(stage, &mut views)?;
        self.frame += 1;
        // `finish_oldest` tells the renderer which frames have completed.
        let mut frame = Frame::new(self.frame, 0, &views[..if cascades.is_some() { views.len() } else { 1 }])
            .lighting(stage.lighting)
            .wind(stage.wind);
        if let (Some(cameras), Some(shadows)) = (&cascades, &self.shadows) {
            frame = frame.shadow_map(ShadowMap::new(shadows.map.view, Use::SAMPLED.2, cameras));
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
            let recorded = self.record_passes(commands, stage, cascades.is_some());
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
        Ok(())
    }

    /// Fits the cascades to the camera in `views[0]`, and lists them after it.
    fn cascades(&mut self, stage: &Stage, views: &mut [(ViewId, Camera)]) -> Result<Option<[Camera; CASCADES]>> {
        let Some(distance) = stage.shadow_distance else { return Ok(None) };
        require(
            distance.is_normal() && distance > 0.0,
            "shadow distance",
            format_args!("{distance} must be finite and above zero"),
        )?;
        if self.shadows.is_none() {
            self.shadows = Some(Shadows::new(&self.resources.gpu, &mut self.renderer)?);
        }
        let splits = SPLITS.map(|share| share * distance);
        let eye = views[0].1;
        let cameras = eye.shadow_cascades(stage.lighting.sun_direction, &splits, SHADOW_RESOLUTION);
        let cameras = cameras.zip(splits.windows(2)).map(|(cascade, ends)| cascade.only_for(&eye, ends[0], ends[1]));
        for ((view, &(id, _)), camera) in
            views[1..].iter_mut().zip(self.shadows.iter().flat_map(|shadows| &shadows.layers)).zip(cameras)
        {
            *view = (id, camera);
        }
        Ok(Some(std::array::from_fn(|cascade| views[1 + cascade].1)))
    }

    /// # Safety
    /// `commands` is recording, and the frame has been prepared in it.
    unsafe fn record_passes(&self, commands: vk::CommandBuffer, stage: &Stage, has_shadows: bool) -> Result<()> {
        let (gpu, targets) = (&self.resources.gpu, &self.targets);
        let cleared = |view, clear_value| {
            let attachment = vk::RenderingAttachmentInfo::default()
                .image_view(view)
                .image_layout(vk::ImageLayout::ATTACHMENT_OPTIMAL);
            attachment.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(clear_value)
        };
        let depth = |view, depth| {
            cleared(view, vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil: 0 } })
        };
        let pass = |[width, height]: [u32; 2]| {
            vk::RenderingInfo::default().render_area(vk::Extent2D { width, height }.into()).layer_count(1)
        };
        let background = if let Backdrop::Flat(color) = stage.backdrop { color } else { Color::BLACK };
        let clear = vk::ClearValue { color: vk::ClearColorValue { float32: background.to_linear() } };
        let early_color = cleared(targets.multisampled.unwrap_or(targets.color).view, clear);
        let early_depth = depth(targets.depth.view, 0.0);
        let late_depth = early_depth.load_op(vk::AttachmentLoadOp::LOAD).store_op(vk::AttachmentStoreOp::DONT_CARE);
        let mut late_color = early_color.load_op(vk::AttachmentLoadOp::LOAD);
        if targets.multisampled.is_some() {
            late_color = late_color
                .store_op(vk::AttachmentStoreOp::DONT_CARE)
                .resolve_mode(vk::ResolveModeFlags::AVERAGE)
                .resolve_image_view(targets.color.view)
                .resolve_image_layout(vk::ImageLayout::ATTACHMENT_OPTIMAL);
        }
        let begin = |color, depth| {
            // SAFETY: it is called outside a pass, with the images in the layout named.
            unsafe {
                gpu.raw().cmd_begin_rendering(
                    commands,
                    &pass(targets.size).color_attachments(&[color]).depth_attachment(&depth),
                )
            }
        };
        // SAFETY: each transition names the image's use in the frame before, and each pass matches its view's target.
        unsafe {
            if let Some(shadows) = self.shadows.as_ref().filter(|_| has_shadows) {
                shadows.map.transition(gpu, commands, Use::SAMPLED.discarded(), Use::DEPTH);
                for &(view, layer) in &shadows.layers {
                    gpu.raw().cmd_begin_rendering(
                        commands,
                        &pass([SHADOW_RESOLUTION; 2]).depth_attachment(&depth(layer, 1.0)),
                    );
                    self.renderer.draw(commands, view, Phase::Opaque)?;
                    gpu.raw().cmd_end_rendering(commands);
                }
                shadows.map.transition(gpu, commands, Use::DEPTH, Use::SAMPLED);
            }
            targets.color.transition(gpu, commands, Use::COPIED_FROM.discarded(), Use::COLOR);
            targets.multisampled.inspect(|image| image.transition(gpu, commands, Use::COLOR.discarded(), Use::COLOR));
            targets.depth.transition(gpu, commands, Use::DEPTH.discarded(), Use::DEPTH);
            begin(early_color, early_depth);
            if stage.backdrop == Backdrop::Outdoors {
                self.backdrop.draw(gpu, commands, &self.renderer, self.view)?;
            }
            self.renderer.draw(commands, self.view, Phase::Opaque)?;
            gpu.raw().cmd_end_rendering(commands);
            let between = if targets.can_sample_depth { Use::SAMPLED_IN_COMPUTE } else { Use::DEPTH };
            targets.depth.transition(gpu, commands, Use::DEPTH, between);
            if targets.can_sample_depth {
                self.renderer.cull_hidden(commands, self.view)?;
            }
            targets.depth.transition(gpu, commands, between, Use::DEPTH);
            targets.multisampled.unwrap_or(targets.color).transition(gpu, commands, Use::COLOR, Use::COLOR);
            begin(late_color, late_depth);
            self.renderer.draw(commands, self.view, Phase::Late)?;
            self.renderer.draw(commands, self.view, Phase::Blended)?;
            gpu.raw().cmd_end_rendering(commands);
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

impl Targets {
    fn new(gpu: &Gpu, size: [u32; 2], samples: vk::SampleCountFlags) -> Result<Self> {
        // SAFETY: the physical device belongs to the instance.
        let limits = unsafe { gpu.0.instance.raw.get_physical_device_properties(gpu.0.physical) }.limits;
        let most = limits.max_framebuffer_width.min(limits.max_framebuffer_height).min(limits.max_image_dimension2_d);
        let fits = size.iter().all(|side| (1..=most).contains(side));
        require(fits, "size", format_args!("it is {}x{}; each side must be from 1 to {most}", size[0], size[1]))?;
        let (mut resources, one) = (Resources::new(gpu), vk::SampleCountFlags::TYPE_1);
        let color =
            resources.attachment(COLOR_FORMAT, size, one, None, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC)?;
        let multisampled = (samples != one)
            .then(|| resources.attachment(COLOR_FORMAT, size, samples, None, Usage::COLOR_ATTACHMENT))
            .transpose()?;
        let can_sample_depth = limits.sampled_image_depth_sample_counts.contains(samples);
        let usage = Usage::DEPTH_STENCIL_ATTACHMENT | if can_sample_depth { Usage::SAMPLED } else { Usage::empty() };
        let depth = resources.attachment(DEPTH_FORMAT, size, samples, None, usage)?;
        Ok(Self { size, color, multisampled, depth, can_sample_depth, resources })
    }
}

impl Shadows {
    fn new(gpu: &Gpu, renderer: &mut Renderer) -> Result<Self> {
        // The depth range is linear and only a few times the cascade's width, so 16 bits are finer than a texel.
        let (mut resources, format) = (Resources::new(gpu), vk::Format::D16_UNORM);
        let usage = Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED;
        let map = resources.attachment(
            format,
            [SHADOW_RESOLUTION; 2],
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
}
