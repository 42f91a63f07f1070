//! Carrying a weapon and a shield, and using them.

use glam::{Vec3, vec3};

use super::posture::{Leg, Posture, Swing};
use crate::builtin::{
    armature::Side,
    curve::{cycle, spline},
};

/// The same, with the weapon upright and the shield in front. `swing` is in degrees, and `raised` is from 0 to 1.
pub fn armed(mut posture: Posture, swing: f32, raised: f32) -> Posture {
    let (forward, bend) = (4.0 + swing + 75.0 * raised, 84.0 - 40.0 * raised);
    posture.swing_arm(Side::Right, Swing { forward, outward: 14.0 + 10.0 * raised, roll: 8.0, bend, twist: 5.0 });
    posture
        .swing_arm(Side::Left, Swing { forward: 8.0 - 0.5 * swing, outward: 14.0, roll: -8.0, bend: 76.0, twist: 5.0 });
    posture
}

/// Winds up, strikes, and hides behind the shield.
pub fn attack(phase: f32) -> Posture {
    let at = |keys: [f32; 5]| {
        spline(
            &[(0.0, keys[0]), (0.3, keys[1]), (0.44, keys[2]), (0.6, keys[3]), (0.8, keys[4]), (1.0, keys[0])],
            phase,
        )
    };
    let (lunge, twist) = (at([0.0, -0.7, 1.0, 0.8, -0.3]), at([-8.0, -30.0, 20.0, 14.0, -14.0]));
    let mut posture = Posture {
        hips: vec3(0.012 * cycle(phase), 0.835 - 0.03 * lunge, 0.07 * lunge),
        pelvis: vec3(6.0 + 4.0 * lunge, -14.0 + 0.4 * twist, 0.0),
        chest: vec3(8.0 + 13.0 * lunge, twist, 0.0),
        head: Vec3::X * 3.0 * lunge,
        legs: [
            Leg::standing(Side::Left, vec3(0.14, 0.0, 0.24), 0.0),
            Leg::standing(Side::Right, vec3(-0.16, 0.0, -0.24), 12.0),
        ],
        ..Posture::default()
    };
    let (forward, bend) = (at([25.0, 125.0, 52.0, 22.0, 10.0]), at([80.0, 75.0, 8.0, 22.0, 75.0]));
    posture.swing_arm(
        Side::Right,
        Swing { forward, outward: at([20.0, 30.0, 8.0, 8.0, 20.0]), roll: 0.0, bend, twist: 5.0 },
    );
    let (forward, bend) = (at([35.0, 45.0, 5.0, 10.0, 55.0]), at([62.0, 52.0, 80.0, 80.0, 55.0]));
    posture.swing_arm(Side::Left, Swing { forward, outward: 14.0, roll: -22.0, bend, twist: 5.0 });
    posture
}
