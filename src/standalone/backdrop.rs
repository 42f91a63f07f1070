//! The sky and the ground: a host's own pipeline, lit through the renderer's descriptor sets.

use std::io::Cursor;

use ash::vk;

use super::{Gpu, resources::Resources};
use crate::{Error, Renderer, Result, ViewId};

pub(super) struct BackdropPass(vk::Pipeline);

impl BackdropPass {
    pub fn new(
        resources: &mut Resources,
        renderer: &Renderer,
        [color, depth]: [vk::Format; 2],
        samples: vk::SampleCountFlags,
    ) -> Result<Self> {
        let gpu = resources.gpu.clone();
        let mut stage = |stage, spirv: &[u8]| {
            let words =
                ash::util::read_spv(&mut Cursor::new(spirv)).map_err(|cause| Error::invalid("SPIR-V", cause))?;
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
            stage(vk::ShaderStageFlags::FRAGMENT, include_bytes!("../../shaders/spv/backdrop.frag.spv"))?,
        ];
        let no_input = vk::PipelineVertexInputStateCreateInfo::default();
        let triangles =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let one_viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let filled = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let sampled = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(samples);
        let always =
            vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(true).depth_write_enable(true);
        let always = always.depth_compare_op(vk::CompareOp::ALWAYS);
        let opaque = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let opaque = vk::PipelineColorBlendStateCreateInfo::default().attachments(&opaque);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let colors = [color];
        let mut formats =
            vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&colors).depth_attachment_format(depth);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .layout(renderer.pipeline_layout())
            .stages(&stages)
            .push_next(&mut formats);
        let info = info.vertex_input_state(&no_input).input_assembly_state(&triangles).viewport_state(&one_viewport);
        let info = info.rasterization_state(&filled).multisample_state(&sampled).depth_stencil_state(&always);
        // SAFETY: the renderer has accepted the same formats and samples, and the shaders are written for its layout.
        unsafe {
            let created = gpu.raw().create_graphics_pipelines(
                vk::PipelineCache::null(),
                &[info.color_blend_state(&opaque).dynamic_state(&dynamic)],
                None,
            );
            let created = created.map(|all| all[0]).map_err(|(_, result)| result);
            resources.keep("vkCreateGraphicsPipelines", created, ash::Device::destroy_pipeline).map(Self)
        }
    }

    /// # Safety
    /// As for [`Renderer::draw`].
    pub unsafe fn draw(&self, gpu: &Gpu, commands: vk::CommandBuffer, renderer: &Renderer, view: ViewId) -> Result<()> {
        // SAFETY: the caller vouches for the pass, and the pipeline has the renderer's layout.
        unsafe {
            renderer.bind(commands, view)?;
            gpu.raw().cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.0);
            gpu.raw().cmd_draw(commands, 3, 1, 0, 0);
        }
        Ok(())
    }
}
