use std::{collections::BTreeMap, sync::Arc};

use crate::binary::{Digest, digest_of};

/// What a baked model brought for one mesh or clip: encoded outputs, by the keys of their jobs. They are not trusted.
#[derive(Clone, Default)]
pub(crate) struct Prebaked {
    /// Each with its own digest.
    outputs: Arc<BTreeMap<Digest, (Vec<u8>, Digest)>>,
    digest_of_all: Digest,
}

impl Prebaked {
    pub fn new(outputs: BTreeMap<Digest, Vec<u8>>) -> Self {
        let with_digest = |(key, bytes): (Digest, Vec<u8>)| {
            let digest = digest_of(&[&bytes]);
            (key, (bytes, digest))
        };
        let outputs: BTreeMap<_, _> = outputs.into_iter().map(with_digest).collect();
        let pieces: Vec<&[u8]> = outputs.iter().flat_map(|(key, (_, digest))| [&key[..], digest]).collect();
        let digest_of_all = if pieces.is_empty() { Digest::default() } else { digest_of(&pieces) };
        Self { outputs: Arc::new(outputs), digest_of_all }
    }

    pub fn is_empty(&self) -> bool {
        self.outputs.is_empty()
    }

    pub fn get(&self, key: &Digest) -> Option<&[u8]> {
        self.outputs.get(key).map(|(bytes, _)| &bytes[..])
    }

    /// Keeps a job's output apart from that of an equal asset whose file brought something else. One that was not
    /// brought may be made from any that were.
    pub fn origin(&self, key: &Digest) -> &Digest {
        self.outputs.get(key).map_or(&self.digest_of_all, |(_, digest)| digest)
    }
}
