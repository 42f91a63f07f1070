//! The engine's own attachments and render pass, and a copy of the result that the host can read.

use ash::vk::{self, ImageLayout as Layout, ImageUsageFlags as Usage};
use throng::{
    Target,
    gpu::{Allocation, MemoryLocation, MemoryRequest},
};

use super::host::{Host, Result};

#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub size: [u32; 2],
    /// `R8G8B8A8_SRGB`, `R8G8B8A8_UNORM` or `R16G16B16A16_SFLOAT`.
    pub format: vk::Format,
    pub samples: vk::SampleCountFlags,
    pub reversed_depth: bool,
    pub classic_pass: bool,
}

const DEPTH: vk::Format = vk::Format::D32_SFLOAT;

pub struct Canvas<'a> {
    host: &'a Host,
    setup: Setup,
    /// Colour, depth, and with multisampling the image that the colour is resolved into.
    images: Vec<(vk::Image, vk::ImageView)>,
    pass: Option<(vk::RenderPass, vk::Framebuffer)>,
    readback: vk::Buffer,
    /// The readback buffer's is the last.
    memory: Vec<Allocation>,
}

impl<'a> Canvas<'a> {
    pub fn new(host: &'a Host, setup: Setup) -> Result<Self> {
        let (device, one) = (&host.device, vk::SampleCountFlags::TYPE_1);
        let mut canvas =
            Self { host, setup, images: Vec::new(), pass: None, readback: vk::Buffer::null(), memory: Vec::new() };
        let color = Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC;
        let wanted = [
            (setup.format, setup.samples, color),
            (DEPTH, setup.samples, Usage::DEPTH_STENCIL_ATTACHMENT),
            (setup.format, one, color),
        ];
        let wanted = &wanted[..if setup.samples == one { 2 } else { 3 }];
        // SAFETY: every device has these formats, and each object is bound to memory made for it.
        unsafe {
            for (index, &(format, samples, usage)) in wanted.iter().enumerate() {
                let info = vk::ImageCreateInfo::default()
                    .image_type(vk::ImageType::TYPE_2D)
                    .extent(canvas.area().extent.into());
                let image = device.create_image(
                    &info.format(format).samples(samples).usage(usage).mip_levels(1).array_layers(1),
                    None,
                )?;
                let (memory, offset) =
                    canvas.allocate(device.get_image_memory_requirements(image), MemoryLocation::Device)?;
                device.bind_image_memory(image, memory, offset)?;
                let info = vk::ImageViewCreateInfo::default()
                    .image(image)
                    .view_type(vk::ImageViewType::TYPE_2D)
                    .format(format);
                canvas.images.push((image, device.create_image_view(&info.subresource_range(whole(index)), None)?));
            }
            let info = vk::BufferCreateInfo::default()
                .size(canvas.byte_count() as u64)
                .usage(vk::BufferUsageFlags::TRANSFER_DST);
            canvas.readback = device.create_buffer(&info, None)?;
            let (memory, offset) =
                canvas.allocate(device.get_buffer_memory_requirements(canvas.readback), MemoryLocation::Readback)?;
            device.bind_buffer_memory(canvas.readback, memory, offset)?;
            if setup.classic_pass {
                let describe = |&(format, samples, _): &(_, _, _)| {
                    let description = vk::AttachmentDescription::default()
                        .format(format)
                        .samples(samples)
                        .load_op(vk::AttachmentLoadOp::CLEAR);
                    description
                        .stencil_load_op(vk::AttachmentLoadOp::DONT_CARE)
                        .initial_layout(Layout::GENERAL)
                        .final_layout(Layout::GENERAL)
                };
                let attachments: Vec<_> = wanted.iter().map(describe).collect();
                let uses = [0, 1, 2].map(|attachment| vk::AttachmentReference { attachment, layout: Layout::GENERAL });
                let subpass =
                    vk::SubpassDescription::default().color_attachments(&uses[..1]).depth_stencil_attachment(&uses[1]);
                let subpasses = [if wanted.len() == 3 { subpass.resolve_attachments(&uses[2..]) } else { subpass }];
                let pass = device.create_render_pass(
                    &vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses),
                    None,
                )?;
                let views: Vec<_> = canvas.images.iter().map(|image| image.1).collect();
                let info = vk::FramebufferCreateInfo::default().render_pass(pass).attachments(&views);
                canvas.pass = Some((
                    pass,
                    device.create_framebuffer(&info.width(setup.size[0]).height(setup.size[1]).layers(1), None)?,
                ));
            }
        }
        Ok(canvas)
    }

    /// throng: describe the attachments.
    pub fn target(&self) -> Target {
        let mut target = Target::color(self.setup.format, DEPTH).samples(self.setup.samples);
        if self.setup.reversed_depth {
            target = target.reversed_depth();
        }
        if self.setup.format == vk::Format::R8G8B8A8_UNORM {
            target = target.encode_srgb();
        }
        // SAFETY: the pass has exactly these attachments, and callers remove their views before the canvas goes.
        self.pass.map_or(target, |(pass, _)| unsafe { target.render_pass(pass, 0) })
    }

    /// Clears to black, runs `draw` inside the pass, and copies the result for [`bytes`](Self::bytes).
    ///
    /// # Safety
    /// `commands` is recording, outside a render pass.
    pub unsafe fn pass<T>(&self, commands: vk::CommandBuffer, draw: impl FnOnce() -> T) -> T {
        let device = &self.host.device;
        let black = vk::ClearValue { color: vk::ClearColorValue { float32: [0.0, 0.0, 0.0, 1.0] } };
        let far = vk::ClearValue {
            depth_stencil: vk::ClearDepthStencilValue {
                depth: if self.setup.reversed_depth { 0.0 } else { 1.0 },
                stencil: 0,
            },
        };
        let attachment = |index: usize, clear| {
            let info =
                vk::RenderingAttachmentInfo::default().image_view(self.images[index].1).image_layout(Layout::GENERAL);
            info.load_op(vk::AttachmentLoadOp::CLEAR).clear_value(clear)
        };
        let (mut colors, depth) = ([attachment(0, black)], attachment(1, far));
        if let Some(&(_, view)) = self.images.get(2) {
            colors[0] = colors[0]
                .resolve_mode(vk::ResolveModeFlags::AVERAGE)
                .resolve_image_view(view)
                .resolve_image_layout(Layout::GENERAL);
        }
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let copy = vk::BufferImageCopy::default().image_subresource(layer).image_extent(self.area().extent.into());
        // SAFETY: the buffer is recording, and a full barrier stands between every two steps.
        unsafe {
            self.barrier(commands, Layout::UNDEFINED);
            if let Some((pass, framebuffer)) = self.pass {
                let (info, clears) = (
                    vk::RenderPassBeginInfo::default().render_pass(pass).framebuffer(framebuffer),
                    [black, far, black],
                );
                device.cmd_begin_render_pass(
                    commands,
                    &info.render_area(self.area()).clear_values(&clears),
                    vk::SubpassContents::INLINE,
                );
            } else {
                let info = vk::RenderingInfo::default().render_area(self.area()).layer_count(1);
                device.cmd_begin_rendering(commands, &info.color_attachments(&colors).depth_attachment(&depth));
            }
            let drawn = draw();
            if self.pass.is_some() {
                device.cmd_end_render_pass(commands)
            } else {
                device.cmd_end_rendering(commands)
            }
            self.barrier(commands, Layout::GENERAL);
            device.cmd_copy_image_to_buffer(
                commands,
                self.images.get(2).unwrap_or(&self.images[0]).0,
                Layout::GENERAL,
                self.readback,
                &[copy],
            );
            self.barrier(commands, Layout::GENERAL);
            drawn
        }
    }

    /// The engine's own geometry, at its simplest: a rectangle at one depth.
    ///
    /// # Safety
    /// `commands` is inside [`pass`](Self::pass), and the rectangle inside the canvas.
    pub unsafe fn wall(&self, commands: vk::CommandBuffer, rect: vk::Rect2D, depth: f32, float32: [f32; 4]) {
        let fill = |aspect_mask, clear_value| vk::ClearAttachment { aspect_mask, color_attachment: 0, clear_value };
        let fills = [
            fill(vk::ImageAspectFlags::COLOR, vk::ClearValue { color: vk::ClearColorValue { float32 } }),
            fill(
                vk::ImageAspectFlags::DEPTH,
                vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil: 0 } },
            ),
        ];
        // SAFETY: the caller's promise is the call's.
        unsafe {
            self.host.device.cmd_clear_attachments(
                commands,
                &fills,
                &[vk::ClearRect { rect, base_array_layer: 0, layer_count: 1 }],
            )
        };
    }

    /// # Safety
    /// The queue is idle.
    pub unsafe fn bytes(&self) -> &[u8] {
        let start = self.memory.last().and_then(Allocation::mapped).expect("readback memory is mapped");
        // SAFETY: the buffer has this size, and nothing is writing to it.
        unsafe { std::slice::from_raw_parts(start.as_ptr(), self.byte_count()) }
    }

    fn byte_count(&self) -> usize {
        (self.setup.size[0] * self.setup.size[1]) as usize
            * if self.setup.format == vk::Format::R16G16B16A16_SFLOAT { 8 } else { 4 }
    }

    fn area(&self) -> vk::Rect2D {
        vk::Extent2D { width: self.setup.size[0], height: self.setup.size[1] }.into()
    }

    fn allocate(
        &mut self,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
    ) -> Result<(vk::DeviceMemory, u64)> {
        let request = MemoryRequest::new("canvas", requirements, location, location != MemoryLocation::Device);
        let allocation = self.host.allocator.allocate(&request).map_err(|error| error.to_string())?;
        let place = (allocation.memory(), allocation.offset());
        self.memory.push(allocation);
        Ok(place)
    }

    /// Orders the canvas's own work. It names only the stages that touch the canvas, so it hides none of the crowd's.
    unsafe fn barrier(&self, commands: vk::CommandBuffer, from: Layout) {
        use vk::{AccessFlags2 as Access, PipelineStageFlags2 as Stages};
        let stages =
            Stages::COLOR_ATTACHMENT_OUTPUT | Stages::EARLY_FRAGMENT_TESTS | Stages::LATE_FRAGMENT_TESTS | Stages::COPY;
        let any = Access::MEMORY_READ | Access::MEMORY_WRITE;
        let image = |(index, image): (usize, &(vk::Image, _))| {
            let barrier =
                vk::ImageMemoryBarrier2::default().image(image.0).subresource_range(whole(index)).old_layout(from);
            barrier
                .new_layout(Layout::GENERAL)
                .src_stage_mask(stages)
                .src_access_mask(any)
                .dst_stage_mask(stages)
                .dst_access_mask(any)
        };
        let images: Vec<_> = self.images.iter().enumerate().map(image).collect();
        let buffer =
            vk::BufferMemoryBarrier2::default().buffer(self.readback).size(vk::WHOLE_SIZE).src_stage_mask(Stages::COPY);
        let buffers = [buffer.src_access_mask(any).dst_stage_mask(Stages::COPY | Stages::HOST).dst_access_mask(any)];
        let dependency = vk::DependencyInfo::default().image_memory_barriers(&images).buffer_memory_barriers(&buffers);
        // SAFETY: callers are recording, outside a render pass.
        unsafe { self.host.device.cmd_pipeline_barrier2(commands, &dependency) };
    }
}

fn whole(index: usize) -> vk::ImageSubresourceRange {
    let aspect = if index == 1 { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1)
}

impl Drop for Canvas<'_> {
    fn drop(&mut self) {
        let device = &self.host.device;
        // SAFETY: the queue is idle first, and these are the canvas's own objects.
        unsafe {
            let _ = device.queue_wait_idle(self.host.queue);
            if let Some((pass, framebuffer)) = self.pass {
                device.destroy_framebuffer(framebuffer, None);
                device.destroy_render_pass(pass, None);
            }
            for &(image, view) in &self.images {
                device.destroy_image_view(view, None);
                device.destroy_image(image, None);
            }
            device.destroy_buffer(self.readback, None);
            self.memory.drain(..).for_each(|allocation| self.host.allocator.free(allocation));
        }
    }
}
