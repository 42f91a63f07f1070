//! How much further each level strays from the full mesh when that bends or morphs than it does at rest.
//!
//! A straight limb loses the rings at its elbow at no cost, and then cannot bend. So each vertex that a level leaves
//! out is paired with the triangle that stands for it, and the pairs that bending parts the most are kept as probes.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Geometry, MAX_LEVELS, SkinVertex, correspondence::distance};
use crate::{
    animation::Pose,
    asset::{MeshData, Skeleton, Skin},
    binary::array,
};

const PROBES_PER_JOINT: usize = 3;
/// Probes are chosen where turning every bone by this angle does the most.
const TRIAL_BEND: f32 = 0.6;

/// A distance in model units for each level.
pub(crate) type ByLevel = [f32; MAX_LEVELS];

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Probes {
    #[serde(with = "array")]
    probes: Vec<Probe>,
    /// For each morph, at a weight of 1.
    #[serde(with = "array")]
    pub morph_errors: Vec<ByLevel>,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Probe {
    level: u32,
    /// The vertex that was left out, then the corners of the triangle.
    vertices: [SkinVertex; 4],
    /// Between them before skinning, in model units.
    distance: f32,
}

impl Probes {
    pub fn build(skin: &Skin, geometry: &Geometry) -> Self {
        if geometry.levels.len() == 1 || skin.joints.len() == 1 && skin.mesh.0.morph_offsets.items.is_empty() {
            return Self::default();
        }
        let scale = skin.rest_scale();
        let posed_in = |pose: &Vec<Affine3A>| {
            let palette = skin.palette(pose);
            geometry.skin_vertices.iter().map(|vertex| vertex.skinned(&palette)).collect::<Vec<_>>()
        };
        let trials: Vec<_> = bent_poses(&skin.skeleton, TRIAL_BEND).iter().map(posed_in).collect();
        let mut morph_errors = vec![[0.0f32; MAX_LEVELS]; skin.mesh.0.morphs.len()];
        let mut worst: BTreeMap<(usize, u32), Vec<(f32, Probe)>> = BTreeMap::new();
        for (level, pair) in
            geometry.levels.iter().enumerate().flat_map(|(index, level)| {
                level.pairs.iter().map(move |pair| (index, pair.map(|vertex| vertex as usize)))
            })
        {
            let vertices = pair.map(|vertex| geometry.skin_vertices[vertex]);
            let rest = vertices.map(|vertex| Vec3::from(vertex.position));
            let probe = Probe { level: level as u32, vertices, distance: distance(rest) * scale };
            for (morph, morphed) in morphed(&skin.mesh.0, geometry, pair, rest) {
                let error = &mut morph_errors[morph as usize][level];
                *error = error.max(distance(morphed) * scale - probe.distance);
            }
            if vertices.iter().any(|vertex| vertex.influences != vertices[0].influences) {
                let bent = trials.iter().map(|posed| distance(pair.map(|vertex| posed[vertex])));
                let kept = worst.entry((level, vertices[0].influences[0] >> 16)).or_default();
                let gain = bent.fold(0.0, f32::max) - probe.distance;
                kept.insert(kept.partition_point(|(other, _)| *other >= gain), (gain, probe));
                kept.truncate(PROBES_PER_JOINT);
            }
        }
        Self { probes: worst.into_values().flatten().map(|(_, probe)| probe).collect(), morph_errors }
    }

    pub(super) fn is_sound(&self, skin: &Skin) -> bool {
        let is_usable =
            |probe: &Probe| (probe.level as usize) < MAX_LEVELS && probe.vertices.iter().all(|one| one.fits(skin));
        self.probes.iter().all(is_usable) && self.morph_errors.len() <= skin.mesh.0.morphs.len()
    }

    /// The most that any of these poses adds.
    pub fn bending<'a>(&self, skin: &Skin, poses: impl Iterator<Item = &'a [Affine3A]>) -> ByLevel {
        let mut errors = [0.0f32; MAX_LEVELS];
        for palette in poses.filter(|_| !self.probes.is_empty()).map(|pose| skin.palette(pose)) {
            for probe in &self.probes {
                let gain = distance(probe.vertices.map(|vertex| vertex.skinned(&palette))) - probe.distance;
                errors[probe.level as usize] = errors[probe.level as usize].max(gain);
            }
        }
        errors
    }
}

/// With every bone turned each way about each of its axes.
pub(crate) fn bent_poses(skeleton: &Skeleton, angle: f32) -> Vec<Vec<Affine3A>> {
    let bent = |axis: Vec3| {
        let mut pose = Pose::rest(skeleton);
        pose.locals.iter_mut().for_each(|local| local.rotation *= Quat::from_axis_angle(axis, angle));
        pose.model_matrices()
    };
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(bent).collect()
}

/// The four places under each morph that moves any of them.
fn morphed(mesh: &MeshData, geometry: &Geometry, pair: [usize; 4], rest: [Vec3; 4]) -> BTreeMap<u32, [Vec3; 4]> {
    let mut places = BTreeMap::new();
    for (corner, vertex) in pair.into_iter().enumerate() {
        for offset in geometry.morph_offsets(mesh, vertex) {
            places.entry(offset.morph).or_insert(rest)[corner] += offset.position;
        }
    }
    places
}
