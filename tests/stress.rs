//! The GPU under stress. Each test runs with validation on, and fails on any message or leak.

#[allow(dead_code, reason = "the drawing tests use the rest")]
#[path = "drawing/common.rs"]
mod common;
#[allow(dead_code, unused_imports, reason = "the drawing tests use the rest")]
mod harness;

mod stress {
    mod cast;
    mod full_tables;
    mod full_textures;
    mod heap;
    mod odd_input;
    mod random_run;
    mod recovery;
}
