//! What each modifier does to a body, measured on its bones and vertices.

use std::f32::consts::PI;

use throng::{
    BoneId, CharacterId, Clip, Crowd, Ground, HumanBone, Layer, Look, Material, Mesh, Model, Modifier, ModifierSlot,
    Part, Pose, Skeleton, Transform, builtin,
    glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles},
};

use super::stage::{clip, gap, playing};
use crate::support::{modifiers::slope, random::Random, refusal::assert_refused};

fn bone(crowd: &Crowd, id: CharacterId, role: HumanBone) -> BoneId {
    crowd.look(id).unwrap().rig().bone(role).unwrap()
}

fn joint(crowd: &Crowd, id: CharacterId, role: HumanBone) -> Vec3 {
    crowd.bone_transform(id, bone(crowd, id, role)).unwrap().translation.into()
}

fn facing(crowd: &Crowd, id: CharacterId) -> Vec3 {
    let (look, head) = (crowd.look(id).unwrap(), bone(crowd, id, HumanBone::Head));
    let turned = crowd.bone_transform(id, head).unwrap() * look.skeleton().rest_matrices()[head.index()].inverse();
    turned.transform_vector3(look.rig().forward().unwrap()).normalize()
}

fn check_gaze(model: &Model, clip: &Clip) {
    let (mut crowd, mut random, mut worst) = (Crowd::new(), Random(1), 0.0f32);
    let id =
        crowd.spawn(&Look::new(model), Affine3A::from_rotation_y(2.0) * Affine3A::from_translation(Vec3::X)).unwrap();
    crowd.play(id, clip).unwrap();
    for _ in 0..50 {
        crowd.advance(0.13).unwrap();
        crowd.release(id, ModifierSlot::LookAt, 0.0).unwrap();
        let (ahead, hips) = (facing(&crowd, id), joint(&crowd, id, HumanBone::Hips));
        let way = Quat::from_rotation_y(random.between(-1.2, 1.2)) * (ahead + Vec3::Y * random.between(-0.5, 0.5));
        let target = joint(&crowd, id, HumanBone::Head) + way * 30.0;
        crowd.modify(id, Modifier::look_at(target)).unwrap();
        let missed = facing(&crowd, id).angle_between(target - joint(&crowd, id, HumanBone::Head)).to_degrees();
        assert!(missed < 1.5 && joint(&crowd, id, HumanBone::Hips) == hips, "{missed} degrees");
        worst = worst.max(missed);
    }
    println!("a face is at most {worst:.2} degrees off");
}

/// The lowest vertex of each foot is as far from the slope as it is from level ground, and knees bend forward.
fn check_feet(model: &Model, walk: &Clip) {
    let (look, ground, mut worst) = (Look::new(model), slope(20.0), 0.0f32);
    for heading in [0.0, 1.0, 0.5 * PI, PI] {
        let left = Quat::from_rotation_y(heading) * Vec3::X;
        let mut crowds = [(); 2].map(|()| Crowd::new());
        crowds[1].set_ground(Some(&ground));
        let ids = crowds.each_mut().map(|crowd| {
            let id = crowd.spawn(&look, Affine3A::from_rotation_y(heading)).unwrap();
            crowd.play(id, walk).and_then(|()| crowd.modify(id, Modifier::plant_feet())).map(|()| id).unwrap()
        });
        for step in 0..16 {
            let [level, sloping] = [0, 1].map(|which| {
                let (crowd, id) = (&mut crowds[which], ids[which]);
                crowd.set_time(f64::from(walk.duration()) * f64::from(step) / 16.0).unwrap();
                let (world, parts) = (crowd.world_transform(id).unwrap(), crowd.posed_parts(id).unwrap());
                // A cape may hang as low as the soles.
                let parts = parts.iter().filter(|posed| posed.part.rigid_bone().is_none());
                let points = parts.flat_map(|part| &part.positions).map(|&point| world.transform_point3(point));
                let under = |point: Vec3| crowd.ground().map_or(0.0, |ground| ground.height_at(point.xz()));
                points.map(|point| Vec2::new(point.dot(left), point.y - under(point))).collect::<Vec<_>>()
            });
            let height = level.iter().map(|point| point.y).fold(0.0, f32::max);
            for side in [-1.0, 1.0] {
                let foot =
                    || level.iter().zip(&sloping).filter(|(point, _)| point.x * side > 0.0 && point.y < 0.04 * height);
                let lowest =
                    foot().fold(Vec2::MAX, |lowest, (level, sloping)| lowest.min(Vec2::new(level.y, sloping.y)));
                let apart = (lowest.x - lowest.y).abs() / height;
                assert!(apart < 0.015, "heading {heading}, step {step}: {apart}");
                worst = worst.max(apart);
            }
            use HumanBone::*;
            for leg in [[LeftUpperLeg, LeftLowerLeg, LeftFoot], [RightUpperLeg, RightLowerLeg, RightFoot]] {
                let [hip, knee, ankle] = leg.map(|role| joint(&crowds[1], ids[1], role));
                assert!((knee - hip).cross(ankle - knee).dot(left) > 0.0, "heading {heading}, step {step}");
            }
        }
    }
    println!("a foot is at most {:.2}% of the height off", 100.0 * worst);
}

#[test]
fn faces_point_at_their_goals_and_feet_keep_to_a_slope() {
    for model in [builtin::person(), builtin::brute()] {
        check_gaze(&model, &clip("walk"));
        check_feet(&model, &clip("walk"));
    }
}

#[cfg(feature = "gltf")]
#[test]
#[ignore = "needs THRONG_CORPUS"]
fn so_do_those_of_third_party_models() {
    for (file, walk) in [("kaykit/Knight.glb", Some("Walking_A")), ("quaternius/Villager.glb", None)] {
        let model = Model::load(crate::support::corpus::folder().join("assets").join(file)).unwrap();
        let walk = walk.map_or(clip("walk"), |name| model.clip(name).unwrap().clone());
        check_gaze(&model, &walk);
        check_feet(&model, &walk);
    }
}

#[test]
fn a_gaze_keeps_to_its_limits_and_never_jumps() {
    let (mut crowd, id) = playing(throng::Playback::new(&clip("idle")).speed(0.0));
    let (ahead, marker) = (facing(&crowd, id), crowd.add_marker(Vec3::new(0.0, 1.6, 9.0)).unwrap());
    crowd.modify(id, Modifier::look_at(&marker).limits(0.7, 0.2)).unwrap();
    let (mut last, mut widest) = (facing(&crowd, id), 0.0f32);
    for degrees in 0..=360 {
        crowd
            .move_marker(&marker, Quat::from_rotation_y((degrees as f32).to_radians()) * Vec3::new(0.0, 1.6, 9.0))
            .unwrap();
        let now = facing(&crowd, id);
        assert!(now.angle_between(last) < 0.04, "at {degrees} degrees");
        (last, widest) = (now, widest.max(now.angle_between(ahead)));
    }
    assert!((widest - 0.7).abs() < 0.03, "{widest}");

    for step in 0..120 {
        match step {
            0 | 20 => crowd.modify(id, Modifier::look_at(Vec3::new(step as f32 / 2.0 - 5.0, 1.0, 5.0)).fade(0.5)),
            60 => crowd.release(id, ModifierSlot::LookAt, 0.5),
            _ => crowd.advance(1.0 / 60.0),
        }
        .unwrap();
        assert!(
            facing(&crowd, id).angle_between(std::mem::replace(&mut last, facing(&crowd, id))) < 0.1,
            "step {step}"
        );
    }
    assert_eq!(crowd.pose(id).unwrap(), crowd.pose_below(id, Layer::GET_UP).unwrap());
}

#[test]
fn a_hand_comes_to_its_goal_or_points_at_one_out_of_reach() {
    use HumanBone::*;
    let ((mut crowd, id), mut random) = (playing(&clip("run")), Random(2));
    let arm = |crowd: &Crowd| [RightUpperArm, RightLowerArm, RightHand].map(|role| joint(crowd, id, role));
    let lengths = |[shoulder, elbow, hand]: [Vec3; 3]| Vec2::new(shoulder.distance(elbow), elbow.distance(hand));
    let at_rest = lengths(arm(&crowd));
    for _ in 0..100 {
        crowd.advance(0.1).unwrap();
        let (shoulder, way) = (arm(&crowd)[0], (random.vector(1.0) + Vec3::Z * 0.5).normalize());
        let distance = at_rest.element_sum() * random.between(0.3, 1.4);
        crowd.modify(id, Modifier::reach(bone(&crowd, id, RightHand), shoulder + way * distance)).unwrap();
        assert!(arm(&crowd)[2].distance(shoulder + way * distance.min(at_rest.element_sum())) < 1e-3);
        assert!(lengths(arm(&crowd)).distance(at_rest) < 1e-5);
    }
}

#[test]
fn a_fox_pitches_with_the_slope_and_keeps_its_paws_on_it() {
    let (fox, ground, mut crowd) = (builtin::animal(), slope(20.0), Crowd::new());
    crowd.set_ground(Some(&ground));
    for heading in [0.0, 0.5 * PI, 2.0] {
        let id = crowd.spawn(&Look::new(&fox), Affine3A::from_rotation_y(heading)).unwrap();
        crowd.modify(id, Modifier::plant_feet()).unwrap();
        let [nose, side] = [Vec3::Z, Vec3::X].map(|way| crowd.world_transform(id).unwrap().transform_vector3(way));
        assert!(
            (nose.y / nose.xz().length() - 20f32.to_radians().tan() * heading.cos()).abs() < 0.01
                && side.y.abs() < 0.02
        );
        let paws: Vec<_> =
            fox.skeleton().bones().filter(|&bone| fox.skeleton().name(bone).unwrap().ends_with("Paw")).collect();
        assert_eq!(paws.len(), 4);
        for paw in paws.into_iter().map(|paw| crowd.bone_transform(id, paw).unwrap().translation) {
            assert!((paw.y - ground.height_at(paw.xz()) - 0.035).abs() < 0.004, "heading {heading}: {paw}");
        }
    }
}

#[test]
fn dual_quaternions_keep_a_twisted_tube_thick() {
    let mut bones = Skeleton::builder();
    let elbow = bones.bone("elbow", None, Transform::IDENTITY);
    let wrist = bones.bone("wrist", Some(elbow), Transform::from_translation(Vec3::X));
    let skeleton = bones.build().unwrap();
    let along = |vertex: u32| (vertex / 3) as f32 / 10.0;
    let point = |vertex: u32| Quat::from_rotation_x(vertex as f32 * PI / 1.5) * Vec3::new(along(vertex), 0.1, 0.0);
    let weights = (0..33).map(|vertex| [1.0 - along(vertex), along(vertex), 0.0, 0.0]).collect();
    let mesh = Mesh::builder((0..33).map(point).collect()).weights(vec![[0, 1, 0, 0]; 33], weights).build().unwrap();
    let joints = [(elbow, Affine3A::IDENTITY), (wrist, Affine3A::from_translation(Vec3::NEG_X))];
    let mut look = Look::bare(&skeleton);
    look.wear([&Part::skinned("arm", &mesh, &Material::builder("").build().unwrap(), &skeleton, &joints).unwrap()])
        .unwrap();
    let [linear, dual] = [false, true].map(|is_dual| {
        look.set_dual_quaternions("arm", is_dual).unwrap();
        let mut crowd = Crowd::new();
        let id = crowd.spawn(&look, Affine3A::IDENTITY).unwrap();
        crowd.modify(id, Modifier::rotate(wrist, Quat::from_rotation_x(120f32.to_radians()))).unwrap();
        let points = crowd.posed_parts(id).unwrap().remove(0).positions;
        assert!(points[15].normalize().yz().normalize().distance(Vec2::from_angle(PI / 3.0)) < 1e-3);
        points.iter().map(|point| point.yz().length() / 0.1).fold(1.0, f32::min)
    });
    assert!((linear - 0.5).abs() < 1e-3 && dual > 0.999, "{linear} and {dual}");
}

#[test]
fn modifiers_go_with_a_change_of_body_and_rest_while_it_is_limp() {
    let ((mut crowd, id), goal) = (playing(&clip("idle")), Vec3::new(0.3, 1.2, 0.3));
    crowd.modify(id, Modifier::reach(bone(&crowd, id, HumanBone::LeftHand), goal)).unwrap();
    crowd.set_look(id, &Look::new(&builtin::brute())).unwrap();
    assert!(joint(&crowd, id, HumanBone::LeftHand).distance(goal) < 1e-3);
    let limp = Pose::rest(builtin::brute().skeleton());
    crowd.set_limp_pose(id, &limp).unwrap();
    assert_eq!(crowd.pose(id).unwrap(), limp);
    crowd.recover(id, 0.5).unwrap();
    assert!(gap(&crowd.pose(id).unwrap(), &limp) < 1e-6);
    crowd.advance(0.6).unwrap();
    assert!(joint(&crowd, id, HumanBone::LeftHand).distance(goal) < 1e-3);
}

#[test]
fn bad_modifiers_and_grounds_are_refused_and_change_nothing() {
    let ((mut crowd, id), fox) = (playing(&clip("idle")), builtin::animal());
    let (before, hips) = (crowd.pose(id).unwrap(), builtin::person().skeleton().bones().next().unwrap());
    let cases = [
        (Modifier::look_at(Vec3::NAN), "not finite"),
        (Modifier::look_at(Vec3::X).weight(2.0), "weight"),
        (Modifier::look_at(Vec3::X).fade(f32::NAN), "fade"),
        (Modifier::look_at(Vec3::X).limits(90.0, 0.1), "radians"),
        (Modifier::look_at(&Crowd::new().add_marker(Vec3::X).unwrap()), "marker"),
        (Modifier::reach(hips, Vec3::X), "two bones above"),
        (Modifier::reach(fox.skeleton().bones().next_back().unwrap(), Vec3::X), "another skeleton"),
        (Modifier::rotate(hips, Quat::from_xyzw(0.0, 0.0, 0.0, 0.0)), "not a rotation"),
        (Modifier::plant_feet().with_feet(&[hips; 5]), "5 feet"),
    ];
    cases.into_iter().for_each(|(modifier, cause)| assert_refused(crowd.modify(id, modifier), &[cause]));
    assert_eq!(crowd.pose(id).unwrap(), before);
    let animal = crowd.spawn(&Look::new(&fox), Affine3A::IDENTITY).unwrap();
    assert_refused(crowd.modify(animal, Modifier::look_at(Vec3::X)), &["with_head"]);

    assert_refused(Ground::new(Vec2::ZERO, 1.0, 0, Vec::new()), &["each side"]);
    assert_refused(Ground::new(Vec2::ZERO, 1.0, 2, vec![0.0; 5]), &["rows of 2"]);
    assert_refused(Ground::new(Vec2::ZERO, 0.0, 2, vec![0.0; 4]), &["spacing"]);
    assert_refused(Ground::new(Vec2::ZERO, 1.0, 2, vec![f32::NAN; 4]), &["not finite"]);
    assert_refused(Ground::from_fn(Vec2::ZERO, 1.0, [usize::MAX; 2], |_| 0.0), &["4097"]);
}

#[test]
fn the_ground_is_two_triangles_in_a_cell_and_goes_on_beyond_its_edges() {
    let ground = Ground::new(Vec2::new(10.0, 20.0), 2.0, 2, vec![0.0, 1.0, 2.0, 7.0]).unwrap();
    let places = [[10.5, 20.5], [11.0, 21.0], [11.5, 21.5], [-1e9, 21.0], [1e9, 1e9]];
    assert_eq!(places.map(|place| ground.height_at(place.into())), [0.75, 1.5, 4.25, 1.0, 7.0]);
}

#[test]
fn a_fade_that_is_over_stays_so_and_a_release_in_every_frame_ends_in_time() {
    let (mut crowd, id) = playing(throng::Playback::new(&clip("idle")).speed(0.0));
    let plain = crowd.pose(id).unwrap();
    crowd.set_time(100.0).and_then(|()| crowd.modify(id, Modifier::look_at(Vec3::ONE * 9.0).fade(0.3))).unwrap();
    crowd.set_limp_pose(id, &plain).and_then(|()| crowd.recover(id, 0.5)).unwrap();
    let [later, earlier] = [110.0, 0.0].map(|time| crowd.set_time(time).and_then(|()| crowd.pose(id)).unwrap());
    assert!(later == earlier && gap(&later, &plain) > 0.01);
    (0..20)
        .for_each(|_| crowd.release(id, ModifierSlot::LookAt, 0.3).and_then(|()| crowd.advance(1.0 / 60.0)).unwrap());
    assert!(gap(&crowd.pose(id).unwrap(), &plain) < 1e-6);
}
