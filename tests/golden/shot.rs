//! Sets up a golden picture, and tells which way it was drawn.

use throng::{Statistics, glam::Vec3, standalone::Stage};

use crate::support::drawing::Studio;

pub const SIZE: [u32; 2] = [256, 144];

/// The default sunny day, with its sky, ground and shadows.
pub fn outdoors(samples: u32, eye: [f32; 3], target: [f32; 3]) -> Studio {
    let mut studio = Studio::with(SIZE, samples, false);
    studio.stage = Stage::new(Vec3::from(eye), Vec3::from(target));
    studio
}

pub fn ran(statistics: &Statistics, pass: &str) -> bool {
    statistics.pass_times.iter().any(|(name, _)| *name == pass)
}
