use glam::Affine3A;

use super::{Shared, Transform};
use crate::{
    Error, Result,
    error::{ensure, quoted},
};

const MAX_BONES: usize = 65_535;
/// The palette pass walks from each joint to the root, so depth bounds its time.
const MAX_DEPTH: u32 = 1024;

/// A bone's place in its [`Skeleton`]. Parents come before their children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BoneId(pub(crate) u32);

impl BoneId {
    /// The bone's position in any list that has one entry for each bone.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Bone {
    pub name: String,
    pub parent: Option<BoneId>,
    pub rest: Transform,
}

/// A hierarchy of named bones with a rest pose. It may have several roots.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Skeleton(Shared<SkeletonData>);

struct SkeletonData {
    bones: Vec<Bone>,
    model_from_rest: Vec<Affine3A>,
}

impl Skeleton {
    /// Starts a skeleton with no bones.
    pub fn builder() -> SkeletonBuilder {
        SkeletonBuilder::default()
    }

    /// Every bone, parents first.
    pub fn bones(&self) -> impl ExactSizeIterator<Item = BoneId> + DoubleEndedIterator + use<> {
        (0..self.0.bones.len() as u32).map(BoneId)
    }

    /// The first bone with this name.
    pub fn bone(&self, name: &str) -> Result<BoneId> {
        let names = || self.0.bones.iter().map(|bone| bone.name.as_str());
        let found = names().position(|candidate| candidate == name);
        found.map(|index| BoneId(index as u32)).ok_or_else(|| Error::unknown("bone", name, names()))
    }

    /// A bone's name, which may be empty. `None` if the skeleton has no such bone.
    pub fn name(&self, bone: BoneId) -> Option<&str> {
        Some(&self.0.bones.get(bone.index())?.name)
    }

    /// A bone's parent. `None` for a root, or if the skeleton has no such bone.
    pub fn parent(&self, bone: BoneId) -> Option<BoneId> {
        self.0.bones.get(bone.index())?.parent
    }

    /// Where each bone is in the rest pose, in model space.
    pub fn rest_matrices(&self) -> &[Affine3A] {
        &self.0.model_from_rest
    }

    pub(crate) fn list(&self) -> &[Bone] {
        &self.0.bones
    }

    pub(crate) fn check(&self, bone: BoneId) -> Result<()> {
        let count = self.0.bones.len();
        ensure!(bone.index() < count, format_args!("bone {}", bone.0), "the skeleton has only {count} bones");
        Ok(())
    }

    /// Whether bones have the same names and parents, so that a [`BoneId`] means the same in both.
    pub(crate) fn same_hierarchy(&self, other: &Self) -> bool {
        let same = |(a, b): (&Bone, &Bone)| a.name == b.name && a.parent == b.parent;
        self == other || self.list().len() == other.list().len() && self.list().iter().zip(other.list()).all(same)
    }
}

/// Collects the bones of a [`Skeleton`].
#[derive(Clone, Debug, Default)]
pub struct SkeletonBuilder {
    bones: Vec<Bone>,
}

impl SkeletonBuilder {
    /// Adds a bone. `rest` is relative to its parent.
    pub fn bone(&mut self, name: impl Into<String>, parent: Option<BoneId>, rest: Transform) -> BoneId {
        self.bones.push(Bone { name: name.into(), parent, rest });
        BoneId(self.bones.len() as u32 - 1)
    }

    /// Checks the bones: from 1 to 65,535 of them, at most 1,024 deep, with finite transforms.
    pub fn build(mut self) -> Result<Skeleton> {
        let count = self.bones.len();
        ensure!((1..=MAX_BONES).contains(&count), "skeleton", "it has {count} bones; 1 to {MAX_BONES} are allowed");
        let mut model_from_rest: Vec<Affine3A> = Vec::with_capacity(count);
        let mut depths = Vec::with_capacity(count);
        for (index, bone) in self.bones.iter_mut().enumerate() {
            let element = || format!("bone {}", quoted(&bone.name));
            bone.rest = bone.rest.validated().map_err(|error| error.within(element()))?;
            let parent = bone.parent.map(BoneId::index);
            ensure!(parent.is_none_or(|parent| parent < index), element(), "its parent is not an earlier bone");
            let depth = parent.map_or(1, |parent| depths[parent] + 1);
            ensure!(depth <= MAX_DEPTH, element(), "the hierarchy is more than {MAX_DEPTH} bones deep");
            let matrix = parent.map_or(Affine3A::IDENTITY, |parent| model_from_rest[parent]) * bone.rest.matrix();
            ensure!(matrix.is_finite(), element(), "its transform and its parents' overflow together");
            depths.push(depth);
            model_from_rest.push(matrix);
        }
        Ok(Skeleton(Shared::new(SkeletonData { bones: self.bones, model_from_rest })))
    }
}
