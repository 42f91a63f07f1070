//! Characters on the bones of others, and on the ground.

use throng::{
    CharacterId, Crowd, HumanBone, Look, Modifier, builtin,
    glam::{Affine3A, Vec3, Vec3Swizzles},
};

use super::stage::{clip, playing};
use crate::support::{modifiers::slope, refusal::assert_refused};

fn origin(crowd: &Crowd, id: CharacterId) -> Vec3 {
    crowd.world_transform(id).unwrap().translation.into()
}

#[test]
fn root_motion_follows_the_ground_unless_told_not_to() {
    let (mut crowd, id) = playing(&clip("walk").with_velocity(Vec3::Z).unwrap());
    crowd.set_ground(Some(&slope(45.0)));
    crowd.advance(2.0).unwrap();
    assert!(origin(&crowd, id).distance(Vec3::new(0.0, 5.0, 2.0)) < 1e-4);
    crowd.set_grounded(id, false).unwrap();
    assert!(origin(&crowd, id).distance(Vec3::Z * 2.0) < 1e-4);
}

#[test]
fn a_rider_goes_with_the_modified_bone_and_is_left_upright_when_its_mount_goes() {
    let ((mut crowd, mount), person, ground) = (playing(&clip("run")), builtin::person(), slope(20.0));
    crowd.set_ground(Some(&ground));
    let head = crowd.look(mount).unwrap().rig().bone(HumanBone::Head).unwrap();
    let (rider, perch) = (crowd.spawn(&builtin::look(1), Affine3A::IDENTITY).unwrap(), Vec3::new(0.0, 1.8, 0.0));
    crowd.mount(rider, mount, head, Affine3A::from_translation(perch)).unwrap();
    // Each aims at the other.
    for (id, other) in [(rider, mount), (mount, rider)] {
        let marker = crowd.add_marker_on(other, Vec3::Z).unwrap();
        crowd.modify(id, Modifier::look_at(&marker)).unwrap();
    }
    assert!(origin(&crowd, rider).is_finite());
    crowd.modify(mount, Modifier::look_at(Vec3::new(3.0, 9.0, 5.0))).unwrap();
    crowd.modify(mount, Modifier::plant_feet()).unwrap();
    crowd.advance(0.3).unwrap();
    let on_head = person.skeleton().rest_matrices()[head.index()].inverse().transform_point3(perch);
    let seated = origin(&crowd, rider);
    assert!(seated.distance(crowd.bone_transform(mount, head).unwrap().transform_point3(on_head)) < 1e-5);

    crowd.despawn(mount).unwrap();
    crowd.spawn(&builtin::look(2), Affine3A::from_translation(Vec3::X * 9.0)).unwrap();
    assert!(crowd.mount_of(rider).unwrap().is_none() && origin(&crowd, rider).distance(seated) < 1e-5);
    let given = crowd.transform(rider).unwrap();
    assert!(Vec3::from(given.y_axis).distance(Vec3::Y) < 1e-5);
    assert!((given.translation.y + ground.height_at(seated.xz()) - seated.y).abs() < 1e-5);
}

#[test]
fn rings_and_towers_of_riders_are_refused() {
    let (mut crowd, fox) = (Crowd::new(), builtin::animal());
    let ids = [(); 6].map(|()| crowd.spawn(&Look::new(&fox), Affine3A::IDENTITY).unwrap());
    let hips = fox.skeleton().bone("Hips").unwrap();
    let mut mount =
        |rider: usize, mount: usize| crowd.mount(ids[rider], ids[mount], hips, Affine3A::from_translation(Vec3::Y));
    [(1, 0), (2, 1), (4, 3), (5, 4)].into_iter().try_for_each(|(rider, carrier)| mount(rider, carrier)).unwrap();
    assert_refused(mount(0, 0), &["is the rider"]);
    assert_refused(mount(0, 2), &["carried by it"]);
    assert_refused(mount(3, 2), &["5 riders"]);
    mount(3, 1).unwrap();
    assert!(origin(&crowd, ids[5]).distance(Vec3::Y * 4.0) < 1e-5);
    crowd.set_look(ids[0], &builtin::look(0)).unwrap();
    assert!(origin(&crowd, ids[5]).distance(Vec3::Y * 4.0) < 1e-5);
}
