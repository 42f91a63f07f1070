//! The structs and constants of `shaders/records`, which describes them. The build translates them.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

pub(crate) use generated::*;

#[allow(dead_code, clippy::unnecessary_cast, unused_parens, reason = "only the shaders use some of it")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/records.rs"));
}

#[cfg(test)]
mod tests;

// The least `maxUniformBufferRange` that a device may have.
const _: () = assert!(size_of::<Frame>() <= 16_384);

impl From<crate::Transform> for Local {
    fn from(transform: crate::Transform) -> Self {
        Self {
            rotation: transform.rotation.into(),
            translation: transform.translation.into(),
            scale: transform.scale.into(),
            ..Self::default()
        }
    }
}

impl From<crate::Wind> for Wind {
    fn from(wind: crate::Wind) -> Self {
        const GUSTS_IN_UNIT: f32 = 0.35;
        let frequency = (wind.frequency * WIND_SECONDS as f32).round() / WIND_SECONDS as f32;
        let waves = wind.push.normalize_or_zero() * GUSTS_IN_UNIT;
        Self { push: wind.push.into(), gusts: wind.gusts, waves: waves.into(), frequency }
    }
}

impl MorphName {
    /// `owner` is a glTF node and the morph's index in its mesh.
    pub fn new(name: &str, owner: Option<(usize, usize)>) -> Self {
        let (node, index) = owner.map_or((NONE, 0), |(node, index)| (node as u32, index as u32));
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(name);
        Self { name: bytemuck::cast(hash), node, index, ..Self::default() }
    }
}

/// For `unpack_pair`. Neither is negative, and each is rounded up.
pub(crate) fn pack_pair(pair: [f32; 2]) -> u32 {
    let [low, high] = pair.map(|value| value.abs().min(UNBOUNDED).to_bits().div_ceil(1 << 16));
    high << 16 | low
}

/// The flag if the condition holds, or else no bits.
pub(crate) fn flag(condition: bool, flag: u32) -> u32 {
    if condition { flag } else { 0 }
}
