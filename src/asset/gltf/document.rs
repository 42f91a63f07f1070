//! A parsed file, with checked lookups into it. Buffers are read and unpacked when they are first needed.

use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeSet,
};

use gltf_json::{
    self as json, Accessor, Index,
    mesh::{Primitive, Semantic},
    validation::Checked,
};
use serde_json::Value;

use super::{container, material_json, meshopt::Compressed, messages::excerpt, parse, uri};
use crate::{
    Error, Result,
    asset::{
        Warning,
        loading::{Budget, Bytes, Files, Named},
    },
    error::ensure,
};

/// A failure is kept too, so that a bad buffer is not read again for each image in it.
type Lazy = OnceCell<Result<Bytes>>;

pub(super) struct Document<'a> {
    pub root: json::Root,
    /// For each mesh, as many as its primitives have targets.
    pub morph_names: Vec<Vec<String>>,
    /// Each material untyped, as its extensions are.
    pub materials: Vec<Value>,
    pub files: Option<&'a Files<'a>>,
    pub budget: &'a Budget<'a>,
    binary: Option<&'a [u8]>,
    buffers: Vec<Lazy>,
    unpacked_views: Vec<Lazy>,
    warnings: RefCell<BTreeSet<String>>,
}

impl<'a> Document<'a> {
    pub fn open(bytes: &'a [u8], files: Option<&'a Files<'a>>, budget: &'a Budget<'a>) -> Result<Self> {
        let chunks = container::split(bytes)?;
        let (root, dropped_channels) = parse::parse(&chunks.json, budget)?;
        for view in root.buffer_views.iter().filter_map(Compressed::of) {
            budget.reserve(view.cost(), 1)?;
        }
        let document = Self {
            morph_names: root.meshes.iter().map(parse::morph_names).collect(),
            materials: material_json::all(&root),
            buffers: root.buffers.iter().map(|_| Lazy::new()).collect(),
            unpacked_views: root.buffer_views.iter().map(|_| Lazy::new()).collect(),
            root,
            files,
            budget,
            binary: chunks.binary,
            warnings: RefCell::default(),
        };
        if chunks.has_bad_text {
            document.warn("its JSON is not UTF-8, so some letters in its names are replaced; save it as UTF-8".into());
        }
        document.note_inputs();
        if dropped_channels {
            document.warn("animation channels that target no node's transform or weights are ignored".into());
        }
        for name in document.root.extensions_used.iter().chain(&document.root.extensions_required) {
            if !parse::SUPPORTED_EXTENSIONS.contains(&name.as_str()) {
                document.warn(format!("extension {} is ignored", excerpt(name)));
            }
        }
        Ok(document)
    }

    /// A file that the model names belongs to it, even if nothing in it is read.
    fn note_inputs(&self) {
        let Some(files) = self.files.filter(|_| self.budget.options.inputs.is_some()) else { return };
        let buffers = self.root.buffers.iter().map(|buffer| (&buffer.uri, Named::Buffer));
        for (uri, named) in buffers.chain(self.root.images.iter().map(|image| (&image.uri, Named::Image))) {
            if let Some(uri) = uri.as_ref().filter(|uri| !uri.starts_with("data:")) {
                uri::locate(uri, named, files).ok();
            }
        }
    }

    /// The bytes of a buffer view, and its stride if it has one.
    pub fn view(&self, index: Index<json::buffer::View>) -> Result<(&[u8], Option<usize>)> {
        let view = lookup(&self.root.buffer_views, index, "buffer view")?;
        let length = view.byte_length.0;
        let bytes = match Compressed::of(view) {
            Some(packed) => once(&self.unpacked_views[index.value()], || {
                packed.unpack(self.range(packed.buffer, packed.offset, packed.length)?).map(Bytes::new)
            })
            .map(|bytes| &bytes[..length.min(bytes.len() as u64) as usize]),
            None => self.range(view.buffer.value(), view.byte_offset.map_or(0, |offset| offset.0), length),
        };
        let bytes = bytes.map_err(|error| error.within(format_args!("buffer view {index}")))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    fn range(&self, index: usize, start: u64, length: u64) -> Result<&[u8]> {
        let element = format_args!("buffer {index}");
        let buffer = match (&at(&self.root.buffers, index, "buffer")?.uri, self.binary) {
            (Some(uri), _) => once(&self.buffers[index], || uri::read(uri, Named::Buffer, self.files))
                .map_err(|error| error.within(element))?,
            (None, Some(binary)) if index == 0 => binary,
            (None, _) => return Err(Error::invalid(element, "it has no URI and is not a GLB's binary chunk")),
        };
        let (end, size) = (start.saturating_add(length), buffer.len());
        if end > size as u64 {
            container::refuse_impostor(buffer, &element.to_string())?;
        }
        ensure!(end <= size as u64, element, "the view ends at byte {end}, but the buffer has {size} bytes");
        Ok(&buffer[start as usize..end as usize])
    }

    /// The fields of an extension of the whole file, or null.
    pub fn extension(&self, name: &str) -> &Value {
        self.root.extensions.as_ref().and_then(|all| all.others.get(name)).unwrap_or(&Value::Null)
    }

    pub fn warn(&self, text: String) {
        self.warnings.borrow_mut().insert(text);
    }

    pub fn into_warnings(self) -> Vec<Warning> {
        self.warnings.into_inner().into_iter().map(Warning).collect()
    }
}

fn once(cell: &Lazy, read: impl FnOnce() -> Result<Bytes>) -> Result<&[u8]> {
    match cell.get_or_init(read) {
        Ok(bytes) => Ok(bytes),
        Err(Error::Invalid { element, cause }) => Err(Error::invalid(element, cause)),
        Err(other) => Err(Error::invalid("data", other)),
    }
}

pub(super) fn lookup<'a, T>(list: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T> {
    at(list, index.value(), kind)
}

pub(super) fn at<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    let missing = || Error::invalid(format_args!("{kind} {index}"), format_args!("the file has only {}", list.len()));
    list.get(index).ok_or_else(missing)
}

pub(super) fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}
