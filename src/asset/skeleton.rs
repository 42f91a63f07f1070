use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::OnceLock,
};

use glam::Affine3A;

use super::{Bounds, Shared, Transform};
use crate::{
    Error, Result,
    error::{ensure, quoted},
};

const MAX_BONES: usize = 65_535;
/// The palette pass walks from each joint to the root, so depth bounds its time.
const MAX_DEPTH: u32 = 1024;

/// A bone's place in its [`Skeleton`]. Parents come before their children.
///
/// Another skeleton refuses it, unless that has a bone of the same name in the same place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BoneId {
    index: u32,
    name_hash: u32,
}

impl BoneId {
    fn new(index: usize, name: &str) -> Self {
        Self { index: index as u32, name_hash: BuildHasherDefault::<DefaultHasher>::new().hash_one(name) as u32 }
    }

    /// The bone's position in any list that has one entry for each bone.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Bone {
    pub id: BoneId,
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
    hints: RigHints,
    /// The parts of the first model that was made with it.
    part_boxes: OnceLock<Vec<PartBoxes>>,
}

/// What a file says about its skeleton besides the nodes.
#[derive(Clone, Debug, Default)]
pub(crate) struct RigHints {
    /// A VRM's humanoid map, in the names of `HumanBone`.
    pub roles: Vec<(String, BoneId)>,
    /// Only if the nodes are in another pose than the one that the skin was bound in.
    pub bind_pose: Option<BindPose>,
}

#[derive(Clone, Debug)]
pub(crate) struct BindPose {
    /// For each bone that is a joint.
    pub mesh_from_bone: Vec<Option<Affine3A>>,
    /// glTF does not say where the mesh's space is. These are the places that exporters use, likeliest first.
    pub model_from_mesh: Vec<Affine3A>,
}

/// A part's shape without its mesh: for each joint, its bone, its `bone_from_mesh` and the box of its vertices.
pub(crate) struct PartBoxes {
    pub is_rigid: bool,
    pub boxes: Vec<(BoneId, Affine3A, Bounds)>,
}

impl Skeleton {
    /// Starts a skeleton with no bones.
    pub fn builder() -> SkeletonBuilder {
        SkeletonBuilder::default()
    }

    /// Every bone, parents first.
    pub fn bones(&self) -> impl ExactSizeIterator<Item = BoneId> + DoubleEndedIterator + use<> {
        let skeleton = self.clone();
        (0..self.0.bones.len()).map(move |index| skeleton.0.bones[index].id)
    }

    /// The first bone with this name.
    pub fn bone(&self, name: &str) -> Result<BoneId> {
        let names = || self.0.bones.iter().map(|bone| bone.name.as_str());
        let found = names().position(|candidate| candidate == name);
        found.map(|index| self.0.bones[index].id).ok_or_else(|| Error::unknown("bone", name, names()))
    }

    /// A bone's name, which may be empty. `None` if the skeleton has no such bone.
    pub fn name(&self, bone: BoneId) -> Option<&str> {
        Some(&self.find(bone)?.name)
    }

    /// A bone's parent. `None` for a root, or if the skeleton has no such bone.
    pub fn parent(&self, bone: BoneId) -> Option<BoneId> {
        self.find(bone)?.parent
    }

    /// Where each bone is in the rest pose, in model space.
    pub fn rest_matrices(&self) -> &[Affine3A] {
        &self.0.model_from_rest
    }

    /// For each bone, whether it is one of these or above one.
    pub(crate) fn with_ancestors(&self, bones: impl Iterator<Item = usize>) -> Vec<bool> {
        let mut is_included = vec![false; self.list().len()];
        bones.for_each(|bone| is_included[bone] = true);
        for (index, bone) in self.list().iter().enumerate().rev() {
            if let Some(parent) = bone.parent {
                is_included[parent.index()] |= is_included[index];
            }
        }
        is_included
    }

    pub(crate) fn list(&self) -> &[Bone] {
        &self.0.bones
    }

    pub(crate) fn hints(&self) -> &RigHints {
        &self.0.hints
    }

    pub(crate) fn part_boxes(&self) -> &OnceLock<Vec<PartBoxes>> {
        &self.0.part_boxes
    }

    /// Starts a skeleton with the same bones, so that a [`BoneId`] means the same in both.
    pub(crate) fn to_builder(&self) -> SkeletonBuilder {
        SkeletonBuilder { bones: self.0.bones.clone(), hints: RigHints::default() }
    }

    pub(crate) fn first_bone(&self) -> BoneId {
        self.0.bones[0].id
    }

    pub(crate) fn check(&self, bone: BoneId) -> Result<()> {
        ensure!(self.find(bone).is_some(), format_args!("bone {}", bone.index), "it belongs to another skeleton");
        Ok(())
    }

    fn find(&self, id: BoneId) -> Option<&Bone> {
        self.0.bones.get(id.index()).filter(|bone| bone.id == id)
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
    pub(crate) bones: Vec<Bone>,
    pub(crate) hints: RigHints,
}

impl SkeletonBuilder {
    /// Adds a bone. `rest` is relative to its parent.
    pub fn bone(&mut self, name: impl Into<String>, parent: Option<BoneId>, rest: Transform) -> BoneId {
        let name = name.into();
        let id = BoneId::new(self.bones.len(), &name);
        self.bones.push(Bone { id, name, parent, rest });
        id
    }

    /// Checks the bones: from 1 to 65,535 of them, at most 1,024 deep, with finite transforms.
    pub fn build(mut self) -> Result<Skeleton> {
        let count = self.bones.len();
        ensure!((1..=MAX_BONES).contains(&count), "skeleton", "it has {count} bones; 1 to {MAX_BONES} are allowed");
        let mut model_from_rest: Vec<Affine3A> = Vec::with_capacity(count);
        let mut depths = Vec::with_capacity(count);
        let ids: Vec<_> = self.bones.iter().map(|bone| bone.id).collect();
        for (index, bone) in self.bones.iter_mut().enumerate() {
            let element = || format!("bone {}", quoted(&bone.name));
            bone.rest = bone.rest.validated().map_err(|error| error.within(element()))?;
            let parent = bone.parent.map(BoneId::index);
            let is_earlier = |parent: BoneId| ids[..index].get(parent.index()) == Some(&parent);
            ensure!(bone.parent.is_none_or(is_earlier), element(), "its parent is not an earlier bone");
            let depth = parent.map_or(1, |parent| depths[parent] + 1);
            ensure!(depth <= MAX_DEPTH, element(), "the hierarchy is more than {MAX_DEPTH} bones deep");
            let matrix = parent.map_or(Affine3A::IDENTITY, |parent| model_from_rest[parent]) * bone.rest.matrix();
            ensure!(matrix.is_finite(), element(), "its transform and its parents' overflow together");
            depths.push(depth);
            model_from_rest.push(matrix);
        }
        Ok(Skeleton(Shared::new(SkeletonData {
            bones: self.bones,
            model_from_rest,
            hints: self.hints,
            part_boxes: OnceLock::new(),
        })))
    }
}
