use crate::animation::Fixed;

/// A weight that eases from one value to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ramp {
    pub start: Fixed,
    pub seconds: f32,
    pub from: f32,
    pub to: f32,
}

impl Ramp {
    pub fn steady(weight: f32) -> Self {
        Self { start: Fixed::default(), seconds: 0.0, from: weight, to: weight }
    }

    /// Goes on from the weight that this one has now.
    pub fn toward(self, to: f32, now: Fixed, seconds: f32) -> Self {
        Self { start: now, seconds, from: if seconds == 0.0 { to } else { self.weight(now) }, to }
    }

    /// From 0 to 1.
    pub fn progress(self, now: Fixed) -> f32 {
        let share =
            if self.seconds == 0.0 { 1.0 } else { (now.since(self.start).get() as f32 / self.seconds).clamp(0.0, 1.0) };
        share * share * (3.0 - 2.0 * share)
    }

    pub fn weight(self, now: Fixed) -> f32 {
        self.from + (self.to - self.from) * self.progress(now)
    }

    pub fn end(self) -> Fixed {
        self.start.after(self.seconds.into())
    }

    /// Once it is over, it stays so even if time goes back.
    pub(super) fn settle(&mut self, now: Fixed) {
        if self.end() <= now {
            *self = Self { start: self.end(), ..Self::steady(self.to) };
        }
    }

    pub fn largest(self) -> f32 {
        self.from.max(self.to)
    }
}
