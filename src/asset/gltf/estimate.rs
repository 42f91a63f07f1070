//! Works out from the JSON alone what the meshes and clips will take, so that a refusal comes before any of it.
//!
//! A small file can ask for a great deal by using one accessor, mesh, skin or name many times. Everything that
//! `meshes` and `animations` copy or loop over is counted here, as often as they do it.

use std::collections::{HashMap, HashSet, hash_map::Entry};

use gltf_json::{
    self as json,
    animation::Property,
    mesh::{Mode, Primitive, Semantic},
    validation::Checked,
};

use super::{
    document::{Document, attribute},
    draco::Draco,
    meshes::group_by_vertices,
    messages::label,
    nodes::Hierarchy,
};
use crate::{
    Result,
    asset::{Joint, Track},
};

/// The widest attribute or key, as it is kept.
const VECTOR_BYTES: u64 = 16;
/// A part, a morph or a track, without its arrays and its name.
const RECORD_BYTES: u64 = 256;

pub(super) fn reserve(document: &Document<'_>, hierarchy: &Hierarchy) -> Result<()> {
    let name_bytes = |names: &Vec<String>| names.iter().map(|name| name.len() as u64 + RECORD_BYTES).sum();
    let morph_bytes: Vec<u64> = document.morph_names.iter().map(name_bytes).collect();
    reserve_parts(document, hierarchy, &morph_bytes)?;
    for (index, animation) in document.root.animations.iter().enumerate() {
        reserve_clip(document, hierarchy, animation, &morph_bytes)
            .map_err(|error| error.within(label("animation", index, &animation.name)))?;
    }
    Ok(())
}

/// What each node that uses a mesh takes again.
#[derive(Default)]
struct Instance {
    triangles: u64,
    /// For each set of vertices, the most joints that it can use.
    joints: Vec<u64>,
}

fn reserve_parts(document: &Document<'_>, hierarchy: &Hierarchy, morph_bytes: &[u64]) -> Result<()> {
    let (root, budget) = (&document.root, document.budget);
    let (mut instances, mut skins, mut triangles) = (HashMap::new(), HashSet::new(), 0u64);
    for &(node, index) in &hierarchy.mesh_nodes {
        let (node, mesh) = (&root.nodes[node], &root.meshes[index]);
        let instance = match instances.entry(index) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(
                reserve_mesh(document, mesh, morph_bytes[index])
                    .map_err(|error| error.within(label("mesh", index, &mesh.name)))?,
            ),
        };
        triangles = triangles.saturating_add(instance.triangles);
        budget.check("triangles", triangles, budget.options.max_triangles, "max_triangles")?;
        let name_bytes = node.name.as_ref().or(mesh.name.as_ref()).map_or(0, String::len) as u64;
        budget.reserve(mesh.primitives.len() as u64 + 1, RECORD_BYTES + name_bytes)?;
        let skin = node.skin.and_then(|skin| root.skins.get(skin.value()));
        for &joints in &instance.joints {
            let joints = joints.min(skin.map_or(1 << 16, |skin| skin.joints.len() as u64));
            budget.reserve(joints, size_of::<Joint>() as u64)?;
            budget.reserve(document.morph_names[index].len() as u64, 4)?;
        }
        if let Some(skin) = skin.filter(|_| skins.insert(node.skin)) {
            budget.reserve(skin.inverse_bind_matrices.map_or(0, |matrices| document.count(matrices)), 64)?;
            budget.reserve(skin.joints.len() as u64, size_of::<Joint>() as u64)?;
        }
    }
    Ok(())
}

fn reserve_mesh(document: &Document<'_>, mesh: &json::Mesh, morph_bytes: u64) -> Result<Instance> {
    let mut instance = Instance::default();
    for group in group_by_vertices(document, mesh) {
        let first = &mesh.primitives[group[0]];
        let draco = Draco::of(document, first);
        let declared = attribute(first, Semantic::Positions).map_or(0, |positions| document.count(positions));
        let vertices = draco.as_ref().map_or(declared, |draco| draco.max_vertices);
        draco.map(|draco| draco.reserve(document)).transpose()?;
        document.budget.reserve(1, morph_bytes)?;
        instance.joints.push(reserve_vertices(document, first, vertices)?);
        for primitive in group.iter().map(|&number| &mesh.primitives[number]) {
            let corners = primitive.indices.map_or(declared, |indices| document.count(indices));
            let is_list = primitive.mode == Checked::Valid(Mode::Triangles);
            document.budget.reserve(corners, if is_list { 4 } else { 16 })?;
            let triangles = if is_list { corners / 3 } else { corners.saturating_sub(2) };
            instance.triangles = instance.triangles.saturating_add(triangles);
        }
    }
    Ok(instance)
}

/// Returns the most joints that the vertices can use.
fn reserve_vertices(document: &Document<'_>, primitive: &Primitive, vertices: u64) -> Result<u64> {
    let budget = document.budget;
    budget.reserve(vertices, VECTOR_BYTES)?;
    let mut joints = 0u64;
    for (semantic, &accessor) in &primitive.attributes {
        let count = document.count(accessor).max(vertices);
        budget.reserve(count, VECTOR_BYTES)?;
        if matches!(semantic, Checked::Valid(Semantic::Joints(_))) {
            budget.reserve(count, 2 * VECTOR_BYTES)?;
            joints = joints.saturating_add(4 * count);
        }
    }
    for target in primitive.targets.iter().flatten() {
        let count = |accessor: Option<_>| accessor.map_or(0, |accessor| document.count(accessor));
        // A target with no positions gets zeros.
        budget.reserve(count(target.positions).max(vertices) + count(target.normals) + count(target.tangents), 12)?;
    }
    Ok(joints.max(1))
}

fn reserve_clip(
    document: &Document<'_>,
    hierarchy: &Hierarchy,
    animation: &json::Animation,
    morph_bytes: &[u64],
) -> Result<()> {
    let budget = document.budget;
    let mut bones = 0;
    for channel in &animation.channels {
        let node = channel.target.node.value();
        let (Some(sampler), Some(&bone)) = (animation.samplers.get(channel.sampler.value()), hierarchy.bones.get(node))
        else {
            continue;
        };
        let keys = document.count(sampler.input);
        budget.reserve(keys, 4)?;
        budget.reserve(document.count(sampler.output), VECTOR_BYTES)?;
        if channel.target.path != Checked::Valid(Property::MorphTargetWeights) {
            bones = bones.max(bone.map_or(0, |bone| bone.index() as u64 + 1));
        } else if let Some(mesh) = document.root.nodes[node].mesh.filter(|mesh| mesh.value() < morph_bytes.len()) {
            // Each morph gets a track of its own, with a copy of the times.
            budget.reserve(1, morph_bytes[mesh.value()])?;
            budget.reserve(keys, 4 * document.morph_names[mesh.value()].len() as u64)?;
        }
    }
    budget.reserve(bones, size_of::<[Option<Track>; 3]>() as u64)
}
