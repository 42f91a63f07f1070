//! Reads a look's text, and checks that whatever is accepted reads the same after being written.
#![no_main]

mod seeds;

use libfuzzer_sys::fuzz_target;
use seeds::write_seeds;
use support::round_trip;

const SAMPLE: &[u8] = include_bytes!("../../tests/samples/look-1.txt");

fuzz_target!(init: write_seeds([("sample", SAMPLE.into())]), |text: &str| {
    round_trip::look(text);
});
