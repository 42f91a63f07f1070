//! The turns that would bring a rest pose's limbs into one common T pose.

use glam::{Quat, Vec3};

use super::{
    HumanBone,
    aim::{aim, roll},
    body::Body,
    human_bone::Side,
};

/// The sines of 12 and 25 degrees. A joint bent less than the first says nothing about which way it hinges.
const SLIGHT_BEND: f32 = 0.21;
const CLEAR_BEND: f32 = 0.42;

/// A turn for each role. The trunk, the clavicles and the feet have none: where their joints sit is a matter of
/// build, and making them agree would bend the target out of shape.
pub(super) struct TPose<'a> {
    body: &'a Body,
    turns: [Quat; HumanBone::ALL.len()],
}

impl<'a> TPose<'a> {
    pub fn of(body: &'a Body) -> Self {
        let mut pose = Self { body, turns: [Quat::IDENTITY; HumanBone::ALL.len()] };
        for (side, outward) in Side::BOTH.into_iter().zip([Vec3::X, Vec3::NEG_X]) {
            let ([_, arm @ ..], [leg @ .., _]) = (side.arm(), side.leg());
            pose.limb(arm, outward, Vec3::Z);
            pose.limb(leg, Vec3::NEG_Y, Vec3::NEG_Z);
            pose.hand(side, outward);
        }
        pose
    }

    pub fn turn(&self, role: HumanBone) -> Quat {
        self.turns[role as usize]
    }

    fn at(&self, role: HumanBone) -> Option<Vec3> {
        Some(self.body.rest(self.body.rig.bone(role)?))
    }

    /// From a bone to the next, or else to its own tip.
    fn direction(&self, role: HumanBone, next: Option<HumanBone>) -> Option<Vec3> {
        let end = next.and_then(|next| self.at(next)).or_else(|| self.body.rest_tip(self.body.rig.bone(role)?));
        (end? - self.at(role)?).try_normalize()
    }

    /// Straightens a limb along `axis`, rolled so that its middle joint would bend toward `bend`.
    fn limb(&mut self, [upper, lower, end]: [HumanBone; 3], axis: Vec3, bend: Vec3) {
        let lower_direction = self.direction(lower, Some(end));
        let mut turn = aim(Quat::IDENTITY, self.direction(upper, Some(lower)), axis);
        if let Some(direction) = lower_direction {
            let bent = (turn * direction).reject_from_normalized(axis);
            let trust = ((bent.length() - SLIGHT_BEND) / (CLEAR_BEND - SLIGHT_BEND)).clamp(0.0, 1.0);
            // A joint that bends the wrong way, like a bird's, is not a limb rolled right round.
            if bent.dot(bend) > -0.5 * bent.length() {
                turn = Quat::from_axis_angle(axis, trust * roll(bent, bend, axis)) * turn;
            }
        }
        self.turns[upper as usize] = turn;
        self.turns[lower as usize] = aim(turn, lower_direction, axis);
    }

    /// Lays the hand palm down with its fingers straight. Without fingers, it is taken to be in line with the forearm.
    fn hand(&mut self, side: Side, outward: Vec3) {
        let [_, _, forearm, hand] = side.arm();
        let knuckles: Vec<Vec3> = side.fingers()[1..].iter().filter_map(|finger| self.at(finger[0])).collect();
        let mut turn = self.turn(forearm);
        if let (Some(wrist), [first, .., last]) = (self.at(hand), knuckles.as_slice()) {
            turn = aim(turn, (first.midpoint(*last) - wrist).try_normalize(), outward);
            turn = Quat::from_axis_angle(outward, roll(turn * (first - last), Vec3::Z, outward)) * turn;
        }
        self.turns[hand as usize] = turn;

        for (digit, finger) in side.fingers().into_iter().enumerate() {
            let axis = if digit == 0 { (outward + Vec3::new(0.0, -0.5, 0.5)).normalize() } else { outward };
            let mut turn = turn;
            for (index, role) in finger.into_iter().enumerate() {
                turn = aim(turn, self.direction(role, finger.get(index + 1).copied()), axis);
                self.turns[role as usize] = turn;
            }
        }
    }
}
