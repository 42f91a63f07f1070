//! Stands in for `KHR_materials_transmission` with blending.

use super::specular::baked_size;
use crate::{
    Result,
    asset::{AlphaMode, Image, MaterialBuilder, Texture, TextureSlot},
};

/// The share of light that clear glass lets through. What is left shows that it is there.
const CLEAR: f32 = 0.9;

/// The memory that [`apply`] takes for maps of these sizes.
pub(super) fn baked_bytes(color: Option<[u32; 2]>, map: Option<[u32; 2]>) -> u64 {
    map.map_or(0, |map| 4 * baked_size(color, map).map(u64::from).iter().product::<u64>())
}

pub(super) fn apply(mut builder: MaterialBuilder, factor: f32, map: Option<Texture>) -> Result<MaterialBuilder> {
    // Metal lets nothing through, and tinted glass only its own colour. A map may well make the lens no metal.
    let metallic =
        if builder.textures[TextureSlot::MetallicRoughness as usize].is_some() { 0.0 } else { builder.metallic };
    let color = builder.base_color.vec4();
    let through = CLEAR * factor.clamp(0.0, 1.0) * (1.0 - metallic) * (color.truncate().element_sum() / 3.0).min(1.0);
    if through <= 0.0 {
        return Ok(builder);
    }
    // Alpha meant nothing while the material was opaque.
    let had_alpha = builder.alpha_mode != AlphaMode::Opaque;
    let alpha = if had_alpha { color.w } else { 1.0 };
    let colors = builder.textures[TextureSlot::BaseColor as usize].take();
    let lines_up =
        |map: &Texture| colors.as_ref().is_none_or(|own| (own.uv_set, own.transform) == (map.uv_set, map.transform));
    let (alpha, colors) = match map.filter(lines_up) {
        Some(map) => {
            let image = bake(colors.as_ref().map(Texture::image), had_alpha, map.image(), through)?;
            (alpha, Some(Texture { image, ..colors.unwrap_or(map) }))
        }
        None => (alpha * (1.0 - through), colors),
    };
    let color = builder.base_color.with_alpha(alpha);
    Ok(builder.alpha_mode(AlphaMode::Blended).base_color(color).texture(TextureSlot::BaseColor, colors))
}

/// The base colour image, with the transmission map in its alpha.
fn bake(colors: Option<&Image>, had_alpha: bool, map: &Image, through: f32) -> Result<Image> {
    let size @ [width, height] = baked_size(colors.map(Image::size), map.size());
    let texel = |(x, y): (u32, u32)| {
        let [red, green, blue, alpha] = colors.map_or([255; 4], |colors| colors.stretched_texel(size, [x, y]));
        let clear = through * f32::from(map.stretched_texel(size, [x, y])[0]) / 255.0;
        [red, green, blue, (f32::from(if had_alpha { alpha } else { 255 }) * (1.0 - clear)).round() as u8]
    };
    Image::new(size, (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).flat_map(texel).collect())
}
