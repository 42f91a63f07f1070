//! Reads materials, decoding each image once and only if a part uses it.

use std::collections::HashMap;

use glam::{Affine2, Vec2};
use gltf::json::{
    self, Index,
    texture::{MagFilter, MinFilter, WrappingMode},
    validation::Checked,
};
use serde_json::Value;

use super::{
    document::{Document, at, label, lookup},
    uri,
};
use crate::{
    Error, Result,
    asset::{AlphaMode, Color, Filter, Image, Material, Sampler, Texture, TextureSlot, UvSet, Wrap},
};

pub(super) struct Materials<'a> {
    document: &'a Document<'a>,
    materials: HashMap<Option<usize>, Material>,
    images: HashMap<usize, Option<Image>>,
}

impl<'a> Materials<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        Self { document, materials: HashMap::new(), images: HashMap::new() }
    }

    pub fn get(&mut self, index: Option<Index<json::Material>>) -> Result<Material> {
        let key = index.map(|index| index.value());
        if let Some(material) = self.materials.get(&key) {
            return Ok(material.clone());
        }
        let material = match index {
            Some(index) => self.read(index)?,
            None => Material::builder("").metallic(1.0).build()?,
        };
        self.materials.insert(key, material.clone());
        Ok(material)
    }

    fn read(&mut self, index: Index<json::Material>) -> Result<Material> {
        let source = lookup(&self.document.root.materials, index, "material")?;
        // Extensions are untyped, so texture references are all read the same way from the JSON.
        let raw =
            serde_json::to_value(source).map_err(|cause| Error::invalid(format_args!("material {index}"), cause))?;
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
        let references = [
            (TextureSlot::BaseColor, &raw["pbrMetallicRoughness"]["baseColorTexture"]),
            (TextureSlot::MetallicRoughness, &raw["pbrMetallicRoughness"]["metallicRoughnessTexture"]),
            (TextureSlot::Normal, &raw["normalTexture"]),
            (TextureSlot::Occlusion, &raw["occlusionTexture"]),
            (TextureSlot::Emissive, &raw["emissiveTexture"]),
        ];
        for (slot, reference) in references {
            let texture = self.texture(reference);
            builder = builder
                .texture(slot, texture.map_err(|error| error.within(label("material", index.value(), &source.name)))?);
        }
        builder.build()
    }

    fn texture(&mut self, reference: &Value) -> Result<Option<Texture>> {
        let Some(index) = reference["index"].as_u64() else { return Ok(None) };
        let root = &self.document.root;
        let source = at(&root.textures, index as usize, "texture")?;
        let webp = source.extensions.as_ref().and_then(|all| all.others.get("EXT_texture_webp")?["source"].as_u64());
        let image = webp.map_or(source.source.value(), |image| image as usize);
        if image == u32::MAX as usize {
            self.document.warn(format!("texture {index} has no image in a supported format and is left out"));
            return Ok(None);
        }
        let Some(image) = self.image(image)? else { return Ok(None) };
        let sampler = source.sampler.map(|sampler| lookup(&root.samplers, sampler, "sampler")).transpose()?;

        let transform = &reference["extensions"]["KHR_texture_transform"];
        let pair =
            |key: &str, default| Vec2::new(number(&transform[key][0], default), number(&transform[key][1], default));
        let uv_set = match transform["texCoord"].as_u64().or(reference["texCoord"].as_u64()).unwrap_or(0) {
            0 => UvSet::First,
            1 => UvSet::Second,
            set => {
                self.document.warn(format!("texture {index} uses UV set {set}; only 0 and 1 are kept, so it uses 0"));
                UvSet::First
            }
        };
        // V points down, so glTF's anticlockwise angle is a negative one here.
        let angle = -number(&transform["rotation"], 0.0);
        let transform = Affine2::from_scale_angle_translation(pair("scale", 1.0), angle, pair("offset", 0.0));
        let sampler = sampler.map(convert_sampler).unwrap_or_default();
        Ok(Some(Texture { image, sampler, uv_set, transform }))
    }

    /// An image that cannot be read is a warning: the model is still useful without it.
    fn image(&mut self, index: usize) -> Result<Option<Image>> {
        let document = self.document;
        let source = at(&document.root.images, index, "image")?;
        let load = || {
            let warn = |error| document.warn(format!("{} is left out: {error}", label("image", index, &source.name)));
            decode_image(document, source).map_err(warn).ok()
        };
        Ok(self.images.entry(index).or_insert_with(load).clone())
    }
}

fn decode_image(document: &Document<'_>, source: &json::Image) -> Result<Image> {
    match (source.buffer_view, &source.uri) {
        (Some(view), _) => Image::decode(document.view(view)?.0),
        (None, Some(uri)) => Image::decode(&uri::read(uri, document.folder)?),
        (None, None) => Err(Error::invalid("source", "it has neither a URI nor a buffer view")),
    }
}

impl Image {
    /// Decodes a PNG, JPEG or WebP file from memory. The bytes decide the format.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let pixels = image::load_from_memory(bytes).map_err(|cause| Error::invalid("image data", cause))?.into_rgba8();
        Self::new(pixels.width(), pixels.height(), pixels.into_raw())
    }
}

fn number(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |value| value as f32)
}

fn convert_sampler(source: &json::texture::Sampler) -> Sampler {
    use Filter::{Linear, Nearest};
    let (minify, mipmap) = match source.min_filter {
        Some(Checked::Valid(MinFilter::Nearest)) => (Nearest, None),
        Some(Checked::Valid(MinFilter::Linear)) => (Linear, None),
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
