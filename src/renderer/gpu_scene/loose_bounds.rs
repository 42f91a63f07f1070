//! Bounds for any blend of clips and poses.
//!
//! A blend of two poses can leave the bounds of both, as an arm does when it passes through straight. So this ignores
//! rotations, and adds up the longest that each bone can be.

use glam::Vec3;

use super::tight_bounds::{Extent, farthest};
use crate::asset::{Bounds, Skin, Track, Transform, largest_scale};

/// The most that a bone's own transform translates and scales.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    translation: f32,
    scale: f32,
    /// The most that the scale changes within the source, which is what an additive layer adds.
    scale_range: f32,
    mirrors: bool,
}

impl Limit {
    pub fn of(transform: Transform) -> Self {
        let scale = transform.scale.abs().max_element();
        Self {
            translation: transform.translation.length(),
            scale,
            scale_range: 0.0,
            mirrors: transform.scale.min_element() < 0.0,
        }
    }

    /// Of a pose that may be added as its difference from `rest`.
    pub fn of_pose(local: Transform, rest: Transform) -> Self {
        Self { scale_range: (local.scale - rest.scale).abs().max_element(), ..Self::of(local) }
    }

    pub fn of_tracks([translation, _, scale]: &[Option<Track>; 3], rest: Transform) -> Self {
        let mut limit = Self::of(rest);
        if let Some(track) = translation {
            limit.translation = track.largest().length();
        }
        if let Some(track) = scale {
            let first = track.value_at(0.0, false);
            limit.scale = track.largest().max_element();
            limit.scale_range =
                track.values.iter().map(|value| (*value - first).abs().max_element()).fold(0.0, f32::max);
            limit.mirrors = track.values.iter().any(|value| value.min_element() < 0.0);
        }
        limit
    }

    pub fn blended(self, other: Self) -> Self {
        Self {
            translation: self.translation.max(other.translation),
            scale: self.scale.max(other.scale),
            scale_range: 0.0,
            mirrors: self.mirrors || other.mirrors,
        }
    }

    pub fn added(self, other: Self, rest: Self) -> Self {
        Self {
            translation: self.translation + other.translation + other.translation.max(rest.translation),
            scale: self.scale + other.scale_range,
            scale_range: 0.0,
            mirrors: self.mirrors || other.scale_range > 0.0,
        }
    }
}

/// A bone of a mesh set, with how far the skin lies from it.
pub(super) struct Link {
    pub bone: usize,
    pub parent: Option<usize>,
    pub rest: Limit,
    radius: f32,
    morph_radius: f32,
}

impl Link {
    pub fn new(bone: usize, parent: Option<usize>, rest: Transform) -> Self {
        Self { bone, parent, rest: Limit::of(rest), radius: 0.0, morph_radius: 0.0 }
    }

    pub fn carry(&mut self, skin: &Skin, joint: usize) {
        let (mesh, bone_from_mesh) = (&skin.mesh.0, skin.joints[joint].bone_from_mesh);
        self.radius = self.radius.max(farthest(mesh.joints[joint].bounds.transformed(&bone_from_mesh)));
        self.morph_radius = self.morph_radius.max(mesh.morph_reach * largest_scale(&bone_from_mesh.matrix3));
    }
}

/// For each link, how far from its joint anything in its branch can be. `limits` has one entry for each link.
pub(super) fn radii(links: &[Link], limits: &[Limit]) -> Vec<f32> {
    let mut scales: Vec<f32> = Vec::with_capacity(links.len());
    for (link, limit) in links.iter().zip(limits) {
        scales.push(link.parent.map_or(1.0, |parent| scales[parent]) * limit.scale);
    }
    let mut radii: Vec<_> = links.iter().zip(&scales).map(|(link, scale)| scale * link.radius).collect();
    for (index, parent) in links.iter().enumerate().rev().filter_map(|(index, link)| Some((index, link.parent?))) {
        radii[parent] = radii[parent].max(scales[parent] * limits[index].translation + radii[index]);
    }
    radii
}

/// `limits` has one entry for each link.
pub(super) fn extent(links: &[Link], limits: &[Limit]) -> Extent {
    let mut extent = Extent::EMPTY;
    // For each link: its distance from the origin, its scale, and its scale at rest.
    let mut chain: Vec<(f32, f32, f32)> = Vec::with_capacity(links.len());
    for (link, limit) in links.iter().zip(limits) {
        let (distance, scale, rest_scale) = link.parent.map_or((0.0, 1.0, 1.0), |parent| chain[parent]);
        let (distance, scale, rest_scale) =
            (distance + scale * limit.translation, scale * limit.scale, rest_scale * link.rest.scale);
        chain.push((distance, scale, rest_scale));
        extent = extent.union(Extent {
            bounds: Bounds::of([Vec3::ZERO]).padded(distance + scale * link.radius),
            growth: scale / rest_scale.max(1e-15),
            morph_reach: scale * link.morph_radius,
            mirrors: limit.mirrors,
        });
    }
    extent
}
