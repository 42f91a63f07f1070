//! Applies operations to bones in model space. `shaders/passes/posing/solver.glsl` has the same formulas.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};

use super::anatomy::{Gaze, Limb, Operation};
use crate::{
    asset::{BoneId, Skeleton},
    crowd::{
        ground::{Ground, normal_of},
        turns::{Turn, about, arc, partly, unit},
    },
};

/// Turning the spine moves the eyes, so a gaze is aimed this many times.
const GAZE_ROUNDS: usize = 4;
/// How far above -1 the cosine of the yaw is when a gaze starts to let go.
const LETTING_GO: f32 = 0.3;
/// The cosines of the most and the least that a joint is bent. A straight one would magnify rounding.
const BENDS: [f32; 2] = [-0.98, 0.9995];
/// How much a limb's pole counts beside the way that it is bent already.
const POLE_WEIGHT: f32 = 0.2;
/// A foot feels the slope over this share of its longest step.
const SOLE_REACH: f32 = 0.4;

pub(crate) struct Solver<'a> {
    pub skeleton: &'a Skeleton,
    /// Each `model_from_bone`.
    pub bones: &'a mut [Affine3A],
    pub world_from_model: Affine3A,
    pub ground: Option<&'a Ground>,
    /// The model's up if the body leans with the slope, and else zero.
    pub leaning_up: Vec3,
    /// How far the body has been raised, in world units.
    pub raised: f32,
}

impl Gaze {
    /// A pose with the face turned by this yaw and this pitch.
    pub fn turned(&self, skeleton: &Skeleton, mut bones: Vec<Affine3A>, [yaw, pitch]: [f32; 2]) -> Vec<Affine3A> {
        let head = bones[self.chain[3].index()];
        let way = (self.forward * yaw.cos()
            + self.up.cross(self.forward).normalize_or_zero() * self.up.length() * yaw.sin())
            * pitch.cos()
            + self.up * pitch.sin();
        let (goal, world_from_model) = (head.transform_point3(way * 1e6), Affine3A::IDENTITY);
        let mut solver =
            Solver { skeleton, bones: &mut bones, world_from_model, ground: None, leaning_up: Vec3::ZERO, raised: 0.0 };
        solver.apply(&Operation::Look(*self), goal, 1.0);
        bones
    }
}

impl Solver<'_> {
    /// `goal` is in model space.
    pub fn apply(&mut self, operation: &Operation, goal: Vec3, weight: f32) {
        let model_from_world = self.world_from_model.matrix3.inverse();
        if weight == 0.0 || !model_from_world.is_finite() {
            return;
        }
        let (up, joints) = (model_from_world * Vec3::Y, operation.bones().map(|bone| self.position(bone)));
        let turns = match *operation {
            Operation::Rotate(_) | Operation::Springs(_) => return,
            Operation::Look(gaze) => self.look(&gaze, joints, goal, weight),
            Operation::Reach(limb) => self.bend(&limb, joints, joints[2].lerp(goal, weight), weight),
            Operation::Lower { most, .. } => {
                self.raised = weight
                    * joints.iter().map(|&foot| self.rise_under(foot, most / up.length())).fold(f32::MAX, f32::min);
                return self.bones.iter_mut().for_each(|bone| bone.translation += glam::Vec3A::from(up * self.raised));
            }
            Operation::Plant { limb, most } => {
                let (ankle, most) = (joints[2], most / up.length());
                let goal = ankle + up * (weight * self.rise_under(ankle, most) - self.raised);
                let [upper, lower, ..] = self.bend(&limb, joints, goal, weight);
                let place = self.world_from_model.transform_point3(ankle).xz();
                let along = |axis: Vec2| {
                    self.ground.map_or(Vec2::ZERO, |ground| ground.slope_along(place, axis * SOLE_REACH * most))
                };
                let [from, to] = [self.floor_slope(), along(Vec2::X) + along(Vec2::Y)]
                    .map(|slope| model_from_world * normal_of(slope));
                let foot = Turn::taking(partly(arc(from, to), weight), ankle, lower.of(ankle));
                [upper, lower, foot, foot]
            }
        };
        self.turn_branches(operation.bones(), turns);
    }

    fn position(&self, bone: BoneId) -> Vec3 {
        self.bones[bone.index()].translation.into()
    }

    /// A bone in several of the branches takes the last one's turn.
    fn turn_branches(&mut self, tops: [BoneId; 4], turns: [Turn; 4]) {
        let mut branches: Vec<Option<usize>> = Vec::with_capacity(self.bones.len());
        for (bone, matrix) in self.skeleton.list().iter().zip(&mut *self.bones) {
            let inherited = bone.parent.and_then(|parent| branches[parent.index()]);
            let branch = tops.iter().rposition(|&top| top == bone.id).max(inherited);
            if let Some(Turn(rotation, shift)) = branch.map(|branch| turns[branch]) {
                *matrix = Affine3A::from_rotation_translation(rotation, shift) * *matrix;
            }
            branches.push(branch);
        }
    }

    /// Of the floor that the clips stand on.
    fn floor_slope(&self) -> Vec2 {
        let normal = self.world_from_model.transform_vector3(self.leaning_up);
        if normal.y > 0.0 { -normal.xz() / normal.y } else { Vec2::ZERO }
    }

    /// How far the ground is above that floor, in world units.
    fn rise_under(&self, point: Vec3, most: f32) -> f32 {
        let Some(ground) = self.ground else { return 0.0 };
        let (origin, way) =
            (self.world_from_model.translation.xz(), self.world_from_model.transform_vector3(point).xz());
        (ground.height_at(origin + way) - ground.height_at(origin) - self.floor_slope().dot(way)).min(most).max(-most)
    }

    fn look(&self, gaze: &Gaze, joints: [Vec3; 4], goal: Vec3, weight: f32) -> [Turn; 4] {
        let [forward, up] = [gaze.forward, gaze.up].map(|way| self.bones[gaze.chain[3].index()].transform_vector3(way));
        let (lift, forward, up) = (up * gaze.eye_height, unit(forward), unit(up));
        // To foretell where the eyes go, the three links below the head count as one that turns with the neck.
        let trunk: Vec3 =
            (0..3).map(|link| (joints[link + 1] - joints[link]) * Gaze::SHARES[link] / Gaze::SHARES[2]).sum();
        let (mut way, side) = (goal - joints[3] - lift, up.cross(forward));
        let (from_root, mut whole, mut share) = (way + trunk + lift, Quat::IDENTITY, 0.0);
        for _ in 0..GAZE_ROUNDS {
            let level = Vec2::new(way.dot(forward), way.dot(side));
            let [yaw, pitch] = [level, Vec2::new(level.length(), way.dot(up))].map(|way| way.normalize_or(Vec2::X));
            whole = about(up, limited(yaw, gaze.limits[0].cos())) * about(-side, limited(pitch, gaze.limits[1].cos()));
            share = weight * ((yaw.x + 1.0) / LETTING_GO).min(1.0);
            way = from_root - partly(whole, share * Gaze::SHARES[2]) * trunk - partly(whole, share) * lift;
        }
        let mut carrier = Turn(Quat::IDENTITY, Vec3::ZERO);
        [0, 1, 2, 3].map(|link| {
            carrier = Turn::taking(partly(whole, share * Gaze::SHARES[link]), joints[link], carrier.of(joints[link]));
            carrier
        })
    }

    /// Bends the joint until the limb is as long as the way to the goal, and then swings it there.
    fn bend(&self, limb: &Limb, [top, joint, end, _]: [Vec3; 4], goal: Vec3, weight: f32) -> [Turn; 4] {
        let (upper, lower, pole) =
            (joint - top, end - joint, self.bones[limb.bones[0].index()].transform_vector3(limb.pole));
        let hinge = unit(upper.cross(lower) + unit(pole).cross(upper) * (POLE_WEIGHT * lower.length()));
        let along_hinge = upper.dot(hinge) * lower.dot(hinge);
        let now = Vec2::new(upper.dot(lower) - along_hinge, hinge.dot(upper.cross(lower)));
        let stretch = goal.distance_squared(top) - upper.length_squared() - lower.length_squared();
        let cosine = ((stretch / 2.0 - along_hinge) / now.length().max(1e-30)).clamp(BENDS[0], BENDS[1]);
        let change = Vec2::new(cosine, (1.0 - cosine * cosine).sqrt()).rotate(now * Vec2::new(1.0, -1.0));
        // Even with the goal where the end is, a joint that is straight or bent backward would move.
        let strength = (10.0 * weight).min(1.0);
        let bend = partly(about(hinge, change.normalize_or(Vec2::X)), strength);
        let swung = Turn::taking(partly(arc(upper + bend * lower, goal - top), strength), top, top);
        let bent = Turn::taking(swung.0 * bend, joint, swung.of(joint));
        [swung, bent, bent, bent]
    }
}

fn limited(angle: Vec2, cosine: f32) -> Vec2 {
    let sine = (1.0 - cosine * cosine).sqrt();
    if angle.x < cosine { Vec2::new(cosine, if angle.y < 0.0 { -sine } else { sine }) } else { angle }
}
