//! Points a bone along an axis, and rolls it about one.

use glam::{Quat, Vec3};

/// Adds to `turn` the least that points `direction` along `axis`.
pub(super) fn aim(turn: Quat, direction: Option<Vec3>, axis: Vec3) -> Quat {
    direction
        .map_or(turn, |direction| (Quat::from_rotation_arc((turn * direction).normalize(), axis) * turn).normalize())
}

/// The angle about `axis` from `from` to `to`, which is perpendicular to `axis`.
pub(super) fn roll(from: Vec3, to: Vec3, axis: Vec3) -> f32 {
    if from.cross(axis).length() <= 1e-3 * from.length() { 0.0 } else { from.cross(to).dot(axis).atan2(from.dot(to)) }
}
