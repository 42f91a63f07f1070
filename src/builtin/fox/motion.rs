//! The fox's clips.

use std::f32::consts::PI;

use glam::{Quat, Vec3, vec3};

use super::bones::*;
use crate::{
    Clip, Result,
    builtin::{
        armature::{Armature, SLOTS, Side, Stance, reach, turn},
        curve::{bump, cycle, spline},
        stride::Stride,
    },
};

pub const WALK: Stride = Stride { speed: 0.5, duration: 0.7, contact: 0.6, landing: 0.1 };
pub const RUN: Stride = Stride { speed: 2.0, duration: 14.0 / 30.0, contact: 0.26, landing: 0.12 };

/// Each leg's side, first slot and joints, and the axis that its middle joint bends about.
const LEGS: [(Side, usize, [Vec3; 3], Vec3); 4] = [
    (Side::Left, HIND_LEG, HIND_LEG_AT, Vec3::X),
    (Side::Left, FORELEG, FORELEG_AT, Vec3::NEG_X),
    (Side::Right, HIND_LEG, HIND_LEG_AT, Vec3::X),
    (Side::Right, FORELEG, FORELEG_AT, Vec3::NEG_X),
];

/// Angles are degrees for [`turn`], in model space.
#[derive(Default)]
struct Posture {
    shift: Vec3,
    hips: Vec3,
    chest: Vec3,
    neck: Vec3,
    head: Vec3,
    tail: [Vec3; 3],
    /// Degrees by which each ear lies back.
    ears: [f32; 2],
    /// For each of [`LEGS`], the paw's offset from rest and its pitch.
    paws: [(Vec3, f32); 4],
}

pub fn clips(armature: &Armature) -> Result<Vec<Clip>> {
    let bake = |name: &str, duration: f32, motion: fn(f32) -> Posture| {
        armature.bake(name, duration, |phase| motion(phase).stance(armature)).build()
    };
    Ok(vec![
        bake("idle", 4.0, idle)?,
        bake("walk", WALK.duration, walk)?,
        bake("run", RUN.duration, run)?,
        bake("wave", 2.0, wave)?,
        bake("cheer", 2.0, cheer)?,
    ])
}

/// Looks up with its head on one side, and paws the air.
fn wave(phase: f32) -> Posture {
    let mut paws = [(Vec3::ZERO, 0.0); 4];
    paws[1] = (vec3(0.0, 0.1 + 0.025 * cycle(3.0 * phase), 0.08), 50.0 + 20.0 * cycle(3.0 * phase - 0.2));
    Posture {
        shift: vec3(-0.012, -0.006, 0.0),
        neck: Vec3::X * -8.0,
        head: vec3(-14.0, 0.0, 10.0 + 4.0 * cycle(phase)),
        tail: wag(2.0 * phase, 4.0, Vec3::Y * 12.0),
        paws,
        ..Posture::default()
    }
}

/// Bows to play, and wags hard.
fn cheer(phase: f32) -> Posture {
    let bow = 12.0 + 3.0 * cycle(2.0 * phase);
    Posture {
        shift: Vec3::Y * -0.006,
        hips: vec3(bow, 3.0 * cycle(4.0 * phase), 0.0),
        chest: Vec3::X * bow,
        head: Vec3::X * -12.0,
        tail: wag(4.0 * phase, 10.0, Vec3::Y * 15.0),
        ears: [8.0 * cycle(2.0 * phase); 2],
        ..Posture::default()
    }
}

fn idle(phase: f32) -> Posture {
    let look = spline(&[(0.08, 0.0), (0.2, 1.0), (0.42, 1.0), (0.56, -0.7), (0.78, -0.7), (0.92, 0.0)], phase);
    Posture {
        shift: vec3(0.004 * cycle(phase), -0.004 + 0.002 * cycle(3.0 * phase), 0.0),
        neck: Vec3::Y * 10.0 * look,
        head: vec3(1.5 * cycle(3.0 * phase), 24.0 * look, -11.0 * look),
        tail: wag(3.0 * phase, 0.0, Vec3::Y * 13.0),
        ears: [0.3, 0.68].map(|flick| 28.0 * bump(flick, 0.035, phase)),
        ..Posture::default()
    }
}

fn walk(phase: f32) -> Posture {
    Posture {
        shift: Vec3::Y * (-0.018 + 0.004 * cycle(2.0 * phase - 0.55)),
        hips: vec3(0.0, -4.0 * cycle(phase), 2.0 * cycle(phase - 0.25)),
        chest: vec3(0.0, -4.0 * cycle(phase - 0.35), 2.0 * cycle(phase - 0.6)),
        neck: Vec3::X * (9.0 + 2.0 * cycle(2.0 * phase)),
        head: Vec3::X * (2.0 + 1.5 * cycle(2.0 * phase - 0.2)),
        tail: wag(phase, -4.0, Vec3::Y * 8.0),
        ears: [3.0 * cycle(2.0 * phase - 0.3); 2],
        paws: [0.0, 0.35, 0.5, 0.85].map(|landing| paw(&WALK, phase - landing, 0.04)),
    }
}

/// A gallop: the hind paws land, the back stretches, and the front paws land.
fn run(phase: f32) -> Posture {
    let (dive, arch) = (cycle(phase - 0.62), cycle(phase - 0.9));
    Posture {
        shift: Vec3::Y * (-0.03 + 0.014 * cycle(phase - 0.72) + 0.008 * cycle(2.0 * (phase - 0.42))),
        hips: Vec3::X * (6.0 * dive - 11.0 * arch),
        chest: Vec3::X * (6.0 * dive + 8.0 * arch),
        neck: Vec3::X * (22.0 + 5.0 * dive),
        head: Vec3::X * (4.0 + 3.0 * cycle(phase - 0.75)),
        tail: wag(phase, -6.0, Vec3::X * 8.0),
        ears: [24.0 + 8.0 * dive; 2],
        paws: [0.0, 7.0, 1.0, 8.0].map(|key| paw(&RUN, phase - key / 14.0, 0.085)),
    }
}

/// A wave that travels down the tail and grows.
fn wag(phase: f32, pitch: f32, swing: Vec3) -> [Vec3; 3] {
    [1.0, 2.0, 3.0].map(|bone| (Vec3::X * pitch + swing * cycle(phase - 0.14 * bone)) * bone)
}

fn paw(stride: &Stride, phase: f32, lift: f32) -> (Vec3, f32) {
    let phase = phase.rem_euclid(1.0);
    let height = (stride.swing(phase) * PI).sin();
    (vec3(0.0, lift * height, stride.travel(phase)), 55.0 * height * bump(0.35, 0.65, stride.swing(phase)))
}

impl Posture {
    fn stance(&self, armature: &Armature) -> Stance {
        let mut turns = [Quat::IDENTITY; SLOTS];
        let spine = [self.hips, self.hips.midpoint(self.chest), self.chest, self.neck, self.head];
        turns[..TAIL].copy_from_slice(&spine.map(turn));
        turns[TAIL..TAIL + 3].copy_from_slice(&self.tail.map(turn));
        for (side, angle) in Side::BOTH.into_iter().zip(self.ears) {
            turns[side.slot(EAR)] = turns[HEAD] * turn(Vec3::NEG_X * angle);
        }
        let mut stance = Stance { root: HIPS_AT + self.shift, turns };
        for ((side, slot, joints, hinge), (offset, pitch)) in LEGS.into_iter().zip(self.paws) {
            let (slot, rest) = (side.slot(slot), joints.map(|joint| side.point(joint)));
            let [upper, lower] = reach(rest, armature.locate(&stance, slot), rest[2] + offset, hinge);
            stance.turns[slot..slot + 3].copy_from_slice(&[upper, lower, turn(Vec3::X * pitch)]);
        }
        stance
    }
}
