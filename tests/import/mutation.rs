//! A short, seeded form of the `model` fuzz target.

use crate::support::gltf::{baked, exercise::exercise, file::File, mutate::damaged, samples};

#[test]
fn damaged_files_are_refused_or_usable() {
    const ROUNDS: u64 = 600;
    for (name, bytes) in samples::all() {
        assert!(exercise(&bytes), "{name} does not load");
        let Some(whole) = File::from_glb(&bytes) else { continue };
        let loads = |&seed: &u64| {
            std::panic::catch_unwind(|| exercise(&damaged(&whole, seed)))
                .unwrap_or_else(|_| panic!("{name}, seed {seed}"))
        };
        let loaded = (0..ROUNDS).filter(loads).count() as u64;
        assert!((ROUNDS / 20..ROUNDS * 19 / 20).contains(&loaded), "{loaded} of {name} loaded, so little was tried");
    }
}

#[test]
fn damaged_baked_models_are_refused_or_usable() {
    const ROUNDS: u64 = 300;
    for (name, whole) in baked::all() {
        assert!(exercise(&whole), "{name} does not load");
        let loads = |&seed: &u64| {
            std::panic::catch_unwind(|| exercise(&baked::damaged(&whole, seed)))
                .unwrap_or_else(|_| panic!("{name}, seed {seed}"))
        };
        let loaded = (0..ROUNDS).filter(loads).count() as u64;
        assert!((ROUNDS / 20..ROUNDS).contains(&loaded), "{loaded} of {name} loaded, so little was tried");
    }
}

#[test]
fn a_file_cut_at_any_length_is_refused() {
    for bytes in [samples::rigged().glb(), samples::rigged().gltf().into_bytes()] {
        assert!((0..bytes.len()).all(|length| !exercise(&bytes[..length])));
    }
}

/// One of the decoder's messages has a line break in it.
#[test]
fn draco_errors_are_one_line() {
    let mut messages = String::new();
    for whole in [samples::draco(0), samples::draco(1)] {
        for place in 0..whole.binary.len() - 1 {
            let mut file = whole.clone();
            // Where this lands on an attribute's header, it claims raw values of three bytes each.
            file.binary[place..place + 2].copy_from_slice(&[0, 3]);
            messages.extend(throng::Model::from_gltf(&file.glb()).err().map(|error| error.to_string()));
        }
    }
    assert!(messages.contains("raw corrections") && !messages.contains(char::is_control));
}
