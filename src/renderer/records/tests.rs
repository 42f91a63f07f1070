use std::collections::HashMap;

use rspirv::{
    dr::{Module, Operand},
    spirv::{Decoration, Op},
};

use super::*;
use crate::{
    asset::{Interpolation, TextureSlot},
    detail::{DrawVertex, MorphDelta, SkinVertex, Surfel},
    renderer::DebugView,
};

/// A struct's name and size, and each field's name and offset.
pub(super) type Layout = (&'static str, usize, &'static [(&'static str, usize)]);

const VERTEX_LAYOUTS: &[Layout] = &[
    layout!(DrawVertex: skin_vertex details color uvs),
    layout!(SkinVertex: position frame influences),
    layout!(Surfel: normal details color uvs),
    layout!(MorphDelta: position morph normal tangent),
];

/// A struct's name, its fields with their offsets, and the stride of any array of it.
type ShaderStruct<'a> = (&'a str, Vec<(&'a str, usize)>, Option<usize>);

fn shader_structs(module: &Module) -> Vec<ShaderStruct<'_>> {
    let (mut names, mut fields, mut offsets, mut strides) =
        (HashMap::new(), HashMap::new(), HashMap::new(), HashMap::new());
    for instruction in module.debug_names.iter().chain(&module.annotations) {
        use Operand::{IdRef, LiteralBit32, LiteralString};
        match &instruction.operands[..] {
            [IdRef(id), LiteralString(name)] => _ = names.insert(*id, name.as_str()),
            [IdRef(id), LiteralBit32(member), LiteralString(name)] => _ = fields.insert((*id, *member), name.as_str()),
            [IdRef(id), LiteralBit32(member), Operand::Decoration(Decoration::Offset), LiteralBit32(offset)] => {
                offsets.insert((*id, *member), *offset as usize);
            }
            [IdRef(id), Operand::Decoration(Decoration::ArrayStride), LiteralBit32(stride)] => {
                _ = strides.insert(*id, *stride as usize)
            }
            _ => {}
        }
    }
    let stride_of = |element: u32| {
        let arrays = module
            .types_global_values
            .iter()
            .filter(|one| matches!(one.class.opcode, Op::TypeArray | Op::TypeRuntimeArray));
        arrays
            .filter(|one| one.operands[0] == Operand::IdRef(element))
            .find_map(|one| strides.get(&one.result_id?).copied())
    };
    let describe = |(&id, &name)| {
        let members = (0..).map_while(|member| Some((*fields.get(&(id, member))?, *offsets.get(&(id, member))?)));
        (name, members.collect::<Vec<_>>(), stride_of(id))
    };
    names.iter().map(describe).filter(|(_, members, _)| !members.is_empty()).collect()
}

#[test]
fn host_and_shader_structs_have_the_same_fields_at_the_same_offsets() {
    let module = rspirv::dr::load_bytes(include_bytes!("../../../shaders/spv/layouts.spv")).unwrap();
    let in_shaders = shader_structs(&module);
    for &(name, size, fields) in LAYOUTS.iter().chain(VERTEX_LAYOUTS) {
        let (_, members, stride) =
            in_shaders.iter().find(|one| one.0 == name).unwrap_or_else(|| panic!("no `{name}` in the shaders"));
        assert_eq!(members, fields, "fields of `{name}`");
        assert_eq!(stride.unwrap_or(size), size, "size of `{name}`");
    }
}

#[test]
fn host_and_shader_constants_are_equal() {
    let source = [
        include_str!("../../../shaders/records.glsl"),
        include_str!("../../../shaders/frame.glsl"),
        include_str!("../../../shaders/work.glsl"),
        include_str!("../../../shaders/throng.glsl"),
        include_str!("../../../shaders/varyings.glsl"),
    ]
    .concat();
    let text_of = |name: &str| {
        source.split(&format!(" {name} = ")).nth(1).unwrap_or_else(|| panic!("no `{name}`")).split(';').next().unwrap()
    };
    let derived = [
        ("SMALL_PART_BYTES", size_of::<SmallPart>() as u32),
        ("PAST_BYTES", size_of::<Past>() as u32),
        ("BLENDED_STREAM", crate::renderer::stream::Stream::BLENDED.index() as u32),
        ("WHOLE_PART", crate::Fur::MAX_SHELLS),
        ("TEXTURE_SHADE", TextureSlot::Shade as u32),
        ("DEBUG_OFF", DebugView::Off as u32),
        ("DEBUG_SHELL_COUNT", DebugView::ShellCount as u32),
        ("DEBUG_REGION", DebugView::Region as u32),
        ("MAX_SHELLS", crate::Fur::MAX_SHELLS),
        ("FUR_STREAM", crate::renderer::stream::Stream::FUR.index() as u32),
        ("MAX_LEVELS", MAX_LEVELS as u32),
        ("PART_GRANULES", (size_of::<Part>() / crate::gpu::GRANULE) as u32),
        ("INTERPOLATION_STEP", Interpolation::Step as u32),
        ("INTERPOLATION_CUBIC", Interpolation::Cubic as u32),
        ("TEXTURE_BASE_COLOR", TextureSlot::BaseColor as u32),
        ("TEXTURE_NORMAL", TextureSlot::Normal as u32),
        ("TEXTURE_METALLIC_ROUGHNESS", TextureSlot::MetallicRoughness as u32),
        ("TEXTURE_OCCLUSION", TextureSlot::Occlusion as u32),
        ("TEXTURE_EMISSIVE", TextureSlot::Emissive as u32),
    ];
    for &(name, value) in CONSTANTS.iter().chain(&derived) {
        let text = text_of(name).trim_end_matches('u');
        let parsed = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16));
        assert_eq!(parsed, Ok(value), "{name}");
    }
    for (name, value) in [
        ("UNBAKED", UNBAKED),
        ("UNSET_WEIGHT", UNSET_WEIGHT),
        ("ROOT_OCCLUSION", ROOT_OCCLUSION),
        ("SHORTEST_HAIR", SHORTEST_HAIR),
        ("HAIR_OPACITY", HAIR_OPACITY),
    ] {
        assert_eq!(text_of(name).parse(), Ok(value), "{name}");
    }
}
