//! The work that passing time means for the few characters with root motion or events.

use super::{CharacterId, ClipEvent, Crowd};
use crate::animation::{ClipEventKind, Entry, Fixed, Travel};

impl Crowd {
    /// Takes the events since the last call, oldest first. They pile up until they are taken.
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = ClipEvent> + '_ {
        self.events.drain(..)
    }

    /// Runs before finished fades are retired, since they had a share in the time that has passed.
    pub(super) fn tick(&mut self, before: Fixed) {
        if self.ticking.is_empty() || before == self.now {
            return;
        }
        let (mut ticking, mut events) = (std::mem::take(&mut self.ticking), std::mem::take(&mut self.events));
        let known = events.len();
        ticking.retain(|&row| {
            let (Some(id), Some(character)) = (self.id_at(row as usize), &self.rows[row as usize].character) else {
                return false;
            };
            let (animator, is_needed) = (&character.animator, character.animator.needs_tick());
            if before < self.now {
                animator.events(before, self.now, |entry, time, kind| events.extend(self.event(id, entry, time, kind)));
            }
            if animator.has_root_motion() {
                self.apply_root_motion(id, animator.travel(character.look.rig().hips_or_root(), before, self.now));
            }
            is_needed
        });
        events[known..].sort_by(|a, b| a.time.total_cmp(&b.time));
        (self.ticking, self.events) = (ticking, events);
    }

    fn apply_root_motion(&mut self, id: CharacterId, travel: Travel) {
        if travel != Travel::default() {
            // A character that would leave the range of transforms stays where it is.
            self.transform(id).and_then(|transform| self.set_transform(id, transform * travel.matrix())).ok();
        }
    }

    /// For a clip that starts at its end or is sent there, which passing time would never see.
    pub(super) fn report_if_ended(&mut self, id: CharacterId, entry: &Entry) {
        if entry.has_ended(self.now) {
            self.events.extend(self.event(id, entry, self.now.get(), ClipEventKind::Finished));
        }
    }

    fn event(&self, character: CharacterId, entry: &Entry, time: f64, kind: ClipEventKind) -> Option<ClipEvent> {
        let clip = self.retarget_cache.original(entry.leading_clip()?).clone();
        Some(ClipEvent { character, layer: entry.playback.layer, clip, time, kind })
    }
}
