//! How far each level of a character's meshes strays, in the poses and morphs that it has.

use std::{collections::HashMap, sync::Arc};

use glam::{Affine3A, Quat, Vec3};

use super::{
    Mirror,
    assets::Assets,
    dress::Dress,
    wardrobe::{Piece, Wardrobe},
};
use crate::{
    animation::{Entry, Pose, Source},
    asset::{Clip, ClipData, Skeleton, Skin, SkinData, Watch},
    detail::{ByLevel, Geometry, MAX_LEVELS, Probes},
    gpu::{Block, GRANULE, Heap},
    renderer::records::UNSET_WEIGHT,
};

/// Probes are chosen where turning every bone by this angle does the most.
const TRIAL_BEND: f32 = 0.6;
/// A pose from the host, such as a ragdoll's, is taken to bend a mesh as much as turning every bone this far does.
const HOST_BEND: f32 = 1.2;
const POSES_PER_SECOND: f32 = 15.0;
const MOST_POSES: usize = 256;
/// A look's morph weights are rounded up to steps this fine, so that many looks share a table.
const WEIGHT_STEPS: f32 = 4.0;

// The shaders step from one piece's errors to the next by granules.
const _: () = assert!(size_of::<ByLevel>() == GRANULE);

/// One [`ByLevel`] for each piece of a wardrobe.
pub(super) struct LevelErrors {
    pub block: Block,
    /// Its pointer is part of the key.
    _wardrobe: Arc<Wardrobe>,
}

/// A clip, or `None` for poses from the host.
type Motion = Option<Watch<ClipData>>;
/// For each morph of a wardrobe, in steps, if the look sets any. `None` leaves one to the clips.
pub(super) type SetWeights = Option<Arc<[Option<u16>]>>;

/// What one motion does to one piece.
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

pub(super) fn build_probes(skin: &Skin, geometry: &Geometry) -> Probes {
    let bends = skin.joints.len() > 1 && geometry.levels.len() > 1;
    Probes::build(skin, geometry, &if bends { bent_poses(&skin.skeleton, TRIAL_BEND) } else { Vec::new() })
}

pub(super) fn set_weights(weights: &[f32]) -> SetWeights {
    let steps = |&weight: &f32| (weight != UNSET_WEIGHT).then(|| (weight.abs() * WEIGHT_STEPS).ceil() as u16);
    (!weights.is_empty()).then(|| weights.iter().map(steps).collect())
}

/// With every bone turned each way about each of its axes.
fn bent_poses(skeleton: &Skeleton, angle: f32) -> Vec<Vec<Affine3A>> {
    let bent = |axis: Vec3| {
        let mut pose = Pose::rest(skeleton);
        pose.locals.iter_mut().for_each(|local| local.rotation *= Quat::from_axis_angle(axis, angle));
        pose.model_matrices()
    };
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(bent).collect()
}

impl Mirror {
    pub(super) fn level_errors(&mut self, dress: &Dress, entries: &[Entry]) -> Arc<LevelErrors> {
        let clips = || entries.iter().flat_map(|entry| entry.playback.clips()).map(|(clip, _)| Some(clip));
        let has_pose = entries.iter().any(|entry| matches!(entry.playback.source, Source::Pose(_)));
        let motions = || clips().chain(has_pose.then_some(None));
        let watches = motions().map(|clip| clip.map(|clip| clip.0.watch())).collect();
        let LevelTables { shared, strains } = &mut self.level_tables;
        let table = shared.entry((dress.wardrobe.pointer, watches, dress.set_weights.clone())).or_insert_with(|| {
            let mut set_weights = dress.set_weights.iter().flat_map(|all| all.iter());
            let of_piece = |piece: &Piece| {
                let mut total = Strain::at_rest(piece);
                for clip in motions() {
                    let key = (piece.skin.0.watch(), piece.geometry.number, clip.map(|clip| clip.0.watch()));
                    total.include(strains.entry(key).or_insert_with(|| Strain::of(piece, clip, &mut self.assets)));
                }
                for (weight, set) in total.morph_weights.iter_mut().zip(&mut set_weights) {
                    *weight = set.map_or(*weight, |steps| f32::from(steps) / WEIGHT_STEPS);
                }
                total.errors(piece)
            };
            let errors: Vec<ByLevel> = dress.wardrobe.pieces.iter().map(of_piece).collect();
            Arc::new(LevelErrors { block: self.records.store(&errors), _wardrobe: dress.wardrobe.clone() })
        });
        table.clone()
    }
}

impl LevelTables {
    pub fn sweep(&mut self, records: &mut Heap) {
        self.shared.extract_if(|_, table| Arc::strong_count(table) == 1).for_each(|(_, one)| records.free(one.block));
        self.strains.retain(|(skin, _, clip), _| skin.is_alive() && clip.as_ref().is_none_or(Watch::is_alive));
    }
}

impl Strain {
    /// The rest pose need not be the one that the mesh was bound in.
    fn at_rest(Piece { skin, probes, .. }: &Piece) -> Self {
        Self {
            bending: probes.bending(skin, std::iter::once(skin.skeleton.rest_matrices())),
            morph_weights: skin.default_morph_weights.iter().map(|weight| weight.abs()).collect(),
        }
    }

    fn of(Piece { skin, probes, .. }: &Piece, clip: Option<&Clip>, assets: &mut Assets) -> Self {
        let Some(clip) = clip else {
            let poses = bent_poses(&skin.skeleton, HOST_BEND);
            return Self { bending: probes.bending(skin, poses.iter().map(Vec::as_slice)), morph_weights: Vec::new() };
        };
        let poses = assets.clip(clip).baked.poses();
        let wanted = ((clip.duration() * POSES_PER_SECOND) as usize).clamp(8, MOST_POSES);
        let sampled = poses.clone().step_by(poses.len().div_ceil(wanted)).chain(poses.last());
        let largest = |morph| clip.morph_track(skin, morph).map_or(0.0, |at| clip.0.morphs[at].track.largest().x);
        Self {
            bending: probes.bending(skin, sampled),
            morph_weights: (0..probes.morph_errors.len()).map(largest).collect(),
        }
    }

    fn include(&mut self, other: &Self) {
        let bending = self.bending.iter_mut().zip(&other.bending);
        bending
            .chain(self.morph_weights.iter_mut().zip(&other.morph_weights))
            .for_each(|(own, new)| *own = own.max(*new));
    }

    /// They never fall from one level to the next. The causes are about independent, so they add as squares.
    fn errors(&self, Piece { skin, geometry, probes, .. }: &Piece) -> ByLevel {
        let (mut errors, scale) = ([f32::MAX; MAX_LEVELS], skin.rest_scale());
        let mut finer = 0.0f32;
        for (index, (level, error)) in geometry.source.levels.iter().zip(&mut errors).enumerate() {
            let morphs = probes.morph_errors.iter().zip(&self.morph_weights).map(|(own, weight)| own[index] * weight);
            finer = finer.max(morphs.fold((level.error * scale).hypot(self.bending[index]), f32::hypot));
            *error = finer;
        }
        errors
    }
}
