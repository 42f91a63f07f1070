//! The pose that a humanoid was modelled in. It is the rest pose, unless the file's nodes hold a frame of animation.

use glam::{Affine3A, Vec3};

use super::{HumanBone, axes::Axes, bone_map::BoneMap, human_bone::Side, tree::rest_position};
use crate::asset::{BindPose, Skeleton, largest_scale};

/// As shares of a limb's length: how far the bind pose may change it, and how lopsided a modeller's pose may be.
const STRETCH: f32 = 0.15;
const LOPSIDED: f32 = 0.05;

/// The skeleton at rest in its bind pose, in each place where the mesh's space may be, likeliest first.
pub(super) fn bind_poses(skeleton: &Skeleton) -> Vec<Skeleton> {
    let Some(bind) = &skeleton.hints().bind_pose else { return Vec::new() };
    let Some((rest, bound)) =
        skeleton.rest_matrices().iter().zip(&bind.mesh_from_bone).find_map(|(rest, bound)| Some((*rest, (*bound)?)))
    else {
        return Vec::new();
    };
    let scale = |place: &Affine3A| largest_scale(&rest.matrix3) / largest_scale(&(*place * bound).matrix3);
    let mut places = bind.model_from_mesh.clone();
    places.sort_by_key(|place| (scale(place) - 1.0).abs() > 0.01);
    let placed = |place: &Affine3A| posed(skeleton, bind, Affine3A::from_scale(Vec3::splat(scale(place))) * *place);
    places.iter().filter_map(placed).collect()
}

/// The bind pose if that is a standing figure of the same build, and otherwise the skeleton itself.
pub(super) fn neutral_pose(skeleton: &Skeleton, map: &BoneMap) -> Skeleton {
    let chosen = || {
        let (axes, limbs) = (Axes::measure(skeleton, map)?, limb_lengths(skeleton, map)?);
        let is_alike = |own: [f32; 4]| own.iter().zip(limbs).all(|(own, rest)| (own - rest).abs() < STRETCH * rest);
        let most_lopsided = lopsidedness(skeleton, map)?.max(LOPSIDED);
        let fit = |pose: Skeleton| {
            let own = Axes::measure(&pose, map).filter(|own| own.up == Vec3::Y || own.up == axes.up)?;
            let is_sound = is_alike(limb_lengths(&pose, map)?) && lopsidedness(&pose, map)? <= most_lopsided;
            is_sound.then_some((own.up != Vec3::Y, own.forward.dot(axes.forward) < 0.0, own.up, pose))
        };
        let (.., up, pose) = bind_poses(skeleton).into_iter().filter_map(fit).min_by_key(|fit| (fit.0, fit.1))?;
        grounded(&pose, skeleton, map, up, limbs[2])
    };
    chosen().unwrap_or_else(|| skeleton.clone())
}

/// Whether the left and right limbs are in different poses, as they are in nearly any frame of animation.
pub(super) fn is_posed(skeleton: &Skeleton, map: &BoneMap) -> bool {
    lopsidedness(skeleton, map).is_some_and(|share| share > LOPSIDED)
}

/// A bone that is no joint keeps its place on its parent.
fn posed(skeleton: &Skeleton, bind: &BindPose, model_from_mesh: Affine3A) -> Option<Skeleton> {
    let (mut builder, mut matrices) = (skeleton.to_builder(), Vec::<Affine3A>::new());
    for ((bone, bound), rest) in builder.bones.iter_mut().zip(&bind.mesh_from_bone).zip(skeleton.rest_matrices()) {
        let parent = bone.parent.map_or(Affine3A::IDENTITY, |parent| matrices[parent.index()]);
        if let Some(bound) = bound.map(|bound| model_from_mesh * bound) {
            if bound.matrix3.determinant().signum() != rest.matrix3.determinant().signum() {
                return None;
            }
            bone.rest = bone.rest.moved_to(parent.inverse() * bound);
        }
        matrices.push(parent * bone.rest.matrix());
    }
    builder.build().ok()
}

/// Quantizing moves the mesh's origin. If the feet are not on the ground, they go where the lower one is at rest.
fn grounded(pose: &Skeleton, rest: &Skeleton, map: &BoneMap, up: Vec3, thigh: f32) -> Option<Skeleton> {
    let lowest = |skeleton: &Skeleton| {
        let bones = Side::BOTH.into_iter().flat_map(Side::leg).filter_map(|role| map[role]);
        bones.map(|bone| rest_position(skeleton, bone).dot(up)).fold(f32::INFINITY, f32::min)
    };
    if (-0.1 * thigh..0.5 * thigh).contains(&lowest(pose)) {
        return Some(pose.clone());
    }
    let hips = rest_position(pose, map[HumanBone::Hips]?);
    let shift = up * (lowest(rest) - lowest(pose)) - hips.reject_from_normalized(up);
    let mut bind = rest.hints().bind_pose.clone()?;
    bind.mesh_from_bone.iter_mut().zip(pose.rest_matrices()).for_each(|(bound, own)| *bound = bound.and(Some(*own)));
    posed(rest, &bind, Affine3A::from_translation(shift))
}

/// Of the two upper arms, then the two thighs.
fn limb_lengths(skeleton: &Skeleton, map: &BoneMap) -> Option<[f32; 4]> {
    let length =
        |[a, b]: [HumanBone; 2]| Some(rest_position(skeleton, map[a]?).distance(rest_position(skeleton, map[b]?)));
    let [[a, b], [c, d]] = [
        Side::BOTH.map(|side| length([side.arm()[1], side.arm()[2]])),
        Side::BOTH.map(|side| length([side.leg()[0], side.leg()[1]])),
    ];
    Some([a?, b?, c?, d?])
}

/// How far the right limbs are from the mirror image of the left, in thighs.
fn lopsidedness(skeleton: &Skeleton, map: &BoneMap) -> Option<f32> {
    let (left, thigh) = (Axes::measure(skeleton, map)?.left, limb_lengths(skeleton, map)?[2]);
    let hips = rest_position(skeleton, map[HumanBone::Hips]?);
    let [lefts, rights] = Side::BOTH.map(|side| side.arm().into_iter().chain(side.leg()));
    let apart = |(own, other): (HumanBone, HumanBone)| {
        let [own, other] = [map[own]?, map[other]?].map(|bone| rest_position(skeleton, bone) - hips);
        Some(own.reflect(left).distance(other) / thigh)
    };
    lefts.zip(rights).filter_map(apart).reduce(f32::max)
}
