//! A parsed file with its buffers loaded, and checked lookups into it.

use std::{borrow::Cow, cell::RefCell, collections::BTreeSet, path::Path};

use gltf::json::{self, Index};
use serde_json::Value;

use super::{container, uri};
use crate::{
    Error, Result,
    asset::Warning,
    error::{ensure, quoted},
};

const SUPPORTED_EXTENSIONS: &[&str] = &[
    "KHR_texture_transform",
    "KHR_materials_unlit",
    "KHR_materials_emissive_strength",
    "KHR_mesh_quantization",
    "EXT_texture_webp",
];

pub(super) struct Document<'a> {
    pub root: json::Root,
    /// The JSON of each mesh, for the morph names that exporters keep in `extras`.
    pub raw_meshes: Value,
    pub folder: Option<&'a Path>,
    buffers: Vec<Cow<'a, [u8]>>,
    warnings: RefCell<BTreeSet<String>>,
}

impl<'a> Document<'a> {
    pub fn open(bytes: &'a [u8], folder: Option<&'a Path>) -> Result<Self> {
        let chunks = container::split(bytes)?;
        let mut raw: Value = serde_json::from_slice(chunks.json).map_err(|cause| Error::invalid("JSON", cause))?;
        check_support(&raw)?;
        let dropped_channels = fill_optional_fields(&mut raw);
        let raw_meshes = raw.get("meshes").cloned().unwrap_or_default();
        let root: json::Root = serde_path_to_error::deserialize(raw).map_err(|cause| {
            Error::invalid(format_args!("JSON at {}", quoted(&cause.path().to_string())), cause.inner())
        })?;
        let load = |(index, buffer): (usize, &json::Buffer)| {
            let element = format!("buffer {index}");
            match (&buffer.uri, chunks.binary) {
                (Some(uri), _) => uri::read(uri, folder).map(Cow::Owned).map_err(|error| error.within(element)),
                (None, Some(binary)) if index == 0 => Ok(Cow::Borrowed(binary)),
                // Such a buffer stands in for compressed data, and is an error only if it is read.
                (None, _) => Ok(Cow::Borrowed(&[][..])),
            }
        };
        let buffers = root.buffers.iter().enumerate().map(load).collect::<Result<_>>()?;
        let document = Self { root, raw_meshes, folder, buffers, warnings: RefCell::default() };
        if dropped_channels {
            document.warn("animation channels that target no node are ignored".into());
        }
        Ok(document)
    }

    /// The bytes of a buffer view, and its stride if it has one.
    pub fn view(&self, index: Index<json::buffer::View>) -> Result<(&[u8], Option<usize>)> {
        let view = lookup(&self.root.buffer_views, index, "buffer view")?;
        let element = || format!("buffer view {index}");
        let buffer = at(&self.buffers, view.buffer.value(), "buffer").map_err(|error| error.within(element()))?;
        let start = view.byte_offset.map_or(0, |offset| offset.0);
        let (end, size) = (start.saturating_add(view.byte_length.0), buffer.len());
        ensure!(end <= size as u64, element(), "it ends at byte {end}, but buffer {} has {size} bytes", view.buffer);
        Ok((
            &buffer[start as usize..end as usize],
            view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0),
        ))
    }

    pub fn warn(&self, text: String) {
        self.warnings.borrow_mut().insert(text);
    }

    pub fn into_warnings(self) -> Vec<Warning> {
        self.warnings.into_inner().into_iter().map(Warning).collect()
    }
}

pub(super) fn lookup<'a, T>(list: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T> {
    at(list, index.value(), kind)
}

pub(super) fn at<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    let missing = || Error::invalid(format_args!("{kind} {index}"), format_args!("the file has only {}", list.len()));
    list.get(index).ok_or_else(missing)
}

/// Names an element for a message: ``mesh 2 `body` ``.
pub(super) fn label(kind: &str, index: usize, name: &Option<String>) -> String {
    name.as_ref().map_or_else(|| format!("{kind} {index}"), |name| format!("{kind} {index} {}", quoted(name)))
}

fn check_support(raw: &Value) -> Result<()> {
    let version = raw["asset"]["version"].as_str().unwrap_or("missing");
    ensure!(version.starts_with('2'), "asset version", "it is {}; only glTF 2 is supported", quoted(version));
    for name in raw["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        ensure!(
            SUPPORTED_EXTENSIONS.contains(&name),
            format_args!("required extension {}", quoted(name)),
            "it is not supported; export the model without it"
        );
    }
    Ok(())
}

/// The typed parser insists on fields that glTF makes optional. Returns whether a channel had to be dropped.
fn fill_optional_fields(raw: &mut Value) -> bool {
    fn items<'a>(value: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
        value.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
    }
    for scene in items(raw, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    let mut dropped = false;
    for channels in items(raw, "animations").filter_map(|animation| animation.get_mut("channels")?.as_array_mut()) {
        let before = channels.len();
        channels.retain(|channel| !channel["target"]["node"].is_null());
        dropped |= channels.len() < before;
    }
    dropped
}
