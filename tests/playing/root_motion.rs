//! Clips that carry their character.

use std::f32::consts::FRAC_PI_2;

use throng::{
    BoneId, BoneMask, CharacterId, Clip, Crowd, HumanBone, Keys, Layer, Look, Playback, Pose, Repeat, RootMotion,
    builtin,
    glam::{Affine3A, Quat, Vec3},
};

use super::stage::{clip, playing};
use crate::support::random::Random;

fn hips() -> BoneId {
    builtin::look(0).rig().bone(HumanBone::Hips).unwrap()
}

/// In one second the hips bob along a quarter of a circle of radius 2, from +Z toward +X.
fn quarter_circle() -> Clip {
    let (person, times) = (builtin::person(), (0..=30).map(|key| key as f32 / 30.0).collect::<Vec<_>>());
    let rest = Pose::rest(person.skeleton()).locals()[hips().index()];
    let turn = |time: f32| Quat::from_rotation_y(time * FRAC_PI_2);
    let place =
        |time: f32| 2.0 * Vec3::X + turn(time) * (rest.translation - 2.0 * Vec3::X) + Vec3::Y * time * (1.0 - time);
    Clip::builder("curve", person.skeleton())
        .translation(hips(), Keys::linear(times.clone(), times.iter().map(|&time| place(time)).collect()))
        .rotation(hips(), Keys::linear(times.clone(), times.iter().map(|&time| turn(time) * rest.rotation).collect()))
        .build()
        .unwrap()
}

fn striding(name: &str, speed: f32) -> Clip {
    clip(name).with_velocity(Vec3::Z * speed).unwrap()
}

#[track_caller]
fn assert_at(crowd: &Crowd, id: CharacterId, expected: Vec3) {
    let place = Vec3::from(crowd.transform(id).unwrap().translation);
    assert!(place.distance(expected) < 2e-3, "it is at {place}, not {expected}");
}

#[test]
fn the_body_goes_where_the_original_clip_takes_it() {
    let original = quarter_circle();
    for motion in [RootMotion::Travel, RootMotion::TravelAndTurn] {
        let (mut crowd, id) = playing(&original.with_root_motion(hips(), motion).unwrap());
        for time in [0.13, 0.5, 0.97] {
            crowd.set_time(time.into()).unwrap();
            for (bone, expected) in
                original.skeleton().bones().zip(original.pose_at(time).model_matrices()).skip(hips().index())
            {
                assert!(crowd.bone_transform(id, bone).unwrap().abs_diff_eq(expected, 2e-3), "{motion:?} at {time}");
            }
            assert!(crowd.pose(id).unwrap().model_matrices()[hips().index()].translation.with_y(0.0).length() < 0.1);
        }
    }
}

#[test]
fn loops_add_up_however_time_is_cut() {
    let curve = quarter_circle().with_root_motion(hips(), RootMotion::TravelAndTurn).unwrap();
    let (mut random, (mut crowd, id)) = (Random(0), playing(&curve));
    while crowd.time() < 5.5 {
        crowd.advance(random.between(0.0, 0.4).into()).unwrap();
    }
    for (time, expected) in [(6.0, 4.0 * Vec3::X), (401.0, Vec3::new(2.0, 0.0, 2.0)), (-1.0, Vec3::new(2.0, 0.0, -2.0))]
    {
        crowd.set_time(time).unwrap();
        assert_at(&crowd, id, expected);
    }
}

#[test]
fn speed_reverse_and_seeks_never_teleport() {
    let (mut crowd, id) = playing(&striding("walk", 1.5));
    for (speed, expected) in [(1.0, 3.0), (0.0, 3.0), (2.0, 9.0), (-1.0, 6.0)] {
        crowd.set_speed(id, Layer::BASE, speed).unwrap();
        crowd.advance(0.7).unwrap();
        crowd.seek(id, Layer::BASE, 0.9).unwrap();
        crowd.advance(1.3).unwrap();
        assert_at(&crowd, id, Vec3::Z * expected);
    }
}

#[test]
fn a_fade_mixes_the_speeds_at_any_frame_rate() {
    for frames in [1, 7, 300] {
        let (mut crowd, id) = playing(&striding("walk", 1.0));
        crowd.play(id, Playback::new(&striding("run", 3.0)).fade(1.0)).unwrap();
        (0..frames).for_each(|_| crowd.advance(100.0 / f64::from(frames)).unwrap());
        assert_at(&crowd, id, Vec3::Z * (2.0 + 99.0 * 3.0));
    }
}

#[test]
fn a_blend_covers_the_mixed_stride_in_the_mixed_time() {
    let (walk, run) = (striding("walk", 1.0), striding("run", 3.0));
    let (mut crowd, id) = playing(Playback::blend(&walk, &run, 0.25));
    crowd.advance(f64::from(0.75 * walk.duration() + 0.25 * run.duration()) * 5.0).unwrap();
    assert_at(&crowd, id, Vec3::Z * (0.75 * walk.duration() + 0.75 * run.duration()) * 5.0);
}

#[test]
fn a_clip_that_ends_stops_travelling() {
    for repeat in [Repeat::Once, Repeat::Hold] {
        let (mut crowd, id) = playing(Playback::new(&striding("cheer", 1.0)).repeat(repeat));
        crowd.set_time(50.0).unwrap();
        assert_at(&crowd, id, Vec3::Z * 2.0);
    }
}

#[test]
fn only_layers_that_move_the_hips_change_the_travel() {
    let (mut crowd, id) = playing(&striding("walk", 1.0));
    let rig = crowd.look(id).unwrap().rig().clone();
    let arm = BoneMask::empty(rig.skeleton()).with_branch(rig.bone(HumanBone::RightUpperArm).unwrap(), 1.0).unwrap();
    crowd.play(id, Playback::new(&clip("wave")).layer(Layer(1)).mask(&arm)).unwrap();
    crowd.advance(2.0).unwrap();
    assert_at(&crowd, id, Vec3::Z * 2.0);
    crowd.play(id, Playback::new(&clip("cheer")).layer(Layer(2)).weight(0.75)).unwrap();
    crowd.advance(2.0).unwrap();
    assert_at(&crowd, id, Vec3::Z * 2.5);
}

#[test]
fn travel_follows_the_transform_and_leaves_a_reused_row_alone() {
    let (mut crowd, id) = playing(&striding("walk", 1.0));
    crowd.set_transform(id, Affine3A::from_rotation_y(FRAC_PI_2) * Affine3A::from_scale(Vec3::splat(2.0))).unwrap();
    crowd.advance(1.0).unwrap();
    assert_at(&crowd, id, Vec3::X * 2.0);
    crowd.despawn(id).unwrap();
    let next = crowd.spawn(&builtin::look(1), Affine3A::IDENTITY).unwrap();
    crowd.advance(1.0).unwrap();
    assert_at(&crowd, next, Vec3::ZERO);
}

#[test]
fn another_body_travels_as_its_retargeted_hips_would() {
    let (original, brute) = (quarter_circle(), Look::new(&builtin::brute()));
    let (mut crowd, id) = playing(&original.with_root_motion(hips(), RootMotion::TravelAndTurn).unwrap());
    crowd.set_look(id, &brute).unwrap();
    crowd.set_time(0.9).unwrap();
    let pelvis = brute.rig().bone(HumanBone::Hips).unwrap();
    let expected = original.for_skeleton(brute.skeleton()).unwrap().pose_at(0.9).model_matrices()[pelvis.index()];
    assert!(crowd.bone_transform(id, pelvis).unwrap().abs_diff_eq(expected, 0.02));
    assert!(crowd.transform(id).unwrap().translation.length() > 1.5);
}

#[test]
fn bad_root_motion_is_refused() {
    assert!(clip("walk").with_velocity(Vec3::NAN).is_err());
    assert!(clip("walk").with_velocity(Vec3::Y).is_err());
    assert!(striding("walk", 1.0).with_root_motion(hips(), RootMotion::Travel).is_err());
}

#[test]
fn a_host_pose_that_holds_the_hips_does_not_stop_a_walk() {
    let (mut crowd, id) = playing(&striding("walk", 1.5));
    let pose = crowd.pose(id).unwrap();
    let mask = BoneMask::empty(pose.skeleton()).with_bone(hips(), 1.0).unwrap();
    crowd.play(id, Playback::pose(pose).layer(Layer(1)).mask(&mask)).unwrap();
    crowd.set_time(2.0).unwrap();
    assert_at(&crowd, id, Vec3::Z * 3.0);
}

#[test]
fn a_backward_walk_has_a_negative_stride() {
    let (look, walk) = (builtin::look(0), clip("walk"));
    let times: Vec<f32> = (0..=60).map(|key| key as f32 / 60.0 * walk.duration()).collect();
    let poses: Vec<_> = times.iter().rev().map(|&time| walk.pose_at(time)).collect();
    let add = |builder: throng::ClipBuilder, bone: BoneId| {
        let locals = || poses.iter().map(|pose| pose.locals()[bone.index()]);
        let builder = builder.rotation(bone, Keys::linear(times.clone(), locals().map(|one| one.rotation).collect()));
        builder.translation(bone, Keys::linear(times.clone(), locals().map(|one| one.translation).collect()))
    };
    let backward = look.skeleton().bones().fold(Clip::builder("back", look.skeleton()), add).build().unwrap();
    let [ahead, back] = [&walk, &backward].map(|clip| throng::scene::stride_speed(&look, clip).unwrap());
    assert!(ahead > 0.5 && (back / ahead + 1.0).abs() < 0.15, "{ahead}, {back}");
}
