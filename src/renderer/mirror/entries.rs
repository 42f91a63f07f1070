//! A character's playbacks as the shaders read them, and the bounds that they keep it in.

use std::sync::Arc;

use super::{
    Mirror,
    dress::Dress,
    extent::Extent,
    impostors::Stray,
    reach::{self, Limit},
};
use crate::{
    animation::{Entry, Pose, Repeat, Source},
    gpu::{Block, GRANULE},
    renderer::records::{self, NOWHERE, flag},
};

fn pose_of(entry: &Entry) -> Option<&Arc<Pose>> {
    if let Source::Pose(pose) = &entry.playback.source { Some(pose) } else { None }
}

fn pose_granules(pose: &Arc<Pose>) -> usize {
    (pose.locals.len() * size_of::<records::Local>()).div_ceil(GRANULE)
}

/// The entry, if it alone decides the pose.
fn sole(entries: &[Entry]) -> Option<&Source> {
    let [Entry { playback, .. }] = entries else { return None };
    let is_whole = playback.weight == 1.0 && playback.fade_seconds == 0.0 && playback.repeat != Repeat::Once;
    (is_whole && playback.mask.is_none() && !playback.is_additive).then_some(&playback.source)
}

impl Mirror {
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
                    | flag(playback.is_additive, records::ENTRY_ADDITIVE)
                    | flag(matches!(playback.source, Source::Pose(_)), records::ENTRY_POSE),
            };
            self.records.write(block.start + (index * ENTRY_GRANULES) as u32, &[record]);
        }
    }

    fn store_pose(&mut self, pose: &Arc<Pose>, next: &mut u32) -> u32 {
        self.locals.clear();
        self.locals.extend(pose.locals.iter().map(|&local| records::Local::from(local)));
        self.records.write(*next, &self.locals);
        std::mem::replace(next, *next + pose_granules(pose) as u32)
    }

    /// Holds the character for as long as its entries stay as they are. Also returns how far morphs and sway move it.
    pub(super) fn extent(&mut self, dress: &Dress, entries: &[Entry]) -> (Extent, f32) {
        let wardrobe = &*dress.wardrobe;
        let mut extent = match sole(entries) {
            _ if entries.is_empty() => wardrobe.at_rest,
            Some(Source::Clip(clip)) => self.wardrobes.extent(wardrobe, clip),
            Some(Source::Pose(pose)) => {
                let bones = pose.model_matrices();
                wardrobe
                    .pieces
                    .iter()
                    .map(|piece| Extent::of_pose(&piece.skin, &bones))
                    .fold(Extent::EMPTY, Extent::union)
            }
            _ => {
                let limits = self.limits(dress, entries);
                let reach = reach::extent(&wardrobe.links, &limits);
                Extent { mirrors: reach.mirrors || wardrobe.at_rest.mirrors, ..reach }
            }
        };
        let mut morphing = 0.0;
        if extent.morph_reach > 0.0 {
            let mut weight = wardrobe.largest_default_weight;
            for Entry { playback, .. } in entries {
                let own =
                    playback.clips().map(|(clip, _)| self.assets.clip(clip).largest_morph_weight).fold(0.0, f32::max);
                weight = if playback.is_additive { weight + 2.0 * own } else { weight.max(own) };
            }
            let weight = dress.look.0.morphs.iter().map(|(_, set)| set.abs()).fold(weight, f32::max);
            morphing = extent.morph_reach * weight;
        }
        let moving = morphing + dress.sway * (extent.bounds.max.y + morphing).max(0.0);
        extent.bounds = extent.bounds.padded(moving + dress.fur_length);
        (extent, moving)
    }

    /// How far the character's impostors stray: in its own pose, then in the nearest baked one.
    pub(super) fn impostor_errors(&mut self, dress: &Dress, entries: &[Entry], unfollowed: f32) -> [f32; 2] {
        let (figure, mut stray) = (&*dress.figure, Stray::default());
        for Entry { playback, .. } in entries {
            for (clip, _) in playback.clips() {
                stray = stray.max(self.figures.stray(figure, Some((clip, &self.assets.clip(clip).baked))));
            }
            if matches!(playback.source, Source::Pose(_)) {
                stray = stray.max(self.figures.stray(figure, None));
            }
        }
        let own = figure.error.max(stray.bending).max(unfollowed);
        let is_baked = entries.is_empty() || matches!(sole(entries), Some(Source::Clip(_)));
        // Texels alone move a point by up to half of one.
        [own, if is_baked { own.max(figure.error / 2.0 + stray.stepping) } else { f32::INFINITY }]
    }

    fn limits(&mut self, dress: &Dress, entries: &[Entry]) -> Vec<Limit> {
        let links = &dress.wardrobe.links;
        let mut limits: Vec<_> = links.iter().map(|link| link.rest).collect();
        for Entry { playback, .. } in entries {
            let mut include = |of_bone: &dyn Fn(usize) -> Limit| {
                for (limit, link) in limits.iter_mut().zip(links) {
                    let own = of_bone(link.bone);
                    *limit = if playback.is_additive { limit.added(own, link.rest) } else { limit.blended(own) };
                }
            };
            for (clip, _) in playback.clips() {
                let stored = self.assets.clip(clip);
                include(&|bone| stored.limits[bone]);
            }
            if let Source::Pose(pose) = &playback.source {
                include(&|bone| Limit::of_pose(pose.locals[bone], pose.skeleton.list()[bone].rest));
            }
        }
        limits
    }
}
