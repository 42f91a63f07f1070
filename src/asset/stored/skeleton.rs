use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::table::at;
use crate::{
    Result,
    asset::{BindPose, BoneId, Skeleton, Transform},
    error::ensure,
};

/// As many as glTF import offers, with room to spare.
const MAX_MESH_SPACES: usize = 16;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredSkeleton {
    bones: Vec<StoredBone>,
    roles: Vec<(String, usize)>,
    bind_pose: Option<StoredBindPose>,
}

#[derive(Serialize, Deserialize)]
struct StoredBone {
    name: String,
    parent: Option<usize>,
    translation: Vec3,
    rotation: Quat,
    scale: Vec3,
}

#[derive(Serialize, Deserialize)]
struct StoredBindPose {
    mesh_from_bone: Vec<Option<Affine3A>>,
    model_from_mesh: Vec<Affine3A>,
}

pub(super) fn bone_at(skeleton: &Skeleton, place: usize) -> Result<BoneId> {
    Ok(at(skeleton.list(), place, "bone")?.id)
}

impl StoredSkeleton {
    pub fn of(skeleton: &Skeleton) -> Self {
        let bones = skeleton.list().iter().map(|bone| {
            let Transform { translation, rotation, scale } = bone.rest;
            StoredBone { name: bone.name.clone(), parent: bone.parent.map(BoneId::index), translation, rotation, scale }
        });
        let hints = skeleton.hints().clone();
        Self {
            bones: bones.collect(),
            roles: hints.roles.into_iter().map(|(role, bone)| (role, bone.index())).collect(),
            bind_pose: (hints.bind_pose)
                .map(|BindPose { mesh_from_bone, model_from_mesh }| StoredBindPose { mesh_from_bone, model_from_mesh }),
        }
    }

    pub fn restore(self) -> Result<Skeleton> {
        let (mut builder, mut ids) = (Skeleton::builder(), Vec::new());
        for StoredBone { name, parent, translation, rotation, scale } in self.bones {
            let parent = parent.map(|parent| at(&ids, parent, "parent bone").copied()).transpose()?;
            ids.push(builder.bone(name, parent, Transform { translation, rotation, scale }));
        }
        for (role, bone) in self.roles {
            builder.hints.roles.push((role, *at(&ids, bone, "bone")?));
        }
        if let Some(StoredBindPose { mesh_from_bone, model_from_mesh }) = self.bind_pose {
            let fits = mesh_from_bone.len() == ids.len() && model_from_mesh.len() <= MAX_MESH_SPACES;
            ensure!(fits, "bind pose", "it does not fit the skeleton");
            builder.hints.bind_pose = Some(BindPose { mesh_from_bone, model_from_mesh });
        }
        builder.build()
    }
}
