//! Walking and running. The left heel lands at phase 0 and the right at 0.5.

use std::f32::consts::PI;

use glam::{Vec3, vec3};

use super::posture::{Leg, Posture, Swing};
use crate::builtin::{
    armature::Side,
    curve::{cycle, spline},
    stride::Stride,
};

pub const WALK: Stride = Stride { speed: 1.15, duration: 32.0 / 30.0, contact: 0.6, landing: 0.29 };
pub const RUN: Stride = Stride { speed: 2.9, duration: 22.0 / 30.0, contact: 0.33, landing: 0.27 };

pub fn walk(phase: f32) -> Posture {
    let (step, sway) = (cycle(phase), cycle(phase - 0.27));
    let mut posture = Posture {
        hips: vec3(0.018 * sway, 0.888 - 0.015 * cycle(2.0 * (phase - 0.025)), 0.0),
        pelvis: vec3(2.0, -6.0 * step, 2.5 * cycle(phase - 0.17)),
        chest: vec3(3.0 + 0.8 * cycle(2.0 * phase - 0.2), 6.0 * step, -1.2 * sway),
        head: vec3(0.7 * cycle(2.0 * phase - 0.35), step, 0.0),
        ..Posture::default()
    };
    for (side, phase) in sides(phase) {
        let pitch = [(0.0, -18.0), (0.11, 0.0), (0.32, 0.0), (0.5, 20.0), (0.64, 52.0), (0.84, 8.0), (1.0, -18.0)];
        let lift = 0.036 * (WALK.swing(phase) * PI).sin();
        let place = side.point(vec3(0.082, lift, WALK.travel(phase)));
        posture.legs[side as usize] = stepping(side, place, spline(&pitch, phase), WALK.swing(phase));
        let (forward, bend) = (-2.0 - 21.0 * cycle(phase - 0.02), 21.0 - 9.0 * cycle(phase - 0.09));
        posture.swing_arm(side, Swing { forward, outward: 13.5, roll: 0.0, bend, twist: 5.0 });
    }
    posture
}

pub fn run(phase: f32) -> Posture {
    let (step, sway) = (cycle(phase + 0.07), cycle(phase - 0.17));
    let mut posture = Posture {
        hips: vec3(0.01 * sway, 0.872 - 0.032 * cycle(2.0 * (phase - 0.14)), 0.02),
        pelvis: vec3(9.0, -7.0 * step, 3.0 * sway),
        chest: vec3(12.0 + 1.5 * cycle(2.0 * phase - 0.4), 12.0 * step, -1.5 * sway),
        head: vec3(3.0 + cycle(2.0 * phase - 0.5), 2.0 * step, 0.0),
        ..Posture::default()
    };
    for (side, phase) in sides(phase) {
        let pitch = [(0.0, -10.0), (0.07, 0.0), (0.15, 0.0), (0.33, 48.0), (0.52, 88.0), (0.8, 18.0), (1.0, -10.0)];
        let lift = spline(&[(0.0, 0.0), (0.14, 0.11), (0.38, 0.24), (0.72, 0.14), (1.0, 0.0)], RUN.swing(phase));
        let place = side.point(vec3(0.075, lift, RUN.travel(phase)));
        posture.legs[side as usize] = stepping(side, place, spline(&pitch, phase), RUN.swing(phase));
        let (forward, bend) = (-8.0 - 36.0 * cycle(phase + 0.07), 82.0 - 14.0 * cycle(phase + 0.03));
        posture.swing_arm(side, Swing { forward, outward: 17.0, roll: -12.0, bend, twist: 5.0 });
    }
    posture
}

/// Each side with the time since its own heel landed.
fn sides(phase: f32) -> [(Side, f32); 2] {
    [(Side::Left, phase.fract()), (Side::Right, (phase + 0.5).fract())]
}

/// The toes straighten once they have left the ground.
fn stepping(side: Side, place: Vec3, pitch: f32, swing: f32) -> Leg {
    let leg = Leg::standing(side, place, pitch);
    Leg { toes: leg.toes * spline(&[(0.1, 1.0), (0.6, 0.0)], swing), ..leg }
}
