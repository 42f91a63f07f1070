//! Damaged samples never panic, and whatever is accepted can be written and read again.

use throng::scene::{Library, Scene};

use super::fixtures::{LOOK, MATERIAL, MESSAGE, SCENE, assets};
use crate::support::{random::Random, round_trip};

const SPLINTERS: &str = "| ; = , % %- %0A . .. / \\ \" ' [ ] { } # \n \r \0 - 0 9 e38 1e99 nan inf é \u{feff} 0x false";

/// Calls `read` on many damaged copies, of which it must accept some and refuse some.
fn damage(sample: &[u8], rounds: usize, mut read: impl FnMut(&[u8]) -> bool) {
    let (mut random, splinters) = (Random(4), SPLINTERS.split(' ').collect::<Vec<_>>());
    let mut accepted = 0;
    for _ in 0..rounds {
        let mut bytes = sample.to_vec();
        for _ in 0..=random.below(3) {
            let start = random.below(bytes.len() + 1);
            let end = bytes.len().min(start + random.pick(&[0, 1, 1, 2, 8, 1000]));
            let patch = match random.below(4) {
                0 => vec![random.below(256) as u8],
                1 => sample[random.below(sample.len())..].iter().take(random.below(12)).copied().collect(),
                _ => random.pick(&splinters).into(),
            };
            bytes.splice(start..end, patch);
        }
        accepted += usize::from(read(&bytes));
    }
    assert!(accepted > rounds / 200 && accepted < rounds, "{accepted} of {rounds} were accepted");
}

#[test]
fn look_text() {
    let folder = assets();
    let mut library = Library::new(&folder).unwrap();
    damage(LOOK.replace("card", "Models/card.gltf").as_bytes(), 20_000, |bytes| {
        let recipe = round_trip::look(&String::from_utf8_lossy(bytes));
        recipe.and_then(|recipe| round_trip::accepted(library.look(&recipe))).is_some()
    });
}

#[test]
fn messages() {
    damage(MESSAGE, 20_000, |bytes| round_trip::message(bytes).is_some());
}

#[test]
fn material_files() {
    damage(MATERIAL.as_bytes(), 10_000, |bytes| round_trip::material(bytes).is_some());
}

#[test]
fn scene_files() {
    damage(SCENE.as_bytes(), 10_000, |bytes| round_trip::scene(bytes).is_some());
}

#[test]
fn deep_nesting_is_refused() {
    for (start, nest) in [("a = ", "["), ("a = ", "{a="), ("", "a."), ("[", "a.")] {
        for end in ["a = 1", "a]"] {
            assert!(Scene::from_toml(format!("version = 1\n{start}{}{end}", nest.repeat(100_000)).as_bytes()).is_err());
        }
    }
}
