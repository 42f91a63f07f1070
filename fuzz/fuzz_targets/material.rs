//! Reads a material file, and checks that whatever is accepted reads the same as UTF-16.
#![no_main]

use libfuzzer_sys::fuzz_target;
use throng_fuzz::{round_trip, write_seeds};

const SAMPLE: &[u8] = include_bytes!("../../tests/samples/material-1.toml");

fuzz_target!(init: write_seeds([("sample", SAMPLE.into())]), |bytes: &[u8]| {
    round_trip::material(bytes);
});
