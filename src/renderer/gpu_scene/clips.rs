//! A clip's keys and baked poses in the heap.

use glam::Vec4;

use super::loose_bounds::Limit;
use crate::{
    asset::Clip,
    bake::{BakedClip, Channel},
    gpu::{AssetHeap, Block},
    renderer::records,
};

pub(super) struct StoredClip {
    pub pointer: u32,
    /// For each bone.
    pub limits: Vec<Limit>,
    pub largest_morph_weight: f32,
    /// The steps between its baked poses, if those show all that it does.
    pub baked_steps: Option<u32>,
    pub blocks: Vec<Block>,
}

impl StoredClip {
    pub fn store(heap: &mut AssetHeap, clip: &Clip, BakedClip { keys, far_poses }: &BakedClip) -> Self {
        let (mut tracks, mut times, mut values) = (Vec::new(), Vec::<f32>::new(), Vec::<Vec4>::new());
        for (channel, _) in Channel::all(clip).into_iter().zip(keys.are_exact()).filter(|(_, is_exact)| *is_exact) {
            tracks.push(records::Track {
                key_count: channel.track.map_or(1, |track| track.times.len() as u32),
                interpolation: channel.track.map_or(records::INTERPOLATION_STEP, |track| track.interpolation as u32),
                first_time: times.len() as u32,
                first_value: values.len() as u32,
            });
            times.extend(channel.track.map_or(&[0.0][..], |track| &track.times));
            values.extend(channel.track.map_or(std::slice::from_ref(&channel.first), |track| &track.values));
        }
        let names: Vec<_> =
            clip.0.morphs.iter().map(|morph| records::MorphName::new(&morph.name, morph.owner)).collect();
        let (bones, mut blocks) = (clip.skeleton().list(), Vec::new());
        let record = records::Clip {
            channels: heap.store_in(&mut blocks, &keys.channels),
            keys: heap.store_in(&mut blocks, &keys.keys),
            constant_count: keys.constant_count,
            keys_in_frame: keys.keys_in_frame,
            spans: keys.spans,
            duration: clip.duration(),
            tracks: heap.store_in(&mut blocks, &tracks),
            times: heap.store_in(&mut blocks, &times),
            values: heap.store_in(&mut blocks, &values),
            morph_names: heap.store_in(&mut blocks, &names),
            morph_count: names.len() as u32,
            bone_count: bones.len() as u32,
            baked: heap.store_in(&mut blocks, &far_poses.matrices),
            baked_steps: far_poses.steps,
            unused: [0; 2],
        };
        Self {
            pointer: heap.store_in(&mut blocks, &[record]),
            limits: (0..bones.len()).map(|bone| Limit::of_tracks(clip.0.tracks(bone), bones[bone].rest)).collect(),
            largest_morph_weight: clip.0.morphs.iter().map(|morph| morph.track.largest().x).fold(0.0, f32::max),
            baked_steps: far_poses.is_faithful.then_some(far_poses.steps),
            blocks,
        }
    }
}
