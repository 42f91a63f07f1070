//! The clips of the person and the soldier.

mod fighting;
mod gait;
mod get_up;
mod posture;
mod standing;

use fighting::armed;
pub use gait::{RUN, WALK};
use posture::Posture;

use crate::{
    Clip, Result,
    builtin::{
        armature::{Armature, morph_keys},
        curve::{bump, cycle, ramp},
    },
};

const BLINK_SECONDS: f32 = 0.24;

pub fn clips(armature: &Armature) -> Result<Vec<Clip>> {
    // `blinks` are phases. `smile` is a weight at each phase.
    let bake = |name: &str, duration: f32, motion: &dyn Fn(f32) -> Posture, blinks: &[f32], smile: fn(f32) -> f32| {
        let closed = |phase: f32, blink: f32| ramp(0.0, 0.8, bump(blink, 0.5 * BLINK_SECONDS / duration, phase));
        let blink = |phase: f32| blinks.iter().map(|&blink| closed(phase, blink)).sum();
        let clip = armature.bake(name, duration, |phase| motion(phase).stance());
        clip.morph("blink", morph_keys(duration, blink)).morph("smile", morph_keys(duration, smile)).build()
    };
    let (front, back) = (get_up::from_front(), get_up::from_back());
    Ok(vec![
        bake("idle", 5.0, &standing::idle, &[0.22, 0.78], |_| 0.0)?,
        bake("walk", WALK.duration, &gait::walk, &[0.75], |_| 0.0)?,
        bake("run", RUN.duration, &gait::run, &[], |_| 0.0)?,
        bake("wave", 2.4, &standing::wave, &[0.625], |phase| 0.85 + 0.15 * cycle(phase))?,
        bake("cheer", 2.0, &standing::cheer, &[0.45], |_| 1.0)?,
        bake("get_up_front", get_up::DURATION, &|phase| front.at(phase), &[0.0, 0.9], |_| 0.0)?,
        bake("get_up_back", get_up::DURATION, &|phase| back.at(phase), &[0.0, 0.9], |_| 0.0)?,
    ])
}

pub fn soldier_clips(armature: &Armature) -> Result<Vec<Clip>> {
    let bake = |name: &str, duration: f32, motion: &dyn Fn(f32) -> Posture| {
        armature.bake(name, duration, |phase| motion(phase).stance()).build()
    };
    let (fall, rise) = (get_up::to_back(), get_up::from_back());
    Ok(vec![
        bake("idle", 5.0, &|phase| armed(standing::idle(phase), 0.0, 0.0))?,
        bake("walk", WALK.duration, &|phase| armed(gait::walk(phase), 5.0 * cycle(phase), 0.0))?,
        bake("run", RUN.duration, &|phase| armed(gait::run(phase), 10.0 * cycle(phase), 0.35))?,
        bake("cheer", 2.0, &|phase| armed(standing::idle(phase), 0.0, 0.7 + 0.3 * cycle(2.0 * phase)))?,
        bake("attack", 1.3, &fighting::attack)?,
        bake("fall", 1.0, &|phase| fall.at(phase))?,
        bake("get_up_back", get_up::DURATION, &|phase| rise.at(phase))?,
    ])
}
