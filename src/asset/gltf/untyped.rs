//! Reads from the untyped JSON of extensions.

use gltf_json::Index;
use serde_json::Value;

/// An index from an extension's untyped JSON. One that does not fit is out of every range.
pub(super) fn index_in<T>(value: &Value) -> Option<Index<T>> {
    value.as_u64().map(|index| Index::new(index.try_into().unwrap_or(u32::MAX)))
}

/// The items of an untyped list. Anything else has none.
pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn number(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |value| value as f32)
}
