//! Converts `KHR_materials_pbrSpecularGlossiness` to metallic-roughness.

use glam::{Vec3, Vec4};
use serde_json::Value;

use super::untyped::number;
use crate::{
    Result,
    asset::{Color, Image, MaterialBuilder, Texture, TextureSlot},
};

/// The share of light that a non-metal reflects head on.
const DIELECTRIC: f32 = 0.04;

/// The memory that [`apply`] takes for maps of these sizes.
pub(super) fn baked_bytes(diffuse: Option<[u32; 2]>, specular: Option<[u32; 2]>) -> u64 {
    specular.map_or(0, |specular| 8 * baked_size(diffuse, specular).map(u64::from).iter().product::<u64>())
}

pub(super) fn baked_size(diffuse: Option<[u32; 2]>, specular: [u32; 2]) -> [u32; 2] {
    [0, 1].map(|axis| specular[axis].max(diffuse.map_or(1, |size| size[axis])))
}

/// Takes a builder with the diffuse and specular-glossiness maps in its base colour and metallic-roughness slots.
pub(super) fn apply(mut builder: MaterialBuilder, fields: &Value) -> Result<MaterialBuilder> {
    let [diffuse_map, specular_map] =
        [TextureSlot::BaseColor, TextureSlot::MetallicRoughness].map(|slot| builder.textures[slot as usize].take());
    let factor = |key: &str| Vec4::from(std::array::from_fn(|channel| number(&fields[key][channel], 1.0)));
    let diffuse = factor("diffuseFactor").clamp(Vec4::ZERO, Vec4::ONE);
    let specular = factor("specularFactor").with_w(number(&fields["glossinessFactor"], 1.0));
    let specular = specular.clamp(Vec4::ZERO, Vec4::ONE);
    let Some(specular_map) = specular_map else {
        // Beside a missing map, the factor is usually 1 and would turn everything to polished metal.
        let is_missing = !fields["specularGlossinessTexture"].is_null();
        let specular = if is_missing { Vec4::ZERO } else { specular };
        let (color, metallic) = convert(diffuse, specular.truncate());
        let builder = builder.base_color(color).metallic(metallic).roughness(1.0 - specular.w);
        return Ok(builder.texture(TextureSlot::BaseColor, diffuse_map));
    };
    // A metal's colour is in the specular map, so the two maps are combined wherever their texels line up.
    let lines_up = |map: &&Texture| (map.uv_set, map.transform) == (specular_map.uv_set, specular_map.transform);
    let aligned = diffuse_map.as_ref().filter(lines_up);
    let [colors, surface] = bake(aligned.map(Texture::image), diffuse, specular_map.image(), specular)?;
    let (color, color_map) = match (aligned, &diffuse_map) {
        (None, Some(apart)) => (color_of(diffuse), apart.clone()),
        _ => (Color::WHITE, Texture { image: colors, ..aligned.unwrap_or(&specular_map).clone() }),
    };
    Ok((builder.base_color(color).metallic(1.0).roughness(1.0))
        .texture(TextureSlot::BaseColor, color_map)
        .texture(TextureSlot::MetallicRoughness, Texture { image: surface, ..specular_map }))
}

/// The base colour and metallic-roughness images, with the factors multiplied in.
fn bake(diffuse_map: Option<&Image>, diffuse: Vec4, specular_map: &Image, specular: Vec4) -> Result<[Image; 2]> {
    let [width, height] = baked_size(diffuse_map.map(Image::size), specular_map.size());
    let linear: [f32; 256] = std::array::from_fn(|byte| Color::hex(byte as u32).to_linear()[2]);
    let texel = |image: &Image, x: u32, y: u32| {
        let bytes = image.stretched_texel([width, height], [x, y]);
        Vec3::from([0, 1, 2].map(|channel| linear[usize::from(bytes[channel])])).extend(f32::from(bytes[3]) / 255.0)
    };
    let [mut colors, mut surface] = [(); 2].map(|()| Vec::with_capacity(width as usize * height as usize * 4));
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let specular = specular * texel(specular_map, x, y);
        let (color, metallic) =
            convert(diffuse * diffuse_map.map_or(Vec4::ONE, |map| texel(map, x, y)), specular.truncate());
        colors.extend(color.to_srgb8());
        surface.extend([1.0, 1.0 - specular.w, metallic, 1.0].map(|value| (value * 255.0).round() as u8));
    }
    Ok([Image::new([width, height], colors)?, Image::new([width, height], surface)?])
}

impl Image {
    /// The texel at a place in the image, were that stretched to `size`.
    pub(super) fn stretched_texel(&self, [width, height]: [u32; 2], [x, y]: [u32; 2]) -> [u8; 4] {
        let [columns, rows] = self.size();
        self.rgba().as_chunks().0[(y * rows / height * columns + x * columns / width) as usize]
    }
}

/// Finds the base colour `c` and metalness `m` for which `specular = mix(DIELECTRIC, c, m)`, and the diffuse light
/// `c (1 - DIELECTRIC) (1 - m)` is what the specular model leaves. Taking out `c` gives a quadratic in `m`.
fn convert(diffuse: Vec4, specular: Vec3) -> (Color, f32) {
    let brightness = |color: Vec3| (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt();
    let scattered = diffuse.truncate() * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);
    let linear = brightness(scattered) + brightness(specular) - 2.0 * DIELECTRIC;
    let constant = DIELECTRIC - brightness(specular);
    if constant >= 0.0 {
        return (color_of(diffuse), 0.0);
    }
    let root = ((linear * linear - 4.0 * DIELECTRIC * constant).sqrt() - linear) / (2.0 * DIELECTRIC);
    let metallic = root.clamp(0.0, 1.0);
    let from_diffuse = scattered / (1.0 - metallic).max(1e-4);
    let from_specular = (specular - DIELECTRIC * (1.0 - metallic)) / metallic.max(1e-4);
    let color = from_diffuse.lerp(from_specular, metallic * metallic).clamp(Vec3::ZERO, Vec3::ONE);
    (color_of(color.extend(diffuse.w)), metallic)
}

fn color_of(linear: Vec4) -> Color {
    Color::linear(linear.x, linear.y, linear.z).with_alpha(linear.w)
}
