//! Finds the size of triangle up to which compute beats this device's own rasteriser.
//!
//! A trial gives another size to a few of the characters, so a bad one costs little. It does so in every other frame,
//! and holds each such frame against the mean of its two neighbours, so a scene that drifts does not mislead it.

use crate::renderer::api::Statistics;

/// The side of a part's mean triangle, in pixels. At the first, nothing is rasterised in compute.
const SIZES: [f32; 6] = [0.0, 1.5, 3.0, 6.0, 12.0, 24.0];
const FIRST_CHOICE: usize = 4;
/// The passes whose work depends on the size.
const PASSES: [&str; 7] = ["raster", "classify", "pyramid", "shadows", "opaque", "late", "impostors"];
/// With fewer there is little to gain, and too little to measure.
const LEAST_TRIANGLES: u64 = 200_000;
/// A size is taken once it has won this many times, and dropped once it has failed to that many.
const WINS: u32 = 8;
const LOSSES: u32 = 2;
/// The share of the time that a trial must save to win.
const LEAST_GAIN: f64 = 0.004;
/// Frames before the first round of trials, and between rounds.
const FIRST_REST: u32 = 16;
const REST: u32 = 1024;

/// The sizes of one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct RasterSizes {
    pub chosen: f32,
    /// For the characters that are on trial.
    pub tried: f32,
    /// The size of the trial that the frame is part of, even if it only stands for comparison.
    pub trial: Option<f32>,
}

impl RasterSizes {
    pub fn fixed(size: f32) -> Self {
        Self { chosen: size, tried: size, trial: None }
    }
}

pub(crate) struct RasterTuner {
    /// Both are places in [`SIZES`].
    choice: usize,
    candidate: usize,
    rest: u32,
    wins: u32,
    losses: u32,
    /// The seconds of the last frame for comparison, and of the frame on trial since.
    before: Option<f64>,
    tried: Option<f64>,
    is_turn_of_trial: bool,
}

impl Default for RasterTuner {
    fn default() -> Self {
        Self::trying(FIRST_CHOICE, 0, FIRST_REST)
    }
}

impl RasterTuner {
    fn trying(choice: usize, candidate: usize, rest: u32) -> Self {
        Self { choice, candidate, rest, wins: 0, losses: 0, before: None, tried: None, is_turn_of_trial: false }
    }

    pub fn sizes(&self) -> RasterSizes {
        let (chosen, trial) = (SIZES[self.choice], (self.rest == 0).then_some(SIZES[self.candidate]));
        RasterSizes { chosen, tried: trial.filter(|_| self.is_turn_of_trial).unwrap_or(chosen), trial }
    }

    /// A frame has been recorded.
    pub fn advance(&mut self) {
        self.is_turn_of_trial ^= true;
    }

    /// Takes a completed frame, with the sizes that it was drawn by.
    pub fn learn(&mut self, sizes: RasterSizes, statistics: &Statistics) {
        let own = statistics.pass_times.iter().filter(|(name, _)| PASSES.contains(name));
        let seconds: f64 = own.map(|(_, time)| time.as_secs_f64()).sum();
        if statistics.triangles < LEAST_TRIANGLES || seconds == 0.0 {
            *self = Self::trying(self.choice, self.candidate, self.rest.max(FIRST_REST));
        } else if self.rest > 0 {
            self.rest -= 1;
        } else if (sizes.chosen, sizes.trial) != (SIZES[self.choice], Some(SIZES[self.candidate])) {
            // It was in flight when this trial began.
        } else if sizes.tried != sizes.chosen {
            self.tried = Some(seconds);
        } else if let (Some(before), Some(tried)) = (self.before.replace(seconds), self.tried.take()) {
            self.score(tried < (before + seconds) / 2.0 * (1.0 - LEAST_GAIN));
        }
    }

    fn score(&mut self, has_won: bool) {
        *if has_won { &mut self.wins } else { &mut self.losses } += 1;
        if self.wins == WINS || self.losses == LOSSES {
            let choice = if self.wins == WINS { self.candidate } else { self.choice };
            let after = |first: usize| (first..SIZES.len()).find(|&size| size != choice);
            *self = match after(self.candidate + 1) {
                Some(next) => Self::trying(choice, next, 0),
                None => Self::trying(choice, after(0).unwrap_or(0), REST),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::VecDeque, time::Duration};

    use super::*;
    use crate::renderer::records::TRIAL_SHARE;

    /// Runs a pretend device with three frames in flight. Returns each frame's sizes.
    fn run(frames: u32, triangles: u64, milliseconds: impl Fn(u32, f32) -> f64) -> Vec<RasterSizes> {
        let (mut tuner, mut in_flight, share) = (RasterTuner::default(), VecDeque::new(), 1.0 / f64::from(TRIAL_SHARE));
        let frame = |number: u32| {
            if let Some((sizes, statistics)) = (number >= 3).then(|| in_flight.pop_front()).flatten() {
                tuner.learn(sizes, &statistics);
            }
            let sizes = tuner.sizes();
            tuner.advance();
            let time = milliseconds(number, sizes.chosen) * (1.0 - share) + milliseconds(number, sizes.tried) * share;
            let pass_times = vec![("opaque", Duration::from_secs_f64(time / 1000.0))];
            in_flight.push_back((sizes, Statistics { triangles, pass_times, ..Statistics::default() }));
            sizes
        };
        (0..frames).map(frame).collect()
    }

    fn fastest_at(best: f32) -> impl Fn(u32, f32) -> f64 {
        move |_, size| 2.0 + f64::from((size + 1.0) / (best + 1.0)).ln().abs()
    }

    #[test]
    fn each_size_is_found_where_it_is_the_fastest() {
        for best in SIZES {
            let last = run(200, 1 << 20, fastest_at(best))[199];
            assert_eq!(last, RasterSizes::fixed(best));
        }
    }

    #[test]
    fn it_follows_a_change_of_scene() {
        let frames = run(1500, 1 << 20, |number, size| fastest_at(if number < 500 { 0.0 } else { 6.0 })(number, size));
        assert_eq!([frames[499].chosen, frames[1499].chosen], [0.0, 6.0]);
    }

    #[test]
    fn a_scene_that_gets_lighter_proves_nothing() {
        let frames = run(200, 1 << 20, |number, _| 50.0 * 0.98f64.powi(number as i32));
        assert!(frames.iter().all(|sizes| sizes.chosen == 12.0) && frames.iter().any(|sizes| sizes.tried != 12.0));
    }

    #[test]
    fn a_size_that_loses_is_tried_for_only_a_few_frames() {
        let frames = run(1000, 1 << 20, fastest_at(12.0));
        assert!((2..=4).contains(&frames.iter().filter(|sizes| sizes.tried == 0.0).count()));
    }

    #[test]
    fn a_light_scene_has_no_trials() {
        assert!(run(100, 1000, fastest_at(0.0)).iter().all(|sizes| *sizes == RasterSizes::fixed(12.0)));
    }
}
