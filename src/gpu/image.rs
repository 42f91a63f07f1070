//! A sampled image with mipmaps.

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stages};

use super::{Device, MemoryLocation, MemoryRequest, Owned, Staging, Vulkan, device::Memory};
use crate::{
    Result,
    asset::{Mipmaps, TexelFormat},
    error::ensure,
};

pub(super) struct SampledImage {
    pub view: Owned<vk::ImageView>,
    image: Owned<vk::Image>,
    _memory: Memory,
}

fn format(format: TexelFormat, is_srgb: bool) -> vk::Format {
    let [linear, srgb] = match format {
        TexelFormat::Rgba => [vk::Format::R8G8B8A8_UNORM, vk::Format::R8G8B8A8_SRGB],
        TexelFormat::SharedExponent => [vk::Format::E5B9G9R9_UFLOAT_PACK32; 2],
        TexelFormat::Bc1 => [vk::Format::BC1_RGB_UNORM_BLOCK, vk::Format::BC1_RGB_SRGB_BLOCK],
        TexelFormat::Bc3 => [vk::Format::BC3_UNORM_BLOCK, vk::Format::BC3_SRGB_BLOCK],
        TexelFormat::Bc5 => [vk::Format::BC5_UNORM_BLOCK; 2],
        TexelFormat::Bc7 => [vk::Format::BC7_UNORM_BLOCK, vk::Format::BC7_SRGB_BLOCK],
        TexelFormat::Astc => [vk::Format::ASTC_4X4_UNORM_BLOCK, vk::Format::ASTC_4X4_SRGB_BLOCK],
        TexelFormat::Etc2 => [vk::Format::ETC2_R8G8B8A8_UNORM_BLOCK, vk::Format::ETC2_R8G8B8A8_SRGB_BLOCK],
    };
    if is_srgb { srgb } else { linear }
}

fn levels(mipmaps: &Mipmaps) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .level_count(mipmaps.count)
        .layer_count(1)
}

impl SampledImage {
    pub fn new(device: &Device, mipmaps: &Mipmaps, is_srgb: bool) -> Result<Self> {
        let ([width, height], format) = (mipmaps.size, format(mipmaps.format, is_srgb));
        let limit = device.info().limits.max_image_dimension2_d;
        ensure!(width.max(height) <= limit, "texture", "it is {width}x{height}, and this device allows {limit} a side");
        assert!(mipmaps.suits(device.info().features.block_family), "they were baked for this device");
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(mipmaps.count)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST)
            .sharing_mode(device.sharing_mode())
            .queue_family_indices(&device.info().queue_families);
        // SAFETY: every device can sample RGBA, and a block format's feature is enabled. The size is within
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
                .subresource_range(levels(mipmaps));
            let view = device.own("vkCreateImageView", device.raw().create_image_view(&info, None))?;
            Ok(Self { view, image, _memory: memory })
        }
    }

    /// The most that [`fill`](Self::fill) stages.
    pub fn staged_bytes(mipmaps: &Mipmaps) -> u64 {
        (TexelFormat::LARGEST_BLOCK_BYTES + mipmaps.bytes.len()) as u64
    }

    /// Copies the levels in, and leaves the image ready for shaders.
    ///
    /// # Safety
    /// `commands` is recording outside a render pass, no submitted frame has used the image, and it was made for `mipmaps`.
    pub unsafe fn fill(
        &self,
        device: &Device,
        commands: vk::CommandBuffer,
        staging: &mut Staging<'_>,
        mipmaps: &Mipmaps,
    ) {
        let (raw, image) = (device.raw(), *self.image);
        let written = (Stages::ALL_TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL);
        let readers =
            (Stages::VERTEX_SHADER | Stages::FRAGMENT_SHADER | Stages::COMPUTE_SHADER) & device.preparing_stages();
        let transition = |from: (Stages, Access, Layout), to: (Stages, Access, Layout)| {
            let barrier = vk::ImageMemoryBarrier2::default().image(image).subresource_range(levels(mipmaps));
            let barrier = barrier.src_stage_mask(from.0).src_access_mask(from.1).old_layout(from.2);
            let barriers = [barrier.dst_stage_mask(to.0).dst_access_mask(to.1).new_layout(to.2)];
            // SAFETY: the buffer is recording, and each call below names the layout that the last one left.
            unsafe {
                raw.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&barriers))
            };
        };
        staging.align(TexelFormat::LARGEST_BLOCK_BYTES);
        let regions = mipmaps.levels().zip(0..).map(|(([width, height], bytes), level)| {
            let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
            vk::BufferImageCopy::default()
                .buffer_offset(staging.push(bytes))
                .image_subresource(layers.mip_level(level))
                .image_extent(vk::Extent3D { width, height, depth: 1 })
        });
        let regions: Vec<_> = regions.collect();
        transition((Stages::NONE, Access::NONE, Layout::UNDEFINED), written);
        // SAFETY: each level's bytes start on a whole texel or block and fill it, and the image is ready for them.
        unsafe { raw.cmd_copy_buffer_to_image(commands, staging.buffer, image, written.2, &regions) };
        transition(written, (readers, Access::SHADER_READ, Layout::SHADER_READ_ONLY_OPTIMAL));
    }
}
