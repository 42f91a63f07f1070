//! Fur as the shaders read it.

use glam::Vec3;

use super::wardrobe::Piece;
use crate::{
    asset::{Color, Texture},
    gpu::Textures,
    look::Fur,
    renderer::{
        mirror::assets::texture_use,
        records::{self, HAIR_OPACITY, ROOT_OCCLUSION, SHORTEST_HAIR, flag},
    },
};

/// `dye` is `None` when the surface's own colour, dyed already, multiplies the hair's.
pub(super) fn record(fur: &Fur, dye: Option<Color>, piece: &Piece, textures: &mut Textures) -> records::Fur {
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
            | flag(fur.casts_shadows, records::FUR_CASTS_SHADOWS),
        unused: 0,
        vertices: piece.geometry.vertices,
        mesh_scale: piece.skin.rest_scale(),
        wind: fur.wind.unwrap_or_default().into(),
        distribution: texture_use(fur.distribution.as_ref(), false, textures),
        chaos_map: texture_use(fur.chaos_map.as_ref(), false, textures),
        pattern: texture_use(fur.pattern.as_ref().map(Texture::new).as_ref(), false, textures),
    }
}

/// What the coat looks like from far away: `shaders/shell.glsl` for blurred hairs, at a typical angle.
fn mean_color(fur: &Fur, root: Vec3, tip: Vec3) -> Vec3 {
    const SLICES: usize = 32;
    let opacity = (HAIR_OPACITY + (fur.length * fur.density).min(24.0)) / SLICES as f32;
    (0..SLICES).fold(root * ROOT_OCCLUSION, |under, slice| {
        let along = (slice as f32 + 0.5) / SLICES as f32;
        let share = (along / (0.5 + 0.5 * SHORTEST_HAIR)).min(1.0).powf(fur.taper);
        let width = fur.root_thickness + (fur.tip_thickness - fur.root_thickness) * share;
        let area = 0.785 * width * width * ((1.0 - along) / (1.0 - SHORTEST_HAIR)).min(1.0);
        let occlusion = ROOT_OCCLUSION + (1.0 - ROOT_OCCLUSION) * (along * 1.25).min(1.0);
        under.lerp(root.lerp(tip, along) * occlusion, 1.0 - (-area * opacity).exp())
    })
}
