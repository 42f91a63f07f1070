use glam::{Affine3A, Mat3A, Quat};

use super::blend_arc;
use crate::{
    Result,
    asset::{BoneId, Clip, Skeleton, Transform},
    error::{ensure, quoted},
};

/// A transform for each bone of a skeleton, relative to its parent.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    pub(crate) skeleton: Skeleton,
    pub(crate) locals: Vec<Transform>,
}

impl Pose {
    /// The skeleton's rest pose.
    pub fn rest(skeleton: &Skeleton) -> Self {
        Self { skeleton: skeleton.clone(), locals: skeleton.list().iter().map(|bone| bone.rest).collect() }
    }

    /// The skeleton that it poses.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// Each bone's transform relative to its parent, at [`BoneId::index`].
    pub fn locals(&self) -> &[Transform] {
        &self.locals
    }

    /// Sets a bone's transform relative to its parent.
    pub fn set(&mut self, bone: BoneId, local: Transform) -> Result<()> {
        self.skeleton.check(bone)?;
        let name = &self.skeleton.list()[bone.index()].name;
        self.locals[bone.index()] =
            local.validated().map_err(|error| error.within(format_args!("bone {}", quoted(name))))?;
        Ok(())
    }

    /// Where each bone is in model space, at [`BoneId::index`].
    pub fn model_matrices(&self) -> Vec<Affine3A> {
        let mut matrices: Vec<Affine3A> = Vec::with_capacity(self.locals.len());
        for (bone, local) in self.skeleton.list().iter().zip(&self.locals) {
            matrices.push(bone.parent.map_or(local.matrix(), |parent| matrices[parent.index()] * local.matrix()));
        }
        matrices
    }

    /// Sets a bone's position and rotation in model space, as IK or physics gives them. Its scale stays, and its
    /// children go with it, so place parents first.
    pub fn place(&mut self, bone: BoneId, model_from_bone: Affine3A) -> Result<()> {
        self.skeleton.check(bone)?;
        let name = quoted(&self.skeleton.list()[bone.index()].name);
        ensure!(model_from_bone.is_finite(), format_args!("bone {name}"), "{model_from_bone} is not finite");
        let parent_from_bone = self.model_from_parent(bone).inverse() * model_from_bone;
        self.set(bone, self.locals[bone.index()].moved_to(parent_from_bone))
    }

    pub(crate) fn model_from_parent(&self, bone: BoneId) -> Affine3A {
        self.skeleton.above(bone).fold(Affine3A::IDENTITY, |below, bone| self.locals[bone.index()].matrix() * below)
    }
}

impl Skeleton {
    /// From a bone's parent up to its root.
    pub(crate) fn above(&self, bone: BoneId) -> impl Iterator<Item = BoneId> {
        std::iter::successors(self.parent(bone), |&bone| self.parent(bone))
    }

    /// The bone, and the first bone of every branch that is neither above it nor below it.
    pub(crate) fn beside(&self, bone: BoneId) -> impl Iterator<Item = BoneId> {
        let above: Vec<_> = self.above(bone).collect();
        self.bones().filter(move |other| {
            !above.contains(other) && self.parent(*other).is_none_or(|parent| above.contains(&parent))
        })
    }
}

impl Clip {
    /// The pose at a time in seconds. Outside the clip, its nearest end holds.
    pub fn pose_at(&self, time: f32) -> Pose {
        let skeleton = self.skeleton();
        Pose { skeleton: skeleton.clone(), locals: skeleton.bones().map(|bone| self.local_at(bone, time)).collect() }
    }

    pub(crate) fn local_at(&self, bone: BoneId, time: f32) -> Transform {
        let rest = self.skeleton().list()[bone.index()].rest;
        let [translation, rotation, scale] = self.0.tracks(bone.index());
        Transform {
            translation: translation.as_ref().map_or(rest.translation, |track| track.value_at(time, false).truncate()),
            rotation: rotation.as_ref().map_or(rest.rotation, |track| Quat::from_vec4(track.value_at(time, true))),
            scale: scale.as_ref().map_or(rest.scale, |track| track.value_at(time, false).truncate()),
        }
    }
}

impl Transform {
    /// Takes a matrix's rotation and translation, and keeps its own scale, so that a mirrored axis stays the same one.
    pub(crate) fn moved_to(self, matrix: Affine3A) -> Self {
        let signs = self.scale.signum();
        let [x, y, z] = [0, 1, 2].map(|axis| matrix.matrix3.col(axis).normalize() * signs[axis]);
        let rotation = Quat::from_mat3a(&Mat3A::from_cols(x, y, z)).normalize();
        // A bone that is scaled to nothing has no axes to read.
        let rotation = if rotation.is_finite() { rotation } else { self.rotation };
        Self { translation: matrix.translation.into(), rotation, scale: self.scale }
    }

    pub(crate) fn mixed(self, other: Self, t: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, t),
            rotation: blend_arc(self.rotation, other.rotation, t),
            scale: self.scale.lerp(other.scale, t),
        }
    }
}
