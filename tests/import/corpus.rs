//! Real files, from the folder that `THRONG_CORPUS` names.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Instant,
};

use serde_json::{Value, json};
use throng::{Bounds, Look, Model, PosedPart, glam::Vec3};

use super::checks::*;
use crate::support::{gltf::file::File, memory};

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

fn vector(value: &Value) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| value[axis].as_f64().unwrap() as f32))
}

fn bounds_error(points: impl IntoIterator<Item = Vec3>, reference: &Value) -> f32 {
    let Bounds { min, max } = Bounds::of(points);
    min.distance(vector(&reference["bounds"]["min"])).max(max.distance(vector(&reference["bounds"]["max"])))
}

/// The furthest that a part's bounds, centroid or listed vertices are from the reference.
fn part_error(part: &PosedPart, reference: &Value) -> f32 {
    assert_eq!(json!(part.positions.len()), reference["vertex_count"]);
    assert!(part.positions.iter().all(|position| position.is_finite()));
    let centroid = part.positions.iter().sum::<Vec3>() / part.positions.len() as f32;
    let vertices = reference["vertices"].as_object().unwrap().iter();
    (vertices.map(|(index, wanted)| part.positions[index.parse::<usize>().unwrap()].distance(vector(wanted))))
        .chain([centroid.distance(vector(&reference["centroid"])), bounds_error(part.positions.clone(), reference)])
        .fold(0.0, f32::max)
}

/// A look sets morphs by name, and meshes share names, so each part gets a look of its own.
fn morphed(model: &Model, index: usize) -> PosedPart {
    let mut look = Look::new(model);
    let names: Vec<_> = model.parts()[index].mesh().morph_names().collect();
    for (morph, name) in names.iter().enumerate() {
        let weight = match morph {
            0 => 0.75,
            _ if morph + 1 == names.len() => 0.5,
            _ => 0.0,
        };
        look.set_morph(name, Some(weight)).unwrap();
    }
    posed(&look, None).swap_remove(index)
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn poses_match_the_references() {
    let corpus = crate::support::corpus::folder();
    let (mut models, mut worst) = (0, 0f32);
    for path in ["assets", "cases"].iter().flat_map(|folder| files_below(&corpus.join(folder))) {
        let is_model =
            path.extension().is_some_and(|ending| ["glb", "gltf", "vrm"].map(AsRef::as_ref).contains(&ending));
        if !is_model || path.parent().unwrap().ends_with("broken") {
            continue;
        }
        let model = Model::load(&path).unwrap();
        assert!(!format!("{:?}", model.warnings()).contains("left out"), "{path:?}: {:?}", model.warnings());
        let Ok(text) = fs::read(path.with_extension("poses.json")) else { continue };
        let (poses, look): (Value, _) = (serde_json::from_slice(&text).unwrap(), Look::new(&model));
        let diagonal = vector(&poses["rest"]["bounds"]["min"]).distance(vector(&poses["rest"]["bounds"]["max"]));
        let mut check = |parts: Vec<PosedPart>, pose: &Value| {
            let mut references: Vec<_> = pose["parts"].as_array().unwrap().iter().collect();
            references.sort_by_key(|part| (part["node_index"].as_u64(), part["primitive"].as_u64()));
            assert_eq!(parts.len(), references.len(), "{path:?}");
            for (part, reference) in parts.iter().zip(references) {
                let error = part_error(part, reference) / diagonal;
                assert!(error < 1e-3, "{path:?}, {} in clip {}: off by {error}", reference["node"], pose["clip"]);
                worst = worst.max(error);
            }
        };
        check(posed(&look, None), &poses["rest"]);
        if let Some(pose) = poses.get("morphed") {
            check((0..model.parts().len()).map(|part| morphed(&model, part)).collect(), pose);
        }
        for sample in poses["samples"].as_array().unwrap() {
            let clip = &model.clips()[sample["clip_index"].as_u64().unwrap() as usize];
            check(posed(&look, Some((clip, sample["time"].as_f64().unwrap()))), sample);
        }
        models += 1;
    }
    println!("{models} models, at worst {worst:e} of the diagonal off");
    assert!(models >= 46);
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn broken_files_are_refused_with_their_causes() {
    let corpus = crate::support::corpus::folder();
    for path in files_below(&corpus.join("cases/broken")) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let cause = match name {
            "cut-short.glb" => "the file is cut short",
            "fbx-renamed.glb" => "it is an FBX file",
            "git-lfs-pointer.glb" => "Git LFS pointer",
            "huge-count.gltf" => "4000000000 elements",
            "joint-out-of-range.gltf" => "they use joint 2, but the skin has 2 joints",
            "missing-buffer.gltf" => "URI `body.bin`: the file cannot be read",
            "node-cycle.gltf" => "form a cycle",
            _ => panic!("no cause is listed for {name}"),
        };
        assert_refused(Model::load(&path), cause);
        assert_refused(Model::load(&path), name);
    }
}

/// The furthest that a point of `from` is from all of `to`, up to `reach`. Codecs reorder and merge vertices.
fn stray(from: &[Vec3], to: &[Vec3], reach: f32) -> f32 {
    let mut sorted = to.to_vec();
    sorted.sort_by(|a, b| a.x.total_cmp(&b.x));
    let nearest = |point: &Vec3| {
        let near = sorted[sorted.partition_point(|other| other.x < point.x - reach)..].iter();
        near.take_while(|other| other.x <= point.x + reach).map(|other| other.distance(*point)).fold(reach, f32::min)
    };
    from.iter().map(nearest).fold(0.0, f32::max)
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn variants_match_the_plain_knight_in_pose() {
    const TOLERANCE: f32 = 0.004;
    let corpus = crate::support::corpus::folder();
    let models = VARIANTS.map(|name| Model::load(corpus.join(format!("assets/variants/Knight-{name}"))).unwrap());
    let moments = [None, Some(("Walking_A", 0.3)), Some(("Lie_StandUp", 1.1))];
    for (name, model) in VARIANTS.iter().zip(&models) {
        assert_eq!(model.warnings(), [], "{name}");
        let errors = moments.map(|moment| {
            let (found, wanted) = (points(model, moment), points(&models[0], moment));
            stray(&found, &wanted, TOLERANCE).max(stray(&wanted, &found, TOLERANCE))
        });
        println!("{name}: vertices are off by at most {errors:?}");
        assert!(errors.iter().all(|&error| error < TOLERANCE), "{name}");
    }
}

/// Copies every node, mesh, skin, clip, image and byte of a file.
fn repeated(one: &File, copies: usize) -> File {
    fn renumber(value: &mut Value, key: &str, one: &File, copy: usize) {
        let list = match key {
            "bufferView" => "bufferViews",
            "attributes" | "indices" | "input" | "output" | "inverseBindMatrices" => "accessors",
            "node" | "nodes" | "children" | "joints" => "nodes",
            "mesh" => "meshes",
            "skin" => "skins",
            "material" => "materials",
            "index" => "textures",
            "source" => "images",
            _ => "",
        };
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| renumber(item, key, one, copy)),
            Value::Object(fields) => (fields.iter_mut())
                .for_each(|(name, field)| renumber(field, if key == "attributes" { key } else { name }, one, copy)),
            Value::Number(number) if !list.is_empty() => {
                *value = json!(number.as_u64().unwrap() as usize + copy * one.json[list].as_array().unwrap().len());
            }
            _ => {}
        }
    }
    let mut all = File { json: one.json.clone(), binary: one.binary.repeat(copies) };
    for copy in 1..copies {
        let mut json = one.json.clone();
        renumber(&mut json, "", one, copy);
        for view in json["bufferViews"].as_array_mut().unwrap() {
            view["byteOffset"] = json!(view["byteOffset"].as_u64().unwrap_or(0) as usize + copy * one.binary.len());
        }
        let lists = "accessors animations bufferViews images materials meshes nodes scenes/0/nodes skins textures";
        for pointer in lists.split(' ').map(|list| format!("/{list}")) {
            let items = json.pointer_mut(&pointer).unwrap().as_array_mut().unwrap();
            all.json.pointer_mut(&pointer).unwrap().as_array_mut().unwrap().append(items);
        }
    }
    all
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn ten_knights_cost_about_ten_times_one() {
    let corpus = crate::support::corpus::folder();
    let knight = File::from_glb(&fs::read(corpus.join("assets/kaykit/Knight.glb")).unwrap()).unwrap();
    let [one, ten] = [1, 10].map(|copies| {
        let bytes = repeated(&knight, copies).glb();
        let load = |_| {
            let started = Instant::now();
            let (model, peak) = memory::peak(|| Model::from_gltf(&bytes).unwrap());
            assert_eq!((model.parts().len(), model.images().len()), (15 * copies, copies));
            (started.elapsed(), peak)
        };
        let (time, peak) = (0..5).map(load).min().unwrap();
        println!("{copies} Knights: {} bytes load in {time:.1?}, holding at most {peak} more", bytes.len());
        (time, peak)
    });
    assert!(ten.1 < 13 * one.1);
    // Only growth with the square would pass this on a busy machine.
    assert!(ten.0 < 60 * one.0);
}
