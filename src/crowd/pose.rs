//! A character's present pose, worked out on the CPU when asked. Nothing here waits for the GPU.

use glam::{Affine3A, Vec3};

use super::{CharacterId, Crowd};
use crate::{
    Result,
    animation::Pose,
    asset::{BoneId, Part},
};

/// A worn part after morphs and skinning.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PosedPart {
    /// The part.
    pub part: Part,
    /// In model space, one for each vertex of [`Part::mesh`].
    pub positions: Vec<Vec3>,
}

impl Crowd {
    /// A character's pose now, with every layer and fade applied.
    pub fn pose(&self, id: CharacterId) -> Result<Pose> {
        Ok(self.character(id)?.pose_stages(self.now).local_pose())
    }

    /// Where a bone is in the world now: the socket for an effect or a camera. Only its ancestors are sampled.
    pub fn bone_transform(&self, id: CharacterId, bone: BoneId) -> Result<Affine3A> {
        let stages = self.character(id)?.pose_stages(self.now);
        stages.skeleton.check(bone)?;
        Ok(self.transform(id)? * stages.model_from_bone(bone))
    }

    /// Skins every worn part on the CPU.
    pub fn posed_parts(&self, id: CharacterId) -> Result<Vec<PosedPart>> {
        let character = self.character(id)?;
        let stages = character.pose_stages(self.now);
        let bones = stages.model_space();
        let posed = |part: &Part| PosedPart { part: part.clone(), positions: stages.positions(part.skin(), &bones) };
        Ok(character.look.parts().map(posed).collect())
    }
}
