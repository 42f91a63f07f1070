//! Many seeded falls of each rig, from the hit until it stands again.

use std::collections::BTreeMap;

use throng::{
    CharacterId, Clip, Crowd, Facing, GetUp, HumanBone,
    HumanBone::*,
    Look, Playback, Rig, builtin,
    glam::{Affine3A, Quat, Vec3},
    ragdoll::{Hit, Ragdoll, Ragdolls},
};

use super::{
    cast::{FRAME, get_up_clips, joint, jump, world_bones},
    rise::{Rise, over_ground, raise},
};
use crate::support::random::Random;

/// Each hinge, and 1 if it folds forward.
const HINGES: [([HumanBone; 3], f32); 4] = [
    ([LeftUpperArm, LeftLowerArm, LeftHand], 1.0),
    ([RightUpperArm, RightLowerArm, RightHand], 1.0),
    ([LeftUpperLeg, LeftLowerLeg, LeftFoot], -1.0),
    ([RightUpperLeg, RightLowerLeg, RightFoot], -1.0),
];

/// The worst of each figure while limp. Lengths are percentages of the character's height.
#[derive(Debug, Default)]
struct Fall {
    jump_at_hit: f32,
    joint_gap: f32,
    sinking: f32,
    /// Past straight, or past where the clip had it if that was further.
    degrees_backward: f32,
    seconds_to_rest: f32,
}

struct Trial<'a> {
    look: &'a dyn Fn(u64) -> Look,
    clips: Vec<Clip>,
    get_ups: Vec<Clip>,
    transform: Affine3A,
}

impl Trial<'_> {
    /// Returns how often each clip was chosen from each facing.
    fn run(&self, seeds: u64) -> BTreeMap<String, u32> {
        let (mut fall, mut rise, mut chosen) = (Fall::default(), Rise::default(), BTreeMap::new());
        for seed in 0..seeds {
            let (mut random, mut crowd, mut ragdolls, look) =
                (Random(seed), Crowd::new(), Ragdolls::new(), (self.look)(seed));
            let turn = Quat::from_rotation_y(random.between(-3.2, 3.2));
            let placed = Affine3A::from_rotation_translation(turn, random.vector(20.0).with_y(0.0)) * self.transform;
            let id = crowd.spawn(&look, placed).unwrap();
            crowd.play(id, Playback::new(&random.pick(&self.clips)).phase(random.between(0.0, 1.0))).unwrap();
            let height = Ragdoll::new(&look).unwrap().height() * placed.y_axis.length();
            let way = Quat::from_rotation_y(random.between(-3.2, 3.2)) * Vec3::new(0.0, random.between(-0.2, 0.6), 1.0);
            let point = joint(&crowd, id, random.pick(&[Head, Head, Spine, LeftUpperArm, RightLowerLeg]));
            let hit = Hit::new().impulse(way * random.between(0.0, 250.0), point + random.vector(0.05 * height));
            fall.watch(&mut crowd, &mut ragdolls, id, hit, height);

            let lying = world_bones(&crowd, id);
            let rising = ragdolls.get_up(&mut crowd, id, &GetUp::new(&self.get_ups)).unwrap();
            let [hips, head] = [Hips, Head].map(|role| lying[look.rig().bone(role).unwrap().index()].translation);
            // A squat figure may end up sitting, and then has no heading to measure.
            if (head - hips).normalize().y > 0.95 {
                *chosen.entry("sitting".into()).or_default() += 1;
                continue;
            }
            let own = |clip: &Clip| clip.for_skeleton(look.skeleton()).unwrap();
            let clip = own(&rising.clip);
            let distance = |clip: &Clip| distance_to_first_pose(look.rig(), &lying, clip, placed) / height;
            for other in self.get_ups.iter().filter(|other| **other != rising.clip) {
                let [taken, other] = [distance(&clip), distance(&own(other))];
                assert!(taken <= other + 0.002, "seed {seed}: a clip at {taken} was chosen over one at {other}");
            }
            let lift = chest_direction(look.rig(), &lying).y * placed.matrix3.determinant().signum();
            assert!(lift.abs() < 0.5 || (lift > 0.0) == (rising.facing == Facing::Up), "seed {seed}: {lift}");
            *chosen.entry(format!("{:?} {}", rising.facing, clip.name())).or_default() += 1;
            rise.watch(&mut crowd, id, &lying, &clip, height);
        }
        println!("{fall:.2?}\n{chosen:?}");
        rise.check();
        assert!(fall.jump_at_hit < 0.1 && fall.joint_gap < 2.0 && fall.sinking < 2.0, "{fall:?}");
        assert!(fall.degrees_backward <= 0.0, "{fall:?}");
        chosen
    }
}

impl Fall {
    fn watch(&mut self, crowd: &mut Crowd, ragdolls: &mut Ragdolls, id: CharacterId, hit: Hit, height: f32) {
        let (rig, first, percent) = (crowd.look(id).unwrap().rig().clone(), world_bones(crowd, id), 100.0 / height);
        let limbs: Vec<_> = Ragdoll::new(crowd.look(id).unwrap()).unwrap().limbs().map(|limb| limb.0).collect();
        ragdolls.go_limp(crowd, id, hit).unwrap();
        ragdolls.update(crowd).unwrap();
        raise(&mut self.jump_at_hit, percent * jump(&first, &world_bones(crowd, id)));
        while !ragdolls.is_at_rest(id) {
            crowd.advance(FRAME).unwrap();
            ragdolls.update(crowd).unwrap();
            assert!(crowd.time() < 10.0, "it never came to rest");
            let bones = world_bones(crowd, id);
            for capsule in ragdolls.capsules(id) {
                raise(&mut self.sinking, percent * (capsule.radius - capsule.start.y.min(capsule.end.y)));
            }
            for (index, &role) in limbs.iter().enumerate().skip(1) {
                let [above, bone] = [carrier(&limbs, index), role].map(|role| rig.bone(role).unwrap().index());
                let socket = (bones[above] * first[above].inverse()).transform_point3a(first[bone].translation);
                raise(&mut self.joint_gap, percent * socket.distance(bones[bone].translation));
            }
            for (roles, fold) in HINGES {
                let [was, is] = [&first, &bones].map(|bones| bend(&rig, bones, roles, fold));
                raise(&mut self.degrees_backward, was.min(0.0) - is);
            }
        }
        raise(&mut self.seconds_to_rest, crowd.time() as f32);
    }
}

fn carrier(limbs: &[HumanBone], index: usize) -> HumanBone {
    match limbs[index] {
        LeftUpperLeg | RightUpperLeg => Hips,
        LeftUpperArm | RightUpperArm => *limbs.iter().rfind(|&&role| role <= UpperChest).unwrap(),
        _ => limbs[index - 1],
    }
}

/// In degrees, in the upper bone's own space; negative is the wrong way.
fn bend(rig: &Rig, bones: &[Affine3A], roles: [HumanBone; 3], fold: f32) -> f32 {
    let ([upper, lower], rest) =
        ([0, 1].map(|at| rig.bone(roles[at]).unwrap().index()), rig.skeleton().rest_matrices());
    let along = Vec3::from(rest[lower].translation - rest[upper].translation).normalize();
    let skeleton = rig.skeleton();
    let from_joint = |bone: throng::BoneId| Vec3::from(rest[bone.index()].translation - rest[lower].translation);
    let children = skeleton.bones().filter(|&bone| skeleton.parent(bone) == rig.bone(roles[1])).map(from_joint);
    let tip = children.max_by(|a, b| a.length().total_cmp(&b.length()));
    let onward = rig.bone(roles[2]).map(from_joint).or(tip).unwrap();
    let now = (rest[upper] * bones[upper].inverse() * bones[lower] * rest[lower].inverse()).transform_vector3(onward);
    // A limb that is modelled bent shows for itself which way it folds.
    let is_bent = onward.angle_between(along).to_degrees() > 20.0;
    let toward = (if is_bent { onward } else { fold * rig.forward().unwrap() }).reject_from(along).normalize();
    now.dot(toward).atan2(now.dot(along)).to_degrees()
}

fn trunk_corners(rig: &Rig, bones: &[Affine3A]) -> [Vec3; 4] {
    [LeftUpperLeg, RightUpperLeg, LeftUpperArm, RightUpperArm]
        .map(|role| bones[rig.bone(role).unwrap().index()].translation.into())
}

/// From the joints' positions alone.
fn chest_direction(rig: &Rig, bones: &[Affine3A]) -> Vec3 {
    let [left_hip, right_hip, left, right] = trunk_corners(rig, bones);
    (left + left_hip - right - right_hip).cross(left + right - left_hip - right_hip).normalize()
}

/// The mean distance between the shoulders and hip joints, once the clip is laid where the body is.
fn distance_to_first_pose(rig: &Rig, lying: &[Affine3A], clip: &Clip, transform: Affine3A) -> f32 {
    let first: Vec<_> = clip.pose_at(0.0).model_matrices().iter().map(|bone| transform * *bone).collect();
    let [body, clip] = [lying, &first].map(|bones| {
        let (corners, heading) = (trunk_corners(rig, bones), over_ground(rig, bones).1);
        corners.map(|corner| Quat::from_rotation_y(heading.to_angle()) * (corner - corners.iter().sum::<Vec3>() / 4.0))
    });
    body.iter().zip(clip).map(|(a, b)| a.distance(b)).sum::<f32>() / 4.0
}

fn person_trial(look: &dyn Fn(u64) -> Look, transform: Affine3A) -> Trial<'_> {
    let clips = ["idle", "walk", "run", "wave", "cheer"].map(|name| builtin::person().clip(name).unwrap().clone());
    Trial { look, clips: clips.into(), get_ups: get_up_clips(), transform }
}

#[test]
fn a_hundred_people_fall_and_get_up() {
    let chosen = person_trial(&builtin::look, Affine3A::IDENTITY).run(100);
    assert!(chosen["Up get_up_back"] > 15 && chosen["Down get_up_front"] > 15, "{chosen:?}");
    assert!(!chosen.contains_key("sitting"));
}

#[test]
fn other_axes_and_proportions_fall_and_get_up() {
    let brute = Look::new(&builtin::brute());
    person_trial(&|_| brute.clone(), Affine3A::IDENTITY).run(12);
}

#[test]
fn scaled_and_mirrored_people_fall_and_get_up() {
    for scale in [Vec3::splat(0.6), Vec3::splat(3.0), Vec3::new(-1.0, 1.0, 1.0)] {
        person_trial(&builtin::look, Affine3A::from_scale(scale)).run(6);
    }
}

#[test]
fn a_skeleton_with_no_skin_falls_and_gets_up() {
    person_trial(&|_| Look::bare(builtin::person().skeleton()), Affine3A::IDENTITY).run(4);
}

#[cfg(feature = "gltf")]
mod corpus {
    use throng::Model;

    use super::*;

    fn load(file: &str) -> Model {
        Model::load(crate::support::corpus::folder().join("assets").join(file)).unwrap()
    }

    fn clips(model: &Model, names: &[&str]) -> Vec<Clip> {
        names.iter().map(|name| model.clip(name).unwrap().clone()).collect()
    }

    #[test]
    #[ignore = "needs THRONG_CORPUS"]
    fn a_hundred_knights_fall_and_get_up_from_their_side() {
        let knight = load("kaykit/Knight.glb");
        let (look, get_ups) = (Look::new(&knight), clips(&knight, &["Lie_StandUp"]));
        let clips = clips(&knight, &["Idle", "Walking_A", "Running_A", "Cheer"]);
        let chosen = Trial { look: &|_| look.clone(), clips, get_ups, transform: Affine3A::IDENTITY }.run(100);
        assert!(!chosen.contains_key("sitting"));
    }

    #[test]
    #[ignore = "needs THRONG_CORPUS"]
    fn a_robot_keeps_the_feet_that_are_not_children_of_its_legs() {
        let robot = load("quaternius/RobotExpressive.glb");
        let (look, clips) = (Look::new(&robot), clips(&robot, &["Idle", "Walking"]));
        let transform = Affine3A::from_scale(Vec3::splat(0.4));
        Trial { look: &|_| look.clone(), clips, get_ups: get_up_clips(), transform }.run(12);
    }

    #[test]
    #[ignore = "needs THRONG_CORPUS"]
    fn other_rigs_fall_and_get_up() {
        for file in ["quaternius/outfits/Superhero_Male_FullBody.gltf", "khronos/CesiumMan.glb"] {
            let model = load(file);
            let look = Look::new(&model);
            person_trial(&|_| look.clone(), Affine3A::IDENTITY).run(6);
        }
    }
}
