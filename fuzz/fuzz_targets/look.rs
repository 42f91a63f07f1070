//! Reads a look's text, and checks that whatever is accepted reads the same after being written.
#![no_main]

use libfuzzer_sys::fuzz_target;
use throng_fuzz::{round_trip, write_seeds};

const SAMPLE: &[u8] = include_bytes!("../../tests/samples/look-1.txt");

fuzz_target!(init: write_seeds([("sample", SAMPLE.into())]), |text: &str| {
    round_trip::look(text);
});
