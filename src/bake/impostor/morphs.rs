//! A billboard follows a morph by moving and stretching its box. What that leaves out is its error.

use std::collections::BTreeMap;

use glam::{Vec3, Vec3A};
use serde::{Deserialize, Serialize};

use super::cut::Chunk;
use crate::{asset::MeshData, bake::Geometry};

/// What a morph does to a billboard at a weight of 1, in its bone's space.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct MorphFit {
    pub morph: usize,
    /// Of the centre.
    pub offset: Vec3,
    /// Added to the scale along each axis.
    pub stretch: Vec3,
    /// The root mean square of how far the surface moves, and of what the fit misses.
    pub reach: f32,
    pub residual: f32,
}

/// Sums over the surface, of a displacement `d` at each place `p`.
#[derive(Default)]
struct Sums {
    d: Vec3,
    dd: Vec3,
    dp: Vec3,
}

/// By least squares along each axis.
pub(super) fn fit_morphs(chunk: &Chunk, mesh: &MeshData, geometry: &Geometry, center: Vec3) -> Vec<MorphFit> {
    let (mut area, mut p, mut pp, mut sums) = (0.0, Vec3::ZERO, Vec3::ZERO, BTreeMap::<u32, Sums>::new());
    for face in chunk.faces.iter().filter(|_| !mesh.morph_offsets.items.is_empty()) {
        let weight = face.across().length();
        for (position, vertex) in face.positions.iter().zip(&face.vertices) {
            let place = position - center;
            (area, p, pp) = (area + weight, p + place * weight, pp + place * place * weight);
            for delta in geometry.morph_offsets(mesh, vertex.skin_vertex as usize) {
                let moved = Vec3::from(face.bone_from_mesh * Vec3A::from(delta.position));
                let Sums { d, dd, dp } = sums.entry(delta.morph).or_default();
                (*d, *dd, *dp) = (*d + moved * weight, *dd + moved * moved * weight, *dp + moved * place * weight);
            }
        }
    }
    let (middle, spread) = (p / area, pp / area - (p / area).powf(2.0));
    // A flat billboard has nothing to stretch across it.
    let is_thick = spread.cmpgt(Vec3::splat(1e-4 * spread.max_element()));
    let fit = |(morph, Sums { d, dd, dp }): (u32, Sums)| {
        let (mean, covariance) = (d / area, dp / area - d / area * middle);
        let stretch = Vec3::select(is_thick, covariance / spread, Vec3::ZERO);
        let missed = (dd / area - mean * mean - stretch * covariance).element_sum().max(0.0);
        let reach = (dd.element_sum() / area).sqrt();
        MorphFit { morph: morph as usize, offset: mean - stretch * middle, stretch, reach, residual: missed.sqrt() }
    };
    sums.into_iter().map(fit).filter(|fit| fit.reach > 0.0 && fit.stretch.is_finite()).collect()
}
