//! A crowd with modifiers is held against one that the CPU poses and places alike.

use throng::{
    Crowd, Modifier, builtin,
    glam::{Affine3A, Quat, Vec3},
    standalone::Backdrop,
};

use crate::support::{drawing::*, modifiers::*};

#[test]
fn it_has_the_same_picture_and_shadows_from_any_side() {
    let mut studio = Studio::new([160, 120]);
    studio.set(|settings| settings.lod_error = 0.0);
    (studio.stage.backdrop, studio.stage.shadow_distance) = (Backdrop::Outdoors, Some(20.0));
    studio.stage.lighting.sun_direction = Vec3::new(1.0, -1.0, -0.5);
    for seed in 0..3 {
        let (mut troop, mut copy) = (Troop::new(seed, 6, &builtin::look(1)).with_springs(), Crowd::new());
        (0..30).for_each(|_| troop.stir());
        (0..3).for_each(|_| troop.mount_one());
        troop.crowd.advance(0.4).unwrap();
        troop.copy_into(&mut copy);
        // The narrow ones cut through the crowd, so bounds that are too small would show.
        for (angle, field_of_view) in [(0.0, 0.8), (2.0, 0.2), (4.0, 0.1)] {
            studio.aim(Quat::from_rotation_y(angle) * Vec3::new(0.0, 3.0, 8.0), Vec3::Y * 1.2);
            studio.stage.field_of_view = field_of_view;
            let different = differing(&studio.render(&troop.crowd), &studio.render(&copy), 8);
            assert!(different < 20, "seed {seed}, angle {angle}: {different}");
        }
    }
}

/// With one look and one clip, its box is as tight as it gets.
#[test]
fn nothing_that_a_modifier_brings_into_view_is_culled() {
    let (mut studio, look) = (Studio::new([24, 24]), builtin::look(5));
    let hand = look.rig().bone(throng::HumanBone::RightHand).unwrap();
    for way in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::Z, Vec3::NEG_Z] {
        for modifier in
            [Modifier::look_at(way * 9.0 + Vec3::Z * 2.0).limits(2.0, 1.4), Modifier::reach(hand, way * 9.0)]
        {
            let (mut crowd, id) = alone(&look);
            crowd.play(id, builtin::person().clip("idle").unwrap()).and_then(|()| crowd.modify(id, modifier)).unwrap();
            let points = crowd.posed_parts(id).unwrap().into_iter().flat_map(|part| part.positions);
            let tip = points.max_by(|a, b| a.dot(way).total_cmp(&b.dot(way))).unwrap();
            // The picture's edge is two centimetres in from the tip.
            let middle = tip + way * 0.08;
            studio.aim(
                middle + (way.any_orthonormal_vector() + way.cross(way.any_orthonormal_vector())).normalize() * 20.0,
                middle,
            );
            studio.stage.field_of_view = 0.01;
            studio.render(&crowd);
            assert_eq!(studio.statistics().visible, 1, "toward {way}");
        }
    }
}

#[test]
fn far_characters_keep_their_modifiers_until_those_would_not_show() {
    let (mut studio, mut crowd) = (Studio::new([256, 144]), walkers(400, |_| builtin::look(3)));
    let (plain, marker) = (walkers(400, |_| builtin::look(3)), crowd.add_marker(Vec3::Y * 1e3).unwrap());
    let hand = builtin::look(3).rig().bone(throng::HumanBone::LeftHand).unwrap();
    for id in crowd.ids().collect::<Vec<_>>() {
        crowd
            .modify(id, Modifier::reach(hand, &marker))
            .and_then(|()| crowd.modify(id, Modifier::look_at(&marker)))
            .unwrap();
    }
    studio.aim(Vec3::new(0.0, 14.0, 14.0), Vec3::NEG_Z * 12.0);
    let mut at_error = |crowd: &Crowd, error: f32, detail_limit: u32| {
        studio.set(|settings| (settings.lod_error, settings.detail_limit) = (error, detail_limit));
        (studio.render(crowd), studio.statistics())
    };
    let (exact, unmodified) = (at_error(&crowd, 0.0, 1000).0, at_error(&plain, 1.0, 1000).0);
    for detail_limit in [1000, 10] {
        let (far, counts) = at_error(&crowd, 1.0, detail_limit);
        let [kept, lost] = [&far, &unmodified].map(|picture| block_difference(picture, &exact));
        assert!(counts.impostors > 300 && counts.posed > 300 && kept < 0.7 * lost, "{kept} and {lost}: {counts:?}");
    }
    studio.aim(Vec3::new(0.0, 400.0, 400.0), Vec3::ZERO);
    studio.render(&crowd);
    assert_eq!([studio.statistics().impostors, studio.statistics().posed], [400, 0]);
}

#[test]
fn moving_what_a_crowd_watches_or_rides_uploads_next_to_nothing() {
    let (mut studio, mut crowd) = (Studio::new([32, 32]), walkers(600, |_| builtin::look(3)));
    let (ids, marker) = (Vec::from_iter(crowd.ids()), crowd.add_marker(Vec3::Y).unwrap());
    let hips = builtin::person().skeleton().bones().next().unwrap();
    crowd.set_ground(Some(&hills()));
    ids[1..300].iter().for_each(|&id| crowd.mount(id, ids[0], hips, Affine3A::IDENTITY).unwrap());
    for modifier in [Modifier::look_at(&marker), Modifier::plant_feet()] {
        ids.iter().for_each(|&id| crowd.modify(id, modifier.clone()).unwrap());
    }
    studio.aim(Vec3::splat(200.0), Vec3::ZERO);
    studio.render(&crowd);
    crowd.move_marker(&marker, Vec3::X).and_then(|()| crowd.advance(0.1)).unwrap();
    crowd.set_transform(ids[0], Affine3A::from_translation(Vec3::X)).unwrap();
    studio.render(&crowd);
    assert!((1..1024).contains(&studio.statistics().crowd_upload_bytes), "{:?}", studio.statistics());
}
