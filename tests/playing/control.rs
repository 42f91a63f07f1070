//! Repeat modes, fades, layers, sockets and host poses, on the CPU.

use throng::{
    BoneMask, HumanBone, Layer, Playback, Pose, Repeat, builtin,
    glam::{Affine3A, Quat, Vec3},
};

use super::stage::{clip, gap, playing};
use crate::support::random::Random;

#[test]
fn interrupted_fades_do_not_pop() {
    let clips = ["idle", "walk", "wave", "cheer"].map(clip);
    for seed in 0..20 {
        let (mut random, (mut crowd, id)) = (Random(seed), playing(&clips[0]));
        for frame in 0..720 {
            let before = crowd.pose(id).unwrap();
            if random.chance(0.03) {
                let (layer, fade) = (Layer(random.pick(&[0, 0, 1])), random.between(0.3, 1.0));
                let repeat = random.pick(&[Repeat::Loop, Repeat::Once, Repeat::Hold]);
                let next = Playback::new(&random.pick(&clips)).layer(layer).fade(fade).repeat(repeat);
                if random.chance(0.2) { crowd.stop(id, layer, fade) } else { crowd.play(id, next) }.unwrap();
                assert!(gap(&before, &crowd.pose(id).unwrap()) < 1e-3, "seed {seed} pops at the call in frame {frame}");
            }
            crowd.advance(1.0 / 240.0).unwrap();
            let moved = gap(&before, &crowd.pose(id).unwrap());
            assert!(moved < 0.06, "seed {seed} moves {moved} m in frame {frame}");
        }
    }
}

#[test]
fn a_storm_of_one_shots_hardly_pops_and_returns_to_the_loop() {
    let (mut crowd, id) = playing(&clip("walk"));
    for frame in 0..100 {
        let before = crowd.pose(id).unwrap();
        crowd.play(id, Playback::new(&clip(["wave", "cheer"][frame % 2])).repeat(Repeat::Once).fade(0.2)).unwrap();
        assert!(gap(&before, &crowd.pose(id).unwrap()) < 0.01, "frame {frame}");
        crowd.advance(1.0 / 60.0).unwrap();
    }
    crowd.set_time(10.0).unwrap();
    assert!(gap(&crowd.pose(id).unwrap(), &clip("walk").pose_at(10.0 % clip("walk").duration())) < 1e-3);
}

#[test]
fn a_blend_keeps_its_phase_as_the_mix_changes() {
    let (walk, run) = (clip("walk"), clip("run"));
    let (mut crowd, id) = playing(Playback::blend(&walk, &run, 0.0));
    crowd.advance(f64::from(walk.duration()) * 0.25).unwrap();
    crowd.set_mix(id, Layer::BASE, 1.0).unwrap();
    crowd.advance(f64::from(run.duration()) * 0.5).unwrap();
    assert!(gap(&crowd.pose(id).unwrap(), &run.pose_at(run.duration() * 0.75)) < 1e-4);
    crowd.play(id, &walk).unwrap();
    assert!(crowd.set_mix(id, Layer::BASE, 0.5).is_err());
}

#[test]
fn loop_once_and_hold_end_as_they_should() {
    let (idle, rise) = (clip("idle"), clip("get_up_back"));
    for (repeat, expected) in
        [(Repeat::Loop, rise.pose_at(1.0)), (Repeat::Once, idle.pose_at(4.0)), (Repeat::Hold, rise.pose_at(3.0))]
    {
        let (mut crowd, id) = playing(&idle);
        crowd.play(id, Playback::new(&rise).repeat(repeat).fade(0.2)).unwrap();
        crowd.set_time(4.0).unwrap();
        assert!(gap(&crowd.pose(id).unwrap(), &expected) < 1e-4, "{repeat:?}");
    }
}

#[test]
fn speed_pause_and_seek_go_on_from_where_the_clip_is() {
    let (mut crowd, id) = playing(&clip("cheer"));
    for (speed, phase) in [(1.0, 0.25), (0.0, 0.25), (2.0, 0.75), (-1.0, 0.5)] {
        crowd.set_speed(id, Layer::BASE, speed).unwrap();
        crowd.advance(0.5).unwrap();
        assert!((crowd.phase(id, Layer::BASE).unwrap().unwrap() - phase).abs() < 1e-5);
    }
    crowd.seek(id, Layer::BASE, 0.1).unwrap();
    assert!(gap(&crowd.pose(id).unwrap(), &clip("cheer").pose_at(0.2)) < 1e-5);
}

#[test]
fn a_masked_layer_waves_while_the_legs_walk() {
    let (mut crowd, id) = playing(&clip("walk"));
    let rig = crowd.look(id).unwrap().rig().clone();
    let [arm, leg] = [HumanBone::RightUpperArm, HumanBone::RightUpperLeg].map(|role| rig.bone(role).unwrap());
    let mask = BoneMask::empty(rig.skeleton()).with_branch(arm, 1.0).unwrap();
    crowd.play(id, Playback::new(&clip("wave")).layer(Layer(1)).mask(&mask)).unwrap();
    crowd.set_time(0.4).unwrap();
    for (bone, name) in [(arm, "wave"), (leg, "walk")] {
        let [shown, own] = [crowd.pose(id).unwrap(), clip(name).pose_at(0.4)].map(|pose| pose.locals()[bone.index()]);
        assert!(shown.rotation.dot(own.rotation).abs() > 0.99999, "{name}");
    }
}

#[test]
fn a_socket_is_where_the_pose_and_the_transform_put_it() {
    let (mut crowd, id) = playing(&clip("run"));
    let transform = Affine3A::from_scale_rotation_translation(Vec3::splat(2.0), Quat::from_rotation_y(1.0), Vec3::X);
    crowd.set_transform(id, transform).unwrap();
    crowd.set_time(0.3).unwrap();
    for (bone, expected) in builtin::person().skeleton().bones().zip(clip("run").pose_at(0.3).model_matrices()) {
        assert!(crowd.bone_transform(id, bone).unwrap().abs_diff_eq(transform * expected, 1e-4));
    }
}

#[test]
fn a_host_pose_changes_without_restarting_its_fade() {
    let [first, second] = [0.0, 1.0].map(|time| clip("get_up_back").pose_at(time));
    let [(mut updated, id), (mut direct, other)] = [first, second.clone()].map(|pose| {
        let (mut crowd, id) = playing(&clip("walk"));
        crowd.play(id, Playback::pose(pose).fade(1.0)).unwrap();
        crowd.set_time(0.4).unwrap();
        (crowd, id)
    });
    updated.set_pose(id, Layer::BASE, &second).unwrap();
    [&mut updated, &mut direct].into_iter().for_each(|crowd| crowd.set_time(0.5).unwrap());
    assert_eq!(updated.pose(id).unwrap(), direct.pose(other).unwrap());
    assert!(updated.set_pose(id, Layer(3), &second).unwrap_err().to_string().contains("holds no pose"));
}

#[test]
fn placing_a_bone_puts_it_there_and_refuses_what_is_not_finite() {
    let mut pose: Pose = clip("run").pose_at(0.2);
    let hand = builtin::look(0).rig().bone(HumanBone::LeftHand).unwrap();
    let target = Affine3A::from_rotation_translation(Quat::from_rotation_z(2.0), Vec3::ONE);
    pose.place(hand, target).unwrap();
    assert!(pose.place(hand, Affine3A::NAN).is_err());
    assert!(pose.model_matrices()[hand.index()].abs_diff_eq(target, 1e-5));
}

#[test]
fn the_layers_of_a_fall_cannot_be_played_on() {
    let (mut crowd, id) = playing(&clip("walk"));
    let mut play = |layer| crowd.play(id, Playback::new(&clip("wave")).layer(Layer(layer))).is_ok();
    assert_eq!([252, 253, 254, 255].map(&mut play), [true, false, false, false]);
    assert_eq!(crowd.stance(id).unwrap(), throng::Stance::Animated);
}
