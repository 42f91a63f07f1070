//! Falling on a crowd's ground, and off a mount.

use throng::{
    CharacterId, Crowd, GetUp, HumanBone, Look, Modifier, Stance, builtin,
    glam::{Affine3A, Quat, Vec3, Vec3Swizzles},
    ragdoll::{Hit, Ragdolls},
};

use super::cast::{FRAME, get_up_clips, idle_person, joint, jump, world_bones};
use crate::support::modifiers::{hills, slope};

/// Knocks it down and runs until it is up again. Returns how far any joint sank, and the most that one moved in a frame.
fn fall_and_rise(crowd: &mut Crowd, id: CharacterId, push: Vec3) -> [f32; 2] {
    let (mut ragdolls, ground, mut last) = (Ragdolls::new(), crowd.ground().unwrap().clone(), world_bones(crowd, id));
    ragdolls.set_get_up_at_rest(Some(GetUp::new(&get_up_clips())));
    ragdolls.go_limp(crowd, id, Hit::new().impulse(push, joint(crowd, id, HumanBone::Neck))).unwrap();
    let [mut sunk, mut moved] = [0.0f32; 2];
    for _ in 0..1500 {
        crowd.advance(FRAME).and_then(|()| ragdolls.update(crowd)).unwrap();
        let bones = world_bones(crowd, id);
        sunk =
            bones.iter().map(|bone| ground.height_at(bone.translation.xz()) - bone.translation.y).fold(sunk, f32::max);
        moved = moved.max(jump(&std::mem::replace(&mut last, bones), &last));
        if crowd.stance(id).unwrap() == Stance::Animated {
            let upright = crowd.transform(id).unwrap();
            assert!(upright.translation.y.abs() < 0.02 && upright.y_axis.y > 0.9999, "{upright}");
            return [sunk, moved];
        }
    }
    panic!("it never got up");
}

#[test]
fn a_body_lands_on_a_slope_and_gets_up_without_sinking() {
    for (ground, place) in [(slope(20.0), Vec3::ZERO), (hills(), Vec3::new(1.0, 0.0, 2.0))] {
        for angle in (0..16).map(|step| 0.4 * step as f32) {
            let mut crowd = Crowd::new();
            crowd.set_ground(Some(&ground));
            let id = idle_person(&mut crowd, Affine3A::from_translation(place));
            crowd.modify(id, Modifier::plant_feet()).unwrap();
            let [sunk, moved] = fall_and_rise(&mut crowd, id, Quat::from_rotation_y(angle) * Vec3::Z * 100.0);
            assert!(sunk < 0.04 && moved < 0.2, "at {place}, angle {angle}: sank {sunk}, and moved {moved}");
        }
    }
}

#[test]
fn a_rider_is_knocked_off_a_leaning_mount_with_no_jump() {
    let (mut crowd, fox) = (Crowd::new(), builtin::animal());
    crowd.set_ground(Some(&slope(15.0)));
    let mount = crowd.spawn(&Look::new(&fox), Affine3A::from_scale(Vec3::splat(3.0))).unwrap();
    crowd.modify(mount, Modifier::plant_feet()).unwrap();
    let (rider, seat) = (idle_person(&mut crowd, Affine3A::IDENTITY), Vec3::Y * 0.1);
    let mount_from_rider = Affine3A::from_translation(seat) * Affine3A::from_scale(Vec3::splat(1.0 / 3.0));
    crowd.mount(rider, mount, fox.skeleton().bone("Spine").unwrap(), mount_from_rider).unwrap();
    let [sunk, moved] = fall_and_rise(&mut crowd, rider, Vec3::X * 100.0);
    assert!(sunk < 0.04 && moved < 0.2 && crowd.mount_of(rider).unwrap().is_none(), "sank {sunk}, and moved {moved}");
}

#[test]
fn a_rider_falls_off_with_its_mounts_speed_and_cannot_mount_while_limp() {
    let (mut crowd, mut ragdolls, fox) = (Crowd::new(), Ragdolls::new(), builtin::animal());
    let (mount, back) =
        (crowd.spawn(&Look::new(&fox), Affine3A::from_rotation_y(1.0)).unwrap(), fox.skeleton().bone("Spine").unwrap());
    crowd.play(mount, &fox.clip("idle").unwrap().with_velocity(Vec3::Z * 6.0).unwrap()).unwrap();
    let (rider, seat) = (idle_person(&mut crowd, Affine3A::IDENTITY), Affine3A::from_translation(Vec3::Y));
    crowd.mount(rider, mount, back, seat).and_then(|()| ragdolls.go_limp(&mut crowd, rider, Hit::new())).unwrap();
    let before = joint(&crowd, rider, HumanBone::Hips);
    crowd.advance(0.2).and_then(|()| ragdolls.update(&mut crowd)).unwrap();
    let flown = (joint(&crowd, rider, HumanBone::Hips) - before).with_y(0.0);
    assert!(flown.distance(Quat::from_rotation_y(1.0) * Vec3::Z * 1.2) < 0.1, "{flown}");
    crate::support::refusal::assert_refused(crowd.mount(rider, mount, back, seat), &["limp"]);
}

#[test]
fn a_body_past_the_terrains_edge_does_not_get_up_buried() {
    let (mut crowd, mut ragdolls) = (Crowd::new(), Ragdolls::new());
    crowd.set_ground(Some(&slope(5.0)));
    let id = idle_person(&mut crowd, Affine3A::from_translation(Vec3::X * 40.0));
    ragdolls.go_limp(&mut crowd, id, Hit::new()).unwrap();
    (0..12).for_each(|_| crowd.advance(0.25).and_then(|()| ragdolls.update(&mut crowd)).unwrap());
    ragdolls.recover(&mut crowd, id, 0.5).unwrap();
    assert!(crowd.transform(id).unwrap().translation.y.abs() < 0.02);
}
