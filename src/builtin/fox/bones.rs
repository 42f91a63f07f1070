//! The fox's skeleton.

use glam::{Quat, Vec3, vec3};

use crate::{
    Result,
    builtin::armature::{Armature, GROUP, Joint, Side},
};

pub const HIPS: usize = 0;
pub const SPINE: usize = 1;
pub const CHEST: usize = 2;
pub const NECK: usize = 3;
pub const HEAD: usize = 4;
/// The first of three slots, as is each leg's.
pub const TAIL: usize = 5;
pub const FORELEG: usize = GROUP;
pub const HIND_LEG: usize = GROUP + 3;
pub const EAR: usize = GROUP + 6;

pub const HIPS_AT: Vec3 = vec3(0.0, 0.3, -0.15);
pub const FORELEG_AT: [Vec3; 3] = [vec3(0.055, 0.29, 0.12), vec3(0.058, 0.165, 0.08), vec3(0.058, 0.035, 0.125)];
pub const HIND_LEG_AT: [Vec3; 3] = [vec3(0.055, 0.29, -0.15), vec3(0.066, 0.175, -0.105), vec3(0.064, 0.035, -0.175)];
pub const EAR_AT: Vec3 = vec3(0.055, 0.5, 0.225);

pub fn armature() -> Result<Armature> {
    let bones = [
        (HIPS, None, "Hips", HIPS_AT),
        (SPINE, Some(HIPS), "Spine", vec3(0.0, 0.3, -0.06)),
        (CHEST, Some(SPINE), "Chest", vec3(0.0, 0.3, 0.05)),
        (NECK, Some(CHEST), "Neck", vec3(0.0, 0.33, 0.15)),
        (HEAD, Some(NECK), "Head", vec3(0.0, 0.42, 0.21)),
        (TAIL, Some(HIPS), "Tail1", vec3(0.0, 0.33, -0.21)),
        (TAIL + 1, Some(TAIL), "Tail2", vec3(0.0, 0.33, -0.33)),
        (TAIL + 2, Some(TAIL + 1), "Tail3", vec3(0.0, 0.36, -0.45)),
        (FORELEG, Some(CHEST), "FrontUpLeg", FORELEG_AT[0]),
        (FORELEG + 1, Some(FORELEG), "FrontLeg", FORELEG_AT[1]),
        (FORELEG + 2, Some(FORELEG + 1), "FrontPaw", FORELEG_AT[2]),
        (HIND_LEG, Some(HIPS), "HindUpLeg", HIND_LEG_AT[0]),
        (HIND_LEG + 1, Some(HIND_LEG), "HindLeg", HIND_LEG_AT[1]),
        (HIND_LEG + 2, Some(HIND_LEG + 1), "HindPaw", HIND_LEG_AT[2]),
        (EAR, Some(HEAD), "Ear", EAR_AT),
    ];
    let joints = Side::BOTH.into_iter().flat_map(|side| {
        let own = bones.into_iter().filter(move |bone| side == Side::Left || bone.0 >= GROUP);
        own.map(move |(slot, parent, name, position)| Joint {
            slot: side.slot(slot),
            name: side.prefixed(slot, name),
            parent: parent.map(|parent| side.slot(parent)),
            position: side.point(position),
            axes: Quat::IDENTITY,
        })
    });
    Armature::new(joints.collect())
}
