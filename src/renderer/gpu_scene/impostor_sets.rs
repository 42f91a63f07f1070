//! The impostors of a look's parts as one list of billboards, and how far that strays from the character as it moves.

use std::{
    cell::OnceCell,
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use glam::{Affine3A, Vec3};

use super::{
    exposure,
    shown_parts::{ShownBillboard, ShownPart, ShownPartKey},
    tight_bounds::farthest,
};
use crate::{
    asset::{Bounds, Clip, ClipData, Skeleton, SkinData, Watch, largest_scale},
    bake::{Billboard, MorphFit, bent_poses, packing_error, poses_at_steps},
    crowd::matrix_rows,
    gpu::{Block, Heap},
    renderer::records::{self, NONE, STAND_INS, UNBOUNDED},
};

/// The most that a key can number in a crowd of up to two million. The smallest are left out.
pub(crate) const MAX_BILLBOARDS: usize = 1 << 10;
/// The poses of a clip in which bending is measured.
const BENDING_SAMPLES: usize = 24;
/// A pose from the host is taken to bend the part as much as turning every bone by this angle does.
const TYPICAL_BEND: f32 = 0.6;

/// How far an impostor set's billboards are from where its parts would be, in model units.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ImpostorError {
    /// Because they are rigid, and take no morph from a clip.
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
    /// Its fields of a look's record.
    pub record: records::Look,
    /// At rest, in model units.
    pub error: f32,
    /// For each part whose billboards are all enclosed by others, the width of the gaps that may have been missed.
    pub enclosed: Vec<Option<f32>>,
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

    /// In a clip with its [baked steps](super::clips::StoredClip::baked_steps), or with `None` in a pose that is not known in advance.
    pub fn error(&mut self, impostor_set: &ImpostorSet, clip: Option<(&Clip, Option<u32>)>) -> ImpostorError {
        let (mut known, watch) =
            (impostor_set.errors.lock().unwrap_or_else(PoisonError::into_inner), clip.map(|(clip, _)| clip.0.watch()));
        if let Some(error) = known.get(&watch) {
            return *error;
        }
        let poses = OnceCell::new();
        let of_part = |part: &ShownPart| {
            // Parts that share a skin have texels of their own.
            let key = (part.skin.0.watch(), part.impostor.identity(), watch.clone());
            *self.errors.entry(key).or_insert_with(|| match clip {
                Some((clip, steps)) => {
                    let poses: &Vec<_> =
                        poses.get_or_init(|| poses_at_steps(clip, steps.unwrap_or(BENDING_SAMPLES as u32)).collect());
                    let error = error_in_clip(part, clip, poses);
                    if steps.is_some() { error } else { ImpostorError { stepping: f32::INFINITY, ..error } }
                }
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
        let rest = skeleton.rest_matrices();
        let all: Vec<_> = parts.iter().enumerate().flat_map(|(number, part)| part.billboards(number)).collect();
        let is_enclosed: Vec<_> =
            all.iter().map(|one| all.len() <= MAX_BILLBOARDS && exposure::is_enclosed(one, &all, skeleton)).collect();
        let (mut seen, mut enclosed) = (Vec::new(), vec![None; parts.len()]);
        let widest_spacing = all.iter().map(|one| one.outline.spacing).fold(0.0, f32::max);
        for (one, is_enclosed) in all.into_iter().zip(is_enclosed) {
            if is_enclosed {
                enclosed[one.record.part as usize] = Some(widest_spacing / 2.0);
            } else {
                seen.push(one);
            }
        }
        seen.iter().for_each(|one| enclosed[one.record.part as usize] = None);
        // In this order, characters that are dressed differently still do about the same work at each step.
        seen.sort_by(|a, b| b.radius.total_cmp(&a.radius));
        let most = MAX_BILLBOARDS - STAND_INS as usize;
        let error = seen.iter().map(|one| one.error).fold(seen.get(most).map_or(0.0, |one| 2.0 * one.radius), f32::max);
        seen.truncate(most);

        let center =
            |one: &ShownBillboard<'_>| rest[one.record.bone as usize].transform_point3(one.record.center.into());
        let bounds = Bounds::of(
            seen.iter().flat_map(|one| [-1.0, 1.0].map(|side| center(one) + Vec3::splat(side * one.radius))),
        );
        let radius = bounds.size().max_element() / 2.0;
        let stand_ins = exposure::stand_ins(&seen, radius);
        let billboards: Vec<_> =
            stand_ins.unwrap_or([Default::default(); _]).into_iter().chain(seen.iter().map(|one| one.record)).collect();
        let (bones, mut blocks) = (carrying_bones(skeleton, &seen), Vec::new());
        let span = bones.last().map_or(0, |last| last.bone as usize + 1);
        let record = records::Look {
            billboards: records.store_in(&mut blocks, &billboards),
            billboard_count: billboards.len() as u32,
            rest: records.store_in(&mut blocks, &rest[..span].iter().map(matrix_rows).collect::<Vec<_>>()),
            billboard_bones: records.store_in(&mut blocks, &bones),
            billboard_bone_count: bones.len() as u32,
            stand_in_error: stand_ins.map_or(UNBOUNDED, |_| radius),
            ..Default::default()
        };
        Self { record, error, enclosed, parts, skeleton: skeleton.clone(), errors: Mutex::default(), blocks }
    }
}

/// With their ancestors, parents first.
fn carrying_bones(skeleton: &Skeleton, billboards: &[ShownBillboard<'_>]) -> Vec<records::Local> {
    let is_needed = skeleton.with_ancestors(billboards.iter().map(|one| one.record.bone as usize));
    let needed = skeleton.list().iter().zip(0..).zip(is_needed).filter(|(_, is_needed)| *is_needed);
    needed
        .map(|((bone, index), _)| {
            let parent = bone.parent.map_or(NONE, |parent| parent.index() as u32);
            records::Local { bone: index, parent, ..bone.rest.into() }
        })
        .collect()
}

/// How far the morphs that a clip drives take the part from its billboards.
fn morphing(ShownPart { skin, impostor, .. }: &ShownPart, clip: &Clip) -> f32 {
    let change = |(morph, default): (usize, &f32)| {
        clip.morph_track(skin, morph).map_or(0.0, |at| clip.0.morphs[at].track.largest().x + default.abs())
    };
    let changes: Vec<f32> = skin.default_morph_weights.iter().enumerate().map(change).collect();
    let of_billboard = |(billboard, fits): (&Billboard, &Vec<MorphFit>)| {
        let moved = fits.iter().map(|fit| fit.reach * changes[fit.morph]).fold(0.0, f32::hypot);
        moved * largest_scale(&skin.skeleton.rest_matrices()[billboard.bone].matrix3)
    };
    impostor.shape.billboards.iter().zip(&impostor.shape.morphs).map(of_billboard).fold(0.0, f32::max)
}

fn error_in_clip(part: &ShownPart, clip: &Clip, poses: &[Vec<Affine3A>]) -> ImpostorError {
    let impostor = &part.impostor.shape;
    let sampled = poses.iter().step_by(poses.len().div_ceil(BENDING_SAMPLES));
    let step = |pair: &[Vec<Affine3A>]| {
        let moved = |billboard: &Billboard| {
            let (from, to) = (pair[0][billboard.bone], pair[1][billboard.bone]);
            let change =
                Affine3A { matrix3: to.matrix3 - from.matrix3, translation: to.translation - from.translation };
            let bounds =
                Bounds { min: billboard.center - billboard.half_size, max: billboard.center + billboard.half_size };
            (farthest(bounds.transformed(&change)) / 2.0).hypot(packing_error(&to, farthest(bounds)))
        };
        impostor.billboards.iter().map(moved).fold(0.0, f32::max)
    };
    ImpostorError {
        bending: sampled.map(|pose| impostor.bending(&part.skin, pose)).fold(morphing(part, clip), f32::max),
        stepping: poses.windows(2).map(step).fold(0.0, f32::max),
    }
}

fn error_when_bent(part: &ShownPart, skeleton: &Skeleton) -> ImpostorError {
    // Each way about an axis bends about as much.
    let poses = bent_poses(skeleton, TYPICAL_BEND);
    let bending = poses.iter().step_by(2).map(|pose| part.impostor.shape.bending(&part.skin, pose));
    ImpostorError { bending: bending.fold(0.0, f32::max), stepping: 0.0 }
}
