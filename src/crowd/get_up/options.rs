//! The clips and the timing of a get-up.

use crate::asset::Clip;

/// How to get up. [`Crowd::get_up`](crate::Crowd::get_up) checks the numbers.
#[derive(Clone, Debug)]
#[must_use]
pub struct GetUp {
    pub(super) clips: Vec<Clip>,
    pub(crate) blend_seconds: f32,
    pub(super) return_seconds: f32,
    pub(super) reports_events: bool,
}

impl GetUp {
    /// Chooses among clips that start lying and end standing. They may be for any humanoid.
    pub fn new<'a>(clips: impl IntoIterator<Item = &'a Clip>) -> Self {
        let clips = clips.into_iter().cloned().collect();
        Self { clips, blend_seconds: 0.5, return_seconds: 0.3, reports_events: false }
    }

    /// Seconds in which every bone blends from where it lay to the playing clip. The default is 0.5.
    pub fn blend(self, seconds: f32) -> Self {
        Self { blend_seconds: seconds, ..self }
    }

    /// Seconds at the clip's end in which it fades to what the character played before. The default is 0.3.
    pub fn fade_out(self, seconds: f32) -> Self {
        Self { return_seconds: seconds, ..self }
    }

    /// Reports the clip's events and its end, on [`Layer::GET_UP`](crate::Layer::GET_UP).
    pub fn report_events(self) -> Self {
        Self { reports_events: true, ..self }
    }
}
