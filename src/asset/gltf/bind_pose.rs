//! Finds the pose that a skin was bound in. Many exporters leave a frame of animation in the nodes.

use std::cmp::Reverse;

use glam::Affine3A;
use gltf_json::Index;

use super::{document::Document, meshes::read_joints, nodes::Hierarchy};
use crate::{
    Result,
    asset::{BindPose, BoneId, largest_scale},
};

/// In radians, about. Joints that have all turned alike to within this are still in the bind pose.
const TOLERANCE: f32 = 0.01;

/// `None` if the nodes are in it already.
pub(super) fn read(document: &Document<'_>, hierarchy: &Hierarchy) -> Result<Option<BindPose>> {
    let (root, skeleton) = (&document.root, &hierarchy.skeleton);
    let rest = skeleton.rest_matrices();
    let mut skins: Vec<_> = root.skins.iter().enumerate().collect();
    skins.sort_by_key(|(_, skin)| Reverse(skin.joints.len()));

    let (mut mesh_from_bone, mut largest) = (vec![None; rest.len()], None);
    for (index, skin) in skins {
        let Some(matrices) = skin.inverse_bind_matrices else { continue };
        document.budget.reserve(document.count(matrices), 64)?;
        // A damaged skin is refused if a mesh uses it, and is of no interest otherwise.
        let mut joints = read_joints(document, hierarchy, Index::new(index as u32)).unwrap_or_default();
        // Some exporters write the identity for each joint that moves no vertex.
        joints.retain(|(_, matrix)| *matrix != Affine3A::IDENTITY && matrix.inverse().is_finite());
        if is_at_rest(&joints, rest) {
            continue;
        }
        // Quantizing gives each skin a space of its own, and a joint that they share relates them.
        let shared = joints.iter().find_map(|&(bone, matrix)| Some(mesh_from_bone[bone.index()]? * matrix));
        for (bone, matrix) in &joints {
            mesh_from_bone[bone.index()].get_or_insert(shared.unwrap_or(Affine3A::IDENTITY) * matrix.inverse());
        }
        largest = largest.or(joints.iter().map(|(bone, _)| *bone).min().map(|top| (index, top)));
    }
    let Some((skin, top)) = largest else { return Ok(None) };

    let uses_skin = |&&(node, _): &&(usize, usize)| root.nodes[node].skin.is_some_and(|own| own.value() == skin);
    let mesh_node = hierarchy.mesh_nodes.iter().find(uses_skin).map(|&(node, _)| node);
    let mesh_node = mesh_node.map(|node| hierarchy.model_from_node(&root.nodes, node)).transpose()?;
    let armature = skeleton.parent(top).map(|parent| rest[parent.index()]);
    let model_from_mesh = [Some(Affine3A::IDENTITY), mesh_node, armature].into_iter().flatten().collect();
    Ok(Some(BindPose { mesh_from_bone, model_from_mesh }))
}

fn is_at_rest(joints: &[(BoneId, Affine3A)], rest: &[Affine3A]) -> bool {
    let mut turns = joints.iter().map(|(bone, matrix)| rest[bone.index()].matrix3 * matrix.matrix3);
    turns.next().is_none_or(|first| turns.all(|turn| turn.abs_diff_eq(first, TOLERANCE * largest_scale(&first))))
}
