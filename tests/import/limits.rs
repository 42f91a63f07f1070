//! Small files that ask for a great deal, and the limits that stop them.

use std::time::Instant;

use serde_json::{Value, json};
use throng::{LoadOptions, Model};

use super::checks::*;
use crate::support::{
    gltf::{file::*, pictures, samples::*},
    memory,
};

/// Under the default limits, the refusal must cost little more than parsing the JSON does.
#[track_caller]
fn assert_stopped(file: &File, method: &str) {
    let (bytes, started) = (file.glb(), Instant::now());
    let (result, peak) = memory::peak(|| Model::from_gltf(&bytes));
    let taken = started.elapsed();
    println!("{} bytes were refused in {taken:.1?}, holding {peak}", bytes.len());
    assert_refused(result, &format!("raise it with `LoadOptions::{method}`"));
    assert!(peak < 64 * bytes.len() as u64 + (1 << 20), "it took {peak} bytes");
    // A second is promised; the rest allows for a busy machine.
    assert!(taken.as_secs() < 5);
}

fn many(count: usize, item: Value) -> Value {
    vec![item; count].into()
}

/// One triangle over many vertices, none of them in the file.
fn unbacked(vertices: u64) -> File {
    let mut file = square();
    file.primitive()["attributes"]["POSITION"] = json!(file.zeros(F32, "VEC3", vertices));
    file
}

#[test]
fn each_limit_is_exact_and_can_be_raised() {
    type Setter = fn(LoadOptions, u64) -> LoadOptions;
    let file = rigged().with("/nodes/1/mesh", json!(0)).with("/nodes/1/name", json!("{\"{\\"));
    let (bytes, objects) = (file.glb(), file.json.to_string().matches('{').count() - 2);
    let limits: [(&str, Setter, usize); 5] = [
        ("max_file_bytes", LoadOptions::max_file_bytes, bytes.len()),
        ("max_elements", LoadOptions::max_elements, objects),
        ("max_parts", LoadOptions::max_parts, 2),
        ("max_triangles", LoadOptions::max_triangles, 4),
        ("max_depth", LoadOptions::max_depth, 2),
    ];
    for (method, set, needed) in limits {
        let load = |limit: usize| Model::from_gltf_with(&bytes, &set(LoadOptions::default(), limit as u64));
        load(needed).unwrap();
        assert_refused(load(needed - 1), &format!("limit of {}; raise it with `LoadOptions::{method}`", needed - 1));
    }
}

#[test]
fn the_decoded_limit_is_near_the_memory_that_is_taken() {
    let bytes = unbacked(200_000).glb();
    let (_, peak) = memory::peak(|| Model::from_gltf(&bytes).unwrap());
    let load = |limit| Model::from_gltf_with(&bytes, &LoadOptions::default().max_decoded_bytes(limit));
    assert_refused(load(peak / 2), "max_decoded_bytes");
    load(peak * 2).unwrap();
}

#[test]
fn an_accessor_with_no_view() {
    for count in [1 << 28, u64::MAX] {
        assert_stopped(&unbacked(count), "max_decoded_bytes");
    }
    let mut file = rigged();
    file.json["skins"][0]["inverseBindMatrices"] = json!(file.zeros(F32, "MAT4", 1 << 27));
    assert_stopped(&file, "max_decoded_bytes");
}

#[test]
fn one_accessor_in_many_meshes() {
    let file = unbacked(1_000_000);
    let (meshes, nodes) = (many(500, file.json["meshes"][0].clone()), (0..500).map(|mesh| json!({"mesh": mesh})));
    assert_stopped(&file.with("/meshes", meshes).with("/nodes", nodes.collect()), "max_decoded_bytes");
}

#[test]
fn one_mesh_on_many_nodes() {
    let mut file = square().with("/nodes", many(5000, json!({"mesh": 0})));
    let primitives = many(5000, file.primitive().clone());
    assert_stopped(&file.clone().with("/meshes/0/primitives", primitives), "max_parts");
    assert_stopped(&file.clone().with("/meshes/0/name", json!("n".repeat(1 << 20))), "max_decoded_bytes");
    file.primitive()["indices"] = json!(file.zeros(U32, "SCALAR", 30_000));
    assert_stopped(&file, "max_triangles");
}

#[test]
fn one_large_skin_on_many_nodes() {
    let mut file = unbacked(20_000).with("/nodes", many(2000, json!({"mesh": 0, "skin": 0})));
    file.primitive()["attributes"]["JOINTS_0"] = json!(file.zeros(U16, "VEC4", 20_000));
    assert_stopped(&file.with("/skins", json!([{"joints": many(60_000, json!(0))}])), "max_decoded_bytes");
}

#[test]
fn vertices_times_empty_morphs() {
    let file = unbacked(100_000).with("/meshes/0/primitives/0/targets", many(5000, json!({})));
    assert_stopped(&file, "max_decoded_bytes");
}

#[test]
fn morphs_times_keys() {
    let mut file = rigged().with("/meshes/0/primitives/0/targets", many(5000, json!({})));
    file.json["animations"][0]["samplers"][1]["input"] = json!(file.zeros(F32, "SCALAR", 1_000_000));
    assert_stopped(&file, "max_decoded_bytes");
}

#[test]
fn one_sampler_in_many_channels() {
    let mut file = rigged();
    file.json["animations"][0]["samplers"][0]["output"] = json!(file.zeros(F32, "VEC3", 1_000_000));
    let channels = many(1000, file.json["animations"][0]["channels"][0].clone());
    assert_stopped(&file.with("/animations/0/channels", channels), "max_decoded_bytes");
}

#[test]
fn bones_times_clips() {
    let mut file = rigged().with("/scenes", json!([]));
    let last = (0..20_000).map(|_| file.push("nodes", json!({"name": "bone"}))).last().unwrap();
    let file = file.with("/animations/1/channels/0/target/node", json!(last));
    let clips = many(2000, file.json["animations"][1].clone());
    assert_stopped(&file.with("/animations", clips), "max_decoded_bytes");
}

#[test]
fn a_long_chain_of_nodes() {
    let chain = (1..50_000).map(|child| json!({"children": [child]})).chain([json!({})]);
    assert_stopped(&square().with("/nodes", chain.collect()), "max_depth");
}

#[test]
fn deep_json_does_not_overflow_the_stack() {
    let nest = "[".repeat(200_000) + &"]".repeat(200_000);
    let with = |field: &str| Model::from_gltf(format!(r#"{{"asset":{{"version":"2.0"}},{field}}}"#).as_bytes());
    with(&format!(r#""extras":{nest}"#)).unwrap();
    assert_refused(with(&format!(r#""extensions":{{"x":{nest}}}"#)), "recursion limit");
}

#[test]
fn packed_data_that_claims_to_be_huge() {
    let count = "/bufferViews/0/extensions/EXT_meshopt_compression/count";
    let file = meshopt_packed(square(), "EXT_meshopt_compression").with(count, json!(1u64 << 40));
    assert_stopped(&file, "max_decoded_bytes");
    assert_stopped(&draco(1).with("/accessors/0/count", json!(1 << 26)), "max_decoded_bytes");

    let mut texture = pictures::ktx2([4, 4], &[[0; 4]], true);
    let zstandard_window = 148 + 5;
    texture[zstandard_window] = 0xf8;
    assert_stopped(&textured(&texture), "max_decoded_bytes");
}

/// A JPEG file whose header claims 16,000 pixels a side.
fn vast_image() -> Vec<u8> {
    let mut bytes = pictures::jpeg([0; 3]);
    let frame = bytes.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    bytes[frame + 5..frame + 9].copy_from_slice([16_000u16.to_be_bytes(); 2].as_flattened());
    bytes
}

fn with_materials(mut file: File, materials: Vec<Value>) -> File {
    let primitive = |material| json!({"attributes": {"POSITION": 0}, "indices": 1, "material": material});
    file.json["meshes"][0]["primitives"] = (0..materials.len()).map(primitive).collect();
    file.with("/materials", materials.into())
}

#[test]
fn images_that_are_too_large_only_together() {
    let mut file = square();
    let materials = (0..5).map(|_| json!({"emissiveTexture": file.texture(&vast_image())})).collect();
    assert_stopped(&with_materials(file, materials), "max_decoded_bytes");
}

#[test]
fn one_image_converted_for_many_materials() {
    let fields = json!({"specularGlossinessTexture": {"index": 0}});
    let materials = vec![json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": fields}}); 3];
    assert_stopped(&with_materials(textured(&vast_image()), materials), "max_decoded_bytes");
}

#[test]
fn a_png_colour_profile_that_inflates() {
    let (mut bytes, mut info) = (Vec::new(), png::Info::with_size(1, 1));
    info.icc_profile = Some(vec![0; 32 << 20].into());
    png::Encoder::with_info(&mut bytes, info).unwrap().write_header().unwrap().write_image_data(&[7]).unwrap();
    let (image, peak) = memory::peak(|| throng::Image::decode(&bytes));
    assert_eq!(image.unwrap().rgba(), [7, 7, 7, 255]);
    assert!(peak < 8 << 20, "it took {peak} bytes");
}

#[test]
fn webp_frames_that_are_larger_than_their_canvas() {
    let canvas = [b"VP8X\x0a\0\0\0".as_slice(), &[0; 10]].concat();
    let frame = [b"VP8 \x20\0\0\0\x10\x02\0\x9d\x01\x2a\xff\x3f\xff\x3f".as_slice(), &[0; 22]].concat();
    let webp = [b"RIFF\x3e\0\0\0WEBP".as_slice(), &canvas, &frame].concat();
    let mut file = square();
    let materials = (0..5).map(|_| json!({"emissiveTexture": file.texture(&webp)})).collect();
    assert_stopped(&with_materials(file, materials), "max_decoded_bytes");
}

#[test]
fn bloated_png_metadata_is_no_obstacle() {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 16_384, 2);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.add_itxt_chunk("XML:com.adobe.xmp".into(), "x".repeat(5 << 20)).unwrap();
    encoder.write_header().unwrap().write_image_data(&vec![0; 16_384 * 16]).unwrap();
    assert_eq!(throng::Image::decode(&bytes).unwrap().size(), [16_384, 2]);
}
