//! The command line with a scene file as its input. These need a Vulkan device.

use std::{fs, path::Path};

use super::fixtures::{SCENE, assets};
use crate::support::files::write;

fn run(command: &str, scene: &Path, options: &[&str]) -> Result<String, String> {
    let mut throng = crate::support::process::throng();
    let output =
        throng.arg(command).arg(scene).args(["--size", "96x54", "--msaa", "1"]).args(options).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[test]
fn the_camera_the_light_and_the_options_change_the_picture() {
    let folder = assets();
    let out = folder.path().join("out.png");
    let render = |text: &str, options: &[&str]| {
        write(&folder, "a.toml", text);
        run("render", &folder.path().join("a.toml"), &[&["--out", out.to_str().unwrap()], options].concat()).unwrap();
        fs::read(&out).unwrap()
    };
    let usual = render(SCENE, &[]);
    assert!(render(SCENE, &["--count", "12"]) == usual);
    for options in [["--camera", "street"], ["--time", "0.4"], ["--outfit", "random"], ["--clips", "cheer"]] {
        assert!(render(SCENE, &options) != usual, "{options:?}");
    }
    for (from, to) in [("field_of_view = 50", "field_of_view = 30"), ("exposure = 1.25", "exposure = 0.5")] {
        assert!(render(&SCENE.replace(from, to), &[]) != usual, "{to}");
    }
}

#[test]
fn count_sets_the_total_and_a_mistake_is_reported() {
    let folder = assets();
    let scene = folder.path().join("scene-1.toml");
    let report = run("bench", &scene, &["--count", "7", "--frames", "1", "--warmup", "0", "--json"]).unwrap();
    assert_eq!(serde_json::from_str::<serde_json::Value>(&report).unwrap()["settings"]["count"], 7);
    let complaint = run("bench", &scene, &["--clips", "wafe"]).unwrap_err();
    assert!(complaint.contains("scene-1.toml: group 1") && complaint.contains("`wave`"), "{complaint}");
}
