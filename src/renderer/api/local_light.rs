use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;

use crate::{Result, asset::Color, error::ensure, renderer::records};

/// A point or spot light, for [`Frame::local_lights`](super::Frame::local_lights). It casts no shadow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct LocalLight {
    position: Vec3,
    color: Color,
    range: f32,
    /// The direction, and the inner and outer angles from it.
    cone: Option<(Vec3, f32, f32)>,
}

impl LocalLight {
    /// `color` is what a white matt surface gives back when it faces the light from one unit away. That falls with the
    /// square of the distance, and fades to nothing at `range`.
    pub fn point(position: Vec3, color: Color, range: f32) -> Self {
        Self { position, color, range, cone: None }
    }

    /// Shines only around `direction`: fully up to the `inner` angle from it, and not at all past the `outer` one.
    pub fn spot(self, direction: Vec3, inner: f32, outer: f32) -> Self {
        Self { cone: Some((direction, inner, outer)), ..self }
    }

    pub(crate) fn record(&self) -> Result<records::LocalLight> {
        let Self { position, range, .. } = *self;
        ensure!(position.is_finite(), "position", "{position} is not finite");
        ensure!(range > 1e-15, "range", "{range} is not above zero");
        let (direction, inner, outer) = self.cone.unwrap_or((Vec3::Y, 0.0, FRAC_PI_2));
        ensure!(direction.length().is_normal(), "direction", "{direction} is not a direction");
        ensure!(
            0.0 <= inner && inner <= outer && outer <= PI,
            "angles",
            "{inner} and {outer} must rise from 0 to at most pi"
        );
        let scale = 1.0 / (inner.cos() - outer.cos()).max(1e-4);
        let (cone_scale, cone_offset) = if self.cone.is_some() { (scale, -outer.cos() * scale) } else { (0.0, 1.0) };
        Ok(records::LocalLight {
            position: position.into(),
            inverse_range_squared: range.powi(-2),
            color: self.color.validated("colour")?.vec4().truncate().into(),
            cone_scale,
            direction: direction.normalize().into(),
            cone_offset,
        })
    }
}
