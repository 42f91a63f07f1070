use std::sync::Arc;

use glam::Vec2;

use super::{BlendSpace, BoneMask, Pose};
use crate::{Result, asset::Clip, error::ensure};

/// Keeps speeds and times far inside the range of the fixed-point clock.
const MAX_MAGNITUDE: f32 = 1e6;

/// What happens at the end of a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Repeat {
    /// It starts again.
    #[default]
    Loop,
    /// It fades back to what the layer played before, which has kept running underneath.
    Once,
    /// Its last pose stays.
    Hold,
}

/// A level in a character's stack of animations. Higher layers are applied over lower ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Layer(pub u8);

impl Layer {
    /// The lowest layer, where clips play by default.
    pub const BASE: Self = Self(0);
    /// Where [`Crowd::get_up`](crate::Crowd::get_up) plays its clip. Nothing else can be played on it, or above.
    pub const GET_UP: Self = Self(253);
    /// Keeps a body's heading while it blends into that clip.
    pub(crate) const HEADING: Self = Self(254);
    /// Holds the pose of a limp character, over everything else.
    pub(crate) const LIMP: Self = Self(255);
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    /// What a stopped layer fades to.
    Nothing,
    Clip(Clip),
    /// Two clips in phase.
    Pair(Clip, Clip),
    Pose(Arc<Pose>),
}

/// What a pair of clips needs besides, to be a point of a blend space.
#[derive(Clone, Debug)]
pub(crate) struct InSpace {
    pub space: BlendSpace,
    pub third: Clip,
    /// The pair has the rest.
    pub third_share: f32,
}

/// What to play, and how. [`Crowd::play`](crate::Crowd::play) checks the numbers.
#[derive(Clone, Debug)]
#[must_use]
pub struct Playback {
    pub(crate) source: Source,
    pub(crate) mask: Option<BoneMask>,
    pub(crate) mix: f32,
    pub(crate) in_space: Option<Box<InSpace>>,
    pub(crate) speed: f32,
    pub(crate) phase: f32,
    pub(crate) fade_seconds: f32,
    pub(crate) weight: f32,
    pub(crate) layer: Layer,
    pub(crate) repeat: Repeat,
    pub(crate) is_additive: bool,
    pub(crate) reports_events: bool,
}

impl Playback {
    /// Loops a clip from its start, on the base layer, with no fade.
    pub fn new(clip: &Clip) -> Self {
        Self::of(Source::Clip(clip.clone()))
    }

    /// Plays two clips in phase, such as a walk and a run. `mix` goes from 0 (the first) to 1 (the second), and
    /// the length of a cycle goes with it.
    pub fn blend(first: &Clip, second: &Clip, mix: f32) -> Self {
        Self { mix, ..Self::of(Source::Pair(first.clone(), second.clone())) }
    }

    /// Plays the clips around a point of a space, all in phase.
    /// [`Crowd::set_blend_point`](crate::Crowd::set_blend_point) moves it.
    pub fn in_space(space: &BlendSpace, point: Vec2) -> Self {
        let [(first, kept), (second, given), (third, third_share)] = space.shares_at(point);
        let in_space = Some(Box::new(InSpace { space: space.clone(), third: third.clone(), third_share }));
        // A point that is not finite is then refused with the other numbers.
        let mix = if point.is_finite() { given / (kept + given).max(f32::MIN_POSITIVE) } else { f32::NAN };
        Self { in_space, ..Self::blend(first, second, mix) }
    }

    /// Holds a pose from the host, such as the result of IK or physics. With a mask, it overrides only some bones.
    ///
    /// [`Crowd::set_pose`](crate::Crowd::set_pose) changes it from frame to frame.
    pub fn pose(pose: Pose) -> Self {
        Self::of(Source::Pose(Arc::new(pose)))
    }

    pub(crate) fn of(source: Source) -> Self {
        Self {
            source,
            mask: None,
            mix: 0.0,
            in_space: None,
            speed: 1.0,
            phase: 0.0,
            fade_seconds: 0.0,
            weight: 1.0,
            layer: Layer::BASE,
            repeat: Repeat::Loop,
            is_additive: false,
            reports_events: false,
        }
    }

    /// Multiplies the clip's speed. Zero pauses it, and below zero it runs backward.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Where to begin: 0 is the clip's start and 1 its end.
    pub fn phase(self, phase: f32) -> Self {
        Self { phase, ..self }
    }

    /// Cross-fades from what the layer is playing, over this many seconds. [`Repeat::Once`] also fades out so.
    pub fn fade(self, seconds: f32) -> Self {
        Self { fade_seconds: seconds, ..self }
    }

    /// What happens at the clip's end.
    pub fn repeat(self, repeat: Repeat) -> Self {
        Self { repeat, ..self }
    }

    /// The layer to play on.
    pub fn layer(self, layer: Layer) -> Self {
        Self { layer, ..self }
    }

    /// From 0 to 1: how much it replaces, or adds to, the layers below.
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Limits it to some bones. Morph tracks are not masked.
    pub fn mask(self, mask: &BoneMask) -> Self {
        Self { mask: Some(mask.clone()), ..self }
    }

    /// Adds to the layers below how the clip differs from its first pose, or how a pose differs from rest.
    pub fn additive(self) -> Self {
        Self { is_additive: true, ..self }
    }

    /// Reports the clip's [events](Clip::with_event) and its end to
    /// [`Crowd::drain_events`](crate::Crowd::drain_events).
    pub fn report_events(self) -> Self {
        Self { reports_events: true, ..self }
    }

    /// Each clip with its share.
    pub(crate) fn clips(&self) -> impl Iterator<Item = (&Clip, f32)> {
        let third = self.third();
        let left = 1.0 - third.map_or(0.0, |(_, share)| share);
        let shares = match &self.source {
            Source::Clip(clip) => [Some((clip, 1.0)), None],
            Source::Pair(first, second) => [Some((first, left * (1.0 - self.mix))), Some((second, left * self.mix))],
            Source::Nothing | Source::Pose(_) => [None, None],
        };
        shares.into_iter().flatten().chain(third)
    }

    pub(crate) fn third(&self) -> Option<(&Clip, f32)> {
        self.in_space.as_deref().filter(|one| one.third_share > 0.0).map(|one| (&one.third, one.third_share))
    }

    /// The length of a cycle at a speed of 1.
    pub(crate) fn duration(&self) -> f32 {
        self.clips().map(|(clip, share)| clip.duration() * share).sum()
    }

    pub(crate) fn check(&self) -> Result<()> {
        for (field, value) in [("speed", self.speed), ("phase", self.phase), ("fade", self.fade_seconds)] {
            ensure!(value.abs() <= MAX_MAGNITUDE, field, "{value} is not finite, or is beyond a million");
        }
        ensure!(self.fade_seconds >= 0.0, "fade", "{} is negative", self.fade_seconds);
        for (field, value) in [("weight", self.weight), ("mix", self.mix)] {
            ensure!((0.0..=1.0).contains(&value), field, "{value} is not from 0 to 1");
        }
        Ok(())
    }
}

impl From<&Clip> for Playback {
    fn from(clip: &Clip) -> Self {
        Self::new(clip)
    }
}
