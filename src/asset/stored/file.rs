//! The header of a baked model.

use super::model::{BakedOutputs, StoredModel};
use crate::{
    Error, Result,
    asset::{Model, loading::Budget},
    binary::{self, Digest},
    error::ensure,
};

const MAGIC: &[u8; 8] = b"\x89THRONG\n";
const VERSION: u32 = 1;
const ELEMENT: &str = "baked model";

pub(crate) fn is_baked(bytes: &[u8]) -> bool {
    // Without the line ending, so that a file which was copied as text is said to be damaged.
    bytes.starts_with(&MAGIC[..7])
}

pub(crate) fn write_baked(model: &Model, outputs: BakedOutputs) -> Vec<u8> {
    let body = binary::encode(&StoredModel::of(model, outputs));
    [&MAGIC[..], &VERSION.to_le_bytes(), blake3::hash(&body).as_bytes(), &body].concat()
}

pub(crate) fn read_baked(bytes: &[u8], budget: &Budget<'_>) -> Result<Model> {
    let damaged = || Error::invalid(ELEMENT, "it is cut short or damaged; bake it again");
    let (version, rest) = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
    let version = u32::from_le_bytes(*version);
    ensure!(version == VERSION, ELEMENT, "it is of version {version}, and this release reads version {VERSION}");
    let (checksum, body): (&Digest, _) = rest.split_first_chunk().ok_or_else(damaged)?;
    if blake3::hash(body) != *checksum {
        return Err(damaged());
    }
    budget.reserve(body.len() as u64, 2)?;
    let malformed = "it is malformed, or has more records than `LoadOptions::max_decoded_bytes` allows";
    let model: Option<StoredModel> = binary::decode(body, budget.options.max_decoded_bytes);
    model
        .ok_or_else(|| Error::invalid(ELEMENT, malformed))?
        .restore(budget, None)
        .map_err(|error| error.within(ELEMENT))
}
