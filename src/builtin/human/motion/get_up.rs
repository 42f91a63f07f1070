//! Rising from the ground into the first pose of the idle loop.

use glam::{Vec3, vec3};

use super::{
    posture::{Arm, Leg, Posture, Swing},
    standing::{FOOTPRINT, idle},
};
use crate::builtin::{armature::Side, curve::spline};

pub const DURATION: f32 = 3.0;
/// The height of a wrist whose palm is on the ground.
const PALM: f32 = 0.036;

/// Postures at times, kept as one curve for each channel.
pub struct Sequence(Vec<Vec<(f32, f32)>>);

impl Sequence {
    fn new<const N: usize>(keys: [(f32, Posture); N]) -> Self {
        let mut curves = vec![Vec::new(); Posture::default().channels().len()];
        for (seconds, mut posture) in keys {
            curves.iter_mut().zip(posture.channels()).for_each(|(curve, value)| curve.push((seconds, *value)));
        }
        Self(curves)
    }

    pub fn at(&self, phase: f32) -> Posture {
        let mut posture = Posture::default();
        for (value, curve) in posture.channels().into_iter().zip(&self.0) {
            *value = spline(curve, phase * DURATION);
        }
        posture
    }
}

/// Takes the height of the hips and how far forward they are, then the pitch of the pelvis, chest and head.
fn key((height, forward): (f32, f32), pitches: [f32; 3], legs: [Leg; 2], arms: [Arm; 2]) -> Posture {
    let [pelvis, chest, head] = pitches.map(|pitch| Vec3::X * pitch);
    Posture { hips: vec3(0.0, height, forward), pelvis, chest, head, legs, arms }
}

/// The same with both hands off the ground.
fn balancing(hips: (f32, f32), pitches: [f32; 3], legs: [Leg; 2], forward: f32, bend: f32) -> Posture {
    let mut posture = key(hips, pitches, legs, Default::default());
    for side in Side::BOTH {
        posture.swing_arm(side, Swing { forward, outward: 20.0, roll: 0.0, bend, twist: 30.0 });
    }
    posture
}

fn planted(side: Side) -> Leg {
    Leg::standing(side, side.point(FOOTPRINT), 0.0)
}

fn palms(x: f32, z: f32, elbow: Vec3) -> [Arm; 2] {
    Side::BOTH.map(|side| Arm {
        wrist: side.point(vec3(x, PALM, z)),
        elbow: side.point(elbow),
        shrug: 0.0,
        twist: 70.0,
        pressed: 1.0,
    })
}

/// Pushes up onto hands and knees, steps the left foot through, and stands on it.
pub fn from_front() -> Sequence {
    let trailing = |side: Side, y: f32, z: f32, pitch: f32, toes: f32| Leg {
        ankle: side.point(vec3(FOOTPRINT.x, y, z)),
        foot: side.angles(vec3(pitch, 4.0, 0.0)),
        toes,
    };
    let stretched = Side::BOTH.map(|side| trailing(side, 0.1, -0.735, 150.0, 0.0));
    let kneeling = Side::BOTH.map(|side| trailing(side, 0.15, -0.7, 92.0, 60.0));
    let stepping = [trailing(Side::Left, 0.2, -0.36, 62.0, 20.0), kneeling[1]];
    let lunging = [planted(Side::Left), kneeling[1]];
    let pushing = [planted(Side::Left), trailing(Side::Right, 0.16, -0.62, 68.0, 60.0)];
    let closing = [planted(Side::Left), trailing(Side::Right, 0.17, -0.22, 30.0, 5.0)];
    let hands = |elbow| palms(0.31, 0.28, elbow);

    let mut lying = key((0.125, 0.08), [90.0, 90.0, 80.0], stretched, palms(0.4, 0.5, vec3(1.0, 0.35, -0.8)));
    lying.head.y = 50.0;
    Sequence::new([
        (0.0, lying),
        (0.4, key((0.135, 0.07), [85.0, 72.0, 58.0], stretched, hands(vec3(0.6, 0.6, -1.0)))),
        (0.8, key((0.32, -0.05), [76.0, 70.0, 55.0], kneeling, hands(vec3(0.5, 0.1, -1.0)))),
        (1.15, key((0.46, -0.2), [84.0, 94.0, 65.0], kneeling, hands(vec3(0.5, 0.0, -1.0)))),
        (1.45, key((0.52, -0.22), [86.0, 104.0, 70.0], stepping, hands(vec3(0.5, 0.0, -1.0)))),
        (1.75, key((0.49, -0.24), [74.0, 100.0, 60.0], lunging, hands(vec3(0.5, 0.0, -1.0)))),
        (2.2, balancing((0.66, -0.16), [36.0, 48.0, 22.0], pushing, 28.0, 42.0)),
        (2.55, balancing((0.85, -0.03), [12.0, 16.0, 6.0], closing, 6.0, 30.0)),
        (2.85, balancing((0.895, 0.008), [2.0, 3.0, 2.0], Side::BOTH.map(planted), -4.0, 22.0)),
        (DURATION, idle(0.0)),
    ])
}

fn resting(z: f32, pitch: f32) -> [Leg; 2] {
    Side::BOTH.map(|side| Leg {
        ankle: side.point(vec3(0.12, 0.07, z)),
        foot: side.angles(vec3(pitch, 8.0, 0.0)),
        toes: 0.0,
    })
}

fn on_the_back() -> Posture {
    key((0.122, -0.47), [-90.0, -90.0, -80.0], resting(0.34, -62.0), palms(0.31, -0.43, vec3(1.0, -0.1, -0.3)))
}

/// Reels, and lands in the first pose of [`from_back`]. It is played much faster than the others.
pub fn to_back() -> Sequence {
    let feet = Side::BOTH.map(planted);
    Sequence::new([
        (0.0, idle(0.0)),
        (0.6, balancing((0.85, -0.12), [-10.0, -26.0, -38.0], feet, 55.0, 50.0)),
        (1.3, balancing((0.52, -0.36), [-28.0, -22.0, -8.0], feet, 85.0, 35.0)),
        (1.9, balancing((0.15, -0.46), [-62.0, -48.0, -20.0], resting(0.2, -35.0), 60.0, 40.0)),
        (2.4, on_the_back()),
        (DURATION, on_the_back()),
    ])
}

/// Sits up, draws the feet in, pushes off the hands into a squat, and stands.
pub fn from_back() -> Sequence {
    let feet = Side::BOTH.map(planted);
    let hands = |elbow| palms(0.29, -0.5, elbow);
    Sequence::new([
        (0.0, on_the_back()),
        (0.45, key((0.125, -0.47), [-72.0, -48.0, -22.0], resting(0.27, -42.0), hands(vec3(0.5, -0.1, -1.0)))),
        (0.9, key((0.14, -0.45), [-42.0, -8.0, 6.0], [feet[0], resting(0.12, -18.0)[1]], hands(vec3(0.4, 0.0, -1.0)))),
        (1.2, key((0.145, -0.43), [-30.0, 10.0, 10.0], feet, hands(vec3(0.4, 0.0, -1.0)))),
        (1.5, key((0.2, -0.33), [-42.0, 4.0, 12.0], feet, hands(vec3(0.4, 0.2, -1.0)))),
        (2.0, balancing((0.4, -0.2), [28.0, 52.0, 18.0], feet, 85.0, 35.0)),
        (2.45, balancing((0.72, -0.12), [28.0, 34.0, 10.0], feet, 45.0, 35.0)),
        (2.8, balancing((0.89, 0.0), [3.0, 4.0, 2.0], feet, 0.0, 22.0)),
        (DURATION, idle(0.0)),
    ])
}
