//! A character's stack of playbacks.

use super::{Entry, Fixed, Layer, Playback, Repeat, Source};

/// Bounds the GPU's work when fades are interrupted faster than they finish.
const MAX_ENTRIES_IN_LAYER: usize = 16;

/// Entries sorted by layer, and within a layer from oldest to newest. Each fades in over those before it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Animator {
    pub entries: Vec<Entry>,
}

impl Animator {
    pub fn play(&mut self, playback: Playback, now: Fixed) {
        let range = self.range(playback.layer);
        // Most characters only ever hold one entry.
        self.entries.reserve_exact(1);
        self.entries.insert(range.end, Entry::start(playback, now));
        if range.len() >= MAX_ENTRIES_IN_LAYER {
            // It may be hidden now, but it is what the layer returns to.
            let lasting = (range.start..=range.end).rfind(|&index| self.entries[index].playback.repeat != Repeat::Once);
            let mut uncovered = 1.0;
            let shares = range.rev().map(|index| {
                let share = uncovered * self.entries[index].fade(now);
                uncovered -= share;
                (index, share)
            });
            if let Some((faintest, _)) =
                shares.filter(|share| Some(share.0) != lasting).min_by(|a, b| a.1.total_cmp(&b.1))
            {
                self.entries.remove(faintest);
            }
        }
        self.retire(now);
    }

    /// The entry that a layer is playing or fading to.
    pub fn newest(&self, layer: Layer) -> Option<usize> {
        self.range(layer).last().filter(|&index| !matches!(self.entries[index].playback.source, Source::Nothing))
    }

    /// Whether the passing of time is work for the CPU.
    pub fn needs_tick(&self) -> bool {
        self.has_root_motion() || self.entries.iter().any(|entry| entry.playback.reports_events)
    }

    pub fn range(&self, layer: Layer) -> std::ops::Range<usize> {
        let start = self.entries.partition_point(|entry| entry.playback.layer < layer);
        start..self.entries.partition_point(|entry| entry.playback.layer <= layer)
    }

    /// Drops the entries that can no longer show.
    pub fn retire(&mut self, now: Fixed) {
        let mut covered_layer = None;
        for index in (0..self.entries.len()).rev() {
            let entry = &self.entries[index];
            let is_covered = covered_layer == Some(entry.playback.layer);
            let is_due = Self::deadline(entry).is_some_and(|deadline| deadline <= now);
            let comes_and_goes = entry.playback.repeat == Repeat::Once;
            if is_due && !comes_and_goes {
                covered_layer = Some(entry.playback.layer);
            }
            if is_covered || is_due && (comes_and_goes || matches!(entry.playback.source, Source::Nothing)) {
                self.entries.remove(index);
            } else if is_due {
                // What it faded from is gone, so it must stay whole even if time goes back.
                self.entries[index].playback.fade_seconds = 0.0;
            }
        }
    }

    /// The next time at which [`retire`](Self::retire) may have work.
    pub fn next_deadline(&self, now: Fixed) -> Option<Fixed> {
        self.entries.iter().filter_map(Self::deadline).filter(|deadline| *deadline > now).min()
    }

    fn deadline(entry: &Entry) -> Option<Fixed> {
        if entry.playback.repeat == Repeat::Once { entry.end() } else { Some(entry.fade_end()) }
    }
}
