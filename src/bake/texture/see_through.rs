//! Mipmaps of images that can be seen through. Plain means would mix in the colour of what is not there, and would
//! thin hair and nets until nothing passes the cutoff.

use glam::{Vec3, Vec4};

use super::means::{LINEAR, SRGB, beneath};
use crate::asset::Usage;

struct Level {
    size: [usize; 2],
    /// Linear colour times alpha, and alpha.
    means: Vec<Vec4>,
    /// The alpha that is stored.
    alphas: Vec<u8>,
}

/// The sRGB pixels of every level, from the full image down to one.
pub(super) fn levels(size: [u32; 2], pixels: &[[u8; 4]], usage: Usage) -> Vec<Vec<[u8; 4]>> {
    let (size, linear) = (size.map(|side| side as usize), &*LINEAR);
    let mut levels: Vec<Level> = Vec::new();
    for _ in 0..size[0].max(size[1]).ilog2() {
        levels.push(match levels.last() {
            Some(finer) => Level::halved(finer.size, usage, |at| (finer.means[at], finer.alphas[at])),
            None => Level::halved(size, usage, |at| {
                let [red, green, blue, alpha] = pixels[at];
                let color = Vec3::from([red, green, blue].map(|byte| linear[usize::from(byte)]));
                (color.extend(1.0) * (f32::from(alpha) / 255.0), alpha)
            }),
        });
    }
    let mut encoded: Vec<Vec<[u8; 4]>> =
        [pixels.to_vec()].into_iter().chain(levels.iter().map(Level::encoded)).collect();
    // Filtering reads the colour of an empty texel too, so that becomes the colour of what is near it.
    for (index, coarser) in levels.iter().enumerate().rev() {
        let (finer, lenders) = encoded.split_at_mut(index + 1);
        let own = index.checked_sub(1).map(|own| &levels[own]);
        let [width, height] = own.map_or(size, |own| own.size);
        for (at, pixel) in finer[index].iter_mut().enumerate() {
            if own.map_or(pixel[3] == 0, |own| own.means[at].w == 0.0) {
                let [x, y] = [at % width * coarser.size[0] / width, at / width * coarser.size[1] / height];
                pixel[..3].copy_from_slice(&lenders[0][y * coarser.size[0] + x][..3]);
            }
        }
    }
    encoded
}

impl Level {
    /// `texel` gives a mean and a stored alpha of the finer level.
    fn halved(finer: [usize; 2], usage: Usage, texel: impl Fn(usize) -> (Vec4, u8)) -> Self {
        let size = finer.map(|side| (side / 2).max(1));
        let span = |axis: usize, at: usize| beneath(at, finer[axis], size[axis]);
        let mut alphas = Vec::new();
        let merged = |(x, y): (usize, usize)| {
            let mut sum = Vec4::ZERO;
            alphas.clear();
            for (mean, alpha) in span(1, y).flat_map(|row| span(0, x).map(move |at| row * finer[0] + at)).map(&texel) {
                sum += mean;
                alphas.push(alpha);
            }
            let mean = sum / alphas.len() as f32;
            if usage == Usage::Blended {
                return (mean, (mean.w * 255.0).round() as u8);
            }
            // Taking each rank equally often keeps the share of texels above any cutoff, and spreads them evenly.
            alphas.sort_unstable();
            (mean, alphas[evenly_spread(x + size[0], y, alphas.len())])
        };
        let (means, alphas) = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x, y))).map(merged).unzip();
        Self { size, means, alphas }
    }

    fn encoded(&self) -> Vec<[u8; 4]> {
        let srgb = &*SRGB;
        let encode = |(mean, &alpha): (&Vec4, &u8)| {
            let steps = mean.truncate() / mean.w * 65_535.0 + 0.5;
            let [red, green, blue] = steps.to_array().map(|step| srgb[usize::from(step as u16)]);
            [red, green, blue, alpha]
        };
        self.means.iter().zip(&self.alphas).map(encode).collect()
    }
}

/// A number below `count` for a place, from Martin Roberts's R2 sequence.
fn evenly_spread(x: usize, y: usize, count: usize) -> usize {
    let share = (x as u32).wrapping_mul(0xc13f_a9a9).wrapping_add((y as u32).wrapping_mul(0x91e1_0da5));
    ((u64::from(share) * count as u64) >> 32) as usize
}
