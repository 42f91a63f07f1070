//! A clip's keys and baked poses in the heap.

use glam::Vec4;

use super::loose_bounds::Limit;
use crate::{
    asset::{Clip, Track},
    bake::{BakedClip, Ready},
    crowd::matrix_rows,
    gpu::{Block, Heap},
    renderer::records,
};

pub(super) struct StoredClip {
    pub pointer: u32,
    /// For each bone.
    pub limits: Vec<Limit>,
    pub largest_morph_weight: f32,
    pub baked: Ready<BakedClip>,
    pub blocks: Vec<Block>,
}

pub(super) fn store_clip(heap: &mut Heap, clip: &Clip, baked: Ready<BakedClip>) -> StoredClip {
    let (mut tracks, mut times, mut values) = (Vec::new(), Vec::<f32>::new(), Vec::<Vec4>::new());
    let mut add = |track: Option<&Track>, rest: Vec4| {
        let mut record = records::Track { constant: rest.into(), ..Default::default() };
        match track {
            Some(track) if track.times.len() > 1 => {
                record.key_count = track.times.len() as u32;
                record.interpolation = track.interpolation as u32;
                (record.first_time, record.first_value) = (times.len() as u32, values.len() as u32);
                times.extend(&track.times);
                values.extend(&track.values);
            }
            Some(track) => record.constant = track.value_at(0.0, false).into(),
            None => {}
        }
        tracks.push(record);
    };
    let bones = clip.skeleton().list();
    for (index, bone) in bones.iter().enumerate() {
        let rest = [bone.rest.translation.extend(0.0), bone.rest.rotation.into(), bone.rest.scale.extend(0.0)];
        clip.0.tracks(index).iter().zip(rest).for_each(|(track, rest)| add(track.as_ref(), rest));
    }
    clip.0.morphs.iter().for_each(|morph| add(Some(&morph.track), Vec4::ZERO));
    let names: Vec<_> = clip.0.morphs.iter().map(|morph| records::MorphName::new(&morph.name, morph.owner)).collect();

    let locals: Vec<_> = baked.locals.iter().filter(|_| baked.is_dense).map(records::BakedLocal::from).collect();
    let mut blocks = Vec::new();
    let record = records::Clip {
        duration: clip.duration(),
        tracks: heap.store_in(&mut blocks, &tracks),
        times: heap.store_in(&mut blocks, &times),
        values: heap.store_in(&mut blocks, &values),
        morph_names: heap.store_in(&mut blocks, &names),
        first_morph_track: 3 * bones.len() as u32,
        morph_count: names.len() as u32,
        baked: heap.store_in(&mut blocks, &baked.matrices.iter().map(matrix_rows).collect::<Vec<_>>()),
        baked_steps: baked.poses().len() as u32 - 1,
        bone_count: bones.len() as u32,
        baked_locals: heap.store_in(&mut blocks, &locals),
        unused: 0,
    };
    StoredClip {
        pointer: heap.store_in(&mut blocks, &[record]),
        limits: (0..bones.len()).map(|bone| Limit::of_tracks(clip.0.tracks(bone), bones[bone].rest)).collect(),
        largest_morph_weight: clip.0.morphs.iter().map(|morph| morph.track.largest().x).fold(0.0, f32::max),
        baked,
        blocks,
    }
}
