//! A pipeline that shades every pixel of a view with one triangle.

use std::io::Cursor;

use ash::vk;

use super::resources::Resources;
use crate::{Error, Result};

/// It writes any depth, with no test.
///
/// # Safety
/// `fragment` is one of this crate's shaders, written for this layout and these attachments, which the device can draw.
pub(super) unsafe fn screen_pipeline(
    resources: &mut Resources,
    fragment: &[u8],
    layout: vk::PipelineLayout,
    (colors, depth): (&[vk::Format], vk::Format),
    samples: vk::SampleCountFlags,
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
    let stages = [
        stage(vk::ShaderStageFlags::VERTEX, include_bytes!("../../shaders/spv/screen.vert.spv"))?,
        stage(vk::ShaderStageFlags::FRAGMENT, fragment)?,
    ];
    let no_input = vk::PipelineVertexInputStateCreateInfo::default();
    let triangles = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let one_viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let filled = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let sampled = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(samples);
    let always = vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(true).depth_write_enable(true);
    let always = always.depth_compare_op(vk::CompareOp::ALWAYS);
    let opaque = vec![
        vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA);
        colors.len()
    ];
    let opaque = vk::PipelineColorBlendStateCreateInfo::default().attachments(&opaque);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);

    let mut formats =
        vk::PipelineRenderingCreateInfo::default().color_attachment_formats(colors).depth_attachment_format(depth);
    let info = vk::GraphicsPipelineCreateInfo::default().layout(layout).stages(&stages).push_next(&mut formats);
    let info = info.vertex_input_state(&no_input).input_assembly_state(&triangles).viewport_state(&one_viewport);
    let info = info.rasterization_state(&filled).multisample_state(&sampled).depth_stencil_state(&always);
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
