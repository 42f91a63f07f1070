//! What must be posed and skinned for one set of parts. Looks that differ only in colours and materials share it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use super::{geometries::StoredGeometry, loose_bounds::Link, tight_bounds::Extent};
use crate::{
    asset::{Clip, ClipData, Skeleton, Skin, SkinData, Watch},
    bake::{Probes, Ready},
    crowd::matrix_rows,
    gpu::{Block, Heap},
    renderer::records::{self, NONE},
};

#[derive(Clone)]
pub(crate) struct SkinnedMesh {
    pub skin: Skin,
    pub geometry: Arc<StoredGeometry>,
    pub probes: Arc<Ready<Probes>>,
    pub needs_tangents: bool,
    pub has_fur: bool,
    pub keeps_volume: bool,
}

impl SkinnedMesh {
    /// Whether it can leave its joints' boxes.
    pub fn swells(&self) -> bool {
        self.has_fur || self.keeps_volume || !self.skin.mesh.0.morphs.is_empty()
    }
}

pub(crate) struct MeshSet {
    pub pointer: u32,
    pub meshes: Vec<SkinnedMesh>,
    /// The bones that move a mesh, with their ancestors.
    pub(super) links: Vec<Link>,
    pub(super) at_rest: Extent,
    pub(super) largest_default_weight: f32,
    /// How far dual quaternions can take a vertex outside its joints' boxes, in model units.
    pub(super) bulge: f32,
    /// The size of a job's memory, as `layout_of` in `shaders/records/work.glsl` lays it out.
    pub pose_vectors: u64,
    /// One more than the greatest index of its bones.
    pub bone_span: u64,
    extents: Mutex<HashMap<Watch<ClipData>, Extent>>,
    blocks: Vec<Block>,
}

/// A skin, its geometry's number, and whether it has tangents, fur and dual quaternions.
type SkinnedMeshKey = (Skin, u64, [bool; 3]);

#[derive(Default)]
pub(super) struct MeshSets {
    shared: HashMap<Vec<SkinnedMeshKey>, Arc<MeshSet>>,
    extents: HashMap<(Watch<SkinData>, Watch<ClipData>), Extent>,
}

impl MeshSets {
    pub fn get(&mut self, skeleton: &Skeleton, meshes: &[SkinnedMesh], records: &mut Heap) -> Arc<MeshSet> {
        let key = meshes
            .iter()
            .map(|mesh| {
                (mesh.skin.clone(), mesh.geometry.number, [mesh.needs_tangents, mesh.has_fur, mesh.keeps_volume])
            })
            .collect();
        self.shared.entry(key).or_insert_with(|| Arc::new(MeshSet::store(skeleton, meshes, records))).clone()
    }

    pub fn extent(&mut self, mesh_set: &MeshSet, clip: &Clip) -> Extent {
        let mut known = mesh_set.extents.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(extent) = known.get(&clip.0.watch()) {
            return *extent;
        }
        let key = |skin: &Skin| (skin.0.watch(), clip.0.watch());
        let skins = mesh_set.meshes.iter().map(|mesh| &mesh.skin);
        let unmeasured: Vec<_> = skins.clone().filter(|skin| !self.extents.contains_key(&key(skin))).collect();
        if !unmeasured.is_empty() {
            self.extents.extend(unmeasured.iter().map(|skin| key(skin)).zip(Extent::of_clip(&unmeasured, clip)));
        }
        let extent = skins.map(|skin| self.extents[&key(skin)]).fold(Extent::EMPTY, Extent::union);
        known.retain(|clip, _| clip.is_alive());
        known.insert(clip.0.watch(), extent);
        extent
    }

    pub fn sweep(&mut self, records: &mut Heap) {
        self.shared
            .extract_if(|_, mesh_set| Arc::strong_count(mesh_set) == 1)
            .for_each(|(_, one)| records.free_all(&one.blocks));
        self.extents.retain(|(skin, clip), _| skin.is_alive() && clip.is_alive());
    }
}

impl MeshSet {
    /// A bone's place among the links.
    pub(super) fn link_of(&self, bone: usize) -> Option<usize> {
        self.links.binary_search_by_key(&bone, |link| link.bone).ok()
    }

    fn store(skeleton: &Skeleton, meshes: &[SkinnedMesh], records: &mut Heap) -> Self {
        let (mut links, link_of_bone) = needed_bones(skeleton, meshes);
        let (mut joints, mut morphs, mut mesh_records) = (Vec::new(), Vec::new(), Vec::new());
        let mut morph_mask_count = 0;
        for mesh @ SkinnedMesh { skin, geometry, needs_tangents, .. } in meshes {
            mesh_records.push(records::SkinnedMesh {
                geometry: geometry.pointer,
                first_joint: joints.len() as u32,
                first_morph: morphs.len() as u32,
                flags: records::flag(*needs_tangents, records::MESH_TANGENTS)
                    | records::flag(mesh.swells(), records::MESH_SWELLS)
                    | records::flag(mesh.keeps_volume, records::MESH_KEEPS_VOLUME),
                scale: skin.rest_scale(),
                joint_count: skin.joints.len() as u32,
                morph_count: skin.mesh.0.morphs.len() as u32,
                first_morph_mask: morph_mask_count,
            });
            morph_mask_count += (skin.mesh.0.morphs.len() as u32).div_ceil(records::MORPHS_IN_MASK);
            for (index, joint) in skin.joints.iter().enumerate() {
                let link = link_of_bone[joint.bone.index()];
                links[link].carry(skin, index);
                let bounds = skin.mesh.0.joints[index].bounds;
                joints.push(records::Joint {
                    bone_from_mesh: matrix_rows(&joint.bone_from_mesh),
                    center: bounds.center().into(),
                    bone: link as u32,
                    // The margin covers the rounding of weights.
                    half_size: (bounds.size() / 2.0 + bounds.size().length() * 1e-4).into(),
                    unused: 0,
                });
            }
            for (index, (morph, &default_weight)) in
                skin.mesh.0.morphs.iter().zip(&skin.default_morph_weights).enumerate()
            {
                let name = records::MorphName::new(&morph.name, skin.node.map(|node| (node, index)));
                morphs.push(records::MorphName { default_weight, is_binary: morph.is_binary.into(), ..name });
            }
        }
        let bone = |link: &Link| records::Local {
            bone: link.bone as u32,
            parent: link.parent.map_or(NONE, |parent| parent as u32),
            ..skeleton.list()[link.bone].rest.into()
        };
        let bones: Vec<_> = links.iter().map(bone).collect();
        let (mut blocks, bone_span) = (Vec::new(), links.last().map_or(0, |link| link.bone + 1));
        let record = records::MeshSet {
            bones: records.store_in(&mut blocks, &bones),
            bone_count: bones.len() as u32,
            joints: records.store_in(&mut blocks, &joints),
            joint_count: joints.len() as u32,
            meshes: records.store_in(&mut blocks, &mesh_records),
            mesh_count: meshes.len() as u32,
            morphs: records.store_in(&mut blocks, &morphs),
            morph_count: morphs.len() as u32,
            bone_span: bone_span as u32,
            morph_mask_count,
            unused: [0; 2],
        };
        let at_rest = meshes.iter().map(|mesh| Extent::of_pose(&mesh.skin, skeleton.rest_matrices()));
        Self {
            pointer: records.store_in(&mut blocks, &[record]),
            meshes: meshes.to_vec(),
            links,
            at_rest: at_rest.fold(Extent::EMPTY, Extent::union),
            largest_default_weight: morphs.iter().map(|morph| morph.default_weight.abs()).fold(0.0, f32::max),
            pose_vectors: (3 * (bone_span + bones.len() + joints.len())
                + meshes.len().div_ceil(4)
                + morphs.len().div_ceil(4)
                + morph_mask_count.div_ceil(4) as usize) as u64,
            bone_span: bone_span as u64,
            bulge: meshes
                .iter()
                .filter(|mesh| mesh.keeps_volume)
                .map(|mesh| thickest_joint(&mesh.skin))
                .fold(0.0, f32::max),
            extents: Mutex::default(),
            blocks,
        }
    }
}

/// Half the diagonal of the largest of its joints' boxes.
fn thickest_joint(skin: &Skin) -> f32 {
    skin.mesh.0.joints.iter().map(|joint| joint.bounds.size().length() / 2.0).fold(0.0, f32::max) * skin.rest_scale()
}

/// The links, and for each needed bone of the skeleton its place among them.
fn needed_bones(skeleton: &Skeleton, meshes: &[SkinnedMesh]) -> (Vec<Link>, Vec<usize>) {
    let bones = skeleton.list();
    let is_needed =
        skeleton.with_ancestors(meshes.iter().flat_map(|mesh| &mesh.skin.joints).map(|joint| joint.bone.index()));
    let (mut links, mut link_of_bone) = (Vec::new(), vec![0; bones.len()]);
    for (index, bone) in bones.iter().enumerate().filter(|(index, _)| is_needed[*index]) {
        link_of_bone[index] = links.len();
        links.push(Link::new(index, bone.parent.map(|parent| link_of_bone[parent.index()]), bone.rest));
    }
    (links, link_of_bone)
}
