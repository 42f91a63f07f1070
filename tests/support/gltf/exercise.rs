//! Puts whatever loads to use.

use throng::{Crowd, LoadOptions, Look, Model, bake::Baker, glam::Affine3A};

use super::super::memory;

const DECODED_BYTES: u64 = 8 << 20;

pub fn tight_limits() -> LoadOptions {
    LoadOptions::default().max_decoded_bytes(DECODED_BYTES).max_triangles(20_000).max_parts(64)
}

/// Loads the bytes and uses all of the model. Panics if a promise is broken, and returns whether they loaded.
pub fn exercise(bytes: &[u8]) -> bool {
    let options = tight_limits();
    let (model, peak) = memory::peak(|| Model::from_bytes(bytes, &options));
    assert!(peak <= 3 * DECODED_BYTES, "loading took {peak} bytes");
    let is_plain = |text: String| assert!(!text.contains(char::is_control), "{text:?} could steer a terminal");
    let Ok(model) = model.map_err(|error| is_plain(error.to_string())) else { return false };
    model.warnings().iter().for_each(|warning| is_plain(warning.to_string()));
    for image in model.images() {
        assert_eq!(image.rgba().len(), 4 * image.size().iter().product::<u32>() as usize);
    }
    let look = Look::new(&model);
    let mut few = Look::bare(model.skeleton());
    few.wear(model.parts().iter().take(4)).unwrap();
    for (part, levels) in few.parts().zip(few.detail_levels()) {
        assert_eq!(levels[0].triangles, part.indices().len() / 3);
    }
    // This reads what a baked model brought. For any other, it would take too long.
    if bytes.starts_with(b"\x89THRONG") {
        let baker = Baker::new().with_threads(1);
        drop(baker.bake_look(&few));
        model.clips().iter().take(4).for_each(|clip| drop(baker.bake_clip(clip)));
    }
    let mut crowd = Crowd::new();
    let character = crowd.spawn(&look, Affine3A::IDENTITY).unwrap();
    for clip in model.clips().iter().take(4) {
        for time in [-1.0, clip.duration() / 3.0, f32::MAX] {
            clip.pose_at(time).model_matrices();
        }
        crowd.play(character, clip).unwrap();
        crowd.advance(0.4).unwrap();
        crowd.posed_parts(character).unwrap();
    }
    true
}
