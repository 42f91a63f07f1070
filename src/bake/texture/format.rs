//! Chooses the format of each image on the device.

use glam::Vec3;

use super::blocks;
use crate::asset::{TexelFormat, Usage};

/// An image with no more pixels than this gains little by compression, and each of its texels is large on screen.
const SMALL_PIXELS: usize = 512 * 512;
/// Up to this size, an image whose pixels mostly repeat a neighbour is a palette, where one texel colours a whole part.
const LARGEST_PALETTE_PIXELS: usize = 1024 * 1024;
const PALETTE_REPEATS: f32 = 0.9;
/// The root mean square error, in 255ths, that a small format may have.
const MOST_ERROR: f32 = 8.0;
/// The level in which a normal map's bumps are measured, and how much they may shorten its normals on average.
const BUMP_LEVEL: usize = 4;
const FAINT_BUMPS: f32 = 0.01;

/// How images of more than 512x512 pixels are held on a device that has the BC formats. Small images, palettes and
/// KTX2 files stay as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Compression {
    /// Exactly, at four bytes a pixel.
    None,
    /// BC1 at half a byte a pixel, or at one byte BC3 with alpha and BC5 for normals. An image that those would harm
    /// gets BC7.
    #[default]
    Small,
    /// BC7 at one byte a pixel, with less than half the error. It takes four times as long to bake, and a software
    /// driver is slow to read it.
    Fine,
}

impl Compression {
    pub(super) fn format_for(
        self,
        size: [u32; 2],
        levels: &[&[[u8; 4]]],
        usage: Usage,
        is_opaque: bool,
    ) -> TexelFormat {
        let full = levels[0];
        let small = if is_opaque { TexelFormat::Bc1 } else { TexelFormat::Bc3 };
        match self {
            _ if self == Self::None || full.len() <= SMALL_PIXELS || is_palette(size, full) => TexelFormat::Rgba,
            // The length of a mean normal adds to the roughness, and two channels cannot hold it.
            Self::Small if usage == Usage::Normal && has_faint_bumps(levels[BUMP_LEVEL]) => TexelFormat::Bc5,
            Self::Small if usage != Usage::Normal && sampled_error(small, size, full) <= MOST_ERROR => small,
            _ => TexelFormat::Bc7,
        }
    }
}

fn is_palette([width, _]: [u32; 2], pixels: &[[u8; 4]]) -> bool {
    let repeats = |&at: &usize| pixels[at] == pixels[at - 1] || pixels[at] == pixels[at - width as usize];
    pixels.len() <= LARGEST_PALETTE_PIXELS
        && (width as usize..pixels.len()).filter(repeats).count() as f32 > PALETTE_REPEATS * pixels.len() as f32
}

fn has_faint_bumps(pixels: &[[u8; 4]]) -> bool {
    let shortening =
        |&[x, y, z, _]: &[u8; 4]| (1.0 - (Vec3::from([x, y, z].map(f32::from)) / 127.5 - 1.0).length()).max(0.0);
    pixels.iter().map(shortening).sum::<f32>() <= FAINT_BUMPS * pixels.len() as f32
}

/// Over one row of blocks in 16.
fn sampled_error(format: TexelFormat, [width, _]: [u32; 2], pixels: &[[u8; 4]]) -> f32 {
    let rows = pixels.chunks((width * TexelFormat::BLOCK_SIDE) as usize).step_by(16);
    let sample = rows.collect::<Vec<_>>().concat();
    let size = [width, sample.len() as u32 / width];
    let unpacked = format.unpack(size, &blocks::compress_strip(format, width, &sample, true));
    let squares = sample.as_flattened().iter().zip(unpacked).map(|(a, b)| u64::from(a.abs_diff(b)).pow(2));
    (squares.sum::<u64>() as f32 / (3 * sample.len()) as f32).sqrt()
}
