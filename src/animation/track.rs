//! Interpolation of keys. `shaders/passes/posing/keys.glsl` does the same on the GPU.

use glam::{Quat, Vec4};

use crate::asset::{Interpolation, Track};

impl Track {
    pub(crate) fn value_at(&self, time: f32, is_rotation: bool) -> Vec4 {
        let value =
            |key: usize| self.values[if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key }];
        let next = self.times.partition_point(|&key_time| key_time <= time);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return value(next.saturating_sub(1));
        }
        let key = next - 1;
        let span = self.times[next] - self.times[key];
        let t = (time - self.times[key]) / span;
        match (self.interpolation, is_rotation) {
            (Interpolation::Cubic, _) => {
                let (leaving, arriving) = (self.values[3 * key + 2] * span, self.values[3 * next] * span);
                let mixed = value(key).lerp(value(next), t * t * (3.0 - 2.0 * t))
                    + (leaving * (1.0 - t) - arriving * t) * (t * (1.0 - t));
                if is_rotation { mixed.try_normalize().unwrap_or(value(key)) } else { mixed }
            }
            (_, true) => short_arc(Quat::from_vec4(value(key)), Quat::from_vec4(value(next)), t).into(),
            (_, false) => value(key).lerp(value(next), t),
        }
    }
}

/// Turns from one rotation to the other at an even rate, the short way round.
pub(crate) fn short_arc(from: Quat, to: Quat, t: f32) -> Quat {
    leaning_arc(from, to, t, 0.0)
}

/// The same between two clips, which are often exactly half a turn apart. A slight lean settles which way that goes, so
/// that rounding does not. Within a track, the keys' signs do.
pub(crate) fn blend_arc(from: Quat, to: Quat, t: f32) -> Quat {
    const LEAN: Vec4 = Vec4::new(0.019, 0.029, 0.037, 0.047);
    leaning_arc(from, to, t, LEAN.dot(from.into()) * LEAN.dot(to.into()))
}

fn leaning_arc(from: Quat, to: Quat, t: f32, lean: f32) -> Quat {
    let cosine = from.dot(to);
    let to = if cosine + lean < 0.0 { -to } else { to };
    if cosine.abs() > 0.9995 {
        return (from * (1.0 - t) + to * t).normalize();
    }
    let angle = cosine.abs().acos();
    (from * ((1.0 - t) * angle).sin() + to * (t * angle).sin()).normalize()
}
