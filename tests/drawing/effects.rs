//! Team colours, added colours, fades and outlines, as meshes, small triangles and impostors.

use throng::{
    CharacterId, Color, Crowd, Region, TeamMask, Texture, builtin,
    glam::{Affine3A, Vec3},
    standalone::Picture,
};

use crate::support::drawing::*;

const RED: Color = Color::linear(1.0, 0.0, 0.0);
const GREEN: Color = Color::linear(0.0, 1.0, 0.0);
const BLUE: Color = Color::linear(0.0, 0.0, 1.0);

/// Shows a wall of red balls in each tier, before and after a change to all of them.
fn in_each_tier(change: impl Fn(&mut Crowd, CharacterId) -> throng::Result<()>, check: impl Fn(&Picture, &Picture)) {
    let mut look = prop(ball(), unlit(RED));
    look.set_team_mask("prop", Some(TeamMask::Whole)).unwrap();
    let mut studio = Studio::new([128, 128]);
    studio.aim(Vec3::new(4.0, 3.0, 50.0), Vec3::ZERO);
    for (compute_raster, impostors) in [(false, false), (true, false), (true, true)] {
        studio.set(|settings| (settings.compute_raster, settings.impostors) = (compute_raster, impostors));
        let mut crowd = wall_of(&look, 9, 4.13);
        let ids = Vec::from_iter(crowd.ids());
        add_extras_out_of_sight(&mut crowd, 200);
        let before = studio.render(&crowd);
        assert_eq!(studio.statistics().impostors > 0, impostors);
        ids.into_iter().for_each(|id| change(&mut crowd, id).unwrap());
        println!("compute raster {compute_raster}, impostors {impostors}");
        check(&before, &studio.render(&crowd));
        assert!(studio.statistics().crowd_upload_bytes < 81 * 16 + 8192);
    }
}

#[track_caller]
fn assert_light(picture: &Picture, expected: Vec3, tolerance: f32) {
    assert!(light(picture).distance(expected) <= tolerance * expected.length(), "{} for {expected}", light(picture));
}

#[test]
fn a_team_colour_makes_red_blue() {
    in_each_tier(
        |crowd, id| crowd.set_team_color(id, Some(BLUE)),
        |before, after| assert_light(after, Vec3::Z * light(before).x, 0.02),
    );
}

#[test]
fn an_added_colour_is_added() {
    in_each_tier(
        |crowd, id| crowd.set_added_color(id, Color::linear(0.0, 0.5, 0.0)),
        |before, after| assert_light(after, Vec3::new(1.0, 0.5, 0.0) * light(before).x, 0.02),
    );
}

#[test]
fn a_fade_leaves_its_share_of_the_light() {
    for opacity in [0.3, 0.0] {
        in_each_tier(
            |crowd, id| crowd.set_opacity(id, opacity),
            |before, after| assert_light(after, light(before) * opacity, 0.12),
        );
    }
}

#[test]
fn an_outline_goes_round_each_character() {
    in_each_tier(
        |crowd, id| crowd.set_outline(id, Some(GREEN)),
        |before, after| {
            let (red, own) = (light(before).x, light(after));
            assert!(own.y > 0.3 * red && own.x > 0.2 * red, "{own} for {red}");
            // Going along a row, the background never touches the character itself.
            let is_bare = |pair: &[[u8; 4]]| pair[0][..3] == [0; 3] && pair[1][0] > 128;
            let [was, is] =
                [before, after].map(|picture| picture.pixels().windows(2).filter(|pair| is_bare(pair)).count());
            assert!(is * 5 < was, "{is} of {was}");
        },
    );
}

#[test]
fn a_team_colour_keeps_to_its_mask_or_its_region() {
    let mut studio = Studio::new([64, 64]);
    let mut flag = prop(square(), unlit(RED));
    let left_half = Vec::from_iter((0..8).map(|x| if x < 4 { [255; 4] } else { [0; 4] }));
    flag.set_team_mask("prop", Some(TeamMask::Texture(Texture::new(&image(8, &left_half))))).unwrap();
    let (mut crowd, id) = alone(&flag);
    crowd.set_team_color(id, Some(BLUE)).unwrap();
    let picture = studio.render(&crowd);
    assert_color(studio.at(&picture, Vec3::X * -0.5), BLUE);
    assert_color(studio.at(&picture, Vec3::X * 0.5), RED);

    let mut person = builtin::look(0);
    for name in ["Top", "Bottom"] {
        person.set_color(name, Color::WHITE).unwrap();
        person.set_team_mask(name, Some(TeamMask::Region(Region::Bottom))).unwrap();
    }
    let (mut crowd, id) = alone(&person);
    studio.aim(Vec3::new(0.0, 1.0, 2.5), Vec3::Y);
    let before = studio.render(&crowd);
    crowd.set_team_color(id, Some(BLUE)).unwrap();
    let (after, chest, shin) = (studio.render(&crowd), Vec3::new(0.0, 1.25, 0.1), Vec3::new(0.1, 0.4, 0.05));
    assert_eq!(studio.at(&after, chest), studio.at(&before, chest));
    assert!(matches!(studio.at(&after, shin), [0..60, 0..60, 150..=255]), "{:?}", studio.at(&after, shin));
}

#[test]
fn a_row_that_is_used_again_starts_with_no_effects() {
    let (look, mut studio) = (prop(square(), unlit(RED)), Studio::new([32, 32]));
    let (mut crowd, id) = alone(&look);
    let plain = studio.render(&crowd);
    crowd.set_opacity(id, 0.5).and(crowd.set_added_color(id, GREEN)).and(crowd.set_user_data(id, 7)).unwrap();
    assert!(differing(&plain, &studio.render(&crowd), 0) > 100 && crowd.set_opacity(id, f32::NAN).is_err());
    crowd.despawn(id).unwrap();
    let id = crowd.spawn(&look, Affine3A::IDENTITY).unwrap();
    assert!(differing(&plain, &studio.render(&crowd), 0) == 0 && crowd.user_data(id).unwrap() == 0);
}
