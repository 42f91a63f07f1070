//! Compresses mipmaps into the BC formats.

use std::sync::LazyLock;

use block_compression::encode::compress_rgba8;

use crate::{
    asset::{Mipmaps, TexelFormat},
    parallel,
};

const SIDE: usize = TexelFormat::BLOCK_SIDE as usize;
const ROWS_IN_STRIP: usize = 32 * SIDE;
/// A block whose channels each span no more than this is taken for one colour.
const FLAT_SPAN: u8 = 2;

pub(super) fn compress(
    format: TexelFormat,
    size: [u32; 2],
    levels: &[&[[u8; 4]]],
    is_opaque: bool,
    threads: usize,
) -> Mipmaps {
    let sized = Mipmaps::sizes(size).zip(levels);
    let strips = sized
        .flat_map(|([width, _], level)| level.chunks(width as usize * ROWS_IN_STRIP).map(move |strip| (width, strip)));
    let blocks = parallel::map(threads, &Vec::from_iter(strips), |&(width, strip)| {
        compress_strip(format, width, strip, is_opaque)
    });
    Mipmaps { format, size, count: levels.len() as u32, bytes: blocks.concat().into() }
}

pub(super) fn compress_strip(format: TexelFormat, width: u32, pixels: &[[u8; 4]], is_opaque: bool) -> Vec<u8> {
    let (width, height) = (width as usize, pixels.len() / width as usize);
    let [columns, rows] = [width, height].map(|side| side.next_multiple_of(SIDE));
    let mut padded = Vec::with_capacity(columns * rows);
    for row in (0..rows).map(|y| &pixels[y.min(height - 1) * width..][..width]) {
        padded.extend_from_slice(row);
        padded.resize(padded.len() + columns - width, row[width - 1]);
    }
    let (codec, size) = (format.codec(is_opaque).expect("only BC formats are made"), [columns as u32, rows as u32]);
    let mut blocks = vec![0; format.bytes(size)];
    compress_rgba8(codec, padded.as_flattened(), &mut blocks, size[0], size[1], 4 * size[0]);
    if matches!(format, TexelFormat::Bc1 | TexelFormat::Bc3) {
        for (number, block) in blocks.chunks_exact_mut(format.bytes([1, 1])).enumerate() {
            let first = (number / (columns / SIDE) * columns + number % (columns / SIDE)) * SIDE;
            let texels = std::array::from_fn(|at| padded[first + at / SIDE * columns + at % SIDE]);
            if let (Some(better), Some(colors)) = (flat_colors(&texels), block.last_chunk_mut()) {
                *colors = better;
            }
        }
    }
    blocks
}

/// The encoder rounds a flat block to 16 bits, which tints a cartoon's skin. A third of the way between two such
/// colours is much nearer.
fn flat_colors(texels: &[[u8; 4]; SIDE * SIDE]) -> Option<[u8; 8]> {
    static ENDS: LazyLock<[[[u16; 2]; 256]; 2]> =
        LazyLock::new(|| [5, 6].map(|bits| std::array::from_fn(|value| ends_for(value, bits))));
    let [mut near, mut far] = [0u16; 2];
    for (channel, shift) in [11, 5, 0].into_iter().enumerate() {
        let values = texels.map(|texel| texel[channel]);
        (values.iter().max()? - values.iter().min()? <= FLAT_SPAN).then_some(())?;
        let mean = (values.iter().map(|&value| usize::from(value)).sum::<usize>() + texels.len() / 2) / texels.len();
        let ends = ENDS[channel % 2][mean];
        (near, far) = (near | ends[0] << shift, far | ends[1] << shift);
    }
    // The greater colour goes first, or the block would have three colours and not four.
    let indices = if near >= far { 0xaaaa } else { 0xffff };
    Some(bytemuck::cast([near.max(far), near.min(far), indices, indices]))
}

fn ends_for(value: usize, bits: u32) -> [u16; 2] {
    let widened = |end: u16| i32::from(end << (8 - bits) | end >> (2 * bits - 8));
    // Devices interpolate a little differently, so ends that are close together are safer.
    let cost = |&[near, far]: &[u16; 2]| {
        10 * (2 * widened(near) + widened(far) - 3 * value as i32).abs() + (widened(near) - widened(far)).abs()
    };
    let around = |middle: u16| middle.saturating_sub(3)..(middle + 4).min(1 << bits);
    let nearest = (value >> (8 - bits)) as u16;
    around(nearest).flat_map(|near| around(nearest).map(move |far| [near, far])).min_by_key(cost).unwrap_or_default()
}
