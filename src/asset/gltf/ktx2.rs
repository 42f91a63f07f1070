//! Basis Universal textures in KTX2 files, which stay packed until a device says which format it wants.

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};

use super::guard::guarded;
use crate::{
    Error, Result,
    asset::{BlockFamily, Mipmaps, TexelFormat, image::check_size},
    error::ensure,
};

pub(super) const MAGIC: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";
const ELEMENT: &str = "KTX2 data";
const HEADER_BYTES: usize = 80;
const LEVEL_BYTES: usize = 24;
const ZSTANDARD: u64 = 2;
const CODEBOOK_BYTES: u64 = 1 << 20;

pub(super) struct Header {
    pub size: [u32; 2],
    levels: u32,
    /// What the codebooks or the Zstandard window may take, besides the output.
    pub working_bytes: u64,
}

impl Header {
    /// Checks every offset and length, since the transcoder adds them up and allocates by them as they are.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let cut_short = || Error::invalid(ELEMENT, "it is cut short");
        let field = |at: usize, size: usize| little_endian(bytes, at, size).ok_or_else(cut_short);
        let range = |at: usize, size: usize| {
            let (start, length) = (field(at, size)?, field(at + size, size)?);
            let end = start.checked_add(length).filter(|&end| end <= bytes.len() as u64).ok_or_else(cut_short)?;
            Ok::<_, Error>(&bytes[start as usize..end as usize])
        };
        ensure!(field(12, 4)? == 0, ELEMENT, "it is not Basis Universal; encode it as ETC1S or UASTC");
        let is_flat = field(28, 4)? == 0 && field(32, 4)? <= 1 && field(36, 4)? == 1;
        ensure!(is_flat, ELEMENT, "it is an array, a cube or a volume, not one 2D image");
        let (size, levels) = ([field(20, 4)? as u32, field(24, 4)? as u32], field(40, 4)? as u32);
        check_size(size)?;
        let most = size[0].max(size[1]).ilog2() + 1;
        ensure!((1..=most).contains(&levels), ELEMENT, "it has {levels} mipmap levels, where 1 to {most} fit");
        for (at, size) in [(48, 4), (56, 4), (64, 8)] {
            range(at, size)?;
        }
        let mut working_bytes = CODEBOOK_BYTES;
        for level in 0..levels {
            let at = HEADER_BYTES + LEVEL_BYTES * level as usize;
            let data = range(at, 8)?;
            if field(44, 4)? == ZSTANDARD {
                let (claimed, needed) =
                    (field(at + 16, 8)?, TexelFormat::Astc.bytes(size.map(|side| (side >> level).max(1))) as u64);
                ensure!(claimed == needed, ELEMENT, "level {level} unpacks to {claimed} bytes, not {needed}");
                working_bytes = zstandard_window(data).ok_or_else(cut_short)?.max(working_bytes);
            }
        }
        Ok(Self { size, levels, working_bytes })
    }
}

fn little_endian(bytes: &[u8], at: usize, size: usize) -> Option<u64> {
    Some(bytes.get(at..at + size)?.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
}

/// An upper bound on the window that a Zstandard frame header asks for.
fn zstandard_window(frame: &[u8]) -> Option<u64> {
    let flags = usize::from(*frame.get(4)?);
    let is_one_segment = flags & 0x20 != 0;
    if is_one_segment {
        let content_size = little_endian(frame, 5 + [0, 1, 2, 4][flags & 3], 1 << (flags >> 6))?;
        return Some(content_size.saturating_add(256));
    }
    Some(2048 << (frame.get(5)? >> 3))
}

/// Unpacks every level, and returns the size.
pub(super) fn check(bytes: &[u8]) -> Result<[u32; 2]> {
    let Header { size, levels, .. } = Header::read(bytes)?;
    guarded(ELEMENT, || {
        let transcoder = Transcoder::new(bytes).map_err(damaged)?;
        let cheapest = match transcoder.source_format() {
            SourceFormat::Etc1s => TargetFormat::Etc1Rgb,
            SourceFormat::UastcLdr => TargetFormat::Astc4x4Rgba,
            other => return Err(Error::invalid(ELEMENT, format_args!("it is {other:?}, not ETC1S or UASTC"))),
        };
        let target = if transcoder.has_alpha() { TargetFormat::Astc4x4Rgba } else { cheapest };
        (0..levels)
            .try_for_each(|level| transcoder.transcode(level, target, DecodeFlags::NONE).map(drop))
            .map_err(damaged)
    })?;
    Ok(size)
}

pub(super) fn rgba(bytes: &[u8]) -> Option<Vec<u8>> {
    transcode(bytes, 1, TargetFormat::Rgba32)?.pop()
}

pub(super) fn mipmaps(bytes: &[u8], family: BlockFamily) -> Option<Mipmaps> {
    let Header { size, levels, .. } = Header::read(bytes).ok().filter(|header| header.levels > 1)?;
    let (target, format) = match family {
        BlockFamily::Bc => (TargetFormat::Bc7Rgba, TexelFormat::Bc7),
        BlockFamily::Astc => (TargetFormat::Astc4x4Rgba, TexelFormat::Astc),
        BlockFamily::Etc2 => (TargetFormat::Etc2Rgba, TexelFormat::Etc2),
    };
    Some(Mipmaps::new(format, size, &transcode(bytes, levels, target)?)).filter(|mipmaps| mipmaps.is_whole(size))
}

fn transcode(bytes: &[u8], levels: u32, target: TargetFormat) -> Option<Vec<Vec<u8>>> {
    let transcode = || {
        let transcoder = Transcoder::new(bytes)?;
        (0..levels).map(|level| transcoder.transcode(level, target, DecodeFlags::NONE)).collect::<Result<_, _>>()
    };
    guarded(ELEMENT, || transcode().map_err(damaged)).ok()
}

fn damaged(cause: basisu::Error) -> Error {
    Error::invalid(ELEMENT, format_args!("it cannot be decoded: {cause:?}"))
}
