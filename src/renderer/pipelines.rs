//! Layouts and pipelines. All are built when a renderer or a view is made, and none while drawing.

use std::{io::Cursor, mem::offset_of};

use ash::vk;

use super::{
    Target,
    records::{Instance, MAX_DEPTH_BUFFERS},
    stream::Shading,
};
use crate::{
    Error, Result,
    detail::DrawVertex,
    gpu::{Device, Owned},
};

macro_rules! spirv {
    ($name:literal) => {
        include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/spv/", $name, ".spv")).as_slice()
    };
}
pub(super) use spirv;

pub(super) struct Layouts {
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
    pub const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
        vk::ShaderStageFlags::VERTEX.as_raw()
            | vk::ShaderStageFlags::FRAGMENT.as_raw()
            | vk::ShaderStageFlags::COMPUTE.as_raw(),
    );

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
        let constants = [vk::PushConstantRange { stage_flags: Self::STAGES, offset: 0, size: 128 }];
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

    pub fn compute(&self, device: &Device, name: &str, spirv: &[u8]) -> Result<Owned<vk::Pipeline>> {
        let module = module(device, spirv)?;
        let info = [vk::ComputePipelineCreateInfo::default()
            .stage(stage(vk::ShaderStageFlags::COMPUTE, *module))
            .layout(*self.pipeline)];
        // SAFETY: the module is one of this crate's, written against this layout.
        let created = unsafe { device.raw().create_compute_pipelines(device.info().pipeline_cache, &info, None) };
        let pipeline =
            device.own("vkCreateComputePipelines", created.map(|all| all[0]).map_err(|(_, result)| result))?;
        device.name(*pipeline, name);
        Ok(pipeline)
    }

    /// A pipeline for each [`Shading`], in its order.
    pub fn graphics(&self, device: &Device, target: &Target) -> Result<Vec<Owned<vk::Pipeline>>> {
        target.check(device)?;
        Shading::ALL.iter().map(|&shading| self.graphics_for(device, target, shading)).collect()
    }

    fn graphics_for(&self, device: &Device, target: &Target, shading: Shading) -> Result<Owned<vk::Pipeline>> {
        let (vertex, fragment) = match (target.color, shading) {
            (None, Shading::Shells) => (spirv!("shell.vert"), Some(spirv!("shell_shadow.frag"))),
            (_, Shading::Shells) => (spirv!("shell.vert"), Some(spirv!("shell.frag"))),
            (None, Shading::Resolve) => (spirv!("region.vert"), Some(spirv!("resolve_depth.frag"))),
            (_, Shading::Resolve) => (spirv!("region.vert"), Some(spirv!("resolve.frag"))),
            (None, Shading::Simple | Shading::Full) | (_, Shading::DepthFirst) => (spirv!("depth.vert"), None),
            (None, _) => (spirv!("depth_cutout.vert"), Some(spirv!("depth_cutout.frag"))),
            (_, Shading::Simple) => (spirv!("simple.vert"), Some(spirv!("simple.frag"))),
            (_, Shading::SimpleCutout) => (spirv!("simple.vert"), Some(spirv!("simple_cutout.frag"))),
            (_, Shading::Full) => (spirv!("full.vert"), Some(spirv!("full.frag"))),
            (_, Shading::FullCutout) => (spirv!("full.vert"), Some(spirv!("full_cutout.frag"))),
            (_, Shading::Blended) => (spirv!("full.vert"), Some(spirv!("blended.frag"))),
        };
        let (vertex, fragment) = (module(device, vertex)?, fragment.map(|spirv| module(device, spirv)).transpose()?);
        let mut stages = vec![stage(vk::ShaderStageFlags::VERTEX, *vertex)];
        stages.extend(fragment.as_ref().map(|module| stage(vk::ShaderStageFlags::FRAGMENT, **module)));

        let binding = |binding, stride: usize, input_rate| vk::VertexInputBindingDescription {
            binding,
            stride: stride as u32,
            input_rate,
        };
        let bindings = [
            binding(0, size_of::<DrawVertex>(), vk::VertexInputRate::VERTEX),
            binding(1, size_of::<Instance>(), vk::VertexInputRate::INSTANCE),
        ];
        let attribute = |location, binding, format, offset: usize| vk::VertexInputAttributeDescription {
            location,
            binding,
            format,
            offset: offset as u32,
        };
        let attributes = [
            attribute(3, 1, vk::Format::R32G32B32A32_SFLOAT, 0),
            attribute(4, 1, vk::Format::R32G32B32A32_SFLOAT, 16),
            attribute(5, 1, vk::Format::R32G32B32A32_SFLOAT, 32),
            attribute(6, 1, vk::Format::R32G32B32A32_UINT, offset_of!(Instance, color)),
            attribute(7, 1, vk::Format::R32G32B32A32_UINT, offset_of!(Instance, character)),
            attribute(0, 0, vk::Format::R32G32_UINT, offset_of!(DrawVertex, skin_vertex)),
            attribute(1, 0, vk::Format::R16G16B16A16_UNORM, offset_of!(DrawVertex, color)),
            attribute(2, 0, vk::Format::R32G32B32A32_SFLOAT, offset_of!(DrawVertex, uvs)),
        ];
        let (binding_count, used) = match shading {
            Shading::Resolve => (0, 0..0),
            // Shells share one instance, which they look up themselves.
            Shading::Shells => (1, 5..8),
            _ => (2, 0..if fragment.is_some() { 8 } else { 6 }),
        };
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings[..binding_count])
            .vertex_attribute_descriptions(&attributes[used]);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .line_width(1.0)
            .depth_bias_enable(target.casts_shadows)
            .depth_bias_slope_factor(if target.reversed_depth { -1.0 } else { 1.0 });
        let multisample = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(target.samples);
        let blends = matches!(shading, Shading::Shells | Shading::Blended) && target.color.is_some();
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(!blends)
            .depth_compare_op(if target.reversed_depth {
                vk::CompareOp::GREATER_OR_EQUAL
            } else {
                vk::CompareOp::LESS_OR_EQUAL
            });
        let attachments = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(if fragment.is_some() {
                vk::ColorComponentFlags::RGBA
            } else {
                vk::ColorComponentFlags::empty()
            })
            .blend_enable(blends)
            .src_color_blend_factor(vk::BlendFactor::SRC_ALPHA)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)];
        let colors = target.color.as_slice();
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments[..colors.len()]);
        let dynamic = [
            vk::DynamicState::VIEWPORT,
            vk::DynamicState::SCISSOR,
            vk::DynamicState::CULL_MODE,
            vk::DynamicState::FRONT_FACE,
        ];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(colors)
            .depth_attachment_format(target.depth)
            .stencil_attachment_format(if target.has_stencil { target.depth } else { vk::Format::UNDEFINED });
        let mut info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(*self.pipeline)
            .render_pass(target.render_pass)
            .subpass(target.subpass);
        if target.render_pass == vk::RenderPass::null() {
            info = info.push_next(&mut rendering);
        }
        // SAFETY: the target's formats and samples were checked, its render pass was vouched for, and the modules are
        // this crate's, written against this layout and these inputs.
        let created = unsafe { device.raw().create_graphics_pipelines(device.info().pipeline_cache, &[info], None) };
        let pipeline =
            device.own("vkCreateGraphicsPipelines", created.map(|all| all[0]).map_err(|(_, result)| result))?;
        device.name(*pipeline, &format!("{shading:?}"));
        Ok(pipeline)
    }
}

fn module(device: &Device, spirv: &[u8]) -> Result<Owned<vk::ShaderModule>> {
    let words = ash::util::read_spv(&mut Cursor::new(spirv)).map_err(|cause| Error::invalid("SPIR-V", cause))?;
    // SAFETY: the code was compiled for Vulkan 1.3 and needs only the required features.
    device.own("vkCreateShaderModule", unsafe {
        device.raw().create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)
    })
}

fn stage(stage: vk::ShaderStageFlags, module: vk::ShaderModule) -> vk::PipelineShaderStageCreateInfo<'static> {
    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main")
}
