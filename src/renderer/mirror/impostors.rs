//! The impostors of a look's parts as one list of shards, and how far that strays from the character as it moves.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use glam::{Affine3A, Quat, Vec3};

use super::baked::BakedClip;
use crate::{
    animation::Pose,
    asset::{Bounds, Clip, ClipData, Skeleton, Skin, SkinData, Watch, largest_scale},
    crowd::matrix_rows,
    detail::Impostor,
    gpu::{Block, Heap},
    renderer::records::{self, SHARD_BLENDED, SHARD_CUTOUT},
};

/// The most that a key can number in a crowd of up to two million. The smallest are left out.
pub(crate) const MAX_SHARDS: usize = 1 << 10;
/// The poses of a clip in which bending is measured.
const BENDING_SAMPLES: usize = 24;
/// A pose from the host is taken to bend the part as much as turning every bone by this angle does.
const TYPICAL_BEND: f32 = 0.6;

pub(crate) struct StoredImpostor {
    /// Its texels and surfels have moved to the heap.
    impostor: Impostor,
    records: Vec<records::Shard>,
    pub(super) blocks: Vec<Block>,
}

impl StoredImpostor {
    pub(super) fn store(heap: &mut Heap, mut impostor: Impostor) -> Self {
        let mut blocks = Vec::new();
        let store = |shard: &mut crate::detail::Shard| records::Shard {
            center: shard.center.into(),
            bone: shard.bone as u32,
            half_size: shard.half_size.into(),
            texels: heap.store_in(&mut blocks, &std::mem::take(&mut shard.texels)),
            surfels: heap.store_in(&mut blocks, &std::mem::take(&mut shard.surfels)),
            resolution: shard.resolution as u32,
            ..Default::default()
        };
        Self { records: impostor.shards.iter_mut().map(store).collect(), impostor, blocks }
    }
}

/// One part of a look.
#[derive(Clone)]
pub(super) struct Shown {
    pub skin: Skin,
    pub impostor: Arc<StoredImpostor>,
    pub hidden_zones: u8,
    pub flags: u32,
}

type ShownKey = (usize, u8, u32);

impl Shown {
    /// The impostor's address stays its own for as long as the figure holds it.
    fn key(&self) -> ShownKey {
        (Arc::as_ptr(&self.impostor).addr(), self.hidden_zones, self.flags)
    }
}

/// How far a figure's shards are from where its parts would be, in model units.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stray {
    /// Because they are rigid.
    pub bending: f32,
    /// Because they take the nearest baked pose.
    pub stepping: f32,
}

impl Stray {
    pub fn max(self, other: Self) -> Self {
        Self { bending: self.bending.max(other.bending), stepping: self.stepping.max(other.stepping) }
    }
}

/// The shards of one set of parts. Looks that differ only in colours share it.
pub(super) struct Figure {
    pub shards: u32,
    pub shard_count: u32,
    pub rest: u32,
    /// At rest, in model units.
    pub error: f32,
    parts: Vec<Shown>,
    skeleton: Skeleton,
    /// With `None` for poses from the host.
    strays: Mutex<HashMap<Option<Watch<ClipData>>, Stray>>,
    blocks: Vec<Block>,
}

type PartInClip = (Watch<SkinData>, u32, Option<Watch<ClipData>>);

#[derive(Default)]
pub(super) struct Figures {
    shared: HashMap<(Skeleton, Vec<ShownKey>), Arc<Figure>>,
    strays: HashMap<PartInClip, Stray>,
}

impl Figures {
    pub fn get(&mut self, skeleton: &Skeleton, parts: Vec<Shown>, records: &mut Heap) -> Arc<Figure> {
        let key = (skeleton.clone(), parts.iter().map(Shown::key).collect());
        self.shared.entry(key).or_insert_with(|| Arc::new(Figure::store(skeleton, parts, records))).clone()
    }

    /// In a clip, or with `None` in a pose that is not known in advance.
    pub fn stray(&mut self, figure: &Figure, clip: Option<(&Clip, &BakedClip)>) -> Stray {
        let (mut known, watch) =
            (figure.strays.lock().unwrap_or_else(PoisonError::into_inner), clip.map(|(clip, _)| clip.0.watch()));
        if let Some(stray) = known.get(&watch) {
            return *stray;
        }
        let of_part = |part: &Shown| {
            // Parts that share a skin have texels of their own.
            let key = (part.skin.0.watch(), part.impostor.records.first().map_or(0, |one| one.texels), watch.clone());
            *self.strays.entry(key).or_insert_with(|| match clip {
                Some((_, baked)) => stray_in_clip(part, baked),
                None => stray_when_bent(part, &figure.skeleton),
            })
        };
        let stray = figure.parts.iter().map(of_part).fold(Stray::default(), Stray::max);
        known.retain(|clip, _| clip.as_ref().is_none_or(Watch::is_alive));
        known.insert(watch, stray);
        stray
    }

    pub fn sweep(&mut self, records: &mut Heap) {
        self.shared
            .extract_if(|_, figure| Arc::strong_count(figure) == 1)
            .for_each(|(_, one)| records.free_all(&one.blocks));
        self.strays.retain(|(skin, _, clip), _| skin.is_alive() && clip.as_ref().is_none_or(Watch::is_alive));
    }
}

impl Figure {
    fn store(skeleton: &Skeleton, parts: Vec<Shown>, records: &mut Heap) -> Self {
        let (rest, mut shards, mut error) = (skeleton.rest_matrices(), Vec::new(), 0.0f32);
        for (index, part) in parts.iter().enumerate() {
            let StoredImpostor { impostor, records, .. } = &*part.impostor;
            error = error.max(impostor.error);
            for (shard, record) in impostor.shards.iter().zip(records) {
                if part.hidden_zones >> shard.zone & 1 == 0 {
                    let radius = shard.radius * largest_scale(&rest[shard.bone].matrix3);
                    // A map holds only the nearest layer, which is wrong where that one can be seen through.
                    let share = [(SHARD_BLENDED, 1.0), (SHARD_CUTOUT, 0.5)]
                        .into_iter()
                        .find(|(flag, _)| part.flags & flag != 0);
                    error = error.max(share.map_or(0.0, |(_, share)| share * radius));
                    shards.push((radius, records::Shard { flags: part.flags, part: index as u32, ..*record }));
                }
            }
        }
        // In this order, characters that are dressed differently still do about the same work at each step.
        shards.sort_by(|a, b| b.0.total_cmp(&a.0));
        error = error.max(shards.get(MAX_SHARDS).map_or(0.0, |(radius, _)| 2.0 * radius));
        let shards: Vec<_> = shards.into_iter().take(MAX_SHARDS).map(|(_, record)| record).collect();
        let span = shards.iter().map(|shard| shard.bone as usize + 1).max().unwrap_or(0);
        let mut blocks = Vec::new();
        Self {
            shards: records.store_in(&mut blocks, &shards),
            shard_count: shards.len() as u32,
            rest: records.store_in(&mut blocks, &rest[..span].iter().map(matrix_rows).collect::<Vec<_>>()),
            error,
            parts,
            skeleton: skeleton.clone(),
            strays: Mutex::default(),
            blocks,
        }
    }
}

fn stray_in_clip(part: &Shown, baked: &BakedClip) -> Stray {
    let impostor = &part.impostor.impostor;
    let sampled = baked.poses().step_by(baked.poses().len().div_ceil(BENDING_SAMPLES));
    let step = |(before, after): (&[Affine3A], &[Affine3A])| {
        let moved = |shard: &crate::detail::Shard| {
            let (from, to) = (before[shard.bone], after[shard.bone]);
            let change =
                Affine3A { matrix3: to.matrix3 - from.matrix3, translation: to.translation - from.translation };
            let bounds = Bounds { min: shard.center - shard.half_size, max: shard.center + shard.half_size };
            super::extent::farthest(bounds.transformed(&change))
        };
        impostor.shards.iter().map(moved).fold(0.0, f32::max)
    };
    let longest_step = baked.poses().zip(baked.poses().skip(1)).map(step).fold(0.0, f32::max);
    Stray {
        bending: sampled.map(|pose| impostor.bending(&part.skin, pose)).fold(0.0, f32::max),
        stepping: if baked.is_dense { longest_step / 2.0 } else { f32::INFINITY },
    }
}

fn stray_when_bent(part: &Shown, skeleton: &Skeleton) -> Stray {
    let bent_about = |axis: Vec3| {
        let mut pose = Pose::rest(skeleton);
        pose.locals.iter_mut().for_each(|local| local.rotation *= Quat::from_axis_angle(axis, TYPICAL_BEND));
        part.impostor.impostor.bending(&part.skin, &pose.model_matrices())
    };
    Stray { bending: Vec3::AXES.map(bent_about).into_iter().fold(0.0, f32::max), stepping: f32::INFINITY }
}
