//! A sampled image with mipmaps.

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stages};

use super::{Device, MemoryLocation, MemoryRequest, Owned, Staging, Vulkan, device::Memory};
use crate::{
    Result,
    asset::{BlockFormat, Image},
    bake::{Mipmaps, Ready, Usage},
    error::ensure,
};

pub(super) struct SampledImage {
    pub view: Owned<vk::ImageView>,
    image: Owned<vk::Image>,
    _memory: Memory,
    size: [u32; 2],
    levels: u32,
    block_format: Option<BlockFormat>,
    /// Those that the device cannot make, until it has them.
    pub mipmaps: Option<Ready<Mipmaps>>,
}

fn format(blocks: Option<BlockFormat>, is_srgb: bool) -> vk::Format {
    let [linear, srgb] = match blocks {
        None => [vk::Format::R8G8B8A8_UNORM, vk::Format::R8G8B8A8_SRGB],
        Some(BlockFormat::Bc7) => [vk::Format::BC7_UNORM_BLOCK, vk::Format::BC7_SRGB_BLOCK],
        Some(BlockFormat::Astc) => [vk::Format::ASTC_4X4_UNORM_BLOCK, vk::Format::ASTC_4X4_SRGB_BLOCK],
        Some(BlockFormat::Etc2) => [vk::Format::ETC2_R8G8B8A8_UNORM_BLOCK, vk::Format::ETC2_R8G8B8A8_SRGB_BLOCK],
    };
    if is_srgb { srgb } else { linear }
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
    pub fn new(device: &Device, source: &Image, usage: Usage, mipmaps: Option<Ready<Mipmaps>>) -> Result<Self> {
        let [width, height] = source.size();
        let limit = device.info().limits.max_image_dimension2_d;
        ensure!(width.max(height) <= limit, "texture", "it is {width}x{height}, and this device allows {limit} a side");

        // Blocks cannot be blitted, so an image that brings no mipmaps is unpacked to make them.
        let block_format =
            device.info().features.block_format.filter(|_| source.pixels().block_levels() > 1 && mipmaps.is_none());
        let format = format(block_format, usage != Usage::Data);
        let count = block_format.map_or(width.max(height).ilog2() + 1, |_| source.pixels().block_levels());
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
        // SAFETY: every device can sample and blit RGBA, and a block format's feature is enabled. The size is within
        // the limit, and the image is bound to memory that meets its requirements before it gets a view.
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
            Ok(Self { view, image, _memory: memory, size: [width, height], levels: count, block_format, mipmaps })
        }
    }

    /// The most that [`fill`](Self::fill) stages.
    pub fn staged_bytes(&self) -> u64 {
        let blocks = || (0..self.levels).map(|level| BlockFormat::level_bytes(self.size, level)).sum::<usize>();
        let full = 4 * self.size[0] as usize * self.size[1] as usize;
        let pixels = self.mipmaps.as_ref().map_or(full, |all| all.0.iter().map(Vec::len).sum());
        self.block_format.map_or(pixels, |_| BlockFormat::BLOCK_BYTES + blocks()) as u64
    }

    /// Copies the pixels in, with their mipmaps or making them, and leaves the image ready for shaders.
    ///
    /// # Safety
    /// `commands` is recording outside a render pass, no submitted frame has used the image, and it was made for `source`.
    pub unsafe fn fill(&self, device: &Device, commands: vk::CommandBuffer, staging: &mut Staging<'_>, source: &Image) {
        let (raw, image) = (device.raw(), *self.image);
        let written = (Stages::ALL_TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL);
        let read = (Stages::ALL_TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL);
        let sampled = (
            Stages::VERTEX_SHADER | Stages::FRAGMENT_SHADER | Stages::COMPUTE_SHADER,
            Access::SHADER_READ,
            Layout::SHADER_READ_ONLY_OPTIMAL,
        );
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
        let copy = |staging: &mut Staging<'_>, index: u32, bytes: &[u8]| {
            let [width, height] = self.size.map(|side| (side >> index).max(1));
            let region = vk::BufferImageCopy::default()
                .buffer_offset(staging.push(bytes))
                .image_subresource(level(index))
                .image_extent(vk::Extent3D { width, height, depth: 1 });
            // SAFETY: the staged bytes start on a whole texel or block and fill the level, which is ready for them.
            unsafe { raw.cmd_copy_buffer_to_image(commands, staging.buffer, image, written.2, &[region]) };
        };
        if let Some(format) = self.block_format {
            let used = staging.push(&[]) as usize;
            staging.push(&[0; BlockFormat::BLOCK_BYTES][..used.next_multiple_of(BlockFormat::BLOCK_BYTES) - used]);
            (0..self.levels).for_each(|index| copy(staging, index, &source.pixels().blocks(format, index)));
            return transition(levels(0, self.levels), written, sampled);
        }
        if let Some(mipmaps) = &self.mipmaps {
            mipmaps.0.iter().zip(0..).for_each(|(pixels, index)| copy(staging, index, pixels));
            return transition(levels(0, self.levels), written, sampled);
        }
        copy(staging, 0, source.rgba());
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
