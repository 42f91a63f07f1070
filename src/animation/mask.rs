use crate::{
    Result,
    asset::{BoneId, Shared, Skeleton},
    error::ensure,
};

/// How much a [`Playback`](crate::Playback) moves each bone, from 0 to 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BoneMask(pub(crate) Shared<MaskData>);

#[derive(Clone)]
pub(crate) struct MaskData {
    pub skeleton: Skeleton,
    pub weights: Vec<f32>,
}

impl BoneMask {
    /// A mask that lets no bone move.
    pub fn empty(skeleton: &Skeleton) -> Self {
        Self(Shared::new(MaskData { skeleton: skeleton.clone(), weights: vec![0.0; skeleton.list().len()] }))
    }

    /// Sets the weight of one bone.
    pub fn with_bone(mut self, bone: BoneId, weight: f32) -> Result<Self> {
        self.0.skeleton.check(bone)?;
        ensure!((0.0..=1.0).contains(&weight), "mask weight", "{weight} is not from 0 to 1");
        self.0.make_mut().weights[bone.index()] = weight;
        Ok(self)
    }

    /// Sets the weight of a bone and of everything below it.
    pub fn with_branch(self, root: BoneId, weight: f32) -> Result<Self> {
        let mut mask = self.with_bone(root, weight)?;
        let MaskData { skeleton, weights } = mask.0.make_mut();
        let mut inside = vec![false; weights.len()];
        for (index, bone) in skeleton.list().iter().enumerate() {
            inside[index] = index == root.index() || bone.parent.is_some_and(|parent| inside[parent.index()]);
            if inside[index] {
                weights[index] = weight;
            }
        }
        Ok(mask)
    }
}
