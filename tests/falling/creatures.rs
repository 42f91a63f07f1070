//! Bodies that are not humanoids, and props.

use throng::{
    CharacterId, Crowd, GetUp, Look, Model, Playback, Stance, builtin,
    glam::{Affine3A, Quat, Vec3},
    ragdoll::{Hit, Ragdoll, Ragdolls},
};

use super::cast::{FRAME, get_up_clips, jump, world_bones};

/// The lowest and the highest vertex of the parts whose names start so.
fn heights(crowd: &Crowd, id: CharacterId, name: &str) -> [f32; 2] {
    let (world, parts) = (crowd.world_transform(id).unwrap(), crowd.posed_parts(id).unwrap());
    let named = parts.iter().filter(|posed| posed.part.name().starts_with(name));
    let bounds = throng::Bounds::of(named.flat_map(|part| &part.positions).map(|&point| world.transform_point3(point)));
    [bounds.min.y, bounds.max.y]
}

fn check_falls(model: &Model, scale: f32) {
    let (look, mut worst) = (Look::new(model), Vec3::ZERO);
    let ragdoll = Ragdoll::new(&look).unwrap();
    assert!((8..=20).contains(&ragdoll.bones().len()) && ragdoll.limbs().len() == 0, "{}", ragdoll.bones().len());
    for turn in 0..8 {
        let (mut crowd, mut ragdolls, height) = (Crowd::new(), Ragdolls::new(), ragdoll.height() * scale);
        let id = crowd.spawn(&look, Affine3A::from_scale(Vec3::splat(scale))).unwrap();
        crowd.play(id, Playback::new(&model.clips()[1]).phase(0.13 * turn as f32)).unwrap();
        let (first, push) = (world_bones(&crowd, id), Quat::from_rotation_y(0.8 * turn as f32) * Vec3::X * 90.0);
        ragdolls.go_limp(&mut crowd, id, Hit::new().impulse(push, Vec3::Y * height)).unwrap();
        ragdolls.update(&mut crowd).unwrap();
        assert!(jump(&first, &world_bones(&crowd, id)) < 1e-3 * height);
        while !ragdolls.is_at_rest(id) {
            crowd.advance(FRAME).and_then(|()| ragdolls.update(&mut crowd)).unwrap();
            assert!(crowd.time() < 10.0, "it never came to rest");
        }
        let (lying, [lowest, highest]) = (world_bones(&crowd, id), heights(&crowd, id, ""));
        let stretch = |(bone, _): (throng::BoneId, _)| {
            let parent = model.skeleton().parent(bone).unwrap_or(bone).index();
            let [was, is] =
                [&first, &lying].map(|bones| bones[bone.index()].translation.distance(bones[parent].translation));
            (was - is).abs()
        };
        worst =
            worst.max(Vec3::new(-lowest, highest, ragdoll.bones().skip(1).map(stretch).fold(0.0, f32::max)) / height);

        ragdolls.set_get_up_at_rest(Some(GetUp::new(&get_up_clips())));
        ragdolls.update(&mut crowd).unwrap();
        assert!(jump(&lying, &world_bones(&crowd, id)) < 0.01 * height);
        crowd.advance(1.0).unwrap();
        assert!(crowd.stance(id).unwrap() == Stance::Animated && heights(&crowd, id, "")[0].abs() < 0.1 * height);
    }
    println!("shares of its height that it sinks, lies and stretches by: {worst}");
    assert!(worst.cmplt(Vec3::new(0.12, 0.85, 0.02)).all());
}

#[test]
fn a_fox_falls_lies_on_the_ground_and_recovers() {
    [1.0, 3.0].into_iter().for_each(|scale| check_falls(&builtin::animal(), scale));
}

#[cfg(feature = "gltf")]
#[test]
#[ignore = "needs THRONG_CORPUS"]
fn so_does_a_third_partys() {
    check_falls(&Model::load(crate::support::corpus::folder().join("assets/khronos/Fox.glb")).unwrap(), 0.01);
}

#[test]
fn a_large_prop_stays_out_of_the_ground() {
    let person = builtin::person();
    for name in ["Prop_Briefcase", "Prop_Flag"] {
        let mut look = Look::bare(person.skeleton());
        ["Skin", "Top", "Bottom", name].iter().for_each(|part| look.wear(person.parts_named(part).unwrap()).unwrap());
        for turn in 0..6 {
            let (mut crowd, mut ragdolls) = (Crowd::new(), Ragdolls::new());
            let id = crowd.spawn(&look, Affine3A::IDENTITY).unwrap();
            crowd.play(id, person.clip("idle").unwrap()).unwrap();
            let push = Quat::from_rotation_y(turn as f32) * Vec3::X * 100.0;
            ragdolls.go_limp(&mut crowd, id, Hit::new().impulse(push, Vec3::Y * 1.4)).unwrap();
            (0..12).for_each(|_| crowd.advance(0.25).and_then(|()| ragdolls.update(&mut crowd)).unwrap());
            let [lowest, _] = heights(&crowd, id, name);
            assert!(lowest > -0.03, "{name}, turn {turn}: {lowest}");
        }
    }
}
