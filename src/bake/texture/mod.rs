//! Makes an image's mipmaps, and compresses those of a large one.

mod blocks;
mod format;
mod means;
mod see_through;

pub use self::format::Compression;
use crate::asset::{BlockFamily, Image, ImageForm, Mipmaps, TexelFormat, Usage};

type Pixel = [u8; 4];

pub(super) fn mipmaps(
    image: &Image,
    usage: Usage,
    compression: Compression,
    device: Option<BlockFamily>,
    threads: usize,
) -> Mipmaps {
    let of_file = || match &image.0.form {
        ImageForm::File(bytes, codec) => (codec.mipmaps)(bytes, device?),
        _ => None,
    };
    if let ImageForm::Baked(all) = &image.0.form
        && let Some(baked) = all.get(&usage)
    {
        return if baked.suits(device) { baked.clone() } else { baked.unpacked() };
    }
    if let Some(own) = (!usage.reads_alpha()).then(of_file).flatten() {
        return own;
    }
    let (size, bytes) = (image.size(), image.pixels());
    let full: &[Pixel] = bytes.as_chunks().0;
    let is_opaque = usage == Usage::Normal || full.iter().all(|pixel| pixel[3] == u8::MAX);
    if let Some(own) = (usage.reads_alpha() && is_opaque).then(of_file).flatten() {
        return own;
    }
    let owned = if usage.reads_alpha() && !is_opaque {
        see_through::levels(size, full, usage)
    } else {
        means::coarser_levels(size, full, usage.is_srgb())
    };
    let has_full = owned.len() == Mipmaps::sizes(size).count();
    let levels: Vec<&[Pixel]> =
        (!has_full).then_some(full).into_iter().chain(owned.iter().map(Vec::as_slice)).collect();
    let compression = if device == Some(BlockFamily::Bc) { compression } else { Compression::None };
    match compression.format_for(size, &levels, usage, is_opaque) {
        TexelFormat::Rgba => {
            Mipmaps::new(TexelFormat::Rgba, size, &Vec::from_iter(levels.iter().map(|one| one.as_flattened())))
        }
        format => blocks::compress(format, size, &levels, is_opaque, threads),
    }
}
