//! Turns the scene's nodes into a skeleton.

use glam::{Affine3A, Mat4, Quat, Vec3};
use gltf_json::{self as json, animation::Property, validation::Checked};
use serde_json::Value;

use super::{
    document::{Document, lookup},
    messages::label,
};
use crate::{
    Result,
    asset::{BoneId, Skeleton, Transform},
    error::ensure,
};

pub(super) struct Hierarchy {
    pub skeleton: Skeleton,
    /// The bone of each node that became one.
    pub bones: Vec<Option<BoneId>>,
    /// The scene's nodes that have a mesh, in the file's order, each with the index of that mesh.
    pub mesh_nodes: Vec<(usize, usize)>,
    /// For each node, whether `KHR_node_visibility` hides it or a node above it.
    pub is_hidden: Vec<bool>,
    parents: Vec<Option<usize>>,
}

impl Hierarchy {
    pub fn read(document: &Document<'_>) -> Result<Self> {
        let nodes = &document.root.nodes;
        let parents = parents(nodes)?;
        let order = parents_first(nodes, &parents)?;
        check_depth(document, &order, &parents)?;
        let in_scene = scene_members(document, &order, &parents)?;
        let mesh_nodes = mesh_nodes(document, &in_scene)?;

        let mut animated = vec![false; nodes.len()];
        for channel in document.root.animations.iter().flat_map(|animation| &animation.channels) {
            if let Some(flag) = animated.get_mut(channel.target.node.value()) {
                *flag |= channel.target.path != Checked::Valid(Property::MorphTargetWeights);
            }
        }
        // A node that only carries a mesh needs no bone: a skin ignores it, and a rigid part can hold its transform.
        let needs_bone = |(index, node): (usize, &json::Node)| {
            let is_carrier = || is_skinned(document, node) || parents[index].is_some() && !animated[index];
            in_scene[index] && !(node.mesh.is_some() && is_carrier())
        };
        let mut is_bone: Vec<bool> = nodes.iter().enumerate().map(needs_bone).collect();
        for (index, skin) in document.root.skins.iter().enumerate() {
            for &joint in &skin.joints {
                lookup(nodes, joint, "node").map_err(|error| error.within(label("skin", index, &skin.name)))?;
                is_bone[joint.value()] = true;
            }
        }
        for &node in order.iter().rev() {
            if let Some(parent) = parents[node] {
                is_bone[parent] |= is_bone[node] || in_scene[node];
            }
        }

        let mut builder = Skeleton::builder();
        let mut bones = vec![None; nodes.len()];
        for &index in order.iter().filter(|&&node| is_bone[node]) {
            let parent = parents[index].and_then(|parent| bones[parent]);
            let name = nodes[index].name.clone().unwrap_or_default();
            bones[index] = Some(builder.bone(name, parent, local_transform(nodes, index)?));
        }
        if !is_bone.contains(&true) {
            builder.bone("root", None, Transform::IDENTITY);
        }
        let mut is_hidden = vec![false; nodes.len()];
        for &node in &order {
            let own = node_extension(&nodes[node], "KHR_node_visibility")["visible"] == false;
            is_hidden[node] = own || parents[node].is_some_and(|parent| is_hidden[parent]);
        }
        Ok(Self { skeleton: builder.build()?, bones, mesh_nodes, is_hidden, parents })
    }

    /// The bone of a node that an extension names.
    pub fn bone(&self, node: &Value) -> Option<BoneId> {
        *self.bones.get(usize::try_from(node.as_u64()?).ok()?)?
    }

    /// Where a node of the scene is at rest.
    pub fn model_from_node(&self, nodes: &[json::Node], node: usize) -> Result<Affine3A> {
        let parent = self.parents[node].and_then(|parent| self.bones[parent]);
        let above = parent.map_or(Affine3A::IDENTITY, |bone| self.skeleton.rest_matrices()[bone.index()]);
        Ok(above * local_transform(nodes, node)?.matrix())
    }

    /// The bone that a node's rigid mesh follows, and the mesh's place on it.
    pub fn anchor(&self, nodes: &[json::Node], node: usize) -> Result<(BoneId, Affine3A)> {
        Ok(match (self.bones[node], self.parents[node].and_then(|parent| self.bones[parent])) {
            (Some(own), _) => (own, Affine3A::IDENTITY),
            (None, parent) => (parent.unwrap_or(self.skeleton.first_bone()), local_transform(nodes, node)?.matrix()),
        })
    }
}

/// The fields of one of a node's extensions, or null.
pub(super) fn node_extension<'a>(node: &'a json::Node, name: &str) -> &'a Value {
    node.extensions.as_ref().and_then(|all| all.others.get(name)).unwrap_or(&Value::Null)
}

fn mesh_nodes(document: &Document<'_>, in_scene: &[bool]) -> Result<Vec<(usize, usize)>> {
    let (mut found, mut parts) = (Vec::new(), 0);
    for (index, node) in document.root.nodes.iter().enumerate() {
        let Some(mesh) = node.mesh.filter(|_| in_scene[index]) else { continue };
        let source = lookup(&document.root.meshes, mesh, "mesh");
        parts += source.map_err(|error| error.within(label("node", index, &node.name)))?.primitives.len() as u64;
        found.push((index, mesh.value()));
    }
    document.budget.check("parts", parts, document.budget.options.max_parts, "max_parts")?;
    Ok(found)
}

fn check_depth(document: &Document<'_>, order: &[usize], parents: &[Option<usize>]) -> Result<()> {
    let mut depths = vec![0; parents.len()];
    for &node in order {
        depths[node] = parents[node].map_or(1, |parent| depths[parent] + 1);
    }
    let deepest = depths.into_iter().max().unwrap_or(0);
    document.budget.check("levels of nodes", deepest, document.budget.options.max_depth, "max_depth")
}

/// Whether the node has a skin, and weights on all of its primitives.
fn is_skinned(document: &Document<'_>, node: &json::Node) -> bool {
    let joints = Checked::Valid(json::mesh::Semantic::Joints(0));
    let mesh = node.mesh.and_then(|mesh| document.root.meshes.get(mesh.value()));
    node.skin.is_some()
        && mesh.is_some_and(|mesh| mesh.primitives.iter().all(|one| one.attributes.contains_key(&joints)))
}

fn local_transform(nodes: &[json::Node], index: usize) -> Result<Transform> {
    let node = &nodes[index];
    let transform = match node.matrix {
        Some(matrix) => Transform::from_matrix(Affine3A::from_mat4(Mat4::from_cols_array(&matrix))),
        None => Transform {
            translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        },
    };
    transform.validated().map_err(|error| error.within(label("node", index, &node.name)))
}

fn parents(nodes: &[json::Node]) -> Result<Vec<Option<usize>>> {
    let mut parents = vec![None; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        for &child in node.children.iter().flatten() {
            let name = &lookup(nodes, child, "child node")
                .map_err(|error| error.within(label("node", index, &node.name)))?
                .name;
            let earlier = parents[child.value()].replace(index);
            ensure!(earlier.is_none(), label("node", child.value(), name), "it is listed as a child more than once");
        }
    }
    Ok(parents)
}

fn parents_first(nodes: &[json::Node], parents: &[Option<usize>]) -> Result<Vec<usize>> {
    let mut order = Vec::with_capacity(nodes.len());
    let mut reached = vec![false; nodes.len()];
    let mut stack: Vec<usize> = (0..nodes.len()).rev().filter(|&node| parents[node].is_none()).collect();
    while let Some(node) = stack.pop() {
        order.push(node);
        reached[node] = true;
        stack.extend(nodes[node].children.iter().flatten().rev().map(|child| child.value()));
    }
    for (index, node) in nodes.iter().enumerate() {
        ensure!(reached[index], label("node", index, &node.name), "its parents form a cycle");
    }
    Ok(order)
}

/// The default scene, else the first, else every node.
fn scene_members(document: &Document<'_>, order: &[usize], parents: &[Option<usize>]) -> Result<Vec<bool>> {
    let root = &document.root;
    let scene = root.scene.map(|scene| lookup(&root.scenes, scene, "scene")).transpose()?.or(root.scenes.first());
    if let Some(scene) = scene.filter(|_| root.scenes.len() > 1) {
        let chosen = label("scene", root.scene.map_or(0, |scene| scene.value()), &scene.name);
        document.warn(format!("the file has {} scenes; only {chosen} is loaded", root.scenes.len()));
    }
    let mut members = vec![scene.is_none(); root.nodes.len()];
    for &node in scene.iter().flat_map(|scene| &scene.nodes) {
        lookup(&root.nodes, node, "node").map_err(|error| error.within("scene"))?;
        members[node.value()] = true;
    }
    for &node in order {
        members[node] |= parents[node].is_some_and(|parent| members[parent]);
    }
    Ok(members)
}
