//! How far each level of a character's meshes strays, in the poses and morphs that it has.

use glam::Affine3A;
use std::{cell::OnceCell, collections::HashMap, sync::Arc};

use super::{
    assets::Assets,
    mesh_sets::{MeshSet, SkinnedMesh},
};
use crate::{
    animation::{Entry, Source},
    asset::{Clip, ClipData, Skeleton, SkinData, Watch},
    bake::{ByLevel, MAX_LEVELS, bent_poses, poses_at_steps},
    gpu::{Block, GRANULE, Heap},
    renderer::records::UNSET_WEIGHT,
};

/// A modifier, or a pose from the host such as a ragdoll's, is taken to bend a mesh as much as turning every bone this far does.
const HOST_BEND: f32 = 1.2;
const POSES_PER_SECOND: f32 = 15.0;
const MOST_POSES: u32 = 256;
/// A look's morph weights are rounded up to steps this fine, so that many looks share a table.
const WEIGHT_STEPS: f32 = 4.0;

// The shaders step from one mesh's errors to the next by granules.
const _: () = assert!(size_of::<ByLevel>() == GRANULE);

/// One [`ByLevel`] for each mesh of a mesh set.
pub(super) struct LevelErrors {
    pub block: Block,
    /// Its pointer is part of the key.
    _mesh_set: Arc<MeshSet>,
}

/// A clip, or `None` for poses from the host.
type Motion = Option<Watch<ClipData>>;
/// For each morph of a mesh set, in steps, if the look sets any. `None` leaves one to the clips.
pub(super) type SetWeights = Option<Arc<[Option<u16>]>>;

/// What one motion does to one mesh.
struct Strain {
    bending: ByLevel,
    /// The most that it sets each morph to.
    morph_weights: Vec<f32>,
}

#[derive(Default)]
pub(super) struct LevelTables {
    shared: HashMap<(u32, Vec<Motion>, SetWeights), Arc<LevelErrors>>,
    /// By the skin and the number of its geometry.
    strains: HashMap<(Watch<SkinData>, u64, Motion), Strain>,
}

pub(super) fn set_weights(weights: &[f32]) -> SetWeights {
    let steps = |&weight: &f32| (weight != UNSET_WEIGHT).then(|| (weight.abs() * WEIGHT_STEPS).ceil() as u16);
    (!weights.is_empty()).then(|| weights.iter().map(steps).collect())
}

impl LevelTables {
    /// It also stores the morphs of any mesh that the playbacks are the first to morph.
    pub fn get(
        &mut self,
        mesh_set: &Arc<MeshSet>,
        set_weights: &SetWeights,
        (entries, is_modified): (&[Entry], bool),
        assets: &mut Assets,
        records: &mut Heap,
    ) -> Arc<LevelErrors> {
        let clips = || entries.iter().flat_map(|entry| entry.playback.clips()).map(|(clip, _)| Some(clip));
        let has_pose = is_modified || entries.iter().any(|entry| matches!(entry.playback.source, Source::Pose(_)));
        let motions = || clips().chain(has_pose.then_some(None));
        let watches = motions().map(|clip| clip.map(|clip| clip.0.watch())).collect();
        let LevelTables { shared, strains } = self;
        let table = shared.entry((mesh_set.pointer, watches, set_weights.clone())).or_insert_with(|| {
            let mut set_weights = set_weights.iter().flat_map(|all| all.iter());
            let poses: Vec<OnceCell<_>> = motions().map(|_| OnceCell::new()).collect();
            let of_mesh = |mesh: &SkinnedMesh| {
                let mut total = Strain::at_rest(mesh);
                for (clip, poses) in motions().zip(&poses) {
                    let key = (mesh.skin.0.watch(), mesh.geometry.number, clip.map(|clip| clip.0.watch()));
                    let measure =
                        || Strain::of(mesh, clip, poses.get_or_init(|| typical_poses(&mesh.skin.skeleton, clip)));
                    total.include(strains.entry(key).or_insert_with(measure));
                }
                if total.morph_weights.iter().any(|&weight| weight != 0.0) {
                    mesh.geometry.store_morphs(&mut assets.heap, &mesh.skin.mesh.0);
                }
                for (weight, set) in total.morph_weights.iter_mut().zip(&mut set_weights) {
                    *weight = set.map_or(*weight, |steps| f32::from(steps) / WEIGHT_STEPS);
                }
                total.errors(mesh)
            };
            let errors: Vec<ByLevel> = mesh_set.meshes.iter().map(of_mesh).collect();
            Arc::new(LevelErrors { block: records.store(&errors), _mesh_set: mesh_set.clone() })
        });
        table.clone()
    }

    pub fn sweep(&mut self, records: &mut Heap) {
        self.shared.extract_if(|_, table| Arc::strong_count(table) == 1).for_each(|(_, one)| records.free(one.block));
        self.strains.retain(|(skin, _, clip), _| skin.is_alive() && clip.as_ref().is_none_or(Watch::is_alive));
    }
}

fn typical_poses(skeleton: &Skeleton, clip: Option<&Clip>) -> Vec<Vec<Affine3A>> {
    let Some(clip) = clip else { return bent_poses(skeleton, HOST_BEND) };
    poses_at_steps(clip, ((clip.duration() * POSES_PER_SECOND) as u32).clamp(8, MOST_POSES)).collect()
}

impl Strain {
    /// The rest pose need not be the one that the mesh was bound in.
    fn at_rest(SkinnedMesh { skin, probes, .. }: &SkinnedMesh) -> Self {
        Self {
            bending: probes.bending(skin, std::iter::once(skin.skeleton.rest_matrices())),
            morph_weights: skin.default_morph_weights.iter().map(|weight| weight.abs()).collect(),
        }
    }

    fn of(SkinnedMesh { skin, probes, .. }: &SkinnedMesh, clip: Option<&Clip>, poses: &[Vec<Affine3A>]) -> Self {
        let largest = |morph: usize| Some(clip?.0.morphs[clip?.morph_track(skin, morph)?].track.largest().x);
        Self {
            bending: probes.bending(skin, poses.iter().map(Vec::as_slice)),
            morph_weights: (0..skin.mesh.0.morphs.len()).map(|morph| largest(morph).unwrap_or(0.0)).collect(),
        }
    }

    fn include(&mut self, other: &Self) {
        let bending = self.bending.iter_mut().zip(&other.bending);
        bending
            .chain(self.morph_weights.iter_mut().zip(&other.morph_weights))
            .for_each(|(own, new)| *own = own.max(*new));
    }

    /// They never fall from one level to the next. The causes are about independent, so they add as squares.
    fn errors(&self, SkinnedMesh { skin, geometry, probes, .. }: &SkinnedMesh) -> ByLevel {
        let (mut errors, scale) = ([f32::MAX; MAX_LEVELS], skin.rest_scale());
        let mut finer = 0.0f32;
        for (index, (at_rest, error)) in geometry.errors.iter().zip(&mut errors).enumerate() {
            let morphs = probes.morph_errors.iter().zip(&self.morph_weights).map(|(own, weight)| own[index] * weight);
            finer = finer.max(morphs.fold((at_rest * scale).hypot(self.bending[index]), f32::hypot));
            *error = finer;
        }
        errors
    }
}
