use std::collections::HashMap;

use rspirv::{
    dr::{Module, Operand},
    spirv::{Decoration, Op},
};

use super::*;
use crate::{
    asset::{Interpolation, TextureSlot},
    bake::{DrawVertex, MorphDelta, SkinVertex, Surfel},
    renderer::DebugView,
};

/// A struct's name and size, and each field's name and offset.
pub(crate) type Layout = (&'static str, usize, &'static [(&'static str, usize)]);

macro_rules! layout {
    ($name:ident: $($field:ident)*) => {
        (stringify!($name), size_of::<$name>(), &[$((stringify!($field), std::mem::offset_of!($name, $field)),)*])
    };
}

/// Baking fills these in, below the renderer, so it declares them itself.
const VERTEX_LAYOUTS: &[Layout] = &[
    layout!(DrawVertex: skin_vertex details color regions uvs),
    layout!(SkinVertex: position frame influences),
    layout!(Surfel: frame details color regions uvs),
    layout!(MorphDelta: position normal tangent),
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
fn rust_and_shader_structs_have_the_same_fields_at_the_same_offsets() {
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
fn the_shaders_constants_agree_with_what_they_stand_for() {
    use crate::{gpu::GRANULE, renderer::draw_streams::Stream};
    for (line, (in_shaders, in_rust)) in [
        (BILLBOARD_GRANULES, size_of::<Billboard>() / GRANULE),
        (MAX_BILLBOARD_LAYERS, crate::bake::MAX_LAYERS),
        (SURFEL_FILLS_GAP, crate::bake::FILLS_GAP as usize),
        (PAST_BYTES, size_of::<Past>()),
        (BAR_BYTES, size_of::<Bar>()),
        (SPRING_STATE_BYTES, size_of::<SpringState>()),
        (PART_GRANULES, size_of::<Part>() / GRANULE),
        (DEBUG_OFF, DebugView::Off as usize),
        (DEBUG_SHELL_COUNT, DebugView::ShellCount as usize),
        (DEBUG_REGION, DebugView::Region as usize),
        (MAX_SHELLS, crate::Fur::MAX_SHELLS as usize),
        (WHOLE_PART, crate::Fur::MAX_SHELLS as usize),
        (FUR_STREAM, Stream::FUR.index()),
        (OUTLINE_STREAM, Stream::OUTLINE.index()),
        (HAS_OUTLINE, crate::crowd::Effects::HAS_OUTLINE as usize),
        (HAS_TEAM_COLOR, crate::crowd::Effects::HAS_TEAM_COLOR as usize),
        (MAX_ADDED_COLOR as u32, crate::crowd::Effects::MAX_ADDED_COLOR as usize),
        (BLENDED_STREAM, Stream::BLENDED.index()),
        (MAX_LEVELS, crate::bake::MAX_LEVELS),
        (MORPHS_IN_MASK, crate::bake::MORPHS_IN_MASK as usize),
        (CHANNEL_KIND_SHIFT, crate::bake::CHANNEL_KIND_SHIFT as usize),
        (CHANNEL_CONSTANT, crate::bake::ChannelKind::Constant as usize),
        (CHANNEL_EXACT, crate::bake::ChannelKind::Exact as usize),
        (INTERPOLATION_STEP, Interpolation::Step as usize),
        (INTERPOLATION_CUBIC, Interpolation::Cubic as usize),
        (TEXTURE_BASE_COLOR, TextureSlot::BaseColor as usize),
        (TEXTURE_NORMAL, TextureSlot::Normal as usize),
        (TEXTURE_METALLIC_ROUGHNESS, TextureSlot::MetallicRoughness as usize),
        (TEXTURE_OCCLUSION, TextureSlot::Occlusion as usize),
        (TEXTURE_EMISSIVE, TextureSlot::Emissive as usize),
        (TEXTURE_SHADE, TextureSlot::Shade as usize),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(in_shaders as usize, in_rust, "pair {line}");
    }
}
