//! Reads an environment from a Radiance `.hdr` file.

use std::path::Path;

use image::{DynamicImage, ImageDecoder, codecs::hdr::HdrDecoder};

use super::{guard::guarded, messages::one_line};
use crate::{
    Error, Result,
    asset::{
        Environment, LoadOptions,
        image::check_size,
        loading::{Budget, Files},
    },
    error::ensure,
};

const ELEMENT: &str = "environment";

impl Environment {
    /// Reads an equirectangular Radiance `.hdr` file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &LoadOptions::default())
    }

    /// As [`load`](Self::load), with other limits or confined to a folder.
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        Files::with(path.as_ref(), options, |bytes, _, budget| decode(bytes, budget))
    }
}

fn decode(bytes: &[u8], budget: &Budget<'_>) -> Result<Environment> {
    ensure!(bytes.starts_with(b"#?"), ELEMENT, "it is not a Radiance .hdr file; convert it to one");
    let damaged = |cause: image::ImageError| Error::invalid(ELEMENT, one_line(cause));
    let pixels = guarded(ELEMENT, || {
        // Exporters write other first lines than `#?RADIANCE`, which only this way of reading takes.
        let decoder = HdrDecoder::new_nonstrict(bytes).map_err(damaged)?;
        let (width, height) = decoder.dimensions();
        check_size([width, height])?;
        budget.reserve(u64::from(width) * u64::from(height), size_of::<[f32; 3]>() as _)?;
        Ok(DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgb32f())
    })?;
    Environment::new(pixels.dimensions().into(), pixels.as_raw().as_chunks().0)
}
