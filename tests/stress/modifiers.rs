//! Modifiers, mounts and grounds come and go, with no write outside a buffer.

use throng::{
    Camera, builtin,
    glam::{Affine3A, Vec3},
};

use crate::support::{
    harness::{Bench, PLAIN, SIDE, with_guarded_memory, with_host},
    modifiers::{Troop, hills, slope},
    random::Random,
};

#[test]
fn a_troop_in_turmoil_ends_with_a_fresh_renderers_picture() {
    let camera = Camera::look_at(Vec3::new(0.0, 4.0, 12.0), Vec3::Y, [SIDE; 2]);
    let (mut troop, mut random) = (Troop::new(7, 12, &builtin::look(2)).with_springs(), Random(7));
    with_host(|host| {
        with_guarded_memory(host, |allocator| {
            let mut bench = Bench::with_allocator(host, allocator, PLAIN);
            let usual = bench.renderer.settings();
            for _ in 0..150 {
                troop.stir();
                let (row, crowd) = (random.below(troop.ids.len()), &mut troop.crowd);
                let (id, place) = (troop.ids[row], Affine3A::from_translation(random.vector(3.0).with_y(0.0)));
                let mut settings = usual;
                (settings.detail_limit, settings.impostors) = (random.pick(&[0, 3, 100]), random.chance(0.8));
                bench.renderer.set_settings(settings).unwrap();
                crowd.advance(0.2).unwrap();
                match random.below(10) {
                    0 => {
                        troop.ids[row] = crowd.despawn(id).and_then(|()| crowd.spawn(&builtin::look(1), place)).unwrap()
                    }
                    1 => crowd.set_ground(random.pick(&[None, Some(hills()), Some(slope(60.0))]).as_ref()),
                    2 => crowd
                        .set_transform(id, place * Affine3A::from_scale(Vec3::splat(random.pick(&[0.0, 1e-9, 1.0]))))
                        .unwrap(),
                    3 if crowd.look(id).unwrap().rig().is_humanoid() => {
                        crowd.set_look(id, &throng::Look::new(&builtin::brute())).unwrap()
                    }
                    4 => crowd.dismount(id).unwrap(),
                    5 | 6 => troop.mount_one(),
                    _ => {}
                }
                bench.picture(&troop.crowd, camera);
            }
            troop.crowd.set_ground(Some(&hills()));
            // After such a wait, springs hang as they do for a new renderer.
            troop.crowd.advance(1.0).unwrap();
            bench.renderer.set_settings(usual).unwrap();
            let picture = bench.picture(&troop.crowd, camera);
            assert!(picture.covered() > 50);
            assert_eq!(picture.differing(&Bench::new(host, PLAIN).picture(&troop.crowd, camera)), 0);
        });
    });
}
