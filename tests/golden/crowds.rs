//! The built-in cast, in each way that a character can be drawn.

use throng::{
    AlphaMode, Color, Crowd, Fur, Look, Material, Outfit, Playback, Wind, builtin,
    glam::{Affine3A, Vec3},
};

use super::{
    comparison::{assert_caught, assert_golden},
    shot::{outdoors, ran},
};
use crate::support::drawing::{prop, square, walkers};

fn townsfolk(count: usize) -> Crowd {
    walkers(count, |n| builtin::look(n as u64))
}

#[test]
fn a_near_crowd_with_shadows_sky_and_msaa() {
    let (mut studio, mut crowd) = (outdoors(4, [1.0, 1.9, 3.4], [-0.6, 0.9, -1.0]), townsfolk(9));
    // The middle of a cross-fade takes a pose of its own, where the rest may share baked ones.
    let (first, person) = (crowd.ids().nth(2).unwrap(), builtin::person());
    crowd.play(first, Playback::new(person.clip("wave").unwrap()).fade(1.0)).unwrap();
    crowd.set_time(0.7).unwrap();
    let (picture, statistics) = (studio.render(&crowd), studio.statistics());
    assert!(statistics.visible == 9 && statistics.impostors == 0 && statistics.posed > 0, "{statistics:?}");
    assert!(statistics.skinned_vertices > 0 && ran(&statistics, "shadows"), "{statistics:?}");
    assert_golden(&studio, &picture, "near-crowd");

    studio.stage.shadow_distance = None;
    let picture = studio.render(&crowd);
    assert_caught(&studio, &picture, "near-crowd", "no-shadows");
}

#[test]
fn a_crowd_in_the_middle_distance_through_the_compute_rasteriser() {
    let (mut studio, crowd) = (outdoors(1, [2.0, 4.5, 7.0], [-0.5, 0.0, -4.5]), townsfolk(64));
    studio.set(|settings| settings.impostors = false);
    // The second frame is culled against the first one's depth.
    studio.render(&crowd);
    let (picture, statistics) = (studio.render(&crowd), studio.statistics());
    assert!(statistics.visible > 50 && statistics.impostors == 0 && statistics.triangles > 10_000, "{statistics:?}");
    assert_golden(&studio, &picture, "compute-raster");

    // Shadow maps use that rasteriser too, so only a frame without them shows that the camera's view does.
    studio.stage.shadow_distance = None;
    studio.render(&crowd);
    // Another driver may lack 64-bit atomics.
    assert!(ran(&studio.statistics(), "raster") || !studio.is_lavapipe(), "{:?}", studio.statistics());
}

#[test]
fn a_far_crowd_of_impostors() {
    let (mut studio, crowd) = (outdoors(1, [6.0, 13.0, 20.0], [0.0, 0.0, -14.0]), townsfolk(900));
    studio.set(|settings| settings.lod_error = 6.0);
    let (picture, statistics) = (studio.render(&crowd), studio.statistics());
    assert!(statistics.visible > 800 && statistics.impostors >= statistics.visible, "{statistics:?}");
    assert_golden(&studio, &picture, "impostors");
}

#[test]
fn outfits_dyes_and_tints() {
    let (person, mut crowd) = (builtin::person(), Crowd::new());
    let mut plain = Look::bare(person.skeleton());
    for name in ["Skin", "Face", "Hair_Bob", "Top", "Bottom", "Shoes"] {
        plain.wear(person.parts_named(name).unwrap()).unwrap();
    }
    let [skin, top, bottom, shoes] = [0xc68642, 0xd02030, 0x2040b0, 0xf0d020].map(Color::hex);
    let outfit = Outfit::new(skin, top, bottom, shoes);
    type Edit<'a> = &'a dyn Fn(&mut Look) -> throng::Result<()>;
    let edits: [Edit<'_>; 5] = [
        &|look| look.set_outfit(Some(outfit.with_sleeves(true))),
        &|look| look.set_outfit(Some(outfit.with_sleeves(false))),
        &|look| look.set_outfit(Some(Outfit::from_seed(7))),
        &|look| {
            [("Top", shoes), ("Bottom", top), ("Hair_Bob", bottom)]
                .iter()
                .try_for_each(|dye| look.set_color(dye.0, dye.1))
        },
        &|look| look.set_tint(Color::hex(0x60e080)),
    ];
    for (index, edit) in edits.into_iter().enumerate() {
        let mut look = plain.clone();
        edit(&mut look).unwrap();
        let id = crowd.spawn(&look, Affine3A::from_translation(Vec3::X * 0.72 * (index as f32 - 2.0))).unwrap();
        crowd.play(id, person.clip("idle").unwrap()).unwrap();
    }
    let mut studio = outdoors(4, [0.0, 1.1, 2.7], [0.0, 0.9, 0.0]);
    let (picture, statistics) = (studio.render(&crowd), studio.statistics());
    assert_eq!((statistics.visible, statistics.impostors), (5, 0));
    assert_golden(&studio, &picture, "outfits-and-dyes");
}

#[test]
fn fur_in_front_of_and_behind_a_blended_pane() {
    let (animal, mut crowd) = (builtin::animal(), Crowd::new());
    let (mut fox, mut fur) = (Look::new(&animal), Fur::for_size(1.0));
    // Hairs of a few pixels, so that each shows.
    (fur.length, fur.density) = (0.06, 45.0);
    fox.set_fur("Body", Some(&fur)).unwrap();
    for place in [Vec3::new(-0.4, 0.0, 0.25), Vec3::new(0.4, 0.0, -0.35)] {
        let id = crowd.spawn(&fox, Affine3A::from_translation(place) * Affine3A::from_rotation_y(1.3)).unwrap();
        crowd.play(id, animal.clip("walk").unwrap()).unwrap();
    }
    let glass = Material::builder("glass").base_color(Color::hex(0x2080ff).with_alpha(0.45));
    let pane = Affine3A::from_translation(Vec3::new(0.05, 0.35, -0.05)) * Affine3A::from_scale(Vec3::splat(0.35));
    crowd.spawn(&prop(square(), glass.alpha_mode(AlphaMode::Blended)), pane).unwrap();
    let mut studio = outdoors(4, [0.0, 0.65, 1.45], [0.0, 0.3, 0.0]);
    studio.stage.wind = Wind::new(Vec3::X * 0.4);
    let (picture, statistics) = (studio.render(&crowd), studio.statistics());
    assert!(statistics.shells >= u64::from(fur.shells) && ran(&statistics, "sort"), "{statistics:?}");
    assert_golden(&studio, &picture, "fur-and-glass");
}
