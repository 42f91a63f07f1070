//! Tight bounds for a character that plays one clip or holds one pose.
//!
//! A skinned vertex is a weighted mean of its place under each joint, so the union of the joints' boxes holds it.

use glam::{Affine3A, Vec3};

use crate::asset::{Bounds, Clip, Skin, largest_scale};

/// The most poses of a clip that are measured.
const MAX_SAMPLES: usize = 1 << 14;

#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub bounds: Bounds,
    /// The most that a joint is enlarged, over its rest size.
    pub growth: f32,
    /// How far morphs move a vertex for each unit of weight, in model space.
    pub morph_reach: f32,
    pub mirrors: bool,
}

impl Extent {
    pub const EMPTY: Self = Self { bounds: Bounds::EMPTY, growth: 0.0, morph_reach: 0.0, mirrors: false };

    pub fn union(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            growth: self.growth.max(other.growth),
            morph_reach: self.morph_reach.max(other.morph_reach),
            mirrors: self.mirrors || other.mirrors,
        }
    }

    pub fn of_pose(skin: &Skin, model_from_bone: &[Affine3A]) -> Self {
        Self::of_step(skin, skin.rest_scale(), model_from_bone, model_from_bone)
    }

    /// One for each skin.
    pub fn of_clip(skins: &[&Skin], clip: &Clip) -> Vec<Self> {
        let scales: Vec<_> = skins.iter().map(|skin| skin.rest_scale()).collect();
        let mut extents = vec![Self::EMPTY; skins.len()];
        let mut before = clip.pose_at(0.0).model_matrices();
        for time in sample_times(clip) {
            let now = clip.pose_at(time).model_matrices();
            for ((extent, skin), &scale) in extents.iter_mut().zip(skins).zip(&scales) {
                *extent = extent.union(Self::of_step(skin, scale, &before, &now));
            }
            before = now;
        }
        extents
    }

    /// Holds the skin on its way from one pose to a near one: a point that moves along less than a half circle stays
    /// within half the chord of it.
    fn of_step(skin: &Skin, rest_scale: f32, before: &[Affine3A], now: &[Affine3A]) -> Self {
        let mesh = &skin.mesh.0;
        let joint_extent = |(joint, bounds): (&crate::asset::Joint, Bounds)| {
            let [from, to] = [before, now].map(|bones| bones[joint.bone.index()] * joint.bone_from_mesh);
            let change =
                Affine3A { matrix3: to.matrix3 - from.matrix3, translation: to.translation - from.translation };
            let moved = bounds.transformed(&change);
            let scale = largest_scale(&to.matrix3);
            Self {
                bounds: bounds.transformed(&from).union(bounds.transformed(&to)).padded(farthest(moved) / 2.0),
                growth: scale / rest_scale,
                morph_reach: scale * mesh.morph_reach,
                mirrors: to.matrix3.determinant() < 0.0,
            }
        };
        skin.joints
            .iter()
            .zip(mesh.joints.iter().map(|used| used.bounds))
            .map(joint_extent)
            .fold(Self::EMPTY, Self::union)
    }
}

/// The greatest distance from the origin in a box.
pub(super) fn farthest(bounds: Bounds) -> f32 {
    Vec3::max(bounds.min.abs(), bounds.max.abs()).length()
}

/// Every key, with more times between keys that are far apart.
fn sample_times(clip: &Clip) -> Vec<f32> {
    let tracks = clip.0.bones.iter().flatten().flatten();
    let mut keys: Vec<f32> = tracks.flat_map(|track| &track.times).map(|time| time.max(0.0)).chain([0.0]).collect();
    keys.sort_by(f32::total_cmp);
    keys.dedup();
    let between = |pair: &[f32]| {
        let (start, span) = (pair[0], pair[1] - pair[0]);
        let steps = (span * 40.0).ceil().clamp(2.0, 24.0) as usize;
        (0..steps).map(move |step| start + span * step as f32 / steps as f32)
    };
    let times: Vec<f32> = keys.windows(2).flat_map(between).collect();
    times.iter().copied().step_by(times.len().div_ceil(MAX_SAMPLES).max(1)).chain([clip.duration()]).collect()
}
