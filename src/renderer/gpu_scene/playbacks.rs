//! A character's playbacks as the shaders read them.

use super::stores::Stores;
use crate::{
    animation::{Entry, Pose, Repeat, Source},
    gpu::{Block, GRANULE},
    renderer::records::{self, NOWHERE, flag},
};

fn pose_of(entry: &Entry) -> Option<&Pose> {
    if let Source::Pose(pose) = &entry.playback.source { Some(pose) } else { None }
}

fn pose_granules(pose: &Pose) -> usize {
    (pose.locals.len() * size_of::<records::Local>()).div_ceil(GRANULE)
}

impl Stores {
    /// Writes the entries into `block`, with any poses from the host after them.
    pub(super) fn store_entries(&mut self, block: &mut Block, entries: &[Entry]) {
        const ENTRY_GRANULES: usize = size_of::<records::Entry>() / GRANULE;
        let poses = entries.iter().filter_map(pose_of);
        let granules = entries.len() * ENTRY_GRANULES + poses.map(pose_granules).sum::<usize>();
        self.records.resize(block, granules * GRANULE);
        let mut next_pose = block.start + (entries.len() * ENTRY_GRANULES) as u32;
        for (index, entry) in entries.iter().enumerate() {
            let Entry { playback, clock, fade_start } = entry;
            let mut clips = playback.clips().map(|(clip, _)| self.assets.clip(clip).pointer);
            let (mut first, second) = (clips.next().unwrap_or(NOWHERE), clips.next().unwrap_or(NOWHERE));
            drop(clips);
            if let Source::Pose(pose) = &playback.source {
                first = self.store_pose(pose, &mut next_pose);
            }
            let record = records::Entry {
                anchor: clock.anchor.words(),
                cycles_at_anchor: clock.cycles_at_anchor.words(),
                cycles_per_second: clock.cycles_per_second.words(),
                fade_start: fade_start.words(),
                fade_seconds: playback.fade_seconds,
                fade_out_rate: entry.fade_out_rate(),
                weight: playback.weight,
                mix: playback.mix,
                first,
                second,
                mask: playback.mask.as_ref().map_or(NOWHERE, |mask| self.assets.mask(mask)),
                flags: flag(
                    index == 0 || entries[index - 1].playback.layer != playback.layer,
                    records::ENTRY_STARTS_LAYER,
                ) | flag(playback.repeat != Repeat::Loop, records::ENTRY_CLAMPS)
                    | flag(playback.repeat == Repeat::Once, records::ENTRY_FADES_OUT)
                    | flag(entry.runs_backward(), records::ENTRY_BACKWARD)
                    | flag(entry.fades_evenly(), records::ENTRY_FADES_EVENLY)
                    | flag(playback.is_additive, records::ENTRY_ADDITIVE)
                    | flag(matches!(playback.source, Source::Pose(_)), records::ENTRY_POSE),
            };
            self.records.write(block.start + (index * ENTRY_GRANULES) as u32, &[record]);
        }
    }

    fn store_pose(&mut self, pose: &Pose, next: &mut u32) -> u32 {
        self.records.write_each(*next, pose.locals.iter().map(|&local| records::Local::from(local)));
        std::mem::replace(next, *next + pose_granules(pose) as u32)
    }
}
