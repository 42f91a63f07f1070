use throng::{
    AlphaMode, BodyZone, Color, Crowd, HumanBone, Layer, Look, Outfit, Part, builtin,
    glam::{Affine3A, Vec3},
    standalone::Picture,
};

use crate::support::drawing::*;

const COLORS: [Color; 4] = [
    Color::linear(1.0, 0.0, 0.0),
    Color::linear(0.0, 1.0, 0.0),
    Color::linear(0.0, 0.0, 1.0),
    Color::linear(1.0, 1.0, 0.0),
];

fn outfit() -> Outfit {
    Outfit::new(COLORS[0], COLORS[1], COLORS[2], COLORS[3])
}

fn body() -> Look {
    let (person, mut look) = (builtin::person(), Look::bare(builtin::person().skeleton()));
    ["Skin", "Top", "Bottom", "Shoes"]
        .into_iter()
        .for_each(|name| look.wear(person.parts_named(name).unwrap()).unwrap());
    look
}

fn portrait(size: u32) -> Studio {
    let mut studio = Studio::new([size; 2]);
    studio.aim(Vec3::new(0.0, 0.9, 2.6), Vec3::Y * 0.9);
    studio
}

/// A point on the body, between two of its bones.
fn between(look: &Look, from: HumanBone, to: HumanBone) -> Vec3 {
    let place = |role| Vec3::from(look.skeleton().rest_matrices()[look.rig().bone(role).unwrap().index()].translation);
    place(from).midpoint(place(to))
}

/// Which of `COLORS` a lit pixel shows.
fn hue(pixel: [u8; 3]) -> Option<usize> {
    let brightest = u32::from(*pixel.iter().max().unwrap());
    COLORS.iter().position(|color| {
        (0..3).all(|channel| (color.to_linear()[channel] > 0.0) == (2 * u32::from(pixel[channel]) > brightest))
    })
}

#[test]
fn replacements_win_in_order_and_clearing_gives_the_next_one_back() {
    let (mut studio, mut look) = (portrait(96), body());
    let chest = between(&look, HumanBone::Spine, HumanBone::Neck);
    let [whole, own] = [COLORS[2], COLORS[3]].map(|color| unlit(color).build().unwrap());
    let mut shown = |look: &Look| {
        let picture = studio.shoot(look);
        hue(studio.at(&picture, chest))
    };
    look.set_material("Top", Some(&own)).unwrap();
    look.set_outfit(Some(outfit())).unwrap();
    look.set_all_materials(Some(&whole));
    assert_eq!(shown(&look), Some(3));
    look.set_material("Top", None).unwrap();
    assert_eq!(shown(&look), Some(1));
    look.set_outfitted("Top", false).unwrap();
    assert_eq!(shown(&look), Some(2));
    look.set_all_materials(None);
    assert_eq!(shown(&look), None, "its own white");
}

#[test]
fn dye_and_tint_multiply_the_material_and_touch_only_their_character() {
    let mut studio = Studio::new([96, 32]);
    let (plain, mut crowd) = (prop(square(), unlit(Color::linear(0.8, 0.8, 0.8))), Crowd::new());
    let [left, right] = [-1.5, 1.5].map(|x| Vec3::X * x);
    let [dyed, _] = [left, right].map(|place| crowd.spawn(&plain, Affine3A::from_translation(place)).unwrap());
    studio.render(&crowd);
    let dye = |look: &mut Look| {
        look.set_color("paint", Color::linear(0.5, 1.0, 0.5)).and(look.set_tint(Color::linear(1.0, 0.25, 0.5)))
    };
    crowd.edit_look(dyed, dye).unwrap();
    let picture = studio.render(&crowd);
    assert_color(studio.at(&picture, left), Color::linear(0.4, 0.2, 0.2));
    assert_color(studio.at(&picture, right), Color::linear(0.8, 0.8, 0.8));
}

#[test]
fn an_outfit_paints_each_region_at_every_level_of_detail() {
    use HumanBone::*;
    let (mut studio, mut look) = (portrait(200), body());
    let regions = [
        (Head, Head, 0),
        (Spine, Neck, 1),
        (LeftUpperArm, LeftLowerArm, 1),
        (LeftUpperLeg, LeftLowerLeg, 2),
        (LeftToes, LeftToes, 3),
    ];
    for (error, sleeves) in [(0.0, false), (0.0, true), (3.0, false), (6.0, true)] {
        look.set_outfit(Some(outfit().with_sleeves(sleeves))).unwrap();
        studio.set(|settings| settings.lod_error = error);
        let picture = studio.shoot(&look);
        for (from, to, region) in regions.into_iter().chain([(RightLowerArm, RightHand, usize::from(sleeves))]) {
            let lift = if from == Head { Vec3::Y * 0.1 } else { Vec3::ZERO };
            assert_eq!(
                hue(studio.at(&picture, between(&look, from, to) + lift)),
                Some(region),
                "{from} at {error} with {sleeves}"
            );
        }
        // Seams are antialiased, and no wider than that: no two by two pixels all mix blue with red or green.
        let is_mixed = |pixel: &[u8; 4]| pixel[2] >= 100 && pixel[0].max(pixel[1]) >= 100;
        let rows: Vec<_> = picture.pixels().chunks(200).collect();
        let is_smeared = |x: usize, y: usize| rows[y..y + 2].iter().all(|row| row[x..x + 2].iter().all(is_mixed));
        assert!((0..199).all(|y| (0..199).all(|x| !is_smeared(x, y))));
    }
}

#[test]
fn hidden_zones_leave_the_rest_of_the_part() {
    let (mut studio, mut look) = (portrait(128), body());
    let (head, forearm) = (
        between(&look, HumanBone::Head, HumanBone::Head) + Vec3::Y * 0.1,
        between(&look, HumanBone::LeftLowerArm, HumanBone::LeftHand),
    );
    for (zones, shown) in [
        (&[][..], [true, true]),
        (&[BodyZone::Head], [false, true]),
        (&[BodyZone::Arms, BodyZone::Feet], [true, false]),
    ] {
        look.set_hidden_zones("Skin", zones).unwrap();
        let picture = studio.shoot(&look);
        assert_eq!([head, forearm].map(|point| studio.at(&picture, point) != [0; 3]), shown, "{zones:?}");
    }
}

#[test]
fn two_hundred_props_go_on_and_come_off() {
    let (mut studio, mut look) = (Studio::new([200, 100]), Look::bare(&one_bone()));
    let (skeleton, mesh, paint) =
        (look.skeleton().clone(), square().build().unwrap(), unlit(Color::WHITE).build().unwrap());
    let place = |n: usize| Vec3::new((n % 20) as f32 - 9.5, (n / 20) as f32 - 4.5, 0.0) * 0.2;
    for n in 0..200 {
        let offset = Affine3A::from_translation(place(n)) * Affine3A::from_scale(Vec3::splat(0.07));
        look.wear([&Part::rigid(
            &format!("prop{n}"),
            &mesh,
            &paint,
            &skeleton,
            skeleton.bone("root").unwrap(),
            offset,
        )
        .unwrap()])
            .unwrap();
    }
    let (mut crowd, id) = alone(&look);
    let shown = |studio: &Studio, picture: &Picture| {
        (0..200).filter(|&n| studio.at(picture, place(n)) != [0; 3]).collect::<Vec<_>>()
    };
    let all = studio.render(&crowd);
    assert!(shown(&studio, &all).len() == 200 && studio.statistics().draw_calls <= 2);
    crowd.edit_look(id, |look| (0..200).step_by(2).try_for_each(|n| look.take_off(&format!("prop{n}")))).unwrap();
    let half = studio.render(&crowd);
    assert_eq!(shown(&studio, &half), (1..200).step_by(2).collect::<Vec<_>>());
}

#[test]
fn redressing_a_thousand_uploads_no_geometry() {
    let (mut studio, mut crowd) = (Studio::new([64, 36]), walkers(1000, |n| builtin::look(n as u64)));
    studio.render(&crowd);
    assert!(studio.statistics().asset_upload_bytes > 0);
    for id in crowd.ids().collect::<Vec<_>>() {
        let mut look = builtin::look(5000 + id.index() as u64);
        look.set_outfit(Some(Outfit::from_seed(id.index() as u64))).unwrap();
        look.set_hidden_zones("Skin", &[BodyZone::Arms]).unwrap();
        crowd.set_look(id, &look).unwrap();
    }
    studio.render(&crowd);
    assert!(studio.statistics().asset_upload_bytes == 0 && studio.statistics().crowd_upload_bytes > 0);
}

#[test]
fn an_edited_material_changes_on_every_wearer() {
    let mut studio = Studio::new([32, 32]);
    let look = prop(square(), unlit(COLORS[0]));
    let (material, (mut crowd, _)) = (look.parts().next().unwrap().material().clone(), alone(&look));
    let edits = [
        (unlit(COLORS[1]), COLORS[1]),
        (unlit(COLORS[2].with_alpha(0.5)).alpha_mode(AlphaMode::Blended), Color::linear(0.0, 0.0, 0.5)),
        (unlit(COLORS[3]), COLORS[3]),
    ];
    for (edited, expected) in edits {
        studio.render(&crowd);
        crowd.edit_material(&material, &edited.build().unwrap());
        let picture = studio.render(&crowd);
        assert_color(studio.at(&picture, Vec3::ZERO), expected);
    }
    let in_another_crowd = studio.shoot(&look);
    assert_color(studio.at(&in_another_crowd, Vec3::ZERO), COLORS[0]);
}

#[test]
fn a_morph_set_by_name_moves_the_gpu_vertices_as_it_does_the_cpu_ones() {
    let (mut studio, mut look) = (portrait(16), builtin::look(0));
    let rest = alone(&look);
    look.set_morph("smile", Some(0.8)).unwrap();
    let (crowd, id) = alone(&look);
    let flat = |parts: Vec<throng::PosedPart>| parts.into_iter().flat_map(|part| part.positions).collect::<Vec<_>>();
    let (on_gpu, on_cpu) =
        (flat(studio.offscreen.capture(&crowd, &studio.stage, id).unwrap()), flat(crowd.posed_parts(id).unwrap()));
    let farthest = |other: &[Vec3]| on_gpu.iter().zip(other).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
    assert!(farthest(&on_cpu) < 1e-4 && farthest(&flat(rest.0.posed_parts(rest.1).unwrap())) > 3e-3);
}

#[test]
fn swapping_bodies_keeps_the_handle_the_place_and_the_animation() {
    let (mut studio, mut crowd) = (portrait(96), walkers(1, |_| body()));
    let id = crowd.ids().next().unwrap();
    crowd.set_time(0.2).unwrap();
    let (place, phase, before) =
        (crowd.transform(id).unwrap(), crowd.phase(id, Layer::BASE).unwrap(), studio.render(&crowd));
    let stride = |crowd: &Crowd| {
        let foot =
            |role| crowd.bone_transform(id, crowd.look(id).unwrap().rig().bone(role).unwrap()).unwrap().translation.z;
        foot(HumanBone::LeftFoot) - foot(HumanBone::RightFoot)
    };
    let own_stride = stride(&crowd);
    crowd.set_look(id, &Look::new(&builtin::brute())).unwrap();
    assert_eq!((crowd.transform(id).unwrap(), crowd.phase(id, Layer::BASE).unwrap()), (place, phase));
    assert!(stride(&crowd) / own_stride > 0.4 && differing(&before, &studio.render(&crowd), 8) > 200);
    assert!(crowd.set_look(id, &Look::new(&builtin::animal())).is_err(), "a fox cannot take a person's walk");
    crowd.set_look(id, &body()).unwrap();
    assert_eq!(differing(&before, &studio.render(&crowd), 0), 0);
}
