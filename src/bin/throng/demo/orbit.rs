//! Moves the stage's camera about its target.

use throng::{
    glam::{Quat, Vec2, Vec3},
    standalone::Stage,
};

pub const RADIANS_PER_PIXEL: f32 = 0.005;

/// Turns about the target, never over the top or under the ground.
pub fn turn(stage: &mut Stage, pixels: Vec2) {
    let offset = stage.eye - stage.target;
    // The fly camera can leave the target under the ground.
    let lowest = ((0.1 * stage.target.y.abs() - stage.target.y) / offset.length()).clamp(-1.0, 0.99).asin();
    let pitch = (offset.normalize().y.asin() + pixels.y * RADIANS_PER_PIXEL).clamp(lowest.max(-1.5), 1.5);
    let yaw = offset.x.atan2(offset.z) - pixels.x * RADIANS_PER_PIXEL;
    stage.eye = stage.target + Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-pitch) * Vec3::Z * offset.length();
}

/// Slides over the ground, so that what is under the pointer about follows it.
pub fn pan(stage: &mut Stage, pixels: Vec2, window_height: f32) {
    let offset = stage.eye - stage.target;
    let back = offset.with_y(0.0).normalize_or(Vec3::Z);
    let shift = (back.cross(Vec3::Y) * pixels.x - back * pixels.y) * offset.length() * stage.field_of_view
        / window_height.max(1.0);
    stage.eye += shift;
    stage.target += shift;
}

/// Each notch goes an eighth of the way to the target.
pub fn zoom(stage: &mut Stage, notches: f32) {
    let offset = stage.eye - stage.target;
    let ratio = (offset.length() * 0.875f32.powf(notches)).clamp(0.05, 1e5) / offset.length();
    stage.eye = stage.target + offset * ratio;
    stage.shadow_distance = stage.shadow_distance.map(|distance| distance * ratio);
    turn(stage, Vec2::ZERO);
}
