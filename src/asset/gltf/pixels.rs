//! Decodes image files. The bytes decide the format, whatever the name or the MIME type says.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

use super::{container, guard::guarded, ktx2, messages::one_line};
use crate::{
    Error, Result,
    asset::{Image, ImageCodec, ImageForm, image::check_size, loading::Budget},
    error::ensure,
};

const ELEMENT: &str = "image data";
/// What a decoder may hold besides the file and the pixels. A PNG colour profile could inflate a thousandfold.
const WORKING_BYTES: u64 = 1 << 20;

/// Counts what decoding will take from the header alone, and returns the image's size.
pub(super) fn reserve(bytes: &[u8], budget: &Budget<'_>) -> Result<[u32; 2]> {
    // Many images can share one long run of bytes, and each is read through.
    budget.reserve(bytes.len() as u64, 1)?;
    let (size, pixel_bytes) = if bytes.starts_with(ktx2::MAGIC) {
        let header = ktx2::Header::read(bytes)?;
        budget.reserve(header.working_bytes, 1)?;
        (header.size, 4)
    } else {
        guarded(ELEMENT, || {
            let decoder = decoder(bytes)?;
            Ok((decoder.dimensions().into(), decoder.color_type().bytes_per_pixel().max(4)))
        })?
    };
    check_size(size)?;
    let pixels = u64::from(size[0]) * u64::from(size[1]);
    budget.reserve(pixels.max(largest_lossy_frame(bytes)), pixel_bytes.into())?;
    Ok(size)
}

/// A lossy WebP frame has a size of its own, and is decoded before that is compared with the canvas.
fn largest_lossy_frame(bytes: &[u8]) -> u64 {
    let webp = if bytes.starts_with(b"RIFF") { bytes } else { &[] };
    let chunks = webp.windows(18).filter(|chunk| chunk.starts_with(b"VP8 "));
    let side = |chunk: &[u8], at: usize| u64::from(u16::from_le_bytes([chunk[at], chunk[at + 1]]) & 0x3fff);
    chunks.map(|chunk| side(chunk, 14) * side(chunk, 16)).max().unwrap_or(0)
}

pub(super) static CODEC: ImageCodec = ImageCodec {
    rgba: |bytes| {
        if bytes.starts_with(ktx2::MAGIC) { ktx2::rgba(bytes) } else { Some(read(bytes).ok()?.into_rgba8().into_raw()) }
    },
    mipmaps: |bytes, family| ktx2::mipmaps(Some(bytes).filter(|bytes| bytes.starts_with(ktx2::MAGIC))?, family),
};

/// Takes bytes that [`reserve`] has passed. It decodes them only so that damage shows now, and not while drawing.
pub(super) fn decode(bytes: &[u8]) -> Result<Image> {
    let is_ktx2 = bytes.starts_with(ktx2::MAGIC);
    let size =
        if is_ktx2 { ktx2::check(bytes)? } else { read(bytes).map(|pixels| [pixels.width(), pixels.height()])? };
    check_size(size)?;
    Ok(Image::in_form(size, ImageForm::File(bytes.to_vec(), &CODEC)))
}

impl Image {
    /// From 0 to 1, with all of a 16-bit file's precision.
    #[cfg(feature = "files")]
    pub(crate) fn red_channel(&self) -> Vec<f32> {
        let deep = if let ImageForm::File(bytes, _) = &self.0.form { read(bytes).ok() } else { None };
        match deep {
            Some(image) => image.into_rgb16().pixels().map(|pixel| f32::from(pixel[0]) / 65_535.0).collect(),
            None => self.pixels().iter().step_by(4).map(|&red| f32::from(red) / 255.0).collect(),
        }
    }
}

fn read(bytes: &[u8]) -> Result<DynamicImage> {
    guarded(ELEMENT, || DynamicImage::from_decoder(decoder(bytes)?).map_err(damaged))
}

pub(super) fn decode_within(bytes: &[u8], budget: &Budget<'_>) -> Result<Image> {
    reserve(bytes, budget)?;
    decode(bytes)
}

fn decoder(bytes: &[u8]) -> Result<impl ImageDecoder> {
    container::refuse_impostor(bytes, ELEMENT)?;
    let unknown = |_| Error::invalid(ELEMENT, "it is not PNG, JPEG, WebP or KTX2; convert it to one of them");
    let format = image::guess_format(bytes).map_err(unknown)?;
    let is_supported = matches!(format, ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP);
    ensure!(is_supported, ELEMENT, "it is {}; convert it to PNG, JPEG, WebP or KTX2", format.to_mime_type());
    let (mut reader, mut limits) = (ImageReader::with_format(Cursor::new(bytes), format), Limits::no_limits());
    limits.max_alloc = Some(WORKING_BYTES + 4 * bytes.len() as u64);
    reader.limits(limits);
    reader.into_decoder().map_err(damaged)
}

fn damaged(cause: image::ImageError) -> Error {
    Error::invalid(ELEMENT, one_line(cause))
}
