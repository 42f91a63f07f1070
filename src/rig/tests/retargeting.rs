//! Retargeting between figures whose right answers can be worked out by hand.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use glam::{Quat, Vec3};

use super::fixtures::*;
use crate::{Clip, HumanBone, Keys, Pose, Retarget, Rig, Skeleton, Transform};

fn at(pose: &Pose, name: &str) -> Vec3 {
    pose.model_matrices()[pose.skeleton().bone(name).unwrap().index()].translation.into()
}

#[track_caller]
fn assert_near(actual: Vec3, expected: [f32; 3]) {
    assert!(actual.abs_diff_eq(expected.into(), 2e-3), "{actual} is not {expected:?}");
}

/// The plain figure with some bones turned and its root moved.
fn posed(turns: &[(&str, Quat)], travel: Vec3) -> Pose {
    let skeleton = build(&figure(), false);
    let mut pose = Pose::rest(&skeleton);
    pose.locals[0].translation = travel;
    for &(name, rotation) in turns {
        pose.locals[skeleton.bone(name).unwrap().index()].rotation = rotation;
    }
    pose
}

fn copy(pose: &Pose, target: &Skeleton) -> Pose {
    Retarget::new(&Rig::detect(pose.skeleton()), &Rig::detect(target)).unwrap().pose(pose).unwrap()
}

fn reshaped(place: impl Fn(&str, Vec3) -> Vec3) -> Vec<Row> {
    figure().into_iter().map(|(name, parent, at)| (name.clone(), parent, place(&name, at))).collect()
}

/// Arms 45 degrees down.
fn a_pose(_: &str, at: Vec3) -> Vec3 {
    let shoulder = Vec3::new(0.2 * at.x.signum(), 1.45, 0.0);
    if at.x.abs() > 0.3 { shoulder + Quat::from_rotation_z(-FRAC_PI_4 * at.x.signum()) * (at - shoulder) } else { at }
}

#[test]
fn rest_pose_axes_facing_and_units_make_no_difference() {
    let turns = [("forearm.L", Quat::from_rotation_y(-FRAC_PI_2)), ("middle1.R", Quat::from_rotation_z(FRAC_PI_2))];
    let source = posed(&turns, Vec3::new(0.0, 0.5, 2.0));
    for (turn, unit) in [(Quat::from_rotation_y(PI), 100.0), (Quat::from_rotation_x(FRAC_PI_2), 0.01)] {
        let pose = copy(&source, &build(&reshaped(|name, at| turn * a_pose(name, at) * unit), true));
        let plain = |name| turn.inverse() * at(&pose, name) / unit;
        assert_near(plain("hand.L"), [0.5, 1.95, 2.25]);
        assert_near(plain("middle2.R"), [-0.85, 1.9, 2.0]);
        assert_near(plain("toes.L"), [0.1, 0.5, 2.15]);
    }
}

#[test]
fn a_source_in_an_a_pose_lowers_the_target_s_arms() {
    let pose = copy(&Pose::rest(&build(&reshaped(a_pose), true)), &build(&figure(), false));
    assert_near(at(&pose, "hand.R"), [-0.2 - 0.389, 1.45 - 0.389, 0.0]);
}

#[test]
fn a_limb_that_rests_bent_is_rolled_to_hinge_the_right_way() {
    // Its elbow points the forearm straight up, so the upper arm rests rolled a quarter turn.
    let raised = |name: &str, at: Vec3| {
        if name.ends_with('L') && at.x > 0.6 { Vec3::new(0.5, at.y + at.x - 0.5, 0.0) } else { at }
    };
    let target = build(&reshaped(raised), false);
    let pose = copy(&posed(&[("forearm.L", Quat::from_rotation_y(-FRAC_PI_2))], Vec3::ZERO), &target);
    assert_near(at(&pose, "hand.L"), [0.5, 1.45, 0.25]);
    assert!(pose.locals()[target.bone("forearm.L").unwrap().index()].rotation.w.abs() > 0.9999);
}

#[test]
fn a_mirrored_target_moves_as_a_mirror_image() {
    let mut builder = Skeleton::builder();
    for bone in build(&figure(), false).list() {
        let scale = if bone.parent.is_none() { Vec3::new(-1.0, 1.0, 1.0) } else { Vec3::ONE };
        builder.bone(&bone.name, bone.parent, Transform { scale, ..bone.rest });
    }
    let pose = copy(&posed(&[("forearm.L", Quat::from_rotation_y(-FRAC_PI_2))], Vec3::X), &builder.build().unwrap());
    assert_near(at(&pose, "hand.L"), [-1.5, 1.45, 0.25]);
}

#[test]
fn a_crouch_plants_feet_that_hang_from_the_root() {
    // Thighs level and shins upright: the hips drop by a thigh, which is 0.4 here and 0.6 on the target.
    let (up, down) = (Quat::from_rotation_x(-FRAC_PI_2), Quat::from_rotation_x(FRAC_PI_2));
    let source = posed(&[("thigh.L", up), ("thigh.R", up), ("shin.L", down), ("shin.R", down)], -0.4 * Vec3::Y);
    let mut rows = reshaped(|name, at| if name.starts_with("shin") { at.with_y(0.3) } else { at });
    rows.iter_mut().filter(|row| row.0.starts_with("foot")).for_each(|row| row.1 = "root".into());
    let pose = copy(&source, &build(&rows, true));
    assert_near(at(&pose, "thigh.L"), [0.1, 0.3, 0.0]);
    assert_near(at(&pose, "foot.L"), [0.1, 0.1, 0.6]);
    assert_near(at(&pose, "toes.R"), [-0.1, 0.0, 0.75]);
}

#[test]
fn a_long_foot_is_levelled_and_the_other_stays_planted() {
    let source = posed(&[("shin.L", Quat::from_rotation_x(1.2))], Vec3::ZERO);
    let long_feet = reshaped(|name, at| if name.starts_with("toes") { at.with_z(0.4) } else { at });
    let pose = copy(&source, &build(&long_feet, true));
    assert_near(at(&pose, "foot.R"), [-0.1, 0.1, 0.0]);
    assert!((0.0..0.2).contains(&at(&pose, "toes.L").y), "{}", at(&pose, "toes.L"));
}

#[test]
fn a_bend_is_shared_over_a_spine_of_another_length() {
    let mut rows = figure();
    rows.retain(|row| row.0 != "chest" && row.0 != "neck" && !row.0.starts_with("clavicle"));
    rows.iter_mut()
        .filter(|row| row.0 == "head" || row.0.starts_with("upperarm"))
        .for_each(|row| row.1 = "spine".into());
    let short = build(&rows, false);
    let mut source = Pose::rest(&short);
    source.locals[short.bone("spine").unwrap().index()].rotation = Quat::from_rotation_x(FRAC_PI_2);
    let pose = copy(&source, &build(&figure(), true));
    assert_near(at(&pose, "chest"), [0.0, 1.1 + 0.1414, 0.1414]);
    assert_near(at(&pose, "head"), [0.0, 1.1 + 0.1414, 0.4414]);
    assert_near(at(&copy(&pose, &short), "head"), [0.0, 1.1, 0.5]);
}

fn wave(skeleton: &Skeleton) -> Clip {
    let bent = Quat::from_rotation_y(-FRAC_PI_2);
    Clip::builder("wave", skeleton)
        .rotation(skeleton.bone("forearm.L").unwrap(), Keys::step(vec![0.0, 0.51], vec![Quat::IDENTITY, bent]))
        .translation(skeleton.bone("root").unwrap(), Keys::linear(vec![0.0, 2.5], vec![Vec3::ZERO; 2]))
        .morph("smile", Keys::linear(vec![0.0, 1.0], vec![0.0, 1.0]))
        .build()
        .unwrap()
}

#[test]
fn baked_and_copied_clips_keep_their_name_duration_steps_and_morphs() {
    let clip = wave(&build(&figure(), false));
    assert_eq!(clip.for_skeleton(clip.skeleton()).unwrap(), clip);
    let mut with_extra = figure();
    with_extra.insert(1, ("extra".into(), "root".into(), Vec3::ONE));
    for (target, is_copied) in [(build(&with_extra, false), true), (build(&reshaped(a_pose), true), false)] {
        let moved = clip.for_skeleton(&target).unwrap();
        assert_eq!((moved.name(), moved.duration(), moved.skeleton()), ("wave", 2.5, &target));
        assert_near(at(&moved.pose_at(0.509), "hand.L"), [0.75, 1.45, 0.0]);
        assert_near(at(&moved.pose_at(0.51), "hand.L"), [0.5, 1.45, 0.25]);
        assert_eq!((moved.0.morphs[0].name.as_str(), moved.0.morphs[0].track.value_at(0.25, false).x), ("smile", 0.25));
        assert_eq!(moved.0.tracks(target.bone("head").unwrap().index())[1].is_none(), is_copied);
    }
}

#[test]
fn errors_name_their_cause() {
    let (figure, worm) = (build(&figure(), false), chains("root>forearm.l1"));
    let rig = Rig::detect(&figure);
    let message = |error: crate::Error| error.to_string();
    let lame = Retarget::new(&rig, &rig.without_bone(HumanBone::RightLowerLeg)).map_err(message);
    assert_eq!(lame.unwrap_err(), "target rig: it is not a humanoid: it has no right_lower_leg");
    let point = Rig::detect(&build(&reshaped(|_, _| Vec3::ZERO), false));
    assert!(Retarget::new(&point, &rig).map_err(message).unwrap_err().starts_with("source rig: its rest pose"));
    assert!(Retarget::new(&rig, &rig).unwrap().pose(&Pose::rest(&worm)).is_err());
    assert!(wave(&figure).for_skeleton(&worm).map_err(message).unwrap_err().contains("`forearm.L` is missing"));
}

#[test]
fn mangled_rigs_give_errors_or_finite_poses() {
    let mut state = 1u32;
    let mut pick = |count: usize| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 8) as usize % count
    };
    let plain = build(&figure(), true);
    let (plain_rig, count) = (Rig::detect(&plain), plain.list().len());
    let mut successes = 0;
    for _ in 0..2000 {
        let mut builder = Skeleton::builder();
        for (index, mut bone) in plain.list().iter().cloned().enumerate() {
            let extreme = [0.0, -1.0, 1e-25, 1e18][pick(4)];
            match pick(40) {
                0 => bone.rest.scale[pick(3)] = extreme,
                1 => bone.rest.translation *= extreme,
                2 => bone.parent = plain.bones().take(index).nth(pick(count)),
                3 => bone.name.clone_from(&plain.list()[pick(count)].name),
                _ => {}
            }
            builder.bone(bone.name, bone.parent, bone.rest);
        }
        let Ok(skeleton) = builder.build() else { continue };
        let role = HumanBone::ALL[pick(HumanBone::ALL.len())];
        let rig = Rig::detect(&skeleton).with_bone(role, &skeleton.list()[pick(count)].name).unwrap();
        for (from, to) in [(&rig, &plain_rig), (&plain_rig, &rig)] {
            if let Ok(pose) = Retarget::new(from, to).and_then(|both| both.pose(&curled(from.skeleton()))) {
                assert!(pose.locals().iter().all(|local| local.validated().is_ok()));
                successes += 1;
            }
        }
    }
    assert!(successes > 500, "{successes}");
}

fn curled(skeleton: &Skeleton) -> Pose {
    let mut pose = Pose::rest(skeleton);
    pose.locals.iter_mut().for_each(|local| local.rotation *= Quat::from_rotation_x(0.4));
    pose
}

#[test]
fn an_absurdly_long_clip_bakes_in_bounded_memory() {
    let skeleton = build(&figure(), false);
    let clip = Clip::builder("", &skeleton).morph("blink", Keys::step(vec![f32::MAX], vec![1.0])).build().unwrap();
    let times = crate::rig::derived_clip::sample_times(&clip);
    assert!(times.len() < 100_000 && times.is_sorted() && times.last() == Some(&f32::MAX));
}

#[test]
fn twist_bones_share_out_the_twist_of_their_limbs() {
    let mut rows = figure();
    let added = [
        ("upperarm_twist.L", "upperarm.L", 0.275),
        ("forearm_twist.L", "forearm.L", 0.65),
        ("ik_twist", "forearm.L", 0.7),
    ];
    rows.extend(added.map(|(name, parent, x)| (name.into(), parent.into(), Vec3::new(x, 1.45, 0.0))));
    let target = build(&rows, true);
    let source =
        posed(&[("upperarm.L", Quat::from_rotation_x(0.8)), ("hand.L", Quat::from_rotation_x(1.0))], Vec3::ZERO);
    let turning = |name: &str| {
        Keys::linear(vec![0.0], vec![source.locals[source.skeleton().bone(name).unwrap().index()].rotation])
    };
    let clip = ["upperarm.L", "hand.L"].into_iter().fold(Clip::builder("", source.skeleton()), |clip, name| {
        clip.rotation(source.skeleton().bone(name).unwrap(), turning(name))
    });
    for pose in [copy(&source, &target), clip.build().unwrap().for_skeleton(&target).unwrap().pose_at(0.0)] {
        for ((name, ..), angle) in added.into_iter().zip([0.25 * 0.8, 0.8 + 0.6, 0.8]) {
            let bone = target.bone(name).unwrap().index();
            let up = (pose.model_matrices()[bone] * target.rest_matrices()[bone].inverse()).transform_vector3(Vec3::Y);
            assert_near(up, (Quat::from_rotation_x(angle) * Vec3::Y).into());
        }
    }
}
