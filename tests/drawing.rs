//! Tests that draw. Each opens a device with validation on, and fails on any message.

#[path = "support/corpus.rs"]
mod corpus;
#[allow(dead_code, reason = "the stress tests use the rest")]
mod harness;
#[path = "support/memory.rs"]
mod memory;

mod drawing {
    #[allow(dead_code, reason = "the golden tests use the rest")]
    pub mod common;
    mod crowds;
    mod cutouts;
    mod dressing;
    mod embedding;
    mod fur;
    mod impostors;
    mod levels;
    mod materials;
    mod occlusion;
    mod shadows;
    mod steady;
}
