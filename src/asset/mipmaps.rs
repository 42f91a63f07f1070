//! An image as a device samples it.

use std::sync::Arc;

use block_compression::{BC7Settings, CompressionVariant, decode::decompress_blocks_as_rgba8};
use serde::{Deserialize, Serialize};

/// What a material does with an image. Baked models hold these by number, so a new one goes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Usage {
    /// sRGB colour, whose alpha is ignored.
    Color,
    Blended,
    Cutout,
    /// Linear numbers.
    Data,
    Normal,
}

impl Usage {
    pub fn reads_alpha(self) -> bool {
        matches!(self, Self::Blended | Self::Cutout)
    }

    pub fn is_srgb(self) -> bool {
        !matches!(self, Self::Data | Self::Normal)
    }
}

/// The compressed formats that one device feature brings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BlockFamily {
    Bc,
    Astc,
    Etc2,
}

/// Baked models hold these by number, so a new one goes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum TexelFormat {
    Rgba,
    /// With no alpha.
    Bc1,
    Bc3,
    /// A unit normal's x and y.
    Bc5,
    Bc7,
    Astc,
    Etc2,
    /// Red, green and blue in nine bits each, with an exponent.
    SharedExponent,
}

impl TexelFormat {
    pub const BLOCK_SIDE: u32 = 4;
    pub const LARGEST_BLOCK_BYTES: usize = 16;

    pub fn family(self) -> Option<BlockFamily> {
        match self {
            Self::Rgba | Self::SharedExponent => None,
            Self::Bc1 | Self::Bc3 | Self::Bc5 | Self::Bc7 => Some(BlockFamily::Bc),
            Self::Astc => Some(BlockFamily::Astc),
            Self::Etc2 => Some(BlockFamily::Etc2),
        }
    }

    pub fn bytes(self, size: [u32; 2]) -> usize {
        let (side, bytes) = match self {
            Self::Rgba | Self::SharedExponent => (1, 4),
            Self::Bc1 => (Self::BLOCK_SIDE, 8),
            _ => (Self::BLOCK_SIDE, Self::LARGEST_BLOCK_BYTES),
        };
        size.map(|pixels| pixels.div_ceil(side) as usize).iter().product::<usize>() * bytes
    }

    /// For the BC family.
    pub fn codec(self, is_opaque: bool) -> Option<CompressionVariant> {
        match self {
            Self::Bc1 => Some(CompressionVariant::BC1),
            Self::Bc3 => Some(CompressionVariant::BC3),
            Self::Bc5 => Some(CompressionVariant::BC5),
            Self::Bc7 if is_opaque => Some(CompressionVariant::BC7(BC7Settings::opaque_ultra_fast())),
            Self::Bc7 => Some(CompressionVariant::BC7(BC7Settings::alpha_very_fast())),
            Self::Rgba | Self::SharedExponent | Self::Astc | Self::Etc2 => None,
        }
    }

    /// One level as RGBA. The format is that, or of the BC family.
    pub fn unpack(self, size: [u32; 2], bytes: &[u8]) -> Vec<u8> {
        let Some(codec) = self.codec(false) else { return bytes.to_vec() };
        let padded @ [width, height] = size.map(|side| side.next_multiple_of(Self::BLOCK_SIDE));
        let mut pixels = vec![0; Self::Rgba.bytes(padded)];
        decompress_blocks_as_rgba8(codec, width, height, bytes, &mut pixels);
        for [red, green, blue, alpha] in pixels.as_chunks_mut().0 {
            if self == Self::Bc5 {
                let [x, y] = [*red, *green].map(|byte| f32::from(byte) / 127.5 - 1.0);
                *blue = ((1.0 - x * x - y * y).max(0.0).sqrt() * 127.5 + 128.0) as u8;
            }
            if matches!(self, Self::Bc1 | Self::Bc5) {
                *alpha = u8::MAX;
            }
        }
        let rows = pixels.chunks_exact(4 * width as usize).take(size[1] as usize);
        rows.map(|row| &row[..4 * size[0] as usize]).collect::<Vec<_>>().concat()
    }
}

/// The levels of an image, from the full one down. A clone shares the bytes.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Mipmaps {
    pub format: TexelFormat,
    pub size: [u32; 2],
    pub count: u32,
    #[serde(with = "crate::binary::array")]
    pub bytes: Arc<Vec<u8>>,
}

impl Mipmaps {
    pub fn new(format: TexelFormat, size: [u32; 2], levels: &[impl std::borrow::Borrow<[u8]>]) -> Self {
        Self { format, size, count: levels.len() as u32, bytes: Arc::new(levels.concat()) }
    }

    /// The size of each level of a whole chain.
    pub fn sizes(size: [u32; 2]) -> impl Iterator<Item = [u32; 2]> + Clone {
        (0..=size[0].max(size[1]).ilog2()).map(move |level| size.map(|side| (side >> level).max(1)))
    }

    pub fn levels(&self) -> impl Iterator<Item = ([u32; 2], &[u8])> {
        let mut rest = &self.bytes[..];
        let sizes = Self::sizes(self.size).take(self.count as usize);
        sizes.map_while(move |size| Some((size, rest.split_off(..self.format.bytes(size))?)))
    }

    /// Whether ones that were read from a file have exactly the levels that they claim, for an image of this size.
    pub fn is_whole(&self, size: [u32; 2]) -> bool {
        let lengths = || self.levels().map(|(_, level)| level.len());
        self.size == size
            && self.count > 0
            && lengths().count() == self.count as usize
            && lengths().sum::<usize>() == self.bytes.len()
    }

    pub fn suits(&self, device: Option<BlockFamily>) -> bool {
        self.format.family().is_none_or(|family| Some(family) == device)
    }

    pub fn unpacked(&self) -> Self {
        let levels: Vec<_> = self.levels().map(|(size, level)| self.format.unpack(size, level)).collect();
        Self::new(TexelFormat::Rgba, self.size, &levels)
    }
}
