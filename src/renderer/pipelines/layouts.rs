use ash::vk;

use crate::{
    Result,
    gpu::{Device, Owned},
    renderer::{api::Shader, records::MAX_DEPTH_BUFFERS},
};

pub(crate) struct Layouts {
    pub frame: Owned<vk::DescriptorSetLayout>,
    pub pipeline: Owned<vk::PipelineLayout>,
    /// For standard depth, then reversed.
    pub shadow_samplers: [Owned<vk::Sampler>; 2],
    pub depth_sampler: Owned<vk::Sampler>,
}

impl Layouts {
    /// The type and count of the uniforms, the shadow map, and the lent depth buffers.
    pub const FRAME_BINDINGS: [(vk::DescriptorType, u32); 3] = [
        (vk::DescriptorType::UNIFORM_BUFFER, 1),
        (vk::DescriptorType::COMBINED_IMAGE_SAMPLER, 1),
        (vk::DescriptorType::COMBINED_IMAGE_SAMPLER, MAX_DEPTH_BUFFERS),
    ];
    pub const STAGES: vk::ShaderStageFlags = Shader::PUSH_CONSTANTS.stage_flags;

    pub fn new(device: &Device, textures: vk::DescriptorSetLayout) -> Result<Self> {
        let bindings = [0, 1, 2].map(|index| {
            let (ty, count) = Self::FRAME_BINDINGS[index as usize];
            let binding = vk::DescriptorSetLayoutBinding::default().binding(index).stage_flags(Self::STAGES);
            binding.descriptor_type(ty).descriptor_count(count)
        });
        // A frame never reads an image that it was not lent.
        let optional = vk::DescriptorBindingFlags::PARTIALLY_BOUND;
        let flags = [vk::DescriptorBindingFlags::empty(), optional, optional];
        let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings).push_next(&mut flags);
        let constants = [Shader::PUSH_CONSTANTS];
        let comparing = |compare| {
            let edge = vk::SamplerAddressMode::CLAMP_TO_EDGE;
            let info = vk::SamplerCreateInfo::default().mag_filter(vk::Filter::LINEAR).min_filter(vk::Filter::LINEAR);
            info.address_mode_u(edge).address_mode_v(edge).compare_enable(true).compare_op(compare)
        };
        // SAFETY: the descriptions use only required features, and 128 bytes of constants fit every device.
        unsafe {
            let frame =
                device.own("vkCreateDescriptorSetLayout", device.raw().create_descriptor_set_layout(&info, None))?;
            let sets = [textures, *frame];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&constants);
            let pipeline = device.own("vkCreatePipelineLayout", device.raw().create_pipeline_layout(&info, None))?;
            let [standard, reversed] = [vk::CompareOp::LESS_OR_EQUAL, vk::CompareOp::GREATER_OR_EQUAL]
                .map(|compare| device.own("vkCreateSampler", device.raw().create_sampler(&comparing(compare), None)));
            let depth_sampler =
                device.own("vkCreateSampler", device.raw().create_sampler(&Default::default(), None))?;
            Ok(Self { frame, pipeline, shadow_samplers: [standard?, reversed?], depth_sampler })
        }
    }
}
