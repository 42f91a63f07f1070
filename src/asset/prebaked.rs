use std::{collections::BTreeMap, sync::Arc};

use crate::binary::{Digest, digest_of};

/// What a baked model brought for one mesh or clip: encoded outputs, by the keys of their jobs. They are not trusted.
#[derive(Clone, Default)]
pub(crate) struct Prebaked {
    outputs: Arc<BTreeMap<Digest, Vec<u8>>>,
    /// Keeps what is made from these apart from what is made from an equal asset of another file.
    pub origin: Digest,
}

impl Prebaked {
    pub fn new(outputs: BTreeMap<Digest, Vec<u8>>) -> Self {
        let pieces: Vec<&[u8]> = outputs.iter().flat_map(|(key, bytes)| [&key[..], bytes]).collect();
        Self {
            origin: if pieces.is_empty() { Digest::default() } else { digest_of(&pieces) },
            outputs: Arc::new(outputs),
        }
    }

    pub fn get(&self, key: &Digest) -> Option<&[u8]> {
        self.outputs.get(key).map(Vec::as_slice)
    }
}
