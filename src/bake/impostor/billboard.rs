//! Draws a billboard's depth maps. `shaders/passes/visibility_buffer/billboard.glsl` reads them.
//!
//! A billboard of resolution `n` has `n` by `n` maps, one for each cell of an octahedral map of directions. Each has `n` by
//! `n` texels, stretched over the billboard's box. From its top bits a texel holds a height toward the viewer (8), the
//! slopes along its two sides (4 each) and its surfel's number plus one (16). An empty texel is zero. A part that can be seen
//! through has further layers of all its maps, each with the next surface along the same rays.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{
    cut::{Chunk, Face},
    gaps::direction_bit,
    rasterise::{Hit, MISS, keep_nearest, rasterise},
};
use crate::bake::vertices;
use crate::{
    bake::tangent_frame::{fold, pack_frame},
    binary::array,
};

const RESOLUTIONS: std::ops::RangeInclusive<usize> = 4..=28;
/// Up to this a billboard gets twice what it needs, since a thin limb turned to a coarse direction leaves its own box.
const CHEAP_RESOLUTION: f32 = 12.0;
/// The most triangles drawn for one billboard, over all its directions. A denser billboard gets fewer directions.
const MOST_WORK: usize = 1 << 23;
/// The most surfels along a triangle's side.
const MOST_DIVISIONS: f32 = 32.0;

pub(crate) const MAX_LAYERS: usize = 4;
/// A layer is kept if it has this share of the first one's texels.
const WORTHWHILE_LAYER: f32 = 0.05;

/// In a surfel's details: it is on a back face that the material culls.
pub(crate) const FILLS_GAP: u32 = 1 << 16;

/// A spot on a billboard's surface.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Surfel {
    pub frame: u32,
    /// The zone and handedness as in a draw vertex. The low half is the top of a float: UV units in a unit of the bone's space.
    pub details: u32,
    pub color: [u8; 4],
    pub regions: [u8; 4],
    pub uvs: [[f32; 2]; 2],
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Billboard {
    pub bone: usize,
    pub center: Vec3,
    pub half_size: Vec3,
    pub radius: f32,
    /// The zone of most of its area.
    pub zone: u8,
    pub resolution: usize,
    pub layers: usize,
}

/// Which of a part's faces its maps show.
#[derive(Clone, Copy)]
pub(super) struct Sides {
    pub is_double_sided: bool,
    pub is_flat: bool,
    pub layers: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct DepthMaps {
    #[serde(with = "array")]
    pub texels: Vec<u32>,
    #[serde(with = "array")]
    pub surfels: Vec<Surfel>,
}

impl Billboard {
    /// Its error follows from its radius, so one with a box to match is never drawn large by choice.
    pub(super) fn is_sound(&self, DepthMaps { texels, surfels }: &DepthMaps) -> bool {
        RESOLUTIONS.contains(&self.resolution)
            && (1..=MAX_LAYERS).contains(&self.layers)
            && texels.len() == self.resolution.pow(4) * self.layers
            && texels.iter().map(|texel| texel & 0xffff).fold(1, u32::max) as usize <= surfels.len()
            && self.zone < 8
            && self.center.is_finite()
            && self.radius.is_finite()
            && self.half_size.abs().cmple(Vec3::splat(2.0 * self.radius)).all()
    }

    /// In the bone's units. Turning to the nearest baked direction moves a point about as far.
    pub fn texel_size(&self) -> f32 {
        2.0 * self.radius / self.resolution as f32
    }
}

/// Takes each chunk with the size of a texel in its units. The finest give way until all fit in `most_texels`.
pub(super) fn resolutions<'a>(chunks: impl Iterator<Item = (&'a Chunk, f32)>, most_texels: usize) -> Vec<usize> {
    let wanted = |(chunk, texel): (&Chunk, f32)| {
        let needed = (2.0 * chunk.radius() / texel).ceil();
        (needed.max((2.0 * needed).min(CHEAP_RESOLUTION)) as usize).min((MOST_WORK / chunk.faces.len()).isqrt())
    };
    let (wanted, least): (Vec<_>, _) = (chunks.map(wanted).collect(), *RESOLUTIONS.start());
    let capped = |cap| wanted.iter().map(move |&one: &usize| one.clamp(least, cap));
    let fits = |&cap: &usize| capped(cap).map(|one| one.pow(4) as u64).sum::<u64>() <= most_texels as u64;
    capped(RESOLUTIONS.rev().find(fits).unwrap_or(least)).collect()
}

/// `None` if nothing of it can be seen.
pub(super) fn bake(
    chunk: &Chunk,
    model_from_bone: &Affine3A,
    resolution: usize,
    sides: Sides,
) -> Option<(Billboard, DepthMaps)> {
    let (bounds, radius) = (chunk.bounds(), chunk.radius());
    if !(radius * radius).is_normal() {
        return None;
    }
    // Even a flat billboard needs some height, to measure its texels' heights by.
    let (center, half_size, size) =
        (bounds.center(), (bounds.size() / 2.0).max(Vec3::splat(radius / 64.0)), resolution as f32);
    let corners: Vec<_> = chunk.faces.iter().map(|face| face.positions.map(|point| point - center)).collect();
    let facing: Vec<_> = chunk.faces.iter().map(|face| face.across().normalize_or_zero()).collect();
    let mut surfels = Surfels { texel: 2.0 * radius / size, sides, numbers: HashMap::new(), all: Vec::new() };
    let mut layers = vec![Vec::with_capacity(resolution.pow(4)); sides.layers];
    let mut hits = vec![MISS; resolution * resolution * sides.layers];
    let mut backs = vec![MISS; resolution * resolution];
    let tolerance = if sides.layers > 1 { 1e-3 * radius } else { 0.0 };
    let mut last_surfels = vec![(u64::MAX, 0); chunk.faces.len()];
    for cell in 0..resolution * resolution {
        let point = Vec2::new((cell % resolution) as f32, (cell / resolution) as f32) * 2.0 + 1.0 - size;
        let z = size - point.abs().element_sum();
        let direction = if z < 0.0 { fold(point, size) } else { point }.extend(z).normalize();
        let (side, up) = direction.any_orthonormal_pair();
        let [to_x, to_y] = [side, up].map(|axis| axis * (size / 2.0 / half_size.dot(axis.abs())));
        // The middle of the first texel is at zero.
        let place = |point: Vec3| {
            Vec3::new(point.dot(to_x) + (size - 1.0) / 2.0, point.dot(to_y) + (size - 1.0) / 2.0, point.dot(direction))
        };
        let seen_from = direction_bit(model_from_bone.transform_vector3(direction));
        hits.fill(MISS);
        backs.fill(MISS);
        for (face, (corners, facing)) in corners.iter().zip(&facing).enumerate() {
            // A hole in a front face must not show the back of another.
            let fills_gaps = chunk.faces[face].fills_gaps & seen_from != 0;
            if sides.is_double_sided || fills_gaps && sides.layers == 1 || facing.dot(direction) > 0.0 {
                let keep =
                    |at: usize, hit| keep_nearest(&mut hits[at * sides.layers..][..sides.layers], hit, tolerance);
                rasterise(corners.map(place), face, resolution, keep);
            } else if fills_gaps {
                rasterise(corners.map(place), face, resolution, |at, hit| keep_nearest(&mut backs[at..=at], hit, 0.0));
            }
        }
        let half_height = half_size.dot(direction.abs());
        let mut pack = |hit: &Hit| {
            let normal = *facing.get(hit.face)?;
            let toward = normal.dot(direction);
            let slope = |axis: Vec3| (7.5 - 2.0 * normal.dot(axis) / toward).clamp(0.0, 14.0) as u32;
            let height = ((hit.height / half_height + 1.0) * 127.5 + 0.5).clamp(0.0, 255.0) as u32;
            let surfel = surfels.number(&chunk.faces[hit.face], hit, toward < 0.0, &mut last_surfels[hit.face]);
            Some(height << 24 | slope(up) << 20 | slope(side) << 16 | u32::from(surfel))
        };
        for (along_ray, back) in hits.chunks_exact(sides.layers).zip(&backs) {
            for (layer, (texels, hit)) in layers.iter_mut().zip(along_ray).enumerate() {
                texels.push(pack(hit).or_else(|| pack(back).filter(|_| layer == 0)).unwrap_or(0));
            }
        }
    }
    let filled = |texels: &Vec<u32>| texels.iter().filter(|&&texel| texel != 0).count() as f32;
    let least = WORTHWHILE_LAYER * filled(&layers[0]);
    layers.retain(|texels| filled(texels) >= least);
    let (texels, layers) = (layers.concat(), layers.len());
    let (bone, zone, surfels) = (chunk.bone, main_zone(&chunk.faces), surfels.all);
    (!surfels.is_empty()).then_some((
        Billboard { bone, center, half_size, radius, zone, resolution, layers },
        DepthMaps { texels, surfels },
    ))
}

fn main_zone(faces: &[Face]) -> u8 {
    let mut areas = [0.0f32; 8];
    faces.iter().for_each(|face| areas[usize::from(face.vertices[0].zone())] += face.across().length());
    (0..8u8).max_by(|&a, &b| areas[usize::from(a)].total_cmp(&areas[usize::from(b)])).unwrap_or(0)
}

/// Hits on one side of a face that are within about a texel share a surfel.
struct Surfels {
    texel: f32,
    sides: Sides,
    numbers: HashMap<u64, u16>,
    all: Vec<Surfel>,
}

impl Surfels {
    /// `last` is the face's latest key and number, which spares most searches.
    fn number(&mut self, face: &Face, hit: &Hit, is_back: bool, last: &mut (u64, u16)) -> u16 {
        let [a, b, c] = face.positions;
        let divisions = (Vec2::new(a.distance(b), a.distance(c)) / self.texel).min(Vec2::splat(MOST_DIVISIONS));
        let cell = hit.weights * divisions;
        let key = (hit.face as u64) << 17 | (cell.x as u64) << 9 | (cell.y as u64) << 1 | u64::from(is_back);
        if last.0 != key {
            let make = || {
                if self.all.len() < usize::from(u16::MAX) {
                    self.all.push(surfel(face, hit.weights, is_back, self.sides));
                }
                self.all.len() as u16
            };
            *last = (key, *self.numbers.entry(key).or_insert_with(make));
        }
        last.1
    }
}

fn surfel(face: &Face, weights: Vec2, is_back: bool, Sides { is_double_sided, is_flat, .. }: Sides) -> Surfel {
    let mix = |[a, b, c]: [Vec4; 3]| a + (b - a) * weights.x + (c - a) * weights.y;
    let facet = face.across().normalize_or(Vec3::Y);
    let normal =
        if is_flat { facet } else { mix(face.normals.map(|one| one.extend(0.0))).truncate().normalize_or(facet) };
    let [a, b, c] = face.vertices.map(|vertex| Vec2::from(vertex.uvs[0]));
    let uv_density = ((b - a).perp_dot(c - a).abs() / face.across().length()).sqrt().min(1e15);
    let color = mix(face.vertices.map(|vertex| vertices::unpack_color(vertex.color)));
    let (tangent, side) = (mix(face.tangents.map(|one| one.extend(0.0))).truncate(), if is_back { -1.0 } else { 1.0 });
    let changes_hand = is_back != (face.bone_from_mesh.determinant() < 0.0);
    let fills_gap = if is_back && !is_double_sided { FILLS_GAP } else { 0 };
    Surfel {
        frame: pack_frame(normal * side, tangent * side),
        details: (face.vertices[0].details & 0xffc0_0000 ^ u32::from(changes_hand) << 31)
            | fills_gap
            | uv_density.to_bits() >> 16,
        color: vertices::pack_color(color),
        regions: vertices::pack_shares(mix(face.vertices.map(|vertex| vertices::unpack_shares(vertex.regions)))),
        uvs: bytemuck::cast(mix(face.vertices.map(|vertex| Vec4::from_array(bytemuck::cast(vertex.uvs))))),
    }
}
