//! Resolves the URIs of buffers and images. None reaches the network.

use std::{fs, io, path::Path};

use base64::{
    Engine,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use percent_encoding::percent_decode_str;

use crate::{
    Error, Result,
    error::{ensure, quoted},
};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) fn read(uri: &str, folder: Option<&Path>) -> Result<Vec<u8>> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (header, body) = data.split_once(',').ok_or_else(|| Error::invalid("data URI", "it has no comma"))?;
        let body: Vec<u8> = percent_decode_str(body).collect();
        if !header.ends_with(";base64") {
            return Ok(body);
        }
        return BASE64.decode(body).map_err(|cause| Error::invalid("data URI", format_args!("bad base64: {cause}")));
    }
    let element = format!("URI {}", quoted(uri));
    let relative = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let is_remote = relative.contains("://") || relative.starts_with("//");
    ensure!(!is_remote, element, "only files beside the model and data URIs are read");
    let folder = folder.ok_or_else(|| Error::invalid(&element, "a model read from memory cannot open files"))?;
    read_file(&folder.join(relative))
        // A name with a literal percent sign, written without escaping it.
        .or_else(|first| read_file(&folder.join(uri)).map_err(|_| first))
        .map_err(|cause| Error::invalid(element, format_args!("the file cannot be read: {cause}")))
}

/// Refuses pipes and devices, which would block or never end.
pub(super) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    if fs::metadata(path)?.is_file() { fs::read(path) } else { Err(io::Error::other("it is not a regular file")) }
}
