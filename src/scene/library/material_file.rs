//! Material files.

use glam::{Affine2, Mat2, Vec2};

use crate::{
    Error, Result,
    asset::{AlphaMode, Color, Filter, Image, LoadOptions, Material, Sampler, Texture, TextureSlot, Toon, UvSet, Wrap},
    look::asset_path,
    scene::document::{
        Document, Table, VERSION, Value,
        write::{Entries, color, inline, list, number, numbers, section, text},
    },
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
    "toon",
    "textures",
];

const SLOTS: [(&str, TextureSlot); 6] = [
    ("base_color", TextureSlot::BaseColor),
    ("normal", TextureSlot::Normal),
    ("metallic_roughness", TextureSlot::MetallicRoughness),
    ("occlusion", TextureSlot::Occlusion),
    ("emissive", TextureSlot::Emissive),
    ("shade", TextureSlot::Shade),
];
const WRAPS: [(&str, Wrap); 3] = [("repeat", Wrap::Repeat), ("mirror", Wrap::Mirror), ("clamp", Wrap::Clamp)];
const FILTERS: [(&str, Filter); 2] = [("linear", Filter::Linear), ("nearest", Filter::Nearest)];
const MIPMAPS: [(&str, Option<Filter>); 3] =
    [("linear", Some(Filter::Linear)), ("nearest", Some(Filter::Nearest)), ("none", None)];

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
                .toon(file.optional("toon", read_toon)?)
                .unlit(file.optional("unlit", Value::flag)?.unwrap_or(false));
            for (key, slot) in SLOTS {
                material =
                    material.texture(slot, texture(key).map(|value| read_texture(&value, &mut image)).transpose()?);
            }
            material.build()
        })
    }

    /// The text of a material file that reads back as this. `path_of` is asked where each image is, in the asset folder.
    pub fn to_toml(&self, mut path_of: impl FnMut(&Image) -> Result<String>) -> Result<String> {
        let (mode, cutoff) = match self.alpha_mode() {
            AlphaMode::Opaque => ("opaque", None),
            AlphaMode::Cutout(cutoff) if cutoff <= 1.0 => ("cutout", Some(number(cutoff))),
            AlphaMode::Cutout(cutoff) => {
                return Err(Error::invalid("alpha cutoff", format_args!("{cutoff} is over the 1 that a file holds")));
            }
            AlphaMode::Blended => ("blended", None),
        };
        let toon = |Toon { shade_color, shift, sharpness }| {
            inline([("shade_color", color(shade_color)), ("shift", number(shift)), ("sharpness", number(sharpness))])
        };
        let entries: Entries = vec![
            ("name", Some(text(self.name()))),
            ("base_color", Some(color(self.base_color()))),
            ("metallic", Some(number(self.metallic()))),
            ("roughness", Some(number(self.roughness()))),
            ("emissive", Some(color(self.emissive()))),
            ("normal_scale", Some(number(self.normal_scale()))),
            ("occlusion_strength", Some(number(self.occlusion_strength()))),
            ("alpha_mode", Some(text(mode))),
            ("alpha_cutoff", cutoff),
            ("double_sided", Some(self.is_double_sided().to_string())),
            ("unlit", Some(self.is_unlit().to_string())),
            ("toon", self.toon().map(toon)),
        ];
        let mut file = String::new();
        section(&mut file, &format!("version = {VERSION}"), entries);
        for (key, texture) in SLOTS.iter().filter_map(|(key, slot)| Some((key, self.texture(*slot)?))) {
            let path = asset_path::file(&path_of(texture.image())?)?;
            section(&mut file, &format!("[textures.{key}]"), texture_entries(texture, &path));
        }
        Ok(file.trim_start().into())
    }
}

fn texture_entries(Texture { sampler, uv_set, transform, .. }: &Texture, path: &str) -> Entries {
    fn word<T: PartialEq>(words: &[(&str, T)], value: T) -> Option<String> {
        words.iter().find(|(_, own)| *own == value).map(|(word, _)| text(word))
    }
    let [x, xy, yx, y] = transform.matrix2.to_cols_array();
    let is_turned = [xy, yx] != [0.0; 2];
    vec![
        ("image", Some(text(path))),
        ("uv_set", Some((*uv_set as u8).to_string())),
        ("wrap", Some(list(sampler.wrap.iter().filter_map(|&wrap| word(&WRAPS, wrap))))),
        ("filter", word(&FILTERS, sampler.magnify)),
        ("minify", word(&FILTERS, sampler.minify).filter(|_| sampler.minify != sampler.magnify)),
        ("mipmaps", word(&MIPMAPS, sampler.mipmap).filter(|_| sampler.mipmap != Some(sampler.magnify))),
        ("scale", (!is_turned).then(|| numbers([x, y]))),
        ("matrix", is_turned.then(|| numbers([x, xy, yx, y]))),
        ("offset", Some(numbers(transform.translation.to_array()))),
    ]
}

fn read_toon(value: &Value<'_>) -> Result<Toon> {
    let table = value.table(&["shade_color", "shift", "sharpness"])?;
    let usual = Toon::new(table.required("shade_color")?.color()?);
    Ok(Toon {
        shift: table.optional("shift", Value::number)?.unwrap_or(usual.shift),
        sharpness: table.optional("sharpness", |value| value.number_in(0.0..=1.0))?.unwrap_or(usual.sharpness),
        ..usual
    })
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
    let table =
        value.table(&["image", "uv_set", "wrap", "filter", "minify", "mipmaps", "scale", "matrix", "offset"])?;
    let uv_set = table.optional("uv_set", |set| match set.count()? {
        0 => Ok(UvSet::First),
        1 => Ok(UvSet::Second),
        _ => Err(set.error("it must be 0 or 1")),
    })?;
    let wrap = |value: &Value<'_>| match &value.items()[..] {
        [both] => Ok([both.choice("wrap mode", &WRAPS)?; 2]),
        [u, v] => Ok([u.choice("wrap mode", &WRAPS)?, v.choice("wrap mode", &WRAPS)?]),
        _ => Err(value.error("it must be one mode, or one for U and one for V")),
    };
    let filter = |key| table.optional(key, |filter| filter.choice("filter", &FILTERS));
    let magnify = filter("filter")?.unwrap_or_default();
    let sampler = Sampler {
        magnify,
        minify: filter("minify")?.unwrap_or(magnify),
        mipmap: table.optional("mipmaps", |filter| filter.choice("filter", &MIPMAPS))?.unwrap_or(Some(magnify)),
        wrap: table.optional("wrap", wrap)?.unwrap_or_default(),
    };
    let scale = Mat2::from_diagonal(table.optional("scale", Value::numbers)?.map_or(Vec2::ONE, Vec2::from_array));
    let matrix =
        table.optional("matrix", Value::numbers)?.map_or(scale, |numbers| Mat2::from_cols_array(&numbers) * scale);
    let offset = table.optional("offset", Value::numbers)?.map_or(Vec2::ZERO, Vec2::from_array);
    Ok(open(&table.required("image")?)?
        .with_uv_set(uv_set.unwrap_or_default())
        .with_sampler(sampler)
        .with_transform(Affine2::from_mat2_translation(matrix, offset)))
}
