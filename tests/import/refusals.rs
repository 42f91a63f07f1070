//! Each way for a file to be wrong, and the words that name it.

use serde_json::json;
use throng::Model;

use super::checks::*;
use crate::support::gltf::{file::*, pictures::png, samples::*};

#[test]
fn other_formats_are_refused_by_name() {
    let whole = square().glb();
    let edited = |place: usize, bytes: &[u8]| [&whole[..place], bytes, &whole[place + bytes.len()..]].concat();
    let cases: [(&[u8], _); _] = [
        (b"Kaydara FBX Binary  \0", "FBX file; convert it"),
        (b"; FBX 7.4.0 project file", "FBX file; convert it"),
        (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (b"BLENDER-v300", "Blender file"),
        (b"PK\x03\x04", "ZIP"),
        (b"\x1f\x8b\x08", "gzip"),
        (b"\n\n<!DOCTYPE html>", "web page"),
        (b"v 0 0 0", "neither a GLB header nor JSON"),
        (b" \n", "empty"),
        (b"{\"asset\":", "JSON: EOF"),
        (b"{}", "asset version"),
        (&whole[..8], "only 8 bytes"),
        (&whole[..whole.len() - 1], "GLB header: the file is cut short"),
        (&edited(4, &[1]), "version 1"),
        (&edited(8, &[4, 0]), "no JSON chunk"),
        (&edited(12, &[255; 4]), "GLB chunk: it is cut short"),
    ];
    for (bytes, cause) in cases {
        assert_refused(Model::from_gltf(bytes), cause);
    }
}

#[test]
fn a_fault_in_the_json_is_named_with_its_element() {
    let cases = [
        ("/asset/version", json!("1.0"), "only glTF 2"),
        ("/extensionsRequired", json!(["ACME_x"]), "required extension `ACME_x`: it is not supported; export"),
        ("/nodes/2/translation", json!("up"), "JSON at `nodes[2].translation`"),
        ("/scene", json!(4), "scene 4: the file has only 1"),
        ("/scenes/0/nodes/0", json!(9), "scene, node 9"),
        ("/nodes/2/children", json!([1]), "form a cycle"),
        ("/nodes/0/children", json!([2]), "node 2 `tip`: it is listed as a child more than once"),
        ("/nodes/1/children", json!([7]), "node 1 `base`, child node 7"),
        ("/nodes/2/rotation", json!([0, 0, 0, 0]), "node 2 `tip`, rotation"),
        ("/nodes/2/scale", json!([1e300, 1, 1]), "not finite"),
        ("/nodes/0/mesh", json!(3), "node 0 `thing`, mesh 3"),
        ("/nodes/0/skin", json!(3), "skin 3"),
        ("/nodes/0/weights", json!([1e300]), "morph weights"),
        ("/skins/0/joints", json!([1]), "they use joint 1, but the skin has 1 joints"),
        ("/skins/0/joints", json!([1, 8]), "skin 0, node 8"),
        ("/accessors/4/count", json!(1), "inverse bind matrices: there are 1 for 2 joints"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(99), "POSITION, accessor 99"),
        ("/meshes/0/primitives/0/attributes", json!({"POSITION": 0, "JOINTS_0": 2}), "no WEIGHTS_0"),
        ("/meshes/0/primitives/0/mode", json!(9), "primitive 0, mode"),
        ("/meshes/0/primitives/0/material", json!(0), "material 0"),
        ("/accessors/0/count", json!(4_000_000_000u64), "need 48000000000 bytes"),
        ("/accessors/0/byteOffset", json!(u64::MAX), "but the buffer view has 48"),
        ("/accessors/0/type", json!("VEC2"), "3 components are needed"),
        ("/accessors/0/componentType", json!(1), "accessor 0, type"),
        ("/accessors/0/bufferView", json!(99), "buffer view 99"),
        ("/accessors/1/count", json!(5), "5 corners do not make whole triangles"),
        ("/accessors/3/count", json!(3), "weights: there are 3 for 4 vertices"),
        ("/accessors/5/count", json!(3), "sparse indices: 3 is past the count of 3"),
        ("/accessors/5/sparse/count", json!(5), "sparse count"),
        ("/bufferViews/0/byteStride", json!(8), "stride: 8 bytes is less"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "buffer view 0, buffer 0: the view ends at"),
        ("/bufferViews/0/buffer", json!(1), "buffer 1"),
        ("/animations/0/channels/0/sampler", json!(5), "animation 0 `slide`, channel 0, sampler 5"),
        ("/animations/0/channels/0/target/node", json!(5), "channel 0, node 5"),
        ("/animations/0/samplers/0/interpolation", json!("BOUNCE"), "interpolation"),
        ("/animations/1/samplers/0/interpolation", json!("LINEAR"), "2 times need 2 values, not 6"),
    ];
    for (pointer, value, cause) in cases {
        assert_refused(Model::from_gltf(&rigged().with(pointer, value).glb()), cause);
    }
    for (pointer, cause) in [("/textures/0/source", "image 7"), ("/textures/0/sampler", "sampler 7")] {
        assert_refused(Model::from_gltf(&textured(&png([0; 4])).with(pointer, json!(7)).glb()), cause);
    }
}

#[test]
fn a_fault_in_the_data_is_named_with_its_element() {
    let cases = [
        (0, f32::NAN.to_bits(), "positions: vertex 0"),
        (1, 4, "vertex 4 is used, but there are 4 vertices"),
        (3, (-1f32).to_bits(), "weights: vertex 0"),
        (4, f32::INFINITY.to_bits(), "bone `base`: its bind matrix is not finite"),
        (7, 2f32.to_bits(), "key 1: its time goes backward"),
        (8, f32::NAN.to_bits(), "translation of `tip`, key 0"),
    ];
    for (view, word, cause) in cases {
        let mut file: File = rigged();
        let start = file.json["bufferViews"][view]["byteOffset"].as_u64().unwrap() as usize;
        file.binary[start..start + 4].copy_from_slice(&word.to_le_bytes());
        assert_refused(Model::from_gltf(&file.glb()), cause);
    }
}

#[test]
fn names_cannot_steer_a_terminal() {
    let file = square().with("/nodes/0", json!({"name": "\u{1b}[2J\n", "mesh": 1}));
    assert_refused(Model::from_gltf(&file.glb()), "`\\u{1b}[2J\\n`");
}
