//! Binding and fixing parts.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec3};

use super::fixtures::*;
use crate::{Material, Mesh, MissingBones, Model, Part, Pose, Skeleton, Transform};

/// A chain of bones, each one unit above the last.
fn tower(names: &[&str]) -> Skeleton {
    let mut builder = Skeleton::builder();
    names.iter().fold(None, |parent, name| Some(builder.bone(*name, parent, Transform::from_translation(Vec3::Y))));
    builder.build().unwrap()
}

/// A triangle with each corner one unit along X from one of the first three bones, and moved by it alone.
fn triangle(skeleton: &Skeleton) -> Part {
    let mesh = Mesh::builder([1.0, 2.0, 3.0].map(|y| Vec3::new(1.0, y, 0.0)).into())
        .weights(vec![[0; 4], [1; 4], [2; 4]], vec![[1.0, 0.0, 0.0, 0.0]; 3]);
    let joints: Vec<_> =
        skeleton.bones().map(|bone| (bone, skeleton.rest_matrices()[bone.index()].inverse())).collect();
    Part::skinned("scarf", &mesh.build().unwrap(), &Material::builder("wool").build().unwrap(), skeleton, &joints)
        .unwrap()
}

#[track_caller]
fn assert_corners(part: &Part, pose: &Pose, expected: [[f32; 3]; 3]) {
    let corners = skinned(part, pose);
    assert!(corners.iter().zip(expected).all(|(a, b)| a.abs_diff_eq(b.into(), 1e-5)), "{corners:?}");
}

fn quarter_turned(skeleton: &Skeleton, name: &str) -> Pose {
    let mut pose = Pose::rest(skeleton);
    let local = Transform { rotation: Quat::from_rotation_z(FRAC_PI_2), ..Transform::from_translation(Vec3::Y) };
    pose.set(skeleton.bone(name).unwrap(), local).unwrap();
    pose
}

#[test]
fn bones_match_in_any_order_whatever_their_case_and_prefix() {
    let part = triangle(&tower(&["a", "rig:B", "c", "unused"]));
    let body = tower(&["C", "mixamorig12:b", "A", "mixamorigC_", "a"]);
    let bound = part.bound_to(&body, MissingBones::Refuse).unwrap();
    assert_corners(&bound, &Pose::rest(&body), [[1.0, 5.0, 0.0], [1.0, 2.0, 0.0], [1.0, 1.0, 0.0]]);
    assert!(bound.mesh() == part.mesh() && bound.material() == part.material() && *bound.skeleton() == body);
    assert_eq!((bound.name(), bound.rigid_bone()), ("scarf", None));
}

#[test]
fn the_error_lists_every_bone_at_fault() {
    let part = triangle(&tower(&["hips", "spine", "neck"]));
    let body = tower(&["Hips", "HIPS", "spine1", "nek"]);
    let message = part.bound_to(&body, MissingBones::default()).unwrap_err().to_string();
    for piece in [
        "part `scarf`",
        "`hips` is ambiguous (it matches `Hips`, `HIPS`)",
        "`spine` is missing (nearest: `spine1`",
        "`neck` is missing (nearest: `nek`",
    ] {
        assert!(message.contains(piece), "{message}");
    }
    assert!(part.bound_to(&body, MissingBones::FollowParent).is_err());
}

#[test]
fn a_missing_bone_can_follow_its_parent() {
    let part = triangle(&tower(&["a", "b", "c"]));
    let body = tower(&["floor", "a"]);
    let bound = part.bound_to(&body, MissingBones::FollowParent).unwrap();
    assert_corners(&bound, &quarter_turned(&body, "a"), [[0.0, 3.0, 0.0], [-1.0, 3.0, 0.0], [-2.0, 3.0, 0.0]]);
    let orphan = part.bound_to(&tower(&["b", "c"]), MissingBones::FollowParent);
    assert!(orphan.unwrap_err().to_string().contains("`a` is missing"));
}

#[test]
fn unnamed_bones_match_only_in_the_same_hierarchy() {
    let part = triangle(&tower(&["", "", ""]));
    assert!(part.bound_to(&tower(&["", "", ""]), MissingBones::Refuse).is_ok());
    let error = part.bound_to(&tower(&["", "", "", ""]), MissingBones::Refuse).unwrap_err();
    assert!(error.to_string().contains("bone 2 has no name"));
}

#[test]
fn a_fixed_prop_keeps_its_rest_shape() {
    let part = triangle(&tower(&["a", "b", "c"]));
    let body = tower(&["arm", "hand"]);
    let hand = body.bone("hand").unwrap();
    let fixed = part.fixed_to(&body, hand, Affine3A::from_translation(Vec3::X)).unwrap();
    assert_eq!(fixed.rigid_bone(), Some(hand));
    assert_corners(&fixed, &quarter_turned(&body, "hand"), [[-1.0, 4.0, 0.0], [-2.0, 4.0, 0.0], [-3.0, 4.0, 0.0]]);
    for foreign in tower(&["arm", "head", "hat"]).bones().skip(1) {
        assert!(
            part.fixed_to(&body, foreign, Affine3A::IDENTITY).unwrap_err().to_string().contains("another skeleton")
        );
        assert_eq!((body.name(foreign), body.parent(foreign)), (None, None));
    }
    assert!(part.fixed_to(&body, hand, Affine3A::NAN).is_err());
}

#[test]
fn parts_that_shared_a_skin_still_do() {
    let skeleton = tower(&["a", "b", "c"]);
    let first = triangle(&skeleton);
    let twin = Part::new("twin", first.skin(), 0, first.material());
    let model = Model::new(&skeleton, vec![first, triangle(&skeleton), twin], Vec::new()).unwrap();
    let body = tower(&["c", "b", "a"]);
    let bound = model.parts_bound_to(&body, MissingBones::Refuse).unwrap();
    for parts in [bound, model.parts_fixed_to(&body, body.first_bone(), Affine3A::IDENTITY).unwrap()] {
        assert!(parts[0].skin() == parts[2].skin() && parts[0].skin() != parts[1].skin());
    }
}
