//! The one checked reader of accessors: any component type, normalized, strided, sparse or without a view.

use std::collections::HashMap;

use gltf_json::{
    Accessor, Index,
    accessor::{ComponentType, Type},
    validation::Checked,
};

use super::document::{Document, lookup};
use crate::{Error, Result, error::ensure};

/// No limit allows this many elements, and sums of a few such counts do not overflow.
const MAX_COUNT: u64 = 1 << 56;

/// Tightly packed elements from a codec, which stand in for an accessor's own.
pub(super) struct Unpacked {
    pub kind: ComponentType,
    pub components: usize,
    pub bytes: Vec<u8>,
}

pub(super) struct Accessors<'a> {
    document: &'a Document<'a>,
    /// By accessor index.
    pub unpacked: HashMap<usize, Unpacked>,
}

impl Document<'_> {
    /// The most elements that reading an accessor can give: none, if it is missing or cannot fit in its view.
    pub fn count(&self, index: Index<Accessor>) -> u64 {
        let Some(accessor) = self.root.accessors.get(index.value()) else { return 0 };
        let length = |view: Index<_>| self.root.buffer_views.get(view.value()).map_or(0, |view| view.byte_length.0);
        let fits = accessor.buffer_view.is_none_or(|view| accessor.count.0 <= length(view));
        if fits { accessor.count.0.min(MAX_COUNT) } else { 0 }
    }
}

impl<'a> Accessors<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        Self { document, unpacked: HashMap::new() }
    }

    /// Reads elements of `N` components as numbers, scaling normalized integers.
    pub fn floats<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f32; N]>> {
        let normalized = lookup(&self.document.root.accessors, index, "accessor")?.normalized;
        self.read(index, |kind, bytes| {
            let (value, full_scale) = match kind {
                ComponentType::F32 => return Some(f32::from_bits(unsigned(bytes))),
                ComponentType::I8 => (f32::from(bytes[0] as i8), 127.0),
                ComponentType::I16 => (f32::from(unsigned(bytes) as i16), 32_767.0),
                ComponentType::U8 => (f32::from(bytes[0]), 255.0),
                ComponentType::U16 => (unsigned(bytes) as f32, 65_535.0),
                ComponentType::U32 => (unsigned(bytes) as f32, u32::MAX as f32),
            };
            Some(if normalized { (value / full_scale).max(-1.0) } else { value })
        })
    }

    /// Reads elements of `N` components as indices.
    pub fn integers<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[u32; N]>> {
        self.read(index, |kind, bytes| match kind {
            ComponentType::F32 => Some(f32::from_bits(unsigned(bytes)))
                .filter(|value| value.fract() == 0.0 && *value >= 0.0)
                .map(|v| v as u32),
            ComponentType::I8 | ComponentType::I16 if bytes[bytes.len() - 1] >= 0x80 => None,
            _ => Some(unsigned(bytes)),
        })
    }

    pub fn is_vec3(&self, index: Index<Accessor>) -> bool {
        let accessor = self.document.root.accessors.get(index.value());
        accessor.is_some_and(|accessor| accessor.type_ == Checked::Valid(Type::Vec3))
    }

    fn read<T: Copy + Default, const N: usize>(
        &self,
        index: Index<Accessor>,
        decode: impl Fn(ComponentType, &[u8]) -> Option<T>,
    ) -> Result<Vec<[T; N]>> {
        let accessor = lookup(&self.document.root.accessors, index, "accessor")?;
        let elements = self.elements(accessor, self.unpacked.get(&index.value()), decode);
        elements.map_err(|error| error.within(format_args!("accessor {index}")))
    }

    fn elements<T: Copy + Default, const N: usize>(
        &self,
        accessor: &Accessor,
        unpacked: Option<&Unpacked>,
        decode: impl Fn(ComponentType, &[u8]) -> Option<T>,
    ) -> Result<Vec<[T; N]>> {
        let (Checked::Valid(kind), Checked::Valid(shape)) = (&accessor.component_type, &accessor.type_) else {
            return Err(Error::invalid("type", "it is not one that glTF defines"));
        };
        ensure!(
            shape.multiplicity() == N && *shape != Type::Mat2,
            "type",
            "it is {shape:?}, where {N} components are needed"
        );
        let (kind, count) = (unpacked.map_or(kind.0, |unpacked| unpacked.kind), accessor.count.0);
        let size = kind.size() * N;
        let element = |bytes: &[u8]| {
            let mut element = [T::default(); N];
            for (component, bytes) in element.iter_mut().zip(bytes.chunks_exact(kind.size())) {
                *component =
                    decode(kind, bytes).ok_or_else(|| Error::invalid("data", "an index is not a whole number"))?;
            }
            Ok(element)
        };
        let gather = |bytes, offset, count, stride| {
            let source = strided(bytes, offset, count, size, stride)?;
            let mut elements = Vec::with_capacity(count as usize);
            for bytes in source {
                elements.push(element(bytes)?);
            }
            Ok::<_, Error>(elements)
        };
        if let Some(Unpacked { components, bytes, .. }) = unpacked {
            ensure!(*components == N, "type", "its packed data has {components} components, not {N}");
            return gather(bytes, 0, (bytes.len() / size) as u64, size);
        }
        let mut elements = if let Some(view) = accessor.buffer_view {
            let (bytes, stride) = self.document.view(view)?;
            gather(bytes, accessor.byte_offset.map_or(0, |offset| offset.0), count, stride.unwrap_or(size))?
        } else {
            ensure!(count < MAX_COUNT.min(usize::MAX as u64 / 128), "count", "{count} elements cannot fit in memory");
            vec![[T::default(); N]; count as usize]
        };
        if let Some(sparse) = &accessor.sparse {
            ensure!(sparse.count.0 <= count, "sparse count", "{} is more than the count of {count}", sparse.count.0);
            let Checked::Valid(index_kind) = &sparse.indices.component_type else {
                return Err(Error::invalid("sparse indices", "their type is not one that glTF defines"));
            };
            let packed = |view, offset, size| strided(self.document.view(view)?.0, offset, sparse.count.0, size, size);
            let places = packed(sparse.indices.buffer_view, sparse.indices.byte_offset.0, index_kind.0.size())?;
            let values = packed(sparse.values.buffer_view, sparse.values.byte_offset.0, size)?;
            for (place, value) in places.map(unsigned).zip(values) {
                ensure!(u64::from(place) < count, "sparse indices", "{place} is past the count of {count}");
                elements[place as usize] = element(value)?;
            }
        }
        Ok(elements)
    }
}

fn strided(bytes: &[u8], offset: u64, count: u64, size: usize, stride: usize) -> Result<impl Iterator<Item = &[u8]>> {
    ensure!(stride >= size, "stride", "{stride} bytes is less than an element's {size}");
    let span = if count == 0 { 0 } else { u128::from(count - 1) * stride as u128 + size as u128 };
    let (end, length) = (u128::from(offset) + span, bytes.len());
    ensure!(end <= length as u128, "count", "{count} elements need {end} bytes, but the buffer view has {length}");
    Ok((0..count as usize).map(move |index| &bytes[offset as usize + index * stride..][..size]))
}

fn unsigned(little_endian: &[u8]) -> u32 {
    little_endian.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}
