//! Time in 32.32 fixed point. A float would lose whole frames after a day; this is as exact after a year.

const ONE: f64 = (1u64 << 32) as f64;

/// Seconds or clip cycles, with 32 bits after the point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fixed(pub i64);

impl Fixed {
    pub fn new(value: f64) -> Self {
        Self((value * ONE).round() as i64)
    }

    pub fn get(self) -> f64 {
        self.0 as f64 / ONE
    }

    pub fn since(self, earlier: Self) -> Self {
        Self(self.0.wrapping_sub(earlier.0))
    }

    pub fn after(self, seconds: f64) -> Self {
        Self(self.0.saturating_add((seconds * ONE).ceil() as i64))
    }

    pub fn fraction(self) -> f64 {
        f64::from(self.0 as u32) / ONE
    }

    /// The low word, then the high one.
    pub fn words(self) -> [u32; 2] {
        [self.0 as u32, (self.0 >> 32) as u32]
    }
}

/// How many times a clip has played, as a straight line through time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clock {
    pub anchor: Fixed,
    pub cycles_at_anchor: Fixed,
    pub cycles_per_second: Fixed,
}

impl Clock {
    pub fn cycles(&self, now: Fixed) -> Fixed {
        let played = (i128::from(now.since(self.anchor).0) * i128::from(self.cycles_per_second.0)) >> 32;
        Fixed(self.cycles_at_anchor.0.wrapping_add(played as i64))
    }
}
