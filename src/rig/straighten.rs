//! Stands a humanoid up straight, when all that is known of it is a frame of animation. Clip files are often so.
//!
//! Riggers line a trunk's bones up with one another, so each is turned to the nearest whole quarter turns from its
//! parent. The arms are left, since a [`TPose`](super::t_pose::TPose) needs only their shape.

use glam::{Affine3A, Mat3, Mat3A, Quat, Vec3};

use super::{
    HumanBone,
    aim::{aim, roll},
    axes::Axes,
    bone_map::BoneMap,
    human_bone::Side,
    tree::{children, path, rest_position},
};
use crate::{
    Pose,
    asset::{BoneId, Skeleton},
};

/// The cosines of 30 and 20 degrees.
const SNAP: f32 = 0.866;
const UPRIGHT: f32 = 0.94;
/// The sine of the least bend that shows which way a knee hinges.
const CLEAR_BEND: f32 = 0.3;
/// How steeply a flat foot may run down from the ankle to the toes, as sines.
const FOOT_SLOPES: (f32, f32) = (0.25, 0.7);
/// The height of an ankle with no toes to go by, as a share of the leg.
const ANKLE_HEIGHT: f32 = 0.09;

/// `None` if the result would not be upright, which means that its bones follow no such rule.
pub(super) fn straightened(skeleton: &Skeleton, map: &BoneMap) -> Option<Skeleton> {
    let (hips, head) = (map[HumanBone::Hips]?, map[HumanBone::Head].or(map[HumanBone::Neck])?);
    let thighs = [map[Side::Left.leg()[0]]?, map[Side::Right.leg()[0]]?];
    let axes = standing_axes(Axes::measure(skeleton, map)?, rest_position(skeleton, hips));
    let (trunk, mut pose) = (path(skeleton, hips, head), Pose::rest(skeleton));
    let pelvis = thighs.into_iter().filter_map(|thigh| skeleton.parent(thigh)).flat_map(|to| path(skeleton, hips, to));
    let hands = Side::BOTH.into_iter().filter_map(|side| map[side.arm()[3]]);
    for bone in trunk.iter().copied().chain(pelvis).chain(hands) {
        let local = &mut pose.locals[bone.index()];
        local.rotation = quarter_turns(local.rotation);
    }

    let ([left, right], hips_frame) = (thighs.map(|thigh| place(&pose, thigh)), pose.model_matrices()[hips.index()]);
    let rising = (place(&pose, head) - left.midpoint(right)).try_normalize()?;
    let own_axes = Vec3::AXES.map(|axis| hips_frame.transform_vector3(axis).normalize_or_zero());
    let up = own_axes.into_iter().flat_map(|axis| [axis, -axis]).find(|axis| axis.dot(rising) > SNAP).unwrap_or(rising);
    let basis = |left: Vec3, up: Vec3| Mat3::from_cols(left, up, left.cross(up));
    let own = basis((left - right).reject_from_normalized(up).try_normalize()?, up);
    turn(&mut pose, hips, Quat::from_mat3(&(basis(axes.left, axes.up) * own.transpose())).normalize());
    let mut steps = trunk.windows(2).filter_map(|pair| direction(&pose, pair[0], pair[1]));
    if !steps.all(|step| step.dot(axes.up) > UPRIGHT) {
        return None;
    }

    let slope = foot_slope(skeleton, map, axes.up);
    let mut sole = f32::INFINITY;
    for side in Side::BOTH {
        sole = sole.min(straighten_leg(&mut pose, map, side, axes, slope)?);
    }
    let between = place(&pose, thighs[0]).midpoint(place(&pose, thighs[1])).reject_from_normalized(axes.up);
    change(&mut pose, hips, |matrix| Affine3A::from_translation(-between - axes.up * sole) * matrix);
    let mut builder = skeleton.to_builder();
    builder.bones.iter_mut().zip(pose.locals).for_each(|(bone, local)| bone.rest = local);
    builder.build().ok()
}

/// A frame may lean, turn or lie down, but the file was made along its axes, and most likely along glTF's.
fn standing_axes(posed: Axes, hips: Vec3) -> Axes {
    let up = Some(nearest_axis(posed.up)).filter(|up| hips.dot(*up) > 2.0 * hips.y.abs()).unwrap_or(Vec3::Y);
    let left = nearest_axis((posed.left * Vec3::new(2.0, 1.0, 1.0)).reject_from_normalized(up));
    Axes { left, up, forward: left.cross(up) * posed.left.cross(posed.up).dot(posed.forward).signum() }
}

/// That of the lower foot, which is the likelier to be flat.
fn foot_slope(skeleton: &Skeleton, map: &BoneMap, up: Vec3) -> Option<f32> {
    let ends = |side: Side| Some([map[side.leg()[2]]?, map[side.leg()[3]]?].map(|bone| rest_position(skeleton, bone)));
    let [ankle, toes] = Side::BOTH.into_iter().filter_map(ends).min_by(|a, b| a[0].dot(up).total_cmp(&b[0].dot(up)))?;
    Some((ankle - toes).try_normalize()?.dot(up).clamp(FOOT_SLOPES.0, FOOT_SLOPES.1))
}

/// Returns the height of the sole.
fn straighten_leg(pose: &mut Pose, map: &BoneMap, side: Side, axes: Axes, slope: Option<f32>) -> Option<f32> {
    let ([thigh, shin, foot, toes], down) = (side.leg().map(|role| map[role]), -axes.up);
    let (thigh, shin, foot) = (thigh?, shin?, foot?);
    point(pose, thigh, shin, down);
    let bend = direction(pose, shin, foot)?.reject_from_normalized(down);
    if bend.length() > CLEAR_BEND {
        turn(pose, thigh, Quat::from_axis_angle(down, roll(bend, -axes.forward, down)));
    }
    point(pose, shin, foot, down);
    let (Some(toes), Some(slope)) = (toes, slope) else {
        return Some(place(pose, foot).dot(axes.up) - ANKLE_HEIGHT * place(pose, thigh).distance(place(pose, foot)));
    };
    let flat = axes.forward * (1.0 - slope * slope).sqrt() + down * slope;
    point(pose, foot, toes, flat);
    children(&pose.skeleton, toes).chain([toes]).map(|bone| place(pose, bone).dot(axes.up)).reduce(f32::min)
}

fn nearest_axis(direction: Vec3) -> Vec3 {
    let axis = direction.abs().max_position();
    Vec3::AXES[axis] * direction[axis].signum()
}

fn quarter_turns(rotation: Quat) -> Quat {
    let y = nearest_axis(rotation * Vec3::Y);
    let x = nearest_axis((rotation * Vec3::X).reject_from_normalized(y));
    Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y)))
}

fn place(pose: &Pose, bone: BoneId) -> Vec3 {
    pose.model_matrices()[bone.index()].translation.into()
}

fn direction(pose: &Pose, from: BoneId, to: BoneId) -> Option<Vec3> {
    (place(pose, to) - place(pose, from)).try_normalize()
}

fn point(pose: &mut Pose, bone: BoneId, tip: BoneId, along: Vec3) {
    let rotation = aim(Quat::IDENTITY, direction(pose, bone, tip), along);
    turn(pose, bone, rotation);
}

/// About the bone's own origin, in model axes.
fn turn(pose: &mut Pose, bone: BoneId, rotation: Quat) {
    change(pose, bone, |matrix| Affine3A { matrix3: Mat3A::from_quat(rotation) * matrix.matrix3, ..matrix });
}

fn change(pose: &mut Pose, bone: BoneId, new_from_old: impl Fn(Affine3A) -> Affine3A) {
    let matrices = pose.model_matrices();
    let parent = pose.skeleton.parent(bone).map_or(Affine3A::IDENTITY, |parent| matrices[parent.index()]);
    let local = &mut pose.locals[bone.index()];
    *local = local.moved_to(parent.inverse() * new_from_old(matrices[bone.index()]));
}
