//! Retargeting between real files. Run with `--nocapture` to see the measurements.

use glam::{Affine3A, Vec3};

use super::fixtures::{files::*, skinned};
use crate::{BodyZone, HumanBone, HumanBone::*, Model, Pose, Retarget, Rig};

const LIMBS: [[HumanBone; 3]; 4] = [
    [LeftUpperArm, LeftLowerArm, LeftHand],
    [RightUpperArm, RightLowerArm, RightHand],
    [LeftUpperLeg, LeftLowerLeg, LeftFoot],
    [RightUpperLeg, RightLowerLeg, RightFoot],
];

/// A pose, turned to face +Z.
struct View<'a> {
    rig: &'a Rig,
    matrices: Vec<Affine3A>,
}

impl<'a> View<'a> {
    fn new(rig: &'a Rig, pose: &Pose) -> Self {
        let about_turn = Affine3A::from_rotation_y(rig.forward().unwrap().z.acos());
        Self { rig, matrices: pose.model_matrices().into_iter().map(|matrix| about_turn * matrix).collect() }
    }

    fn matrix(&self, role: HumanBone) -> Option<Affine3A> {
        // KayKit's forearm ends at a wrist bone, which bends before the hand does.
        let wrist = match role {
            LeftHand => self.rig.skeleton().bone("wrist.l").ok(),
            RightHand => self.rig.skeleton().bone("wrist.r").ok(),
            _ => None,
        };
        Some(self.matrices[wrist.or(self.rig.bone(role))?.index()])
    }

    fn span(&self, from: HumanBone, to: HumanBone) -> Option<Vec3> {
        Some((self.matrix(to)?.translation - self.matrix(from)?.translation).into())
    }

    /// Where the side of a bone that faced `front` at rest faces now, seen along `axis`.
    fn front(&self, rest: &Self, role: HumanBone, front: Vec3, axis: Vec3) -> Vec3 {
        let turn = self.matrix(role).unwrap() * rest.matrix(role).unwrap().inverse();
        turn.transform_vector3(front).reject_from(axis)
    }
}

fn lowest_foot_vertex(model: &Model, rig: &Rig, pose: &Pose) -> f32 {
    let mut lowest = f32::INFINITY;
    for part in model.parts() {
        for (vertex, position) in skinned(part, pose).into_iter().enumerate() {
            let joint = part.skin().joints[usize::from(part.mesh().0.influences(vertex)[0].joint)];
            if rig.zone(joint.bone) == Some(BodyZone::Feet) {
                lowest = lowest.min(position.y);
            }
        }
    }
    lowest
}

/// The worst over a clip: angles in degrees, stretch as a share, heights in the target's units.
#[derive(Debug, Default)]
struct Errors {
    direction: f32,
    twist: f32,
    lean: f32,
    stretch: f32,
    sunk: f32,
    floating: f32,
}

fn measure(source: &Model, clip: &str, target: &Model) -> Errors {
    let (from, to) = (Rig::detect(source.skeleton()), Rig::detect(target.skeleton()));
    let clip = source.clip(clip).unwrap();
    let baked = Retarget::new(&from, &to).unwrap().clip(clip).unwrap();
    assert_eq!(baked.duration(), clip.duration());
    let [from_rest, to_rest] = [&from, &to].map(|rig| View::new(rig, &Pose::rest(rig.neutral())));
    let mut errors = Errors::default();
    let worsen = |worst: &mut f32, value: f32| *worst = if value <= *worst { *worst } else { value };
    for step in 0..47 {
        let time = clip.duration() * step as f32 / 47.0;
        let pose = baked.pose_at(time);
        let (a, b) = (View::new(&from, &clip.pose_at(time)), View::new(&to, &pose));
        for (bone, next) in LIMBS.iter().flat_map(|limb| [(limb[0], limb[1]), (limb[1], limb[2])]) {
            let (Some(wanted), Some(actual)) = (a.span(bone, next), b.span(bone, next)) else { continue };
            worsen(&mut errors.direction, wanted.angle_between(actual).to_degrees());
            worsen(&mut errors.stretch, (actual.length() / to_rest.span(bone, next).unwrap().length() - 1.0).abs());
            let fronts = [a.front(&from_rest, bone, Vec3::Z, wanted), b.front(&to_rest, bone, Vec3::Z, wanted)];
            worsen(&mut errors.twist, fronts[0].angle_between(fronts[1]).to_degrees());
        }
        let pitch = |view: &View<'_>| view.span(Hips, Head).map(|trunk| trunk.z.atan2(trunk.y).to_degrees()).unwrap();
        worsen(&mut errors.lean, (pitch(&a) - pitch(&from_rest) - (pitch(&b) - pitch(&to_rest))).abs());
        let height = lowest_foot_vertex(target, &to, &pose);
        worsen(&mut errors.sunk, -height);
        worsen(&mut errors.floating, height);
    }
    errors
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn walks_carry_over() {
    // The numbers bound the twist and the depth. Limbs that rest bent are rolled on purpose, which reads as twist here,
    // and the robot's feet are far longer than their bones.
    let table = [
        (LIBRARY, "Walk_Loop", KNIGHT, 2.0, 0.08),
        (LIBRARY, "Walk_Loop", BODY, 2.0, 0.02),
        (LIBRARY, "Walk_Loop", PENGUIN, 2.0, 0.03),
        (LIBRARY, "Walk_Loop", ROBOT, 20.0, 0.35),
        (LIBRARY, "Walk_Loop", RIGGED_FIGURE, 10.0, 0.04),
        (KNIGHT, "Walking_A", LIBRARY, 2.0, 0.03),
        (KNIGHT, "Walking_A", MESH2MOTION, 2.0, 0.03),
    ];
    for (source, clip, target, twist, depth) in table {
        let (from, to) = (load(source), load(target));
        let errors = measure(&from, clip, &to);
        println!("{clip} on {target}: {errors:.3?}");
        assert!(errors.direction < 1.5 && errors.twist < twist && errors.stretch < 0.01, "{target}");
        assert!(errors.lean < 5.0 && errors.sunk < depth && errors.floating < 0.05, "{target}");
    }
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn a_fist_closes_on_another_hand() {
    let (library, penguin) = (load(LIBRARY), load(PENGUIN));
    let pose = library.clip("Punch_Cross").unwrap().for_skeleton(penguin.skeleton()).unwrap().pose_at(0.3);
    let rig = Rig::detect(penguin.skeleton());
    let view = View::new(&rig, &pose);
    let curl = view.span(RightHand, RightIndex1).unwrap().angle_between(view.span(RightIndex2, RightIndex3).unwrap());
    assert!(curl.to_degrees() > 120.0, "{}", curl.to_degrees());
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn the_same_rig_in_another_file_gets_the_same_tracks() {
    for (source, target) in [("kaykit/Mage.glb", KNIGHT), (FOX, FOX), (ROBOT, ROBOT), (RIGGED_FIGURE, RIGGED_FIGURE)] {
        let (from, to) = (load(source), load(target));
        for clip in from.clips() {
            let copy = clip.for_skeleton(to.skeleton()).unwrap();
            assert_eq!(copy.duration(), clip.duration());
            for (a, b) in clip.pose_at(0.4).model_matrices().into_iter().zip(copy.pose_at(0.4).model_matrices()) {
                assert!(a.abs_diff_eq(b, 1e-3), "{source}: {}", clip.name());
            }
        }
    }
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn a_fox_s_clip_is_refused_for_a_knight() {
    let (fox, knight) = (load(FOX), load(KNIGHT));
    let message = fox.clips()[0].for_skeleton(knight.skeleton()).unwrap_err().to_string();
    assert!(message.contains("not a humanoid") && message.contains("`b_Tail01_012` is missing"), "{message}");
}
