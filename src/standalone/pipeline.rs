//! The host's own graphics pipelines. None has vertex attributes.

use std::io::Cursor;

use ash::vk;

use super::resources::Resources;
use crate::{Error, Result};

/// One triangle that covers the view.
pub(super) const WHOLE_SCREEN: &[u8] = include_bytes!("../../shaders/spv/screen.vert.spv");

/// What a pipeline draws into.
#[derive(Clone, Copy)]
pub(super) struct Attachments<'a> {
    pub colors: &'a [vk::Format],
    /// How many of those the shader writes.
    pub written: usize,
    pub depth: vk::Format,
    pub samples: vk::SampleCountFlags,
    pub view_mask: u32,
}

/// It draws strips of triangles, with reversed depth.
///
/// # Safety
/// The shaders are this crate's, written for this layout and these attachments, which the device can draw.
pub(super) unsafe fn pipeline(
    resources: &mut Resources,
    [vertex, fragment]: [&[u8]; 2],
    layout: vk::PipelineLayout,
    Attachments { colors, written, depth, samples, view_mask }: Attachments<'_>,
) -> Result<vk::Pipeline> {
    let gpu = resources.gpu.clone();
    let mut stage = |stage, spirv: &[u8]| {
        let words = ash::util::read_spv(&mut Cursor::new(spirv)).map_err(|cause| Error::invalid("SPIR-V", cause))?;
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        // SAFETY: the code is this crate's own.
        let module = unsafe {
            resources.keep(
                "vkCreateShaderModule",
                gpu.raw().create_shader_module(&info, None),
                ash::Device::destroy_shader_module,
            )
        };
        module.map(|module| vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    };
    let stages = [stage(vk::ShaderStageFlags::VERTEX, vertex)?, stage(vk::ShaderStageFlags::FRAGMENT, fragment)?];
    let no_input = vk::PipelineVertexInputStateCreateInfo::default();
    let triangles = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_STRIP);
    let one_viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let filled = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let sampled = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(samples);
    let tested = vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(true).depth_write_enable(true);
    let tested = tested.depth_compare_op(vk::CompareOp::GREATER_OR_EQUAL);
    let mut opaque = vec![vk::PipelineColorBlendAttachmentState::default(); colors.len()];
    opaque[..written].iter_mut().for_each(|attachment| attachment.color_write_mask = vk::ColorComponentFlags::RGBA);
    let opaque = vk::PipelineColorBlendStateCreateInfo::default().attachments(&opaque);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);

    let mut formats = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(colors)
        .depth_attachment_format(depth)
        .view_mask(view_mask);
    let info = vk::GraphicsPipelineCreateInfo::default().layout(layout).stages(&stages).push_next(&mut formats);
    let info = info.vertex_input_state(&no_input).input_assembly_state(&triangles).viewport_state(&one_viewport);
    let info = info.rasterization_state(&filled).multisample_state(&sampled).depth_stencil_state(&tested);
    // SAFETY: the caller vouches for the shader, the layout and the attachments.
    unsafe {
        let created = gpu.raw().create_graphics_pipelines(
            vk::PipelineCache::null(),
            &[info.color_blend_state(&opaque).dynamic_state(&dynamic)],
            None,
        );
        let created = created.map(|all| all[0]).map_err(|(_, result)| result);
        resources.keep("vkCreateGraphicsPipelines", created, ash::Device::destroy_pipeline)
    }
}
