//! Material files.

use glam::{Affine2, Vec2};

use crate::{
    Result,
    asset::{AlphaMode, Color, Filter, Image, LoadOptions, Material, Sampler, Texture, TextureSlot, UvSet, Wrap},
    look::asset_path,
    scene::document::{Document, Table, Value},
};

const KEYS: &[&str] = &[
    "name",
    "base_color",
    "metallic",
    "roughness",
    "emissive",
    "normal_scale",
    "occlusion_strength",
    "alpha_mode",
    "alpha_cutoff",
    "double_sided",
    "unlit",
    "textures",
];

const SLOTS: [(&str, TextureSlot); 5] = [
    ("base_color", TextureSlot::BaseColor),
    ("normal", TextureSlot::Normal),
    ("metallic_roughness", TextureSlot::MetallicRoughness),
    ("occlusion", TextureSlot::Occlusion),
    ("emissive", TextureSlot::Emissive),
];

impl Material {
    /// Reads a material file from memory. It opens no file: `image` is asked for each texture, by a path that is
    /// relative and has no `..`. [`Library::material`](crate::scene::Library::material) reads one from disk.
    pub fn from_toml(bytes: &[u8], image: impl FnMut(&str) -> Result<Image>) -> Result<Self> {
        Self::from_toml_with(bytes, &LoadOptions::default(), image)
    }

    /// As [`from_toml`](Self::from_toml), with another limit on its size.
    pub fn from_toml_with(
        bytes: &[u8],
        options: &LoadOptions,
        mut image: impl FnMut(&str) -> Result<Image>,
    ) -> Result<Self> {
        Document::new(bytes, options)?.read(KEYS, |file| {
            let textures = file.optional("textures", |textures| textures.table(&SLOTS.map(|(key, _)| key)))?;
            let texture = |key| textures.as_ref().and_then(|textures| textures.get(key));
            // A factor multiplies its texture, so the usual zero would blank it.
            let metallic = if texture("metallic_roughness").is_some() { 1.0 } else { 0.0 };
            let emissive = if texture("emissive").is_some() { Color::WHITE } else { Color::BLACK };
            let share = |key| file.optional(key, |value| value.number_in(0.0..=1.0));
            let mut material = Self::builder(file.optional("name", Value::text)?.unwrap_or_default())
                .base_color(file.optional("base_color", Value::color)?.unwrap_or(Color::WHITE))
                .metallic(share("metallic")?.unwrap_or(metallic))
                .roughness(share("roughness")?.unwrap_or(1.0))
                .emissive(file.optional("emissive", Value::color)?.unwrap_or(emissive))
                .normal_scale(file.optional("normal_scale", Value::number)?.unwrap_or(1.0))
                .occlusion_strength(share("occlusion_strength")?.unwrap_or(1.0))
                .alpha_mode(read_alpha_mode(&file)?)
                .double_sided(file.optional("double_sided", Value::flag)?.unwrap_or(false))
                .unlit(file.optional("unlit", Value::flag)?.unwrap_or(false));
            for (key, slot) in SLOTS {
                material =
                    material.texture(slot, texture(key).map(|value| read_texture(&value, &mut image)).transpose()?);
            }
            material.build()
        })
    }
}

fn read_alpha_mode(file: &Table<'_>) -> Result<AlphaMode> {
    let cutout = AlphaMode::Cutout(file.optional("alpha_cutoff", |value| value.number_in(0.0..=1.0))?.unwrap_or(0.5));
    let modes = [("opaque", AlphaMode::Opaque), ("cutout", cutout), ("blended", AlphaMode::Blended)];
    let mode = file.optional("alpha_mode", |value| value.choice("alpha mode", &modes))?.unwrap_or_default();
    match file.get("alpha_cutoff") {
        Some(cutoff) if mode != cutout => Err(cutoff.error("it needs `alpha_mode = \"cutout\"`")),
        _ => Ok(mode),
    }
}

fn read_texture(value: &Value<'_>, image: &mut impl FnMut(&str) -> Result<Image>) -> Result<Texture> {
    let mut open = |path: &Value<'_>| {
        path.check(asset_path::file(&path.path()?).and_then(|path| image(&path))).map(|image| Texture::new(&image))
    };
    if value.is_text() {
        return open(value);
    }
    let table = value.table(&["image", "uv_set", "wrap", "filter", "scale", "offset"])?;
    let uv_set = table.optional("uv_set", |set| match set.count()? {
        0 => Ok(UvSet::First),
        1 => Ok(UvSet::Second),
        _ => Err(set.error("it must be 0 or 1")),
    })?;
    let wraps = [("repeat", Wrap::Repeat), ("mirror", Wrap::Mirror), ("clamp", Wrap::Clamp)];
    let wrap = table.optional("wrap", |wrap| wrap.choice("wrap mode", &wraps))?.unwrap_or_default();
    let filters = [("linear", Filter::Linear), ("nearest", Filter::Nearest)];
    let filter = table.optional("filter", |filter| filter.choice("filter", &filters))?.unwrap_or_default();
    let scale = table.optional("scale", Value::numbers)?.map_or(Vec2::ONE, Vec2::from_array);
    let offset = table.optional("offset", Value::numbers)?.map_or(Vec2::ZERO, Vec2::from_array);
    Ok(open(&table.required("image")?)?
        .with_uv_set(uv_set.unwrap_or_default())
        .with_sampler(Sampler { magnify: filter, minify: filter, mipmap: Some(filter), wrap: [wrap; 2] })
        .with_transform(Affine2::from_scale_angle_translation(scale, 0.0, offset)))
}
