//! A sampled image with mipmaps.

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stages};

use super::{Device, MemoryLocation, MemoryRequest, Owned, Staging, Vulkan, device::Memory};
use crate::{Result, error::ensure};

pub(super) struct SampledImage {
    pub view: Owned<vk::ImageView>,
    image: Owned<vk::Image>,
    _memory: Memory,
    size: [u32; 2],
    levels: u32,
}

fn levels(first: u32, count: u32) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .base_mip_level(first)
        .level_count(count)
        .layer_count(1)
}

fn level(level: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).mip_level(level).layer_count(1)
}

impl SampledImage {
    pub fn new(device: &Device, [width, height]: [u32; 2], is_srgb: bool) -> Result<Self> {
        let limit = device.info().limits.max_image_dimension2_d;
        ensure!(width.max(height) <= limit, "texture", "it is {width}x{height}, and this device allows {limit} a side");
        let format = if is_srgb { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM };
        let count = width.max(height).ilog2() + 1;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(count)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(
                vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST | vk::ImageUsageFlags::TRANSFER_SRC,
            );
        // SAFETY: every device can sample and blit both formats, the size is within the limit, and the image is bound
        // to memory that meets its requirements before it gets a view.
        unsafe {
            let image = device.own("vkCreateImage", device.raw().create_image(&info, None))?;
            let requirements = device.raw().get_image_memory_requirements(*image);
            let memory =
                device.allocate(MemoryRequest::new("textures", requirements, MemoryLocation::Device, false))?;
            device.raw().bind_image_memory(*image, memory.memory(), memory.offset()).or_fail("vkBindImageMemory")?;
            device.name(*image, "texture");
            let info = vk::ImageViewCreateInfo::default()
                .image(*image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(levels(0, count));
            let view = device.own("vkCreateImageView", device.raw().create_image_view(&info, None))?;
            Ok(Self { view, image, _memory: memory, size: [width, height], levels: count })
        }
    }

    /// Copies the pixels in, makes the mipmaps, and leaves the image ready for shaders.
    ///
    /// # Safety
    /// `commands` is recording outside a render pass, no submitted frame has used the image, and `rgba` fills it.
    pub unsafe fn fill(&self, device: &Device, commands: vk::CommandBuffer, staging: &mut Staging<'_>, rgba: &[u8]) {
        let (raw, image, [width, height]) = (device.raw(), *self.image, self.size);
        let written = (Stages::ALL_TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL);
        let read = (Stages::ALL_TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL);
        let sampled =
            (Stages::VERTEX_SHADER | Stages::FRAGMENT_SHADER, Access::SHADER_READ, Layout::SHADER_READ_ONLY_OPTIMAL);
        let transition = |range, from: (Stages, Access, Layout), to: (Stages, Access, Layout)| {
            let barrier = vk::ImageMemoryBarrier2::default().image(image).subresource_range(range);
            let barrier = barrier.src_stage_mask(from.0).src_access_mask(from.1).old_layout(from.2);
            let barriers = [barrier.dst_stage_mask(to.0).dst_access_mask(to.1).new_layout(to.2)];
            // SAFETY: the buffer is recording, and each call below names the layout that the last one left.
            unsafe {
                raw.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&barriers))
            };
        };
        let corners = |level: u32| {
            let [x, y] = self.size.map(|side| (side >> level).max(1) as i32);
            [vk::Offset3D::default(), vk::Offset3D { x, y, z: 1 }]
        };
        transition(levels(0, self.levels), (Stages::NONE, Access::NONE, Layout::UNDEFINED), written);
        let copy = vk::BufferImageCopy::default()
            .buffer_offset(staging.push(rgba))
            .image_subresource(level(0))
            .image_extent(vk::Extent3D { width, height, depth: 1 });
        // SAFETY: the staged bytes fill level 0, which is ready to be written.
        unsafe { raw.cmd_copy_buffer_to_image(commands, staging.buffer, image, written.2, &[copy]) };
        for finer in 0..self.levels {
            transition(levels(finer, 1), written, read);
            if finer + 1 < self.levels {
                let blit = vk::ImageBlit::default().src_subresource(level(finer)).src_offsets(corners(finer));
                let blit = blit.dst_subresource(level(finer + 1)).dst_offsets(corners(finer + 1));
                // SAFETY: both levels exist and are in the layouts named.
                unsafe { raw.cmd_blit_image(commands, image, read.2, image, written.2, &[blit], vk::Filter::LINEAR) };
            }
        }
        transition(levels(0, self.levels), read, sampled);
    }
}
