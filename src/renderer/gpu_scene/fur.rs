//! Fur as the shaders read it.

use glam::Vec3;

use super::{materials::texture_use, mesh_sets::SkinnedMesh};
use crate::{
    asset::{Color, Image, Texture, Usage},
    bake::Baker,
    gpu::Textures,
    look::Fur,
    random::Random,
    renderer::records::{self, HAIR_OPACITY, ROOT_OCCLUSION, SHORTEST_HAIR, flag},
};

/// `dye` is `None` when the surface's own colour, dyed already, multiplies the hair's.
pub(super) fn record(
    fur: &Fur,
    dye: Option<Color>,
    mesh: &SkinnedMesh,
    textures: &mut Textures,
    baker: &Baker,
) -> records::Fur {
    let [root, tip] =
        [fur.root_color, fur.tip_color].map(|color| (color * dye.unwrap_or(Color::WHITE)).vec4().truncate());
    records::Fur {
        root_color: root.into(),
        root_thickness: fur.root_thickness,
        tip_color: tip.into(),
        tip_thickness: fur.tip_thickness,
        mean_color: mean_color(fur, root, tip).into(),
        taper: fur.taper,
        hair_length: fur.length,
        density: fur.density,
        spread: fur.spread,
        chaos: fur.chaos,
        gravity: fur.gravity,
        sway: fur.sway,
        draw_distance: fur.draw_distance,
        shells: fur.shells as f32,
        flags: flag(dye.is_none(), records::FUR_USES_SURFACE)
            | flag(fur.wind.is_some(), records::FUR_OWN_WIND)
            | flag(fur.casts_shadows, records::FUR_CASTS_SHADOWS)
            | flag(fur.distance_scales(), records::FUR_DISTANCE_SCALES),
        unused: 0,
        vertices: mesh.geometry.vertices,
        mesh_scale: mesh.skin.rest_scale(),
        wind: fur.wind.unwrap_or_default().into(),
        distribution: texture_use(fur.distribution.as_ref(), Usage::Data, textures, baker),
        chaos_map: texture_use(fur.chaos_map.as_ref(), Usage::Data, textures, baker),
        pattern: texture_use(fur.pattern.as_ref().map(Texture::new).as_ref(), Usage::Data, textures, baker),
    }
}

/// What the coat looks like from far away: `shaders/passes/drawing/shell.glsl` for blurred hairs, at a typical angle.
fn mean_color(fur: &Fur, root: Vec3, tip: Vec3) -> Vec3 {
    const SLICES: usize = 32;
    let opacity = (HAIR_OPACITY + (fur.length * fur.density).min(24.0)) / SLICES as f32;
    let pattern = fur.pattern.as_ref().map(heights);
    let mut covered = 0.0;
    // From the tips down, each slice adds what is not hidden yet.
    let shown = |slice: usize| {
        let along = (slice as f32 + 0.5) / SLICES as f32;
        let cover = match &pattern {
            Some(heights) => {
                let reaching = heights.iter().filter(|&&height| height > along).count() as f32 / heights.len() as f32;
                reaching.max(covered) - covered
            }
            None => {
                let share = (along / (0.5 + 0.5 * SHORTEST_HAIR)).min(1.0).powf(fur.taper);
                let width = fur.root_thickness + (fur.tip_thickness - fur.root_thickness) * share;
                let area = 0.785 * width * width * ((1.0 - along) / (1.0 - SHORTEST_HAIR)).min(1.0);
                (1.0 - covered) * (1.0 - (-area * opacity).exp())
            }
        };
        covered += cover;
        root.lerp(tip, along) * (ROOT_OCCLUSION + (1.0 - ROOT_OCCLUSION) * (along * 1.25).min(1.0)) * cover
    };
    let hair: Vec3 = (0..SLICES).rev().map(shown).sum();
    hair + root * ROOT_OCCLUSION * (1.0 - covered)
}

/// A sample of a pattern's hair heights.
fn heights(pattern: &Image) -> Vec<f32> {
    let bytes = pattern.pixels();
    let (pixels, mut random) = (bytes.as_chunks::<4>().0, Random::new(0));
    (0..512).map(|_| f32::from(pixels[random.below(pixels.len())][0]) / 255.0).collect()
}
