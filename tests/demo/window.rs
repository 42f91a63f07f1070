use std::{fs, path::Path};

use throng::{
    Recipe,
    scene::{Formation, Scene},
};

use super::desktop::Desktop;
use crate::support::{drawing::differing_bytes, files::read_png, gltf::samples};

/// Places in a window of 800x600.
const SIZE_SLIDER: &str = "50 52";
const PATH_FIELD: &str = "150 151";
const BATTLE_BUTTON: &str = "245 172";
const KNOCK_OVER_BUTTON: &str = "600 52";

fn save(desktop: &mut Desktop) -> Scene {
    desktop.xdotool("key F5");
    let name = desktop.hear("Saved ");
    Scene::load(desktop.path(&name)).unwrap()
}

fn screenshot(desktop: &mut Desktop) -> Vec<u8> {
    desktop.xdotool("key F12");
    let name = desktop.hear("Saved ");
    read_png(&desktop.path(&name)).1
}

fn share_changed(before: &[u8], after: &[u8]) -> f32 {
    differing_bytes(before, after) as f32 / before.len() as f32
}

fn first_look(scene: &Scene) -> Recipe {
    scene.looks[&scene.groups[0].looks[0]].clone()
}

#[test]
fn the_plaza_is_sized_measured_flown_over_and_saved() {
    let mut desktop = Desktop::start("--size 800x600");
    let calls: Vec<u32> = desktop.hear("Draw calls: ").split(' ').filter_map(|word| word.parse().ok()).collect();
    let first = save(&mut desktop);
    let count = first.groups[0].count;
    assert!(count >= 32 && calls[1] > calls[0] + 5 * count as u32, "{count} characters, {calls:?}");
    assert!(first.groups[0].formation == Formation::Plaza && !first.scenery.is_empty());
    assert!(first.looks.values().any(|look| look.body() == Some("builtin:animal") && look.fur("Body").is_some()));

    desktop.xdotool("key minus");
    desktop.wait_for("half the crowd", |desktop| desktop.title().contains(&format!("of {} ", count / 2)).then_some(()));
    desktop.hear("Draw calls: ");
    desktop.in_one_frame(&[&format!("mousemove {SIZE_SLIDER} click 1 mousemove 500 300")]);
    desktop.hear("Draw calls: ");
    let slid = save(&mut desktop);
    assert!((5..16).contains(&slid.groups[0].count), "{}", slid.groups[0].count);
    assert_eq!(slid.camera, first.camera, "the panel keeps the mouse to itself");

    const DRAG: &str = "mousemove 500 300 mousedown 1 mousemove 560 310 mouseup 1";
    let mut last = first.camera.unwrap();
    let moves =
        [(DRAG, true, false), ("key c", false, false), (DRAG, false, true), ("key w sleep 0.1 key b", true, true)];
    for (input, eye_moves, target_moves) in moves {
        desktop.xdotool(input);
        if input.ends_with('b') {
            // The camera follows keys once a frame, and the comparison shows that one has passed.
            desktop.hear("Draw calls: ");
        }
        let camera = save(&mut desktop).camera.unwrap();
        assert_eq!((camera.eye != last.eye, camera.target != last.target), (eye_moves, target_moves), "{input}");
        last = camera;
    }
    desktop.quit();
}

#[test]
fn a_clicked_character_is_dressed_saved_and_knocked_over() {
    // The character waves, and the pixels below are those of its first pose.
    let mut desktop = Desktop::start("--size 800x600 --count 1 --paused --formation plaza");
    let (dressed, picture) = (first_look(&save(&mut desktop)), screenshot(&mut desktop));
    // Between the head and the raised hand, well inside the character's bounds.
    desktop.xdotool("mousemove 445 120 click 1 key r");
    desktop.hear("click a character first");
    desktop.xdotool("mousemove 400 260 click 1 key r");
    assert_ne!(first_look(&save(&mut desktop)), dressed);
    let redressed = screenshot(&mut desktop);
    assert!(share_changed(&picture, &redressed) > 0.005);

    let mut views = vec![redressed.clone()];
    for _ in ["detail level", "shell count", "region"] {
        desktop.xdotool("key v");
        let view = screenshot(&mut desktop);
        assert!(views.iter().all(|other| share_changed(other, &view) > 0.005));
        views.push(view);
    }
    desktop.xdotool("key v");
    assert!(screenshot(&mut desktop) == redressed);

    let mut render = crate::support::process::throng();
    render.args(["render", "throng-2.toml", "--size", "800x600", "--msaa", "1", "--out", "again.png"]);
    assert!(render.current_dir(desktop.path("")).status().unwrap().success());
    // The pose starts again, so only the clothes on the chest are the same.
    let (again, chest) = (read_png(&desktop.path("again.png")).1, 4 * (260 * 800 + 400));
    let distance = |other: &[u8]| (chest..chest + 3).map(|at| u32::from(again[at].abs_diff(other[at]))).sum::<u32>();
    assert!(4 * distance(&redressed) < distance(&picture));

    // To the demo, a slow frame between press and release looks like this.
    desktop.xdotool(&format!("mousemove {KNOCK_OVER_BUTTON} mousedown 1 sleep 1.5 mouseup 1 key p"));
    let is_head_sky = |picture: &[u8]| picture[4 * (130 * 800 + 400) + 2] > 200;
    assert!(!is_head_sky(&redressed));
    desktop.wait_for("the head to go down", |desktop| is_head_sky(&screenshot(desktop)).then_some(()));
    desktop.quit();
}

#[test]
fn dropped_and_typed_files_are_opened_and_bad_ones_reported() {
    let mut desktop = Desktop::start("--size 800x600 --count 6");
    let [bad, good] = ["bad.glb", "good.gltf"].map(|name| desktop.path(name));
    fs::write(&bad, b"glTF\x02\0\0\0").unwrap();
    fs::write(&good, samples::square().gltf()).unwrap();
    desktop.drop_file(&bad);
    assert!(desktop.hear("error: ").contains("bad.glb"));
    assert!(save(&mut desktop).models.is_empty());

    desktop.drop_file(&good);
    assert_eq!(desktop.hear("Opened "), "good.gltf: a crowd of 6");
    let scene = save(&mut desktop);
    assert_eq!(Path::new(&scene.models["model"]), good);
    assert_eq!(scene.build().unwrap().0[0].members()[0].look().parts().len(), 1);

    // The `-` must not halve the crowd, and after Return the keys are shortcuts again.
    desktop.in_one_frame(&[&format!("mousemove {PATH_FIELD} click 1"), "type throng-1.toml", "key Return F5"]);
    let saved = desktop.wait_for("the scene", |desktop| Scene::load(desktop.path("throng-3.toml")).ok());
    assert_eq!(saved.groups[0].count, 6);
    assert_eq!(desktop.hear("Opened "), "throng-1.toml: a crowd of 6");

    desktop.in_one_frame(&[&format!("mousemove {BATTLE_BUTTON} click 1")]);
    assert!(desktop.hear("Opened ").starts_with("the battle"));
    assert!(save(&mut desktop).terrain.is_some());
    desktop.quit();
}
