//! Blend spaces and mirrored clips.

use throng::{
    BlendSpace, Clip, HumanBone, Keys, Layer, Playback, Rig, builtin,
    glam::{Vec2, Vec3},
};

use super::stage::{clip, gap, playing};
use crate::support::{random::Random, refusal::assert_refused};

/// It holds the root at this place, and lasts `1 + x` seconds.
fn held_at(point: Vec2) -> Clip {
    let (person, keys) = (builtin::person(), Keys::linear(vec![0.0, 1.0 + point.x], vec![point.extend(0.0); 2]));
    Clip::builder("held", person.skeleton())
        .translation(person.skeleton().bones().next().unwrap(), keys)
        .build()
        .unwrap()
}

#[test]
fn a_space_gives_back_any_point_inside_it_and_the_nearest_for_one_outside() {
    let square = [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0], [2.0, 2.0], [0.5, 1.0]];
    for (points, corner) in
        [(&square[..], [2.0, 2.0]), (&[[2.0, 0.0], [0.0, 0.0], [0.7, 0.0]], [2.0, 0.0]), (&square[..1], [0.0; 2])]
    {
        let clips: Vec<_> = points.iter().map(|&point| held_at(point.into())).collect();
        let space =
            BlendSpace::new(&Vec::from_iter(points.iter().map(|&point| Vec2::from(point)).zip(&clips))).unwrap();
        let ((mut crowd, id), mut random, mut cycles) =
            (playing(Playback::in_space(&space, Vec2::ZERO)), Random(1), 0.0);
        for _ in 0..100 {
            let point = random.vector(1.5).truncate() + 1.0;
            crowd.set_blend_point(id, Layer::BASE, point).unwrap();
            crowd.advance(0.005).unwrap();
            let nearest = point.clamp(Vec2::ZERO, corner.into());
            cycles += 0.005 / (1.0 + nearest.x);
            assert!(crowd.pose(id).unwrap().locals()[0].translation.truncate().distance(nearest) < 1e-5, "{point}");
            assert!((crowd.phase(id, Layer::BASE).unwrap().unwrap() - cycles).abs() < 1e-5);
        }
        assert_refused(crowd.set_blend_point(id, Layer::BASE, Vec2::NAN), &["mix"]);
        assert_refused(crowd.set_mix(id, Layer::BASE, 0.5), &["no blend"]);
    }
    assert_refused(BlendSpace::new(&[]), &["0 clips"]);
    assert_refused(BlendSpace::new(&[(Vec2::X, &clip("walk")); 2]), &["two clips are at"]);
}

fn check_mirrored(clip: &Clip) {
    use HumanBone::*;
    let (mirrored, rig) = (clip.mirrored().unwrap(), Rig::detect(clip.skeleton()));
    for time in [0.0, 0.3, 0.55] {
        let [own, other] = [clip, &mirrored].map(|clip| clip.pose_at(time).model_matrices());
        for pair in [[LeftHand, RightHand], [RightLowerArm, LeftLowerArm], [RightFoot, LeftFoot], [Head, Head]] {
            let [from, to] = pair.map(|role| rig.bone(role).unwrap().index());
            let apart =
                (Vec3::from(own[from].translation) * Vec3::new(-1.0, 1.0, 1.0)).distance(other[to].translation.into());
            assert!(apart < 2e-3, "{pair:?}: {apart}");
        }
        assert!(gap(&mirrored.mirrored().unwrap().pose_at(time), &clip.pose_at(time)) < 2e-3);
    }
}

#[test]
fn a_mirrored_clip_is_the_reflection_whatever_the_bones_axes() {
    check_mirrored(&clip("wave"));
    check_mirrored(&clip("walk").for_skeleton(builtin::brute().skeleton()).unwrap());
    let (mut crowd, id) = playing(&clip("walk").with_velocity(Vec3::new(1.0, 0.0, 2.0)).unwrap().mirrored().unwrap());
    crowd.advance(1.0).unwrap();
    assert!(Vec3::from(crowd.transform(id).unwrap().translation).distance(Vec3::new(-1.0, 0.0, 2.0)) < 1e-4);
}

#[cfg(feature = "gltf")]
#[test]
#[ignore = "needs THRONG_CORPUS"]
fn third_party_clips_are_mirrored_too() {
    for (file, name) in [("kaykit/Knight.glb", "Cheer"), ("quaternius/Villager.glb", "Dance")] {
        let model = throng::Model::load(crate::support::corpus::folder().join("assets").join(file)).unwrap();
        check_mirrored(model.clip(name).unwrap());
    }
}

#[test]
fn a_slanting_line_of_clips_passes_through_its_middle_one() {
    let (way, clips) = (Vec2::new(0.6, 0.8), [Vec2::ZERO, Vec2::Y, Vec2::ZERO].map(held_at));
    let space =
        BlendSpace::new(&Vec::from_iter([0.0, 1.4, 3.7].map(|along| way * along).into_iter().zip(&clips))).unwrap();
    for aside in [-0.1, 0.0, 0.1] {
        let (crowd, id) = playing(Playback::in_space(&space, way * 1.4 + way.perp() * aside));
        assert!((crowd.pose(id).unwrap().locals()[0].translation.y - 1.0).abs() < 1e-5, "{aside}");
    }
}
