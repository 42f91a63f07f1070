use ash::vk;

use crate::{
    Result,
    gpu::{Device, Owned},
    renderer::api::Spirv,
};

pub(super) fn module(device: &Device, spirv: &Spirv) -> Result<Owned<vk::ShaderModule>> {
    // SAFETY: the code was compiled for Vulkan 1.3 and needs only the required features.
    device.own("vkCreateShaderModule", unsafe {
        device.raw().create_shader_module(&vk::ShaderModuleCreateInfo::default().code(spirv.words()), None)
    })
}

/// For constants of a word each, whose values come in this order.
pub(super) fn specialization_entries<const N: usize>(ids: [u32; N]) -> [vk::SpecializationMapEntry; N] {
    std::array::from_fn(|at| vk::SpecializationMapEntry { constant_id: ids[at], offset: 4 * at as u32, size: 4 })
}

pub(super) fn stage<'a>(
    stage: vk::ShaderStageFlags,
    module: vk::ShaderModule,
) -> vk::PipelineShaderStageCreateInfo<'a> {
    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main")
}
