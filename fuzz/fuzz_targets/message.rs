//! Reads a look message, and checks that whatever is accepted reads the same after being written.
#![no_main]

mod seeds;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use seeds::write_seeds;
use support::round_trip;
use throng::LookMessage;

const HEADER_LEN: usize = 12;

fn seeds() -> [(&'static str, Vec<u8>); 3] {
    let every_field = include_str!("../../tests/samples/look-1.txt").parse().unwrap();
    [
        ("sample", include_bytes!("../../tests/samples/message-1.bin").into()),
        ("every-field", LookMessage::dress(1, &every_field).unwrap().to_bytes()),
        ("remove", LookMessage::remove(1).to_bytes()),
    ]
}

fuzz_target!(init: write_seeds(seeds()), |bytes: &[u8]| {
    round_trip::message(bytes);
});

// Any change of size would be refused at the header, so the length there is usually put right.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let size = fuzzer_mutate(data, size, max_size);
    if size >= HEADER_LEN && !seed.is_multiple_of(8) {
        data[HEADER_LEN - 2..HEADER_LEN].copy_from_slice(&((size - HEADER_LEN) as u16).to_le_bytes());
    }
    size
});
