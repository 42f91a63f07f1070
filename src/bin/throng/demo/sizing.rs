//! Finds a crowd size that the device can animate smoothly, by drawing larger and larger crowds.

use std::time::{Duration, Instant};

use throng::standalone::Offscreen;

use crate::{error::Result, world::World};

/// Fewer than this is no crowd.
const FEWEST: usize = 32;
const MOST: usize = 20_000;
/// The host does not move those.
const MOST_STEERED: usize = 200_000;
/// Each ragdoll costs the CPU as much as hundreds of walkers, and the trials have none.
const MOST_FALLING: usize = 50;
/// A 60th of a second, less some for the panel.
const SMOOTH_FRAME: Duration = Duration::from_millis(14);
/// A device that is never smooth may take this much longer than it does for the fewest.
const TOLERATED_SLOWDOWN: f64 = 1.3;

pub fn fit(world: &mut World, offscreen: &mut Offscreen) -> Result<()> {
    let most = if world.options().fall.has_knock_down() {
        MOST_FALLING
    } else if world.is_steered() {
        MOST_STEERED
    } else {
        MOST
    };
    let count = choose(most, |count| {
        world.set_count(count)?;
        world.reset_stage()?;
        // The first frame uploads, and anything else on the machine only ever adds time, so the least is taken.
        let mut least = Duration::MAX;
        for _ in 0..3 {
            let started = Instant::now();
            world.set_time(world.crowd.time() + 1.0 / 30.0)?;
            world.draw(offscreen)?;
            offscreen.finish()?;
            least = least.min(started.elapsed());
        }
        Ok(least)
    })?;
    world.set_count(count)?;
    world.reset_stage()
}

fn choose(most: usize, mut frame_time: impl FnMut(usize) -> Result<Duration>) -> Result<usize> {
    let (mut count, mut time) = (FEWEST, frame_time(FEWEST)?);
    let budget = SMOOTH_FRAME.max(time.mul_f64(TOLERATED_SLOWDOWN));
    while count < most {
        let larger = (3 * count).min(most);
        // A crowd that the device has no memory for is simply too large.
        let Ok(longer) = frame_time(larger) else { break };
        if longer > budget {
            let share = (budget - time).div_duration_f64(longer - time);
            return Ok(count + (share * (larger - count) as f64) as usize);
        }
        (count, time) = (larger, longer);
    }
    Ok(count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_crowd_fills_the_frame_time_that_the_device_has_to_spare() {
        let chosen = |empty_micros: u64, micros_each: u64, room: usize| {
            let time = |count: usize| Duration::from_micros(empty_micros + micros_each * count as u64);
            choose(MOST, |count| if count > room { Err("no memory".into()) } else { Ok(time(count)) }).unwrap()
        };
        assert!((1195..=1200).contains(&chosen(2000, 10, usize::MAX)));
        assert_eq!(chosen(1000, 0, usize::MAX), MOST);
        assert_eq!(chosen(1000, 0, 1000), 864);
        assert!((70..=72).contains(&chosen(100_000, 1000, usize::MAX)));
    }
}
