//! What a distant crowd keeps of blending, morphs, normal maps and layers, and what it may leave out.

use throng::{
    AlphaMode, BoneMask, Color, Crowd, HumanBone, Image, Layer, Material, Morph, Playback, Texture, TextureSlot,
    builtin,
    glam::{Affine3A, Vec3},
    standalone::Picture,
};

use crate::support::drawing::*;

/// The second is at the default error, and is checked to be nothing but impostors.
#[track_caller]
fn exact_and_far(studio: &mut Studio, crowd: &Crowd) -> [Picture; 2] {
    let pictures = [0.0, 1.0].map(|error| {
        studio.set(|settings| settings.lod_error = error);
        studio.render(crowd)
    });
    let statistics = studio.statistics();
    assert!(statistics.impostors > 0 && statistics.triangles == 0 && statistics.over_limit == 0, "{statistics:?}");
    pictures
}

#[track_caller]
fn assert_same_light([exact, far]: &[Picture; 2], tolerance: f32) {
    let (exact, far) = (light(exact), light(far));
    assert!(far.distance(exact) < tolerance * exact.length(), "{far}, where {exact} was expected");
}

/// Looks at a wall from where a unit is three pixels.
fn facing_wall(samples: u32) -> Studio {
    let mut studio = Studio::with([128, 128], samples, false);
    studio.aim(Vec3::new(4.0, 3.0, 50.0), Vec3::ZERO);
    studio
}

#[test]
fn a_blended_part_is_blended_over_what_it_covers() {
    let veil = unlit(Color::linear(1.0, 0.0, 0.0).with_alpha(0.4)).alpha_mode(AlphaMode::Blended);
    let inside = Affine3A::from_scale(Vec3::splat(0.6));
    let look = props([(ball(), veil, Affine3A::IDENTITY), (ball(), unlit(Color::linear(0.0, 1.0, 0.0)), inside)]);
    let (crowd, mut studios) = (wall_of(&look, 11, 2.71), [1, 4].map(facing_wall));
    let pictures = studios.each_mut().map(|studio| exact_and_far(studio, &crowd));
    pictures.iter().for_each(|pair| assert_same_light(pair, 0.06));
    assert_color(studios[0].at(&pictures[0][1], Vec3::ZERO), Color::linear(0.4, 0.6, 0.0));
    // Dithering would leave two in five at full strength.
    let solid = pictures[0][1].pixels().iter().filter(|pixel| pixel[0] > 180).count();
    assert!(solid < covered(&pictures[0][1]) / 30, "{solid}");
}

#[test]
fn several_blended_layers_let_through_as_much_as_they_should() {
    let pane = |depth: f32| {
        let glass = unlit(Color::WHITE.with_alpha(0.3)).alpha_mode(AlphaMode::Blended);
        (square(), glass, Affine3A::from_translation(Vec3::Z * depth))
    };
    let mut crowd = wall_of(&props([-0.3, 0.0, 0.3].map(pane)), 11, 2.71);
    add_extras_out_of_sight(&mut crowd, 8);
    for required_features_only in [false, true] {
        let mut studio = Studio::with([128, 128], 1, required_features_only);
        studio.aim(Vec3::new(4.0, 3.0, 50.0), Vec3::ZERO);
        assert_same_light(&exact_and_far(&mut studio, &crowd), 0.06);
    }
}

#[test]
fn the_back_of_a_one_sided_net_does_not_show_through_its_holes() {
    let strand = |n: usize| if n % 8 < 3 { [255; 4] } else { [0; 4] };
    let net = Texture::new(&Image::new([128; 2], (0..128 * 128).flat_map(strand).collect()).unwrap());
    let look =
        prop(ball(), unlit(Color::WHITE).alpha_mode(AlphaMode::Cutout(0.5)).texture(TextureSlot::BaseColor, net));
    assert_same_light(&exact_and_far(&mut facing_wall(1), &wall_of(&look, 13, 2.71)), 0.12);
}

#[test]
fn a_morph_that_changes_the_shape_changes_the_impostor() {
    let swelling = ball().build().unwrap().positions().iter().map(|point| point * Vec3::new(0.7, -0.3, 0.2)).collect();
    let mut look = prop(ball().morph(Morph::new("swell", swelling)), unlit(Color::WHITE));
    let mut studio = facing_wall(1);
    let [thin, _, wide] = [-0.8, 0.0, 1.0].map(|weight| {
        look.set_morph("swell", Some(weight)).unwrap();
        let pictures = exact_and_far(&mut studio, &wall_of(&look, 9, 3.71));
        assert_same_light(&pictures, 0.06);
        covered(&pictures[1])
    });
    assert!(wide > 2 * thin, "{wide} and {thin}");
}

#[test]
fn bumps_too_small_to_see_dull_a_highlight() {
    let tilt = |n: usize| [[58, 128, 234, 255], [198, 128, 234, 255], [128, 58, 234, 255], [128, 198, 234, 255]][n];
    let bumps = Image::new([256; 2], (0..256 * 256).flat_map(|n| tilt(n % 2 + n / 256 % 2 * 2)).collect()).unwrap();
    let level = image(1, &[[128, 128, 255, 255]]);
    let mut studio = Studio::new([64, 64]);
    studio.aim(Vec3::Z * 40.0, Vec3::ZERO);
    studio.stage.lighting.sun_color = Color::linear(0.01, 0.01, 0.01);
    let [smooth, bumpy] = [level, bumps].map(|map| {
        let metal = Material::builder("metal").metallic(1.0).roughness(0.3);
        let mut crowd = wall_of(&prop(square(), metal.texture(TextureSlot::Normal, Texture::new(&map))), 5, 2.0);
        add_extras_out_of_sight(&mut crowd, 2);
        exact_and_far(&mut studio, &crowd).map(|picture| studio.at(&picture, Vec3::ZERO)[1])
    });
    for (smooth, bumpy) in smooth.into_iter().zip(bumpy) {
        assert!(bumpy > 0 && bumpy < smooth / 2, "{bumpy} and {smooth}");
    }
}

#[test]
fn what_is_enclosed_costs_nothing_at_a_distance_unless_it_can_be_seen() {
    let teeth = || (ball(), unlit(Color::linear(1.0, 0.0, 0.0)), Affine3A::from_scale(Vec3::splat(0.5)));
    let head = |mode| (ball(), unlit(Color::WHITE.with_alpha(0.4)).alpha_mode(mode), Affine3A::IDENTITY);
    let mut studio = Studio::new([128, 128]);
    studio.set(|settings| (settings.impostors, settings.culling) = (false, false));
    let mut teeth_triangles = |mode, distance: f32| {
        studio.aim(Vec3::Z * distance, Vec3::ZERO);
        let [with, without] = [props([head(mode), teeth()]), props([head(mode)])].map(|look| {
            studio.render(&wall_of(&look, 10, 2.5));
            studio.statistics().triangles
        });
        with - without
    };
    assert_eq!(teeth_triangles(AlphaMode::Opaque, 40.0), 0);
    assert!(teeth_triangles(AlphaMode::Opaque, 1.5) > 0 && teeth_triangles(AlphaMode::Blended, 40.0) > 0);
}

#[test]
fn a_crowd_of_specks_keeps_its_density_and_its_colour() {
    let (mut studio, looks) = (Studio::with([64, 64], 4, false), [1, 4, 6].map(builtin::look));
    (studio.stage.lighting.sky_color, studio.stage.lighting.ground_color) = (Color::WHITE, Color::WHITE);
    let (mut crowd, mut random) = (Crowd::new(), crate::support::random::Random(3));
    for n in 0..6000 {
        let [x, y, turn] = [(); 3].map(|()| random.below(10_000) as f32 / 50.0 - 100.0);
        let place = Affine3A::from_translation(Vec3::new(x, y, 0.0)) * Affine3A::from_rotation_y(turn);
        crowd.spawn(&looks[n % 3], place).unwrap();
    }
    // A person is half a pixel tall.
    studio.aim(Vec3::Z * 260.0, Vec3::ZERO);
    assert_same_light(&exact_and_far(&mut studio, &crowd), 0.12);
}

#[test]
fn far_characters_keep_their_layers_and_blends() {
    let (mut studio, person, look) = (Studio::new([320, 180]), builtin::person(), builtin::look(5));
    studio.aim(Vec3::new(0.0, 20.0, 46.0), Vec3::new(0.0, 0.0, -12.0));
    studio.stage.lighting.sky_color = Color::WHITE;
    let [walk, run, wave] = ["walk", "run", "wave"].map(|name| person.clip(name).unwrap());
    let spine = look.rig().bone(HumanBone::Spine).unwrap();
    let upper_body = BoneMask::empty(look.skeleton()).with_branch(spine, 1.0).unwrap();
    let walking = exact_and_far(&mut studio, &walkers(400, |_| look.clone()));
    for playback in [Playback::new(wave).layer(Layer(1)).mask(&upper_body), Playback::blend(walk, run, 0.7)] {
        let mut crowd = walkers(400, |_| look.clone());
        for (n, id) in crowd.ids().enumerate().collect::<Vec<_>>() {
            crowd.play(id, playback.clone().phase(n as f32 * 0.37)).unwrap();
        }
        let pictures @ [exact, far] = &exact_and_far(&mut studio, &crowd);
        assert_same_light(pictures, 0.06);
        let (wrong, unchanged) = (differing(exact, far, 48), differing(exact, &walking[1], 48));
        assert!(wrong < unchanged * 3 / 4, "{wrong} and {unchanged}");
    }
}

#[test]
fn a_far_pose_does_not_depend_on_what_the_next_character_plays() {
    let (mut studio, person, look) = (Studio::new([320, 180]), builtin::person(), builtin::look(5));
    studio.aim(Vec3::new(0.0, 30.0, 40.0), Vec3::new(0.0, 0.0, -12.0));
    let [walk, run, wave] = ["walk", "run", "wave"].map(|name| person.clip(name).unwrap());
    let spine = look.rig().bone(HumanBone::Spine).unwrap();
    let upper_body = BoneMask::empty(look.skeleton()).with_branch(spine, 1.0).unwrap();
    // The first samples one clip for each bone, and the second two.
    let playbacks = [Playback::new(wave).layer(Layer(1)).mask(&upper_body), Playback::blend(walk, run, 0.7)];
    let orders: [Vec<usize>; 2] = [(0..100).collect(), (0..100).step_by(2).chain((1..100).step_by(2)).collect()];
    let [mixed, sorted] = orders.map(|order| {
        let mut crowd = Crowd::new();
        for n in order {
            let place = Vec3::new((n % 10) as f32 - 5.0, 0.0, -((n / 10) as f32)) * 4.0;
            let id = crowd.spawn(&look, Affine3A::from_translation(place)).unwrap();
            crowd.play(id, Playback::new(walk)).unwrap();
            crowd.play(id, playbacks[n % 2].clone().phase(n as f32 * 0.37)).unwrap();
        }
        let [_, far] = exact_and_far(&mut studio, &crowd);
        far
    });
    assert!(covered(&sorted) > 500);
    assert_eq!(differing(&mixed, &sorted, 0), 0);
}

#[test]
fn levels_of_detail_do_not_thin_a_crowd() {
    let (mut studio, crowd) = (Studio::new([320, 180]), walkers(100, |n| builtin::look(n as u64 % 8)));
    studio.aim(Vec3::new(0.0, 9.0, 12.0), Vec3::new(0.0, 0.0, -7.0));
    (studio.stage.lighting.sky_color, studio.stage.lighting.ground_color) = (Color::WHITE, Color::WHITE);
    let [(exact, all), (coarse, few)] = [0.0, 1.0].map(|error| {
        studio.set(|settings| (settings.lod_error, settings.impostors) = (error, false));
        (covered(&studio.render(&crowd)) as f32, studio.statistics().triangles)
    });
    assert!((coarse / exact - 1.0).abs() < 0.03 && few < all / 4, "{coarse} of {exact}, with {few} of {all}");
}
