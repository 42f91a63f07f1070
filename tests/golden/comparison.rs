//! Holds a picture against its golden one with FLIP (Andersson et al., 2020), which scores each pixel from 0 to 1 by
//! how plainly it differs.

use std::{
    env,
    fs::{self, File},
    path::{Path, PathBuf},
};

use nv_flip::{FlipImageFloat, FlipImageRgb8, FlipPool};
use throng::standalone::Picture;

use super::shot::SIZE;
use crate::support::{drawing::Studio, files::read_png};

/// The mean catches a faint change all over, and the 99.9th percentile a plain one in about 40 pixels.
#[derive(Debug)]
struct Score {
    mean: f32,
    percentile: f32,
}

/// Lavapipe drew the goldens.
const LAVAPIPE_LIMIT: Score = Score { mean: 0.001, percentile: 0.08 };
/// Other drivers filter textures, place samples and round edges in their own ways.
const OTHER_LIMIT: Score = Score { mean: 0.03, percentile: 0.4 };

/// Fails if the picture differs from the golden one of this name. With `THRONG_UPDATE_GOLDENS=1` it replaces it first.
#[track_caller]
pub fn assert_golden(studio: &Studio, picture: &Picture, name: &str) {
    if env::var_os("THRONG_UPDATE_GOLDENS").is_some_and(|value| value == "1") {
        assert!(studio.is_lavapipe(), "golden pictures are drawn on lavapipe: see scripts/vulkan");
        picture.save_png(golden_path(studio, name)).unwrap();
    }
    if let Err(message) = compare(studio, picture, name, name) {
        panic!("{message}");
    }
}

/// Fails unless a picture with this deliberate `flaw` is told from the golden one, and is left to be looked at.
#[track_caller]
pub fn assert_caught(studio: &Studio, picture: &Picture, name: &str, flaw: &str) {
    let label = format!("{name}-with-{flaw}");
    let paths = failure_paths(&label);
    paths.iter().for_each(|path| _ = fs::remove_file(path));
    let Err(message) = compare(studio, picture, name, &label) else { panic!("{label} passed for {name}") };
    assert!(paths.iter().all(|path| path.exists() && message.contains(path.to_str().unwrap())), "{message}");
}

/// On a mismatch it saves the picture and a map of the difference under `label`, and says where.
fn compare(studio: &Studio, picture: &Picture, name: &str, label: &str) -> Result<(), String> {
    let golden = golden_path(studio, name);
    let (size, expected) = read_png(&golden);
    assert_eq!([size, picture.size()], [SIZE; 2]);
    // Lavapipe encodes sRGB with the CPU's approximate square root, so Intel's and AMD's are a step apart in places.
    let snap = |(&found, &wanted): (&u8, &u8)| if found.abs_diff(wanted) <= 1 { wanted } else { found };
    let snapped: Vec<u8> = picture.pixels().as_flattened().iter().zip(&expected).map(snap).collect();
    let [expected, actual] = [&expected, &snapped].map(|bytes| without_alpha(bytes.as_chunks().0));
    let errors = nv_flip::flip(expected, actual, nv_flip::DEFAULT_PIXELS_PER_DEGREE);
    let mut pool = FlipPool::from_image(&errors);
    let score = Score { mean: pool.mean(), percentile: pool.get_percentile(0.999, false) };
    let limit = if studio.is_lavapipe() { LAVAPIPE_LIMIT } else { OTHER_LIMIT };
    println!("{label}: {score:.4?}");
    if score.mean <= limit.mean && score.percentile <= limit.percentile {
        return Ok(());
    }
    let [actual, difference] = failure_paths(label);
    fs::create_dir_all(actual.parent().unwrap()).unwrap();
    picture.save_png(&actual).unwrap();
    save_heat_map(&errors, &difference);
    let [golden, actual, difference] = [&golden, &actual, &difference].map(|path| path.display());
    Err(format!(
        "{name} has changed: {score:.4?} is over {limit:?}\n  golden: {golden}\n  actual: {actual}\n  \
         difference: {difference}\nIf the change is meant, run this test again with THRONG_UPDATE_GOLDENS=1"
    ))
}

/// With no compute rasteriser or anisotropic filtering, edges and textures are shaded a little differently.
fn golden_path(studio: &Studio, name: &str) -> PathBuf {
    let folder = if studio.has_required_features_only() { "tests/golden/required-features" } else { "tests/golden" };
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("{folder}/{name}.png"))
}

fn failure_paths(label: &str) -> [PathBuf; 2] {
    ["actual", "difference"]
        .map(|kind| Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("golden/{label}.{kind}.png")))
}

fn without_alpha(pixels: &[[u8; 4]]) -> FlipImageRgb8 {
    let bytes: Vec<u8> = pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
    FlipImageRgb8::with_data(SIZE[0], SIZE[1], &bytes)
}

fn save_heat_map(errors: &FlipImageFloat, path: &Path) {
    let mut encoder = png::Encoder::new(File::create(path).unwrap(), errors.width(), errors.height());
    encoder.set_color(png::ColorType::Rgb);
    let colors = errors.apply_color_lut(&nv_flip::magma_lut()).to_vec();
    encoder.write_header().unwrap().write_image_data(&colors).unwrap();
}
