//! Turns each primitive of each mesh node into a part.

use std::collections::{HashMap, hash_map::Entry};

use glam::{Affine3A, Mat4, Vec3};
use gltf::json::{
    self, Accessor, Index,
    mesh::{Mode, Primitive, Semantic},
    validation::Checked,
};

use super::{
    document::{Document, label, lookup},
    materials::Materials,
    nodes::Hierarchy,
};
use crate::{
    Error, Result,
    asset::{BoneId, Color, Mesh, MeshBuilder, Morph, Part, Shared, Skin, UvSet, part::SkinData},
    error::ensure,
};

/// The primitives of a glTF mesh that read the same vertices, as the surfaces of one mesh.
struct Pool {
    mesh: Mesh,
    primitives: Vec<usize>,
}

pub(super) fn read_parts(document: &Document<'_>, hierarchy: &Hierarchy) -> Result<Vec<Part>> {
    let mut materials = Materials::new(document);
    let mut pools_by_mesh: HashMap<usize, Vec<Pool>> = HashMap::new();
    let mut parts = Vec::new();
    for &index in &hierarchy.mesh_nodes {
        let node = &document.root.nodes[index];
        let Some(mesh_index) = node.mesh else { continue };
        let in_node = |error: Error| error.within(label("node", index, &node.name));
        let mesh = lookup(&document.root.meshes, mesh_index, "mesh").map_err(in_node)?;
        let pools = match pools_by_mesh.entry(mesh_index.value()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(read_pools(document, mesh_index.value())?),
        };
        let name = node.name.clone().or(mesh.name.clone()).unwrap_or_else(|| format!("node{index}"));
        let mut own = Vec::new();
        for pool in pools.iter() {
            let skin = bind(document, hierarchy, index, mesh, &pool.mesh).map_err(in_node)?;
            for (surface, &primitive) in pool.primitives.iter().enumerate() {
                let material = materials.get(mesh.primitives[primitive].material)?;
                own.push((primitive, Part::new(&name, &skin, surface, &material)));
            }
        }
        own.sort_by_key(|(primitive, _)| *primitive);
        parts.extend(own.into_iter().map(|(_, part)| part));
    }
    Ok(parts)
}

fn bind(
    document: &Document<'_>,
    hierarchy: &Hierarchy,
    index: usize,
    source: &json::Mesh,
    mesh: &Mesh,
) -> Result<Skin> {
    let node = &document.root.nodes[index];
    let mut skin = match node.skin {
        Some(skin) if mesh.0.has_weights => {
            let joints =
                read_joints(document, hierarchy, skin).map_err(|error| error.within(format_args!("skin {skin}")))?;
            SkinData::skinned(&hierarchy.skeleton, mesh, &joints)?
        }
        _ => {
            let (bone, bone_from_mesh) = hierarchy.anchor(&document.root.nodes, index)?;
            SkinData::rigid(&hierarchy.skeleton, mesh, bone, bone_from_mesh)?
        }
    };
    let defaults = node.weights.as_ref().or(source.weights.as_ref());
    for (weight, &default) in skin.default_morph_weights.iter_mut().zip(defaults.into_iter().flatten()) {
        ensure!(default.is_finite(), "morph weights", "{default} is not finite");
        *weight = default;
    }
    skin.node = Some(index);
    Ok(Skin(Shared::new(skin)))
}

fn read_joints(
    document: &Document<'_>,
    hierarchy: &Hierarchy,
    skin: Index<json::Skin>,
) -> Result<Vec<(BoneId, Affine3A)>> {
    let skin = lookup(&document.root.skins, skin, "skin")?;
    let count = skin.joints.len();
    let matrices = match skin.inverse_bind_matrices {
        Some(accessor) => document.floats::<16>(accessor)?,
        None => vec![Mat4::IDENTITY.to_cols_array(); count],
    };
    ensure!(matrices.len() >= count, "inverse bind matrices", "there are {} for {count} joints", matrices.len());
    let bones = skin.joints.iter().filter_map(|joint| hierarchy.bones[joint.value()]);
    Ok(bones.zip(matrices.iter().map(|matrix| Affine3A::from_mat4(Mat4::from_cols_array(matrix)))).collect())
}

fn read_pools(document: &Document<'_>, index: usize) -> Result<Vec<Pool>> {
    let mesh = &document.root.meshes[index];
    let element = |primitive: usize| format!("{}, primitive {primitive}", label("mesh", index, &mesh.name));
    let mut groups: Vec<(Vec<usize>, Vec<Vec<u32>>)> = Vec::new();
    let mut group_of = HashMap::new();
    for (number, primitive) in mesh.primitives.iter().enumerate() {
        let triangles = read_triangles(document, primitive).map_err(|error| error.within(element(number)))?;
        if triangles.is_empty() {
            document.warn(format!("{} has no triangles and is skipped", element(number)));
            continue;
        }
        let attributes: Vec<_> = primitive.attributes.iter().map(|(name, accessor)| (name, accessor.value())).collect();
        let targets: Vec<_> = (primitive.targets.iter().flatten())
            .map(|target| [target.positions, target.normals, target.tangents].map(|one| one.map(|one| one.value())))
            .collect();
        let group = *group_of.entry((attributes, targets)).or_insert_with(|| {
            groups.push(Default::default());
            groups.len() - 1
        });
        groups[group].0.push(number);
        groups[group].1.push(triangles);
    }
    let build = |(primitives, surfaces): (Vec<usize>, _)| {
        let first = primitives[0];
        let vertices = read_vertices(document, index, &mesh.primitives[first]);
        let mesh = vertices.and_then(|builder| builder.surfaces(surfaces).build());
        Ok(Pool { mesh: mesh.map_err(|error| error.within(element(first)))?, primitives })
    };
    groups.into_iter().map(build).collect()
}

fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

/// Empty for points, lines and primitives without positions.
fn read_triangles(document: &Document<'_>, primitive: &Primitive) -> Result<Vec<u32>> {
    let Some(positions) = attribute(primitive, Semantic::Positions) else { return Ok(Vec::new()) };
    let corners: Vec<u32> = match primitive.indices {
        Some(indices) => document.integers::<1>(indices).map_err(|error| error.within("indices"))?.into_flattened(),
        None => (0..document.floats::<3>(positions).map_err(|error| error.within("POSITION"))?.len() as u32).collect(),
    };
    let runs = corners.windows(3).enumerate();
    Ok(match primitive.mode {
        Checked::Valid(Mode::Triangles) => corners,
        Checked::Valid(Mode::TriangleStrip) => {
            runs.flat_map(|(n, run)| [run[0], run[1 + n % 2], run[2 - n % 2]]).collect()
        }
        Checked::Valid(Mode::TriangleFan) => runs.flat_map(|(_, run)| [run[1], run[2], corners[0]]).collect(),
        Checked::Valid(_) => Vec::new(),
        Checked::Invalid => return Err(Error::invalid("mode", "it is not one that glTF defines")),
    })
}

fn read_vertices(document: &Document<'_>, mesh_index: usize, primitive: &Primitive) -> Result<MeshBuilder> {
    fn vectors<V: From<[f32; N]>, const N: usize>(
        document: &Document<'_>,
        accessor: Option<Index<Accessor>>,
        name: &str,
    ) -> Result<Option<Vec<V>>> {
        let read = |accessor| document.floats::<N>(accessor).map_err(|error| error.within(name));
        Ok(accessor.map(read).transpose()?.map(|values| values.into_iter().map(V::from).collect()))
    }
    let find = |semantic| attribute(primitive, semantic);

    let positions: Vec<Vec3> = vectors::<_, 3>(document, find(Semantic::Positions), "POSITION")?.unwrap_or_default();
    let count = positions.len();
    let mut builder = Mesh::builder(positions);
    if let Some(normals) = vectors::<_, 3>(document, find(Semantic::Normals), "NORMAL")? {
        builder = builder.normals(normals);
        if let Some(tangents) = vectors::<_, 4>(document, find(Semantic::Tangents), "TANGENT")? {
            builder = builder.tangents(tangents);
        }
    }
    for set in [UvSet::First, UvSet::Second] {
        if let Some(uvs) = vectors::<_, 2>(document, find(Semantic::TexCoords(set as u32)), "TEXCOORD")? {
            builder = builder.uvs(set, uvs);
        }
    }
    if let Some(accessor) = find(Semantic::Colors(0)) {
        builder = builder.colors(read_colors(document, accessor).map_err(|error| error.within("COLOR_0"))?);
    }
    for (set, joints) in (0..).map_while(|set| Some((set, find(Semantic::Joints(set))?))) {
        let name = format!("JOINTS_{set}");
        let joints = document.integers::<4>(joints).map_err(|error| error.within(&name))?;
        ensure!(joints.as_flattened().iter().all(|&joint| joint <= 0xffff), &name, "a joint number is over 65,535");
        let weights = vectors::<_, 4>(document, find(Semantic::Weights(set)), &format!("WEIGHTS_{set}"))?;
        let weights = weights.ok_or_else(|| Error::invalid(&name, format_args!("there is no WEIGHTS_{set} for it")))?;
        builder = builder.weights(joints.iter().map(|four| four.map(|joint| joint as u16)).collect(), weights);
    }
    for (number, target) in primitive.targets.iter().flatten().enumerate() {
        let offsets = |accessor| vectors::<Vec3, 3>(document, accessor, &format!("morph target {number}"));
        builder = builder.morph(Morph {
            name: morph_name(document, mesh_index, number),
            positions: offsets(target.positions)?.unwrap_or_else(|| vec![Vec3::ZERO; count]),
            normals: offsets(target.normals)?,
            tangents: offsets(target.tangents)?,
        });
    }
    Ok(builder)
}

fn read_colors(document: &Document<'_>, accessor: Index<Accessor>) -> Result<Vec<Color>> {
    Ok(if document.is_vec3(accessor) {
        document.floats(accessor)?.into_iter().map(|[r, g, b]| Color::linear(r, g, b)).collect()
    } else {
        document.floats(accessor)?.into_iter().map(|[r, g, b, a]| Color::linear(r, g, b).with_alpha(a)).collect()
    })
}

/// Exporters put `targetNames` in the extras of the mesh, or of its first primitive.
pub(super) fn morph_name(document: &Document<'_>, mesh: usize, morph: usize) -> String {
    let mesh = &document.raw_meshes[mesh];
    let name =
        [mesh, &mesh["primitives"][0]].into_iter().find_map(|owner| owner["extras"]["targetNames"][morph].as_str());
    name.map_or_else(|| format!("morph{morph}"), Into::into)
}
