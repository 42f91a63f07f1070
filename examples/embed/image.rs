//! The engine's images. Each remembers its last use, so a barrier needs only the next.

use std::cell::Cell;

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stages};
use throng::gpu::{MemoryLocation, MemoryRequest};

use super::{
    host::{Host, Result},
    objects::Objects,
};

pub const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

#[derive(Clone, Copy)]
pub struct Use(pub Stages, pub Access, pub Layout);

impl Use {
    const ANY: Access = Access::from_raw(Access::MEMORY_READ.as_raw() | Access::MEMORY_WRITE.as_raw());
    const DEPTH_TESTS: Stages =
        Stages::from_raw(Stages::EARLY_FRAGMENT_TESTS.as_raw() | Stages::LATE_FRAGMENT_TESTS.as_raw());

    pub const COLOR: Self = Self(Stages::COLOR_ATTACHMENT_OUTPUT, Self::ANY, Layout::COLOR_ATTACHMENT_OPTIMAL);
    pub const DEPTH: Self = Self(Self::DEPTH_TESTS, Self::ANY, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
    pub const COPIED_FROM: Self = Self(Stages::ALL_TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL);

    pub const fn sampled(stages: Stages) -> Self {
        Self(stages, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL)
    }

    /// The barrier from this use of `image` to the next.
    pub fn then(self, next: Self, image: vk::Image, aspect: vk::ImageAspectFlags) -> vk::ImageMemoryBarrier2<'static> {
        let all = vk::ImageSubresourceRange::default().level_count(1).layer_count(vk::REMAINING_ARRAY_LAYERS);
        vk::ImageMemoryBarrier2::default()
            .image(image)
            .subresource_range(all.aspect_mask(aspect))
            .src_stage_mask(self.0)
            .src_access_mask(self.1)
            .old_layout(self.2)
            .dst_stage_mask(next.0)
            .dst_access_mask(next.1)
            .new_layout(next.2)
    }
}

pub struct Image<'a> {
    pub raw: vk::Image,
    pub format: vk::Format,
    pub size: [u32; 2],
    /// All layers, as an array if there are several.
    pub view: vk::ImageView,
    last_use: Cell<Use>,
    objects: Objects<'a>,
}

impl<'a> Image<'a> {
    /// An attachment that can also be sampled and copied from.
    pub fn new(
        host: &'a Host,
        format: vk::Format,
        size: [u32; 2],
        samples: vk::SampleCountFlags,
        layers: u32,
    ) -> Result<Self> {
        use vk::ImageUsageFlags as Usage;
        let attachment = if format == DEPTH_FORMAT { Usage::DEPTH_STENCIL_ATTACHMENT } else { Usage::COLOR_ATTACHMENT };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(area(size).extent.into())
            .samples(samples)
            .mip_levels(1)
            .array_layers(layers)
            .usage(attachment | Usage::SAMPLED | Usage::TRANSFER_SRC);
        let (device, mut objects) = (&host.device, Objects::new(host));
        // SAFETY: the image is new, and is bound to memory made for it.
        let raw = unsafe {
            let raw = objects.keep(device.create_image(&info, None)?, ash::Device::destroy_image);
            let requirements = device.get_image_memory_requirements(raw);
            let (memory, offset, _) =
                objects.allocate(&MemoryRequest::new("engine", requirements, MemoryLocation::Device, false))?;
            device.bind_image_memory(raw, memory, offset)?;
            raw
        };
        let last_use = Cell::new(Use(Stages::NONE, Access::NONE, Layout::UNDEFINED));
        let mut image = Self { raw, format, size, view: vk::ImageView::null(), last_use, objects };
        image.view = image.view_of_layers(0, layers)?;
        Ok(image)
    }

    pub fn view_of_layers(&mut self, first: u32, count: u32) -> Result<vk::ImageView> {
        let range = vk::ImageSubresourceRange::default().aspect_mask(self.aspect()).level_count(1);
        let info = vk::ImageViewCreateInfo::default()
            .image(self.raw)
            .view_type(if count > 1 { vk::ImageViewType::TYPE_2D_ARRAY } else { vk::ImageViewType::TYPE_2D })
            .format(self.format)
            .subresource_range(range.base_array_layer(first).layer_count(count));
        // SAFETY: the image is bound, and the view is new and goes before it.
        unsafe {
            let view = self.objects.host.device.create_image_view(&info, None)?;
            Ok(self.objects.keep(view, ash::Device::destroy_image_view))
        }
    }

    /// Lets the next barrier throw the contents away.
    pub fn discard(&self) {
        self.last_use.update(|Use(stages, access, _)| Use(stages, access, Layout::UNDEFINED));
    }

    /// Records the barrier before a use. It names only this image, so it hides no missing barrier of the crowd's.
    ///
    /// # Safety
    /// `commands` is recording outside a render pass, and runs after the image's earlier uses.
    pub unsafe fn begin_use(&self, commands: vk::CommandBuffer, next: Use) {
        let barriers = [self.last_use.replace(next).then(next, self.raw, self.aspect())];
        let dependency = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        // SAFETY: the caller's promise is the call's.
        unsafe { self.objects.host.device.cmd_pipeline_barrier2(commands, &dependency) };
    }

    pub fn first_layer(&self) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers::default().aspect_mask(self.aspect()).layer_count(1)
    }

    /// Waits for the queue, and copies the first layer back.
    ///
    /// # Safety
    /// The image has one sample, and its last recorded use has been submitted.
    pub unsafe fn download(&self) -> Result<Vec<u8>> {
        let texel_bytes = match self.format {
            vk::Format::R8G8B8A8_SRGB | vk::Format::R8G8B8A8_UNORM | vk::Format::R16G16_SFLOAT => 4,
            vk::Format::R32_UINT | DEPTH_FORMAT => 4,
            vk::Format::R16G16B16A16_SFLOAT | vk::Format::R32G32_SFLOAT | vk::Format::R32G32_UINT => 8,
            vk::Format::R32G32B32A32_SFLOAT => 16,
            other => return Err(format!("the size of {other:?} is not known").into()),
        };
        let host = self.objects.host;
        let (mut objects, size) = (Objects::new(host), (self.size[0] * self.size[1]) as usize * texel_bytes);
        let (buffer, bytes) =
            objects.mapped_buffer(size, vk::BufferUsageFlags::TRANSFER_DST, MemoryLocation::Readback)?;
        let (device, commands) = (&host.device, objects.command_buffers(1)?[0]);
        let copy = vk::BufferImageCopy::default()
            .image_subresource(self.first_layer())
            .image_extent(area(self.size).extent.into());
        let to_host = [vk::MemoryBarrier2::default()
            .src_stage_mask(Stages::COPY)
            .src_access_mask(Access::TRANSFER_WRITE)
            .dst_stage_mask(Stages::HOST)
            .dst_access_mask(Access::HOST_READ)];
        // SAFETY: the buffer holds the layer, the copy follows the image's last use, and it has ended before the read.
        unsafe {
            device.begin_command_buffer(commands, &Default::default())?;
            self.begin_use(commands, Use::COPIED_FROM);
            device.cmd_copy_image_to_buffer(commands, self.raw, Use::COPIED_FROM.2, buffer, &[copy]);
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&to_host));
            device.end_command_buffer(commands)?;
            device.queue_submit(
                host.queue,
                &[vk::SubmitInfo::default().command_buffers(&[commands])],
                vk::Fence::null(),
            )?;
            device.queue_wait_idle(host.queue)?;
            Ok(bytes.as_ref().to_vec())
        }
    }

    fn aspect(&self) -> vk::ImageAspectFlags {
        if self.format == DEPTH_FORMAT { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR }
    }
}

pub fn area([width, height]: [u32; 2]) -> vk::Rect2D {
    vk::Extent2D { width, height }.into()
}

pub fn depth_value(depth: f32) -> vk::ClearValue {
    vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil: 0 } }
}
