//! A pass that reads some images, and writes every pixel of others.

use ash::vk;
use bytemuck::Pod;

use super::{
    Gpu,
    check::checked,
    pipeline::{Attachments, WHOLE_SCREEN, pipeline},
    resources::{Resources, Use},
};
use crate::Result;

const CONSTANTS: vk::PushConstantRange =
    vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::FRAGMENT, offset: 0, size: 32 };
const IMAGE: vk::DescriptorType = vk::DescriptorType::COMBINED_IMAGE_SAMPLER;

pub(super) struct Filter {
    pipeline: vk::Pipeline,
    layout: vk::PipelineLayout,
    set_layout: vk::DescriptorSetLayout,
}

impl Filter {
    /// It reads an image with each of these filters.
    ///
    /// # Safety
    /// `fragment` is one of this crate's, written for those images and for these outputs, which the device can draw.
    pub unsafe fn new(
        resources: &mut Resources,
        fragment: &[u8],
        inputs: &[vk::Filter],
        colors: &[vk::Format],
    ) -> Result<Self> {
        let (gpu, edge) = (resources.gpu.clone(), vk::SamplerAddressMode::CLAMP_TO_EDGE);
        // SAFETY: each object is kept with the function that destroys it, and the caller vouches for the shader.
        unsafe {
            let mut sampler = |&filter: &vk::Filter| {
                let info = vk::SamplerCreateInfo::default().mag_filter(filter).min_filter(filter);
                let created = gpu.raw().create_sampler(&info.address_mode_u(edge).address_mode_v(edge), None);
                resources.keep("vkCreateSampler", created, ash::Device::destroy_sampler).map(|sampler| [sampler])
            };
            let samplers = inputs.iter().map(&mut sampler).collect::<Result<Vec<_>>>()?;
            let image =
                vk::DescriptorSetLayoutBinding::default().descriptor_type(IMAGE).stage_flags(CONSTANTS.stage_flags);
            let bindings: Vec<_> = samplers
                .iter()
                .zip(0..)
                .map(|(sampler, binding)| image.binding(binding).immutable_samplers(sampler))
                .collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let created = gpu.raw().create_descriptor_set_layout(&info, None);
            let sets =
                [resources.keep("vkCreateDescriptorSetLayout", created, ash::Device::destroy_descriptor_set_layout)?];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&[CONSTANTS]);
            let created = gpu.raw().create_pipeline_layout(&info, None);
            let layout = resources.keep("vkCreatePipelineLayout", created, ash::Device::destroy_pipeline_layout)?;
            let (depth, samples) = (vk::Format::UNDEFINED, vk::SampleCountFlags::TYPE_1);
            let attachments = Attachments { colors, written: colors.len(), depth, samples, view_mask: 0 };
            Ok(Self {
                pipeline: pipeline(resources, [WHOLE_SCREEN, fragment], layout, attachments)?,
                layout,
                set_layout: sets[0],
            })
        }
    }

    /// # Safety
    /// These are the images that the shader reads, and `resources` goes before they do.
    pub unsafe fn reading(&self, resources: &mut Resources, images: &[vk::ImageView]) -> Result<vk::DescriptorSet> {
        let (gpu, layouts) = (resources.gpu.clone(), [self.set_layout]);
        let sizes = [vk::DescriptorPoolSize { ty: IMAGE, descriptor_count: images.len() as u32 }];
        let read = vk::DescriptorImageInfo::default().image_layout(Use::SAMPLED.2);
        let images: Vec<_> = images.iter().map(|&view| read.image_view(view)).collect();
        // SAFETY: the pool has room for this set, which nothing uses yet.
        unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let created = gpu.raw().create_descriptor_pool(&info, None);
            let pool = resources.keep("vkCreateDescriptorPool", created, ash::Device::destroy_descriptor_pool)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
            let set = checked("vkAllocateDescriptorSets", gpu.raw().allocate_descriptor_sets(&info))?[0];
            let write = vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(IMAGE).image_info(&images);
            gpu.raw().update_descriptor_sets(&[write], &[]);
            Ok(set)
        }
    }

    /// # Safety
    /// `commands` is recording outside a pass. The set's images are ready to be sampled. The outputs are the shader's, of
    /// this size, and ready to be drawn to.
    pub unsafe fn record<const N: usize>(
        &self,
        (gpu, commands): (&Gpu, vk::CommandBuffer),
        set: vk::DescriptorSet,
        (outputs, [width, height]): ([vk::ImageView; N], [u32; 2]),
        constants: impl Pod,
    ) {
        let drawn =
            vk::RenderingAttachmentInfo::default().image_layout(Use::COLOR.2).load_op(vk::AttachmentLoadOp::DONT_CARE);
        let (attachments, area) = (outputs.map(|view| drawn.image_view(view)), vk::Extent2D { width, height }.into());
        let pass = vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(&attachments);
        let viewport = vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0);
        let (raw, graphics) = (gpu.raw(), vk::PipelineBindPoint::GRAPHICS);
        // SAFETY: the caller's promise covers each call.
        unsafe {
            raw.cmd_begin_rendering(commands, &pass);
            raw.cmd_bind_pipeline(commands, graphics, self.pipeline);
            raw.cmd_bind_descriptor_sets(commands, graphics, self.layout, 0, &[set], &[]);
            raw.cmd_push_constants(commands, self.layout, CONSTANTS.stage_flags, 0, bytemuck::bytes_of(&constants));
            raw.cmd_set_viewport(commands, 0, &[viewport]);
            raw.cmd_set_scissor(commands, 0, &[area]);
            raw.cmd_draw(commands, 3, 1, 0, 0);
            raw.cmd_end_rendering(commands);
        }
    }
}
