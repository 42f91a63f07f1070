//! Reads materials, decoding each image once and only if a part uses it.

use std::collections::{BTreeSet, HashMap};

use glam::{Affine2, Vec2};
use gltf_json::{
    self as json, Index,
    texture::{MagFilter, MinFilter, WrappingMode},
    validation::Checked,
};
use serde_json::Value;

use super::{
    document::{Document, lookup},
    images::Images,
    material_json::{self, MAPS, MTOON, TRANSMISSION, specular_glossiness, texture_references, uv_number},
    messages::label,
    nodes::Hierarchy,
    specular, transmission,
    untyped::{index_in, number},
};
use crate::{
    Result,
    asset::{AlphaMode, Color, Filter, Image, Material, Sampler, Texture, TextureSlot, Toon, UvSet, Wrap},
};

/// Every material that the scene's primitives name, with glTF's default for `None`.
pub(super) type Materials = HashMap<Option<Index<json::Material>>, Material>;

/// Also gives the images that they use, each with its index in the file.
pub(super) fn read_materials(
    document: &Document<'_>,
    hierarchy: &Hierarchy,
) -> Result<(Materials, Vec<(usize, Image)>)> {
    let primitives = hierarchy.mesh_nodes.iter().flat_map(|&(_, mesh)| &document.root.meshes[mesh].primitives);
    let in_variants = primitives.clone().flat_map(material_json::variants).map(|(_, material)| material);
    let used: BTreeSet<_> = primitives.filter_map(|primitive| primitive.material).chain(in_variants).collect();
    let mut reader = Reader { document, images: Images::new(document) };
    let mut sources = Vec::new();
    for index in used {
        let source = lookup(&document.root.materials, index, "material")?;
        let element = label("material", index.value(), &source.name);
        let raw = &document.materials[index.value()];
        let baked_bytes = reader.reserve(raw).map_err(|error| error.within(&element))?;
        sources.push((index, source, raw, baked_bytes));
    }
    reader.images.decode_reserved();
    let mut materials = Materials::from([(None, Material::builder("").metallic(1.0).build()?)]);
    for (index, source, raw, baked_bytes) in sources {
        materials.insert(Some(index), reader.read(source, raw, baked_bytes)?);
    }
    Ok((materials, reader.images.numbered()))
}

/// The images that a texture offers, best first.
fn alternatives(texture: &json::Texture) -> impl Iterator<Item = usize> {
    let extended = |name| index_in(&texture.extensions.as_ref()?.others.get(name)?["source"]);
    let plain = Some(texture.source).filter(|source| source.value() != u32::MAX as usize);
    [extended("KHR_texture_basisu"), extended("EXT_texture_webp"), plain].into_iter().flatten().map(|one| one.value())
}

struct Reader<'a> {
    document: &'a Document<'a>,
    images: Images<'a>,
}

impl Reader<'_> {
    /// Counts a material's images against the limits, and returns the bytes that it set aside for converted ones.
    fn reserve(&mut self, raw: &Value) -> Result<u64> {
        let mut sizes = [None; MAPS];
        for (size, reference) in sizes.iter_mut().zip(texture_references(raw)) {
            let Some(index) = index_in(&reference["index"]) else { continue };
            let mut images = alternatives(lookup(&self.document.root.textures, index, "texture")?);
            *size = images.find_map(|image| self.images.reserve(image).transpose()).transpose()?;
        }
        let [color, _, surface, .., clear] = sizes;
        self.document.budget.reserve(transmission::baked_bytes(color, clear), 1)?;
        let baked_bytes = specular_glossiness(raw).map_or(0, |_| specular::baked_bytes(color, surface));
        self.document.budget.reserve(baked_bytes, 1)?;
        Ok(baked_bytes)
    }

    fn read(&mut self, source: &json::Material, raw: &Value, baked_bytes: u64) -> Result<Material> {
        let pbr = &source.pbr_metallic_roughness;
        let [red, green, blue, alpha] = pbr.base_color_factor.0;
        let strength = number(&raw["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"], 1.0);
        let glow = source.emissive_factor.0.map(|channel| channel * strength);
        let mut builder = Material::builder(source.name.clone().unwrap_or_default())
            .base_color(Color::linear(red, green, blue).with_alpha(alpha))
            .metallic(pbr.metallic_factor.0.clamp(0.0, 1.0))
            .roughness(pbr.roughness_factor.0.clamp(0.0, 1.0))
            .emissive(Color::linear(glow[0], glow[1], glow[2]))
            .normal_scale(source.normal_texture.as_ref().map_or(1.0, |texture| texture.scale))
            .occlusion_strength(
                source.occlusion_texture.as_ref().map_or(1.0, |texture| texture.strength.0.clamp(0.0, 1.0)),
            )
            .double_sided(source.double_sided)
            .unlit(!raw["extensions"]["KHR_materials_unlit"].is_null())
            .alpha_mode(match source.alpha_mode {
                Checked::Valid(json::material::AlphaMode::Blend) => AlphaMode::Blended,
                Checked::Valid(json::material::AlphaMode::Mask) => {
                    AlphaMode::Cutout(source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0))
                }
                _ => AlphaMode::Opaque,
            });
        let uv_numbers = material_json::uv_numbers(raw);
        for (&slot, reference) in TextureSlot::ALL.iter().zip(texture_references(raw)) {
            let texture = self.texture(reference, uv_numbers)?;
            // An empty slot reads as white, which is neutral except where it would glow or turn to metal.
            builder = match slot {
                _ if texture.is_some() || reference.is_null() => builder.texture(slot, texture),
                TextureSlot::Emissive => builder.emissive(Color::BLACK),
                TextureSlot::MetallicRoughness => builder.metallic(0.0),
                _ => builder,
            };
        }
        if let Some(fields) = specular_glossiness(raw) {
            // A damaged image may have given way to a larger one.
            let [color, _, surface, ..] = builder.textures.each_ref().map(|map| Some(map.as_ref()?.image.size()));
            self.document.budget.reserve(specular::baked_bytes(color, surface).saturating_sub(baked_bytes), 1)?;
            builder = specular::apply(builder, fields)?;
        }
        let [.., clear] = texture_references(raw);
        let factor = number(&raw["extensions"][TRANSMISSION]["transmissionFactor"], 0.0);
        builder = transmission::apply(builder, factor, self.texture(clear, uv_numbers)?)?;
        if let Some(toon) = toon(&raw["extensions"][MTOON]) {
            // These two are only there for readers that lack MToon.
            builder = builder.toon(toon).unlit(false).metallic(0.0);
        }
        builder.build()
    }

    fn texture(&mut self, reference: &Value, uv_numbers: [u32; 2]) -> Result<Option<Texture>> {
        let Some(index) = index_in(&reference["index"]) else { return Ok(None) };
        let root = &self.document.root;
        let source = lookup(&root.textures, index, "texture")?;
        if alternatives(source).next().is_none() {
            self.document.warn(format!("texture {index} has no image in a supported format and is left out"));
        }
        let image = alternatives(source).find_map(|image| self.images.decode(image).transpose());
        let Some(image) = image.transpose()? else { return Ok(None) };
        let sampler = source.sampler.map(|sampler| lookup(&root.samplers, sampler, "sampler")).transpose()?;

        let transform = &reference["extensions"]["KHR_texture_transform"];
        let pair =
            |key: &str, default| Vec2::new(number(&transform[key][0], default), number(&transform[key][1], default));
        let Some(place) = uv_numbers.iter().position(|&number| number == uv_number(reference)) else {
            self.document
                .warn(format!("texture {index} is left out, since its material already uses two other UV sets"));
            return Ok(None);
        };
        let uv_set = [UvSet::First, UvSet::Second][place];
        // V points down, so glTF's anticlockwise angle is a negative one here.
        let angle = -number(&transform["rotation"], 0.0);
        let transform = Affine2::from_scale_angle_translation(pair("scale", 1.0), angle, pair("offset", 0.0));
        let sampler = sampler.map(convert_sampler).unwrap_or_default();
        Ok(Some(Texture { image, sampler, uv_set, transform }))
    }
}

fn toon(fields: &Value) -> Option<Toon> {
    let [red, green, blue] = [0, 1, 2].map(|channel| number(&fields["shadeColorFactor"][channel], 0.0).max(0.0));
    let usual = Toon::new(Color::linear(red, green, blue));
    fields.is_object().then(|| Toon {
        shift: number(&fields["shadingShiftFactor"], usual.shift),
        sharpness: number(&fields["shadingToonyFactor"], usual.sharpness).clamp(0.0, 1.0),
        ..usual
    })
}

/// A crowd sparkles without mipmaps, so every texture has them whatever its sampler says.
fn convert_sampler(source: &json::texture::Sampler) -> Sampler {
    use Filter::{Linear, Nearest};
    let (minify, mipmap) = match source.min_filter {
        Some(Checked::Valid(MinFilter::Nearest)) => (Nearest, Some(Linear)),

        Some(Checked::Valid(MinFilter::NearestMipmapNearest)) => (Nearest, Some(Nearest)),
        Some(Checked::Valid(MinFilter::NearestMipmapLinear)) => (Nearest, Some(Linear)),
        Some(Checked::Valid(MinFilter::LinearMipmapNearest)) => (Linear, Some(Nearest)),
        _ => (Linear, Some(Linear)),
    };
    let magnify = if source.mag_filter == Some(Checked::Valid(MagFilter::Nearest)) { Nearest } else { Linear };
    let wrap = [source.wrap_s, source.wrap_t].map(|mode| match mode {
        Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    Sampler { magnify, minify, mipmap, wrap }
}
