//! A character's present pose, worked out on the CPU when asked. Nothing here waits for the GPU.

use glam::{Affine3A, Vec3};

use super::{Character, CharacterId, Crowd};
use crate::{
    Result,
    animation::{Animator, Layer, Pose},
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
    /// A character's pose now, with every layer, fade and modifier applied.
    pub fn pose(&self, id: CharacterId) -> Result<Pose> {
        self.pose_at(id, self.now, None)
    }

    /// The pose that the layers below this one make, with no modifier. [`Layer::GET_UP`] is above all of yours.
    pub fn pose_below(&self, id: CharacterId, layer: Layer) -> Result<Pose> {
        let Character { animator, look, .. } = self.character(id)?;
        let entries = animator.entries[..animator.range(layer).start].to_vec();
        Ok(Animator { entries }.pose(look.skeleton(), self.now))
    }

    /// Where a bone is in the world now: the socket for an effect or a camera. Unless the character has modifiers,
    /// only the bone's ancestors are sampled.
    pub fn bone_transform(&self, id: CharacterId, bone: BoneId) -> Result<Affine3A> {
        self.look(id)?.skeleton().check(bone)?;
        Ok(self.world_transform(id)? * self.bone_at(id, bone, self.now, false)?)
    }

    /// Skins every worn part on the CPU.
    pub fn posed_parts(&self, id: CharacterId) -> Result<Vec<PosedPart>> {
        let (character, (_, bones)) = (self.character(id)?, self.bones_at(id, self.now, false)?);
        let posed = |part: &Part| {
            let (stages, skin) = (character.pose_stages(self.now), part.skin());
            PosedPart {
                part: part.clone(),
                positions: stages.positions(skin, &bones, character.look.keeps_volume(skin)),
            }
        };
        Ok(character.look.parts().map(posed).collect())
    }
}
