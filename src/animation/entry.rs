//! One running playback. `shaders/passes/posing/local.glsl` evaluates the same formulas.

use super::{Clock, Fixed, Layer, Playback, Repeat};

/// Stands for an instant fade without dividing by zero.
const INSTANT: f32 = 1e30;

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub playback: Playback,
    pub clock: Clock,
    pub fade_start: Fixed,
}

impl Entry {
    pub fn start(playback: Playback, now: Fixed) -> Self {
        let phase = Fixed::new(playback.phase.into());
        let mut entry = Self { playback, clock: Clock::default(), fade_start: now };
        entry.set_clock(phase, now);
        entry
    }

    /// Restarts the clock from `cycles`, at the playback's present speed.
    pub fn set_clock(&mut self, cycles: Fixed, now: Fixed) {
        let duration = f64::from(self.playback.duration());
        let rate = if duration > 0.0 { f64::from(self.playback.speed) / duration } else { 0.0 };
        self.clock =
            Clock { anchor: now, cycles_at_anchor: cycles, cycles_per_second: Fixed::new(rate.clamp(-1e6, 1e6)) };
    }

    /// The clock's reading, which stops at the ends of a clip that does not loop.
    pub fn cycles(&self, now: Fixed) -> Fixed {
        let cycles = self.clock.cycles(now);
        if self.playback.repeat == Repeat::Loop { cycles } else { cycles.clamp(Fixed(0), Fixed::new(1.0)) }
    }

    /// From 0 to 1.
    pub fn phase(&self, now: Fixed) -> f32 {
        let cycles = self.cycles(now);
        (if self.playback.repeat == Repeat::Loop { cycles.fraction() } else { cycles.get() }) as f32
    }

    /// How much it has taken over from the entries before it in its layer.
    pub fn fade(&self, now: Fixed) -> f32 {
        let arrived = match self.playback.fade_seconds {
            0.0 => 1.0,
            seconds => now.since(self.fade_start).get() as f32 / seconds,
        };
        let left = if self.runs_backward() { self.phase(now) } else { 1.0 - self.phase(now) };
        let staying = if self.playback.repeat == Repeat::Once { left * self.fade_out_rate() } else { 1.0 };
        let ramp = arrived.min(staying).clamp(0.0, 1.0);
        if self.fades_evenly() {
            0.5 + (ramp - 0.5) * (1.25 - 4.0 * (ramp - 0.5).powi(4))
        } else {
            ramp * ramp * (3.0 - 2.0 * ramp)
        }
    }

    /// A fallen limb may have half a turn to go, so it eases in and out more briefly, for a lower top speed.
    pub fn fades_evenly(&self) -> bool {
        self.playback.layer == Layer::LIMP
    }

    /// For [`Repeat::Once`]: the fade that each cycle still to play is worth. The fade takes at most half the clip.
    pub fn fade_out_rate(&self) -> f32 {
        if self.playback.fade_seconds == 0.0 {
            INSTANT
        } else {
            (self.playback.duration() / self.playback.fade_seconds).clamp(2.0, INSTANT)
        }
    }

    pub fn runs_backward(&self) -> bool {
        self.playback.speed < 0.0
    }

    pub fn fade_end(&self) -> Fixed {
        self.fade_start.after(self.playback.fade_seconds.into())
    }

    pub fn has_ended(&self, now: Fixed) -> bool {
        self.end().is_some_and(|end| end <= now)
    }

    /// When a clip that does not loop reaches its end. `None` while it is paused.
    pub fn end(&self) -> Option<Fixed> {
        if self.playback.repeat == Repeat::Loop {
            return None;
        }
        if self.playback.duration() == 0.0 {
            return Some(self.clock.anchor);
        }
        let (rate, start) = (self.clock.cycles_per_second.get(), self.clock.cycles_at_anchor.get());
        let last = if self.runs_backward() { 0.0 } else { 1.0 };
        (rate != 0.0).then(|| self.clock.anchor.after((last - start) / rate))
    }
}
