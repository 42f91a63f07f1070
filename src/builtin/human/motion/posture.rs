//! The controls that pose the person, and the solver that turns them into bone rotations.

use glam::{Quat, Vec3, vec3};

use crate::builtin::{
    armature::{SLOTS, Side, Stance, frame, reach, turn},
    curve::ramp,
    human::figure::*,
};

/// From the ankle to where the sole meets the ground.
const HEEL: Vec3 = vec3(0.0, -0.09, -0.055);
const KNEE_RADIUS: f32 = 0.062;

/// Everything is in model space. Angles are degrees for [`turn`].
#[derive(Clone, Copy, Default)]
pub struct Posture {
    pub hips: Vec3,
    pub pelvis: Vec3,
    pub chest: Vec3,
    pub head: Vec3,
    pub legs: [Leg; 2],
    pub arms: [Arm; 2],
}

#[derive(Clone, Copy, Default)]
pub struct Leg {
    pub ankle: Vec3,
    pub foot: Vec3,
    /// Degrees by which the toes bend up from the foot.
    pub toes: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Arm {
    pub wrist: Vec3,
    /// The way that the elbow points.
    pub elbow: Vec3,
    /// Degrees by which the shoulder is raised.
    pub shrug: f32,
    /// Degrees by which the palm turns from the body to the back.
    pub twist: f32,
    /// 1 lays the palm on the ground with the fingers forward.
    pub pressed: f32,
}

impl Leg {
    /// A foot whose flat print is under `place`, rocked back on its heel or, for a positive pitch, up on its ball.
    pub fn standing(side: Side, place: Vec3, pitch: f32) -> Self {
        let splay = side.angles(Vec3::Y * 6.0);
        let (foot, pivot) = (splay.with_x(pitch), if pitch < 0.0 { HEEL } else { ANKLE_TO_BALL });
        let ankle = place + Vec3::Y * PERSON.leg[2].y + turn(splay) * pivot - turn(foot) * pivot;
        Self { ankle, foot, toes: pitch.max(0.0) }
    }
}

/// An arm's angles from hanging straight down, in degrees, relative to the chest.
#[derive(Clone, Copy, Default)]
pub struct Swing {
    pub forward: f32,
    pub outward: f32,
    /// About the upper arm; positive carries a bent forearm away from the body.
    pub roll: f32,
    pub bend: f32,
    pub twist: f32,
}

impl Posture {
    /// Poses an arm by its angles. The trunk must be posed first.
    pub fn swing_arm(&mut self, side: Side, swing: Swing) {
        let shrug = 18.0 * ramp(40.0, 150.0, swing.outward.max(swing.forward));
        self.arms[side as usize].shrug = shrug;
        let trunk = self.trunk();
        let angles = [vec3(-swing.forward, 0.0, swing.outward), Vec3::Y * swing.roll];
        let upper = trunk.turns[CHEST] * turn(side.angles(angles[0])) * turn(side.angles(angles[1]));
        let lower = upper * turn(Vec3::NEG_X * swing.bend);
        let [shoulder, elbow, wrist] = PERSON.arm;
        let hanging = upper * Vec3::NEG_Y * shoulder.distance(elbow) + lower * Vec3::NEG_Y * elbow.distance(wrist);
        self.arms[side as usize] = Arm {
            wrist: locate(&trunk, side, &[WAIST, RIBS, CHEST, CLAVICLE, ARM]) + hanging,
            elbow: upper.slerp(lower, 0.5) * Vec3::NEG_Z,
            shrug,
            twist: swing.twist,
            pressed: 0.0,
        };
    }

    /// Every number, in a fixed order, for interpolation.
    pub fn channels(&mut self) -> Vec<&mut f32> {
        let mut vectors = vec![&mut self.hips, &mut self.pelvis, &mut self.chest, &mut self.head];
        let mut numbers = Vec::new();
        for (leg, arm) in self.legs.iter_mut().zip(&mut self.arms) {
            vectors.extend([&mut leg.ankle, &mut leg.foot, &mut arm.wrist, &mut arm.elbow]);
            numbers.extend([&mut leg.toes, &mut arm.shrug, &mut arm.twist, &mut arm.pressed]);
        }
        numbers.extend(vectors.into_iter().flat_map(AsMut::<[f32; 3]>::as_mut));
        numbers
    }

    pub fn stance(&self) -> Stance {
        let mut stance = self.trunk();
        // A knee that would sink into the ground lifts the hips instead.
        for _ in 0..6 {
            let knees = Side::BOTH.map(|side| {
                self.solve_leg(&mut stance, side);
                locate(&stance, side, &[THIGH, SHIN]).y
            });
            let sunk = KNEE_RADIUS - knees[0].min(knees[1]);
            if sunk < 1e-3 {
                break;
            }
            stance.root.y += sunk;
        }
        Side::BOTH.into_iter().for_each(|side| self.solve_arm(&mut stance, side));
        stance
    }

    fn trunk(&self) -> Stance {
        let [pelvis, chest, head] = [self.pelvis, self.chest, self.head].map(turn);
        let mut turns = [Quat::IDENTITY; SLOTS];
        turns[..=HEAD].copy_from_slice(&[
            pelvis,
            pelvis.slerp(chest, 0.35),
            pelvis.slerp(chest, 0.7),
            chest,
            chest.slerp(head, 0.5),
            head,
        ]);
        for side in Side::BOTH {
            turns[side.slot(CLAVICLE)] = chest * turn(side.angles(Vec3::Z * self.arms[side as usize].shrug));
        }
        Stance { root: self.hips, turns }
    }

    fn solve_leg(&self, stance: &mut Stance, side: Side) {
        let leg = self.legs[side as usize];
        let (foot, toes) = (turn(leg.foot), turn(leg.foot - Vec3::X * leg.toes));
        let sole = [foot * HEEL, foot * ANKLE_TO_BALL + toes * vec3(0.0, -0.02, 0.07)];
        let ankle = leg.ankle.with_y(leg.ankle.y.max(-sole[0].y).max(-sole[1].y));
        let hinge = turn(Vec3::Y * leg.foot.y) * Vec3::X;
        let [thigh, shin] =
            reach(PERSON.leg.map(|joint| side.point(joint)), locate(stance, side, &[THIGH]), ankle, hinge);
        stance.turns[side.slot(THIGH)..=side.slot(TOES)].copy_from_slice(&[thigh, shin, foot, toes]);
    }

    fn solve_arm(&self, stance: &mut Stance, side: Side) {
        let arm = self.arms[side as usize];
        let rest = PERSON.arm.map(|joint| side.point(joint));
        let shoulder = locate(stance, side, &[WAIST, RIBS, CHEST, CLAVICLE, ARM]);
        let [upper, lower] = reach(rest, shoulder, arm.wrist, arm.elbow.cross(arm.wrist - shoulder));
        let length = (rest[2] - rest[1]).normalize();
        let twist = |share: f32| Quat::from_axis_angle(length, share * side.sign() * arm.twist.to_radians());
        let flat = frame(side.point(vec3(0.4, 0.12, 1.0)), side.point(Vec3::NEG_X)) * frame(length, Vec3::Z).inverse();
        // The forearm takes half of the twist, or the wrist would pinch.
        let hand = (lower * twist(1.0)).slerp(flat, arm.pressed);
        stance.turns[side.slot(ARM)..=side.slot(HAND)].copy_from_slice(&[upper, lower * twist(0.5), hand]);
    }
}

/// Where the last of a chain of bones is. The chain starts with a child of the hips.
fn locate(stance: &Stance, side: Side, chain: &[usize]) -> Vec3 {
    let step = |(position, parent): (Vec3, usize), &slot: &usize| {
        (position + stance.turns[side.slot(parent)] * side.point(PERSON.joint(slot) - PERSON.joint(parent)), slot)
    };
    chain.iter().fold((stance.root, HIPS), step).0
}
