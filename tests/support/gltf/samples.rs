//! Small valid files that between them use everything the importer reads.

use draco_core::{DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute};
use serde_json::json;

use super::{file::*, pictures};

pub const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
pub const INDICES: [u32; 6] = [0, 1, 2, 2, 1, 3];

pub fn all() -> Vec<(&'static str, Vec<u8>)> {
    let colors = [[200, 40, 10, 255], [9, 200, 9, 128], [0, 0, 255, 255]];
    vec![
        ("rigged", rigged().glb()),
        ("text", rigged().gltf().into_bytes()),
        ("hill", hill().glb()),
        ("quantized", quantized().glb()),
        ("meshopt", meshopt_packed(hill(), "EXT_meshopt_compression").glb()),
        ("meshopt-rigged", meshopt_packed(rigged(), "KHR_meshopt_compression").glb()),
        ("draco-sequential", draco(0).glb()),
        ("draco-edgebreaker", draco(1).glb()),
        ("specular", specular([0, 0, 0, 255], [255, 200, 80, 204]).glb()),
        ("variants", with_variants().glb()),
        ("vrm-0", super::vrm::avatar(0).glb()),
        ("vrm-1", super::vrm::avatar(1).glb()),
        ("png", textured(&pictures::png(colors[0])).glb()),
        ("jpeg", textured(&pictures::jpeg([9, 90, 200])).glb()),
        ("webp", textured(&pictures::webp(colors[1])).glb()),
        ("ktx2", textured(&pictures::ktx2([8, 8], &colors, false)).glb()),
        ("ktx2-zstandard", textured(&pictures::ktx2([7, 5], &colors, true)).glb()),
    ]
}

/// The unit square. Accessor 0 holds its positions, and accessor 1 its indices.
pub fn square() -> File {
    let mut file = File::new();
    file.attribute("POSITION", F32, "VEC3", &CORNERS);
    file.primitive()["indices"] = json!(file.accessor(U32, "SCALAR", &INDICES));
    file
}

pub fn textured(image: &[u8]) -> File {
    let mut file = square();
    file.attribute("TEXCOORD_0", F32, "VEC2", &CORNERS.map(|[x, y, _]| [x, y]));
    let texture = file.texture(image);
    file.material(json!({"pbrMetallicRoughness": {"baseColorTexture": texture}}));
    file
}

/// The square, unlit. It is blue, but red in the variant `Red`.
pub fn with_variants() -> File {
    let mut file = square();
    let unlit = |color: [u8; 4]| json!({"pbrMetallicRoughness": {"baseColorFactor": color}, "extensions": {"KHR_materials_unlit": {}}});
    file.material(unlit([0, 0, 1, 1]));
    let red = file.push("materials", unlit([1, 0, 0, 1]));
    file.primitive()["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": red, "variants": [0]}]}});
    file.json["extensions"] = json!({"KHR_materials_variants": {"variants": [{"name": "Red"}, {"name": "Plain"}]}});
    file.require("KHR_materials_variants");
    file
}

pub fn specular(diffuse: [u8; 4], specular: [u8; 4]) -> File {
    let mut file = square();
    let [diffuse, specular] = [pictures::png(diffuse), pictures::webp(specular)].map(|image| file.texture(&image));
    let fields = json!({"diffuseTexture": diffuse, "specularGlossinessTexture": specular, "glossinessFactor": 0.5});
    file.material(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": fields}}));
    file.require("KHR_materials_pbrSpecularGlossiness");
    file
}

/// The square, with its top edge on the bone `tip` and a sparse morph `bulge` that moves its last corner by +Z.
///
/// Over one second, the clip `slide` moves `tip` by 2 along X and takes `bulge` to 1. `turn` gives it a quarter turn.
pub fn rigged() -> File {
    let mut file = square();
    file.attribute("JOINTS_0", U8, "VEC4", &[[0u8; 4], [0; 4], [1, 0, 0, 0], [1, 0, 0, 0]]);
    file.attribute("WEIGHTS_0", F32, "VEC4", &[[1f32, 0.0, 0.0, 0.0]; 4]);
    let binds = [0.0, -1.0].map(|y| throng::glam::Mat4::from_translation([0.0, y, 0.0].into()).to_cols_array());
    let binds = file.accessor(F32, "MAT4", &binds);
    file.push("nodes", json!({"name": "base", "children": [2]}));
    file.push("nodes", json!({"name": "tip", "translation": [0, 1, 0]}));
    file.json["nodes"][0]["skin"] = json!(file.push("skins", json!({"joints": [1, 2], "inverseBindMatrices": binds})));
    file.push("scenes", json!({"nodes": [0, 1]}));

    let (places, offsets) = (file.view(&[3]), file.view(bytemuck::bytes_of(&[0f32, 0.0, 1.0])));
    let bulge = file.zeros(F32, "VEC3", 4);
    file.json["accessors"][bulge]["sparse"] =
        json!({"count": 1, "indices": {"bufferView": places, "componentType": U8}, "values": {"bufferView": offsets}});
    file.primitive()["targets"] = json!([{"POSITION": bulge}]);
    file.json["meshes"][0]["extras"] = json!({"targetNames": ["bulge"]});

    let times = file.accessor(F32, "SCALAR", &[0f32, 1.0]);
    let moves = file.accessor(F32, "VEC3", &[[0f32, 1.0, 0.0], [2.0, 1.0, 0.0]]);
    let (none, half) = ([0f32; 4], 0.5f32.sqrt());
    let turns = file.accessor(F32, "VEC4", &[none, [0.0, 0.0, 0.0, 1.0], none, none, [0.0, 0.0, half, half], none]);
    let channel =
        |sampler: u32, node: u32, path: &str| json!({"sampler": sampler, "target": {"node": node, "path": path}});
    file.json["animations"] = json!([
        {
            "name": "slide",
            "samplers": [{"input": times, "output": moves}, {"input": times, "output": times}],
            "channels": [channel(0, 2, "translation"), channel(1, 0, "weights")],
        },
        {
            "name": "turn",
            "samplers": [{"input": times, "output": turns, "interpolation": "CUBICSPLINE"}],
            "channels": [channel(0, 2, "rotation")],
        },
    ]);
    file
}

/// The square from -1 to 1, in interleaved normalized integers that its node scales by 3.
pub fn quantized() -> File {
    let mut file = square();
    let corners = CORNERS.map(|corner| corner.map(|value| if value > 0.0 { i16::MAX } else { i16::MIN }));
    let positions = file.attribute("POSITION", I16, "VEC3", &corners.map(|[x, y, _]| [x, y, 0, 0, 0, 127]));
    let normals = file.attribute("NORMAL", I8, "VEC3", &[0u8; 4]);
    file.json["bufferViews"][positions]["byteStride"] = json!(12);
    file.json["accessors"][normals]["bufferView"] = json!(positions);
    file.json["accessors"][normals]["byteOffset"] = json!(8);
    let colors = file.attribute("COLOR_0", U16, "VEC4", &[[u16::MAX; 4]; 4]);
    for accessor in [positions, normals, colors] {
        file.json["accessors"][accessor]["normalized"] = json!(true);
    }
    file.require("KHR_mesh_quantization");
    file.with("/nodes/0/matrix", json!([3, 0, 0, 0, 0, 3, 0, 0, 0, 0, 3, 0, 0, 0, 0, 1]))
}

pub fn hill_surface() -> (Vec<[f32; 3]>, Vec<u32>) {
    const SIDE: u32 = 7;
    let point = |index: u32| {
        let [x, y] = [index % SIDE, index / SIDE].map(|step| step as f32 / 2.0);
        [x, y, x.sin() * y.sin()]
    };
    let cells = (0..SIDE * (SIDE - 1)).filter(|cell| cell % SIDE < SIDE - 1);
    let indices = cells.flat_map(|cell| [0, 1, SIDE, SIDE, 1, SIDE + 1].map(|step| cell + step));
    ((0..SIDE * SIDE).map(point).collect(), indices.collect())
}

/// Enough triangles to simplify, with a normal map and no tangents.
pub fn hill() -> File {
    let (mut file, (positions, indices)) = (File::new(), hill_surface());
    file.attribute("POSITION", F32, "VEC3", &positions);
    file.primitive()["indices"] = json!(file.accessor(U32, "SCALAR", &indices));
    file.attribute("NORMAL", F32, "VEC3", &vec![[0f32, 0.0, 1.0]; positions.len()]);
    file.attribute("TEXCOORD_0", F32, "VEC2", &positions.iter().map(|&[x, y, _]| [x, y]).collect::<Vec<_>>());
    let mut texture = file.texture(&pictures::png([128, 128, 255, 255]));
    texture["extensions"] = json!({"KHR_texture_transform": {"offset": [0.5, 0], "rotation": 1, "texCoord": 0}});
    file.json["textures"][0]["sampler"] = json!(file.push("samplers", json!({"minFilter": 9728, "wrapS": 33071})));
    file.material(json!({"normalTexture": texture, "alphaMode": "MASK", "alphaCutoff": 0.3, "doubleSided": true}));
    file
}

/// Packs the positions in view 0 and the indices in view 1.
pub fn meshopt_packed(mut file: File, extension: &str) -> File {
    let words = |file: &File, view: usize| -> Vec<u32> {
        let field = |key: &str| file.json["bufferViews"][view][key].as_u64().unwrap() as usize;
        let bytes = &file.binary[field("byteOffset")..][..field("byteLength")];
        bytes.chunks(4).map(bytemuck::pod_read_unaligned).collect()
    };
    let (positions, indices) = (words(&file, 0), words(&file, 1));
    let vertices = positions.as_chunks::<3>().0;
    let packed = meshopt::encode_vertex_buffer(vertices).unwrap();
    pack_view(
        &mut file,
        extension,
        0,
        &packed,
        json!({"mode": "ATTRIBUTES", "byteStride": 12, "count": vertices.len()}),
    );
    let packed = meshopt::encode_index_buffer(&indices, vertices.len()).unwrap();
    pack_view(&mut file, extension, 1, &packed, json!({"mode": "TRIANGLES", "byteStride": 4, "count": indices.len()}));
    file.require(extension);
    file
}

/// Moves a view to a buffer that does not exist, so that only its packed form can be read.
pub fn pack_view(file: &mut File, extension: &str, view: usize, packed: &[u8], mut fields: serde_json::Value) {
    let holder = file.view(packed);
    for key in ["buffer", "byteOffset", "byteLength"] {
        fields[key] = file.json["bufferViews"][holder][key].clone();
    }
    let fallback = file.push("buffers", json!({"byteLength": 1 << 16, "uri": "fallback.bin"}));
    file.json["bufferViews"][view]["buffer"] = json!(fallback);
    file.json["bufferViews"][view]["extensions"] = json!({extension: fields});
}

/// The hill's surface. `method` is 0 for sequential and 1 for Edgebreaker.
pub fn draco(method: i32) -> File {
    let (positions, indices) = hill_surface();
    let (mut mesh, mut options) = (draco_core::Mesh::new(), EncoderOptions::new());
    mesh.set_num_points(positions.len());
    mesh.set_num_faces(indices.len() / 3);
    mesh.set_faces_from_flat_indices(&indices);
    let attributes = [
        (GeometryAttributeType::Position, 3, positions.concat()),
        (GeometryAttributeType::Normal, 3, [0.0, 0.6, 0.8].repeat(positions.len())),
        (GeometryAttributeType::TexCoord, 2, positions.iter().flat_map(|&[x, y, _]| [x, y]).collect()),
    ];
    for (kind, components, values) in attributes {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, components, DataType::Float32, false, positions.len());
        attribute.buffer_mut().write(0, bytemuck::cast_slice(&values));
        options.set_attribute_quantization(mesh.add_attribute(attribute), 14);
    }
    options.set_encoding_method(method);
    let (mut encoder, mut packed) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&options, &mut packed).unwrap();

    let mut file = File::new();
    let view = file.view(packed.data());
    for (name, shape) in [("POSITION", "VEC3"), ("NORMAL", "VEC3"), ("TEXCOORD_0", "VEC2")] {
        file.primitive()["attributes"][name] = json!(file.zeros(F32, shape, positions.len() as u64));
    }
    file.primitive()["indices"] = json!(file.zeros(U16, "SCALAR", indices.len() as u64));
    let fields = json!({"bufferView": view, "attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}});
    file.primitive()["extensions"] = json!({"KHR_draco_mesh_compression": fields});
    file.require("KHR_draco_mesh_compression");
    file
}
