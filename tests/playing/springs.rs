//! Springs and constraints, against the steps of their VRM specifications on local rotations.

use throng::{
    BoneId, CharacterId, Collider, ColliderShape, Constraint, ConstraintKind, Crowd, Dynamics, Look, Modifier,
    ModifierSlot, Playback, Pose, Skeleton, Spring, SpringRig, Transform, builtin,
    glam::{Affine3A, Quat, Vec3},
};

use super::stage::gap;
use crate::support::{random::Random, refusal::assert_refused};

/// A root, a chain of four below it, and two more children of the root. Each has axes of its own.
fn chain() -> (Skeleton, Vec<BoneId>) {
    let (mut builder, mut random, mut bones) = (Skeleton::builder(), Random(4), Vec::<BoneId>::new());
    for (number, parent) in [None, Some(0), Some(1), Some(2), Some(3), Some(0), Some(0)].into_iter().enumerate() {
        let rotation = Quat::from_scaled_axis(random.vector(0.3));
        let rest = Transform { translation: Vec3::X * 0.2 + random.vector(0.05), rotation, scale: Vec3::ONE };
        bones.push(builder.bone(number.to_string(), parent.map(|parent: usize| bones[parent]), rest));
    }
    (builder.build().unwrap(), bones)
}

fn hair(bones: &[BoneId]) -> Dynamics {
    let mut dynamics = Dynamics::default();
    dynamics.colliders.push(Collider::sphere(bones[0], Vec3::new(0.4, -0.5, 0.3), 0.2));
    dynamics.colliders.push(Collider::capsule(
        bones[0],
        [Vec3::new(0.2, -0.1, -0.4), Vec3::new(0.8, -0.4, -0.4)],
        0.15,
    ));
    let spring = Spring::new(bones[1..5].iter().copied()).with_colliders([0, 1]);
    dynamics.springs.push(spring.with_joints(|joint| {
        (joint.stiffness, joint.drag, joint.gravity, joint.radius) = (0.8, 0.25, Vec3::NEG_Y * 0.3, 0.03);
    }));
    dynamics
}

fn swinging(skeleton: &Skeleton, dynamics: &Dynamics) -> (Crowd, CharacterId) {
    let mut crowd = Crowd::new();
    let id = crowd.spawn(&Look::bare(skeleton), Affine3A::IDENTITY).unwrap();
    crowd.modify(id, Modifier::springs(&SpringRig::new(skeleton, dynamics).unwrap())).unwrap();
    (crowd, id)
}

/// It stands still until time zero.
fn dance(seconds: f32) -> Affine3A {
    let seconds = seconds.max(0.0);
    let place = Vec3::new(0.3, 0.1, 0.4) * (1.0 - (5.0 * seconds).cos());
    Affine3A::from_rotation_translation(Quat::from_rotation_y(1.0 - (3.0 * seconds).cos()), place)
}

/// The reference implementation of VRMC_springBone 1.0, for a chain on a skeleton that is otherwise at rest.
struct Reference {
    pose: Pose,
    /// Each joint's `currentTail` and `prevTail`, in the centre's space.
    tails: Vec<[Vec3; 2]>,
    hits: u32,
}

impl Reference {
    fn step(&mut self, dynamics: &Dynamics, world: Affine3A) {
        let (spring, rest) = (&dynamics.springs[0], Pose::rest(self.pose.skeleton()));
        for (index, pair) in spring.joints.windows(2).enumerate() {
            let (joint, bone) = (pair[0], pair[0].bone);
            let (initial, child) = (rest.locals()[bone.index()], rest.locals()[pair[1].bone.index()].translation);
            self.pose.set(bone, initial).unwrap();
            let in_world = |bone: BoneId| world * self.pose.model_matrices()[bone.index()];
            let (node, center) = (in_world(bone), spring.center.map_or(Affine3A::IDENTITY, in_world));
            if self.tails.len() == index {
                self.tails.push([center.inverse().transform_point3(node.transform_point3(child)); 2]);
            }
            let [current, previous] = self.tails[index].map(|tail| center.transform_point3(tail));
            let constrained = |tail: Vec3| {
                Vec3::from(node.translation)
                    .move_towards(tail * 1e3 - Vec3::from(node.translation) * 999.0, child.length())
            };
            let forces = node.transform_vector3(child.normalize()) * joint.stiffness + joint.gravity;
            let mut next = constrained(current + (current - previous) * (1.0 - joint.drag) + forces / 60.0);
            for collider in &dynamics.colliders {
                let (ends, radius) = match collider.shape {
                    ColliderShape::Sphere { center, radius } => ([center; 2], radius),
                    ColliderShape::Capsule { ends, radius } => (ends, radius),
                    _ => unreachable!(),
                };
                let [a, b] = ends.map(|end| in_world(collider.bone).transform_point3(end));
                let nearest = a
                    + (b - a).normalize_or_zero() * (b - a).normalize_or_zero().dot(next - a).clamp(0.0, a.distance(b));
                if next.distance(nearest) < radius + joint.radius {
                    next = constrained(nearest + (next - nearest).normalize() * (radius + joint.radius));
                    self.hits += 1;
                }
            }
            self.tails[index] = [next, current].map(|tail| center.inverse().transform_point3(tail));
            let turn = Quat::from_rotation_arc(child.normalize(), node.inverse().transform_point3(next).normalize());
            self.pose.set(bone, Transform { rotation: initial.rotation * turn, ..initial }).unwrap();
        }
    }
}

#[test]
fn springs_follow_the_specification_step_by_step() {
    let (skeleton, bones) = chain();
    for center in [None, Some(bones[0])] {
        let mut dynamics = hair(&bones);
        dynamics.springs[0].center = center;
        let ((mut crowd, id), rest) = (swinging(&skeleton, &dynamics), Pose::rest(&skeleton));
        let (mut reference, mut worst, mut widest) =
            (Reference { pose: rest.clone(), tails: Vec::new(), hits: 0 }, 0.0f32, 0.0f32);
        (0..600).for_each(|_| reference.step(&dynamics, dance(0.0)));
        let hanging = reference.pose.clone();
        for frame in 0..240 {
            let world = dance(frame as f32 / 60.0);
            crowd.set_time(f64::from(frame) / 60.0).and_then(|()| crowd.set_transform(id, world)).unwrap();
            reference.step(&dynamics, world);
            worst = worst.max(gap(&crowd.pose(id).unwrap(), &reference.pose));
            widest = widest.max(gap(&hanging, &reference.pose));
        }
        println!("{worst} apart, in a swing of {widest} with {} hits", reference.hits);
        assert!(worst < 1e-3 && gap(&rest, &hanging) > 0.1);
        assert!(if center.is_some() { widest < 1e-3 } else { widest > 0.3 && reference.hits > 20 });
    }
}

#[test]
fn they_swing_alike_at_any_frame_rate_and_hang_still_after_a_teleport() {
    let (skeleton, bones) = chain();
    let after_a_dance = |rate: u32| {
        let (mut crowd, id) = swinging(&skeleton, &hair(&bones));
        let hanging = crowd.pose(id).unwrap();
        for frame in 1..=2 * rate {
            let seconds = f64::from(frame) / f64::from(rate);
            crowd.set_time(seconds).and_then(|()| crowd.set_transform(id, dance(seconds as f32))).unwrap();
            assert!(gap(&crowd.pose(id).unwrap(), &hanging) < 1.2);
        }
        let swung = crowd.pose(id).unwrap();
        assert_eq!(crowd.pose(id).unwrap(), swung, "asking again changes nothing");
        for (distance, is_marked) in [(0.5, true), (300.0, false)] {
            let place = Affine3A::from_translation(Vec3::X * distance);
            if is_marked { crowd.teleport(id, place) } else { crowd.set_transform(id, place) }.unwrap();
            (0..3).for_each(|_| {
                assert!(gap(&crowd.advance(0.02).and_then(|()| crowd.pose(id)).unwrap(), &hanging) < 1e-3)
            });
        }
        (swung, hanging)
    };
    let (usual, hanging) = after_a_dance(60);
    assert!(gap(&usual, &hanging) > 0.2);
    for (rate, most) in [(1000, 0.002), (144, 0.002), (47, 0.02), (30, 0.02), (10, 0.15), (1, 1.2)] {
        let apart = gap(&after_a_dance(rate).0, &usual);
        assert!(apart < most, "{rate} frames a second: {apart}");
    }
}

#[test]
fn constraints_follow_the_specification_in_the_order_of_their_sources() {
    let ((skeleton, bones), mut random) = (chain(), Random(9));
    let (rest, source, bone, second) = (Pose::rest(&skeleton), bones[2], bones[5], bones[6]);
    let rotation = |pose: &Pose, bone: BoneId| pose.locals()[bone.index()].rotation;
    for kind in [ConstraintKind::Roll(Vec3::X), ConstraintKind::Aim(Vec3::NEG_Y), ConstraintKind::Rotation] {
        let mut dynamics = Dynamics::default();
        dynamics.constraints = vec![
            Constraint::new(second, bone, ConstraintKind::Rotation, 1.0),
            Constraint::new(bone, source, kind, 0.6),
        ];
        let ((mut crowd, id), mut pose) = (swinging(&skeleton, &dynamics), rest.clone());
        for &turned in &bones {
            let rotation = Quat::from_scaled_axis(random.vector(1.2));
            pose.set(turned, Transform { rotation, ..rest.locals()[turned.index()] }).unwrap();
        }
        crowd.play(id, Playback::pose(pose.clone())).unwrap();
        let (own, source_rest, matrices) = (rotation(&rest, bone), rotation(&rest, source), pose.model_matrices());
        let delta = source_rest.inverse() * rotation(&pose, source);
        let target = match kind {
            ConstraintKind::Roll(axis) => {
                let in_bone = own.inverse() * source_rest * delta * source_rest.inverse() * own;
                own * Quat::from_rotation_arc(axis, in_bone * axis).inverse() * in_bone
            }
            ConstraintKind::Aim(axis) => {
                let (parent, way) = (
                    rotation(&pose, bones[0]),
                    matrices[source.index()].translation - matrices[bone.index()].translation,
                );
                parent.inverse() * Quat::from_rotation_arc(parent * own * axis, way.normalize().into()) * parent * own
            }
            _ => own * delta,
        };
        let (wanted, got) = (own.slerp(target, 0.6), crowd.pose(id).unwrap());
        let is_near = |bone: BoneId, wanted: Quat| rotation(&got, bone).dot(wanted).abs() > 0.999_999;
        assert!(is_near(bone, wanted) && is_near(second, rotation(&rest, second) * own.inverse() * wanted), "{kind:?}");
        crowd.release(id, ModifierSlot::Springs, 0.0).unwrap();
        assert!(gap(&crowd.pose(id).unwrap(), &crowd.pose_below(id, throng::Layer::GET_UP).unwrap()) < 1e-6);
    }
}

#[test]
fn bad_springs_are_refused_with_their_cause() {
    let ((skeleton, bones), fox) = (chain(), builtin::animal());
    let stranger = fox.skeleton().bone("Head").unwrap();
    type Damage<'a> = &'a dyn Fn(&mut Dynamics);
    let damages: [(Damage, &str); 7] = [
        (&|all| all.springs[0].joints[1].drag = 1.5, "drag"),
        (&|all| all.springs[0].joints[1].gravity = Vec3::NAN, "gravity"),
        (&|all| all.springs[0].colliders.push(2), "colliders"),
        (&|all| all.springs[0].center = Some(stranger), "another skeleton"),
        (&|all| all.springs = vec![all.springs[0].clone(); 300], "1024"),
        (&|all| all.colliders[0] = Collider::sphere(bones[0], Vec3::ZERO, -1.0), "collider 0"),
        (
            &|all| all.constraints.push(Constraint::new(bones[1], bones[2], ConstraintKind::Aim(Vec3::ZERO), 1.0)),
            "axis",
        ),
    ];
    for (damage, cause) in damages {
        let mut dynamics = hair(&bones);
        damage(&mut dynamics);
        assert_refused(SpringRig::new(&skeleton, &dynamics), &[cause]);
    }
    let (mut crowd, id) = swinging(&skeleton, &hair(&bones));
    let of_fox = SpringRig::new(fox.skeleton(), &Dynamics::default()).unwrap();
    assert_refused(crowd.modify(id, Modifier::springs(&of_fox)), &["another skeleton"]);
}
