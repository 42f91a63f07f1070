//! Motion vectors show what moved, whichever call moved it.

use throng::{
    Camera, CharacterId, Clip, Color, Crowd, GetUp, Keys, Layer, Modifier, Morph, Playback, Target,
    ash::vk::Format,
    builtin,
    glam::{Affine3A, Quat, Vec2, Vec3},
};

use super::outputs::bench_of;
use crate::support::{
    drawing::{alone, prop, square, unlit, walkers},
    harness::{Bench, PLAIN, SIDE, canvas::Setup, front, host::Host, image::DEPTH_FORMAT, with_host},
    modifiers::{Troop, springs_for},
};

fn bench(host: &Host) -> Bench<'_> {
    const COLORS: &[Format] = &[Format::R8G8B8A8_SRGB, Format::R32G32_SFLOAT];
    bench_of(host, Setup { colors: COLORS, ..PLAIN }, Target::color(COLORS[0], DEPTH_FORMAT).motion_vectors(COLORS[1]))
}

/// Draws a frame, and returns its longest vector in pixels.
fn longest(bench: &mut Bench<'_>, crowd: &Crowd, camera: Camera) -> Vec2 {
    assert!(bench.picture(crowd, camera).covered() > 30);
    let motion = bench.color(1);
    let vectors = motion.places().map(|(x, y)| motion.rgb(x, y).truncate() * SIDE as f32);
    vectors.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap()
}

#[test]
fn every_way_of_moving_a_square_gives_the_same_vectors() {
    type Change<'a> = &'a dyn Fn(&mut Crowd, CharacterId) -> throng::Result<()>;
    let look = prop(square().morph(Morph::new("aside", vec![Vec3::X * 0.4; 4])), unlit(Color::WHITE));
    let slide = |from: f32, to: f32| {
        let keys = Keys::linear(vec![0.0, 1.0], vec![Vec3::X * from, Vec3::X * to]);
        Clip::builder("slide", look.skeleton())
            .translation(look.skeleton().bone("root").unwrap(), keys)
            .build()
            .unwrap()
    };
    let cases: [(&str, &dyn Fn() -> Playback, Change<'_>); 7] = [
        ("transform", &|| Playback::new(&slide(0.0, 0.0)), &|crowd, id| {
            crowd.set_transform(id, Affine3A::from_translation(Vec3::X * 0.2))
        }),
        ("seek", &|| Playback::new(&slide(0.0, 0.4)), &|crowd, id| crowd.seek(id, Layer(0), 0.5)),
        ("mix", &|| Playback::blend(&slide(0.0, 0.0), &slide(0.4, 0.4), 0.0), &|crowd, id| {
            crowd.set_mix(id, Layer(0), 0.5)
        }),
        ("weight", &|| Playback::new(&slide(0.4, 0.4)).weight(0.0), &|crowd, id| crowd.set_weight(id, Layer(0), 0.5)),
        ("play", &|| Playback::new(&slide(0.0, 0.0)), &|crowd, id| crowd.play(id, &slide(0.2, 0.2))),
        ("stop", &|| Playback::new(&slide(-0.2, -0.2)), &|crowd, id| crowd.stop(id, Layer(0), 0.0)),
        ("morph", &|| Playback::new(&slide(0.0, 0.0)), &|crowd, id| {
            crowd.edit_look(id, |look| look.set_morph("aside", Some(0.5)))
        }),
    ];
    with_host(|host| {
        let (mut bench, mut wanted) = (bench(host), None);
        for (name, start, change) in cases {
            let (mut crowd, id) = alone(&look);
            crowd.play(id, start()).unwrap();
            assert_eq!(longest(&mut bench, &crowd, front()), Vec2::ZERO);
            change(&mut crowd, id).unwrap();
            let moved = longest(&mut bench, &crowd, front());
            assert!(moved.x < -4.0 && moved.distance(*wanted.get_or_insert(moved)) < 0.01, "{name}: {moved}");
            assert!(longest(&mut bench, &crowd, front()).length() < 0.01, "{name}");
        }
    });
}

#[test]
fn modifiers_and_mounts_give_the_vectors_of_the_same_host_poses() {
    let camera = Camera::look_at(Vec3::new(0.0, 2.5, 6.0), Vec3::Y, [SIDE; 2]);
    with_host(|host| {
        let (mut troop, mut copy) = (Troop::new(4, 6, &builtin::look(1)), Crowd::new());
        // Each keeps its springs: a change of rig is a cut, which has no vectors.
        for &id in &troop.ids {
            let springs = Modifier::springs(&springs_for(troop.crowd.look(id).unwrap().rig()));
            troop.crowd.modify(id, springs).unwrap();
        }
        let mut benches = [(); 2].map(|()| bench(host));
        for bench in &mut benches {
            let mut settings = bench.renderer.settings();
            settings.lod_error = 0.0;
            bench.renderer.set_settings(settings).unwrap();
        }
        (0..3).for_each(|_| troop.mount_one());
        for step in 0..40 {
            troop.stir();
            troop.crowd.advance(0.05).unwrap();
            troop.copy_into(&mut copy);
            let [own, expected] = [(0, &troop.crowd), (1, &copy)].map(|(which, crowd)| {
                benches[which].picture(crowd, camera);
                benches[which].color(1)
            });
            let apart =
                own.places().filter(|&(x, y)| own.rgb(x, y).distance(expected.rgb(x, y)) * SIDE as f32 > 0.02).count();
            assert!(apart < 4 && (step == 0 || expected.covered() > 50), "step {step}: {apart}");
        }
        assert!(troop.ids.iter().any(|&id| troop.crowd.mount_of(id).unwrap().is_some()));
    });
}

#[test]
fn a_rider_is_teleported_with_its_mount() {
    with_host(|host| {
        let look = prop(square(), unlit(Color::WHITE));
        let (mut bench, (mut crowd, mount)) = (bench(host), alone(&look));
        let (rider, root) = (crowd.spawn(&look, Affine3A::IDENTITY).unwrap(), look.skeleton().bone("root").unwrap());
        crowd.mount(rider, mount, root, Affine3A::from_translation(Vec3::Z * 0.1)).unwrap();
        longest(&mut bench, &crowd, front());
        crowd.teleport(mount, Affine3A::from_translation(Vec3::X * 0.5)).unwrap();
        assert!(longest(&mut bench, &crowd, front()).length() < 0.01);
    });
}

#[test]
fn a_teleport_has_no_motion_and_the_next_move_has() {
    with_host(|host| {
        let (mut bench, (mut crowd, id)) = (bench(host), alone(&prop(square(), unlit(Color::WHITE))));
        longest(&mut bench, &crowd, front());
        crowd.teleport(id, Affine3A::from_translation(Vec3::X * 0.5)).unwrap();
        assert!(longest(&mut bench, &crowd, front()).length() < 0.01);
        crowd.set_transform(id, Affine3A::IDENTITY).unwrap();
        assert!(longest(&mut bench, &crowd, front()).x > 10.0);
    });
}

#[test]
fn nothing_moves_on_the_frame_of_getting_up_in_any_tier() {
    let clip = builtin::person().clip("get_up_back").unwrap().clone();
    let mut lying = clip.pose_at(0.0);
    let root = lying.skeleton().bones().next().unwrap();
    let away = Affine3A::from_rotation_translation(Quat::from_rotation_y(2.0), Vec3::X * 0.6);
    lying.place(root, away * lying.model_matrices()[0]).unwrap();
    with_host(|host| {
        let (mut bench, camera) = (bench(host), Camera::look_at(Vec3::new(0.0, 4.0, 3.0), Vec3::NEG_Z, [SIDE; 2]));
        for limit in [100, 0] {
            let mut settings = bench.renderer.settings();
            settings.detail_limit = limit;
            bench.renderer.set_settings(settings).unwrap();
            let mut crowd = walkers(4, |_| builtin::look(1));
            let ids: Vec<_> = crowd.ids().collect();
            ids.iter().for_each(|&id| crowd.set_limp_pose(id, &lying).unwrap());
            longest(&mut bench, &crowd, camera);
            ids.iter().for_each(|&id| drop(crowd.get_up(id, &GetUp::new([&clip])).unwrap()));
            let moved = longest(&mut bench, &crowd, camera);
            assert!(moved.length() < 0.05, "{limit}: {moved}");
        }
    });
}
