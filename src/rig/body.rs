//! A humanoid's measurements, in a space that every humanoid shares: +X is its left, +Y up and +Z forward.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::{
    HumanBone, Rig,
    foot::{Foot, Step},
    human_bone::Side,
    tree::{children, rest_position},
};
use crate::{
    Error, Pose, Result,
    asset::{BoneId, Skeleton},
    error::ensure,
};

#[derive(Clone, Debug)]
pub(super) struct Body {
    pub rig: Rig,
    /// Orthogonal, and a reflection for a mirrored skeleton.
    pub model_from_body: Mat3,
    pub hips: BoneId,
    /// From the hip joint to the ankle, with the knee straight.
    pub leg_length: f32,
    /// The left and the right.
    pub feet: Vec<Foot>,
    rest_frames: Vec<Mat3>,
    thighs: Vec<BoneId>,
}

impl Body {
    pub fn measure(rig: &Rig, element: &str) -> Result<Self> {
        let missing: Vec<_> = rig.missing_essentials().map(|role| role.to_string()).collect();
        let Some(hips) = rig.bone(HumanBone::Hips).filter(|_| missing.is_empty()) else {
            return Err(Error::invalid(element, format!("it is not a humanoid: it has no {}", missing.join(", "))));
        };
        let axes = rig.axes().ok_or_else(|| Error::invalid(element, "its rest pose has no height or no width"))?;
        let mut body = Self {
            rig: rig.clone(),
            model_from_body: Mat3::from_cols(axes.left, axes.up, axes.forward),
            hips,
            leg_length: 0.0,
            rest_frames: frames(&Pose::rest(rig.neutral())),
            thighs: Side::BOTH.iter().filter_map(|side| rig.bone(side.leg()[0])).collect(),
            feet: Vec::new(),
        };
        for side in Side::BOTH {
            body.measure_leg(side);
        }
        ensure!(body.leg_length.is_normal(), element, "its legs have a length of {}", body.leg_length);
        Ok(body)
    }

    fn measure_leg(&mut self, side: Side) {
        let [Some(thigh), Some(shin), foot, toes] = side.leg().map(|role| self.rig.bone(role)) else { return };
        let (hip, knee) = (self.rest(thigh), self.rest(shin));
        let ankle = foot.map(|foot| self.rest(foot)).or(self.rest_tip(shin)).unwrap_or(knee + (knee - hip));
        let length = hip.distance(knee) + knee.distance(ankle);
        self.leg_length += length / 2.0;

        let ball = foot.map_or(ankle, |foot| {
            toes.map(|toes| self.rest(toes)).or(self.rest_tip(foot)).unwrap_or(ankle + 0.15 * length * Vec3::Z)
        });
        let sole = foot.unwrap_or(shin);
        self.feet.push(Foot { bones: [sole, toes.unwrap_or(sole)], ankle, ball });
    }

    /// At rest in its neutral pose.
    pub fn skeleton(&self) -> &Skeleton {
        self.rig.neutral()
    }

    pub fn rest(&self, bone: BoneId) -> Vec3 {
        self.model_from_body.transpose() * rest_position(self.skeleton(), bone)
    }

    /// Where a bone ends at rest, taken as the middle of its children.
    pub fn rest_tip(&self, bone: BoneId) -> Option<Vec3> {
        let tips: Vec<Vec3> = children(self.skeleton(), bone).map(|child| self.rest(child)).collect();
        (!tips.is_empty()).then(|| tips.iter().sum::<Vec3>() / tips.len() as f32)
    }

    /// How far a bone with this frame has turned from rest.
    pub fn turn(&self, bone: BoneId, frame: Mat3) -> Quat {
        let in_model = frame * self.rest_frames[bone.index()].transpose();
        Quat::from_mat3(&(self.model_from_body.transpose() * in_model * self.model_from_body)).normalize()
    }

    /// The inverse of [`turn`](Self::turn).
    pub fn frame(&self, bone: BoneId, turn: Quat) -> Mat3 {
        self.model_from_body * Mat3::from_quat(turn) * self.model_from_body.transpose() * self.rest_frames[bone.index()]
    }

    /// The point between the hip joints. Rigs agree on it better than on where the pelvis bone starts.
    pub fn pivot(&self, matrices: &[Affine3A]) -> Vec3 {
        self.thighs.iter().map(|&thigh| self.position(matrices, thigh) / 2.0).sum()
    }

    /// The left foot and the right in a pose.
    pub fn steps(&self, matrices: &[Affine3A], frames: &[Mat3]) -> [Step; 2] {
        [self.feet[0], self.feet[1]].map(|Foot { bones, ankle, .. }| {
            let turns = bones.map(|bone| self.turn(bone, frames[bone.index()]));
            let posed = self.position(matrices, bones[0]) + turns[0] * (ankle - self.rest(bones[0]));
            Step { ankle_lift: posed.y - ankle.y, turns }
        })
    }

    fn position(&self, matrices: &[Affine3A], bone: BoneId) -> Vec3 {
        self.model_from_body.transpose() * Vec3::from(matrices[bone.index()].translation)
    }
}

/// Each bone's axes in model space. They are free of scale, so a clip that shrinks a bone to nothing still has them.
pub(super) fn frames(pose: &Pose) -> Vec<Mat3> {
    let mut frames: Vec<Mat3> = Vec::with_capacity(pose.locals.len());
    for (bone, local) in pose.skeleton.list().iter().zip(&pose.locals) {
        let parent = bone.parent.map_or(Mat3::IDENTITY, |parent| frames[parent.index()]);
        frames.push(parent * Mat3::from_quat(local.rotation) * reflection(bone.rest.scale));
    }
    frames
}

/// The part of a scale that turns or mirrors.
pub(super) fn reflection(scale: Vec3) -> Mat3 {
    Mat3::from_diagonal(scale.signum())
}
