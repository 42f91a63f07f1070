//! Works out which source bones drive each target bone.

use glam::{Quat, Vec3};

use super::{
    HumanBone, Rig,
    body::Body,
    human_bone::Side,
    t_pose::TPose,
    tree::{is_below, path, rest_position},
};
use crate::asset::BoneId;

/// A target bone turns from rest by `alignment`, and then as a mix of two source bones has.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub sources: [BoneId; 2],
    pub mix: f32,
    pub alignment: Quat,
}

/// A link for each target bone that has one.
pub(super) fn links(from: &Body, to: &Body) -> Vec<Option<Link>> {
    let mut links = vec![None; to.skeleton().list().len()];
    let (source, target) = (Column::of(from), Column::of(to));
    spread(&mut links, &[from.hips], &[to.hips], from.hips);
    spread(&mut links, &source.spine, &target.spine, from.hips);
    spread(&mut links, &source.neck, &target.neck, source.spine.last().copied().unwrap_or(from.hips));

    let (source_pose, target_pose) = (TPose::of(from), TPose::of(to));
    let mut link = |source_role: HumanBone, role: HumanBone| {
        if let (Some(source), Some(target)) = (from.rig.bone(source_role), to.rig.bone(role)) {
            let alignment = source_pose.turn(source_role).inverse() * target_pose.turn(role);
            links[target.index()] = Some(Link { sources: [source; 2], mix: 0.0, alignment });
        }
    };
    for side in Side::BOTH {
        side.arm().into_iter().chain(side.leg()).for_each(|role| link(role, role));
        if [from, to].iter().any(|body| body.rig.bone(side.arm()[3]).is_none()) {
            continue;
        }
        let fingers = side.fingers();
        for (digit, finger) in fingers.iter().enumerate() {
            // A mitten's one finger closes them all.
            let has_bones = |finger: &&[HumanBone; 3]| from.rig.bone(finger[0]).is_some();
            let stand_in = [finger, &fingers[2], &fingers[1]].into_iter().find(has_bones).filter(|_| digit > 0);
            stand_in.unwrap_or(finger).iter().zip(finger).for_each(|(&source, &target)| link(source, target));
        }
    }
    links
}

/// The bones above the hips, with those between the named ones.
struct Column {
    spine: Vec<BoneId>,
    /// Ends with the head.
    neck: Vec<BoneId>,
}

impl Column {
    fn of(body: &Body) -> Self {
        let run = |roles: &[HumanBone]| {
            let mut bones: Vec<BoneId> = Vec::new();
            for bone in roles.iter().filter_map(|&role| body.rig.bone(role)) {
                let mut between = bones.last().map(|&last| path(body.skeleton(), last, bone)).unwrap_or_default();
                between.pop();
                bones.extend(between.into_iter().chain([bone]));
            }
            bones
        };
        Self {
            spine: run(&[HumanBone::Spine, HumanBone::Chest, HumanBone::UpperChest]),
            neck: run(&[HumanBone::Neck, HumanBone::Head]),
        }
    }
}

/// Shares the bend of one run of bones evenly over another, so that their last bones agree. `base` carries `sources`.
fn spread(links: &mut [Option<Link>], sources: &[BoneId], targets: &[BoneId], base: BoneId) {
    let source = |step: usize| step.min(sources.len()).checked_sub(1).map_or(base, |index| sources[index]);
    for (index, target) in targets.iter().enumerate() {
        let reach = (index + 1) * sources.len();
        let (step, mix) = (reach / targets.len(), (reach % targets.len()) as f32 / targets.len() as f32);
        links[target.index()] =
            Some(Link { sources: [source(step), source(step + 1)], mix, alignment: Quat::IDENTITY });
    }
}

/// A bone that the hierarchy does not attach to the body part that carries it, such as a foot under the root.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tether {
    pub bone: BoneId,
    pub carrier: BoneId,
    /// Where the bone is, in the carrier's space.
    pub offset: Vec3,
}

/// Carriers come before what they carry.
pub(super) fn tethers(rig: &Rig) -> Vec<Tether> {
    let skeleton = rig.neutral();
    let tether = |&role: &HumanBone| {
        let bone = rig.bone(role)?;
        let carrier = std::iter::successors(role.parent(), |role| role.parent()).find_map(|role| rig.bone(role))?;
        let offset =
            skeleton.rest_matrices()[carrier.index()].inverse().transform_point3(rest_position(skeleton, bone));
        (!is_below(skeleton, bone, carrier)).then_some(Tether { bone, carrier, offset })
    };
    HumanBone::ALL.iter().filter_map(tether).collect()
}
