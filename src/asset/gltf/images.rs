//! The images of a file: measured before any is decoded, and each decoded once.

use std::collections::HashMap;

use gltf_json as json;

use super::{
    document::{Document, at},
    messages::label,
    pixels, uri,
};
use crate::{
    Error, Result,
    asset::{Image, loading::Named},
    parallel,
};

pub(super) fn read_one(document: &Document<'_>, index: usize) -> Result<Image> {
    let source = at(&document.root.images, index, "image")?;
    with_bytes(document, source, |bytes| pixels::decode_within(bytes, document.budget))
        .map_err(|error| error.within(label("image", index, &source.name)))
}

/// An image that cannot be read is `None` and a warning, since the model is still useful without it.
pub(super) struct Images<'a> {
    document: &'a Document<'a>,
    /// For each image, the first with the same data. Exporters repeat an image for each material.
    originals: Vec<usize>,
    sizes: HashMap<usize, Option<[u32; 2]>>,
    decoded: HashMap<usize, Option<Image>>,
}

impl<'a> Images<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        let mut first = HashMap::new();
        let originals = (document.root.images.iter().enumerate())
            .map(|(index, image)| *first.entry((image.buffer_view, image.uri.as_deref())).or_insert(index))
            .collect();
        Self { document, originals, sizes: HashMap::new(), decoded: HashMap::new() }
    }

    /// Counts the image against the limits, and returns its size.
    pub fn reserve(&mut self, index: usize) -> Result<Option<[u32; 2]>> {
        let index = *at(&self.originals, index, "image")?;
        if !self.sizes.contains_key(&index) {
            let size = self.attempt(index, |bytes| pixels::reserve(bytes, self.document.budget))?;
            self.sizes.insert(index, size);
        }
        Ok(self.sizes[&index])
    }

    /// Checks all that have been reserved, side by side. One that fails is left for [`decode`](Self::decode) to report.
    pub fn decode_reserved(&mut self) {
        let reserved = self.sizes.iter().filter(|(_, size)| size.is_some());
        let copied =
            |index: usize| with_bytes(self.document, &self.document.root.images[index], |bytes| Ok(bytes.to_vec()));
        let files: Vec<_> = reserved.filter_map(|(&index, _)| Some((index, copied(index).ok()?))).collect();
        let decoded = parallel::map(parallel::cores(), &files, |(index, bytes)| {
            Some((*index, Some(pixels::decode(bytes).ok()?)))
        });
        self.decoded.extend(decoded.into_iter().flatten());
    }

    pub fn decode(&mut self, index: usize) -> Result<Option<Image>> {
        if self.reserve(index)?.is_none() {
            return Ok(None);
        }
        let index = self.originals[index];
        if !self.decoded.contains_key(&index) {
            self.decoded.insert(index, self.attempt(index, pixels::decode)?);
        }
        Ok(self.decoded[&index].clone())
    }

    /// Each that has been decoded, under every index that names it.
    pub fn numbered(&self) -> Vec<(usize, Image)> {
        let numbered = self.originals.iter().enumerate();
        numbered.filter_map(|(index, original)| Some((index, self.decoded.get(original)?.clone()?))).collect()
    }

    fn attempt<T>(&self, index: usize, read: impl FnOnce(&[u8]) -> Result<T>) -> Result<Option<T>> {
        let source = &self.document.root.images[index];
        let element = label("image", index, &source.name);
        match with_bytes(self.document, source, read) {
            Ok(value) => Ok(Some(value)),
            Err(error) if self.document.budget.is_exceeded() => Err(error.within(element)),
            Err(error) => {
                self.document.warn(format!("{element} is left out: {error}"));
                Ok(None)
            }
        }
    }
}

fn with_bytes<T>(document: &Document<'_>, source: &json::Image, read: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    match (source.buffer_view, &source.uri) {
        (Some(view), _) => read(document.view(view)?.0),
        (None, Some(uri)) => read(&uri::read(uri, Named::Image, document.files)?),
        (None, None) => Err(Error::invalid("source", "it has neither a URI nor a buffer view")),
    }
}
