//! Loads a glTF file or a baked model, then builds its detail levels and samples its clips.
#![no_main]

mod seeds;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use seeds::write_seeds;
use support::{
    gltf::{
        baked,
        exercise::exercise,
        file::File,
        mutate::{mutate_binary, mutate_json},
        samples,
    },
    random::Random,
};

fuzz_target!(init: write_seeds(samples::all().into_iter().chain(baked::all())), |bytes: &[u8]| {
    exercise(bytes);
});

// Most changes to raw bytes only break the JSON, so a GLB is usually taken apart and changed in one of its chunks.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = Random(seed.into());
    let Some(mut file) = File::from_glb(&data[..size]).filter(|_| random.below(8) > 0) else {
        let size = fuzzer_mutate(data, size, max_size);
        baked::reseal(&mut data[..size]);
        return size;
    };
    match (random.below(5), file.binary.len()) {
        (0 | 1, _) | (_, 0) => mutate_json(&mut file.json, &mut random),
        (2, _) => mutate_binary(&mut file, &mut random),
        (_, length) => _ = fuzzer_mutate(&mut file.binary, length, length),
    }
    let bytes = file.glb();
    let size = bytes.len().min(max_size);
    data[..size].copy_from_slice(&bytes[..size]);
    size
});
