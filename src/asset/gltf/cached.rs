//! Takes an imported model from the cache, if the file and all that it names are as they were.

use std::time::Instant;

use super::pixels::CODEC;
use crate::{
    Result,
    asset::{
        Model,
        loading::{Budget, Files, Lookup},
        stored::{BakedOutputs, StoredModel},
    },
    binary::{self, digest_of},
    disk_cache::WORTH_KEEPING,
};

pub(super) fn cached(
    bytes: &[u8],
    files: Option<&Files<'_>>,
    budget: &Budget<'_>,
    import: impl FnOnce() -> Result<Model>,
) -> Result<Model> {
    let Some(cache) = &budget.options.cache else { return import() };
    // A model that passed under some limits may not under others.
    let key = digest_of(&[b"import", bytes, bytemuck::cast_slice(&budget.options.limits()), &[files.is_some().into()]]);
    let reopen = |entry: Vec<u8>| {
        let (lookups, model): (Vec<Lookup>, StoredModel) = binary::decode(&entry, u64::MAX)?;
        drop(entry);
        files.is_none_or(|files| files.finds_again(&lookups)).then_some(())?;
        model.restore(&Budget::new(&budget.options.clone().max_decoded_bytes(u64::MAX)), Some(&CODEC)).ok()
    };
    if let Some(model) = cache.read(&key).and_then(reopen) {
        return Ok(model);
    }
    let (started, model) = (Instant::now(), import()?);
    if started.elapsed() >= WORTH_KEEPING
        && let Some(lookups) = files.map_or(Some(Vec::new()), Files::lookups)
    {
        cache.write(&key, &binary::encode(&(lookups, StoredModel::of(&model, BakedOutputs::default()))));
    }
    Ok(model)
}
