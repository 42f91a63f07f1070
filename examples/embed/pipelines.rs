//! The engine's own pipelines and their layout. They share nothing with the crowd's.

use std::{io::Cursor, mem::offset_of};

use ash::vk::{self, ShaderStageFlags as Stage};

use super::{block::Block, canvas::Canvas, host::Result, image::DEPTH_FORMAT, objects::Objects};

pub const BINDINGS: [vk::DescriptorType; 2] =
    [vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC, vk::DescriptorType::COMBINED_IMAGE_SAMPLER];

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Sky,
    Blocks,
    Casters,
}

pub struct Pipelines {
    pub set_layout: vk::DescriptorSetLayout,
    /// One set, and a `clip_from_world` matrix as push constants.
    pub layout: vk::PipelineLayout,
    pub sky: vk::Pipeline,
    pub blocks: vk::Pipeline,
    pub casters: vk::Pipeline,
}

impl Pipelines {
    /// The canvas has one colour attachment.
    pub fn new(objects: &mut Objects<'_>, canvas: &Canvas<'_>) -> Result<Self> {
        let device = &objects.host.device;
        let bindings = [0, 1].map(|index| {
            let binding = vk::DescriptorSetLayoutBinding::default().binding(index).descriptor_count(1);
            binding.descriptor_type(BINDINGS[index as usize]).stage_flags(Stage::FRAGMENT)
        });
        let constants = [vk::PushConstantRange { stage_flags: Stage::VERTEX, offset: 0, size: 64 }];
        // SAFETY: both are new, and within every device's limits.
        let (set_layout, layout) = unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let set = objects
                .keep(device.create_descriptor_set_layout(&info, None)?, ash::Device::destroy_descriptor_set_layout);
            let sets = [set];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&constants);
            (set, objects.keep(device.create_pipeline_layout(&info, None)?, ash::Device::destroy_pipeline_layout))
        };
        let [sky, blocks, casters] =
            [Purpose::Sky, Purpose::Blocks, Purpose::Casters].map(|purpose| build(objects, layout, canvas, purpose));
        Ok(Self { set_layout, layout, sky: sky?, blocks: blocks?, casters: casters? })
    }
}

fn build(
    objects: &mut Objects<'_>,
    layout: vk::PipelineLayout,
    canvas: &Canvas<'_>,
    purpose: Purpose,
) -> Result<vk::Pipeline> {
    const BLOCK_VERTEX: &[u8] = include_bytes!("shaders/spv/block.vert.spv");
    let modules: &[&[u8]] = match purpose {
        Purpose::Sky => &[include_bytes!("shaders/spv/sky.vert.spv"), include_bytes!("shaders/spv/sky.frag.spv")],
        Purpose::Blocks => &[BLOCK_VERTEX, include_bytes!("shaders/spv/block.frag.spv")],
        Purpose::Casters => &[BLOCK_VERTEX],
    };
    let stages = [Stage::VERTEX, Stage::FRAGMENT].into_iter().zip(modules);
    let stages = stages.map(|(stage, spirv)| shader(objects, stage, spirv)).collect::<Result<Vec<_>>>()?;

    let instances = [vk::VertexInputBindingDescription::default()
        .stride(size_of::<Block>() as u32)
        .input_rate(vk::VertexInputRate::INSTANCE)];
    let attributes = [
        (0, vk::Format::R32G32B32_SFLOAT, offset_of!(Block, center)),
        (1, vk::Format::R32G32B32_SFLOAT, offset_of!(Block, half_size)),
        (2, vk::Format::R32G32B32A32_SFLOAT, offset_of!(Block, rotation)),
        (3, vk::Format::R32G32B32_SFLOAT, offset_of!(Block, color)),
        (4, vk::Format::R32_UINT, offset_of!(Block, finish)),
    ]
    .map(|(location, format, offset)| vk::VertexInputAttributeDescription {
        location,
        binding: 0,
        format,
        offset: offset as u32,
    });
    let mut input = vk::PipelineVertexInputStateCreateInfo::default();
    if purpose != Purpose::Sky {
        input = input.vertex_binding_descriptions(&instances).vertex_attribute_descriptions(&attributes);
    }

    let setup = canvas.setup;
    let (colors, samples, reversed_depth, render_pass) = match purpose {
        Purpose::Casters => (&[][..], vk::SampleCountFlags::TYPE_1, false, None),
        _ => (setup.colors, setup.samples, setup.reversed_depth, canvas.render_pass()),
    };
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .line_width(1.0)
        .cull_mode(vk::CullModeFlags::BACK)
        .depth_bias_enable(purpose == Purpose::Casters)
        .depth_bias_slope_factor(1.0);
    let multisample = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(samples);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(purpose != Purpose::Sky)
        .depth_write_enable(true)
        .depth_compare_op(if reversed_depth { vk::CompareOp::GREATER } else { vk::CompareOp::LESS });
    let writes = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes[..colors.len()]);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(colors)
        .depth_attachment_format(DEPTH_FORMAT);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(layout);
    let info = match render_pass {
        Some(pass) => info.render_pass(pass),
        None => info.push_next(&mut rendering),
    };
    let host = objects.host;
    // SAFETY: the shaders were written for this layout and these inputs, and the pipeline is new.
    unsafe {
        let built =
            host.device.create_graphics_pipelines(host.pipeline_cache, &[info], None).map_err(|(_, error)| error)?;
        Ok(objects.keep(built[0], ash::Device::destroy_pipeline))
    }
}

fn shader(objects: &mut Objects<'_>, stage: Stage, spirv: &[u8]) -> Result<vk::PipelineShaderStageCreateInfo<'static>> {
    let words = ash::util::read_spv(&mut Cursor::new(spirv))?;
    // SAFETY: the code was compiled for Vulkan 1.3, and the module is new.
    let module = unsafe {
        let raw =
            objects.host.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)?;
        objects.keep(raw, ash::Device::destroy_shader_module)
    };
    Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
}
