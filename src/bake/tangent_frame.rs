//! A normal and a tangent in 32 bits. `shaders/records/packing.glsl` reads and writes the same layout.
//!
//! The normal is a point on an octahedron, 11 bits an axis. The tangent is a point on a diamond around it, in 10 bits.

use glam::{Vec2, Vec3, Vec3Swizzles};

const STEPS: f32 = 1023.0;

pub(super) fn fold(point: Vec2, size: f32) -> Vec2 {
    (size - Vec2::new(point.y, point.x).abs()) * Vec2::select(point.cmpge(Vec2::ZERO), Vec2::ONE, Vec2::NEG_ONE)
}

pub(super) fn pack_direction(direction: Vec3) -> u32 {
    let flat = direction.xy() / direction.abs().element_sum();
    let steps = (if direction.z < 0.0 { fold(flat, 1.0) } else { flat } * STEPS).round() + STEPS;
    steps.x as u32 | (steps.y as u32) << 11
}

pub(super) fn unpack_direction(packed: u32) -> Vec3 {
    let flat = Vec2::new((packed & 0x7ff) as f32, (packed >> 11 & 0x7ff) as f32) - STEPS;
    let z = STEPS - flat.abs().element_sum();
    if z < 0.0 { fold(flat, STEPS) } else { flat }.extend(z).normalize()
}

pub(super) fn pack_frame(normal: Vec3, tangent: Vec3) -> u32 {
    let packed = pack_direction(normal);
    let (first, second) = unpack_direction(packed).any_orthonormal_pair();
    let flat = Vec2::new(tangent.dot(first), tangent.dot(second)).try_normalize().unwrap_or(Vec2::X);
    let x = flat.x / flat.abs().element_sum();
    let turn = if flat.y >= 0.0 { 1.0 - x } else { 3.0 + x };
    packed | ((turn * 256.0).round() as u32 & 0x3ff) << 22
}

/// The normal, then the tangent.
pub(super) fn unpack_frame(packed: u32) -> (Vec3, Vec3) {
    let normal = unpack_direction(packed);
    let (first, second) = normal.any_orthonormal_pair();
    let turn = (packed >> 22) as f32 / 256.0;
    let x = (turn - 2.0).abs() - 1.0;
    let y = (1.0 - x.abs()).copysign(2.0 - turn);
    (normal, (first * x + second * y).normalize())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn frames_survive_packing_within_a_third_of_a_degree() {
        let mut random = Random::new(1);
        let mut direction = || (Vec3::new(random.unit(), random.unit(), random.unit()) - 0.5).normalize();
        let axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        for normal in axes.chain((0..2000).map(|_| direction()).collect::<Vec<_>>()) {
            let tangent = normal.cross(direction()).normalize();
            let (read_normal, read_tangent) = unpack_frame(pack_frame(normal, tangent));
            assert!(read_normal.distance(normal) < 0.15f32.to_radians(), "{normal} became {read_normal}");
            assert!(read_tangent.distance(tangent) < 0.33f32.to_radians(), "{tangent} became {read_tangent}");
        }
    }
}
