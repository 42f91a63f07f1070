//! The impostors of a look's parts as one list of billboards, and how far that strays from the character as it moves.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use glam::Affine3A;

use crate::{
    asset::{Bounds, Clip, ClipData, Skeleton, Skin, SkinData, Watch, largest_scale},
    bake::{BakedClip, Billboard, Impostor, ImpostorShape, bent_poses},
    crowd::matrix_rows,
    gpu::{Block, Heap},
    renderer::records::{self, BILLBOARD_BLENDED, BILLBOARD_CUTOUT},
};

/// The most that a key can number in a crowd of up to two million. The smallest are left out.
pub(crate) const MAX_BILLBOARDS: usize = 1 << 10;
/// The poses of a clip in which bending is measured.
const BENDING_SAMPLES: usize = 24;
/// A pose from the host is taken to bend the part as much as turning every bone by this angle does.
const TYPICAL_BEND: f32 = 0.6;

pub(crate) struct StoredImpostor {
    shape: Arc<ImpostorShape>,
    records: Vec<records::Billboard>,
    pub(super) blocks: Vec<Block>,
}

impl StoredImpostor {
    pub(super) fn store(heap: &mut Heap, impostor: &Impostor) -> Self {
        let mut blocks = Vec::new();
        let records =
            impostor.shape.billboards.iter().zip(&impostor.depth_maps).map(|(billboard, maps)| records::Billboard {
                center: billboard.center.into(),
                bone: billboard.bone as u32,
                half_size: billboard.half_size.into(),
                texels: heap.store_in(&mut blocks, &maps.texels),
                surfels: heap.store_in(&mut blocks, &maps.surfels),
                resolution: billboard.resolution as u32,
                ..Default::default()
            });
        Self { records: records.collect(), shape: impostor.shape.clone(), blocks }
    }
}

/// One part of a look.
#[derive(Clone)]
pub(super) struct ShownPart {
    pub skin: Skin,
    pub impostor: Arc<StoredImpostor>,
    pub hidden_zones: u8,
    pub flags: u32,
}

type ShownPartKey = (usize, u8, u32);

impl ShownPart {
    /// The impostor's address stays its own for as long as the impostor set holds it.
    fn key(&self) -> ShownPartKey {
        (Arc::as_ptr(&self.impostor).addr(), self.hidden_zones, self.flags)
    }
}

/// How far an impostor set's billboards are from where its parts would be, in model units.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ImpostorError {
    /// Because they are rigid.
    pub bending: f32,
    /// Because they take the nearest baked pose.
    pub stepping: f32,
}

impl ImpostorError {
    pub fn max(self, other: Self) -> Self {
        Self { bending: self.bending.max(other.bending), stepping: self.stepping.max(other.stepping) }
    }
}

/// The billboards of one set of parts. Looks that differ only in colours share it.
pub(super) struct ImpostorSet {
    pub billboards: u32,
    pub billboard_count: u32,
    pub rest: u32,
    /// At rest, in model units.
    pub error: f32,
    parts: Vec<ShownPart>,
    skeleton: Skeleton,
    /// With `None` for poses from the host.
    errors: Mutex<HashMap<Option<Watch<ClipData>>, ImpostorError>>,
    blocks: Vec<Block>,
}

type PartInClip = (Watch<SkinData>, u32, Option<Watch<ClipData>>);

#[derive(Default)]
pub(super) struct ImpostorSets {
    shared: HashMap<(Skeleton, Vec<ShownPartKey>), Arc<ImpostorSet>>,
    errors: HashMap<PartInClip, ImpostorError>,
}

impl ImpostorSets {
    pub fn get(&mut self, skeleton: &Skeleton, parts: Vec<ShownPart>, records: &mut Heap) -> Arc<ImpostorSet> {
        let key = (skeleton.clone(), parts.iter().map(ShownPart::key).collect());
        self.shared.entry(key).or_insert_with(|| Arc::new(ImpostorSet::store(skeleton, parts, records))).clone()
    }

    /// In a clip, or with `None` in a pose that is not known in advance.
    pub fn error(&mut self, impostor_set: &ImpostorSet, clip: Option<(&Clip, &BakedClip)>) -> ImpostorError {
        let (mut known, watch) =
            (impostor_set.errors.lock().unwrap_or_else(PoisonError::into_inner), clip.map(|(clip, _)| clip.0.watch()));
        if let Some(error) = known.get(&watch) {
            return *error;
        }
        let of_part = |part: &ShownPart| {
            // Parts that share a skin have texels of their own.
            let key = (part.skin.0.watch(), part.impostor.records.first().map_or(0, |one| one.texels), watch.clone());
            *self.errors.entry(key).or_insert_with(|| match clip {
                Some((_, baked)) => error_in_clip(part, baked),
                None => error_when_bent(part, &impostor_set.skeleton),
            })
        };
        let error = impostor_set.parts.iter().map(of_part).fold(ImpostorError::default(), ImpostorError::max);
        known.retain(|clip, _| clip.as_ref().is_none_or(Watch::is_alive));
        known.insert(watch, error);
        error
    }

    pub fn sweep(&mut self, records: &mut Heap) {
        self.shared
            .extract_if(|_, impostor_set| Arc::strong_count(impostor_set) == 1)
            .for_each(|(_, one)| records.free_all(&one.blocks));
        self.errors.retain(|(skin, _, clip), _| skin.is_alive() && clip.as_ref().is_none_or(Watch::is_alive));
    }
}

impl ImpostorSet {
    fn store(skeleton: &Skeleton, parts: Vec<ShownPart>, records: &mut Heap) -> Self {
        let (rest, mut billboards, mut error) = (skeleton.rest_matrices(), Vec::new(), 0.0f32);
        for (index, part) in parts.iter().enumerate() {
            let StoredImpostor { shape: impostor, records, .. } = &*part.impostor;
            error = error.max(impostor.error);
            for (billboard, record) in impostor.billboards.iter().zip(records) {
                if part.hidden_zones >> billboard.zone & 1 == 0 {
                    let radius = billboard.radius * largest_scale(&rest[billboard.bone].matrix3);
                    // A map holds only the nearest layer, which is wrong where that one can be seen through.
                    let share = [(BILLBOARD_BLENDED, 1.0), (BILLBOARD_CUTOUT, 0.5)]
                        .into_iter()
                        .find(|(flag, _)| part.flags & flag != 0);
                    error = error.max(share.map_or(0.0, |(_, share)| share * radius));
                    billboards.push((radius, records::Billboard { flags: part.flags, part: index as u32, ..*record }));
                }
            }
        }
        // In this order, characters that are dressed differently still do about the same work at each step.
        billboards.sort_by(|a, b| b.0.total_cmp(&a.0));
        error = error.max(billboards.get(MAX_BILLBOARDS).map_or(0.0, |(radius, _)| 2.0 * radius));
        let billboards: Vec<_> = billboards.into_iter().take(MAX_BILLBOARDS).map(|(_, record)| record).collect();
        let span = billboards.iter().map(|billboard| billboard.bone as usize + 1).max().unwrap_or(0);
        let mut blocks = Vec::new();
        Self {
            billboards: records.store_in(&mut blocks, &billboards),
            billboard_count: billboards.len() as u32,
            rest: records.store_in(&mut blocks, &rest[..span].iter().map(matrix_rows).collect::<Vec<_>>()),
            error,
            parts,
            skeleton: skeleton.clone(),
            errors: Mutex::default(),
            blocks,
        }
    }
}

fn error_in_clip(part: &ShownPart, baked: &BakedClip) -> ImpostorError {
    let impostor = &part.impostor.shape;
    let sampled = baked.poses().step_by(baked.poses().len().div_ceil(BENDING_SAMPLES));
    let step = |(before, after): (&[Affine3A], &[Affine3A])| {
        let moved = |billboard: &Billboard| {
            let (from, to) = (before[billboard.bone], after[billboard.bone]);
            let change =
                Affine3A { matrix3: to.matrix3 - from.matrix3, translation: to.translation - from.translation };
            let bounds =
                Bounds { min: billboard.center - billboard.half_size, max: billboard.center + billboard.half_size };
            super::tight_bounds::farthest(bounds.transformed(&change))
        };
        impostor.billboards.iter().map(moved).fold(0.0, f32::max)
    };
    let longest_step = baked.poses().zip(baked.poses().skip(1)).map(step).fold(0.0, f32::max);
    ImpostorError {
        bending: sampled.map(|pose| impostor.bending(&part.skin, pose)).fold(0.0, f32::max),
        stepping: if baked.is_dense { longest_step / 2.0 } else { f32::INFINITY },
    }
}

fn error_when_bent(part: &ShownPart, skeleton: &Skeleton) -> ImpostorError {
    // Each way about an axis bends about as much.
    let poses = bent_poses(skeleton, TYPICAL_BEND);
    let bending = poses.iter().step_by(2).map(|pose| part.impostor.shape.bending(&part.skin, pose));
    ImpostorError { bending: bending.fold(0.0, f32::max), stepping: f32::INFINITY }
}
