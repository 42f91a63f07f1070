//! `throng bake`, and the command's cache.

use std::{fs, path::Path};

use crate::{
    succeed,
    support::{files::write, gltf::samples, process},
    throng,
};

#[test]
fn a_baked_model_serves_wherever_its_source_does() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, source) = (folder.path(), samples::rigged().glb());
    write(folder, "a.glb", &source);
    succeed(folder, "bake a.glb --out a.throng");
    let outputs = ["a.glb", "a.throng"].map(|model| {
        succeed(folder, &format!("render {model} --attach {model}@tip --count 9 --size 96x54 --msaa 1 --out a.png"));
        let report: serde_json::Value =
            serde_json::from_str(&succeed(folder, &format!("inspect {model} --json"))).unwrap();
        (fs::read(folder.join("a.png")).unwrap(), report["parts"].clone(), report["clips"].clone())
    });
    assert!(outputs[0] == outputs[1]);

    succeed(folder, "bake a.glb --out a.throng");
    for arguments in ["bake a.glb --out a.glb", "bake a.throng --out a.glb", "bake a.throng --out a.throng"] {
        assert_eq!(throng(folder, arguments).status.code(), Some(1), "{arguments}");
    }
    assert!(fs::read(folder.join("a.glb")).unwrap() == source);
}

#[cfg(target_os = "linux")]
#[test]
fn the_cache_is_in_the_users_folder_unless_told_otherwise() {
    let folder = tempfile::tempdir().unwrap();
    let bytes_in = |cache: &str| -> u64 {
        let entries = fs::read_dir(folder.path().join(cache)).into_iter().flatten();
        entries.map(|entry| entry.unwrap().metadata().unwrap().len()).sum()
    };
    let bake = |more: &str, named: &Path| {
        let mut command = process::throng();
        command.args(format!("bake builtin:person --out a.throng {more}").split_whitespace()).current_dir(&folder);
        assert!(command.env("THRONG_CACHE", named).env("XDG_CACHE_HOME", folder.path()).status().unwrap().success());
        fs::read(folder.path().join("a.throng")).unwrap()
    };
    let (unset, named) = (Path::new(""), Path::new("named"));
    let expected = bake("--no-cache", unset);
    assert!(bake("--cache given --cache-size 1", named) == expected && (1..=1 << 20).contains(&bytes_in("given")));
    assert_eq!([bytes_in("named"), bytes_in("throng/baked")], [0, 0]);
    assert!(bake("", named) == expected && bytes_in("named") > 0);
    assert!(bake("", unset) == expected && bytes_in("throng/baked") > 0);
    assert!(bake("", unset) == expected);
}
