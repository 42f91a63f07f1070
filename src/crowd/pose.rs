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
        let character = self.character(id)?;
        Ok(character.animator.pose(character.look.skeleton(), self.now))
    }

    /// Where a bone is in the world now: the socket for an effect or a camera. Only its ancestors are sampled.
    pub fn bone_transform(&self, id: CharacterId, bone: BoneId) -> Result<Affine3A> {
        let character = self.character(id)?;
        let skeleton = character.look.skeleton();
        skeleton.check(bone)?;
        let chain = std::iter::successors(Some(bone), |&bone| skeleton.parent(bone));
        let local = |bone| character.animator.local(skeleton, bone, self.now).matrix();
        Ok(self.transform(id)? * chain.fold(Affine3A::IDENTITY, |below, bone| local(bone) * below))
    }

    /// Skins every worn part on the CPU.
    pub fn posed_parts(&self, id: CharacterId) -> Result<Vec<PosedPart>> {
        let (character, bones) = (self.character(id)?, self.pose(id)?.model_matrices());
        let pose = |part: &Part| {
            let skin = part.skin();
            let weight = |(morph, name)| {
                character.look.morph(name).unwrap_or_else(|| character.animator.morph_weight(skin, morph, self.now))
            };
            let weights: Vec<f32> = part.mesh().morph_names().enumerate().map(weight).collect();
            PosedPart { part: part.clone(), positions: skin.posed_positions(&bones, &weights) }
        };
        Ok(character.look.parts().map(pose).collect::<Vec<_>>())
    }
}

impl crate::asset::SkinData {
    pub(crate) fn posed_positions(&self, model_from_bone: &[Affine3A], morph_weights: &[f32]) -> Vec<Vec3> {
        let mesh = &self.mesh.0;
        let palette = self.palette(model_from_bone);
        let pose = |(vertex, &rest): (usize, &Vec3)| {
            let offsets = mesh
                .morphs
                .iter()
                .zip(morph_weights)
                .map(|(morph, weight)| morph.positions[vertex] * morph.applied(*weight));
            let morphed = rest + offsets.sum::<Vec3>();
            let influences = mesh.influences(vertex).iter();
            influences.map(|one| palette[usize::from(one.joint)].transform_point3(morphed) * one.weight).sum()
        };
        mesh.positions.iter().enumerate().map(pose).collect()
    }
}
