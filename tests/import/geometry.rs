use serde_json::json;
use throng::{Look, Model, glam::Vec3};

use super::checks::*;
use crate::support::gltf::{file::*, samples::*};

#[test]
fn skins_morphs_and_clips_move_vertices() {
    let model = load(&rigged());
    assert!(model.warnings().is_empty());
    assert_eq!(points(&model, None), CORNERS.map(Vec3::from));
    let sliding = points(&model, Some(("slide", 0.25)));
    assert_near(sliding[1], CORNERS[1]);
    assert_near(sliding[3], [1.5, 1.0, 0.25]);
    assert_near(points(&model, Some(("turn", 0.5)))[3], [0.5f32.sqrt(), 1.0 + 0.5f32.sqrt(), 0.0]);
    let stepped = load(&rigged().with("/animations/0/samplers/0/interpolation", json!("STEP")));
    assert_near(points(&stepped, Some(("slide", 0.75)))[2], CORNERS[2]);
}

#[test]
fn morphs_have_names_and_default_weights() {
    let file = rigged().with("/meshes/0/weights", json!([0.5]));
    assert_near(points(&load(&file), None)[3], [1.0, 1.0, 0.5]);
    let file = file.with("/nodes/0/weights", json!([0.25]));
    assert_near(points(&load(&file), None)[3], [1.0, 1.0, 0.25]);
    let name = |file: &File| load(file).parts()[0].mesh().morph_names().collect::<String>();
    assert_eq!(name(&file), "bulge");
    let file = file.with("/meshes/0/extras", json!(7));
    assert_eq!(name(&file), "morph0");
    assert_eq!(name(&file.with("/meshes/0/primitives/0/extras", json!({"targetNames": ["vrm"]}))), "vrm");
}

#[test]
fn every_weight_set_counts_and_weights_are_divided_by_their_sum() {
    let mut file = rigged();
    file.attribute("JOINTS_1", U16, "VEC4", &[[0u16, 0, 0, 1]; 4]);
    file.attribute("WEIGHTS_1", F32, "VEC4", &[[0f32, 0.0, 0.0, 3.0]; 4]);
    assert_near(points(&load(&file), Some(("slide", 1.0)))[0], [1.5, 0.0, 0.0]);
}

#[test]
fn a_rigid_part_follows_its_parent() {
    let mut file = rigged();
    let prop = file.push("nodes", json!({"name": "prop", "mesh": 0, "translation": [0, 0, 5]}));
    let model = load(&file.with("/nodes/2/children", json!([prop])));
    assert_eq!(model.parts()[1].rigid_bone(), model.skeleton().bone("tip").ok());
    assert_eq!(model.parts()[0].mesh(), model.parts()[1].mesh());
    assert_near(points(&model, Some(("slide", 1.0)))[4], [2.0, 1.0, 5.0]);
}

#[test]
fn quantized_interleaved_attributes_are_scaled() {
    let points = points(&load(&quantized()), None);
    assert_near(points[0], [-3.0, -3.0, 0.0]);
    assert_near(points[1], [3.0, -3.0, 0.0]);
    let whole = load(&quantized().with("/accessors/2/normalized", json!(false)));
    assert_eq!(whole.parts()[0].mesh().positions()[1], Vec3::new(32_767.0, -32_768.0, 0.0));
}

#[test]
fn strips_and_fans_keep_their_winding() {
    let indices = |mode: u32, corners: &[u8]| {
        let mut file = square();
        file.primitive()["indices"] = json!(file.accessor(U8, "SCALAR", corners));
        load(&file.with("/meshes/0/primitives/0/mode", json!(mode))).parts()[0].indices().to_vec()
    };
    assert_eq!(indices(5, &[0, 1, 2, 3]), [0, 1, 2, 1, 3, 2]);
    assert_eq!(indices(6, &[0, 1, 3, 2]), [1, 3, 0, 3, 2, 0]);
    let unindexed = square().with("/meshes/0/primitives/0", json!({"attributes": {"POSITION": 0}, "mode": 5}));
    assert_eq!(load(&unindexed).parts()[0].indices(), [0, 1, 2, 1, 3, 2]);
}

#[test]
fn primitives_share_vertices_and_lines_are_skipped() {
    let mut file = square();
    let (solid, lines) = (file.primitive().clone(), json!({"attributes": {"POSITION": 0}, "mode": 1}));
    let model = load(&file.with("/meshes/0/primitives", json!([solid, lines, solid])));
    assert_eq!(model.parts().len(), 2);
    assert_eq!(model.parts()[0].mesh(), model.parts()[1].mesh());
    assert_warns(&model, "primitive 1 has no triangles");
}

#[test]
fn of_several_scenes_the_default_is_loaded() {
    let mut file = square();
    file.push("nodes", json!({"name": "other", "mesh": 0}));
    let file = file.with("/scenes", json!([{"nodes": [0]}, {"name": "second", "nodes": [1]}, {}]));
    let names = |model: &Model| model.parts().iter().map(|part| part.name()).collect::<String>();
    assert_eq!(names(&load(&file)), "thing");
    let model = load(&file.with("/scene", json!(1)));
    assert_eq!(names(&model), "other");
    assert_warns(&model, "3 scenes; only scene 1 `second`");
}

#[test]
fn what_can_be_done_without_is_a_warning() {
    let mut file = rigged().with("/animations/0/channels/1/target", json!({"path": "pointer"}));
    file.require("KHR_lights_punctual");
    file.push("extensionsUsed", json!("ACME_sparkle"));
    let model = load(&file);
    for warning in ["target no node", "`KHR_lights_punctual` is ignored", "`ACME_sparkle` is ignored"] {
        assert_warns(&model, warning);
    }
    assert_near(points(&model, Some(("slide", 1.0)))[3], [3.0, 1.0, 0.0]);
}

#[test]
fn text_loads_in_every_encoding_that_editors_save() {
    let file = square().with("/nodes/0/name", json!("épée"));
    let (text, json) = (file.gltf(), file.json.to_string());
    let marked = format!("\u{feff}\r\n{text}");
    let encodings = [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        glb(format!("\u{feff}{json}").as_bytes(), &file.binary),
        glb(&[json.as_bytes(), &[0; 8][json.len() % 4..]].concat(), &file.binary),
    ];
    for bytes in encodings {
        assert_eq!(Model::from_gltf(&bytes).unwrap().parts()[0].name(), "épée");
    }
    let latin_1: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
    assert_warns(&Model::from_gltf(&latin_1).unwrap(), "UTF-8");
}

#[test]
fn tangents_of_a_huge_fan_take_no_longer_than_others() {
    const TRIANGLES: usize = 20_000;
    let rim = (0..=TRIANGLES).map(|step| (step as f32 * 6.0 / TRIANGLES as f32).sin_cos());
    let uvs: Vec<[f32; 2]> = [[0.0; 2]].into_iter().chain(rim.map(Into::into)).collect();
    let mut file =
        hill().with("/meshes/0/primitives/0/mode", json!(6)).with("/meshes/0/primitives/0/indices", json!(null));
    file.attribute("POSITION", F32, "VEC3", &uvs.iter().map(|&[u, v]| [u, v, 0.0]).collect::<Vec<_>>());
    file.attribute("NORMAL", F32, "VEC3", &vec![[0f32, 0.0, 1.0]; uvs.len()]);
    file.attribute("TEXCOORD_0", F32, "VEC2", &uvs);
    let seconds = |file: &File| {
        let (model, started) = (load(file), std::time::Instant::now());
        assert_eq!(Look::new(&model).detail_levels()[0][0].triangles, TRIANGLES);
        started.elapsed().as_secs_f32()
    };
    let (with, without) = (seconds(&file), seconds(&file.with("/materials/0", json!({}))));
    assert!(with < 3.0 * without + 3.0, "{with} s with tangents, {without} s without");
}
