//! Sums over an equirectangular image.

use std::f32::consts::{PI, TAU};

use glam::{DVec3, Vec2, Vec3};

/// A sun is this many times as bright as the mean, and lies within an angle of this cosine from its brightest pixel.
const SUN_CONTRAST: f32 = 30.0;
const SUN_COSINE: f32 = 0.99;
/// A reflection is cut off at this many times its roughness squared, in radians.
const LOBE_REACH: f32 = 6.0;

/// It is half as high as it is wide.
pub(super) struct Panorama {
    pub width: usize,
    pub pixels: Vec<Vec3>,
}

/// The real spherical harmonics of the first three bands, but for their factors. `shaders/light/ambient.glsl` has the same.
pub(super) fn harmonics_at(Vec3 { x, y, z }: Vec3) -> [f32; 9] {
    [1.0, x, y, z, x * y, y * z, z * x, x * x - z * z, 3.0 * y * y - 1.0]
}

impl Panorama {
    /// Each pixel is the mean of those that it covers.
    pub fn resampled([columns, rows]: [usize; 2], source: &[[f32; 3]], width: usize) -> Self {
        let span = |at: usize, own: usize, theirs: usize| {
            at * theirs / own..((at + 1) * theirs / own).max(at * theirs / own + 1)
        };
        let mean = |index: usize| {
            let (across, down) = (span(index % width, width, columns), span(index / width, width / 2, rows));
            let covered = down.clone().flat_map(|row| &source[row * columns..][across.clone()]);
            covered.map(|&pixel| Vec3::from(pixel) / (across.len() * down.len()) as f32).sum()
        };
        Self { width, pixels: (0..width * width / 2).map(mean).collect() }
    }

    pub fn halved(&self) -> Self {
        Self::resampled([self.width, self.width / 2], bytemuck::cast_slice(&self.pixels), self.width / 2)
    }

    /// Each pixel's direction and solid angle.
    fn places(&self) -> impl Iterator<Item = (Vec3, f32)> + use<> {
        let (width, step) = (self.width, TAU / self.width as f32);
        let around: Vec<_> = (0..width).map(|column| Vec2::from_angle((column as f32 + 0.5) * step - PI)).collect();
        (0..width / 2).flat_map(move |row| {
            let (sine, cosine) = ((row as f32 + 0.5) * step).sin_cos();
            around
                .clone()
                .into_iter()
                .map(move |way| (Vec3::new(way.x * sine, cosine, way.y * sine), sine * step * step))
        })
    }

    /// Returns the way to it, and what a white matt surface that faced it would give back.
    pub fn take_sun(&mut self) -> Option<(Vec3, Vec3)> {
        let pixels = || self.places().zip(&self.pixels);
        let total: f64 = pixels().map(|((_, area), pixel)| f64::from(area * pixel.max_element())).sum();
        let limit = SUN_CONTRAST * total as f32 / (4.0 * PI);
        let ((middle, _), _) = pixels().max_by(|a, b| a.1.max_element().total_cmp(&b.1.max_element()))?;
        let (mut light, mut way) = (Vec3::ZERO, DVec3::ZERO);
        for ((direction, area), pixel) in self.places().zip(&mut self.pixels) {
            if pixel.max_element() > limit && direction.dot(middle) > SUN_COSINE {
                let taken = *pixel * (1.0 - limit / pixel.max_element());
                *pixel -= taken;
                (light, way) = (light + taken * area, way + (direction * taken.max_element() * area).as_dvec3());
            }
        }
        Some((way.try_normalize()?.as_vec3(), light / PI))
    }

    /// As a GGX surface mirrors it, seen straight on. After Karis, "Real Shading in Unreal Engine 4" (2013).
    pub fn blurred(&self, roughness: f32) -> Self {
        let (places, alpha): (Vec<_>, _) = (self.places().collect(), roughness * roughness);
        let reach = (LOBE_REACH * alpha).min(PI / 2.0);
        let (rows, least) = ((reach / TAU * self.width as f32) as usize + 1, reach.cos().max(0.0));
        let blur = |(index, &(middle, _)): (usize, &(Vec3, f32))| {
            let row = index / self.width;
            let near = row.saturating_sub(rows) * self.width..((row + rows + 1) * self.width).min(places.len());
            let (mut sum, mut total) = (Vec3::ZERO, 0.0);
            for (&(direction, area), &pixel) in places[near.clone()].iter().zip(&self.pixels[near]) {
                let cosine = direction.dot(middle);
                if cosine > least {
                    let spread = 1.0 + (1.0 + cosine) / 2.0 * (alpha * alpha - 1.0);
                    let weight = cosine * area / (spread * spread);
                    (sum, total) = (sum + pixel * weight, total + weight);
                }
            }
            sum / total
        };
        Self { width: self.width, pixels: places.iter().enumerate().map(blur).collect() }
    }

    /// After Ramamoorthi and Hanrahan, "An Efficient Representation for Irradiance Environment Maps" (2001).
    pub fn harmonics(&self) -> [Vec3; 9] {
        // Each term's squared factor times 4π, and how much of its band a matt surface keeps.
        const FACTORS: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.9375, 0.3125];
        let mut sums = [Vec3::ZERO; 9];
        for ((direction, area), &pixel) in self.places().zip(&self.pixels) {
            for ((sum, term), factor) in sums.iter_mut().zip(harmonics_at(direction)).zip(FACTORS) {
                *sum += pixel * (term * factor * area / (4.0 * PI));
            }
        }
        sums
    }

    pub fn horizon(&self) -> Vec3 {
        self.pixels[(self.width / 4 - 1) * self.width..][..self.width].iter().sum::<Vec3>() / self.width as f32
    }

    /// In `VK_FORMAT_E5B9G9R9_UFLOAT_PACK32`.
    pub fn texels(&self) -> Vec<u8> {
        let pack = |pixel: &Vec3| {
            // The margin keeps the brightest from rounding up to a tenth bit.
            let exponent = (((pixel.max_element() * 1.002).to_bits() >> 23) as i32 - 111).clamp(0, 31);
            let steps = *pixel * f32::from_bits(((151 - exponent) as u32) << 23) + 0.5;
            let [red, green, blue] = steps.to_array().map(|steps| steps as u32);
            (red | green << 9 | blue << 18 | (exponent as u32) << 27).to_le_bytes()
        };
        self.pixels.iter().flat_map(pack).collect()
    }
}
