//! Finds the named moments that a stack of playbacks passes between two times.

use std::sync::Arc;

use super::{Animator, Entry, Fixed, Repeat, Source};
use crate::{
    Result,
    asset::Clip,
    error::{ensure, quoted},
};

/// A jump in time reports only this many of the latest loops.
const MAX_LOOPS_REPORTED: i64 = 16;

/// What a [`ClipEvent`](crate::ClipEvent) tells of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClipEventKind {
    /// The clip passed a time named with [`Clip::with_event`].
    Named(Arc<str>),
    /// A clip that does not loop reached its end, or its start if it runs backward.
    Finished,
    /// Time jumped so far that this many named events are left out. Those of the last 16 loops follow.
    Skipped(u64),
}

impl Clip {
    /// A copy with a named event at a time in seconds, for [`Playback::report_events`](crate::Playback::report_events).
    pub fn with_event(&self, name: &str, seconds: f32) -> Result<Self> {
        let duration = self.duration();
        ensure!(
            (0.0..=duration).contains(&seconds),
            format_args!("clip {}, event {}", quoted(self.name()), quoted(name)),
            "{seconds} is not from 0 to the clip's {duration} seconds"
        );
        let (mut clip, phase) = (self.clone(), if duration > 0.0 { seconds / duration } else { 0.0 });
        let events = &mut clip.0.make_mut().events;
        events.insert(events.partition_point(|event| event.0 <= phase), (phase, name.into()));
        Ok(clip)
    }
}

impl Animator {
    /// Calls `report` with each event and its time. `from` must be before `to`.
    pub fn events(&self, from: Fixed, to: Fixed, mut report: impl FnMut(&Entry, f64, ClipEventKind)) {
        // Before this time, something newer in the layer, or something that hides the whole layer, is showing.
        let mut hidden_until = from;
        for layer in self.entries.chunk_by(|a, b| a.playback.layer == b.playback.layer).rev() {
            let mut replaced_until = hidden_until;
            for entry in layer.iter().rev() {
                if entry.playback.reports_events {
                    entry.named_events(replaced_until, to, |time, kind| report(entry, time, kind));
                    if let Some(end) = entry.end().filter(|end| from < *end && *end <= to) {
                        report(entry, end.get(), ClipEventKind::Finished);
                    }
                }
                replaced_until = replaced_until.max(entry.shown_until(to));
            }
            if let Some(newest) = layer.last().filter(|entry| entry.hides_lower_layers()) {
                hidden_until = hidden_until.max(newest.shown_until(to));
            }
        }
    }
}

impl Entry {
    /// Of a blend, the clip with the larger share.
    pub fn leading_clip(&self) -> Option<&Clip> {
        self.playback.clips().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(clip, _)| clip)
    }

    fn shown_until(&self, limit: Fixed) -> Fixed {
        self.end().filter(|_| self.playback.repeat == Repeat::Once).map_or(limit, |end| end.min(limit))
    }

    fn hides_lower_layers(&self) -> bool {
        let playback = &self.playback;
        let is_whole = playback.weight == 1.0 && playback.mask.is_none() && !playback.is_additive;
        is_whole && !matches!(playback.source, Source::Nothing)
    }

    /// An event counts as the clock leaves it, so each is reported once however time is cut up.
    fn named_events(&self, from: Fixed, to: Fixed, mut report: impl FnMut(f64, ClipEventKind)) {
        let rate = self.clock.cycles_per_second;
        let Some(clip) = self.leading_clip().filter(|_| from < to && rate.0 != 0 && !self.has_ended(from)) else {
            return;
        };
        let (start, end) = (self.cycles(from).0, self.cycles(to).0);
        let passed = match (self.runs_backward(), self.has_ended(to)) {
            (false, false) => start..end,
            (false, true) => start..i64::MAX,
            (true, false) => end.saturating_add(1)..start.saturating_add(1),
            (true, true) => i64::MIN..start.saturating_add(1),
        };
        let loops = match (self.playback.repeat, start >> 32, end >> 32) {
            (Repeat::Loop, first, last) if first <= last => first.max(last - MAX_LOOPS_REPORTED)..=last,
            (Repeat::Loop, first, last) => last..=first.min(last + MAX_LOOPS_REPORTED),
            _ => 0..=0,
        };
        // An event at the very end belongs to its own loop, and not to the start of the next.
        let within_loop = |phase: f32| Fixed::new(phase.into()).0.min(u32::MAX.into());
        if self.playback.repeat == Repeat::Loop {
            let before = |cycles: i64, event: i64| (i128::from(cycles) - i128::from(event) - 1) >> 32;
            let count = |event: i64| {
                let (first, last) = (before(passed.start, event) + 1, before(passed.end, event));
                let reported = (last.min((*loops.end()).into()) - first.max((*loops.start()).into()) + 1).max(0);
                (last - first + 1 - reported).max(0) as u64
            };
            let skipped: u64 = clip.0.events.iter().map(|(phase, _)| count(within_loop(*phase))).sum();
            if skipped > 0 {
                report(from.get(), ClipEventKind::Skipped(skipped));
            }
        }
        for whole in loops {
            for (phase, name) in &clip.0.events {
                let cycles = Fixed((whole << 32) + within_loop(*phase));
                if passed.contains(&cycles.0) {
                    let time = self.clock.anchor.get() + cycles.since(self.clock.cycles_at_anchor).get() / rate.get();
                    report(time, ClipEventKind::Named(name.clone()));
                }
            }
        }
    }
}
