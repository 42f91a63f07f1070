//! Reads a material file, and checks that whatever is accepted reads the same as UTF-16.
#![no_main]

mod seeds;

use libfuzzer_sys::fuzz_target;
use seeds::write_seeds;
use support::round_trip;

const SAMPLE: &[u8] = include_bytes!("../../tests/samples/material-1.toml");

fuzz_target!(init: write_seeds([("sample", SAMPLE.into())]), |bytes: &[u8]| {
    round_trip::material(bytes);
});
