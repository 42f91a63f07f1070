use ash::vk;

use super::{
    kernels::{self, Kernel, KernelCode},
    layouts::Layouts,
    modules::{module, specialization_entries, stage},
};
use crate::{
    Result,
    gpu::{Capabilities, Common, Device, Owned},
    renderer::{api::Spirv, records::FOR_GPU_ID},
};

/// One for each kernel that the device can run.
pub(crate) struct ComputePipelines(Common<(), Vec<Option<Owned<vk::Pipeline>>>>);

impl ComputePipelines {
    pub fn new(device: &Device, layouts: &Layouts) -> Result<Self> {
        let Capabilities { atomics_64, subgroup_operations, .. } = device.info().capabilities;
        let suits = |code: &KernelCode| {
            code.atomics_64.is_none_or(|needed| needed == atomics_64)
                && code.subgroups.is_none_or(|needed| needed == subgroup_operations)
        };
        let pipelines = kernels::ALL.iter().map(|code| suits(code).then(|| build(device, layouts, code)).transpose());
        device.info().commons.get((), || pipelines.collect()).map(Self)
    }

    pub fn get<C>(&self, kernel: &Kernel<C>) -> Option<vk::Pipeline> {
        self.0.1[kernel.index].as_deref().copied()
    }
}

fn build(
    device: &Device,
    layouts: &Layouts,
    KernelCode { name, spirv, .. }: &KernelCode,
) -> Result<Owned<vk::Pipeline>> {
    let module = module(device, &Spirv::new(spirv)?)?;
    let (entries, values) = (specialization_entries([FOR_GPU_ID]), [u32::from(device.info().capabilities.gpu_shaders)]);
    let constants = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::bytes_of(&values));
    let info = [vk::ComputePipelineCreateInfo::default()
        .stage(stage(vk::ShaderStageFlags::COMPUTE, *module).specialization_info(&constants))
        .layout(*layouts.pipeline)];
    // SAFETY: the module is one of this crate's, written against this layout.
    let created = unsafe { device.raw().create_compute_pipelines(device.info().pipeline_cache, &info, None) };
    let pipeline = device.own("vkCreateComputePipelines", created.map(|all| all[0]).map_err(|(_, result)| result))?;
    device.name(*pipeline, name);
    Ok(pipeline)
}
