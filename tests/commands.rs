//! The `throng` command, as a user runs it.

mod support;

mod commands {
    mod baking;
    mod best_practices;
    mod outputs;
    mod scenes;
    mod shows;
    #[cfg(target_os = "linux")]
    mod window;
}

use std::{io::BufReader, path::Path, process::Output};

use serde_json::Value;

fn throng(folder: &Path, arguments: &str) -> Output {
    support::process::throng()
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .output()
        .unwrap()
}

fn succeed(folder: &Path, arguments: &str) -> String {
    let output = throng(folder, arguments);
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// One triangle, in a node whose name would start a new OBJ line and clear a terminal.
const TRIANGLE: &str = r#"{"asset": {"version": "2.0"}, "nodes": [{"mesh": 0, "name": "a\nv 9 9 9\u001b[2J", "translation": [0, 0, 5]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36, "uri": "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]}"#;

fn folder_with_model() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("one.gltf"), TRIANGLE).unwrap();
    folder
}

#[test]
fn render_writes_still_and_animated_pictures() {
    let folder = tempfile::tempdir().unwrap();
    succeed(folder.path(), "render --count 5 --size 96x54 --frames 3 --validate --out a.png");
    let reader = png::Decoder::new(BufReader::new(std::fs::File::open(folder.path().join("a.png")).unwrap()))
        .read_info()
        .unwrap();
    assert_eq!((reader.info().size(), reader.info().animation_control.unwrap().num_frames), ((96, 54), 3));
    succeed(folder.path(), "render --count 1 --size 32x32 --plain --frames 2 --validate --out a.gif");
    assert!(std::fs::read(folder.path().join("a.gif")).unwrap().starts_with(b"GIF89a"));
}

#[test]
fn a_layer_and_each_kind_of_antialiasing_change_the_picture() {
    let folder = tempfile::tempdir().unwrap();
    let pictures = ["", "--layer wave", "--taa", "--msaa 4"].map(|more| {
        succeed(
            folder.path(),
            &format!("render builtin:person --plain --count 4 --size 96x54 --validate --out a.png {more}"),
        );
        std::fs::read(folder.path().join("a.png")).unwrap()
    });
    assert_eq!(std::collections::HashSet::from(pictures).len(), 4);
}

#[test]
fn bench_prints_one_json_object_with_measured_counts() {
    let arguments = "bench --plain --count 16 --size 96x54 --frames 3 --warmup 1 --moving 0.5 --redress 0.5 --no-cull --validate --json";
    let run = |more| serde_json::from_str::<Value>(&succeed(Path::new("."), &format!("{arguments} {more}"))).unwrap();
    let (report, far) = (run("--no-impostors"), run(""));
    assert_eq!([&report["impostors"], &far["impostors"], &far["triangles"]], [0, 16, 0]);
    for key in ["frame_ms", "cpu_ms", "draw_calls", "triangles", "skinned_vertices", "gpu_bytes", "load_s"] {
        assert!(report[key].as_f64().unwrap() > 0.0, "{key}");
    }
    assert_eq!([&report["visible"], &report["shells"], &report["fallback_vertices"]], [16, 0, 0]);
    assert!(report["adapter"].is_string() && report["gpu_ms"]["total"].as_f64() >= report["gpu_ms"]["skin"].as_f64());
}

#[test]
fn the_suite_checks_the_picture_and_times_each_scene() {
    let report: Value = serde_json::from_str(&succeed(Path::new("."), "bench --suite --quick --json")).unwrap();
    let [pictures, runs] = ["pictures", "runs"].map(|key| report[key].as_array().unwrap());
    assert!(
        pictures.len() == 3 && pictures.iter().all(|one| one["passed"] == true && one["near"].as_f64() > Some(0.0))
    );
    let with = |flag| runs.iter().find(|run| run["scene"].as_str().unwrap().ends_with(flag)).unwrap();
    assert!(with("--per-part-draws")["draw_calls"].as_u64() > Some(1000));
    assert!(with("--all-shells")["shells"].as_u64() > with("--fur 16")["shells"].as_u64());
    assert!(report["driver"].is_string() && runs.iter().all(|run| run["frame_ms"].as_f64() > Some(0.0)));
}

#[test]
fn a_prop_attached_to_a_hand_takes_the_place_of_those_that_it_held() {
    let folder = folder_with_model();
    for model in ["", "builtin:person"] {
        let [in_full_hand, in_empty_hand] = ["RightHand", "LeftHand"].map(|hand| {
            let options = "--count 16 --size 32x18 --frames 1 --warmup 0 --lod-error 0 --no-cull --json";
            let report = succeed(folder.path(), &format!("bench {model} --attach one.gltf@{hand} {options}"));
            serde_json::from_str::<Value>(&report).unwrap()["triangles"].as_u64().unwrap()
        });
        assert!(in_full_hand < in_empty_hand, "`{model}`: {in_full_hand} triangles against {in_empty_hand}");
    }
}

#[test]
fn bench_sweeps_saves_and_compares() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    let common = "bench --plain --count 2 --size 64x36 --frames 2 --warmup 0 --lod-error 0 --no-cull --validate --json";
    for (sweep, key) in [("count=1,3", "visible"), ("parts=1,3", "triangles"), ("shells=1,3", "shells")] {
        let text = succeed(folder.path(), &format!("{common} --sweep {sweep} --csv a.csv --plot a.svg"));
        let runs = serde_json::from_str::<Value>(&text).unwrap()["runs"].take();
        assert!(runs[1][key].as_u64() > runs[0][key].as_u64(), "{sweep}");
        let total = runs[0]["passes"].as_array().unwrap().last().unwrap();
        assert!(total["name"] == "total" && total["median_ms"].as_f64() <= total["p99_ms"].as_f64());
        std::fs::write(folder.path().join("a.json"), text).unwrap();
    }
    assert!(read("a.csv").lines().count() == 3 && read("a.svg").contains("shells 3"));
    let mut slower: Value = serde_json::from_str(&read("a.json")).unwrap();
    slower["runs"][0]["frame_ms"] = (2.0 * slower["runs"][0]["frame_ms"].as_f64().unwrap()).into();
    std::fs::write(folder.path().join("b.json"), slower.to_string()).unwrap();
    let table = succeed(folder.path(), "bench --compare a.json b.json");
    assert!(table.lines().any(|line| line.contains("frame_ms") && line.ends_with("2.00x")), "{table}");
}

#[test]
fn pose_and_inspect_report_a_model_and_keep_its_text_harmless() {
    let folder = folder_with_model();
    succeed(folder.path(), "pose one.gltf --validate --out one.obj");
    let obj = std::fs::read_to_string(folder.path().join("one.obj")).unwrap();
    assert_eq!(obj.lines().skip(1).collect::<Vec<_>>(), ["v 0 0 5", "v 1 0 5", "v 0 1 5", "f 1 2 3"]);
    assert!(!succeed(folder.path(), "inspect one.gltf").contains('\u{1b}'));
    let report: Value = serde_json::from_str(&succeed(folder.path(), "inspect one.gltf --json")).unwrap();
    assert_eq!(report["parts"][0]["triangles"], 1);
    assert!(succeed(folder.path(), "inspect builtin:person").contains("Hat_Top"));
    assert!(succeed(folder.path(), "devices").contains("usable"));
}

#[test]
fn each_modifier_option_changes_the_pose() {
    let folder = tempfile::tempdir().unwrap();
    let poses = ["", "--look-at -3,2,2 --slope 20 --validate", "--dual-quaternion"].map(|more| {
        succeed(folder.path(), &format!("pose builtin:person --clip wave --time 0.5 --out a.obj {more}"));
        std::fs::read(folder.path().join("a.obj")).unwrap()
    });
    assert_eq!(std::collections::HashSet::from(poses).len(), 3);
}

#[test]
fn mistakes_get_a_message_and_the_right_exit_status() {
    let folder = folder_with_model();
    let cases = [
        ("render missing.glb --out a.png", 1, "missing.glb"),
        ("render --clips wlak --out a.png", 1, "did you mean `walk`"),
        ("render --parts Hat_Cup --out a.png", 1, "did you mean `Hat_Cap`"),
        ("render --out nowhere/a.png", 1, "no folder"),
        ("render --count 1 --msaa 3 --out a.png", 1, "samples"),
        ("render --count 1 --size 999999x1 --out a.png", 1, "each side"),
        ("render --count 1 --device voodoo --out a.png", 1, "no device named"),
        ("render --count 99999999999 --out a.png", 1, "count"),
        ("render --count 1 --time nan --out a.png", 1, "time"),
        ("render --count 1 --fur 999 --out a.png", 1, "shells"),
        ("pose one.gltf --clip-index 0 --out a.obj", 1, "no clip 0"),
        ("pose one.gltf --out a.png", 1, "use `render`"),
        ("inspect builtin:fox", 1, "`builtin:animal`"),
        ("render builtin:person --layer wvae --out a.png", 1, "did you mean `wave`"),
        ("render builtin:animal --layer walk --out a.png", 1, "spine"),
        ("render --taa --msaa 4 --out a.png", 2, "--msaa"),
        ("demo --count 1", 1, "needs no display"),
        ("render --size 0x5 --out a.png", 2, "above zero"),
        ("render --count 1 --environment one.gltf --out a.png", 1, "not a Radiance"),
        ("render --show battle --clips walk --out a.png", 1, "its shader chooses"),
        ("render builtin:animal --count 1 --look-at 1,2,3 --out a.png", 1, "head"),
        ("render --look-at 1,2 --out a.png", 2, "three finite numbers"),
        ("bench --quick", 2, "--suite"),
        ("bench --frames 0", 2, "--frames"),
    ];
    for (arguments, status, words) in cases {
        let output = throng(folder.path(), arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && message.contains(words), "{arguments}: {message}");
    }
    assert!(!folder.path().join("a.png").exists());
}
