//! Ordinary mipmaps: each texel is the mean of those beneath it, in linear light.

use std::{ops::Range, sync::LazyLock};

use glam::Vec4;

use crate::asset::{Color, Mipmaps};

pub(super) static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| Color::hex(byte as u32).to_linear()[2]));
/// From 65,535ths of linear light.
pub(super) static SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (0..=u16::MAX).map(|step| Color::linear(f32::from(step) / 65_535.0, 0.0, 0.0).to_srgb8()[0]).collect()
});

/// The texels of a finer level that are beneath one of a coarser level, along one side.
pub(super) fn beneath(at: usize, finer: usize, coarser: usize) -> Range<usize> {
    if finer == 2 * coarser { 2 * at..2 * at + 2 } else { at * finer / coarser..(at + 1) * finer / coarser }
}

/// Every level but the full one.
pub(super) fn coarser_levels(size: [u32; 2], full: &[[u8; 4]], is_srgb: bool) -> Vec<Vec<[u8; 4]>> {
    let (linear, srgb) = (&*LINEAR, &*SRGB);
    let decode = |pixel: [u8; 4]| {
        let [red, green, blue] = [0, 1, 2].map(|channel| linear[usize::from(pixel[channel])] * 65_535.0);
        if is_srgb { Vec4::new(red, green, blue, pixel[3].into()) } else { pixel.map(f32::from).into() }
    };
    let encode = |mean: Vec4| {
        // Ties go to the even number, so that no level is brighter than the one before.
        let [red, green, blue, alpha] = (mean + 8_388_608.0).to_array().map(|shifted| shifted.to_bits() as u16);
        let [red, green, blue] =
            [red, green, blue].map(|step| if is_srgb { srgb[usize::from(step)] } else { step as u8 });
        [red, green, blue, alpha as u8]
    };
    let (mut levels, sizes) = (Vec::<Vec<_>>::new(), Mipmaps::sizes(size).map(|size| size.map(|side| side as usize)));
    for ([finer_width, finer_height], [width, height]) in sizes.clone().zip(sizes.skip(1)) {
        let (finer, mut level) = (levels.last().map_or(full, Vec::as_slice), Vec::with_capacity(width * height));
        for rows in (0..height).map(|y| beneath(y, finer_height, height)) {
            for columns in (0..width).map(|x| beneath(x, finer_width, width)) {
                let mut sum = Vec4::ZERO;
                for row in rows.clone() {
                    finer[row * finer_width..][columns.clone()].iter().for_each(|&pixel| sum += decode(pixel));
                }
                level.push(encode(sum / (rows.len() * columns.len()) as f32));
            }
        }
        levels.push(level);
    }
    levels
}
