//! Finds the JSON and the binary chunk in a file, and names the files that are often mistaken for glTF.

use std::borrow::Cow;

use crate::{Error, Result, error::ensure};

const IMPOSTORS: &[(&[u8], &str)] = &[
    (b"Kaydara FBX", "it is an FBX file; convert it to glTF, for example with Blender or FBX2glTF"),
    (b"; FBX", "it is an FBX file; convert it to glTF, for example with Blender or FBX2glTF"),
    (b"version https://git-lfs", "it is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`"),
    (b"BLENDER", "it is a Blender file; export it from Blender as glTF 2.0"),
    (b"PK\x03\x04", "it is a ZIP archive; unpack it first"),
    (b"\x1f\x8b", "it is compressed with gzip; unpack it first"),
    (b"<!DOCTYPE html", "it is a web page; download the file itself, not the page that shows it"),
    (b"<!doctype html", "it is a web page; download the file itself, not the page that shows it"),
];

pub(super) struct Chunks<'a> {
    pub json: Cow<'a, str>,
    /// Whether any of its bytes were not text, and were replaced.
    pub has_bad_text: bool,
    pub binary: Option<&'a [u8]>,
}

pub(super) fn split(bytes: &[u8]) -> Result<Chunks<'_>> {
    if bytes.starts_with(b"glTF") {
        return split_glb(bytes);
    }
    refuse_impostor(bytes, "not glTF")?;
    let (json, _, has_bad_text) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!json.trim().is_empty(), "not glTF", "the file is empty");
    ensure!(
        !json.chars().take(2).any(|letter| letter == '\0') || !json.contains('{'),
        "not glTF",
        "it holds zero bytes; if it is text, save it as UTF-8"
    );
    if !json.trim_start().starts_with('{') {
        let is_toml = json.lines().take(100).any(|line| line.split('=').next().map(str::trim) == Some("version"));
        ensure!(!is_toml, "not glTF", "it is a scene or material file, whose name must end in .toml");
        return Err(Error::invalid("not glTF", "it starts with neither a GLB header nor JSON"));
    }
    Ok(Chunks { json, has_bad_text, binary: None })
}

pub(super) fn refuse_impostor(bytes: &[u8], element: &str) -> Result<()> {
    // Only the start is searched: this runs for every view that overruns its buffer.
    let start = bytes[..bytes.len().min(256)].trim_ascii_start();
    let impostor = IMPOSTORS.iter().find(|(magic, _)| start.starts_with(magic));
    impostor.map_or(Ok(()), |(_, advice)| Err(Error::invalid(element, advice)))
}

fn split_glb(bytes: &[u8]) -> Result<Chunks<'_>> {
    let size = bytes.len();
    ensure!(size >= 12, "GLB header", "the file is cut short: it has only {size} bytes");
    let (version, length) = (word(&bytes[4..]), word(&bytes[8..]));
    ensure!(version == 2, "GLB header", "it is version {version}; only glTF 2 is supported");
    ensure!(length <= size, "GLB header", "the file is cut short: it has {size} of its {length} bytes");
    let mut rest = bytes.get(12..length).unwrap_or_default();
    let (mut json, mut binary) = (None, None);
    while rest.len() >= 8 {
        let (length, left) = (word(rest), rest.len() - 8);
        ensure!(length <= left, "GLB chunk", "it is cut short: it has {left} of its {length} bytes");
        let (chunk, after) = rest[8..].split_at(length);
        match &rest[4..8] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        rest = after;
    }
    let json = json.ok_or_else(|| Error::invalid("GLB file", "it has no JSON chunk"))?;
    // Some exporters pad the JSON with zeros instead of spaces.
    let end = json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let (json, _, has_bad_text) = encoding_rs::UTF_8.decode(&json[..end]);
    Ok(Chunks { json, has_bad_text, binary })
}

fn word(bytes: &[u8]) -> usize {
    u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) as usize
}
