use std::panic::RefUnwindSafe;

use glam::Affine2;

use super::Shared;
use crate::{Result, error::ensure};

const MAX_SIDE: u32 = 16_384;

/// 8-bit RGBA pixels. The material slot that uses an image decides its colour space.
///
/// One from a KTX2 file stays block-compressed, on the device too where it has BC7, ASTC or ETC2.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Image(pub(crate) Shared<ImageData>);

pub(crate) struct ImageData {
    size: [u32; 2],
    pixels: Box<dyn Pixels>,
}

/// How an image is stored.
pub(crate) trait Pixels: Send + Sync + RefUnwindSafe {
    fn rgba(&self) -> &[u8];

    /// How many mipmap levels [`blocks`](Self::blocks) has: none, unless the image is block-compressed.
    fn block_levels(&self) -> u32 {
        0
    }

    /// Gives [`BlockFormat::level_bytes`] bytes.
    fn blocks(&self, _format: BlockFormat, _level: u32) -> Vec<u8> {
        Vec::new()
    }
}

impl Pixels for Vec<u8> {
    fn rgba(&self) -> &[u8] {
        self
    }
}

/// A format that a device samples directly. Each takes 16 bytes for 4x4 pixels with alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockFormat {
    Bc7,
    Astc,
    Etc2,
}

impl BlockFormat {
    pub const BLOCK_BYTES: usize = 16;

    pub fn level_bytes(size: [u32; 2], level: u32) -> usize {
        let [columns, rows] = size.map(|side| (side >> level).max(1).div_ceil(4) as usize);
        columns * rows * Self::BLOCK_BYTES
    }
}

pub(super) fn check_size([width, height]: [u32; 2]) -> Result<()> {
    let fits = [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side));
    ensure!(fits, "image", "it is {width}x{height}; each side must be from 1 to {MAX_SIDE}");
    Ok(())
}

impl Image {
    /// Takes rows from top to bottom, four bytes a pixel. Each side is from 1 to 16,384 pixels.
    pub fn new([width, height]: [u32; 2], rgba: Vec<u8>) -> Result<Self> {
        check_size([width, height])?;
        let needed = width as usize * height as usize * 4;
        ensure!(rgba.len() == needed, "image", "{width}x{height} takes {needed} bytes, not {}", rgba.len());
        Ok(Self::from_pixels([width, height], rgba))
    }

    pub(super) fn from_pixels(size: [u32; 2], pixels: impl Pixels + 'static) -> Self {
        Self(Shared::new(ImageData { size, pixels: Box::new(pixels) }))
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.0.size
    }

    /// The pixels. A block-compressed image is unpacked on the first call, and keeps both forms.
    pub fn rgba(&self) -> &[u8] {
        self.0.pixels.rgba()
    }

    pub(crate) fn pixels(&self) -> &dyn Pixels {
        &*self.0.pixels
    }
}

/// How texels are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The closest one.
    Nearest,
    /// A weighted mean of the neighbours.
    #[default]
    Linear,
}

/// What lies outside the 0 to 1 range of a texture coordinate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// The image again, flipped each time.
    Mirror,
    /// The image's edge.
    Clamp,
}

/// How an image is read. The default is trilinear and repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// The filter when a texel is larger than a pixel.
    pub magnify: Filter,
    /// The filter when a texel is smaller than a pixel.
    pub minify: Filter,
    /// The filter between mipmaps, or `None` to use the full image only.
    pub mipmap: Option<Filter>,
    /// Wrapping along U, then V.
    pub wrap: [Wrap; 2],
}

impl Default for Sampler {
    fn default() -> Self {
        Self { magnify: Filter::Linear, minify: Filter::Linear, mipmap: Some(Filter::Linear), wrap: [Wrap::Repeat; 2] }
    }
}

/// One of a mesh's two sets of texture coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UvSet {
    /// `TEXCOORD_0`.
    #[default]
    First,
    /// `TEXCOORD_1`.
    Second,
}

/// An image, and how it lies on a mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub(crate) image: Image,
    pub(crate) sampler: Sampler,
    pub(crate) uv_set: UvSet,
    pub(crate) transform: Affine2,
}

impl Texture {
    /// The image on the first UV set, with the default sampler.
    pub fn new(image: &Image) -> Self {
        Self { image: image.clone(), sampler: Sampler::default(), uv_set: UvSet::First, transform: Affine2::IDENTITY }
    }

    /// Sets the filters and wrapping.
    #[must_use]
    pub fn with_sampler(self, sampler: Sampler) -> Self {
        Self { sampler, ..self }
    }

    /// Chooses the texture coordinates.
    #[must_use]
    pub fn with_uv_set(self, uv_set: UvSet) -> Self {
        Self { uv_set, ..self }
    }

    /// Transforms the texture coordinates before the lookup.
    #[must_use]
    pub fn with_transform(self, transform: Affine2) -> Self {
        Self { transform, ..self }
    }

    /// The pixels that it shows.
    pub fn image(&self) -> &Image {
        &self.image
    }
}
