//! The blend from where a body lay into its get-up clip.
//!
//! It is an offset from the clip that fades away. A cross-fade from the stored pose would find the short arc anew in
//! each frame, and a bone that the clip carries past half a turn from where it lay would flip to the other way round.

use glam::{Affine3A, Quat, Vec3, Vec3Swizzles};

use super::torso::Torso;
use crate::{
    Result,
    animation::Pose,
    asset::{Clip, Keys, Transform},
    crowd::Ground,
};

/// In radians. A blend that strays less than this from the clip's heading is left alone.
const MAX_STRAY: f32 = 0.1;
const STEERING_KEYS: usize = 11;

/// The additive pose that makes `first` into `lying`, once the character's root has moved.
pub(super) fn offset(mut lying: Pose, first: &Pose, torso: &Torso, new_from_old: Affine3A) -> Result<Pose> {
    let (skeleton, old) = (first.skeleton(), lying.model_matrices());
    // The bones above the hips take the clip's values, or else the hips would swing round a turning parent.
    for bone in skeleton.above(torso.hips) {
        let local = &mut lying.locals[bone.index()];
        *local = Transform { scale: local.scale, ..first.locals[bone.index()] };
    }
    skeleton.beside(torso.hips).try_for_each(|bone| lying.place(bone, new_from_old * old[bone.index()]))?;
    for ((local, first), bone) in lying.locals.iter_mut().zip(&first.locals).zip(skeleton.list()) {
        *local = Transform {
            translation: bone.rest.translation + (local.translation - first.translation),
            rotation: (bone.rest.rotation * first.rotation.conjugate() * local.rotation).normalize(),
            scale: bone.rest.scale + (local.scale - first.scale),
        };
    }
    Ok(lying)
}

/// An additive clip for the hips that keeps the blend on the clip's heading, and out of the ground. A body that has to
/// roll over would otherwise swing its head out to one side on the way, and a leg through the floor.
pub(super) fn steering(
    clip: &Clip,
    blended: impl Fn(f32) -> Pose,
    seconds: f32,
    torso: &Torso,
    (world_from_model, ground): (Affine3A, Option<&Ground>),
) -> Result<Option<Clip>> {
    let (skeleton, hips) = (clip.skeleton(), torso.hips);
    let times: Vec<f32> = (0..STEERING_KEYS).map(|key| seconds * key as f32 / (STEERING_KEYS - 1) as f32).collect();
    let correction = |&time: &f32| {
        let own = clip.pose_at(time);
        let stray = torso.posed(world_from_model, &blended(time)).turn_to(&torso.posed(world_from_model, &own));
        let hips = world_from_model * own.model_from_parent(hips) * own.locals[hips.index()].matrix();
        Transform::IDENTITY.moved_to(hips.inverse() * Affine3A::from_rotation_y(stray.unwrap_or(0.0)) * hips).rotation
    };
    let mut turns: Vec<Quat> = times.iter().map(correction).collect();
    if turns.iter().all(|turn| turn.angle_between(Quat::IDENTITY) <= MAX_STRAY) {
        turns.fill(Quat::IDENTITY);
    }

    let body: Vec<_> = skeleton.bones().filter(|&bone| skeleton.above(bone).any(|above| above == hips)).collect();
    let lowest = |pose: &Pose| {
        let bones = pose.model_matrices();
        let joints = body.iter().map(|bone| world_from_model.transform_point3a(bones[bone.index()].translation));
        joints.map(|joint| joint.y - ground.map_or(0.0, |ground| ground.height_at(joint.xz()))).fold(f32::MAX, f32::min)
    };
    let lying = lowest(&blended(0.0));
    let lift = |(&time, &turn): (&f32, &Quat)| {
        let mut pose = blended(time);
        pose.locals[hips.index()].rotation *= turn;
        let sunk = (lying.min(lowest(&clip.pose_at(time))) - lowest(&pose)).max(0.0);
        (world_from_model * pose.model_from_parent(hips)).matrix3.inverse() * Vec3::Y * sunk
    };
    let lifts = Keys::linear(times.clone(), times.iter().zip(&turns).map(lift).collect());
    let is_needed =
        turns.iter().any(|turn| *turn != Quat::IDENTITY) || lifts.values.iter().any(|lift| *lift != Vec3::ZERO);
    let builder =
        Clip::builder("heading", skeleton).rotation(hips, Keys::linear(times, turns)).translation(hips, lifts);
    is_needed.then(|| builder.build()).transpose()
}
