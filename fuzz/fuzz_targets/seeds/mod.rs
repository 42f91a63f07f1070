//! The inputs that a target starts from.

use std::{env, fs, path::PathBuf};

/// Writes a target's seeds into the corpus folder that `scripts/fuzz` names. Call it from `init:`.
pub fn write_seeds(seeds: impl IntoIterator<Item = (&'static str, Vec<u8>)>) {
    let Some(folder) = env::var_os("THRONG_FUZZ_SEEDS").map(PathBuf::from) else { return };
    for (name, bytes) in seeds {
        fs::write(folder.join(name), bytes).expect("the corpus folder is writable");
    }
}
