mod fixtures;
mod names;
#[cfg(feature = "gltf")]
mod real_names;
