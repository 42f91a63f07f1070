//! The frozen samples, and the files that they name.

use serde_json::json;
use tempfile::TempDir;
use throng::{Image, Look};

use crate::support::{files::write, gltf::pictures::encode};

pub const LOOK: &str = include_str!("../samples/look-1.txt");
pub const MATERIAL: &str = include_str!("../samples/material-1.toml");
pub const SCENE: &str = include_str!("../samples/scene-1.toml");
pub const MESSAGE: &[u8] = include_bytes!("../samples/message-1.bin");

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];

pub fn part_names(look: &Look) -> Vec<&str> {
    let mut names: Vec<_> = look.parts().map(|part| part.name()).collect();
    names.sort();
    names.dedup();
    names
}

pub fn pixel(rgba: [u8; 4]) -> Image {
    Image::new([1, 1], rgba.into()).unwrap()
}

fn png(rgba: [u8; 4]) -> Vec<u8> {
    encode(image::RgbaImage::from_pixel(1, 1, rgba.into()), image::ImageFormat::Png)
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
