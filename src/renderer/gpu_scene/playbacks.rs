//! A character's playbacks as the shaders read them.

use super::{modifiers::StoredModifiers, stores::Stores};
use crate::{
    animation::{Entry, Pose, Repeat, Source},
    gpu::{Block, GRANULE},
    renderer::records::{self, ENTRY_GRANULES, MODIFIERS_GRANULES, NOWHERE, OPERATION_GRANULES, flag},
};

fn pose_of(entry: &Entry) -> Option<&Pose> {
    if let Source::Pose(pose) = &entry.playback.source { Some(pose) } else { None }
}

fn pose_granules(pose: &Pose) -> usize {
    (pose.locals.len() * size_of::<records::Local>()).div_ceil(GRANULE)
}

impl Stores {
    /// Writes the entries into `block`, then the modifiers, and then any poses from the host and third clips.
    pub(super) fn store_entries(&mut self, block: &mut Block, entries: &[Entry], modifiers: Option<&StoredModifiers>) {
        let poses = entries.iter().filter_map(pose_of);
        let extras =
            poses.map(pose_granules).sum::<usize>() + entries.iter().filter_map(|one| one.playback.third()).count();
        let of_entries = entries.len() as u32 * ENTRY_GRANULES;
        let of_modifiers =
            modifiers.map_or(0, |all| MODIFIERS_GRANULES + all.record.operation_count * OPERATION_GRANULES);
        self.records.resize(block, ((of_entries + of_modifiers) as usize + extras) * GRANULE);
        if let Some(StoredModifiers { record, operations, .. }) = modifiers {
            self.records.write(block.start + of_entries, std::slice::from_ref(record));
            self.records.write(block.start + of_entries + MODIFIERS_GRANULES, operations);
        }
        let mut next_extra = block.start + of_entries + of_modifiers;
        for (index, entry) in entries.iter().enumerate() {
            let Entry { playback, clock, fade_start } = entry;
            let mut clips = playback.clips().map(|(clip, _)| self.assets.clip(clip).pointer);
            let [mut first, mut second, third] = [(); 3].map(|()| clips.next().unwrap_or(NOWHERE));
            drop(clips);
            if let Source::Pose(pose) = &playback.source {
                first = self.store_pose(pose, &mut next_extra);
            }
            if let Some((_, third_share)) = playback.third() {
                self.records.write(next_extra, &[records::LaterClips { second, third, third_share }]);
                (second, next_extra) = (next_extra, next_extra + 1);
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
                    | flag(third != NOWHERE, records::ENTRY_HAS_THIRD)
                    | flag(playback.is_additive, records::ENTRY_ADDITIVE)
                    | flag(matches!(playback.source, Source::Pose(_)), records::ENTRY_POSE),
            };
            self.records.write(block.start + index as u32 * ENTRY_GRANULES, &[record]);
        }
    }

    fn store_pose(&mut self, pose: &Pose, next: &mut u32) -> u32 {
        self.records.write_each(*next, pose.locals.iter().map(|&local| records::Local::from(local)));
        std::mem::replace(next, *next + pose_granules(pose) as u32)
    }
}
