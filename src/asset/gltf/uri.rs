//! Resolves the URIs of buffers and images. None reaches the network.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
    rc::Rc,
};

use base64::{
    Engine,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use percent_encoding::percent_decode_str;

use super::messages::excerpt;
use crate::{
    Error, Result,
    asset::loading::{Bytes, Files, Named},
    error::ensure,
};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);
const MAX_PATH_BYTES: usize = 4096;

pub(super) fn read(uri: &str, named: Named, files: Option<&Files<'_>>) -> Result<Bytes> {
    if let Some(data) = uri.strip_prefix("data:") {
        return read_data(data).map(Rc::new);
    }
    let files = files.ok_or_else(|| Error::invalid(element(uri), "a model read from memory cannot open files"))?;
    files.read(locate(uri, named, files)?, |cause| unreadable(uri, cause))
}

pub(super) fn locate(uri: &str, named: Named, files: &Files<'_>) -> Result<PathBuf> {
    let element = element(uri);
    ensure!(uri.len() <= MAX_PATH_BYTES, element, "it is longer than {MAX_PATH_BYTES} bytes");
    let local = uri.strip_prefix("file:///").map_or_else(|| uri.to_owned(), |path| format!("/{path}"));
    let decoded = percent_decode_str(&local).decode_utf8_lossy().replace('\\', "/");
    // On Windows, two slashes name a server, and so can `/??/UNC/`.
    let is_remote = decoded.contains("://") || decoded.starts_with("//") || decoded.starts_with("/??/");
    ensure!(!is_remote, element, "only local files and data URIs are read");

    // A percent sign that was not escaped, and a path on the author's machine to a file that is now beside the model.
    let literal = local.replace('\\', "/");
    let is_absolute = decoded.starts_with('/') || decoded.get(1..3) == Some(":/");
    let beside = decoded.rsplit('/').next().filter(|_| is_absolute);
    let others = [Some(literal.as_str()).filter(|literal| *literal != decoded), beside];
    let find = |path: &str| files.find(Path::new(path), named);
    let found =
        find(&decoded).or_else(|cause| others.into_iter().flatten().find_map(|path| find(path).ok()).ok_or(cause));
    ensure!(
        found.is_ok() || percent_decode_str(&local).decode_utf8().is_ok(),
        element,
        "its `%` escapes are not UTF-8"
    );
    found.map_err(|cause| unreadable(uri, cause))
}

fn element(uri: &str) -> String {
    format!("URI {}", excerpt(uri))
}

fn unreadable(uri: &str, cause: std::io::Error) -> Error {
    Error::invalid(element(uri), format_args!("the file cannot be read: {cause}"))
}

fn read_data(data: &str) -> Result<Vec<u8>> {
    let (header, body) = data.split_once(',').ok_or_else(|| Error::invalid("data URI", "it has no comma"))?;
    let body = Cow::from(percent_decode_str(body));
    if !header.ends_with(";base64") {
        return Ok(body.into_owned());
    }
    let unwrapped = || body.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<_>>();
    let bytes = BASE64.decode(&body).or_else(|_| BASE64.decode(unwrapped()));
    bytes.map_err(|cause| Error::invalid("data URI", format_args!("bad base64: {cause}")))
}
