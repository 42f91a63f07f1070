//! Keeps feet on the ground when their sizes differ.

use glam::{Quat, Vec3};

use crate::{animation::short_arc, asset::BoneId};

/// How far toes are taken to reach past their joint, as a share of the distance from the ankle to that joint.
const TOE_REACH: f32 = 0.7;
/// The most that a foot is levelled for each of its own lengths that it sinks. It keeps the correction continuous.
const LEVELING_GAIN: f32 = 3.0;

/// A foot at rest, in body space. Each of its points is on the ground when it is as high as it is at rest.
#[derive(Clone, Copy, Debug)]
pub(super) struct Foot {
    /// The bones that turn the sole and the toes, which may be the same.
    pub bones: [BoneId; 2],
    pub ankle: Vec3,
    pub ball: Vec3,
}

/// A foot in a pose.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    /// How far the ankle is above its height at rest.
    pub ankle_lift: f32,
    /// How far each of [`Foot::bones`] has turned from rest.
    pub turns: [Quat; 2],
}

impl Foot {
    pub fn length(&self) -> f32 {
        self.ankle.distance(self.ball)
    }

    /// How far its lowest point is above the ground.
    pub fn lift(&self, step: Step) -> f32 {
        let sole = self.ball - self.ankle;
        let toes = TOE_REACH * self.length() * sole.with_y(0.0).normalize_or_zero();
        let ball = (step.turns[0] * sole - sole).y;
        step.ankle_lift + ball.min(ball + (step.turns[1] * toes).y).min(0.0)
    }

    /// The turns that bring the toes up to `floor` by levelling the foot. `None` if they are not below it.
    pub fn cleared(&self, step: Step, floor: f32) -> Option<[Quat; 2]> {
        let floor = floor.min(step.ankle_lift);
        let depth = (floor - self.lift(step)) / self.length();
        if !depth.is_finite() || depth < 1e-4 {
            return None;
        }
        let sole_normal = (step.turns[0] * Vec3::Y).normalize();
        let level = Quat::from_rotation_arc(sole_normal, Vec3::Y) * step.turns[0];
        let leveled = |share: f32| step.turns.map(|turn| short_arc(turn, level, share));
        // A foot that lies on its instep would have to swing through the ground to come level.
        let right_way_up = (2.0 + 2.5 * sole_normal.y).clamp(0.0, 1.0);
        let (mut too_low, mut clear) = (0.0, right_way_up * (LEVELING_GAIN * depth).min(1.0));
        for _ in 0..12 {
            let share = f32::midpoint(too_low, clear);
            *(if self.lift(Step { turns: leveled(share), ..step }) < floor { &mut too_low } else { &mut clear }) =
                share;
        }
        Some(leveled(clear))
    }
}
