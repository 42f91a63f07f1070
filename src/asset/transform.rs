use glam::{Affine3A, Mat3A, Quat, Vec3, Vec4};

use crate::{Result, error::ensure};

/// A scale, then a rotation, then a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Applied last.
    pub translation: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// Applied first. A negative product mirrors.
    pub scale: Vec3,
}

impl Transform {
    /// The transform that changes nothing.
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// A translation alone.
    pub const fn from_translation(translation: Vec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// The same transform as a matrix.
    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// Checks the numbers and makes the rotation exactly unit length, which files rarely do.
    pub(crate) fn validated(self) -> Result<Self> {
        ensure!(self.translation.is_finite(), "translation", "{} is not finite", self.translation);
        ensure!(self.scale.is_finite(), "scale", "{} is not finite", self.scale);
        ensure!(self.rotation.length().is_normal(), "rotation", "{} is not a rotation", self.rotation);
        Ok(Self { rotation: Quat::from_vec4(normalized(self.rotation.into())), ..self })
    }

    /// Splits a matrix, dropping any shear. A flattened axis keeps a scale of zero.
    #[cfg(feature = "gltf")]
    pub(crate) fn from_matrix(matrix: Affine3A) -> Self {
        let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec3::from);
        let mut axes = columns.map(Vec3::try_normalize);
        for axis in 0..3 {
            axes[axis] = axes[axis].or(match (axes[(axis + 1) % 3], axes[(axis + 2) % 3]) {
                (Some(next), Some(last)) => Some(next.cross(last)),
                (Some(other), None) | (None, Some(other)) => Some(other.any_orthonormal_vector()),
                (None, None) => Some(Vec3::AXES[axis]),
            });
        }
        let [x, y, z] = axes.map(Option::unwrap_or_default);
        let mirror = x.cross(y).dot(z).signum();
        Self {
            translation: matrix.translation.into(),
            rotation: Quat::from_rotation_axes(x * mirror, y, z).normalize(),
            scale: Vec3::from(columns.map(Vec3::length)) * Vec3::new(mirror, 1.0, 1.0),
        }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Transform> for Affine3A {
    fn from(transform: Transform) -> Self {
        transform.matrix()
    }
}

/// Within rounding. What is normalised already is left as it is, so that a stored model comes back bit for bit.
pub(super) fn is_one(value: f32) -> bool {
    (value - 1.0).abs() <= 1e-6
}

pub(super) fn normalized(rotation: Vec4) -> Vec4 {
    if is_one(rotation.length_squared()) { rotation } else { rotation.normalize() }
}

/// An upper bound on how much the matrix can lengthen a vector; exact when there is no shear.
pub(crate) fn largest_scale(matrix: &Mat3A) -> f32 {
    let gram = (matrix.transpose() * *matrix).abs();
    (gram.x_axis + gram.y_axis + gram.z_axis).max_element().sqrt()
}
