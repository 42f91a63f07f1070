//! Arms, hands, legs and shoes, on the left side.
//!
//! A place on a limb runs from 0 at the shoulder or hip, through 1 at the elbow or knee, to 2 at the wrist or ankle.

use glam::{Affine3A, Quat, Vec2, Vec3, vec3};

use super::figure::*;
use crate::builtin::{
    armature::frame,
    curve::{ramp, spline},
    primitives::{circle, ring, tube},
    shape::{Shape, Vertex, Weights},
};

/// The number of vertices round an armhole or a trouser leg.
pub const LIMB_SIDES: usize = 12;
const ARM_RADII: [(f32, f32); 5] = [(0.0, 0.051), (0.45, 0.047), (1.0, 0.039), (1.3, 0.041), (2.0, 0.027)];
const LEG_RADII: [(f32, f32); 5] = [(0.2, 0.083), (0.5, 0.077), (1.0, 0.061), (1.35, 0.06), (2.0, 0.047)];

/// The centre and direction of a limb at a place.
fn along(joints: [Vec3; 3], place: f32) -> (Vec3, Vec3) {
    let (upper, lower) = (joints[1] - joints[0], joints[2] - joints[1]);
    let centre = joints[0] + upper * place.min(1.0) + lower * (place - 1.0).max(0.0);
    (centre, upper.lerp(lower, ramp(0.8, 1.2, place)).normalize())
}

impl Figure {
    pub fn arm_direction(&self, place: f32) -> Vec3 {
        along(self.arm, place).1
    }

    /// A ring `ease` outside the arm. It starts on top and passes the front.
    pub fn arm_ring(&self, place: f32, ease: f32, sides: usize) -> Vec<Vertex> {
        let (centre, direction) = along(self.arm, place);
        let axes = frame(direction.lerp(Vec3::X, 0.55 * ramp(0.45, -0.05, place)), Vec3::Z);
        let radius = spline(&ARM_RADII, place) * self.arm_girth + ease;
        let weights = Weights::of(CLAVICLE)
            .toward(ARM, ramp(-0.25, 0.36, place))
            .toward(FOREARM, ramp(0.75, 1.25, place))
            .toward(HAND, ramp(1.8, 2.15, place));
        ring(Vertex::at(centre).bound(weights), axes * Vec3::Y * radius, axes * Vec3::Z * radius, sides)
    }

    /// A ring `ease` outside the leg. It starts inside the shin and passes the front, so legs are lofted upward.
    pub fn leg_ring(&self, place: f32, ease: f32) -> Vec<Vertex> {
        let radius = spline(&LEG_RADII, place) * self.leg_girth + ease;
        let weights = Weights::of(HIPS)
            .toward(THIGH, ramp(-0.25, 0.45, place))
            .toward(SHIN, ramp(0.8, 1.2, place))
            .toward(FOOT, 0.6 * ramp(1.75, 2.0, place));
        let centre = Vertex::at(along(self.leg, place).0).bound(weights);
        let axes = Quat::from_rotation_y(-60f32.to_radians());
        ring(centre, axes * Vec3::Z * radius, axes * Vec3::X * radius, LIMB_SIDES)
    }

    /// X runs from the wrist to the fingers, Y out of the back of the hand, and Z toward the thumb.
    fn hand_space(&self) -> Affine3A {
        let axes = frame(self.arm_direction(2.0), Vec3::Z);
        Affine3A::from_scale_rotation_translation(Vec3::splat(self.hand_scale), axes, self.arm[2])
    }
}

/// The arm from inside the sleeve to the fingertips.
pub fn bare_arm(figure: &Figure) -> Shape {
    const SIDES: usize = 10;
    let hand_space = figure.hand_space();
    // With a ring at the elbow, no band of triangles is split between an outfit's top and its skin.
    let arm = [0.4, 0.8, 1.0, 1.2, 1.4, 1.7, 1.97].map(|place| figure.arm_ring(place, 0.0, SIDES));
    let palm = [(0.025, 0.022, 0.035), (0.06, 0.019, 0.043), (0.088, 0.014, 0.041), (0.098, 0.0, 0.0)];
    let palm = palm.map(|(length, thickness, width)| {
        let centre = Vertex::at(hand_space.transform_point3(Vec3::X * length)).bound(Weights::of(HAND));
        let [up, across] = [Vec3::Y * thickness, Vec3::Z * width].map(|axis| hand_space.transform_vector3(axis));
        ring(centre, up, across, SIDES)
    });
    let fingers = [(0.029, 0.066), (0.01, 0.074), (-0.01, 0.069), (-0.029, 0.054)].map(|(across, length)| {
        let point = |reach: f32, curl: f32| vec3(0.08 + length * reach, -length * curl, across * (1.0 + 0.2 * reach));
        tube(&[(point(-0.1, 0.0), 0.0125), (point(0.5, 0.1), 0.0118), (point(0.9, 0.38), 0.0098)], 6)
    });
    let thumb =
        [(vec3(0.02, -0.004, 0.018), 0.018), (vec3(0.05, -0.015, 0.05), 0.0145), (vec3(0.08, -0.026, 0.06), 0.011)];
    let digits = Shape::from_iter(fingers).and(tube(&thumb, 6)).placed(hand_space).bound(Weights::of(HAND));
    Shape::loft(arm.into_iter().chain(palm)).and(digits)
}

pub fn shoe(figure: &Figure) -> Shape {
    // From the sole up: height, the reach of the heel and of the toe, half width and brightness.
    const LAYERS: [(f32, f32, f32, f32, f32); 9] = [
        (0.0, -0.115, 0.115, 0.0, 0.2),
        (0.0, 0.06, 0.183, 0.052, 0.2),
        (0.022, 0.066, 0.19, 0.057, 0.3),
        (0.022, 0.066, 0.19, 0.057, 0.9),
        (0.05, 0.064, 0.178, 0.053, 1.0),
        (0.072, 0.06, 0.135, 0.047, 1.0),
        (0.092, 0.054, 0.07, 0.042, 0.85),
        (0.125, 0.04, 0.04, 0.036, 0.5),
        (0.135, 0.0, 0.0, 0.0, 0.5),
    ];
    let shoe = Shape::loft(LAYERS.map(|(height, heel, toe, width, brightness)| {
        let vertex = |around: Vec2| {
            let length = (toe - heel) / 2.0 + (toe + heel) / 2.0 * around.x;
            let across = around.y * (0.02 + around.y.abs()).powf(-0.4) * width * (1.0 + 0.1 * around.x);
            let weights = Weights::of(FOOT).toward(TOES, ramp(0.085, 0.145, length));
            let weights = weights.toward(SHIN, 0.5 * ramp(0.08, 0.13, height));
            Vertex::at(vec3(across, height, length)).bound(weights).shaded(brightness)
        };
        circle(16).map(vertex).collect()
    }));
    shoe.placed(
        Affine3A::from_translation(figure.leg[2].with_y(0.0)) * Affine3A::from_scale(Vec3::splat(figure.foot_scale)),
    )
}
