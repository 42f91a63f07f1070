//! What the tests share to load files and judge the results.

use std::fmt::Debug;

use throng::{
    Clip, Crowd, Look, Model, Playback, PosedPart, Repeat, TextureSlot,
    glam::{Affine3A, Vec3},
};

use crate::support::gltf::file::File;

pub const VARIANTS: [&str; 10] = [
    "plain.glb",
    "external.gltf",
    "datauri.gltf",
    "webp.glb",
    "quantized.glb",
    "meshopt.glb",
    "gltfpack.glb",
    "draco.glb",
    "ktx2-etc1s.glb",
    "ktx2-uastc.glb",
];

#[track_caller]
pub fn load(file: &File) -> Model {
    Model::from_gltf(&file.glb()).unwrap()
}

pub fn staged(look: &Look, moment: Option<(&Clip, f64)>) -> Crowd {
    let mut crowd = Crowd::new();
    let character = crowd.spawn(look, Affine3A::IDENTITY).unwrap();
    if let Some((clip, time)) = moment {
        crowd.play(character, Playback::new(clip).repeat(Repeat::Hold)).unwrap();
        crowd.set_time(time).unwrap();
    }
    crowd
}

pub fn posed(look: &Look, moment: Option<(&Clip, f64)>) -> Vec<PosedPart> {
    let crowd = staged(look, moment);
    crowd.posed_parts(crowd.ids().next().unwrap()).unwrap()
}

pub fn points(model: &Model, moment: Option<(&str, f64)>) -> Vec<Vec3> {
    let moment = moment.map(|(clip, time)| (model.clip(clip).unwrap(), time));
    posed(&Look::new(model), moment).into_iter().flat_map(|part| part.positions).collect()
}

/// The first pixel of a texture of the first part.
pub fn texel(model: &Model, slot: TextureSlot) -> Option<[u8; 4]> {
    model.parts()[0].material().texture(slot)?.image().rgba().first_chunk().copied()
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: [f32; 3]) {
    assert!(actual.distance(expected.into()) < 1e-3, "{actual} is not {expected:?}");
}

#[track_caller]
pub fn assert_color(actual: &[u8], expected: [u8; 4], tolerance: u8) {
    let is_near = actual.iter().zip(expected).all(|(actual, expected)| actual.abs_diff(expected) <= tolerance);
    assert!(is_near, "{actual:?} is not {expected:?}");
}

#[track_caller]
pub fn assert_refused<T: Debug>(result: throng::Result<T>, cause: &str) {
    crate::support::refusal::assert_refused(result, &[cause]);
}

#[track_caller]
pub fn assert_warns(model: &Model, text: &str) {
    let warnings = model.warnings();
    assert!(warnings.iter().any(|warning| warning.to_string().contains(text)), "{warnings:?} do not say {text:?}");
}
