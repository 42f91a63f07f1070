//! Getting up from a pose that the host supplies, with no `ragdoll` feature.

use throng::{
    CharacterId, Clip, ClipEventKind, Crowd, Facing, GetUp, HumanBone, Keys, Layer, Look, Pose, Stance, builtin,
    glam::{Affine3A, Quat, Vec3},
};

use super::{
    cast::{get_up_clips, idle_person, joint, jump, world_bones},
    rise::Rise,
};
use crate::support::random::Random;

/// Lays the rest pose on its back with the hips at `place`, then rolls it about its length and turns it about +Y.
fn lay_down(crowd: &mut Crowd, id: CharacterId, place: Vec3, roll: f32, turn: f32) {
    let rig = crowd.look(id).unwrap().rig();
    let (hips, mut pose) = (rig.bone(HumanBone::Hips).unwrap(), Pose::rest(rig.skeleton()));
    let rotation = Quat::from_rotation_y(turn) * Quat::from_rotation_z(roll) * Quat::from_rotation_x(-1.5);
    let upright = Affine3A::from_mat3(rig.skeleton().rest_matrices()[hips.index()].matrix3.into());
    pose.place(hips, Affine3A::from_rotation_translation(rotation, place.with_y(0.14)) * upright).unwrap();
    crowd.set_limp_pose(id, &pose).unwrap();
}

#[test]
fn any_lying_pose_gets_up_where_it_lies_whatever_the_bone_axes() {
    let (clips, mut rise) = (get_up_clips(), Rise::default());
    let looks = [builtin::look(0), Look::new(&builtin::brute())];
    for seed in 0..40 {
        let (mut random, mut crowd) = (Random(seed), Crowd::new());
        let id = idle_person(&mut crowd, Affine3A::from_rotation_translation(Quat::from_rotation_y(2.0), Vec3::X));
        crowd.set_look(id, &random.pick(&looks)).unwrap();
        let is_face_down = random.chance(0.5);
        let roll = random.between(-1.3, 1.3) + if is_face_down { std::f32::consts::PI } else { 0.0 };
        lay_down(&mut crowd, id, random.vector(5.0), roll, random.between(-3.2, 3.2));
        assert_eq!(crowd.stance(id).unwrap(), Stance::Limp);

        let lying = world_bones(&crowd, id);
        let rising = crowd.get_up(id, &GetUp::new(&clips)).unwrap();
        let expected = if is_face_down { (Facing::Down, "get_up_front") } else { (Facing::Up, "get_up_back") };
        assert_eq!((rising.facing, rising.clip.name()), expected, "seed {seed}");
        let clip = rising.clip.for_skeleton(crowd.look(id).unwrap().skeleton()).unwrap();
        rise.watch(&mut crowd, id, &lying, &clip, 1.75);
    }
    rise.check();
}

/// A built-in clip under another name, played at an offset from the origin and turned.
fn disguised(clip: &Clip, name: &str, offset: Affine3A) -> Clip {
    let times: Vec<f32> = (0..=90).map(|key| key as f32 / 30.0).collect();
    let hips = builtin::look(0).rig().bone(HumanBone::Hips).unwrap();
    let mut poses: Vec<Pose> = times.iter().map(|&time| clip.pose_at(time)).collect();
    poses.iter_mut().for_each(|pose| pose.place(hips, offset * pose.model_matrices()[hips.index()]).unwrap());
    let builder = clip.skeleton().bones().fold(Clip::builder(name, clip.skeleton()), |builder, bone| {
        let locals = || poses.iter().map(|pose| pose.locals()[bone.index()]);
        builder
            .translation(bone, Keys::linear(times.clone(), locals().map(|local| local.translation).collect()))
            .rotation(bone, Keys::linear(times.clone(), locals().map(|local| local.rotation).collect()))
    });
    builder.build().unwrap()
}

#[test]
fn a_clip_is_judged_by_its_first_pose_and_may_end_anywhere() {
    let offset = Affine3A::from_rotation_translation(Quat::from_rotation_y(2.0), Vec3::new(1.0, 0.0, -2.0));
    let honest = get_up_clips();
    let lying = [disguised(&honest[0], "get_up_back", offset), disguised(&honest[1], "get_up_front", offset)];
    let [usual, odd] = [&honest[..], &lying[..]].map(|clips| {
        let mut crowd = Crowd::new();
        let id = idle_person(&mut crowd, Affine3A::IDENTITY);
        lay_down(&mut crowd, id, Vec3::X * 3.0, 0.2, 1.0);
        assert_eq!(crowd.get_up(id, &GetUp::new(clips)).unwrap().clip, clips[1]);
        [0.2, 2.8, 4.0].map(|time| {
            crowd.set_time(time).unwrap();
            world_bones(&crowd, id)
        })
    });
    let hips = builtin::look(0).rig().bone(HumanBone::Hips).unwrap().index();
    for (usual, odd) in usual.iter().zip(&odd) {
        assert!(jump(&usual[hips..], &odd[hips..]) < 0.06);
    }
}

#[test]
fn root_motion_waits_while_it_is_down_and_the_end_is_reported() {
    let mut crowd = Crowd::new();
    let id = idle_person(&mut crowd, Affine3A::IDENTITY);
    crowd.play(id, &builtin::person().clip("walk").unwrap().with_velocity(Vec3::Z).unwrap()).unwrap();
    lay_down(&mut crowd, id, Vec3::ZERO, 0.0, 0.0);
    crowd.set_time(5.0).unwrap();
    assert_eq!(crowd.transform(id).unwrap(), Affine3A::IDENTITY);
    crowd.get_up(id, &GetUp::new(&get_up_clips()).report_events()).unwrap();
    let placed = crowd.transform(id).unwrap();
    crowd.set_time(7.5).unwrap();
    assert_eq!(crowd.transform(id).unwrap(), placed);
    crowd.set_time(10.0).unwrap();
    assert!((crowd.transform(id).unwrap().translation.distance(placed.translation) - 2.15).abs() < 0.01);
    let events: Vec<_> = crowd.drain_events().map(|event| (event.layer, event.kind)).collect();
    assert_eq!(events, [(Layer::GET_UP, ClipEventKind::Finished)]);
}

#[test]
fn a_refusal_leaves_the_character_as_it_was() {
    let (mut crowd, clips) = (Crowd::new(), get_up_clips());
    let id = idle_person(&mut crowd, Affine3A::IDENTITY);
    lay_down(&mut crowd, id, Vec3::X, 0.0, 1.0);
    let (before, head) = (crowd.pose(id).unwrap(), joint(&crowd, id, HumanBone::Head));
    let foreign = GetUp::new([builtin::animal().clip("walk").unwrap()]);
    for bad in [GetUp::new([]), GetUp::new(&clips).blend(f32::NAN), GetUp::new(&clips).fade_out(-1.0), foreign] {
        assert!(crowd.get_up(id, &bad).is_err());
        assert_eq!((crowd.stance(id).unwrap(), crowd.pose(id).unwrap()), (Stance::Limp, before.clone()));
        assert_eq!(joint(&crowd, id, HumanBone::Head), head);
    }
    let fox = crowd.spawn(&Look::new(&builtin::animal()), Affine3A::IDENTITY).unwrap();
    assert!(crowd.get_up(fox, &GetUp::new(&clips)).unwrap_err().to_string().contains("not a humanoid"));
}
