//! Baked models, and damage to them that gets past the checksum.

use serde_json::{Value, json};
use throng::{Model, bake::Baker};

use super::{super::random::Random, file::File, samples, vrm};

const CHECKSUM: std::ops::Range<usize> = 12..44;

/// With a bone far away, since the skeleton's size decides how large the impostors are.
pub fn bake(file: &File) -> Vec<u8> {
    let mut file = file.clone();
    let far = file.push("nodes", json!({"name": "far", "translation": [0, 9, 0]}));
    file.json
        .pointer_mut("/scenes/0/nodes")
        .and_then(Value::as_array_mut)
        .into_iter()
        .for_each(|roots| roots.push(json!(far)));
    Baker::new().bake_model(&Model::from_gltf(&file.glb()).unwrap())
}

pub fn all() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("baked-rigged", bake(&samples::rigged())),
        ("baked-hill", bake(&samples::hill())),
        ("baked-variants", bake(&samples::with_variants())),
        ("baked-vrm", bake(&vrm::avatar(1))),
    ]
}

/// Gives a baked model the checksum of what it now holds, and leaves any other file alone.
pub fn reseal(bytes: &mut [u8]) {
    if bytes.starts_with(b"\x89THRONG") && bytes.len() >= CHECKSUM.end {
        let checksum = blake3::hash(&bytes[CHECKSUM.end..]);
        bytes[CHECKSUM].copy_from_slice(checksum.as_bytes());
    }
}

/// A resealed copy with up to three changes.
pub fn damaged(whole: &[u8], seed: u64) -> Vec<u8> {
    let (mut bytes, mut random) = (whole.to_vec(), Random(seed));
    // Depth maps are most of a file and the least of its structure. They are long stretches with no change or no zero.
    let is_structure = |place: usize| {
        let near = &whole[place - 16..(place + 16).min(whole.len())];
        near.contains(&0) && near[2..] != near[..near.len() - 2]
    };
    for _ in 0..=random.below(3) {
        let tries = 1 + 200 * random.below(2);
        let places: Vec<_> = (0..tries).map(|_| CHECKSUM.end + random.below(whole.len() - CHECKSUM.end - 3)).collect();
        let place = places.iter().copied().find(|&place| is_structure(place)).unwrap_or(places[0]);
        match random.below(3) {
            0 => bytes[place] = random.below(256) as u8,
            1 => bytes[place] = bytes[place].wrapping_add(random.pick(&[1, 255])),
            _ => {
                let word = random.pick(&[0.0, -1.0, 1e-42, 9e11, 3e38, f32::NAN, f32::from_bits(u32::MAX)]);
                bytes[place..][..4].copy_from_slice(&word.to_le_bytes());
            }
        }
    }
    reseal(&mut bytes);
    bytes
}
