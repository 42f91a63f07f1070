//! Loops in which the feet stay where they are.

use glam::{Vec3, vec3};

use super::posture::{Leg, Posture, Swing};
use crate::builtin::{
    armature::Side,
    curve::{cycle, mix, ramp, spline},
};

/// Where the left foot stands.
pub const FOOTPRINT: Vec3 = vec3(0.108, 0.0, 0.0);

/// Stands with the weight shifted by `lean`, from -1 on the right foot to 1 on the left.
fn at_ease(lean: f32, breath: f32) -> Posture {
    let mut posture = Posture {
        hips: vec3(0.026 * lean, 0.908 - 0.004 * lean * lean, 0.008),
        pelvis: vec3(0.0, 2.0 * lean, 2.4 * lean),
        chest: vec3(0.5 - breath, -1.5 * lean, -1.5 * lean),
        head: vec3(0.6 * breath, 0.0, 1.2 * lean),
        legs: Side::BOTH.map(|side| Leg::standing(side, side.point(FOOTPRINT), 0.0)),
        ..Posture::default()
    };
    for side in Side::BOTH {
        let outward = 13.0 + 0.6 * breath + 2.0 * lean * side.sign();
        posture.swing_arm(
            side,
            Swing { forward: -4.0 + breath, outward, roll: 0.0, bend: 18.0 + 1.5 * breath, twist: 8.0 },
        );
    }
    posture
}

pub fn idle(phase: f32) -> Posture {
    let mut posture = at_ease(cycle(phase - 0.25), cycle(2.0 * phase));
    posture.head.y = spline(&[(0.12, 0.0), (0.26, 17.0), (0.42, 17.0), (0.6, -12.0), (0.74, -12.0), (0.9, 0.0)], phase);
    posture
}

/// Waves with the left hand, which leaves the right free for a prop.
pub fn wave(phase: f32) -> Posture {
    let mut posture = at_ease(-0.6 + 0.3 * cycle(phase), cycle(phase));
    posture.chest.z += 3.0 + 0.6 * cycle(4.0 * phase + 0.1);
    posture.head += vec3(-3.0, 5.0, -5.0 + 1.5 * cycle(2.0 * phase));
    posture.swing_arm(Side::Right, Swing { forward: -3.0, outward: 12.0, roll: 0.0, bend: 18.0, twist: 8.0 });
    let (outward, bend) = (94.0 + 4.0 * cycle(4.0 * phase + 0.1), 70.0 + 21.0 * cycle(4.0 * phase));
    posture.swing_arm(Side::Left, Swing { forward: 8.0, outward, roll: 68.0, bend, twist: -5.0 });
    posture
}

/// Hops twice, throwing both arms up.
pub fn cheer(phase: f32) -> Posture {
    let (hop, lean) = ((2.0 * phase).fract(), cycle(phase - 0.25));
    let rise = spline(&[(0.0, -0.1), (0.26, 0.04), (0.45, 0.135), (0.64, 0.04), (1.0, -0.1)], hop);
    let stretch = 0.5 - 0.5 * cycle(hop + 0.04);
    let mut posture = Posture {
        hips: vec3(0.012 * lean, 0.9 + rise, mix(-0.035, 0.01, stretch)),
        pelvis: vec3(mix(12.0, -1.0, stretch), 3.0 * lean, 0.0),
        chest: vec3(mix(9.0, -6.0, stretch), 6.0 * lean, -3.0 * lean),
        head: vec3(mix(0.0, -11.0, stretch), 8.0 * lean, -4.0 * lean),
        ..Posture::default()
    };
    for side in Side::BOTH {
        let place = side.point(FOOTPRINT).with_y((rise - 0.045).max(0.0));
        posture.legs[side as usize] = Leg::standing(side, place, 32.0 * ramp(-0.04, 0.06, rise));
        let (outward, bend) = (mix(88.0, 138.0, stretch), mix(88.0, 20.0, stretch));
        posture.swing_arm(side, Swing { forward: mix(10.0, -10.0, stretch), outward, roll: 62.0, bend, twist: -15.0 });
    }
    posture
}
