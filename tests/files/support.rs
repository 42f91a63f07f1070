use std::{fmt::Debug, fs, path::Path};

use serde_json::json;
use tempfile::TempDir;
use throng::{
    Attachment, BodyZone, Color, FurRecipe, HumanBone, Image, Look, MissingBones, Outfit, Recipe, Transform,
    Visibility, Wind,
    glam::{Quat, Vec3},
};

pub const LOOK: &str = include_str!("../samples/look-1.txt");
pub const MATERIAL: &str = include_str!("../samples/material-1.toml");
pub const SCENE: &str = include_str!("../samples/scene-1.toml");
pub const MESSAGE: &[u8] = include_bytes!("../samples/message-1.bin");

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];

#[track_caller]
pub fn assert_refused<T: Debug>(result: throng::Result<T>, words: &[&str]) {
    let message = result.expect_err("it should be refused").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

pub fn part_names(look: &Look) -> Vec<&str> {
    let mut names: Vec<_> = look.parts().map(|part| part.name()).collect();
    names.sort();
    names.dedup();
    names
}

pub fn pixel(rgba: [u8; 4]) -> Image {
    Image::new([1, 1], rgba.into()).unwrap()
}

pub fn write(folder: impl AsRef<Path>, path: &str, bytes: impl AsRef<[u8]>) {
    let path = folder.as_ref().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn png(rgba: [u8; 4]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&rgba).unwrap();
    bytes
}

/// One triangle called `Card`, in one file. It uses its green and blue images, and not its red one.
pub fn card() -> String {
    let uri = |bytes: &[u8]| bytes.iter().fold("data:,".to_owned(), |uri, byte| format!("{uri}%{byte:02X}"));
    let corners: Vec<u8> =
        [0f32, 0., 0., 1., 0., 0., 0., 1., 0.].iter().flat_map(|value| value.to_le_bytes()).collect();
    let gltf = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "Card", "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
        "materials": [{
            "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } },
            "emissiveTexture": { "index": 1 },
        }],
        "textures": [{ "source": 0 }, { "source": 1 }],
        "images": ([GREEN, BLUE, RED].map(|rgba| json!({ "uri": uri(&png(rgba)) }))),
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] },
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "byteLength": 36, "uri": uri(&corners) }],
    });
    gltf.to_string()
}

/// The samples, with every file that they name.
pub fn assets() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write(&folder, "Models/card.gltf", card());
    write(&folder, "Textures/red.png", png(RED));
    write(&folder, "material-1.toml", MATERIAL);
    write(&folder, "scene-1.toml", SCENE);
    folder
}

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn unit(&mut self) -> f32 {
        self.below(1 << 24) as f32 / (1 << 24) as f32
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::new(self.unit(), -self.unit(), self.unit() * 1e-9)
    }

    pub fn name(&mut self) -> String {
        let pieces = "a Hat % %3B %- - | ; = , @ # . \" ' \\ / [ é 🦊 \n \r \t \0 \x1b \u{a0} \u{2028} \u{feff} \u{85}";
        let pieces: Vec<_> = pieces.split(' ').chain([" "]).collect();
        (0..self.below(5)).map(|_| self.pick(&pieces)).collect()
    }

    fn path(&mut self) -> &'static str {
        self.pick(&["a.toml", " b/c;d=e,f|g.png", "100%41/%-", "%-", "é 🦊/x.glb#image2", "\u{a0}\u{2028}"])
    }

    fn color(&mut self) -> Color {
        match self.below(4) {
            0 => Color::hex(self.below(1 << 24) as u32),
            1 => Color::linear(self.unit(), 200.0, 1e-20).with_alpha(self.unit()),
            2 => Color::linear(255.0, 128.0, 0.0),
            _ => "Navy".parse().unwrap(),
        }
    }

    fn fur(&mut self) -> FurRecipe {
        let mut fur = FurRecipe::default();
        let settings = &mut fur.settings;
        (settings.shells, settings.length, settings.spread) = (self.below(129) as u32, self.unit(), -self.unit());
        (settings.tip_color, settings.casts_shadows) = (self.color(), self.below(2) == 0);
        settings.wind = (self.below(2) == 0).then(|| Wind::new(self.vector()));
        fur.chaos_map = (self.below(2) == 0).then(|| self.path().into());
        fur
    }

    pub fn recipe(&mut self) -> Recipe {
        let mut recipe = Recipe::new();
        for _ in 0..self.below(20) {
            let (name, other) = (self.name(), self.name());
            let (name, names) = (name.as_str(), &[name.as_str(), other.as_str()][..self.below(3)]);
            let offset = Transform {
                translation: self.vector(),
                rotation: Quat::from_rotation_y(self.unit()),
                scale: self.vector(),
            };
            let missing = self.pick(&[MissingBones::Refuse, MissingBones::FollowParent]);
            match self.below(15) {
                0 => recipe.set_body(Some(self.path())).unwrap(),
                1 => recipe.set_parts(Some(names)),
                2 => recipe.attach(Attachment::bound(self.path(), missing).with_parts(names)).unwrap(),
                3 => recipe.attach(Attachment::fixed(self.path(), name, offset).with_parts(names)).unwrap(),
                4 => recipe.set_visibility(name, self.pick(&[Visibility::Hidden, Visibility::ShadowOnly])),
                5 => recipe.set_color(name, self.color()).unwrap(),
                6 => recipe.set_material(name, Some(self.path())).unwrap(),
                7 => recipe.set_all_materials(Some(self.path())).unwrap(),
                8 => recipe.set_tint(self.color()).unwrap(),
                9 => recipe
                    .set_outfit(Some(Outfit::new(self.color(), self.color(), self.color(), self.color())))
                    .unwrap(),
                10 => recipe.set_outfitted(name, Some(self.below(2) == 0)),
                11 => recipe.set_hidden_zones(name, &[self.pick(BodyZone::ALL), self.pick(BodyZone::ALL)]),
                12 => recipe.set_morph(name, Some(-self.unit())).unwrap(),
                13 => recipe.set_bone(self.pick(HumanBone::ALL), names.first().copied()),
                _ => recipe.set_fur(name, Some(&self.fur())).unwrap(),
            }
        }
        recipe
    }
}
