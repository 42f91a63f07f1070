use glam::{Affine3A, Vec3};

use crate::{Result, error::ensure};

/// Beyond this, squares of lengths overflow.
pub(super) const MAX_LENGTH: f32 = 1e9;

/// Every point within `radius` of the line from `start` to `end`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Capsule {
    /// The centre of one cap.
    pub start: Vec3,
    /// The centre of the other. If they are the same, it is a ball.
    pub end: Vec3,
    /// Above zero.
    pub radius: f32,
}

impl Capsule {
    /// A capsule from its three fields.
    pub fn new(start: Vec3, end: Vec3, radius: f32) -> Self {
        Self { start, end, radius }
    }

    pub(super) fn check(&self) -> Result<()> {
        let is_usable = self.start.length() + self.end.length() + self.radius <= MAX_LENGTH && self.radius > 0.0;
        ensure!(is_usable, "capsule", "its ends must be finite, and its radius above zero: {self:?}");
        Ok(())
    }

    pub(super) fn transformed(&self, matrix: Affine3A) -> Self {
        let radius = self.radius * mean_scale(matrix);
        Self { start: matrix.transform_point3(self.start), end: matrix.transform_point3(self.end), radius }
    }

    pub(super) fn center(&self) -> Vec3 {
        self.start.midpoint(self.end)
    }

    /// From its surface; negative inside.
    pub(super) fn distance(&self, point: Vec3) -> f32 {
        let along = self.end - self.start;
        let share = (point - self.start).dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
        point.distance(self.start + along * share.clamp(0.0, 1.0)) - self.radius
    }

    /// Judged from a few points along the other, which is near enough for telling which limbs start out touching.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        (0..=8).any(|step| self.distance(other.start.lerp(other.end, step as f32 / 8.0)) < other.radius)
    }
}

pub(super) fn mean_scale(matrix: Affine3A) -> f32 {
    matrix.matrix3.determinant().abs().cbrt()
}
