//! Light from an image of everything around.

mod panorama;

use glam::Vec3;

use self::panorama::Panorama;
use super::{Color, Image, ImageForm, Mipmaps, Shared, TexelFormat, Usage, image::check_size};
use crate::{Result, error::ensure};

/// The finest level is at most this wide, and the roughest is this.
const WIDTHS: [usize; 2] = [2048, 32];
/// The levels that are convolved. In the finer ones, a texel is about as wide as the reflection's blur.
const BLURRED_LEVELS: usize = 3;
/// The most that a texel holds.
const BRIGHTEST: f32 = 65_000.0;

/// An image of everything around a scene, which lights it: see [`Frame::environment`](crate::Frame::environment).
///
/// It is a cheap handle. Making one blurs it for each roughness, which takes a fraction of a second.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Environment(pub(crate) Shared<EnvironmentData>);

pub(crate) struct EnvironmentData {
    /// Each level is blurred for half the roughness of the next.
    pub image: Image,
    pub level_count: usize,
    /// What a white matt surface gives back, as a sum over the terms of [`panorama::harmonics_at`].
    pub harmonics: [Vec3; 9],
    sun: Option<(Vec3, Color)>,
    horizon: Color,
}

impl Environment {
    /// Takes an equirectangular image in linear light, in rows from the top. Its middle is +X, with +Z to the right of that.
    pub fn new(size: [u32; 2], pixels: &[[f32; 3]]) -> Result<Self> {
        check_size(size)?;
        let ([width, height], count) = (size.map(|side| side as usize), pixels.len());
        ensure!(
            count == width * height,
            "environment",
            "{width}x{height} takes {} pixels, not {count}",
            width * height
        );
        let is_light = pixels.as_flattened().iter().all(|&value| (0.0..=1e30).contains(&value));
        ensure!(is_light, "environment", "a pixel is negative, or not finite");

        let finest = width.next_power_of_two().clamp(WIDTHS[1] << BLURRED_LEVELS, WIDTHS[0]);
        let mut sharp = vec![Panorama::resampled([width, height], pixels, finest)];
        let sun = sharp[0].take_sun().map(|(to_sun, light)| (-to_sun, color_of(light)));
        sharp[0].pixels.iter_mut().for_each(|pixel| *pixel = pixel.min(Vec3::splat(BRIGHTEST)));
        while let Some(coarser) = sharp.last().filter(|last| last.width > WIDTHS[1]).map(Panorama::halved) {
            sharp.push(coarser);
        }
        let level_count = sharp.len();
        let level = |(level, own): (usize, &Panorama)| match level_count - 1 - level {
            steps if steps < BLURRED_LEVELS => own.blurred(0.5f32.powi(steps as i32)).texels(),
            _ => own.texels(),
        };
        let levels: Vec<_> = sharp.iter().enumerate().map(level).collect();
        let size = [finest, finest / 2].map(|side| side as u32);
        let form = ImageForm::Baked([(Usage::Data, Mipmaps::new(TexelFormat::SharedExponent, size, &levels))].into());
        let small = &sharp[level_count - 2];
        let (image, harmonics, horizon) = (Image::in_form(size, form), small.harmonics(), color_of(small.horizon()));
        Ok(Self(Shared::new(EnvironmentData { image, level_count, harmonics, sun, horizon })))
    }

    /// The way that its sunlight travels, and its colour. A small bright spot is taken out of the image to be this, so
    /// that it can cast shadows. [`Lighting::from_environment`](crate::Lighting::from_environment) puts it back.
    pub fn sun(&self) -> Option<(Vec3, Color)> {
        self.0.sun
    }

    /// The mean light from just over the horizon, which suits fog.
    pub fn horizon(&self) -> Color {
        self.0.horizon
    }
}

fn color_of(light: Vec3) -> Color {
    Color::linear(light.x, light.y, light.z)
}
