//! The host's own Vulkan objects.

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stages};

use super::{Gpu, check::checked};
use crate::{
    Error, Result,
    gpu::{Allocation, Allocator, MemoryLocation, MemoryRequest},
};

type Cleanup = Box<dyn FnOnce(&Gpu) + Send + Sync>;

/// Objects that go together. On drop it waits for the queue, then destroys them from the newest to the oldest.
pub(super) struct Resources {
    pub gpu: Gpu,
    cleanups: Vec<Cleanup>,
    pub bytes: u64,
}

/// An image with a view of all its layers.
#[derive(Clone, Copy)]
pub(super) struct Attachment {
    pub image: vk::Image,
    pub view: vk::ImageView,
    pub range: vk::ImageSubresourceRange,
}

/// An image with a 2D view for each eye too.
#[derive(Clone, Copy)]
pub(super) struct Eyes {
    pub all: Attachment,
    pub each: [vk::ImageView; 2],
}

impl Resources {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), cleanups: Vec::new(), bytes: 0 }
    }

    /// # Safety
    /// `destroy` is the function that destroys `created`, which belongs to this device and has no other owner.
    pub unsafe fn keep<T: Copy + Send + Sync + 'static>(
        &mut self,
        call: &'static str,
        created: ash::prelude::VkResult<T>,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>),
    ) -> Result<T> {
        let handle = checked(call, created)?;
        // SAFETY: it runs once, with the queue idle, and the caller vouches for the pair.
        self.on_drop(move |gpu| unsafe { destroy(gpu.raw(), handle, None) });
        Ok(handle)
    }

    pub fn on_drop(&mut self, cleanup: impl FnOnce(&Gpu) + Send + Sync + 'static) {
        self.cleanups.push(Box::new(cleanup));
    }

    /// Runs `bind` on new memory, and keeps the memory until after the objects made so far have gone.
    fn allocate<T>(&mut self, request: MemoryRequest, bind: impl FnOnce(&Allocation) -> Result<T>) -> Result<T> {
        let (purpose, bytes) = (request.purpose, request.requirements.size);
        let refused = |cause| Error::allocation(purpose, bytes, cause);
        let allocation = self.gpu.0.allocator.allocate(&request).map_err(refused)?;
        let bound = bind(&allocation);
        self.bytes += bytes;
        // SAFETY: it came from this allocator, and the queue is idle when cleanups run.
        self.cleanups.insert(0, Box::new(|gpu| unsafe { gpu.0.allocator.free(allocation) }));
        bound
    }

    /// `layers` is `None` for a plain 2D image.
    pub fn attachment(
        &mut self,
        format: vk::Format,
        [width, height]: [u32; 2],
        samples: vk::SampleCountFlags,
        layers: Option<u32>,
        usage: vk::ImageUsageFlags,
    ) -> Result<Attachment> {
        let is_color = usage.contains(vk::ImageUsageFlags::COLOR_ATTACHMENT);
        let aspect = if is_color { vk::ImageAspectFlags::COLOR } else { vk::ImageAspectFlags::DEPTH };
        let range =
            vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(layers.unwrap_or(1));
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(1)
            .array_layers(range.layer_count)
            .samples(samples)
            .usage(usage);
        let gpu = self.gpu.clone();
        // SAFETY: callers have checked the size and samples, and the memory is made for this image.
        let image = unsafe {
            let image = self.keep("vkCreateImage", gpu.raw().create_image(&info, None), ash::Device::destroy_image)?;
            let request = MemoryRequest::new(
                "targets",
                gpu.raw().get_image_memory_requirements(image),
                MemoryLocation::Device,
                false,
            );
            self.allocate(request, |memory| {
                checked("vkBindImageMemory", gpu.raw().bind_image_memory(image, memory.memory(), memory.offset()))
            })?;
            image
        };
        let kind = if layers.is_some() { vk::ImageViewType::TYPE_2D_ARRAY } else { vk::ImageViewType::TYPE_2D };
        Ok(Attachment { image, view: self.view(image, format, kind, range)?, range })
    }

    /// An image of the picture, with a layer for each eye.
    pub fn for_eyes(
        &mut self,
        eyes: usize,
        (format, samples): (vk::Format, vk::SampleCountFlags),
        size: [u32; 2],
        usage: vk::ImageUsageFlags,
    ) -> Result<Eyes> {
        let all = self.attachment(format, size, samples, (eyes > 1).then_some(eyes as u32), usage)?;
        let mut each = [all.view; 2];
        for (view, layer) in each.iter_mut().zip(0..).filter(|_| eyes > 1) {
            let range = all.range.base_array_layer(layer).layer_count(1);
            *view = self.view(all.image, format, vk::ImageViewType::TYPE_2D, range)?;
        }
        Ok(Eyes { all, each })
    }

    /// One that a pass draws and the next samples.
    pub fn between_passes(&mut self, eyes: usize, format: vk::Format, size: [u32; 2]) -> Result<Eyes> {
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        self.for_eyes(eyes, (format, vk::SampleCountFlags::TYPE_1), size, usage)
    }

    pub fn view(
        &mut self,
        image: vk::Image,
        format: vk::Format,
        kind: vk::ImageViewType,
        range: vk::ImageSubresourceRange,
    ) -> Result<vk::ImageView> {
        let info =
            vk::ImageViewCreateInfo::default().image(image).view_type(kind).format(format).subresource_range(range);
        // SAFETY: callers pass a bound image of this format, kept by these same resources.
        unsafe {
            self.keep(
                "vkCreateImageView",
                self.gpu.raw().create_image_view(&info, None),
                ash::Device::destroy_image_view,
            )
        }
    }

    /// A buffer to copy into, and its mapped bytes.
    pub fn readback(&mut self, size: u64) -> Result<(vk::Buffer, *const u8)> {
        let (gpu, info) =
            (self.gpu.clone(), vk::BufferCreateInfo::default().size(size).usage(vk::BufferUsageFlags::TRANSFER_DST));
        // SAFETY: the size is above zero, and the memory is made for this buffer.
        unsafe {
            let buffer =
                self.keep("vkCreateBuffer", gpu.raw().create_buffer(&info, None), ash::Device::destroy_buffer)?;
            let request = MemoryRequest::new(
                "pictures",
                gpu.raw().get_buffer_memory_requirements(buffer),
                MemoryLocation::Readback,
                true,
            );
            self.allocate(request, |memory| {
                checked("vkBindBufferMemory", gpu.raw().bind_buffer_memory(buffer, memory.memory(), memory.offset()))?;
                let mapped =
                    memory.mapped().ok_or_else(|| Error::Unsupported("readback memory is not mapped".into()))?;
                Ok((buffer, mapped.as_ptr().cast_const()))
            })
        }
    }
}

impl Drop for Resources {
    fn drop(&mut self) {
        // After an error the device is lost, and then nothing is in use.
        let _ = self.gpu.wait_idle();
        self.cleanups.drain(..).rev().for_each(|cleanup| cleanup(&self.gpu));
    }
}

/// What an image is about to be used for, or has been.
#[derive(Clone, Copy)]
pub(super) struct Use(pub Stages, pub Access, pub Layout);

impl Use {
    pub const COLOR: Self = Self(
        Stages::COLOR_ATTACHMENT_OUTPUT,
        Access::from_raw(Access::COLOR_ATTACHMENT_READ.as_raw() | Access::COLOR_ATTACHMENT_WRITE.as_raw()),
        Layout::ATTACHMENT_OPTIMAL,
    );
    pub const DEPTH: Self = Self(
        Stages::from_raw(Stages::EARLY_FRAGMENT_TESTS.as_raw() | Stages::LATE_FRAGMENT_TESTS.as_raw()),
        Access::from_raw(
            Access::DEPTH_STENCIL_ATTACHMENT_READ.as_raw() | Access::DEPTH_STENCIL_ATTACHMENT_WRITE.as_raw(),
        ),
        Layout::ATTACHMENT_OPTIMAL,
    );
    pub const SAMPLED: Self = Self(Stages::FRAGMENT_SHADER, Access::SHADER_READ, Layout::READ_ONLY_OPTIMAL);
    pub const SAMPLED_IN_COMPUTE: Self = Self(Stages::COMPUTE_SHADER, Access::SHADER_READ, Layout::READ_ONLY_OPTIMAL);
    pub const COPIED_FROM: Self = Self(Stages::ALL_TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL);

    /// Whatever an earlier frame did with a colour image, whose contents are not needed.
    pub const OLD_COLOR: Self = Self(
        Stages::from_raw(Self::COLOR.0.as_raw() | Self::SAMPLED.0.as_raw() | Self::COPIED_FROM.0.as_raw()),
        Self::COLOR.1,
        Layout::UNDEFINED,
    );

    /// The same use, after which the contents are not needed.
    pub fn discarded(self) -> Self {
        Self(self.0, self.1, Layout::UNDEFINED)
    }
}

impl Attachment {
    /// # Safety
    /// `commands` is recording outside a render pass, and `from` is the image's last use.
    pub unsafe fn transition(&self, gpu: &Gpu, commands: vk::CommandBuffer, from: Use, to: Use) {
        let barrier = vk::ImageMemoryBarrier2::default().image(self.image).subresource_range(self.range);
        let barrier = barrier.src_stage_mask(from.0).src_access_mask(from.1).old_layout(from.2);
        let barriers = [barrier.dst_stage_mask(to.0).dst_access_mask(to.1).new_layout(to.2)];
        // SAFETY: the caller's promise is the call's.
        unsafe {
            gpu.raw().cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&barriers))
        };
    }

    pub fn drawn_to(&self) -> vk::RenderingAttachmentInfo<'static> {
        vk::RenderingAttachmentInfo::default().image_view(self.view).image_layout(vk::ImageLayout::ATTACHMENT_OPTIMAL)
    }

    pub fn first_layer(&self) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers::default().aspect_mask(self.range.aspect_mask).layer_count(1)
    }
}
