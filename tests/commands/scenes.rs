//! What the command shows by default, and pairs of scenes that must give the same picture.

use std::fs;

use crate::{
    succeed,
    support::{corpus, drawing::differing_bytes, files::read_png},
};

fn render(name: &str, scene: &str, options: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), format!("version = 1\n{scene}")).unwrap();
    succeed(folder.path(), &format!("render {name} --size 128x72 --msaa 1 --validate --out a.png {options}"));
    read_png(&folder.path().join("a.png")).1
}

#[test]
fn how_far_away_the_cameras_target_is_makes_no_difference() {
    let looking = |count: u32, distance: f32| {
        let camera =
            format!("camera = {{ eye = [0, 2, 5], target = [0, {}, {}] }}", 2.0 - 0.2 * distance, 5.0 - distance);
        // Notepad's name for it must work too.
        render("scene.toml.txt", &format!("{camera}\ngroups.count = {count}"), "")
    };
    let usual = looking(9, 5.0);
    assert!(differing_bytes(&usual, &looking(1, 5.0)) > 1000);
    for distance in [0.1, 20_000.0] {
        let changed = differing_bytes(&usual, &looking(9, distance));
        assert!(changed < 20, "{distance}: {changed}");
    }
}

#[test]
fn people_fall_the_same_wherever_a_giant_is_listed() {
    let (people, giant) = ("{ looks = 'a', count = 4 }", "{ looks = 'a', scale = 20, center = [500, 0, 500] }");
    let falling = |groups: String, time: f32| {
        let scene = format!("looks.a = {{}}\ncamera = {{ eye = [0, 2, 6], target = [0, 1, 0] }}\ngroups = [{groups}]");
        render("scene.toml", &scene, &format!("--knock-down 0 --time {time}"))
    };
    let last = falling(format!("{people}, {giant}"), 0.5);
    assert!(differing_bytes(&last, &falling(format!("{people}, {giant}"), 0.0)) > 500);
    assert!(differing_bytes(&last, &falling(format!("{giant}, {people}"), 0.5)) < 50);
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn a_vrm_makes_a_crowd_that_moves() {
    let corpus = corpus::folder();
    let arguments = "bench chill_penguin.vrm --size 64x36 --msaa 1 --frames 1 --warmup 0 --no-cull --json";
    let folder = corpus.join("assets/polygonal-mind");
    let report: serde_json::Value = serde_json::from_str(&succeed(&folder, arguments)).unwrap();
    assert_eq!(report["visible"], 400);
    let out = tempfile::tempdir().unwrap();
    let [first, later] = [0.0, 0.4].map(|time| {
        let path = out.path().join("a.png");
        succeed(
            &folder,
            &format!("render chill_penguin.vrm --count 4 --size 64x36 --time {time} --out {}", path.display()),
        );
        fs::read(path).unwrap()
    });
    assert_ne!(first, later);
}
