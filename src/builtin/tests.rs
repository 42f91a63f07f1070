use glam::{Affine3A, Quat, Vec3};

use super::*;
use crate::{Part, Pose};

const GET_UPS: [&str; 2] = ["get_up_front", "get_up_back"];

fn part<'a>(model: &'a Model, name: &str) -> &'a Part {
    model.parts_named(name).unwrap()[0]
}

fn triangles(model: &Model, names: &[&str]) -> usize {
    names.iter().map(|name| part(model, name).indices().len() / 3).sum()
}

fn always_worn(model: &Model) -> impl Iterator<Item = &Part> {
    model.parts().iter().filter(|part| !part.name().contains('_'))
}

fn skinned(part: &Part, pose: &Pose) -> Vec<Vec3> {
    let bones = pose.model_matrices();
    let palette: Vec<Affine3A> =
        part.skin().joints.iter().map(|joint| bones[joint.bone.index()] * joint.bone_from_mesh).collect();
    let moved = |(vertex, &position): (usize, &Vec3)| {
        let influences = part.mesh().0.influences(vertex).iter();
        influences.map(|share| palette[usize::from(share.joint)].transform_point3(position) * share.weight).sum()
    };
    part.mesh().positions().iter().enumerate().map(moved).collect()
}

fn heights(model: &Model, pose: &Pose) -> (f32, f32) {
    let points = always_worn(model).flat_map(|part| skinned(part, pose));
    points.fold((f32::MAX, f32::MIN), |(low, high), point| (low.min(point.y), high.max(point.y)))
}

fn poses(clip: &Clip, per_second: f32) -> Vec<Pose> {
    (0..=(clip.duration() * per_second).round() as usize).map(|frame| clip.pose_at(frame as f32 / per_second)).collect()
}

fn assert_same(first: &Pose, second: &Pose, name: &str) {
    let mut pairs = first.model_matrices().into_iter().zip(second.model_matrices());
    assert!(pairs.all(|(a, b)| a.abs_diff_eq(b, 2e-3)), "{name}");
}

#[test]
fn every_call_returns_the_same_handles() {
    assert_eq!([person(), brute(), animal()], [person(), brute(), animal()]);
}

#[test]
fn triangle_counts_are_within_budget() {
    let person = person();
    let named = |prefixes: &'static [&str]| {
        person.parts().iter().map(Part::name).filter(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
    };
    for hair in named(&["Hair_"]) {
        for extra in named(&["Hat_", "Coat_"]) {
            let count = triangles(&person, &["Skin", "Face", "Top", "Bottom", "Shoes", hair, extra]);
            assert!((5000..6800).contains(&count), "{hair} and {extra}: {count}");
        }
    }
    assert!((1800..2500).contains(&triangles(&animal(), &["Body", "Face"])));
}

#[test]
fn models_stand_on_the_ground_at_their_height() {
    for (model, height) in [(person(), 1.75), (brute(), 1.88), (animal(), 0.6)] {
        let (low, high) = heights(&model, &Pose::rest(model.skeleton()));
        assert!(low.abs() < 1e-3 && (high - height).abs() < 0.04, "{low} to {high}");
    }
}

#[test]
fn faces_wind_outward() {
    for model in [person(), brute(), animal()] {
        for part in model.parts() {
            let points = part.mesh().positions();
            // The face is a patch, so it is measured from inside the head.
            let inward = if part.name() == "Face" { Vec3::Z * 0.1 } else { Vec3::ZERO };
            let centre = points.iter().sum::<Vec3>() / points.len() as f32 - inward;
            let corner = |index: u32| points[index as usize] - centre;
            let volume: f32 =
                part.indices().chunks(3).map(|t| corner(t[0]).cross(corner(t[1])).dot(corner(t[2]))).sum();
            assert!(volume > 0.0, "{}", part.name());
        }
    }
}

#[test]
fn neighbouring_faces_wind_the_same_way() {
    for model in [person(), brute(), animal()] {
        for part in model.parts() {
            let mut edges = std::collections::HashSet::new();
            let mut directed = part.indices().chunks(3).flat_map(|t| [(t[0], t[1]), (t[1], t[2]), (t[2], t[0])]);
            assert!(directed.all(|edge| edges.insert(edge)), "{}", part.name());
        }
    }
}

#[test]
fn loops_close() {
    for model in [person(), animal()] {
        for clip in model.clips().iter().filter(|clip| !GET_UPS.contains(&clip.name())) {
            assert_same(&clip.pose_at(0.0), &clip.pose_at(clip.duration()), clip.name());
        }
    }
}

#[test]
fn nothing_sinks_into_the_ground() {
    for model in [person(), animal()] {
        for clip in model.clips() {
            let lowest = poses(clip, 60.0).iter().map(|pose| heights(&model, pose).0).fold(0.0, f32::min);
            assert!(lowest > -0.012, "{}: {lowest}", clip.name());
        }
    }
}

#[test]
fn planted_feet_do_not_slide_at_the_stride_speed() {
    for (model, feet) in [(person(), "Shoes"), (animal(), "Body")] {
        for name in ["idle", "walk", "run"] {
            let clip = model.clip(name).unwrap();
            let frames: Vec<_> = poses(clip, 30.0).iter().map(|pose| skinned(part(&model, feet), pose)).collect();
            let mut planted_frames = 0;
            for pair in frames.windows(2) {
                let planted = pair[0].iter().zip(&pair[1]).filter(|(a, b)| a.y.max(b.y) < 5e-4);
                let slips = planted.map(|(a, b)| ((b - a) * 30.0 + Vec3::Z * stride_speed(clip)).length());
                if let Some(slip) = slips.reduce(f32::max) {
                    assert!(slip < 0.08, "{feet} slides at {slip} m/s in {name}");
                    planted_frames += 1;
                }
            }
            assert!(planted_frames * 3 > frames.len(), "{feet} is down for {planted_frames} frames of {name}");
        }
    }
}

#[test]
fn gaits_start_as_the_left_heel_lands() {
    let person = person();
    for name in ["walk", "run"] {
        let shoes = skinned(part(&person, "Shoes"), &person.clip(name).unwrap().pose_at(0.0));
        assert!(shoes.iter().any(|point| point.x > 0.0 && point.z > 0.15 && point.y < 0.003), "{name}");
    }
}

#[test]
fn a_namesake_of_a_gait_has_no_stride_speed() {
    assert_eq!(stride_speed(&Clip::builder("walk", person().skeleton()).build().unwrap()), 0.0);
}

#[test]
fn get_ups_start_lying_and_end_in_idle() {
    let person = person();
    let chest = person.skeleton().bone("Spine2").unwrap().index();
    for (name, facing) in GET_UPS.into_iter().zip([Vec3::NEG_Y, Vec3::Y]) {
        let clip = person.clip(name).unwrap();
        let start = clip.pose_at(0.0);
        assert!(start.model_matrices()[chest].transform_vector3(Vec3::Z).dot(facing) > 0.98, "{name}");
        assert!(heights(&person, &start).1 < 0.37, "{name}");
        assert_same(&clip.pose_at(clip.duration()), &person.clip("idle").unwrap().pose_at(0.0), name);
    }
}

#[test]
fn get_ups_turn_no_bone_abruptly() {
    let person = person();
    for name in GET_UPS {
        for pair in poses(person.clip(name).unwrap(), 60.0).windows(2) {
            let turns = pair[0].locals().iter().zip(pair[1].locals());
            let fastest = turns.map(|(a, b)| Quat::angle_between(a.rotation, b.rotation)).fold(0.0, f32::max);
            assert!(fastest.to_degrees() < 12.0, "{name}: {}", fastest.to_degrees());
        }
    }
}

#[test]
fn the_brute_has_x_along_its_bones() {
    let brute = brute();
    let at = |name: &str| brute.skeleton().rest_matrices()[brute.skeleton().bone(name).unwrap().index()];
    for (bone, child) in [("spine_01", "spine_02"), ("upperarm_r", "lowerarm_r"), ("calf_l", "foot_l")] {
        let direction = (at(child).translation - at(bone).translation).normalize();
        assert!(at(bone).x_axis.dot(direction) > 0.999, "{bone}");
    }
}
