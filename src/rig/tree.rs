//! Questions about a skeleton's hierarchy.

use glam::Vec3;

use crate::asset::{BoneId, Bounds, Skeleton};

/// From the bone's parent up to its root.
pub(super) fn ancestors(skeleton: &Skeleton, bone: BoneId) -> impl Iterator<Item = BoneId> {
    std::iter::successors(skeleton.parent(bone), |&bone| skeleton.parent(bone))
}

pub(super) fn is_below(skeleton: &Skeleton, bone: BoneId, ancestor: BoneId) -> bool {
    ancestors(skeleton, bone).find(|&above| above <= ancestor) == Some(ancestor)
}

/// The lowest bone above both.
pub(super) fn common_ancestor(skeleton: &Skeleton, a: BoneId, b: BoneId) -> Option<BoneId> {
    ancestors(skeleton, a).find(|&above| is_below(skeleton, b, above))
}

/// The bones after `top` as far as `bottom`, parents first. Empty unless `bottom` is below `top`.
pub(super) fn path(skeleton: &Skeleton, top: BoneId, bottom: BoneId) -> Vec<BoneId> {
    if !is_below(skeleton, bottom, top) {
        return Vec::new();
    }
    let mut bones: Vec<_> = [bottom].into_iter().chain(ancestors(skeleton, bottom)).take_while(|&b| b != top).collect();
    bones.reverse();
    bones
}

pub(super) fn children(skeleton: &Skeleton, bone: BoneId) -> impl Iterator<Item = BoneId> {
    skeleton.bones().skip(bone.index()).filter(move |&child| skeleton.parent(child) == Some(bone))
}

/// For each bone, how many bones its longest branch has, itself included.
pub(super) fn heights(skeleton: &Skeleton) -> Vec<usize> {
    let mut heights = vec![1; skeleton.list().len()];
    for bone in skeleton.bones().rev() {
        if let Some(parent) = skeleton.parent(bone) {
            heights[parent.index()] = heights[parent.index()].max(heights[bone.index()] + 1);
        }
    }
    heights
}

pub(super) fn rest_position(skeleton: &Skeleton, bone: BoneId) -> Vec3 {
    skeleton.rest_matrices()[bone.index()].translation.into()
}

/// The diagonal of the box of its bones at rest.
pub(super) fn size(skeleton: &Skeleton) -> f32 {
    Bounds::of(skeleton.rest_matrices().iter().map(|matrix| matrix.translation.into())).size().length()
}

pub(super) fn name(skeleton: &Skeleton, bone: BoneId) -> &str {
    skeleton.name(bone).unwrap_or_default()
}
