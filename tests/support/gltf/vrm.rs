//! A small avatar in each version of VRM. Its bones have no telling names.

use serde_json::{Map, Value, json};

use super::{file::*, samples::square};

pub const ROLES: [(&str, usize, [f32; 3]); 15] = [
    ("hips", 0, [0.0, 1.0, 0.0]),
    ("spine", 0, [0.0, 0.2, 0.0]),
    ("head", 1, [0.0, 0.4, 0.0]),
    ("leftUpperArm", 1, [0.2, 0.3, 0.0]),
    ("leftLowerArm", 3, [0.3, 0.0, 0.0]),
    ("leftHand", 4, [0.3, 0.0, 0.0]),
    ("rightUpperArm", 1, [-0.2, 0.3, 0.0]),
    ("rightLowerArm", 6, [-0.3, 0.0, 0.0]),
    ("rightHand", 7, [-0.3, 0.0, 0.0]),
    ("leftUpperLeg", 0, [0.1, -0.1, 0.0]),
    ("leftLowerLeg", 9, [0.0, -0.4, 0.0]),
    ("leftFoot", 10, [0.0, -0.4, 0.0]),
    ("rightUpperLeg", 0, [-0.1, -0.1, 0.0]),
    ("rightLowerLeg", 12, [0.0, -0.4, 0.0]),
    ("rightFoot", 13, [0.0, -0.4, 0.0]),
];

/// The node of a role. It is named `n` and this number.
pub fn node(role: &str) -> usize {
    1 + ROLES.iter().position(|one| one.0 == role).unwrap()
}

/// Adds the bones after node 0, with the left hand toward this end of X.
pub fn add_bones(file: &mut File, left: f32) -> Map<String, Value> {
    for (index, (_, _, [x, y, z])) in ROLES.into_iter().enumerate() {
        let children: Vec<_> =
            (1..ROLES.len()).filter(|&child| ROLES[child].1 == index).map(|child| child + 1).collect();
        file.push(
            "nodes",
            json!({"name": format!("n{}", index + 1), "translation": [x * left, y, z], "children": children}),
        );
    }
    ROLES.iter().map(|(role, ..)| (role.to_string(), json!({"node": node(role)}))).collect()
}

/// Its mesh is the unit square: white, with a red shade and black vertex colours. Its one morph target moves it by +Z,
/// half way for `happy`, and all or nothing for `blink`.
pub fn avatar(version: u32) -> File {
    let mut file = square();
    file.attribute("COLOR_0", F32, "VEC3", &[[0f32; 3]; 4]);
    file.attribute("NORMAL", F32, "VEC3", &[[0f32, 0.0, 1.0]; 4]);
    file.primitive()["targets"] = json!([{"POSITION": file.accessor(F32, "VEC3", &[[0f32, 0.0, 1.0]; 4])}]);
    file.material(json!({"extensions": {"KHR_materials_unlit": {}}}));
    let (bones, head, hand) =
        (add_bones(&mut file, if version == 0 { -1.0 } else { 1.0 }), node("head"), node("leftHand"));
    if version == 0 {
        let bones: Vec<_> = bones.iter().map(|(role, bone)| json!({"bone": role, "node": bone["node"]})).collect();
        let group = |name: &str, weight: u32| json!({"presetName": name, "isBinary": weight == 100, "binds": [{"mesh": 0, "index": 0, "weight": weight}]});
        file.json["extensions"] = json!({"VRM": {
            "humanoid": {"humanBones": bones},
            "blendShapeMaster": {"blendShapeGroups": [group("joy", 50), group("blink", 100)]},
            "materialProperties": [{"shader": "VRM/MToon", "vectorProperties": {"_ShadeColor": [1, 0, 0, 1]}}],
            "secondaryAnimation": {
                "boneGroups": [{"bones": [hand], "stiffiness": 2, "colliderGroups": [0]}],
                "colliderGroups": [{"node": head, "colliders": [{"offset": {"x": 0, "y": 0, "z": -1}, "radius": 0.5}]}],
            },
        }});
        file.push("extensionsUsed", json!("VRM"));
        return file;
    }
    let expression = |weight: f32| json!({"isBinary": weight == 1.0, "morphTargetBinds": [{"node": 0, "index": 0, "weight": weight}]});
    file.json["materials"][0]["extensions"]["VRMC_materials_mtoon"] = json!({"shadeColorFactor": [1, 0, 0]});
    file.json["nodes"][hand]["extensions"] =
        json!({"VRMC_node_constraint": {"constraint": {"roll": {"source": head, "rollAxis": "X"}}}});
    file.json["extensions"] = json!({
        "VRMC_vrm": {"humanoid": {"humanBones": bones}, "expressions": {"preset": {"happy": expression(0.5), "blink": expression(1.0)}}},
        "VRMC_springBone": {
            "colliders": [{"node": head, "shape": {"sphere": {"offset": [0, 0, 1], "radius": 0.5}}}],
            "colliderGroups": [{"colliders": [0]}],
            "springs": [{"joints": [{"node": hand, "stiffness": 2}], "colliderGroups": [0]}],
        },
    });
    for name in ["VRMC_vrm", "VRMC_materials_mtoon", "VRMC_springBone", "VRMC_node_constraint"] {
        file.require(name);
    }
    file
}
