//! Skinning that keeps a twisted limb's volume, after Kavan and others, "Skinning with Dual Quaternions" (2007).
//! `shaders/passes/skinning/dual_quaternion.glsl` does the same.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec4};

/// Each joint is split into a rigid motion, and the scale that comes before it. The scales are blended as matrices.
pub(super) fn blend(joints: impl Iterator<Item = (Affine3A, f32)>) -> Affine3A {
    let (mut real, mut dual, mut stretch) = (Vec4::ZERO, Vec4::ZERO, Mat3A::ZERO);
    for (joint, weight) in joints {
        let rotation = rotation_of(joint.matrix3);
        let signed = if real.dot(rotation.into()) < 0.0 { -weight } else { weight };
        real += Vec4::from(rotation) * signed;
        dual += Vec4::from(Quat::from_vec4(joint.translation.extend(0.0)) * rotation) * signed;
        stretch += Mat3A::from_quat(rotation).transpose() * joint.matrix3 * weight;
    }
    let [real, dual] = [real, dual].map(|sum| Quat::from_vec4(sum / real.length()));
    Affine3A { matrix3: Mat3A::from_quat(real) * stretch, translation: (dual * real.conjugate()).xyz().into() }
}

/// Of a matrix that may be scaled or mirrored.
fn rotation_of(matrix: Mat3A) -> Quat {
    let side = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
    let [x, y, z] = [0, 1, 2].map(|axis| Vec3::from(matrix.col(axis)).normalize_or_zero() * side);
    // Each is the rotation times one of its own components, so the longest is the most exact.
    let multiples = [
        Vec4::new(y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z),
        Vec4::new(1.0 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y),
        Vec4::new(x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z),
        Vec4::new(z.x + x.z, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x),
    ];
    let longer = |best: Vec4, other: Vec4| if other.length_squared() > best.length_squared() { other } else { best };
    Quat::from_vec4(multiples.into_iter().fold(Vec4::ZERO, longer).normalize())
}
