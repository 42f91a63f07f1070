//! Tests that draw. Each opens a device with validation on, and fails on any message.

#[path = "../examples/embed/canvas.rs"]
mod canvas;
#[path = "../examples/embed/frames.rs"]
mod frames;
#[path = "../examples/embed/host.rs"]
mod host;

mod drawing {
    pub mod common;
    mod crowds;
    mod dressing;
    mod embedding;
    mod fur;
    mod impostors;
    mod materials;
    mod occlusion;
    mod shadows;
    mod steady;
}
