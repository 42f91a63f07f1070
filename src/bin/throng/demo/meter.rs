//! What recent frames cost, and what one costs when it is drawn part by part.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use throng::{Statistics, standalone::Offscreen};

use crate::{error::Result, world::World};

pub const FRAMES_KEPT: usize = 120;

#[derive(Clone)]
pub struct Cost {
    pub gpu: Statistics,
    /// The CPU's time in recording the frame.
    pub cpu: Duration,
}

/// The same frame, drawn both ways.
pub struct Comparison {
    pub batched: Cost,
    pub per_part: Cost,
}

#[derive(Default)]
pub struct Meter {
    pub frames: VecDeque<Cost>,
    /// Every pass that has been seen, so that each keeps its colour as others come and go.
    pub passes: Vec<&'static str>,
    /// `None` until it has first been measured.
    pub comparison: Option<Comparison>,
    /// Frames up to this one are known, or were never shown.
    newest: u64,
    shown_at: VecDeque<Instant>,
}

impl Meter {
    /// Call it for each frame that is shown.
    pub fn record(&mut self, offscreen: &Offscreen) {
        if let Some(frame) = offscreen.renderer().statistics().filter(|frame| frame.frame > self.newest) {
            self.newest = frame.frame;
            self.frames.push_back(Cost { gpu: frame.clone(), cpu: offscreen.recording_time() });
            for (pass, _) in &frame.pass_times {
                if !self.passes.contains(pass) {
                    self.passes.push(pass);
                }
            }
        }
        self.frames.drain(..self.frames.len().saturating_sub(FRAMES_KEPT));
        self.shown_at.push_back(Instant::now());
        while self.shown_at.len() > 2 && self.shown_at[0].elapsed().as_secs() >= 1 {
            self.shown_at.pop_front();
        }
    }

    pub fn frames_a_second(&self) -> f64 {
        let span = self.shown_at.front().zip(self.shown_at.back()).map(|(first, last)| *last - *first);
        span.filter(|span| !span.is_zero()).map_or(0.0, |span| (self.shown_at.len() - 1) as f64 / span.as_secs_f64())
    }

    /// Draws the present moment out of sight, with and without batching.
    pub fn compare(&mut self, offscreen: &mut Offscreen, world: &mut World) -> Result<&Comparison> {
        let settings = offscreen.renderer().settings();
        let mut measure = |per_part_draws| -> Result<Cost> {
            let mut changed = settings;
            changed.per_part_draws = per_part_draws;
            offscreen.set_settings(changed)?;
            // The first frame after a change pays for the change.
            (0..2).try_for_each(|_| world.draw(offscreen).and_then(|()| Ok(offscreen.finish()?)))?;
            let drawn = offscreen.renderer().statistics().cloned().unwrap_or_default();
            self.newest = drawn.frame;
            Ok(Cost { gpu: drawn, cpu: offscreen.recording_time() })
        };
        let (per_part, batched) = (measure(true), measure(false));
        offscreen.set_settings(settings)?;
        Ok(self.comparison.insert(Comparison { batched: batched?, per_part: per_part? }))
    }
}
