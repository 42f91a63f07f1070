//! The one checked reader of accessors: any component type, normalized, strided, sparse or without a view.

use gltf::json::{
    Accessor, Index,
    accessor::{ComponentType, Type},
    validation::Checked,
};

use super::document::{Document, lookup};
use crate::{Error, Result, error::ensure};

/// An accessor without a view is all zeros, so no file size bounds its count.
const MAX_UNBACKED_COUNT: u64 = 1 << 24;

impl Document<'_> {
    /// Reads elements of `N` components as numbers, scaling normalized integers.
    pub fn floats<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f32; N]>> {
        let normalized = lookup(&self.root.accessors, index, "accessor")?.normalized;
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
        self.root.accessors.get(index.value()).is_some_and(|accessor| accessor.type_ == Checked::Valid(Type::Vec3))
    }

    fn read<T: Copy + Default, const N: usize>(
        &self,
        index: Index<Accessor>,
        decode: impl Fn(ComponentType, &[u8]) -> Option<T>,
    ) -> Result<Vec<[T; N]>> {
        let accessor = lookup(&self.root.accessors, index, "accessor")?;
        self.elements(accessor, decode).map_err(|error| error.within(format_args!("accessor {index}")))
    }

    fn elements<T: Copy + Default, const N: usize>(
        &self,
        accessor: &Accessor,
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
        let (kind, count) = (kind.0, accessor.count.0);
        let size = kind.size() * N;
        let element = |bytes: &[u8]| {
            let mut element = [T::default(); N];
            for (component, bytes) in element.iter_mut().zip(bytes.chunks_exact(kind.size())) {
                *component =
                    decode(kind, bytes).ok_or_else(|| Error::invalid("data", "an index is not a whole number"))?;
            }
            Ok(element)
        };
        let mut elements = if let Some(view) = accessor.buffer_view {
            let (bytes, stride) = self.view(view)?;
            let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
            strided(bytes, offset, count, size, stride.unwrap_or(size))?.map(element).collect::<Result<_>>()?
        } else {
            ensure!(
                count <= MAX_UNBACKED_COUNT,
                "count",
                "{count} is over the limit of {MAX_UNBACKED_COUNT} for no data"
            );
            vec![[T::default(); N]; count as usize]
        };
        if let Some(sparse) = &accessor.sparse {
            let Checked::Valid(index_kind) = &sparse.indices.component_type else {
                return Err(Error::invalid("sparse indices", "their type is not one that glTF defines"));
            };
            let packed = |view, offset, size| strided(self.view(view)?.0, offset, sparse.count.0, size, size);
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
