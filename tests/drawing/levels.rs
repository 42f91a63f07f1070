//! A level of detail stays within its error when the mesh bends or morphs.

use std::f32::consts::TAU;

use throng::{
    Clip, Color, Crowd, Keys, Look, Mesh, Model, Morph, Part, Playback, Skeleton, Transform,
    glam::{Affine3A, Quat, Vec3},
    standalone::Picture,
};

use crate::support::drawing::*;

/// A straight tube that is two units long, with a joint in the middle, a clip that bends it and a morph that kinks it.
fn limb() -> Model {
    const RINGS: u32 = 41;
    const SIDES: u32 = 16;
    let mut bones = Skeleton::builder();
    let upper = bones.bone("upper", None, Transform::IDENTITY);
    let lower = bones.bone("lower", Some(upper), Transform::IDENTITY);
    let skeleton = bones.build().unwrap();
    let outward = |n: u32| Quat::from_rotation_y(TAU * (n % SIDES) as f32 / SIDES as f32) * Vec3::Z;
    let height = |n: u32| 2.0 * (n / SIDES) as f32 / (RINGS - 1) as f32 - 1.0;
    let quad = |n: u32| {
        let next = n / SIDES * SIDES + (n + 1) % SIDES;
        [n, next, next + SIDES, n, next + SIDES, n + SIDES]
    };
    let vertices = || 0..RINGS * SIDES;
    let mesh = Mesh::builder(vertices().map(|n| outward(n) * 0.12 + Vec3::Y * height(n)).collect())
        .normals(vertices().map(outward).collect())
        .indices((0..(RINGS - 1) * SIDES).flat_map(quad).collect())
        .weights(
            vertices().map(|_| [0, 1, 0, 0]).collect(),
            vertices().map(|n| (0.5 - height(n) / 2.0).clamp(0.0, 1.0)).map(|own| [1.0 - own, own, 0.0, 0.0]).collect(),
        )
        .morph(Morph::new(
            "kink",
            vertices().map(|n| Quat::from_rotation_y(3.0 * height(n)) * Vec3::X * 0.4).collect(),
        ));
    let (joints, white) = ([upper, lower].map(|bone| (bone, Affine3A::IDENTITY)), unlit(Color::WHITE).build().unwrap());
    let part = Part::skinned("limb", &mesh.build().unwrap(), &white, &skeleton, &joints).unwrap();
    let turn = Keys::linear(vec![0.0, 1.0], vec![Quat::IDENTITY, Quat::from_rotation_z(1.9)]);
    Model::new(&skeleton, vec![part], vec![Clip::builder("bend", &skeleton).rotation(lower, turn).build().unwrap()])
        .unwrap()
}

/// How far the furthest drawn pixel of either picture is from one of the other.
fn outline_distance(a: &Picture, b: &Picture) -> i32 {
    let width = a.size()[0] as i32;
    let [a, b] = [a, b].map(|picture| {
        let drawn = (0..).zip(picture.pixels()).filter(|(_, pixel)| pixel[0] > 0);
        drawn.map(|(at, _): (i32, _)| (at % width, at / width)).collect::<Vec<_>>()
    });
    let furthest = |from: &[(i32, i32)], to: &[(i32, i32)]| {
        from.iter().filter_map(|a| to.iter().map(|b| (a.0 - b.0).abs().max((a.1 - b.1).abs())).min()).max().unwrap()
    };
    furthest(&a, &b).max(furthest(&b, &a))
}

#[test]
fn a_limb_keeps_its_outline_in_a_clip_a_host_pose_and_a_morph() {
    let (model, mut studio) = (limb(), Studio::new([160, 160]));
    let (look, bend) = (Look::new(&model), model.clip("bend").unwrap());
    let mut kinked = look.clone();
    kinked.set_morph("kink", Some(1.0)).unwrap();
    let posed = |playback: Playback| {
        let (mut crowd, id) = alone(&look);
        crowd.play(id, playback).unwrap();
        crowd
    };
    let mut compare = |crowd: &Crowd, distance: f32| {
        studio.aim(Vec3::Z * distance, Vec3::ZERO);
        let [exact, fast] = [0.0, 1.0].map(|error| {
            studio.set(|settings| settings.lod_error = error);
            studio.render(crowd)
        });
        (outline_distance(&exact, &fast), studio.statistics().triangles)
    };
    let cases = [
        ("clip", posed(Playback::new(bend).phase(0.99))),
        ("pose", posed(Playback::pose(bend.pose_at(0.7)))),
        ("morph", alone(&kinked).0),
    ];
    for distance in [3.0, 5.0, 8.0, 14.0] {
        for (name, crowd) in &cases {
            let (pixels, _) = compare(crowd, distance);
            assert!(pixels <= 1, "{name} at {distance}: {pixels} pixels");
        }
    }
    // What does not bend pays nothing for that.
    assert!(compare(&alone(&look).0, 5.0).1 < compare(&cases[0].1, 5.0).1);
}
