//! Eyes, brows and a mouth, laid on the skull.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, vec2};

use super::{
    figure::{Figure, HEAD},
    head::skull,
};
use crate::{
    Part, Result,
    builtin::{
        armature::Armature,
        curve::{mix, steps},
        primitives::{circle, tube},
        shape::{Shape, Vertex, Weights, material, rgb},
    },
};

#[derive(Clone, Copy)]
pub struct Features {
    pub iris: u32,
    /// 0 for gentle brows, 1 for a heavy frown.
    pub scowl: f32,
    pub has_tusks: bool,
}

pub fn face(figure: &Figure, armature: &Armature, features: Features) -> Result<Part> {
    let shape = |blink: f32, smile: f32| {
        let mut left = eye(features, blink).and(brow(features, blink, smile));
        if features.has_tusks {
            let path = [(-40.0, -0.002, 0.009), (-34.0, 0.01, 0.008), (-25.0, 0.016, 0.003)];
            left = left
                .and(tube(&path.map(|(up, lift, radius)| (skull(20.0, up, lift), radius)), 6).tinted(rgb(0xfff6dc)));
        }
        left.symmetric().and(mouth(smile)).placed(figure.head_space()).bound(Weights::of(HEAD))
    };
    let morphs = [("blink", shape(1.0, 0.0)), ("smile", shape(0.0, 1.0))];
    shape(0.0, 0.0).skinned(&material("Face", 0.45)?, armature, &morphs)
}

fn eye(features: Features, blink: f32) -> Shape {
    // Takes a point of the unit disc. A blink folds the disc onto one curve, where the lash covers it.
    let on_eye = |point: Vec2, layer: f32| {
        let point = point.clamp_length_max(1.0);
        let closed = -0.15 - 0.4 * (1.0 - point.x * point.x);
        let up = mix(point.y * mix(9.6, 7.2, features.scowl), closed * 9.0, blink) - 1.0;
        let dome = 0.0006 + 0.004 * (1.0 - point.length_squared()).max(0.0) + layer;
        skull(23.0 + 10.2 * point.x, up, dome * (1.0 - blink))
    };
    let disc = |centre: Vec2, layer: f32, sides: usize, rings: &[(f32, u32)]| {
        Shape::loft(rings.iter().map(|&(radius, color)| {
            circle(sides).map(|point| Vertex::at(on_eye(centre + point * radius, layer)).tinted(rgb(color))).collect()
        }))
    };
    let white = disc(Vec2::ZERO, 0.0, 14, &[(1.0, 0xe6e2e0), (0.6, 0xffffff), (0.0, 0xffffff)]);
    let iris_rings = [(0.78, 0x24160f), (0.5, features.iris), (0.5, 0x0b0808), (0.0, 0x0b0808)];
    let iris = disc(vec2(-0.1, 0.1), 0.001, 14, &iris_rings);
    let glint = disc(vec2(0.14, 0.38), 0.002, 6, &[(0.17, 0xffffff), (0.0, 0xffffff)]);
    let lash = steps(7).map(|t| (on_eye(Vec2::from_angle(t * PI), 0.0), 0.0018 + 0.002 * (t.powf(0.7) * PI).sin()));
    white.and(iris).and(glint).and(tube(&lash.collect::<Vec<_>>(), 4).tinted(rgb(0x24160f)))
}

fn brow(features: Features, blink: f32, smile: f32) -> Shape {
    let path = steps(4).map(|t| {
        let arch = (mix(0.2, 0.95, t) * PI).sin();
        let up = 15.0 + 3.0 * arch + 3.0 * smile - 1.5 * blink - features.scowl * 8.0 * (1.0 - t);
        (skull(mix(13.0, 34.0, t), up, 0.0), (0.003 + 0.002 * arch) * (1.0 + features.scowl))
    });
    tube(&path.collect::<Vec<_>>(), 5).tinted(rgb(0x3a2519))
}

fn mouth(smile: f32) -> Shape {
    const DARK: u32 = 0x4a1618;
    // The teeth are a hairline until the mouth opens.
    let teeth = mix(0.99, 0.68, smile);
    let bands = [(0.0, rgb(0xb8484c)), (0.4, rgb(DARK)), (teeth, rgb(DARK)), (teeth, Vec3::ONE), (1.0, Vec3::ONE)];
    Shape::sheet(bands.map(|(share, color)| {
        let vertex = |t: f32| {
            let (across, middle) = (-(t * PI).cos(), (t * PI).sin().max(0.0));
            let top = mix(-28.5, -26.5, smile) - 3.8 * middle * middle;
            let opening = mix(2.1, 11.0, smile) * (middle + 0.02);
            let position = skull(across * mix(15.0, 20.0, smile), top - opening * (1.0 - share), 0.001);
            Vertex::at(position).tinted(color)
        };
        steps(10).map(vertex).collect()
    }))
}
