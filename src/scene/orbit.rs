//! Travel round the middle of a formation.

use glam::Affine3A;

#[derive(Clone, Copy, Debug)]
pub(super) struct Orbit {
    pub start: Affine3A,
    pub radians_per_second: f32,
}

impl Orbit {
    pub fn at(&self, seconds: f64) -> Affine3A {
        Affine3A::from_rotation_y((seconds * f64::from(self.radians_per_second) % std::f64::consts::TAU) as f32)
            * self.start
    }
}
