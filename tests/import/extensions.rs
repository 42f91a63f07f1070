//! What real exporters write beyond plain glTF, or slightly wrong.

use serde_json::json;
use throng::{AlphaMode, Color, Look, TextureSlot, UvSet, Visibility};

use super::checks::*;
use crate::support::gltf::{file::*, pictures::png, samples::*};

#[test]
fn an_animation_pointer_moves_a_node_and_its_morphs() {
    let mut file = rigged();
    for (channel, pointer) in ["/nodes/2/translation", "/nodes/0/weights"].into_iter().enumerate() {
        file.json["animations"][0]["channels"][channel]["target"] =
            json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
    }
    file.require("KHR_animation_pointer");
    let model = load(&file);
    assert_eq!(model.warnings(), []);
    assert_near(points(&model, Some(("slide", 1.0)))[3], [3.0, 1.0, 1.0]);
}

#[test]
fn a_node_that_is_not_visible_hides_all_below_it() {
    let mut file = square();
    file.push("nodes", json!({"children": [0], "extensions": {"KHR_node_visibility": {"visible": false}}}));
    file.push("nodes", json!({"name": "other", "mesh": 0}));
    file.require("KHR_node_visibility");
    let mut look = Look::new(&load(&file));
    let hidden = |look: &Look| -> Vec<String> {
        look.parts().filter(|part| look.visibility(part) == Visibility::Hidden).map(|part| part.name().into()).collect()
    };
    assert_eq!(hidden(&look), ["thing"]);
    look.set_visibility("thing", Visibility::Shown).unwrap();
    assert!(hidden(&look).is_empty());
}

#[test]
fn glass_is_blended_and_metal_is_not() {
    let material = |metallic: f32| {
        let mut file = square();
        file.material(json!({
            "pbrMetallicRoughness": {"metallicFactor": metallic},
            "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}},
        }));
        load(&file).parts()[0].material().clone()
    };
    assert_eq!([0.0, 1.0].map(|metallic| material(metallic).alpha_mode()), [AlphaMode::Blended, AlphaMode::Opaque]);
    let glass = material(0.0).to_builder();
    assert_eq!(glass, glass.clone().base_color(Color::WHITE.with_alpha(1.0 - 0.9)));
}

#[test]
fn a_later_uv_set_takes_the_place_of_one_that_is_not_used() {
    let mut file = textured(&png([9; 4]));
    file.attribute("TEXCOORD_1", F32, "VEC2", &[[0.25f32; 2]; 4]);
    file.attribute("TEXCOORD_2", F32, "VEC2", &[[0.75f32; 2]; 4]);
    let model = load(&file.with("/materials/0/pbrMetallicRoughness/baseColorTexture/texCoord", json!(2)));
    assert_eq!(model.warnings(), []);
    let texture = model.parts()[0].material().texture(TextureSlot::BaseColor).unwrap();
    assert_eq!(*texture, texture.clone().with_uv_set(UvSet::Second));
}

#[test]
fn weights_that_are_slightly_negative_or_all_zero_are_repaired() {
    for (last, warning) in [([1.05f32, -0.05, 0.0, 0.0], "negative"), ([0.0; 4], "no weight")] {
        let mut file = rigged();
        // Every vertex is on the tip, and the last one's first joint is not if it has no weight.
        let own = if last[0] > 0.0 { [1u8, 0, 0, 0] } else { [0; 4] };
        file.attribute("JOINTS_0", U8, "VEC4", &[[1, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0], own]);
        let whole = [1f32, 0.0, 0.0, 0.0];
        file.attribute("WEIGHTS_0", F32, "VEC4", &[whole, whole, whole, last]);
        let model = load(&file);
        assert_warns(&model, warning);
        assert_near(points(&model, Some(("slide", 1.0)))[3], [3.0, 1.0, 1.0]);
    }
}

#[test]
fn variants_are_listed_and_a_wrong_name_gets_advice() {
    let model = load(&with_variants());
    assert_eq!(model.variants(), ["Plain", "Red"]);
    let mut look = Look::new(&model);
    look.set_variant(Some("Red")).unwrap();
    assert_refused(look.set_variant(Some("Rde")), "`Red`");
}
