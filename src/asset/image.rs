//! Images, which stay in the form that they came in.

use std::{borrow::Cow, collections::BTreeMap, sync::OnceLock};

use super::{BlockFamily, Mipmaps, Shared, TexelFormat, Usage};
use crate::{Result, error::ensure};

const MAX_SIDE: u32 = 16_384;

/// 8-bit RGBA pixels. The material slot that uses an image decides its colour space.
///
/// One that was read from a file keeps the file's bytes, and not its pixels.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Image(pub(crate) Shared<ImageData>);

pub(crate) struct ImageData {
    size: [u32; 2],
    pub form: ImageForm,
    /// Only once a caller has asked for them.
    decoded: OnceLock<Vec<u8>>,
}

pub(crate) enum ImageForm {
    Rgba(Vec<u8>),
    /// One that has been decoded once, and is sound.
    File(Vec<u8>, &'static ImageCodec),
    /// From a baked model. There is at least one, and each is RGBA or of the BC family.
    Baked(BTreeMap<Usage, Mipmaps>),
}

/// Reads image files.
pub(crate) struct ImageCodec {
    pub rgba: fn(&[u8]) -> Option<Vec<u8>>,
    /// The file's own compressed mipmaps, if it has any.
    pub mipmaps: fn(&[u8], BlockFamily) -> Option<Mipmaps>,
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
        let needed = TexelFormat::Rgba.bytes([width, height]);
        ensure!(rgba.len() == needed, "image", "{width}x{height} takes {needed} bytes, not {}", rgba.len());
        Ok(Self::in_form([width, height], ImageForm::Rgba(rgba)))
    }

    pub(super) fn in_form(size: [u32; 2], form: ImageForm) -> Self {
        Self(Shared::new(ImageData { size, form, decoded: OnceLock::new() }))
    }

    /// Width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.0.size
    }

    /// The pixels. An image from a file is decoded on the first call, and then keeps both forms.
    pub fn rgba(&self) -> &[u8] {
        match &self.0.form {
            ImageForm::Rgba(pixels) => pixels,
            _ => self.0.decoded.get_or_init(|| self.pixels().into_owned()),
        }
    }

    /// The pixels, which it does not keep.
    pub(crate) fn pixels(&self) -> Cow<'_, [u8]> {
        let decoded = match (&self.0.form, self.0.decoded.get()) {
            (ImageForm::Rgba(pixels), _) | (_, Some(pixels)) => return pixels.into(),
            (ImageForm::File(bytes, codec), None) => (codec.rgba)(bytes),
            (ImageForm::Baked(all), None) => {
                all.values().next().and_then(|first| Some(first.format.unpack(first.size, first.levels().next()?.1)))
            }
        };
        let length = TexelFormat::Rgba.bytes(self.size());
        decoded.filter(|pixels| pixels.len() == length).unwrap_or_else(|| vec![0; length]).into()
    }
}
