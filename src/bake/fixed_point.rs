//! Three numbers in 64 bits, as multiples of one step. `unpack_triple` in `shaders/records/packing.glsl` reads them.

use glam::Vec3;

const MOST_STEPS: f32 = ((1 << 20) - 1) as f32;

pub(super) type Triple = [u32; 2];

/// The finest power of two that reaches all of these.
pub(super) fn step_for(values: impl Iterator<Item = Vec3>) -> f32 {
    let least = (values.map(|value| value.abs().max_element()).fold(0.0, f32::max) / MOST_STEPS).max(f32::MIN_POSITIVE);
    f32::from_bits(least.to_bits().next_multiple_of(1 << (f32::MANTISSA_DIGITS - 1)))
}

pub(super) fn pack_triple(value: Vec3, step: f32) -> Triple {
    let [x, y, z] = (value / step).round().to_array().map(|steps| (steps as i32).cast_unsigned());
    [x << 11 | y >> 10 & 0x7ff, z << 11 | y << 1 & 0x7ff]
}

pub(super) fn unpack_triple([low, high]: Triple, step: f32) -> Vec3 {
    Vec3::from([low, low << 21 | (high & 0x7ff) << 10, high].map(|word| (word.cast_signed() >> 11) as f32)) * step
}
