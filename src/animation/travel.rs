//! How far a stack of playbacks carries its character between two times.

use glam::{Affine3A, DVec2, Quat, Vec3};

use super::{Animator, Entry, Fixed, Playback, Source, sampler::Blend};
use crate::asset::BoneId;

/// While fades change the shares, travel is added up in steps this short, as long as they are not too many.
const STEPS_PER_SECOND: f64 = 120.0;
const MAX_STEPS: f64 = 256.0;

/// A move over the ground, then a turn about +Y.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Travel {
    /// Along x and z.
    pub way: DVec2,
    pub turn: f64,
}

impl Travel {
    pub fn matrix(self) -> Affine3A {
        let turn = Quat::from_rotation_y((self.turn % std::f64::consts::TAU) as f32);
        Affine3A::from_rotation_translation(turn, Vec3::new(self.way.x as f32, 0.0, self.way.y as f32))
    }

    fn then(self, next: Self) -> Self {
        Self { way: self.way + DVec2::from_angle(-self.turn).rotate(next.way), turn: self.turn + next.turn }
    }

    fn reversed(self) -> Self {
        Self { way: -DVec2::from_angle(self.turn).rotate(self.way), turn: -self.turn }
    }

    /// By squaring, so that a jump of a week costs no more than a few dozen loops.
    fn repeated(self, times: i64) -> Self {
        match times {
            0 => Self::default(),
            1 => self,
            ..0 => self.reversed().repeated(-times),
            _ => self.then(self).repeated(times / 2).then(self.repeated(times % 2)),
        }
    }
}

impl Blend for Travel {
    fn mix(self, other: Self, t: f32) -> Self {
        if t >= 1.0 { other } else { self.add(other, self, t) }
    }

    fn add(self, value: Self, reference: Self, weight: f32) -> Self {
        let weight = f64::from(weight);
        Self {
            way: self.way + (value.way - reference.way) * weight,
            turn: self.turn + (value.turn - reference.turn) * weight,
        }
    }
}

impl Playback {
    /// From the start of a cycle.
    fn travel_at(&self, phase: f32) -> Travel {
        self.clips().fold(Travel::default(), |sum, (clip, share)| {
            let Some(root) = &clip.0.root else { return sum };
            let key = root.value_at(phase * clip.duration(), false).as_dvec4();
            sum.add(Travel { way: DVec2::new(key.x, key.z), turn: key.y }, Travel::default(), share)
        })
    }
}

impl Entry {
    fn travel(&self, from: Fixed, to: Fixed) -> Travel {
        let [start, end] = [from, to].map(|time| self.cycles(time));
        let [before, after] = [start, end].map(|cycles| self.playback.travel_at(cycles.fraction() as f32));
        let loops = (end.0 >> 32) - (start.0 >> 32);
        let between = if loops == 0 { Travel::default() } else { self.playback.travel_at(1.0).repeated(loops) };
        before.reversed().then(between).then(after)
    }
}

impl Animator {
    pub fn has_root_motion(&self) -> bool {
        self.entries.iter().flat_map(|entry| entry.playback.clips()).any(|(clip, _)| clip.0.root.is_some())
    }

    /// In the model space that the character has at `from`. A masked clip counts as much as it moves the hips.
    pub fn travel(&self, hips: BoneId, mut from: Fixed, to: Fixed) -> Travel {
        let mut total = Travel::default();
        while from != to {
            // Stopping where each fade ends keeps the steps inside it short, however long the whole is.
            let stop = self.next_deadline(from).map_or(to, |deadline| deadline.min(to));
            let span = stop.since(from);
            let steps = (span.get().abs() * STEPS_PER_SECOND).ceil().clamp(1.0, MAX_STEPS) as i64;
            let time = |step: i64| if step == steps { stop } else { Fixed(from.0 + span.0 / steps * step) };
            total =
                (0..steps).fold(total, |total, step| total.then(self.travel_step(hips, time(step), time(step + 1))));
            from = stop;
        }
        total
    }

    /// Mixes the entries' steps as their poses are mixed, so the feet keep their grip through a fade.
    fn travel_step(&self, hips: BoneId, from: Fixed, to: Fixed) -> Travel {
        self.evaluate(Travel::default(), Fixed(from.0.midpoint(to.0)), |entry, under| {
            let playback = &entry.playback;
            let weight = playback.weight * playback.mask.as_ref().map_or(1.0, |mask| mask.0.weights[hips.index()]);
            match playback.source {
                Source::Nothing => under,
                // It adjusts a body that goes on walking.
                Source::Pose(_) if playback.mask.is_some() => under,
                _ if playback.is_additive => under.add(entry.travel(from, to), Travel::default(), weight),
                _ => under.mix(entry.travel(from, to), weight),
            }
        })
    }
}
