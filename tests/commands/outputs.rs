//! No command loses a file, or shows one that it was not given.

use std::{fs, path::Path};

use crate::{TRIANGLE, folder_with_model, succeed, throng};

#[track_caller]
fn assert_fails(folder: &Path, arguments: &str, cause: &str) {
    let output = throng(folder, arguments);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && message.contains(cause) && !message.contains("LoadOptions"),
        "{arguments}: {message}"
    );
}

/// The triangle, with its vertices in another file.
fn with_buffer_at(uri: &str) -> String {
    let start = TRIANGLE.find("data:").unwrap();
    format!("{}{uri}\"}}]}}", &TRIANGLE[..start])
}

fn corners() -> Vec<u8> {
    [0f32, 0., 0., 7., 0., 0., 0., 1., 0.].into_iter().flat_map(f32::to_le_bytes).collect()
}

#[test]
fn an_input_is_never_written_over() {
    let folder = folder_with_model();
    let folder = folder.path();
    fs::write(folder.join("two.gltf"), with_buffer_at("corners.dat")).unwrap();
    fs::write(folder.join("corners.dat"), corners()).unwrap();
    for (arguments, flag) in [
        ("pose one.gltf --out one.gltf", "--out"),
        ("bench --csv one.gltf", "--csv"),
        ("bench one.gltf --plot ./one.gltf", "--plot"),
        ("pose two.gltf --out corners.dat", "files that are read"),
        ("bench --csv a.txt --plot a.txt", "same file"),
    ] {
        assert_fails(folder, arguments, flag);
    }
    assert_eq!(fs::read_to_string(folder.join("one.gltf")).unwrap(), TRIANGLE);
    assert_eq!(fs::read(folder.join("corners.dat")).unwrap(), corners());
}

#[test]
fn outputs_are_checked_before_anything_is_loaded() {
    let folder = tempfile::tempdir().unwrap();
    for arguments in
        ["render absent.glb --out no/a.png", "pose absent.glb --out no/a.obj", "bench absent.glb --csv no/a.csv"]
    {
        assert_fails(folder.path(), arguments, "there is no folder");
    }
    fs::create_dir(folder.path().join("taken.png")).unwrap();
    assert_fails(folder.path(), "render absent.glb --out taken.png", "it is a folder");
}

#[test]
fn an_old_output_stays_whole_until_the_new_one_takes_its_place() {
    let folder = folder_with_model();
    for (command, name) in [
        ("render --size 16x16 --out", "a.png"),
        ("pose --out", "a.obj"),
        ("bench --size 16x16 --frames 1 --csv", "a.csv"),
    ] {
        let (path, witness) = (folder.path().join(name), folder.path().join(format!("{name}.old")));
        fs::write(&path, "old").unwrap();
        // Writing in place would show through a second name for the file.
        fs::hard_link(&path, &witness).unwrap();
        succeed(folder.path(), &format!("{command} {name} one.gltf"));
        assert!(fs::read(path).unwrap().len() > 3 && fs::read(witness).unwrap() == b"old", "{name}");
    }
}

#[test]
fn a_buffer_outside_the_models_folder_needs_a_flag() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::create_dir(folder.join("upload")).unwrap();
    fs::write(folder.join("upload/a.gltf"), with_buffer_at("../private.dat")).unwrap();
    fs::write(folder.join("private.dat"), corners()).unwrap();
    fs::write(folder.join("upload/a.toml"), "version = 1\nlooks.a.body = 'a.gltf'\ngroups.looks = 'a'").unwrap();
    assert_fails(folder, "pose upload/a.gltf --out a.obj", "--assets");
    assert_fails(folder, "render upload/a.toml --out a.png", "--assets");
    assert!(!folder.join("a.obj").exists());
    succeed(folder, "pose upload/a.gltf --assets . --out a.obj");
    assert!(fs::read_to_string(folder.join("a.obj")).unwrap().contains("v 7"));
}

#[test]
fn messages_name_flags() {
    let folder = folder_with_model();
    assert_fails(folder.path(), "inspect one.gltf --max-triangles 0", "--max-triangles");
    assert_fails(folder.path(), "render one.gltf --scale 0 --out a.png", "scale of 0");
}
