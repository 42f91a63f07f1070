//! Temporal antialiasing, from the renderer's motion vectors. Its shader is `shaders/temporal.frag`.

use ash::vk::{self, ImageUsageFlags as Usage};
use glam::Vec2;

use super::{
    Gpu,
    check::checked,
    resources::{Attachment, Resources, Use},
    screen_pipeline::screen_pipeline,
};
use crate::Result;

pub(super) const MOTION_FORMAT: vk::Format = vk::Format::R16G16_SFLOAT;
/// With eight bits, a small share of a small change would round to nothing.
const HISTORY_FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
/// The jitter repeats after this many frames.
pub(super) const PERIOD: u32 = 8;
const LEAST_SHARE: f32 = 0.1;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Constants {
    size: [f32; 2],
    share: f32,
    is_still: u32,
}

/// The pipeline, which outlasts a change of size.
pub(super) struct TemporalPass {
    pipeline: vk::Pipeline,
    layout: vk::PipelineLayout,
    set_layout: vk::DescriptorSetLayout,
}

/// The images of one size.
pub(super) struct History {
    pub jittered: Attachment,
    pub motion: Attachment,
    /// Each is written in turn, with the set that reads the other.
    images: [(Attachment, vk::DescriptorSet); 2],
    /// How many are in it. Set it to zero to start again.
    pub frames: u64,
}

impl TemporalPass {
    pub fn new(resources: &mut Resources, color: vk::Format) -> Result<Self> {
        let (gpu, stage, edge) =
            (resources.gpu.clone(), vk::ShaderStageFlags::FRAGMENT, vk::SamplerAddressMode::CLAMP_TO_EDGE);
        let linear = vk::SamplerCreateInfo::default().mag_filter(vk::Filter::LINEAR).min_filter(vk::Filter::LINEAR);
        // SAFETY: each object is kept with the function that destroys it, the layout is the shader's, and every device
        // can draw these formats.
        unsafe {
            let created = gpu.raw().create_sampler(&linear.address_mode_u(edge).address_mode_v(edge), None);
            let sampler = [resources.keep("vkCreateSampler", created, ash::Device::destroy_sampler)?];
            let image =
                vk::DescriptorSetLayoutBinding::default().descriptor_type(vk::DescriptorType::COMBINED_IMAGE_SAMPLER);
            let bindings =
                [0, 1, 2].map(|binding| image.binding(binding).stage_flags(stage).immutable_samplers(&sampler));
            let created = gpu
                .raw()
                .create_descriptor_set_layout(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings), None);
            let sets =
                [resources.keep("vkCreateDescriptorSetLayout", created, ash::Device::destroy_descriptor_set_layout)?];
            let constants =
                [vk::PushConstantRange { stage_flags: stage, offset: 0, size: size_of::<Constants>() as u32 }];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&constants);
            let created = gpu.raw().create_pipeline_layout(&info, None);
            let layout = resources.keep("vkCreatePipelineLayout", created, ash::Device::destroy_pipeline_layout)?;
            let (fragment, colors) = (include_bytes!("../../shaders/spv/temporal.frag.spv"), [color, HISTORY_FORMAT]);
            let pipeline = screen_pipeline(
                resources,
                fragment,
                layout,
                (&colors, vk::Format::UNDEFINED),
                vk::SampleCountFlags::TYPE_1,
            )?;
            Ok(Self { pipeline, layout, set_layout: sets[0] })
        }
    }

    /// The device can draw a picture of this size.
    pub fn history(&self, resources: &mut Resources, color: vk::Format, size: [u32; 2]) -> Result<History> {
        let mut image = |format| {
            resources.attachment(
                format,
                size,
                vk::SampleCountFlags::TYPE_1,
                None,
                Usage::COLOR_ATTACHMENT | Usage::SAMPLED,
            )
        };
        let (jittered, motion, pair) =
            (image(color)?, image(MOTION_FORMAT)?, [image(HISTORY_FORMAT)?, image(HISTORY_FORMAT)?]);
        let (gpu, ty, layouts) =
            (resources.gpu.clone(), vk::DescriptorType::COMBINED_IMAGE_SAMPLER, [self.set_layout; 2]);
        let sizes = [vk::DescriptorPoolSize { ty, descriptor_count: 6 }];
        // SAFETY: the pool has room for these sets, which nothing uses yet, and goes with their images.
        let sets = unsafe {
            let created = gpu
                .raw()
                .create_descriptor_pool(&vk::DescriptorPoolCreateInfo::default().max_sets(2).pool_sizes(&sizes), None);
            let pool = resources.keep("vkCreateDescriptorPool", created, ash::Device::destroy_descriptor_pool)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
            let sets = checked("vkAllocateDescriptorSets", gpu.raw().allocate_descriptor_sets(&info))?;
            for (&set, other) in sets.iter().zip(pair.iter().rev()) {
                let read = vk::DescriptorImageInfo::default().image_layout(Use::SAMPLED.2);
                let images = [jittered, motion, *other].map(|image| read.image_view(image.view));
                let write = vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(ty).image_info(&images);
                gpu.raw().update_descriptor_sets(&[write], &[]);
            }
            sets
        };
        Ok(History { jittered, motion, images: [0, 1].map(|turn| (pair[turn], sets[turn])), frames: 0 })
    }

    /// Blends the frame into the history, and writes that to `color`.
    ///
    /// # Safety
    /// `commands` is recording outside a pass. The history's frame and motion, and `color`, are of this size and were
    /// last used as colour attachments. Every frame that the history counts was submitted.
    pub unsafe fn record(
        &self,
        gpu: &Gpu,
        commands: vk::CommandBuffer,
        history: &History,
        color: Attachment,
        size: [u32; 2],
        is_still: bool,
    ) {
        let (turn, extent) = ((history.frames % 2) as usize, vk::Extent2D { width: size[0], height: size[1] });
        let ((written, set), (read, _)) = (history.images[turn], history.images[1 - turn]);
        let share = (1.0 / (history.frames + 1) as f32).max(LEAST_SHARE);
        let constants = Constants { size: size.map(|side| side as f32), share, is_still: is_still.into() };
        let attachments = [color, written].map(|image| image.drawn_to().load_op(vk::AttachmentLoadOp::DONT_CARE));
        let viewport = vk::Viewport::default().width(constants.size[0]).height(constants.size[1]).max_depth(1.0);
        // SAFETY: by the caller's promise each transition names the image's last use, and the set holds what is read.
        unsafe {
            history.jittered.transition(gpu, commands, Use::COLOR, Use::SAMPLED);
            history.motion.transition(gpu, commands, Use::COLOR, Use::SAMPLED);
            let either = Use(Use::COLOR.0 | Use::SAMPLED.0, Use::COLOR.1, vk::ImageLayout::UNDEFINED);
            read.transition(gpu, commands, if history.frames == 0 { either } else { Use::COLOR }, Use::SAMPLED);
            written.transition(gpu, commands, either, Use::COLOR);
            let pass = vk::RenderingInfo::default().render_area(extent.into()).layer_count(1);
            gpu.raw().cmd_begin_rendering(commands, &pass.color_attachments(&attachments));
            gpu.raw().cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.pipeline);
            gpu.raw().cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::GRAPHICS, self.layout, 0, &[set], &[]);
            gpu.raw().cmd_push_constants(
                commands,
                self.layout,
                vk::ShaderStageFlags::FRAGMENT,
                0,
                bytemuck::bytes_of(&constants),
            );
            gpu.raw().cmd_set_viewport(commands, 0, &[viewport]);
            gpu.raw().cmd_set_scissor(commands, 0, &[extent.into()]);
            gpu.raw().cmd_draw(commands, 3, 1, 0, 0);
            gpu.raw().cmd_end_rendering(commands);
        }
    }
}

impl History {
    /// Of the next frame, in pixels. Over a period there is one in each eighth of the pixel's width, and of its height.
    pub fn jitter(&self) -> Vec2 {
        let step = (self.frames % u64::from(PERIOD)) as u32;
        (Vec2::from([3 * step + 4, step + 3].map(|eighths| (eighths % PERIOD) as f32)) + 0.5) / PERIOD as f32 - 0.5
    }
}
