//! The shipped scenes, the battle's shader and stereo.

use std::path::Path;

use serde_json::Value;

use crate::{
    succeed,
    support::{drawing::differing_bytes, files::read_png},
};

fn render(arguments: &str) -> ([u32; 2], Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("a.png");
    let common = format!("--size 320x180 --msaa 1 --validate --out {}", out.display());
    succeed(Path::new(env!("CARGO_MANIFEST_DIR")), &format!("render {arguments} {common}"));
    read_png(&out)
}

/// The mean rows of the red and of the blue pixels.
fn armies(pixels: &[u8]) -> [f32; 2] {
    [0, 2].map(|own| {
        let is_own = |pixel: &[u8]| (0..3).all(|other| other == own || pixel[own] / 3 * 2 > pixel[other]);
        let rows = Vec::from_iter(pixels.chunks(4).zip(0..).filter(|(pixel, _)| is_own(pixel)).map(|(_, at)| at / 320));
        assert!(rows.len() > 5, "{} pixels of army {own}", rows.len());
        rows.iter().sum::<u32>() as f32 / rows.len() as f32
    })
}

#[test]
fn the_battles_shader_brings_the_armies_together() {
    let [early, late] = [0, 14].map(|time| render(&format!("--show battle --count 400 --time {time}")).1);
    let [apart, near] = [&early, &late].map(|pixels| armies(pixels)).map(|[red, blue]| blue - red);
    assert!(apart > 20.0 && near < 0.7 * apart, "{apart}, then {near}");
}

#[test]
fn stereo_puts_two_eyes_side_by_side_for_the_work_of_one() {
    let (size, pixels) = render("--count 30 --stereo");
    let eye = |eye: usize| Vec::from_iter(pixels.chunks(4 * 320).skip(eye).step_by(2).flatten().copied());
    assert!(size == [640, 180] && differing_bytes(&eye(0), &eye(1)) > 200);

    let bench = "bench --plain --count 400 --camera street --size 640x360 --frames 2 --warmup 1 --json";
    let [one, two] = ["", "--stereo"].map(|more| succeed(Path::new("."), &format!("{bench} {more}")));
    let [one, two] = [one, two].map(|report| serde_json::from_str::<Value>(&report).unwrap());
    let [few, more] = [&one, &two].map(|report| report["skinned_vertices"].as_f64().unwrap());
    assert!(few > 1000.0 && more <= 1.1 * few, "{few} and {more}");
    assert_eq!(one["draw_calls"], two["draw_calls"]);
}
