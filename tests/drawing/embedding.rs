//! The contract with a host, through the raw-ash engine of the `embed` example.

mod deferred;
mod frames;
mod lending;
mod lights;
mod motion;
mod outputs;
#[cfg(feature = "shaderc")]
mod rays;
mod scenery;
#[cfg(feature = "shaderc")]
mod shaders;
mod sharing;
mod streaming;
mod targets;

use throng::{Color, Crowd, Texture, TextureSlot};

use crate::support::drawing::*;

/// A square: half green above, and red below.
fn flag() -> Crowd {
    let pixels: Vec<_> = (0..64).map(|index| if index < 32 { [0, 255, 0, 255] } else { [255, 0, 0, 255] }).collect();
    let paint = unlit(Color::linear(1.0, 0.5, 1.0)).texture(TextureSlot::BaseColor, Texture::new(&image(8, &pixels)));
    alone(&prop(square(), paint)).0
}
