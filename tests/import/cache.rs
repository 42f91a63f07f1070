//! Whatever state the cache is in, it changes nothing but the time.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde_json::json;
use throng::{DiskCache, LoadOptions, Model, TextureSlot, bake::Baker};

use super::checks::{assert_refused, texel};
use crate::support::{
    files::write,
    gltf::{pictures, samples},
};

/// It names its buffer and its image, and has enough nodes to be worth keeping.
fn write_model(folder: &Path) -> PathBuf {
    let mut file = samples::hill().with("/images/0", json!({"uri": "skin.png"})).with("/buffers/0/uri", json!("a.bin"));
    (0..5000).for_each(|_| _ = file.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 1})));
    write(folder, "skin.png", pictures::png([1, 2, 3, 255]));
    write(folder, "a.bin", &file.binary);
    write(folder, "model.gltf", file.json.to_string())
}

fn load(model: &Path, cache: &DiskCache) -> Model {
    Model::load_with(model, &LoadOptions::default().cache(cache)).unwrap()
}

fn bake(model: &Path, cache: &DiskCache) -> Vec<u8> {
    Baker::new().with_cache(cache).bake_model(&load(model, cache))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_warm_damaged_or_half_written_cache_gives_the_same_model() {
    let folder = tempfile::tempdir().unwrap();
    let (model, kept) = (write_model(folder.path()), folder.path().join("cache"));
    let (expected, cache) = (Baker::new().bake_model(&Model::load(&model).unwrap()), DiskCache::new(&kept, 1 << 30));
    assert!(bake(&model, &cache) == expected && entries(&kept).len() >= 2);

    // Reading an entry stamps it, and writing one would replace the file that is held open.
    let held: Vec<_> = entries(&kept).iter().map(|path| fs::File::options().write(true).open(path).unwrap()).collect();
    held.iter().for_each(|file| file.set_modified(SystemTime::UNIX_EPOCH).unwrap());
    assert!(bake(&model, &cache) == expected);
    assert!(held.iter().all(|file| file.metadata().unwrap().modified().unwrap() > SystemTime::UNIX_EPOCH));
    drop(held);

    let damages: [fn(&mut Vec<u8>); 3] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.iter_mut().step_by(97).for_each(|byte| *byte ^= 1),
    ];
    for damage in damages {
        for path in entries(&kept) {
            let mut bytes = fs::read(&path).unwrap();
            damage(&mut bytes);
            fs::write(&path, bytes).unwrap();
        }
        assert!(bake(&model, &cache) == expected);
    }
    for path in entries(&kept) {
        fs::remove_file(&path).and_then(|()| fs::create_dir(&path)).unwrap();
    }
    assert!(bake(&model, &cache) == expected);
    assert!(bake(&model, &DiskCache::new(model.join("under a file"), 1 << 30)) == expected);
}

#[test]
fn writers_at_once_in_a_cache_that_is_too_small_all_get_the_model() {
    let folder = tempfile::tempdir().unwrap();
    let (model, kept) = (write_model(folder.path()), folder.path().join("cache"));
    let expected = bake(&model, &DiskCache::new(&kept, 1 << 30));
    let needed: u64 = entries(&kept).iter().map(|path| fs::metadata(path).unwrap().len()).sum();
    fs::remove_dir_all(&kept).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..3).for_each(|_| assert!(bake(&model, &DiskCache::new(&kept, needed - 1)) == expected)));
        }
    });
    assert!(entries(&kept).iter().map(|path| fs::metadata(path).unwrap().len()).sum::<u64>() < needed);
}

#[test]
fn the_cache_follows_the_files_that_a_model_names_and_keeps_to_the_options() {
    let folder = tempfile::tempdir().unwrap();
    let (model, kept) = (write_model(&folder.path().join("hero")), folder.path().join("cache"));
    let (cache, skin) = (DiskCache::new(&kept, 1 << 30), model.with_file_name("skin.png"));
    let color = || texel(&load(&model, &cache), TextureSlot::Normal);
    assert_eq!((color(), entries(&kept).len()), (Some([1, 2, 3, 255]), 1));
    fs::write(&skin, pictures::png([3, 2, 1, 255])).unwrap();
    assert_eq!(color(), Some([3, 2, 1, 255]));
    fs::remove_file(&skin).unwrap();
    assert_eq!(load(&model, &cache).warnings(), Model::load(&model).unwrap().warnings());
    assert!(!load(&model, &cache).warnings().is_empty());
    fs::write(&skin, pictures::png([9, 9, 9, 255])).unwrap();
    assert_eq!(color(), Some([9, 9, 9, 255]));

    let options = || LoadOptions::default().cache(&cache);
    assert_refused(Model::load_with(&model, &options().max_triangles(10)), "max_triangles");
    assert!(Model::load_with(&model, &options().confine_to(&kept)).is_err());
    fs::remove_file(model.with_file_name("a.bin")).unwrap();
    assert_refused(Model::load_with(&model, &options()), "a.bin");
}
