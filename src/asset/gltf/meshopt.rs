//! Buffer views packed with `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use bytemuck::{cast_slice, cast_slice_mut};
use gltf_json as json;

use super::messages::excerpt;
use crate::{Error, Result, error::ensure};

const ELEMENT: &str = "meshopt data";

pub(super) struct Compressed<'a> {
    pub buffer: usize,
    pub offset: u64,
    pub length: u64,
    count: u64,
    stride: u64,
    mode: &'a str,
    filter: &'a str,
}

impl<'a> Compressed<'a> {
    pub fn of(view: &'a json::buffer::View) -> Option<Self> {
        let all = &view.extensions.as_ref()?.others;
        let fields = all.get("KHR_meshopt_compression").or(all.get("EXT_meshopt_compression"))?;
        let number = |key: &str| fields[key].as_u64().unwrap_or(0);
        Some(Self {
            buffer: number("buffer").try_into().unwrap_or(usize::MAX),
            offset: number("byteOffset"),
            length: number("byteLength"),
            count: number("count"),
            stride: number("byteStride"),
            mode: fields["mode"].as_str().unwrap_or_default(),
            filter: fields["filter"].as_str().unwrap_or("NONE"),
        })
    }

    /// The bytes that unpacking reads and writes.
    pub fn cost(&self) -> u64 {
        self.count.saturating_mul(self.stride).saturating_add(self.length)
    }

    /// The codec asserts on its arguments, so each is checked here first.
    pub fn unpack(&self, packed: &[u8]) -> Result<Vec<u8>> {
        let (count, stride) = (self.count as usize, self.stride);
        ensure!(count > 0, ELEMENT, "its count is zero");
        ensure!(self.mode != "TRIANGLES" || count % 3 == 0, ELEMENT, "{count} corners do not make whole triangles");
        let unpacked = match (self.mode, stride) {
            ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => {
                let mut words = vertices(packed, count, stride / 4).map_err(damaged)?;
                self.unfilter(&mut words)?;
                Ok(bytes(words))
            }
            ("TRIANGLES", 2) => meshopt::decode_index_buffer::<u16>(packed, count).map(bytes),
            ("TRIANGLES", 4) => meshopt::decode_index_buffer::<u32>(packed, count).map(bytes),
            ("INDICES", 2) => meshopt::decode_index_sequence::<u16>(packed, count).map(bytes),
            ("INDICES", 4) => meshopt::decode_index_sequence::<u32>(packed, count).map(bytes),
            (mode, _) => return Err(undefined("mode", mode, stride)),
        };
        unpacked.map_err(damaged)
    }

    fn unfilter(&self, words: &mut [u32]) -> Result<()> {
        match (self.filter, self.stride) {
            ("NONE", _) => {}
            ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(words)),
            ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(words)),
            ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(words)),
            ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(words)),
            ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(words)),
            ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(words)),
            (filter, stride) => return Err(undefined("filter", filter, stride)),
        }
        Ok(())
    }
}

fn bytes<T: bytemuck::Pod>(values: Vec<T>) -> Vec<u8> {
    cast_slice(&values).to_vec()
}

fn damaged(_: meshopt::Error) -> Error {
    Error::invalid(ELEMENT, "it is damaged or cut short")
}

fn undefined(kind: &str, name: &str, stride: u64) -> Error {
    Error::invalid(ELEMENT, format_args!("there is no {kind} {} for a stride of {stride}", excerpt(name)))
}

#[derive(Clone)]
struct Vertex<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Vertex<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

/// The safe decoder takes its stride from a type, so there is a type for each stride.
fn vertices(packed: &[u8], count: usize, words: u64) -> meshopt::Result<Vec<u32>> {
    fn decode<const WORDS: usize>(packed: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
        let vertices = meshopt::decode_vertex_buffer::<Vertex<WORDS>>(packed, count)?;
        Ok(vertices.into_iter().map(|vertex| vertex.0).collect::<Vec<_>>().into_flattened())
    }
    macro_rules! decoders {
        ($($words:literal)*) => { [$(decode::<$words>),*] };
    }
    let decoders = decoders!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
    );
    decoders[words as usize - 1](packed, count)
}
