//! What a material's JSON says about textures and vertices, before any image or mesh is read.

use gltf_json::{self as json, Index, mesh::Primitive};
use serde_json::{Value, json};

use super::untyped::{index_in, items, number};
use crate::asset::{Color, TextureSlot};

pub(super) const MTOON: &str = "VRMC_materials_mtoon";
pub(super) const TRANSMISSION: &str = "KHR_materials_transmission";
/// One for each [`TextureSlot`], then the transmission map.
pub(super) const MAPS: usize = TextureSlot::ALL.len() + 1;

/// Every material, with VRM 0.x's MToon settings rewritten as those of 1.0.
pub(super) fn all(root: &json::Root) -> Vec<Value> {
    let vrm = root.extensions.as_ref().and_then(|all| all.others.get("VRM")).unwrap_or(&Value::Null);
    let untyped = |(index, material): (usize, &json::Material)| {
        let mut raw = serde_json::to_value(material).unwrap_or_default();
        let properties = &vrm["materialProperties"][index];
        if properties["shader"] == "VRM/MToon" {
            raw["extensions"][MTOON] = upgraded_mtoon(properties, &raw["pbrMetallicRoughness"]["baseColorTexture"]);
        }
        raw
    };
    root.materials.iter().enumerate().map(untyped).collect()
}

fn upgraded_mtoon(properties: &Value, base_texture: &Value) -> Value {
    let [red, green, blue] = [0, 1, 2].map(|at| number(&properties["vectorProperties"]["_ShadeColor"][at], 1.0));
    // The shade ends and the light is whole at these two cosines.
    let dark = number(&properties["floatProperties"]["_ShadeShift"], 0.0);
    let lit = 1.0 + (dark - 1.0) * number(&properties["floatProperties"]["_ShadeToony"], 0.9);
    // Every map takes the coordinates of the base colour's, which also stands in for a missing one.
    let mut texture = base_texture.clone();
    if let Some(index) = properties["textureProperties"]["_ShadeTexture"].as_u64() {
        texture["index"] = index.into();
    }
    json!({
        "shadeColorFactor": Color::srgb(red, green, blue).to_linear()[..3],
        "shadeMultiplyTexture": texture,
        "shadingShiftFactor": -(dark + lit) / 2.0,
        "shadingToonyFactor": 1.0 - (lit - dark) / 2.0,
    })
}

/// The specular-glossiness fields, unless the file has full metallic-roughness maps too.
pub(super) fn specular_glossiness(material: &Value) -> Option<&Value> {
    let fields = &material["extensions"]["KHR_materials_pbrSpecularGlossiness"];
    (fields.is_object() && material["pbrMetallicRoughness"]["metallicRoughnessTexture"].is_null()).then_some(fields)
}

pub(super) fn texture_references(material: &Value) -> [&Value; MAPS] {
    let (pbr, extensions) = (&material["pbrMetallicRoughness"], &material["extensions"]);
    let [color, surface] = match specular_glossiness(material) {
        Some(fields) => [&fields["diffuseTexture"], &fields["specularGlossinessTexture"]],
        None => [&pbr["baseColorTexture"], &pbr["metallicRoughnessTexture"]],
    };
    let [normal, occlusion, glow] = ["normalTexture", "occlusionTexture", "emissiveTexture"].map(|key| &material[key]);
    let (shade, transmission) = (&extensions[MTOON]["shadeMultiplyTexture"], &extensions[TRANSMISSION]);
    [color, normal, surface, occlusion, glow, shade, &transmission["transmissionTexture"]]
}

/// The number of the `TEXCOORD` attribute that a texture reads.
pub(super) fn uv_number(reference: &Value) -> u32 {
    let own = reference["extensions"]["KHR_texture_transform"]["texCoord"].as_u64();
    own.or(reference["texCoord"].as_u64()).unwrap_or(0).try_into().unwrap_or(u32::MAX)
}

/// The `TEXCOORD` attributes that become a mesh's two UV sets. A later one takes the place of one that is not used.
pub(super) fn uv_numbers(material: &Value) -> [u32; 2] {
    let mut used: Vec<u32> = Vec::new();
    for number in texture_references(material).into_iter().filter(|map| !map.is_null()).map(uv_number) {
        used.extend((used.len() < 2 && !used.contains(&number)).then_some(number));
    }
    let mut later = used.iter().copied().filter(|&number| number > 1);
    // The second goes first, since fur and replacement materials read the first.
    let [second, first] = [1, 0].map(|own| if used.contains(&own) { own } else { later.next().unwrap_or(own) });
    [first, second]
}

/// Each variant's number, with the primitive's material in it.
pub(super) fn variants(primitive: &Primitive) -> impl Iterator<Item = (usize, Index<json::Material>)> {
    let fields = primitive.extensions.as_ref().and_then(|all| all.others.get("KHR_materials_variants"));
    fields.into_iter().flat_map(|fields| items(&fields["mappings"])).flat_map(|mapping| {
        let pair = |variant: &Value| Some((variant.as_u64()? as usize, index_in(&mapping["material"])?));
        items(&mapping["variants"]).iter().filter_map(pair)
    })
}

/// Which of a primitive's attributes its materials read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct VertexUse {
    pub uv_numbers: [u32; 2],
    pub has_colors: bool,
}

impl VertexUse {
    pub fn of(primitive: &Primitive, materials: &[Value]) -> Self {
        let raw = |index: Index<json::Material>| materials.get(index.value());
        let all = primitive.material.into_iter().chain(variants(primitive).map(|(_, index)| index)).filter_map(raw);
        let latest = |[a, b]: [u32; 2], [c, d]: [u32; 2]| [a.max(c), b.max(d)];
        Self {
            uv_numbers: all.map(uv_numbers).fold([0, 1], latest),
            // MToon ignores them, and VRM exporters leave masks there.
            has_colors: primitive.material.and_then(raw).is_none_or(|own| own["extensions"][MTOON].is_null()),
        }
    }
}
