//! The pipelines that draw into one target.

use std::{collections::HashMap, mem::offset_of};

use ash::vk;

use super::{
    layouts::Layouts,
    modules::{module, specialization_entries, stage},
};
use crate::{
    Result,
    bake::DrawVertex,
    gpu::{Common, Commons, Device, Owned},
    renderer::{
        api::{Output, Spirv, Target},
        draw_streams::Shading,
        records::{
            ALPHA_BLENDED, ALPHA_CUTOUT, ALPHA_ID, ALPHA_OPAQUE, CELL_KIND_ID, FOR_GPU_ID, IMPOSTOR_CELLS,
            IS_STEREO_ID, Instance, SKINS_ID, TRIANGLE_CELLS,
        },
    },
};

macro_rules! spirv {
    ($name:literal) => {
        include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/spv/", $name, ".spv")).as_slice()
    };
}

/// One for each [`Shading`] that a target can draw, and for those of meshes a second, whose vertex shader can skin.
pub(crate) struct GraphicsPipelines(Common<Target, HashMap<(Shading, bool), Owned<vk::Pipeline>>>);

impl GraphicsPipelines {
    pub fn new(layouts: &Layouts, device: &Device, target: &Target) -> Result<Self> {
        target.check(device)?;
        let target_of = |shading: Shading| if is_blended(target, shading) { target.blended() } else { target };
        let is_needed = |&(shading, skins): &(Shading, bool)| match shading {
            _ if skins && !shading.draws_meshes() => false,
            Shading::Mixed | Shading::ResolveBlended | Shading::Outline => target.blended().has(Output::Color),
            Shading::DepthFirst => !target.attachments.is_empty(),
            _ => true,
        };
        let kinds = Shading::ALL.into_iter().flat_map(|shading| [(shading, false), (shading, true)]).filter(is_needed);
        let built = kinds.map(|kind @ (shading, _)| {
            Ok((kind, build(layouts, device, target_of(shading), kind, is_blended(target, shading))?))
        });
        // A host's handle may name another object by the time that another renderer asks.
        let has_handles = |one: &Target| one.render_pass != vk::RenderPass::null() || one.shader.is_some();
        let is_private = has_handles(target) || has_handles(target.blended());
        let commons = if is_private { &Commons::default() } else { &*device.info().commons };
        commons.get(target.clone(), || built.collect()).map(Self)
    }

    pub fn get(&self, shading: Shading, must_skin: bool) -> vk::Pipeline {
        *self.0.1[&(shading, must_skin && shading.draws_meshes())]
    }
}

/// Whether it is drawn in the blended phase, in a view that has one.
fn is_blended(target: &Target, shading: Shading) -> bool {
    shading.is_see_through() && !(shading == Shading::Shells && target.has_opaque_fur)
}

fn build(
    layouts: &Layouts,
    device: &Device,
    target: &Target,
    (shading, skins): (Shading, bool),
    is_blended: bool,
) -> Result<Owned<vk::Pipeline>> {
    let (vertex, fragment) = stages_of(target, shading, is_blended)?;
    let inputs: Vec<_> = vertex.inputs().collect();
    let module = |spirv: Spirv| module(device, &if target.is_stereo { spirv } else { spirv.without_view_index() });
    let (vertex, fragment) = (module(vertex)?, fragment.map(module).transpose()?);
    let alpha = match shading {
        Shading::Shells if !is_blended && !target.casts_shadows => ALPHA_CUTOUT,
        _ if is_blended && target.has(Output::Color) => ALPHA_BLENDED,
        Shading::SimpleCutout | Shading::FullCutout | Shading::Blended => ALPHA_CUTOUT,
        _ => ALPHA_OPAQUE,
    };
    let cell_kind = if shading == Shading::ResolveTriangles { TRIANGLE_CELLS } else { IMPOSTOR_CELLS };
    let values =
        [alpha, cell_kind, skins.into(), device.info().capabilities.gpu_shaders.into(), target.is_stereo.into()];
    let entries = specialization_entries([ALPHA_ID, CELL_KIND_ID, SKINS_ID, FOR_GPU_ID, IS_STEREO_ID]);
    let constants = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::bytes_of(&values));
    let mut stages = vec![stage(vk::ShaderStageFlags::VERTEX, *vertex).specialization_info(&constants)];
    stages.extend(
        fragment.iter().map(|module| stage(vk::ShaderStageFlags::FRAGMENT, **module).specialization_info(&constants)),
    );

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
        attribute(4, 1, vk::Format::R32G32B32A32_SFLOAT, 0),
        attribute(5, 1, vk::Format::R32G32B32A32_SFLOAT, 16),
        attribute(6, 1, vk::Format::R32G32B32A32_SFLOAT, 32),
        attribute(7, 1, vk::Format::R32G32B32A32_UINT, offset_of!(Instance, color)),
        attribute(8, 1, vk::Format::R32G32B32A32_UINT, offset_of!(Instance, character)),
        attribute(0, 0, vk::Format::R32G32_UINT, offset_of!(DrawVertex, skin_vertex)),
        attribute(1, 0, vk::Format::R8G8B8A8_UNORM, offset_of!(DrawVertex, color)),
        attribute(2, 0, vk::Format::R32G32B32A32_SFLOAT, offset_of!(DrawVertex, uvs)),
        attribute(3, 0, vk::Format::R8G8B8A8_UNORM, offset_of!(DrawVertex, regions)),
    ];
    let attributes: Vec<_> = attributes.into_iter().filter(|attribute| inputs.contains(&attribute.location)).collect();
    // Shells and outlines look their instance up themselves.
    let binding_count = attributes.iter().map(|attribute| attribute.binding as usize + 1).max().unwrap_or(0);
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings[..binding_count])
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .line_width(1.0)
        .depth_bias_enable(target.casts_shadows)
        .depth_bias_slope_factor(if target.reversed_depth { -1.0 } else { 1.0 });
    let multisample = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(target.samples);
    let blends = is_blended && target.has(Output::Color);
    let stencil = vk::StencilOpState::default().compare_op(vk::CompareOp::ALWAYS).pass_op(vk::StencilOp::REPLACE);
    let stencil = stencil.write_mask(0xff).reference(target.stencil_value.unwrap_or(0).into());
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(!blends)
        .stencil_test_enable(target.stencil_value.is_some() && !blends)
        .front(stencil)
        .back(stencil)
        .depth_compare_op(if target.reversed_depth {
            vk::CompareOp::GREATER_OR_EQUAL
        } else {
            vk::CompareOp::LESS_OR_EQUAL
        });
    let attachment = |&(output, _): &(Output, _)| {
        let is_written = match output {
            _ if fragment.is_none() => false,
            _ if shading == Shading::Outline => output == Output::Color,
            Output::Color | Output::Ids => true,
            Output::Other if target.shader.is_none() => false,
            _ => !is_blended,
        };
        vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(if is_written { vk::ColorComponentFlags::RGBA } else { vk::ColorComponentFlags::empty() })
            .blend_enable(blends && output == Output::Color)
            .src_color_blend_factor(vk::BlendFactor::SRC_ALPHA)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
    };
    let (attachments, colors): (Vec<_>, Vec<_>) = target.attachments.iter().map(|one| (attachment(one), one.1)).unzip();
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
    let dynamic = [
        vk::DynamicState::VIEWPORT,
        vk::DynamicState::SCISSOR,
        vk::DynamicState::CULL_MODE,
        vk::DynamicState::FRONT_FACE,
    ];
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .view_mask(if target.is_stereo { 0b11 } else { 0 })
        .color_attachment_formats(&colors)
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
        .layout(target.shader.as_ref().and_then(|shader| shader.layout).unwrap_or(*layouts.pipeline))
        .render_pass(target.render_pass)
        .subpass(target.subpass);
    if target.render_pass == vk::RenderPass::null() {
        info = info.push_next(&mut rendering);
    }
    // SAFETY: the target's formats and samples were checked, its render pass was vouched for, and the modules are
    // this crate's or vouched for, written against this layout and these inputs.
    let created = unsafe { device.raw().create_graphics_pipelines(device.info().pipeline_cache, &[info], None) };
    let pipeline = device.own("vkCreateGraphicsPipelines", created.map(|all| all[0]).map_err(|(_, result)| result))?;
    device.name(*pipeline, &format!("{shading:?}{}", if skins { ", skinning" } else { "" }));
    Ok(pipeline)
}

/// The vertex shader, and the fragment shader if there is one.
fn stages_of(target: &Target, shading: Shading, is_blended: bool) -> Result<(Spirv, Option<Spirv>)> {
    let has_outputs = [Output::Motion, Output::Normal, Output::Ids].into_iter().any(|output| target.has(output));
    let (is_hosted, has_color) = (target.shader.is_some(), target.has(Output::Color));
    let shading = if shading == Shading::Mixed { Shading::Shells } else { shading };
    let (vertex, fragment) = match shading {
        // Depths are only promised to agree if both passes work them out with the same code.
        Shading::DepthFirst if has_color && !has_outputs && !is_hosted => (spirv!("depth_simple.vert"), None),
        Shading::DepthFirst => (spirv!("depth.vert"), None),
        Shading::Outline => (spirv!("outline.vert"), Some(spirv!("outline.frag"))),
        Shading::Shells if is_hosted => (spirv!("shell_outputs.vert"), None),
        Shading::Shells if has_outputs && !is_blended || has_color && target.has(Output::Ids) => {
            (spirv!("shell_outputs.vert"), Some(spirv!("shell_outputs.frag")))
        }
        Shading::Shells if has_color => (spirv!("shell.vert"), Some(spirv!("shell.frag"))),
        Shading::Shells => (spirv!("shell.vert"), Some(spirv!("shell_shadow.frag"))),
        _ if shading.is_resolve() && has_outputs => (spirv!("region.vert"), Some(spirv!("resolve_outputs.frag"))),
        _ if shading.is_resolve() && has_color => (spirv!("region.vert"), Some(spirv!("resolve.frag"))),
        _ if shading.is_resolve() => (spirv!("region.vert"), Some(spirv!("resolve_depth.frag"))),
        _ if has_outputs || is_hosted => (spirv!("outputs.vert"), Some(spirv!("outputs.frag"))),
        Shading::Simple | Shading::SimpleCutout if has_color => (spirv!("simple.vert"), Some(spirv!("simple.frag"))),
        _ if has_color => (spirv!("full.vert"), Some(spirv!("full.frag"))),
        Shading::Simple | Shading::Full => (spirv!("depth.vert"), None),
        _ => (spirv!("depth_cutout.vert"), Some(spirv!("depth_cutout.frag"))),
    };
    let location =
        |own: u32| target.attachments.iter().position(|(output, _)| *output as u32 == own).map(|at| at as u32);
    let fragment = match (&target.shader, shading) {
        (None, _) | (_, Shading::DepthFirst | Shading::Outline) => {
            fragment.map(Spirv::new).transpose()?.map(|module| module.with_outputs(location))
        }
        (Some(shader), _) if shading.is_resolve() => Some(shader.modules[1].clone()),
        (Some(shader), Shading::Shells) => Some(shader.modules[2].clone()),
        (Some(shader), _) => Some(shader.modules[0].clone()),
    };
    Ok((Spirv::new(vertex)?.feeding(fragment.as_ref()), fragment))
}
