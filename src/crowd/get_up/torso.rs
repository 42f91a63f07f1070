//! Where and how a body lies, read from its torso so that the rig's bone axes do not matter.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};

use crate::{
    Error, Result,
    animation::Pose,
    asset::BoneId,
    rig::{HumanBone, Rig},
};

/// The sine of the least lean at which the line from hips to head says which way a body lies.
const LEAST_LEAN: f32 = 0.3;

/// Which side of a lying body is uppermost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Facing {
    /// It lies on its back.
    Up,
    /// It lies on its front.
    Down,
}

/// The bones that tell how a humanoid lies.
pub(super) struct Torso {
    pub hips: BoneId,
    /// The hips and the chest, each with the body's forward and up in its own space.
    axes: [(BoneId, [Vec3; 2]); 2],
    /// The head lies midway between these.
    head: [BoneId; 2],
    /// The shoulders and the hip joints.
    corners: [BoneId; 4],
}

impl Torso {
    pub fn of(rig: &Rig) -> Result<Self> {
        use HumanBone::*;
        let measure = || {
            let (hips, directions) = (rig.bone(Hips)?, [rig.forward()?, rig.up()?]);
            let chest = [UpperChest, Chest, Spine].into_iter().find_map(|role| rig.bone(role)).unwrap_or(hips);
            let [a, b, c, d] = [LeftUpperArm, RightUpperArm, LeftUpperLeg, RightUpperLeg].map(|role| rig.bone(role));
            let corners = [a?, b?, c?, d?];
            let head = rig.bone(Head).or(rig.bone(Neck)).map_or([corners[0], corners[1]], |head| [head; 2]);
            let axes = [hips, chest].map(|bone| {
                let bone_from_model = rig.neutral().rest_matrices()[bone.index()].inverse();
                (bone, directions.map(|direction| bone_from_model.transform_vector3(direction)))
            });
            Some(Self { hips, axes, head, corners })
        };
        measure().ok_or_else(|| Error::invalid("rig", "it is not a humanoid, so it has no trunk to get up with"))
    }

    pub fn posed(&self, world_from_model: Affine3A, pose: &Pose) -> TorsoPose {
        let bones = pose.model_matrices();
        let world = |bone: BoneId| world_from_model * bones[bone.index()];
        let hips = Vec3::from(world(self.hips).translation);
        let head = Vec3::from(world(self.head[0]).translation.midpoint(world(self.head[1]).translation));
        let frames = self.axes.map(|(bone, directions)| {
            let [forward, up] =
                directions.map(|direction| world(bone).transform_vector3(direction).normalize_or_zero());
            [forward, up, up.cross(forward)]
        });
        let corners = self.corners.map(|bone| Vec3::from(world(bone).translation));
        let middle = corners.iter().sum::<Vec3>() / 4.0;
        TorsoPose {
            hips,
            corners: corners.map(|corner| corner - middle),
            length: hips.distance(head),
            heading: (head - hips).normalize_or_zero(),
            frames,
        }
    }
}

/// A torso in the world.
pub(super) struct TorsoPose {
    pub hips: Vec3,
    /// From the hips to the head.
    pub length: f32,
    heading: Vec3,
    /// The shoulders and the hip joints, from their middle.
    corners: [Vec3; 4],
    /// Forward, up and sideways, for the hips and the chest.
    frames: [[Vec3; 3]; 2],
}

impl TorsoPose {
    pub fn facing(&self) -> Facing {
        if self.frames[0][0].y + self.frames[1][0].y >= 0.0 { Facing::Up } else { Facing::Down }
    }

    /// How far the corners of this torso are from the other's, once it is laid there.
    pub fn distance(&self, other: &Self) -> f32 {
        let laid = self.onto(other);
        self.corners.iter().zip(other.corners).map(|(&own, other)| laid.transform_vector3(own).distance(other)).sum()
    }

    /// The angle about +Y from this heading to the other. `None` if either torso is too upright to have one.
    pub fn turn_to(&self, other: &Self) -> Option<f32> {
        let are_lying = [self, other].iter().all(|pose| pose.heading.xz().length() > LEAST_LEAN);
        are_lying.then(|| turn_between((self.heading, other.heading)).to_angle())
    }

    /// The move over the ground and turn about +Y that put this torso where the other is.
    pub fn onto(&self, other: &Self) -> Affine3A {
        let axes = self.frames.into_iter().flatten().zip(other.frames.into_iter().flatten());
        let angle = self.turn_to(other).unwrap_or_else(|| axes.map(turn_between).sum::<Vec2>().to_angle());
        let turn = Quat::from_rotation_y(angle);
        Affine3A::from_rotation_translation(turn, (other.hips - turn * self.hips).with_y(0.0))
    }
}

/// The cosine and sine of the angle about +Y, times the vectors' level lengths, so that a sum is a best fit.
fn turn_between((from, to): (Vec3, Vec3)) -> Vec2 {
    Vec2::new(from.zx().dot(to.zx()), from.zx().perp_dot(to.zx()))
}
