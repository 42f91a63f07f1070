use std::collections::BTreeMap;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::{skeleton::bone_at, table::at};
use crate::{
    Result,
    asset::{
        Color, Joint, Lists, Mesh, MeshBuilder, MorphOffset, MorphTarget, Prebaked, Shared, Skeleton, Skin, SkinData,
    },
    binary::{Array, Digest},
    error::ensure,
};

/// Encoded outputs of the baker, by the keys of their jobs.
pub(super) type Outputs = BTreeMap<Digest, Array<u8>>;

pub(super) fn prebaked(outputs: Outputs) -> Prebaked {
    Prebaked::new(outputs.into_iter().map(|(key, bytes)| (key, bytes.0)).collect())
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredMesh {
    positions: Array<Vec3>,
    normals: Option<Array<Vec3>>,
    tangents: Option<Array<Vec4>>,
    uvs: [Option<Array<Vec2>>; 2],
    colors: Option<Array<[f32; 4]>>,
    weight_sets: Vec<WeightSet>,
    surfaces: Vec<Array<u32>>,
    /// Each name, and whether the morph is binary.
    morphs: Vec<(String, bool)>,
    morph_offsets: Lists<MorphOffset>,
    outputs: Outputs,
}

#[derive(Serialize, Deserialize)]
struct WeightSet {
    joints: Array<[u16; 4]>,
    weights: Array<[f32; 4]>,
}

impl StoredMesh {
    pub fn of(Mesh(mesh): &Mesh, outputs: Outputs) -> Self {
        let influences = || (0..mesh.positions.len()).map(|vertex| mesh.influences(vertex));
        let most = influences().map(<[_]>::len).max().filter(|_| mesh.has_weights).unwrap_or(0);
        let weight_set = |first: usize| {
            let four = influences().map(|all| [0, 1, 2, 3].map(|place| all.get(first + place).copied()));
            let (joints, weights) = four
                .map(|four| {
                    let joints = four.map(|one| one.map_or(0, |one| mesh.joints[usize::from(one.joint)].number));
                    (joints, four.map(|one| one.map_or(0.0, |one| one.weight)))
                })
                .unzip();
            WeightSet { joints: Array(joints), weights: Array(weights) }
        };
        Self {
            positions: Array(mesh.positions.clone()),
            normals: mesh.normals.clone().map(Array),
            tangents: mesh.tangents.clone().map(Array),
            uvs: mesh.uvs.clone().map(|set| set.map(Array)),
            colors: mesh.colors.as_ref().map(|all| Array(all.iter().map(|color| color.to_linear()).collect())),
            weight_sets: (0..most).step_by(4).map(weight_set).collect(),
            surfaces: mesh.surfaces.iter().cloned().map(Array).collect(),
            morphs: mesh.morphs.iter().map(|morph| (morph.name.clone(), morph.is_binary)).collect(),
            morph_offsets: mesh.morph_offsets.clone(),
            outputs,
        }
    }

    pub fn restore(self) -> Result<Mesh> {
        let builder = MeshBuilder {
            positions: self.positions.0,
            normals: self.normals.map(|all| all.0),
            tangents: self.tangents.map(|all| all.0),
            uvs: self.uvs.map(|set| set.map(|all| all.0)),
            colors: self.colors.map(|all| all.0.into_iter().map(Color::from_linear).collect()),
            weight_sets: self.weight_sets.into_iter().map(|set| (set.joints.0, set.weights.0)).collect(),
            morphs: Vec::new(),
            surfaces: self.surfaces.into_iter().map(|indices| indices.0).collect(),
        };
        let morphs = self.morphs.into_iter().map(|(name, is_binary)| MorphTarget { name, is_binary }).collect();
        builder.build_stored(morphs, self.morph_offsets, prebaked(self.outputs))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredSkin {
    mesh: usize,
    /// For each joint that the mesh uses, its bone and its `bone_from_mesh`.
    joints: Vec<(usize, Affine3A)>,
    is_rigid: bool,
    is_attached: bool,
    default_morph_weights: Array<f32>,
    node: Option<usize>,
    parts_in_file: usize,
}

impl StoredSkin {
    pub fn of(skin: &Skin, mesh: usize) -> Self {
        Self {
            mesh,
            joints: skin.joints.iter().map(|joint| (joint.bone.index(), joint.bone_from_mesh)).collect(),
            is_rigid: skin.is_rigid,
            is_attached: skin.is_attached,
            default_morph_weights: Array(skin.default_morph_weights.clone()),
            node: skin.node,
            parts_in_file: skin.parts_in_file,
        }
    }

    pub fn restore(self, skeleton: &Skeleton, meshes: &[Mesh], parts: usize) -> Result<Skin> {
        let Self { is_attached, node, default_morph_weights: Array(default_morph_weights), .. } = self;
        let mesh = at(meshes, self.mesh, "mesh")?;
        ensure!(self.joints.len() == mesh.0.joints.len(), "joints", "they are not those that the mesh uses");
        let fits = default_morph_weights.len() == mesh.0.morphs.len();
        ensure!(fits && default_morph_weights.iter().all(|one| one.is_finite()), "morph weights", "they do not fit");
        let joint = |(bone, bone_from_mesh)| Ok(Joint { bone: bone_at(skeleton, bone)?, bone_from_mesh });
        let skin =
            SkinData::new(skeleton, mesh, self.joints.into_iter().map(joint).collect::<Result<_>>()?, self.is_rigid)?;
        let parts_in_file = self.parts_in_file.max(parts).max(1);
        Ok(Skin(Shared::new(SkinData { is_attached, default_morph_weights, node, parts_in_file, ..skin })))
    }
}
