//! A pose is made in four stages, in the same order here as on the GPU.
//!
//! | Stage | Work | On the GPU |
//! | --- | --- | --- |
//! | 1. Local pose | Samples and blends the playbacks | `shaders/passes/posing/local.glsl` |
//! | 2. Model space | Multiplies each bone by its ancestors | `shaders/passes/posing/model_space.glsl` |
//! | 3. Modifiers | The crowd's, on bones. Here, the look's morph weights, and binary morphs | `shaders/passes/posing/modify.comp`, `morph_weights.glsl` |
//! | 4. Palette | Makes a matrix for each joint of a skin | `shaders/passes/posing/palette.comp` |

use glam::{Affine3A, Vec3};

use super::{Animator, Fixed, Pose, dual_quaternion};
use crate::asset::{BoneId, Skeleton, Skin, SkinData};

/// Poses one character at one moment.
pub(crate) struct PoseStages<'a> {
    pub animator: &'a Animator,
    pub skeleton: &'a Skeleton,
    /// The weights that its look sets, by morph name.
    pub morph_overrides: &'a [(String, f32)],
    pub time: Fixed,
}

impl PoseStages<'_> {
    /// Stage 1 for every bone.
    pub fn local_pose(&self) -> Pose {
        self.animator.pose(self.skeleton, self.time)
    }

    /// Stages 1 and 3 for the morphs of a skin.
    fn morph_weights(&self, skin: &Skin) -> Vec<f32> {
        let local = (0..skin.mesh.0.morphs.len()).map(|morph| self.animator.morph_weight(skin, morph, self.time));
        modify_morph_weights(skin, local, self.morph_overrides)
    }

    /// Up to stage 2 for one bone. Only its ancestors are sampled.
    pub fn model_from_bone(&self, bone: BoneId) -> Affine3A {
        let local = |bone| self.animator.local(self.skeleton, bone, self.time).matrix();
        self.skeleton.above(bone).fold(local(bone), |below, above| local(above) * below)
    }

    /// Stage 4, and the vertices that it moves.
    pub fn positions(&self, skin: &Skin, model_space: &[Affine3A], keeps_volume: bool) -> Vec<Vec3> {
        skinned(skin, &self.morph_weights(skin), &skin.palette(model_space), keeps_volume)
    }
}

impl SkinData {
    /// The vertices for bones that are already in model space, with each morph at its default weight.
    pub(crate) fn default_positions(&self, model_space: &[Affine3A]) -> Vec<Vec3> {
        let weights = modify_morph_weights(self, self.default_morph_weights.iter().copied(), &[]);
        skinned(self, &weights, &self.palette(model_space), false)
    }
}

/// Stage 3.
fn modify_morph_weights(skin: &SkinData, local: impl Iterator<Item = f32>, overrides: &[(String, f32)]) -> Vec<f32> {
    let modified = skin.mesh.0.morphs.iter().zip(local).map(|(morph, local)| {
        let overridden = overrides.iter().find(|(name, _)| *name == morph.name);
        morph.applied(overridden.map_or(local, |(_, weight)| *weight))
    });
    modified.collect()
}

fn skinned(skin: &SkinData, morph_weights: &[f32], palette: &[Affine3A], keeps_volume: bool) -> Vec<Vec3> {
    let mesh = &skin.mesh.0;
    let position = |(vertex, &rest): (usize, &Vec3)| {
        let offsets = mesh.morph_offsets.of(vertex).iter().map(|one| one.position * morph_weights[one.morph as usize]);
        let morphed = rest + offsets.sum::<Vec3>();
        let joints = mesh.influences(vertex).iter().map(|one| (palette[usize::from(one.joint)], one.weight));
        match keeps_volume {
            true => dual_quaternion::blend(joints).transform_point3(morphed),
            false => joints.map(|(joint, weight)| joint.transform_point3(morphed) * weight).sum(),
        }
    };
    mesh.positions.iter().enumerate().map(position).collect()
}
