use glam::{Affine3A, Quat};

use super::short_arc;
use crate::{
    Result,
    asset::{BoneId, Clip, Skeleton, Transform},
    error::quoted,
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
    pub(crate) fn mixed(self, other: Self, t: f32) -> Self {
        Self {
            translation: self.translation.lerp(other.translation, t),
            rotation: short_arc(self.rotation, other.rotation, t),
            scale: self.scale.lerp(other.scale, t),
        }
    }
}
