use glam::Vec4;

use crate::{Result, error::ensure};

/// A colour with alpha, held in linear light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color([f32; 4]);

impl Color {
    /// Opaque white, which changes nothing when it multiplies.
    pub const WHITE: Self = Self::linear(1.0, 1.0, 1.0);
    /// Opaque black.
    pub const BLACK: Self = Self::linear(0.0, 0.0, 0.0);

    /// An opaque colour from linear light, as glTF factors are. Values above 1 are allowed.
    pub const fn linear(red: f32, green: f32, blue: f32) -> Self {
        Self([red, green, blue, 1.0])
    }

    /// An opaque colour from sRGB values between 0 and 1, as a colour picker shows them.
    pub fn srgb(red: f32, green: f32, blue: f32) -> Self {
        Self::linear(decode_srgb(red), decode_srgb(green), decode_srgb(blue))
    }

    /// An opaque colour from sRGB written as `0xrrggbb`. The top byte is ignored: for alpha, see
    /// [`with_alpha`](Self::with_alpha).
    pub fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes().map(|byte| f32::from(byte) / 255.0);
        Self::srgb(red, green, blue)
    }

    /// The same colour with another alpha.
    #[must_use]
    pub const fn with_alpha(self, alpha: f32) -> Self {
        Self([self.0[0], self.0[1], self.0[2], alpha])
    }

    /// Red, green, blue and alpha in linear light.
    pub const fn to_linear(self) -> [f32; 4] {
        self.0
    }

    /// Red, green and blue in 8-bit sRGB, then alpha.
    pub fn to_srgb8(self) -> [u8; 4] {
        let [red, green, blue, alpha] = self.0;
        [encode_srgb(red), encode_srgb(green), encode_srgb(blue), alpha].map(|value| (value * 255.0).round() as u8)
    }

    pub(crate) fn from_linear(channels: [f32; 4]) -> Self {
        Self(channels)
    }

    pub(crate) fn vec4(self) -> Vec4 {
        self.0.into()
    }

    pub(crate) fn validated(self, element: &str) -> Result<Self> {
        let usable = self.0.iter().all(|value| value.is_finite() && *value >= 0.0);
        ensure!(usable, element, "{:?} must be finite and not negative", self.0);
        Ok(self)
    }
}

impl std::ops::Mul for Color {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self((self.vec4() * other.vec4()).into())
    }
}

fn decode_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

fn encode_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}
