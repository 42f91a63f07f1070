//! The proportions and bones that every humanoid shape and motion is fitted to.

use glam::{Affine3A, Quat, Vec3, Vec4, vec3};

use crate::{
    Result,
    builtin::{
        armature::{Armature, GROUP, Joint, Side, frame},
        curve::{mix, ramp},
        shape::{Vertex, Weights},
    },
};

pub const HIPS: usize = 0;
pub const WAIST: usize = 1;
pub const RIBS: usize = 2;
pub const CHEST: usize = 3;
pub const NECK: usize = 4;
pub const HEAD: usize = 5;
const GROUND: usize = 6;
pub const CLAVICLE: usize = GROUP;
pub const ARM: usize = GROUP + 1;
pub const FOREARM: usize = GROUP + 2;
pub const HAND: usize = GROUP + 3;
pub const THIGH: usize = GROUP + 4;
pub const SHIN: usize = GROUP + 5;
pub const FOOT: usize = GROUP + 6;
pub const TOES: usize = GROUP + 7;

/// Each bone's slot, its parent, and its names in Mixamo and in Unreal.
const BONES: [(usize, usize, &str, &str); 14] = [
    (HIPS, GROUND, "Hips", "pelvis"),
    (WAIST, HIPS, "Spine", "spine_01"),
    (RIBS, WAIST, "Spine1", "spine_02"),
    (CHEST, RIBS, "Spine2", "spine_03"),
    (NECK, CHEST, "Neck", "neck_01"),
    (HEAD, NECK, "Head", "head"),
    (CLAVICLE, CHEST, "Shoulder", "clavicle"),
    (ARM, CLAVICLE, "Arm", "upperarm"),
    (FOREARM, ARM, "ForeArm", "lowerarm"),
    (HAND, FOREARM, "Hand", "hand"),
    (THIGH, HIPS, "UpLeg", "thigh"),
    (SHIN, THIGH, "Leg", "calf"),
    (FOOT, SHIN, "Foot", "foot"),
    (TOES, FOOT, "ToeBase", "ball"),
];

/// Places in [`Figure::trunk`]. A fraction lies between two sections.
pub mod level {
    pub const CROTCH: f32 = 0.0;
    pub const SEAT: f32 = 1.0;
    pub const BELT: f32 = 3.0;
    pub const ARMPIT: f32 = 6.0;
    pub const COLLAR: f32 = 10.0;
}

/// Limbs are given for the left side.
pub struct Figure {
    /// Sections from the crotch to the collar: height, half width, depth in front and depth behind.
    pub trunk: [[f32; 4]; 11],
    /// The heights of the bones from the hips to the head.
    pub spine: [f32; 6],
    pub head_centre: Vec3,
    pub head_scale: Vec3,
    /// The shoulder, elbow and wrist.
    pub arm: [Vec3; 3],
    /// The hip, knee and ankle.
    pub leg: [Vec3; 3],
    pub arm_girth: f32,
    pub leg_girth: f32,
    pub hand_scale: f32,
    pub foot_scale: f32,
}

pub const PERSON: Figure = Figure {
    trunk: [
        [0.80, 0.170, 0.092, 0.104],
        [0.87, 0.168, 0.102, 0.118],
        [0.93, 0.158, 0.103, 0.110],
        [0.99, 0.146, 0.100, 0.094],
        [1.06, 0.147, 0.105, 0.095],
        [1.13, 0.149, 0.112, 0.099],
        [1.205, 0.152, 0.115, 0.103],
        [1.285, 0.156, 0.105, 0.101],
        [1.342, 0.144, 0.083, 0.088],
        [1.383, 0.102, 0.062, 0.071],
        [1.405, 0.060, 0.050, 0.058],
    ],
    spine: [0.91, 1.0, 1.11, 1.22, 1.39, 1.47],
    head_centre: vec3(0.0, 1.588, 0.01),
    head_scale: vec3(1.12, 1.08, 1.1),
    arm: [vec3(0.168, 1.305, 0.0), vec3(0.35, 1.123, -0.015), vec3(0.514, 0.959, 0.01)],
    leg: [vec3(0.088, 0.86, 0.0), vec3(0.094, 0.475, 0.018), vec3(0.1, 0.09, 0.0)],
    arm_girth: 1.0,
    leg_girth: 1.0,
    hand_scale: 1.08,
    foot_scale: 1.0,
};

pub const BRUTE: Figure = Figure {
    trunk: [
        [0.60, 0.240, 0.130, 0.140],
        [0.68, 0.240, 0.150, 0.158],
        [0.75, 0.232, 0.165, 0.150],
        [0.82, 0.226, 0.175, 0.138],
        [0.93, 0.245, 0.200, 0.145],
        [1.06, 0.275, 0.205, 0.165],
        [1.20, 0.305, 0.205, 0.185],
        [1.34, 0.320, 0.188, 0.190],
        [1.44, 0.295, 0.145, 0.165],
        [1.51, 0.195, 0.110, 0.130],
        [1.535, 0.110, 0.092, 0.095],
    ],
    spine: [0.72, 0.84, 1.02, 1.2, 1.49, 1.56],
    head_centre: vec3(0.0, 1.67, 0.045),
    head_scale: vec3(1.25, 1.05, 1.15),
    arm: [vec3(0.345, 1.36, 0.0), vec3(0.705, 1.36, -0.02), vec3(1.045, 1.36, 0.012)],
    leg: [vec3(0.125, 0.66, 0.0), vec3(0.138, 0.385, 0.018), vec3(0.15, 0.115, 0.0)],
    arm_girth: 1.95,
    leg_girth: 1.42,
    hand_scale: 1.85,
    foot_scale: 1.28,
};

/// From the ankle to the ball of the foot, at a [`Figure::foot_scale`] of 1.
pub const ANKLE_TO_BALL: Vec3 = vec3(0.0, -0.07, 0.115);

impl Figure {
    /// Where a bone in the middle or on the left is at rest.
    pub fn joint(&self, slot: usize) -> Vec3 {
        match slot {
            HIPS..=HEAD => Vec3::Y * self.spine[slot],
            CLAVICLE => self.arm[0] * vec3(0.2, 1.0, 1.0) + Vec3::Y * 0.02,
            ARM..=HAND => self.arm[slot - ARM],
            THIGH..=FOOT => self.leg[slot - THIGH],
            TOES => self.leg[2] + ANKLE_TO_BALL * self.foot_scale,
            _ => Vec3::ZERO,
        }
    }

    pub fn mixamo_armature(&self) -> Result<Armature> {
        let joints = bones().map(|((slot, parent, name, _), side)| Joint {
            slot: side.slot(slot),
            name: side.prefixed(slot, name),
            parent: (parent != GROUND).then_some(side.slot(parent)),
            position: side.point(self.joint(slot)),
            axes: Quat::IDENTITY,
        });
        Armature::new(joints.collect())
    }

    pub fn unreal_armature(&self) -> Result<Armature> {
        let root =
            Joint { slot: GROUND, name: "root".into(), parent: None, position: Vec3::ZERO, axes: Quat::IDENTITY };
        let joints = bones().map(|((slot, parent, _, name), side)| {
            let along = match slot {
                HEAD => Vec3::Y,
                HAND => self.arm[2] - self.arm[1],
                TOES => Vec3::Z,
                _ => self.joint(slot + 1) - self.joint(slot),
            };
            Joint {
                slot: side.slot(slot),
                name: if slot < GROUP { name.into() } else { format!("{name}_{}", ["l", "r"][side as usize]) },
                parent: Some(side.slot(parent)),
                position: side.point(self.joint(slot)),
                axes: frame(side.point(along), if (CLAVICLE..=HAND).contains(&slot) { Vec3::Y } else { Vec3::X }),
            }
        });
        Armature::new([root].into_iter().chain(joints).collect())
    }

    /// Places shapes that were made about the centre of the person's head.
    pub fn head_space(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.head_scale, Quat::IDENTITY, self.head_centre)
    }

    /// A point `ease` outside the left half of the trunk, `degrees` round from the front.
    ///
    /// Below the crotch the section stays the same, and each level is a tenth of a metre.
    pub fn trunk_vertex(&self, level: f32, degrees: f32, ease: f32) -> Vertex {
        let lower = (level.max(0.0) as usize).min(self.trunk.len() - 2);
        let [below, above] = [lower, lower + 1].map(|section| Vec4::from(self.trunk[section]));
        let [height, width, front, back] = below.lerp(above, level.max(0.0) - lower as f32).to_array();
        let (sin, cos) = degrees.to_radians().sin_cos();
        let squareness = (sin.abs().powf(2.4) + cos.abs().powf(2.4)).powf(-1.0 / 2.4);
        let position = vec3(
            sin * squareness * (width + ease),
            height + 0.1 * level.min(0.0) + ease * ramp(7.0, 9.0, level),
            cos * squareness * (if cos > 0.0 { front } else { back } + ease),
        );
        // Every layer takes the weights of the body beneath it, so that layers stay in order as they bend.
        Vertex::at(position).bound(self.trunk_weights(level, height, sin * squareness))
    }

    fn trunk_weights(&self, level: f32, height: f32, sideways: f32) -> Weights {
        let spine = [WAIST, RIBS, CHEST].into_iter().fold(Weights::of(HIPS), |weights, slot| {
            weights.toward(slot, ramp(-0.08, 0.08, height - self.spine[slot]))
        });
        let parting = mix(0.1, 0.4, ramp(-1.0, 0.0, level));
        let thighs = Weights::of(Side::Right.slot(THIGH)).toward(THIGH, ramp(-parting, parting, sideways));
        let shoulder = ramp(5.5, 7.5, level) * ramp(0.3, 1.0, sideways) * ramp(10.5, 8.5, level);
        spine.mixed(thighs, ramp(2.7, -1.0, level)).toward(CLAVICLE, 0.7 * shoulder)
    }
}

fn bones() -> impl Iterator<Item = ((usize, usize, &'static str, &'static str), Side)> {
    let left = BONES.into_iter().map(|bone| (bone, Side::Left));
    left.chain(BONES.into_iter().filter(|bone| bone.0 >= GROUP).map(|bone| (bone, Side::Right)))
}
