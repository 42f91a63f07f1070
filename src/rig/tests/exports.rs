//! Rigs as exporters really leave them, each held against the plain figure.

use glam::{Affine3A, Quat, Vec3};

use super::fixtures::*;
use crate::{Clip, Keys, Material, Mesh, MissingBones, Part, Pose, Rig, Skeleton, Transform, asset::BindPose};

const JOINTS: [&str; 6] = ["head", "hand.L", "hand.R", "shin.L", "foot.L", "toes.R"];

fn plain() -> Skeleton {
    build(&figure(), false)
}

fn turned(skeleton: &Skeleton, turns: &[(&str, Quat)]) -> Pose {
    let mut pose = Pose::rest(skeleton);
    turns.iter().for_each(|&(name, turn)| pose.locals[skeleton.bone(name).unwrap().index()].rotation = turn);
    pose
}

/// A clip that holds a pose, with a track for every bone.
fn holding(pose: &Pose) -> Clip {
    let add = |builder: crate::ClipBuilder, (bone, local): (crate::BoneId, &Transform)| {
        let builder = builder.rotation(bone, Keys::linear(vec![0.0, 1.0], vec![local.rotation; 2]));
        builder.translation(bone, Keys::linear(vec![0.0, 1.0], vec![local.translation; 2]))
    };
    pose.skeleton.bones().zip(&pose.locals).fold(Clip::builder("hold", &pose.skeleton), add).build().unwrap()
}

fn salute(skeleton: &Skeleton) -> Pose {
    let (x, y) = (Quat::from_rotation_x, Quat::from_rotation_y);
    turned(skeleton, &[("spine", x(0.3)), ("forearm.L", y(-1.2)), ("thigh.L", x(-0.8)), ("shin.L", x(0.9))])
}

/// The plain figure with a crouch and a twist in its nodes. Its bones are in the same order, under other names.
fn in_a_frame(has_bind_pose: bool) -> Skeleton {
    let (x, y, z) = (Quat::from_rotation_x, Quat::from_rotation_y, Quat::from_rotation_z);
    let legs = ["L", "R"].map(|side| {
        [("thigh", -0.7), ("shin", 1.3), ("foot", -0.6)].map(|(bone, angle)| (format!("{bone}.{side}"), x(angle)))
    });
    let mut turns = vec![("spine", x(0.5)), ("chest", y(0.4)), ("head", x(-0.4)), ("upperarm.L", z(-1.0))];
    turns.extend(legs.iter().flatten().map(|(name, turn)| (name.as_str(), *turn)));
    let (mut builder, mut frame) = (plain().to_builder(), turned(&plain(), &turns));
    frame.locals[1].translation.y -= 0.16;
    for (bone, local) in builder.bones.iter_mut().zip(frame.locals) {
        (bone.name, bone.rest) = (bone.name.replace("shin", "calf").replace("forearm", "lowerarm"), local);
    }
    let mesh_from_bone = plain().rest_matrices().iter().copied().map(Some).collect();
    builder.hints.bind_pose =
        has_bind_pose.then_some(BindPose { mesh_from_bone, model_from_mesh: vec![Affine3A::IDENTITY] });
    builder.build().unwrap()
}

/// The bones of `pose` from `first` on are those of the plain figure.
#[track_caller]
fn assert_salutes(pose: &Pose, first: usize) {
    let (wanted, matrices) = (salute(&plain()).model_matrices(), pose.model_matrices());
    for name in JOINTS {
        let index = plain().bone(name).unwrap().index();
        let [actual, wanted] = [matrices[first + index], wanted[index]].map(|matrix| Vec3::from(matrix.translation));
        assert!(actual.distance(wanted) < 0.01, "{name} is at {actual}, not {wanted}");
    }
}

#[test]
fn daz_rigs_are_known() {
    let rig = Rig::detect(&chains_of(
        "hip>abdomenLower>abdomenUpper>chestLower>chestUpper>neckLower>neckUpper>head \
         chestUpper>#Collar>#ShldrBend>#ShldrTwist>#ForearmBend>#ForearmTwist>#Hand \
         hip>pelvis>#ThighBend>#ThighTwist>#Shin>#Foot>#Toe",
    ));
    assert_roles(&rig, LEFT, "lCollar lShldrBend lForearmBend lHand lThighBend lShin lFoot lToe");
    assert_roles(&rig, &[TRUNK[0], TRUNK[1], TRUNK[4], TRUNK[5]], "hip abdomenLower neckLower head");
}

fn chains_of(text: &str) -> Skeleton {
    chains(&["l", "r"].map(|side| text.replace('#', side)).join(" "))
}

#[test]
fn a_frame_of_animation_in_the_nodes_makes_no_difference() {
    for has_bind_pose in [true, false] {
        let framed = in_a_frame(has_bind_pose);
        assert_salutes(&holding(&salute(&plain())).for_skeleton(&framed).unwrap().pose_at(0.5), 0);
        let own = Pose { skeleton: framed, ..salute(&plain()) };
        let target = build(&figure(), true);
        assert_salutes(&holding(&own).for_skeleton(&target).unwrap().pose_at(0.5), 0);
    }
}

#[test]
fn both_copies_of_an_armature_move() {
    let mut builder = Skeleton::builder();
    for _ in 0..2 {
        let mut added = Vec::new();
        for bone in build(&figure(), true).list() {
            added.push(builder.bone(&bone.name, bone.parent.map(|parent| added[parent.index()]), bone.rest));
        }
    }
    let pose = holding(&salute(&plain())).for_skeleton(&builder.build().unwrap()).unwrap().pose_at(0.5);
    [0, figure().len()].into_iter().for_each(|first| assert_salutes(&pose, first));
}

/// A triangle on the left forearm, with its corners in the plain figure's space times `unit`.
fn cuff(skeleton: &Skeleton, unit: f32) -> Part {
    let corners = [[0.55, 1.5, 0.0], [0.7, 1.5, 0.0], [0.6, 1.45, 0.05]].map(|corner| Vec3::from(corner) * unit);
    let mesh = Mesh::builder(corners.into()).weights(vec![[0; 4]; 3], vec![[1.0, 0.0, 0.0, 0.0]; 3]).build().unwrap();
    let bone = skeleton.bones().nth(plain().bone("forearm.L").unwrap().index()).unwrap();
    let joints = [(bone, skeleton.rest_matrices()[bone.index()].inverse())];
    Part::skinned("cuff", &mesh, &Material::builder("").build().unwrap(), skeleton, &joints).unwrap()
}

/// The plain figure under a root that scales by a hundredth, as from FBX.
fn with_centimetre_bones() -> Skeleton {
    let mut builder = plain().to_builder();
    builder.bones.iter_mut().for_each(|bone| bone.rest.translation *= 100.0);
    builder.bones[0].rest.scale = Vec3::splat(0.01);
    builder.build().unwrap()
}

#[test]
fn a_garment_fits_whatever_its_armatures_units_axes_and_numbering() {
    let numbered = |name: &String| if name.is_empty() { String::new() } else { format!("{name}_0{}", name.len()) };
    let renamed: Vec<Row> = figure().iter().map(|(name, parent, at)| (numbered(name), numbered(parent), *at)).collect();
    let huge: Vec<Row> = figure().into_iter().map(|(name, parent, at)| (name, parent, at * 100.0)).collect();
    let body = plain();
    let wanted = skinned(&cuff(&body, 1.0), &salute(&body));
    for (case, garment) in [
        ("centimetre bones", cuff(&with_centimetre_bones(), 1.0)),
        ("a file in centimetres", cuff(&build(&huge, false), 100.0)),
        ("other axes", cuff(&build(&figure(), true), 1.0)),
        ("numbered names", cuff(&build(&renamed, false), 1.0)),
    ] {
        let actual = skinned(&garment.bound_to(&body, MissingBones::Refuse).unwrap(), &salute(&body));
        assert!(actual.iter().zip(&wanted).all(|(a, b)| a.distance(*b) < 1e-3), "{case}: {actual:?}");
    }
}

#[test]
fn a_prop_on_a_centimetre_bone_keeps_its_size_unless_it_is_given_a_scale() {
    let (body, prop) = (with_centimetre_bones(), cuff(&plain(), 1.0));
    let length = |offset: Affine3A| {
        let corners = skinned(&prop.fixed_to(&body, body.bone("hand.R").unwrap(), offset).unwrap(), &Pose::rest(&body));
        corners[0].distance(corners[1])
    };
    assert!((length(Affine3A::from_rotation_y(1.0)) - 0.15).abs() < 1e-4);
    assert!((length(Affine3A::from_scale(Vec3::splat(200.0))) - 0.3).abs() < 1e-4);
}
