//! Damages files in ways that get past the JSON parser.

use serde_json::{Value, json};

use super::{super::random::Random, file::File};

/// Changes one value somewhere in the JSON.
pub fn mutate_json(value: &mut Value, random: &mut Random) {
    let goes_deeper = random.below(12) > 0;
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            let key = fields.keys().nth(random.below(fields.len())).unwrap().clone();
            if goes_deeper {
                mutate_json(&mut fields[&key], random);
            } else if random.below(2) == 0 {
                fields.remove(&key);
            } else {
                let (key, added) = random.pick(&additions());
                fields.insert(key.into(), added);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            let index = random.below(items.len());
            match random.below(3) {
                _ if goes_deeper => mutate_json(&mut items[index], random),
                0 => drop(items.remove(index)),
                _ => items.push(items[index].clone()),
            }
        }
        Value::String(text) if goes_deeper => {
            let words = "SCALAR VEC2 VEC3 VEC4 MAT2 MAT4 STEP CUBICSPLINE scale rotation weights INDICES TRIANGLES \
                ATTRIBUTES OCTAHEDRAL QUATERNION EXPONENTIAL COLOR BLEND Hips Head \u{1b}[2J\n";
            *text = random.pick(&words.split(' ').collect::<Vec<_>>()).into();
        }
        Value::Number(number) if goes_deeper => {
            let old = number.as_u64().unwrap_or(1);
            let near =
                [old.wrapping_add(1), old.wrapping_sub(1), old.wrapping_mul(2), old / 2, random.below(12) as u64];
            let far = [255, 65_536, 3_000_000, u32::MAX.into(), 1 << 40, u64::MAX];
            *value = json!(if random.below(4) > 0 { random.pick(&near) } else { random.pick(&far) });
        }
        _ => {
            *value =
                random.pick(&[json!(null), json!(-1), json!(1e38), json!(1e-40), json!(1e300), json!([]), json!({})])
        }
    }
}

fn additions() -> Vec<(&'static str, Value)> {
    let numbers = [("mode", 5), ("mode", 6), ("byteStride", 8), ("byteOffset", 2), ("mesh", 0), ("skin", 0)];
    let attributes = ["TANGENT", "NORMAL", "COLOR_0", "TEXCOORD_1", "JOINTS_1", "WEIGHTS_1"].map(|name| (name, 3));
    let others = [
        ("normalized", json!(true)),
        ("filter", json!("EXPONENTIAL")),
        ("children", json!([0])),
        ("weights", json!([1e30])),
        ("scale", json!([1e19, 0, -1])),
    ];
    numbers.into_iter().chain(attributes).map(|(key, value)| (key, json!(value))).chain(others).collect()
}

/// Changes a byte or a word of the binary chunk.
pub fn mutate_binary(file: &mut File, random: &mut Random) {
    let Some(last) = file.binary.len().checked_sub(4) else { return };
    let place = random.below(last + 1);
    if random.below(2) == 0 {
        file.binary[place] = random.below(256) as u8;
    } else {
        let word = random.pick(&[0.0, -1.0, 1e-42, 9e11, 3e38, f32::NAN, f32::from_bits(u32::MAX)]);
        file.binary[place & !3..][..4].copy_from_slice(&word.to_le_bytes());
    }
}

/// A copy with up to three changes: to its JSON for an even seed, and to its binary chunk for an odd one.
pub fn damaged(whole: &File, seed: u64) -> Vec<u8> {
    let (mut file, mut random) = (whole.clone(), Random(seed));
    for _ in 0..=random.below(3) {
        match seed % 2 {
            0 => mutate_json(&mut file.json, &mut random),
            _ => mutate_binary(&mut file, &mut random),
        }
    }
    file.glb()
}
