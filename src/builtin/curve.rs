//! Scalar curves for shaping meshes and motion.

use std::f32::consts::TAU;

pub fn mix(from: f32, to: f32, t: f32) -> f32 {
    from + (to - from) * t
}

/// Eases from 0 at `start` to 1 at `end`, which may be the smaller.
pub fn ramp(start: f32, end: f32, value: f32) -> f32 {
    let t = ((value - start) / (end - start)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// 1 at `centre`, easing to 0 at a distance of `reach`.
pub fn bump(centre: f32, reach: f32, value: f32) -> f32 {
    ramp(reach, 0.0, (value - centre).abs())
}

/// A cosine with a period of 1.
pub fn cycle(phase: f32) -> f32 {
    (phase * TAU).cos()
}

/// `count + 1` evenly spaced values from 0 to 1.
pub fn steps(count: usize) -> impl DoubleEndedIterator<Item = f32> + Clone {
    (0..=count).map(move |step| step as f32 / count as f32)
}

/// The cubic between two (value, slope) pairs, for `t` from 0 to 1.
pub fn hermite((from, from_slope): (f32, f32), (to, to_slope): (f32, f32), t: f32) -> f32 {
    mix(from, to, ramp(0.0, 1.0, t)) + t * (1.0 - t) * (from_slope * (1.0 - t) - to_slope * t)
}

/// A smooth curve through (place, value) keys. It never overshoots, so it holds still between equal keys.
pub fn spline(keys: &[(f32, f32)], place: f32) -> f32 {
    let secant = |key: usize| (keys[key + 1].1 - keys[key].1) / (keys[key + 1].0 - keys[key].0);
    let slope = |key: usize| {
        if key == 0 || key == keys.len() - 1 {
            return 0.0;
        }
        let (before, after) = (secant(key - 1), secant(key));
        if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
    };
    let next = keys.partition_point(|key| key.0 <= place).clamp(1, keys.len() - 1);
    let ((start, from), (end, to)) = (keys[next - 1], keys[next]);
    let span = end - start;
    hermite((from, slope(next - 1) * span), (to, slope(next) * span), ((place - start) / span).clamp(0.0, 1.0))
}
