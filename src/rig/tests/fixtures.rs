//! Skeletons and files for the tests.

use std::path::PathBuf;

use glam::{Affine3A, Quat, Vec3};

use crate::{HumanBone, Rig, Skeleton, Transform};

/// A file under the corpus's `assets` folder. Mark a test that calls this `#[ignore = "needs THRONG_CORPUS"]`.
pub fn corpus(file: &str) -> PathBuf {
    let folder = std::env::var_os("THRONG_CORPUS").expect("THRONG_CORPUS must name the folder of third-party models");
    PathBuf::from(folder).join("assets").join(file)
}

#[cfg(feature = "gltf")]
pub mod files {
    pub const KNIGHT: &str = "kaykit/Knight.glb";
    pub const LIBRARY: &str = "quaternius/animation-library/AnimationLibrary_Godot_Standard.gltf";
    pub const MESH2MOTION: &str = "mesh2motion/human-addon-animations.glb";
    pub const BODY: &str = "quaternius/outfits/Superhero_Male_FullBody.gltf";
    pub const ROBOT: &str = "quaternius/RobotExpressive.glb";
    pub const PENGUIN: &str = "polygonal-mind/chill_penguin.vrm";
    pub const GREENMAN: &str = "greenman/greenman.glb";
    pub const FOX: &str = "khronos/Fox.glb";
    pub const CESIUM_MAN: &str = "khronos/CesiumMan.glb";
    pub const RIGGED_FIGURE: &str = "khronos/RiggedFigure.glb";

    pub fn load(file: &str) -> crate::Model {
        crate::Model::load(super::corpus(file)).unwrap()
    }
}

/// A name, the parent's name or nothing, and a position in model space.
pub type Row = (String, String, Vec3);

/// Bones in the order given. With `odd_axes`, each has its own arbitrary rest rotation.
pub fn build(rows: &[Row], odd_axes: bool) -> Skeleton {
    let mut builder = Skeleton::builder();
    let mut placed: Vec<(crate::BoneId, Affine3A)> = Vec::new();
    for (index, (name, parent, position)) in rows.iter().enumerate() {
        let parent = rows[..index].iter().position(|row| !parent.is_empty() && row.0 == *parent).map(|at| placed[at]);
        let turn = index as f32 + 1.0;
        let rotation = Quat::from_scaled_axis(Vec3::new(turn.sin(), turn.cos(), 0.3 * turn) * f32::from(odd_axes));
        let model = Affine3A::from_rotation_translation(rotation, *position);
        let local = parent.map_or(model, |parent| parent.1.inverse() * model);
        let (_, rotation, translation) = local.to_scale_rotation_translation();
        let rest = Transform { translation, rotation, scale: Vec3::ONE };
        placed.push((builder.bone(name, parent.map(|parent| parent.0), rest), model));
    }
    builder.build().unwrap()
}

/// Reads chains such as `hips>spine>head hips>thigh.#`, where `#` stands for both `L` and `R`.
pub fn chains(text: &str) -> Skeleton {
    let mut rows: Vec<Row> = Vec::new();
    for chain in text.split_whitespace().flat_map(|chain| ["L", "R"].map(|side| chain.replace('#', side))) {
        let mut parent = "";
        for name in chain.split('>') {
            if rows.iter().all(|row| row.0 != name) {
                rows.push((name.into(), parent.into(), Vec3::ZERO));
            }
            parent = name;
        }
    }
    build(&rows, false)
}

/// A figure in a T pose that faces +Z, with legs 0.8 long.
pub fn figure() -> Vec<Row> {
    let table = [
        ("root", "", [0.0, 0.0, 0.0]),
        ("hips", "root", [0.0, 0.95, 0.0]),
        ("spine", "hips", [0.0, 1.1, 0.0]),
        ("chest", "spine", [0.0, 1.3, 0.0]),
        ("neck", "chest", [0.0, 1.5, 0.0]),
        ("head", "neck", [0.0, 1.6, 0.0]),
        ("clavicle.#", "chest", [0.05, 1.45, 0.0]),
        ("upperarm.#", "clavicle.#", [0.2, 1.45, 0.0]),
        ("forearm.#", "upperarm.#", [0.5, 1.45, 0.0]),
        ("hand.#", "forearm.#", [0.75, 1.45, 0.0]),
        ("middle1.#", "hand.#", [0.85, 1.45, 0.0]),
        ("middle2.#", "middle1.#", [0.9, 1.45, 0.0]),
        ("thigh.#", "hips", [0.1, 0.9, 0.0]),
        ("shin.#", "thigh.#", [0.1, 0.5, 0.0]),
        ("foot.#", "shin.#", [0.1, 0.1, 0.0]),
        ("toes.#", "foot.#", [0.1, 0.0, 0.15]),
    ];
    let mut rows = Vec::new();
    for (name, parent, [x, y, z]) in table {
        for (side, sign) in [("L", 1.0), ("R", -1.0)].into_iter().take(if name.contains('#') { 2 } else { 1 }) {
            rows.push((name.replace('#', side), parent.replace('#', side), Vec3::new(x * sign, y, z)));
        }
    }
    rows
}

/// Checks the name of the bone in each role; `-` is a role with no bone.
#[track_caller]
pub fn assert_roles(rig: &Rig, roles: &[HumanBone], expected: &str) {
    let name = |&role| rig.bone(role).map_or("-", |bone| rig.skeleton().name(bone).unwrap());
    assert_eq!(roles.iter().map(name).collect::<Vec<_>>(), expected.split_whitespace().collect::<Vec<_>>());
}

pub const TRUNK: &[HumanBone] = {
    use HumanBone::*;
    &[Hips, Spine, Chest, UpperChest, Neck, Head]
};
pub const LEFT: &[HumanBone] = {
    use HumanBone::*;
    &[LeftShoulder, LeftUpperArm, LeftLowerArm, LeftHand, LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftToes]
};
pub const RIGHT: &[HumanBone] = {
    use HumanBone::*;
    &[RightShoulder, RightUpperArm, RightLowerArm, RightHand, RightUpperLeg, RightLowerLeg, RightFoot, RightToes]
};

/// A part's vertices in a pose, in model space, without morphs.
pub fn skinned(part: &crate::Part, pose: &crate::Pose) -> Vec<Vec3> {
    let matrices = pose.model_matrices();
    let place = |(vertex, &position): (usize, &Vec3)| {
        let shares = part.mesh().0.influences(vertex).iter().map(|influence| {
            let joint = part.skin().joints[usize::from(influence.joint)];
            influence.weight * (matrices[joint.bone.index()] * joint.bone_from_mesh).transform_point3(position)
        });
        shares.sum()
    };
    part.mesh().positions().iter().enumerate().map(place).collect()
}
