//! Baked models: what they keep, and what is refused.

use throng::{LoadOptions, Look, Model, TextureSlot, bake::Baker};

use super::checks::{assert_near, assert_refused, points, posed, texel};
use crate::support::gltf::{baked, pictures, samples, vrm};

fn open(bytes: &[u8]) -> throng::Result<Model> {
    Model::from_bytes(bytes, &LoadOptions::default())
}

/// All that the public calls tell of a model.
pub fn description(model: &Model) -> String {
    let (skeleton, look) = (model.skeleton(), Look::new(model));
    let bones = skeleton.bones().map(|bone| (skeleton.name(bone), skeleton.parent(bone).map(|one| one.index())));
    let parts = model.parts().iter().map(|part| {
        let (material, morphs) = (part.material(), Vec::from_iter(part.mesh().morph_names()));
        let paint = (material.name(), material.alpha_mode(), material.is_double_sided(), material.toon());
        (part.name(), part.indices(), part.is_hidden_by_default(), morphs, paint)
    });
    let clips = model.clips().iter().map(|clip| {
        let points: Vec<_> = posed(&look, Some((clip, 0.4))).into_iter().map(|part| part.positions).collect();
        (clip.name(), clip.duration(), points)
    });
    let images = model.images().into_iter().map(|image| image.size());
    let dynamics = model.dynamics();
    let joints = dynamics.springs.iter().flat_map(|spring| &spring.joints);
    let springs = joints.map(|joint| (joint.bone.index(), joint.stiffness, joint.drag, joint.gravity, joint.radius));
    format!(
        "{:?}",
        (
            (Vec::from_iter(bones), skeleton.rest_matrices(), look.rig().forward(), points(model, None)),
            (Vec::from_iter(parts), look.detail_levels(), Vec::from_iter(clips), Vec::from_iter(images)),
            (Vec::from_iter(springs), dynamics.colliders.len(), dynamics.constraints.len()),
            (model.variants(), model.warnings()),
        )
    )
}

#[test]
fn a_baked_model_is_the_model_and_baking_it_again_gives_the_same_bytes() {
    for (name, bytes) in samples::all() {
        let model = open(&bytes).unwrap();
        let baked = Baker::new().bake_model(&model);
        assert!(baked == Baker::new().with_threads(1).bake_model(&open(&bytes).unwrap()), "{name}");
        let opened = open(&baked).unwrap();
        assert_eq!(description(&opened), description(&model), "{name}");
        assert!(Baker::new().bake_model(&opened) == baked, "{name}");
    }
}

/// `samples::rigged()` with a red texture.
#[test]
fn the_sample_of_version_1_opens_whole() {
    let model = Model::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/model-1.throng")).unwrap();
    assert_eq!(Vec::from_iter(model.clips().iter().map(|clip| clip.name())), ["slide", "turn"]);
    assert_eq!(Vec::from_iter(model.parts()[0].mesh().morph_names()), ["bulge"]);
    assert_eq!(texel(&model, TextureSlot::BaseColor), Some([200, 40, 10, 255]));
    assert_near(points(&model, Some(("slide", 0.5)))[3], [2.0, 1.0, 0.5]);
    assert_near(points(&model, Some(("turn", 1.0)))[3], [0.0, 2.0, 0.0]);
}

#[test]
fn a_baked_model_that_is_cut_changed_or_newer_says_so() {
    let whole = baked::bake(&samples::rigged());
    for length in (7..60).chain([whole.len() / 2, whole.len() - 1]) {
        assert_refused(open(&whole[..length]), "cut short or damaged");
    }
    let changed = |place: usize, byte: u8| [&whole[..place], &[byte], &whole[place + 1..]].concat();
    assert_refused(open(&changed(500, !whole[500])), "cut short or damaged");
    assert_refused(open(&changed(8, 2)), "it is of version 2");
    let copied_as_text = whole.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
    assert_refused(open(&copied_as_text), "cut short or damaged");
    let mut longer = [&whole[..], &[0]].concat();
    baked::reseal(&mut longer);
    assert_refused(open(&longer), "malformed");
}

#[test]
fn the_limits_hold_for_a_baked_model() {
    let (bytes, options) = (baked::bake(&samples::hill()), LoadOptions::default);
    assert_refused(Model::from_bytes(&bytes, &options().max_triangles(71)), "max_triangles");
    assert_refused(Model::from_bytes(&bytes, &options().max_parts(0)), "max_parts");
    assert_refused(Model::from_bytes(&bytes, &options().max_file_bytes(1000)), "max_file_bytes");
    assert_refused(Model::from_bytes(&bytes, &options().max_decoded_bytes(1000)), "max_decoded_bytes");
    assert_refused(Model::from_bytes(&baked::bake(&samples::rigged()), &options().max_depth(1)), "max_depth");
    Model::from_bytes(&bytes, &options().max_triangles(72).max_parts(1)).unwrap();
}

#[test]
fn a_baked_model_keeps_its_images_numbers_and_says_that_it_was_a_vrm() {
    let mut file = samples::square();
    let [_, used] = [[1, 2, 3, 255], [7, 8, 9, 255]].map(|color| file.texture(&pictures::png(color)));
    file.material(serde_json::json!({"emissiveTexture": used, "emissiveFactor": [1, 1, 1]}));
    let folder = tempfile::tempdir().unwrap();
    let (path, options) =
        (crate::support::files::write(&folder, "a.throng", baked::bake(&file)), LoadOptions::default());
    assert_eq!(throng::Image::load_embedded(&path, 1, &options).unwrap().rgba()[..4], [7, 8, 9, 255]);
    assert_refused(throng::Image::load_embedded(&path, 0, &options), "only those that its parts use");
    assert!(open(&baked::bake(&vrm::avatar(0))).unwrap().is_vrm() && !Model::load(path).unwrap().is_vrm());
}
