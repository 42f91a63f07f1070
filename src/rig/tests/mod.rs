mod attaching;
mod exports;
mod fixtures;
mod names;
#[cfg(feature = "gltf")]
mod real_motion;
#[cfg(feature = "gltf")]
mod real_names;
#[cfg(feature = "gltf")]
mod real_parts;
mod retargeting;
