use serde_json::json;
use throng::{
    ColliderShape, Color, ConstraintKind, Crowd, HumanBone, Look, Model, Rig,
    glam::Vec3,
    scene::{Group, Member},
};

use super::checks::*;
use crate::support::{
    corpus,
    gltf::{file::*, vrm::*},
};

fn both() -> [Model; 2] {
    [0, 1].map(|version| load(&avatar(version)))
}

#[test]
fn the_humanoid_map_wins_over_names() {
    for version in [0, 1] {
        let mut file = avatar(version);
        file.json["nodes"][node("leftHand")]["name"] = json!("RightFoot");
        let model = load(&file);
        assert_eq!(model.warnings(), []);
        let (skeleton, rig) = (model.skeleton(), Rig::detect(model.skeleton()));
        assert_eq!(rig.bone(HumanBone::LeftHand), skeleton.bone("RightFoot").ok());
        assert_eq!(rig.bone(HumanBone::RightFoot), skeleton.bone(&format!("n{}", node("rightFoot"))).ok());
    }
}

#[test]
#[ignore = "needs THRONG_CORPUS"]
fn a_real_avatar_retargets_the_same_with_every_node_renamed() {
    let corpus = corpus::folder();
    let mut file =
        File::from_glb(&std::fs::read(corpus.join("assets/polygonal-mind/chill_penguin.vrm")).unwrap()).unwrap();
    let named = load(&file);
    for (index, node) in file.json["nodes"].as_array_mut().unwrap().iter_mut().enumerate() {
        node["name"] = json!(format!("x{}", index * 7919 % 1000));
    }
    let run = throng::builtin::person().clip("run").unwrap().clone();
    let [a, b] =
        [named, load(&file)].map(|model| run.for_skeleton(model.skeleton()).unwrap().pose_at(0.3).model_matrices());
    assert!(a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.abs_diff_eq(b, 1e-5)));
}

#[test]
fn both_versions_face_the_same_way_in_a_group_whether_fitted_or_not() {
    for model in both() {
        let look = Look::new(&model);
        let plain = Member::new(&look, []);
        for member in [plain.clone(), plain.clone().with_scale(2.0), plain.fitted()] {
            let mut crowd = Crowd::new();
            let id = Group::new(vec![member], 1).spawn(&mut crowd).unwrap().ids()[0];
            let [left, right] = [HumanBone::LeftHand, HumanBone::RightHand]
                .map(|role| crowd.bone_transform(id, look.rig().bone(role).unwrap()).unwrap().translation);
            assert!((left - right).normalize().x > 0.9);
        }
    }
}

#[test]
fn expressions_answer_to_the_preset_names_of_either_version() {
    for model in both() {
        for (name, weight, moved) in [("happy", 1.0, 0.5), ("joy", 0.5, 0.25), ("blink", 0.4, 0.0), ("blink", 0.6, 1.0)]
        {
            let mut look = Look::new(&model);
            look.set_morph(name, Some(weight)).unwrap();
            assert_near(posed(&look, None)[0].positions[0], [0.0, 0.0, moved]);
        }
    }
}

#[test]
fn a_vrm_animation_moves_the_bones_and_the_face_of_either_version() {
    let mut file = File::new().with("/nodes/0", json!({"name": "face"}));
    file.json.as_object_mut().unwrap().remove("meshes");
    let bones = add_bones(&mut file, 1.0);
    file.json["extensions"] = json!({"VRMC_vrm_animation": {"humanoid": {"humanBones": bones}, "expressions": {"preset": {"happy": {"node": 0}}}}});
    file.require("VRMC_vrm_animation");
    let (times, half) = (file.accessor(F32, "SCALAR", &[0f32, 1.0]), 0.5f32.sqrt());
    let turns = file.accessor(F32, "VEC4", &[[0.0, 0.0, 0.0, 1.0], [0.0, -half, 0.0, half]]);
    let smiles = file.accessor(F32, "VEC3", &[[0f32; 3], [1.0, 0.0, 0.0]]);
    file.json["animations"] = json!([{
        "samplers": [{"input": times, "output": turns}, {"input": times, "output": smiles}],
        "channels": [
            {"sampler": 0, "target": {"node": node("leftLowerArm"), "path": "rotation"}},
            {"sampler": 1, "target": {"node": 0, "path": "translation"}},
        ],
    }]);
    let clip = load(&file).clips()[0].clone();
    for (model, way) in both().into_iter().zip([-1.0, 1.0]) {
        let look = Look::new(&model);
        let crowd = staged(&look, Some((&clip, 1.0)));
        let (id, hand) = (crowd.ids().next().unwrap(), look.rig().bone(HumanBone::LeftHand).unwrap());
        assert_near(crowd.bone_transform(id, hand).unwrap().translation.into(), [0.5 * way, 1.5, 0.3 * way]);
        assert_near(crowd.posed_parts(id).unwrap()[0].positions[0], [0.0, 0.0, 0.5]);
    }
}

#[test]
fn mtoon_keeps_its_shade_colour() {
    for model in both() {
        assert_eq!(model.parts()[0].material().toon().unwrap().shade_color, Color::linear(1.0, 0.0, 0.0));
    }
}

#[test]
fn springs_colliders_and_constraints_are_kept() {
    for model in both() {
        let (dynamics, rig) = (model.dynamics(), Rig::detect(model.skeleton()));
        let (spring, collider) = (&dynamics.springs[0], &dynamics.colliders[0]);
        assert_eq!((Some(spring.joints[0].bone), spring.joints[0].stiffness), (rig.bone(HumanBone::LeftHand), 2.0));
        assert_eq!((&spring.colliders[..], Some(collider.bone)), (&[0][..], rig.bone(HumanBone::Head)));
        assert_eq!(collider.shape, ColliderShape::Sphere { center: Vec3::Z, radius: 0.5 });
    }
    assert_eq!(both()[1].dynamics().constraints[0].kind, ConstraintKind::Roll(Vec3::X));
}
