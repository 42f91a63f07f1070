//! Decodes image files. The bytes decide the format, whatever the name or the MIME type says.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::{
    budget::Budget,
    container, guarded,
    ktx2::{self, Ktx2},
};
use crate::{
    Error, Result,
    asset::{Image, texture::check_size},
    error::ensure,
};

const ELEMENT: &str = "image data";

/// Counts what decoding will take from the header alone, and returns the image's size.
pub(super) fn reserve(bytes: &[u8], budget: &Budget<'_>) -> Result<[u32; 2]> {
    // Many images can share one long run of bytes, and each is read through.
    budget.reserve(bytes.len() as u64, 1)?;
    let (size, pixel_bytes) = if bytes.starts_with(ktx2::MAGIC) {
        let header = ktx2::Header::read(bytes)?;
        budget.reserve(header.window_bytes, 1)?;
        (header.size, 4)
    } else {
        guarded(ELEMENT, || {
            let decoder = decoder(bytes)?;
            Ok((decoder.dimensions().into(), decoder.color_type().bytes_per_pixel().max(4)))
        })?
    };
    check_size(size)?;
    budget.reserve(u64::from(size[0]) * u64::from(size[1]), pixel_bytes.into())?;
    Ok(size)
}

/// Takes bytes that [`reserve`] has passed.
pub(super) fn decode(bytes: &[u8]) -> Result<Image> {
    if bytes.starts_with(ktx2::MAGIC) {
        return Ktx2::new(bytes).map(Image::from_ktx2);
    }
    let pixels = guarded(ELEMENT, || DynamicImage::from_decoder(decoder(bytes)?).map_err(damaged))?.into_rgba8();
    Image::new(pixels.width(), pixels.height(), pixels.into_raw())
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
    ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged)
}

fn damaged(cause: image::ImageError) -> Error {
    Error::invalid(ELEMENT, cause.to_string().replace(char::is_control, " ").trim_end())
}
