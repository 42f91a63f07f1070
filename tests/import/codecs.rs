use bytemuck::cast_slice;
use serde_json::json;
use throng::{Model, glam::Vec3};

use super::checks::*;
use crate::support::gltf::{file::*, samples::*};

const MESHOPT: &str = "KHR_meshopt_compression";

/// Codecs reorder triangles and rotate their corners, which changes neither a centre nor a facing.
#[track_caller]
fn assert_is_the_hill(model: &Model) {
    let triangles = |model: &Model| -> Vec<[Vec3; 2]> {
        let part = &model.parts()[0];
        let corners = part.indices().as_chunks::<3>().0.iter();
        let corners = corners.map(|triangle| triangle.map(|corner| part.mesh().positions()[corner as usize]));
        corners.map(|[a, b, c]| [(a + b + c) / 3.0, (b - a).cross(c - a)]).collect()
    };
    let (found, wanted) = (triangles(model), triangles(&load(&hill())));
    assert_eq!(found.len(), wanted.len());
    for [center, facing] in wanted {
        assert!(found.iter().any(|other| other[0].distance(center) + other[1].distance(facing) < 2e-3));
    }
}

#[test]
fn meshopt_loads_under_both_names_without_its_fallback() {
    for extension in ["EXT_meshopt_compression", MESHOPT] {
        assert_is_the_hill(&load(&meshopt_packed(hill(), extension)));
    }
}

#[test]
fn meshopt_index_sequences_and_the_widest_stride_load() {
    let (mut file, (positions, indices)) = (hill(), hill_surface());
    let packed = meshopt::encode_index_sequence(&indices, positions.len()).unwrap();
    pack_view(&mut file, MESHOPT, 1, &packed, json!({"mode": "INDICES", "byteStride": 2, "count": indices.len()}));
    let wide: Vec<[f32; 64]> = positions.iter().map(|point| std::array::from_fn(|lane| point[lane % 3])).collect();
    let packed = meshopt::encode_vertex_buffer_level(&wide, 2, Some(1)).unwrap();
    pack_view(&mut file, MESHOPT, 0, &packed, json!({"mode": "ATTRIBUTES", "byteStride": 256, "count": wide.len()}));
    let file = file.with("/accessors/1/componentType", json!(U16)).with("/bufferViews/0/byteStride", json!(256));
    assert_is_the_hill(&load(&file.with("/bufferViews/0/byteLength", json!(256 * wide.len()))));
}

#[test]
fn meshopt_filters_are_undone() {
    fn check<T: bytemuck::Pod>(filter: &str, kind: u32, filtered: Vec<T>) {
        let (mut file, stride) = (square(), size_of::<T>());
        let view = file.view(cast_slice(&filtered));
        let fields = json!({"mode": "ATTRIBUTES", "filter": filter, "byteStride": stride, "count": 4});
        pack_view(&mut file, MESHOPT, view, &meshopt::encode_vertex_buffer(&filtered).unwrap(), fields);
        file.json["bufferViews"][view]["byteStride"] = json!(stride);
        let accessor =
            json!({"bufferView": view, "componentType": kind, "normalized": true, "type": "VEC3", "count": 4});
        let found = load(&file.with("/accessors/0", accessor)).parts()[0].mesh().positions()[3];
        assert!(found.distance(Vec3::new(0.36, 0.48, 0.8)) < 0.02, "{filter} gave {found}");
    }
    let values = [[0.36, 0.48, 0.8, 0.0]; 4];
    check("OCTAHEDRAL", I8, meshopt::encode_filter_oct::<i8>(&values, 8));
    check("OCTAHEDRAL", I16, meshopt::encode_filter_oct::<i16>(&values, 12));
    check("QUATERNION", I16, meshopt::encode_filter_quat(&values, 12));
    check("EXPONENTIAL", F32, meshopt::encode_filter_exp(&values, 15, meshopt::EncodeExpMode::Separate));
    check("COLOR", U8, meshopt::encode_filter_color::<u8>(&values, 8));
    check("COLOR", U16, meshopt::encode_filter_color::<u16>(&values, 12));
}

#[test]
fn meshopt_arguments_that_would_abort_the_codec_are_refused() {
    let cases = [
        (0, "byteStride", json!(6), "stride of 6"),
        (0, "byteStride", json!(260), "stride of 260"),
        (0, "filter", json!("QUATERNION"), "no filter `QUATERNION`"),
        (0, "mode", json!("ZIP"), "no mode `ZIP`"),
        (0, "count", json!(0), "count is zero"),
        (0, "byteLength", json!(40), "damaged or cut short"),
        (1, "count", json!(215), "whole triangles"),
        (1, "byteStride", json!(3), "stride of 3"),
    ];
    for (view, key, value, cause) in cases {
        let file =
            meshopt_packed(hill(), MESHOPT).with(&format!("/bufferViews/{view}/extensions/{MESHOPT}/{key}"), value);
        assert_refused(Model::from_gltf(&file.glb()), cause);
    }
}

#[test]
fn draco_loads_by_both_methods_even_if_its_vertices_were_miscounted() {
    for method in [0, 1] {
        assert_is_the_hill(&load(&draco(method)));
        assert_is_the_hill(&load(&draco(method).with("/accessors/0/count", json!(40))));
    }
}

#[test]
fn bad_draco_is_refused() {
    let ids = "/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression/attributes";
    let cases = [
        ("/bufferViews/0/byteLength", json!(60), "Draco data: it cannot be decoded"),
        ("/accessors/3/count", json!(3), "far more than its accessors say"),
        (ids, json!({"POSITION": 9}), "no usable attribute 9 for POSITION"),
        (ids, json!({"POSITION": 2, "NORMAL": 1}), "has 2 components, not 3"),
    ];
    for (pointer, value, cause) in cases {
        assert_refused(Model::from_gltf(&draco(1).with(pointer, value).glb()), cause);
    }
}
