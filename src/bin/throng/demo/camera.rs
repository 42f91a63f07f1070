//! The orbit and fly cameras. Both move the stage's eye and target, so switching never jumps.

use throng::{
    glam::{Quat, Vec2, Vec3},
    standalone::{
        Stage,
        winit::{
            event::MouseButton,
            keyboard::{KeyCode, PhysicalKey},
        },
    },
};

use super::orbit::{self, RADIANS_PER_PIXEL};

/// By their place on the keyboard, with the way that each goes: right, up and forward.
const KEYS: [(KeyCode, Vec3); 6] = [
    (KeyCode::KeyD, Vec3::X),
    (KeyCode::KeyA, Vec3::NEG_X),
    (KeyCode::KeyE, Vec3::Y),
    (KeyCode::KeyQ, Vec3::NEG_Y),
    (KeyCode::KeyW, Vec3::Z),
    (KeyCode::KeyS, Vec3::NEG_Z),
];
/// In distances to the target, so that it suits a scene of any size.
const FLIGHT_PER_SECOND: f32 = 0.6;

#[derive(Default)]
pub struct Camera {
    pub flies: bool,
    held: [bool; KEYS.len()],
    /// Pressed since the last frame. On a slow device a key can be up again by the next.
    tapped: [bool; KEYS.len()],
}

impl Camera {
    pub fn set_key(&mut self, key: PhysicalKey, is_down: bool) {
        if let Some(index) = KEYS.iter().position(|(code, _)| key == *code) {
            self.held[index] = is_down;
            self.tapped[index] |= is_down;
        }
    }

    /// Follows the keys. The orbit camera stays at its height.
    pub fn advance(&mut self, stage: &mut Stage, seconds: f32) {
        let tapped = std::mem::take(&mut self.tapped);
        let way: Vec3 = (0..KEYS.len()).filter(|&key| self.held[key] || tapped[key]).map(|key| KEYS[key].1).sum();
        let (ahead, way) = (stage.target - stage.eye, if self.flies { way } else { way.with_y(0.0) });
        let level = ahead.with_y(0.0).normalize_or(Vec3::NEG_Z);
        let forward = if self.flies { ahead.normalize_or(level) } else { level };
        let direction = (level.cross(Vec3::Y) * way.x + Vec3::Y * way.y + forward * way.z).normalize_or_zero();
        fly(stage, direction * ahead.length() * FLIGHT_PER_SECOND * seconds);
    }

    pub fn drag(&self, stage: &mut Stage, button: MouseButton, pixels: Vec2, window_height: f32) {
        match button {
            MouseButton::Left if self.flies => look_around(stage, pixels),
            MouseButton::Left => orbit::turn(stage, pixels),
            _ => orbit::pan(stage, pixels, window_height),
        }
    }

    pub fn scroll(&self, stage: &mut Stage, notches: f32) {
        if self.flies { fly(stage, (stage.target - stage.eye) * notches / 8.0) } else { orbit::zoom(stage, notches) }
    }
}

/// Never into the ground.
fn fly(stage: &mut Stage, shift: Vec3) {
    let headroom = (stage.eye.y - 0.01 * stage.eye.distance(stage.target)).max(0.0);
    let shift = shift.with_y(shift.y.max(-headroom));
    stage.eye += shift;
    stage.target += shift;
}

fn look_around(stage: &mut Stage, pixels: Vec2) {
    let (ahead, turn) = (stage.target - stage.eye, 0.5 * RADIANS_PER_PIXEL * pixels);
    let pitch = (ahead.normalize().y.clamp(-1.0, 1.0).asin() - turn.y).clamp(-1.5, 1.5);
    let yaw = ahead.x.atan2(ahead.z) - turn.x;
    stage.target = stage.eye + Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-pitch) * Vec3::Z * ahead.length();
}
