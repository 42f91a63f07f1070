//! Turns each primitive of each mesh node into a part.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
};

use glam::{Affine3A, Mat4, Vec3};
use gltf_json::{
    self as json, Accessor, Index,
    mesh::{Mode, Primitive, Semantic},
    validation::Checked,
};

use super::{
    accessor::Accessors,
    document::{Document, attribute, lookup},
    draco::Draco,
    material_json::{self, VertexUse},
    materials::Materials,
    messages::label,
    nodes::Hierarchy,
    untyped::items,
    vrm::Expressions,
    weights::{self, WeightSet},
};
use crate::{
    Error, Result,
    asset::{BoneId, Color, Material, Mesh, MeshBuilder, Morph, Part, Shared, Skin, UvSet, part::SkinData},
    error::ensure,
};

/// The primitives of a glTF mesh that read the same vertices, as the surfaces of one mesh.
struct Pool {
    mesh: Mesh,
    primitives: Vec<usize>,
}

/// The bones and inverse bind matrices of each skin that has been read.
type Skins = HashMap<usize, Vec<(BoneId, Affine3A)>>;

pub(super) fn read_parts(
    document: &Document<'_>,
    hierarchy: &Hierarchy,
    materials: &Materials,
    expressions: &Expressions,
) -> Result<Vec<Part>> {
    let variant_names = items(&document.extension("KHR_materials_variants")["variants"]).iter().enumerate();
    let variant_names: Arc<[Arc<str>]> = variant_names
        .map(|(index, one)| one["name"].as_str().map_or_else(|| format!("variant{index}").into(), Into::into))
        .collect();
    let variants_of = |primitive: &Primitive| -> Arc<[(Arc<str>, Material)]> {
        let named =
            |(variant, material)| Some((Arc::clone(variant_names.get(variant)?), materials[&Some(material)].clone()));
        material_json::variants(primitive).filter_map(named).collect()
    };
    let mut variants = HashMap::new();
    let mut pools_by_mesh: HashMap<usize, Vec<Pool>> = HashMap::new();
    let (mut skins, mut parts) = (Skins::new(), Vec::new());
    let parts_in_file = hierarchy.mesh_nodes.iter().map(|&(_, mesh)| document.root.meshes[mesh].primitives.len()).sum();
    for &(index, mesh_index) in &hierarchy.mesh_nodes {
        let (node, mesh) = (&document.root.nodes[index], &document.root.meshes[mesh_index]);
        let in_node = |error: Error| error.within(label("node", index, &node.name));
        let pools = match pools_by_mesh.entry(mesh_index) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(read_pools(document, mesh_index, expressions)?),
        };
        let name = node.name.clone().or_else(|| mesh.name.clone()).unwrap_or_else(|| format!("node{index}"));
        let mut own = Vec::new();
        for pool in pools.iter() {
            let skin = bind(document, hierarchy, &mut skins, index, mesh, &pool.mesh).map_err(in_node)?;
            let skin = Skin(Shared::new(SkinData { parts_in_file, ..skin }));
            for (surface, &primitive) in pool.primitives.iter().enumerate() {
                let material = &materials[&mesh.primitives[primitive].material];
                let mut part = Part::new(&name, &skin, surface, material);
                let shared =
                    variants.entry((mesh_index, primitive)).or_insert_with(|| variants_of(&mesh.primitives[primitive]));
                let data = part.0.make_mut();
                (data.variants, data.variant_names) = (shared.clone(), variant_names.clone());
                data.is_hidden = hierarchy.is_hidden[index];
                own.push((primitive, part));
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
    skins: &mut Skins,
    index: usize,
    source: &json::Mesh,
    mesh: &Mesh,
) -> Result<SkinData> {
    let node = &document.root.nodes[index];
    let mut skin = match node.skin {
        Some(skin) if mesh.0.has_weights => {
            let joints = match skins.entry(skin.value()) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(
                    read_joints(document, hierarchy, skin)
                        .map_err(|error| error.within(format_args!("skin {skin}")))?,
                ),
            };
            SkinData::skinned(&hierarchy.skeleton, mesh, joints)?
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
    Ok(skin)
}

pub(super) fn read_joints(
    document: &Document<'_>,
    hierarchy: &Hierarchy,
    skin: Index<json::Skin>,
) -> Result<Vec<(BoneId, Affine3A)>> {
    let skin = lookup(&document.root.skins, skin, "skin")?;
    let count = skin.joints.len();
    let matrices = match skin.inverse_bind_matrices {
        Some(accessor) => Accessors::new(document).floats::<16>(accessor)?,
        None => vec![Mat4::IDENTITY.to_cols_array(); count],
    };
    ensure!(matrices.len() >= count, "inverse bind matrices", "there are {} for {count} joints", matrices.len());
    let bones = skin.joints.iter().filter_map(|joint| hierarchy.bones[joint.value()]);
    Ok(bones.zip(matrices.iter().map(|matrix| Affine3A::from_mat4(Mat4::from_cols_array(matrix)))).collect())
}

/// The numbers of the primitives that have triangles, with those that read the same vertices together.
pub(super) fn group_by_vertices(document: &Document<'_>, mesh: &json::Mesh) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut group_of = HashMap::new();
    for (number, primitive) in mesh.primitives.iter().enumerate() {
        let is_thin =
            matches!(primitive.mode, Checked::Valid(Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip));
        if is_thin || attribute(primitive, Semantic::Positions).is_none() {
            continue;
        }
        let attributes: Vec<_> = primitive.attributes.iter().collect();
        let targets: Vec<_> = primitive
            .targets
            .iter()
            .flatten()
            .map(|target| [target.positions, target.normals, target.tangents])
            .collect();
        let own_stream = Draco::of(document, primitive).map(|_| number);
        let group = *group_of
            .entry((attributes, targets, own_stream, VertexUse::of(primitive, &document.materials)))
            .or_insert_with(|| {
                groups.push(Vec::new());
                groups.len() - 1
            });
        groups[group].push(number);
    }
    groups
}

fn read_pools(document: &Document<'_>, index: usize, expressions: &Expressions) -> Result<Vec<Pool>> {
    let mesh = &document.root.meshes[index];
    let mut pools = Vec::new();
    let mut is_read = vec![false; mesh.primitives.len()];
    for group in group_by_vertices(document, mesh) {
        if let Some(pool) = read_pool(document, index, &group, expressions)? {
            pool.primitives.iter().for_each(|&number| is_read[number] = true);
            pools.push(pool);
        }
    }
    for number in (0..is_read.len()).filter(|&number| !is_read[number]) {
        let mesh = label("mesh", index, &mesh.name);
        document.warn(format!("{mesh}, primitive {number} has no triangles and is skipped"));
    }
    Ok(pools)
}

fn read_pool(
    document: &Document<'_>,
    index: usize,
    group: &[usize],
    expressions: &Expressions,
) -> Result<Option<Pool>> {
    let mesh = &document.root.meshes[index];
    let within = |number: usize| {
        move |error: Error| error.within(format_args!("{}, primitive {number}", label("mesh", index, &mesh.name)))
    };
    let (first, in_first) = (&mesh.primitives[group[0]], within(group[0]));
    let (mut accessors, mut unpacked_triangles) = (Accessors::new(document), None);
    if let Some(draco) = Draco::of(document, first) {
        let decoded = draco.decode(document).map_err(in_first)?;
        (accessors.unpacked, unpacked_triangles) = (decoded.attributes, Some(decoded.triangles));
    }
    let positions = vectors::<Vec3, 3>(&accessors, attribute(first, Semantic::Positions), "POSITION");
    let positions = positions.map_err(in_first)?.unwrap_or_default();
    let (mut primitives, mut surfaces) = (Vec::new(), Vec::new());
    for &number in group {
        let read = || read_triangles(&accessors, &mesh.primitives[number], positions.len()).map_err(within(number));
        let triangles = unpacked_triangles.take().map_or_else(read, Ok)?;
        if !triangles.is_empty() {
            primitives.push(number);
            surfaces.push(triangles);
        }
    }
    if surfaces.is_empty() {
        return Ok(None);
    }
    let vertices = positions.len();
    let mut morphs = read_morphs(&accessors, first, vertices, &document.morph_names[index]).map_err(in_first)?;
    morphs.extend(expressions.morphs(index, &morphs, vertices, document.budget).map_err(in_first)?);
    let mut weight_sets = read_weights(&accessors, first).map_err(in_first)?;
    for repair in weights::repair(&mut weight_sets, &surfaces, vertices) {
        document.warn(format!("{}, primitive {}: {repair}", label("mesh", index, &mesh.name), group[0]));
    }
    let builder =
        read_vertices(&accessors, first, positions, VertexUse::of(first, &document.materials)).map_err(in_first)?;
    let builder = weight_sets.into_iter().fold(builder, |builder, (joints, weights)| builder.weights(joints, weights));
    let mesh = morphs.into_iter().fold(builder, MeshBuilder::morph).surfaces(surfaces).build().map_err(in_first)?;
    Ok(Some(Pool { mesh, primitives }))
}

fn read_triangles(accessors: &Accessors<'_>, primitive: &Primitive, vertices: usize) -> Result<Vec<u32>> {
    let corners: Vec<u32> = match primitive.indices {
        Some(indices) => accessors.integers::<1>(indices).map_err(|error| error.within("indices"))?.into_flattened(),
        None => (0..vertices as u32).collect(),
    };
    let runs = corners.windows(3);
    Ok(match primitive.mode {
        Checked::Valid(Mode::Triangles) => corners,
        Checked::Valid(Mode::TriangleStrip) => {
            runs.enumerate().flat_map(|(n, run)| [run[0], run[1 + n % 2], run[2 - n % 2]]).collect()
        }
        Checked::Valid(Mode::TriangleFan) => runs.flat_map(|run| [run[1], run[2], corners[0]]).collect(),
        _ => return Err(Error::invalid("mode", "it is not one that glTF defines")),
    })
}

fn vectors<V: From<[f32; N]>, const N: usize>(
    accessors: &Accessors<'_>,
    accessor: Option<Index<Accessor>>,
    name: &str,
) -> Result<Option<Vec<V>>> {
    let read = |accessor| accessors.floats::<N>(accessor).map_err(|error| error.within(name));
    Ok(accessor.map(read).transpose()?.map(|values| values.into_iter().map(V::from).collect()))
}

fn read_vertices(
    accessors: &Accessors<'_>,
    primitive: &Primitive,
    positions: Vec<Vec3>,
    used: VertexUse,
) -> Result<MeshBuilder> {
    let find = |semantic| attribute(primitive, semantic);

    let mut builder = Mesh::builder(positions);
    if let Some(normals) = vectors::<_, 3>(accessors, find(Semantic::Normals), "NORMAL")? {
        builder = builder.normals(normals);
        if let Some(tangents) = vectors::<_, 4>(accessors, find(Semantic::Tangents), "TANGENT")? {
            builder = builder.tangents(tangents);
        }
    }
    for (set, number) in [UvSet::First, UvSet::Second].into_iter().zip(used.uv_numbers) {
        if let Some(uvs) = vectors::<_, 2>(accessors, find(Semantic::TexCoords(number)), "TEXCOORD")? {
            builder = builder.uvs(set, uvs);
        }
    }
    if let Some(accessor) = find(Semantic::Colors(0)).filter(|_| used.has_colors) {
        builder = builder.colors(read_colors(accessors, accessor).map_err(|error| error.within("COLOR_0"))?);
    }
    Ok(builder)
}

fn read_weights(accessors: &Accessors<'_>, primitive: &Primitive) -> Result<Vec<WeightSet>> {
    let (find, mut sets) = (|semantic| attribute(primitive, semantic), Vec::new());
    for (set, joints) in (0..).map_while(|set| Some((set, find(Semantic::Joints(set))?))) {
        let name = format!("JOINTS_{set}");
        let joints = accessors.integers::<4>(joints).map_err(|error| error.within(&name))?;
        ensure!(joints.as_flattened().iter().all(|&joint| joint <= 0xffff), &name, "a joint number is over 65,535");
        let weights = vectors::<_, 4>(accessors, find(Semantic::Weights(set)), &format!("WEIGHTS_{set}"))?;
        let weights = weights.ok_or_else(|| Error::invalid(&name, format_args!("there is no WEIGHTS_{set} for it")))?;
        sets.push((joints.iter().map(|four| four.map(|joint| joint as u16)).collect(), weights));
    }
    Ok(sets)
}

fn read_morphs(
    accessors: &Accessors<'_>,
    primitive: &Primitive,
    vertices: usize,
    names: &[String],
) -> Result<Vec<Morph>> {
    let read = |(number, target): (usize, &json::mesh::MorphTarget)| {
        let offsets = |accessor| vectors::<Vec3, 3>(accessors, accessor, &format!("morph target {number}"));
        let positions = offsets(target.positions)?.unwrap_or_else(|| vec![Vec3::ZERO; vertices]);
        Ok(Morph {
            normals: offsets(target.normals)?,
            tangents: offsets(target.tangents)?,
            ..Morph::new(&names[number], positions)
        })
    };
    primitive.targets.iter().flatten().enumerate().map(read).collect()
}

fn read_colors(accessors: &Accessors<'_>, accessor: Index<Accessor>) -> Result<Vec<Color>> {
    Ok(if accessors.is_vec3(accessor) {
        accessors.floats(accessor)?.into_iter().map(|[r, g, b]| Color::linear(r, g, b)).collect()
    } else {
        accessors.floats(accessor)?.into_iter().map(|[r, g, b, a]| Color::linear(r, g, b).with_alpha(a)).collect()
    })
}
