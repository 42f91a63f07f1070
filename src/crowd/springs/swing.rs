//! The Verlet steps of VRMC_springBone 1.0, taken sixty times a second whatever the frame rate.
//!
//! Between two frames, the animated bones are taken to move in straight lines. What is shown is part of the next step,
//! which is not kept. Everything is in the model space of the latest frame, so a scaled character swings alike.

use glam::{Affine3A, Quat, Vec3};

use super::rig::SpringRigData;
use crate::{
    animation::Fixed,
    crowd::turns::{Turn, arc, partly, unit},
};

const STEPS_PER_SECOND: u32 = 60;
/// After a longer wait, springs start again from where they would hang.
const MAX_GAP_SECONDS: f64 = 0.55;

/// What one character's springs remember.
#[derive(Clone, Debug, Default)]
pub(crate) struct SpringState {
    /// The time and the `world_from_model` of the last frame.
    last: Option<(Fixed, Affine3A)>,
    /// Each `center_from_model` then.
    centers: Vec<Affine3A>,
    swings: Vec<Swing>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Swing {
    /// Where the animation had the bar in the last frame.
    ends: [Vec3; 2],
    /// A joint's tail after the last step and the one before, or a collider's ends.
    places: [Vec3; 2],
    turn: Turn,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Hang,
    /// This share of the way from the last frame to this one.
    Take(f32),
    /// This share of a step, with this weight.
    Show(f32, f32),
}

/// The share of a step that has passed since the last whole one.
fn lag_at(time: Fixed) -> f32 {
    Fixed(time.0.wrapping_mul(STEPS_PER_SECOND.into())).fraction() as f32
}

impl SpringState {
    /// Brings it up to `now`, and turns the bones, which are in model space.
    pub fn advance(&mut self, rig: &SpringRigData, bones: &mut [Affine3A], world: Affine3A, now: Fixed, weight: f32) {
        let model_from_world = world.matrix3.inverse();
        if !model_from_world.is_finite() {
            return self.last = None;
        }
        rig.followers.iter().filter(|_| weight > 0.0).for_each(|follower| follower.apply(bones, weight));
        let last = self.last.replace((now, world)).map(|(time, before)| {
            let shift = model_from_world * (before.translation - world.translation);
            (time, Affine3A { matrix3: model_from_world * before.matrix3, translation: shift })
        });
        let follows = |(time, moved): &(Fixed, Affine3A)| {
            (0.0..=MAX_GAP_SECONDS).contains(&now.since(*time).get()) && moved.translation.length() <= rig.jump
        };
        self.swings.resize(rig.bars.len(), Swing::default());
        if let Some((time, moved)) = last.filter(follows) {
            for (bar, swing) in rig.bars.iter().zip(&mut self.swings) {
                let carry =
                    rig.centers[bar.center].map_or(moved, |bone| bones[bone.index()] * self.centers[bar.center]);
                swing
                    .ends
                    .iter_mut()
                    .chain(&mut swing.places)
                    .for_each(|point| *point = carry.transform_point3(*point));
            }
            let (lag, span) = (lag_at(time), now.since(time).get() as f32 * STEPS_PER_SECOND as f32);
            for step in 1..=(lag + span - lag_at(now)).round() as u32 {
                self.step(rig, bones, world, Step::Take(((step as f32 - lag) / span.max(1e-6)).clamp(0.0, 1.0)));
            }
        } else {
            self.step(rig, bones, world, Step::Hang);
        }
        self.step(rig, bones, world, Step::Show(lag_at(now), weight));
        let inverse = |bone: usize| Some(bones[bone].inverse()).filter(Affine3A::is_finite);
        self.centers =
            rig.centers.iter().map(|bone| bone.and_then(|bone| inverse(bone.index())).unwrap_or_default()).collect();
        rig.bars
            .iter()
            .zip(&self.swings)
            .filter(|_| weight > 0.0)
            .for_each(|(bar, swing)| swing.turn.apply(&bar.carried, bones));
    }

    fn step(&mut self, rig: &SpringRigData, bones: &[Affine3A], world: Affine3A, step: Step) {
        let model_from_world = world.matrix3.inverse();
        let (stride, weight) = if let Step::Show(stride, weight) = step { (stride, weight) } else { (1.0, 1.0) };
        for (index, bar) in rig.bars.iter().enumerate() {
            let (mut swing, joint) = (self.swings[index], bar.joint);
            let now = bar.ends.map(|end| bones[joint.bone.index()].transform_point3(end));
            let [start, end] = match step {
                Step::Take(share) => [0, 1].map(|end| swing.ends[end].lerp(now[end], share)),
                Step::Hang | Step::Show(..) => now,
            };
            if !matches!(step, Step::Take(_)) {
                swing.ends = now;
            }
            if index < rig.collider_count {
                self.swings[index] = Swing { places: [start, end], ..swing };
                continue;
            }
            let above = bar.parent.map_or(Turn(Quat::IDENTITY, Vec3::ZERO), |parent| self.swings[parent].turn);
            let (head, way, length) = (above.of(start), unit(above.0 * (end - start)), now[0].distance(now[1]));
            let pull = way * joint.stiffness + unit(model_from_world * joint.gravity) * joint.gravity.length();
            let hangs = step == Step::Hang || !(swing.places[0] + swing.places[1]).is_finite();
            if hangs {
                swing.places = [head + unit(pull + way * 1e-6) * length; 2];
            }
            let [tail, earlier] = swing.places;
            let moved = (tail - earlier) * (1.0 - joint.drag) + pull / STEPS_PER_SECOND as f32;
            let mut next = head + unit(tail + moved * stride - head) * length;
            for &collider in &bar.colliders {
                let [first, second] = self.swings[collider].places;
                let along = (next - first).dot(second - first) / first.distance_squared(second).max(1e-30);
                let away = next - first.lerp(second, along.clamp(0.0, 1.0));
                let depth = (joint.radius + rig.bars[collider].joint.radius - away.length()).max(0.0);
                next = head + unit(next + unit(away) * depth * stride - head) * length;
            }
            if !matches!(step, Step::Show(..)) {
                swing.places = [next, if hangs { next } else { tail }];
            }
            swing.turn = Turn::taking(partly(arc(way, next - head), weight) * above.0, start, head);
            self.swings[index] = swing;
        }
    }
}
