//! The encoding of baked models and cache entries: postcard, with arrays of numbers copied whole.
#![forbid(unsafe_code)]

use postcard::de_flavors::{Flavor, Slice};
use serde::{Deserialize, Serialize};

#[cfg(target_endian = "big")]
compile_error!("baked models hold arrays as a little-endian machine does");

/// A BLAKE3 hash. It is cryptographic, so that no file can be made to pass for another.
pub(crate) type Digest = [u8; 32];

/// The most memory that one value of a byte or more turns into, besides what is copied whole.
const BYTES_PER_VALUE: u64 = 128;

pub(crate) fn digest_of(pieces: &[&[u8]]) -> Digest {
    let mut hasher = blake3::Hasher::new();
    pieces.iter().for_each(|piece| _ = hasher.update(&(piece.len() as u64).to_le_bytes()).update(piece));
    hasher.finalize().into()
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(value, Vec::new()).expect("every list has a known length, and a vector has room")
}

/// `None` unless the bytes are exactly one `T`, whose lists of structs take at most `most_bytes`.
pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8], most_bytes: u64) -> Option<T> {
    let source = Limited { bytes: Slice::new(bytes), values_left: most_bytes / BYTES_PER_VALUE };
    let mut reader = postcard::Deserializer::from_flavor(source);
    T::deserialize(&mut reader).ok().filter(|_| reader.finalize().is_ok_and(<[u8]>::is_empty))
}

struct Limited<'a> {
    bytes: Slice<'a>,
    values_left: u64,
}

impl Limited<'_> {
    fn count(&mut self) -> postcard::Result<()> {
        self.values_left = self.values_left.checked_sub(1).ok_or(postcard::Error::DeserializeUnexpectedEnd)?;
        Ok(())
    }
}

impl<'a> Flavor<'a> for Limited<'a> {
    type Remainder = &'a [u8];
    type Source = &'a [u8];

    fn pop(&mut self) -> postcard::Result<u8> {
        self.count().and_then(|()| self.bytes.pop())
    }

    fn size_hint(&self) -> Option<usize> {
        self.bytes.size_hint()
    }

    fn try_take_n(&mut self, count: usize) -> postcard::Result<&'a [u8]> {
        self.count().and_then(|()| self.bytes.try_take_n(count))
    }

    fn finalize(self) -> postcard::Result<&'a [u8]> {
        self.bytes.finalize()
    }
}

/// For `#[serde(with)]` on a vector of plain numbers.
pub(crate) mod array {
    use bytemuck::Pod;
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<T: Pod, S: Serializer>(items: &[T], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(items))
    }

    pub fn deserialize<'a, T: Pod, D: Deserializer<'a>, List: From<Vec<T>>>(source: D) -> Result<List, D::Error> {
        let bytes = <&[u8]>::deserialize(source)?;
        let is_whole = bytes.len().is_multiple_of(size_of::<T>());
        if is_whole { Ok(bytemuck::pod_collect_to_vec(bytes).into()) } else { Err(D::Error::custom("a torn array")) }
    }
}

/// The same, for an array inside a list or an option.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Array<T: bytemuck::Pod>(#[serde(with = "array")] pub Vec<T>);
