//! Time, and the control of each character's animation.

use std::{cmp::Reverse, sync::Arc};

use glam::Vec2;

use super::{CharacterId, Crowd, retarget_cache::pose_for};
use crate::{
    Error, Result,
    animation::{Entry, Fixed, Layer, Playback, Pose, Source},
    error::ensure,
};

/// About 31 years, which keeps differences of times inside the fixed-point range.
const MAX_SECONDS: f64 = 1e9;

impl Crowd {
    /// Seconds on the crowd's clock.
    pub fn time(&self) -> f64 {
        self.now.get()
    }

    /// Sets the clock that every animation follows. Only characters whose fades end, that have root motion or that
    /// report events cost anything here.
    ///
    /// Time may go back, but what has already faded out does not return.
    pub fn set_time(&mut self, seconds: f64) -> Result<()> {
        ensure!(seconds.abs() <= MAX_SECONDS, "time", "{seconds} is not finite, or is beyond {MAX_SECONDS} seconds");
        let before = std::mem::replace(&mut self.now, Fixed::new(seconds));
        self.tick(before);
        while let Some(&Reverse((deadline, row))) = self.deadlines.peek()
            && deadline <= self.now
        {
            self.deadlines.pop();
            if let Some(character) = &mut self.rows[row as usize].character
                && character.deadline == Some(deadline)
            {
                character.deadline = None;
                character.animator.retire(self.now);
                character.modifiers.take_if(|modifiers| !modifiers.retire(self.now));
                self.animation_changed(row as usize);
            }
        }
        Ok(())
    }

    /// Moves the clock on by this many seconds.
    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        self.set_time(self.time() + seconds)
    }

    /// Starts a clip, or any other [`Playback`], now.
    ///
    /// A clip for another skeleton is retargeted the first time it is played on this one, and the result is kept.
    pub fn play(&mut self, id: CharacterId, playback: impl Into<Playback>) -> Result<()> {
        let playback = playback.into();
        check_layer(playback.layer)?;
        self.play_on_any_layer(id, playback)
    }

    /// Fails if [`play`](Self::play) would.
    #[cfg(feature = "capi")]
    pub(crate) fn check_play(&mut self, id: CharacterId, playback: &Playback) -> Result<()> {
        let rig = self.look(id)?.rig().clone();
        check_layer(playback.layer).and(playback.check())?;
        self.retarget_cache.playback(playback.clone(), &rig).map(drop)
    }

    pub(super) fn play_on_any_layer(&mut self, id: CharacterId, playback: Playback) -> Result<()> {
        let (now, rig) = (self.now, self.look(id)?.rig().clone());
        playback.check()?;
        let playback = self.retarget_cache.playback(playback, &rig)?;
        if playback.reports_events {
            self.report_if_ended(id, &Entry::start(playback.clone(), now));
        }
        self.character_mut(id)?.animator.play(playback, now);
        self.animation_changed(id.index());
        Ok(())
    }

    /// Fades a layer out over `fade_seconds`, leaving the layers below, or else the rest pose.
    pub fn stop(&mut self, id: CharacterId, layer: Layer, fade_seconds: f32) -> Result<()> {
        self.play(id, Playback::of(Source::Nothing).layer(layer).fade(fade_seconds))
    }

    /// How far a layer is through its clip, from 0 to 1. `None` if it plays nothing.
    pub fn phase(&self, id: CharacterId, layer: Layer) -> Result<Option<f32>> {
        let animator = &self.character(id)?.animator;
        Ok(animator.newest(layer).map(|entry| animator.entries[entry].phase(self.now)))
    }

    /// Changes a layer's speed from where it is now. Zero pauses it.
    pub fn set_speed(&mut self, id: CharacterId, layer: Layer, speed: f32) -> Result<()> {
        self.adjust(id, layer, None, |playback| playback.speed = speed)
    }

    /// Jumps to a place in a layer's clip: 0 is its start and 1 its end.
    pub fn seek(&mut self, id: CharacterId, layer: Layer, phase: f32) -> Result<()> {
        self.adjust(id, layer, Some(phase), |playback| playback.phase = phase)
    }

    /// Changes the mix of a [`Playback::blend`], keeping its phase.
    pub fn set_mix(&mut self, id: CharacterId, layer: Layer, mix: f32) -> Result<()> {
        let animator = &self.character(id)?.animator;
        let is_pair = |index: usize| {
            matches!(animator.entries[index].playback, Playback { source: Source::Pair(..), in_space: None, .. })
        };
        ensure!(animator.newest(layer).is_some_and(is_pair), format_args!("layer {}", layer.0), "it plays no blend");
        self.adjust(id, layer, None, |playback| playback.mix = mix)
    }

    /// Moves a [`Playback::in_space`] to another point of its space, keeping its phase.
    pub fn set_blend_point(&mut self, id: CharacterId, layer: Layer, point: Vec2) -> Result<()> {
        let (animator, rig) = (&self.character(id)?.animator, self.look(id)?.rig().clone());
        let played = animator.newest(layer).and_then(|index| animator.entries[index].playback.in_space.as_ref());
        let played =
            played.ok_or_else(|| Error::invalid(format_args!("layer {}", layer.0), "it plays no blend space"))?;
        let moved = Playback::in_space(&played.space, point);
        let Playback { source, mix, in_space, .. } = self.retarget_cache.playback(moved, &rig)?;
        self.adjust(id, layer, None, |playback| {
            (playback.source, playback.mix, playback.in_space) = (source, mix, in_space)
        })
    }

    /// Changes how much a layer replaces, or adds to, the layers below.
    pub fn set_weight(&mut self, id: CharacterId, layer: Layer, weight: f32) -> Result<()> {
        self.adjust(id, layer, None, |playback| playback.weight = weight)
    }

    /// Replaces the pose of the [`Playback::pose`] that a layer holds. Its fade, mask and weight go on as they are.
    ///
    /// It allocates nothing when the pose is of the character's own skeleton.
    pub fn set_pose(&mut self, id: CharacterId, layer: Layer, pose: &Pose) -> Result<()> {
        let rig = self.look(id)?.rig();
        let adapted = (pose.skeleton() != rig.skeleton()).then(|| pose_for(pose, rig)).transpose()?;
        let animator = &mut self.character_mut(id)?.animator;
        let Some(Source::Pose(held)) = animator.newest(layer).map(|index| &mut animator.entries[index].playback.source)
        else {
            return Err(Error::invalid(format_args!("layer {}", layer.0), "it holds no pose; play one first"));
        };
        Arc::make_mut(held).locals.copy_from_slice(&adapted.as_ref().unwrap_or(pose).locals);
        self.touch(id.index());
        Ok(())
    }

    fn adjust(
        &mut self,
        id: CharacterId,
        layer: Layer,
        jump: Option<f32>,
        change: impl FnOnce(&mut Playback),
    ) -> Result<()> {
        let now = self.now;
        let character = self.character_mut(id)?;
        let idle = || Error::invalid(format_args!("layer {}", layer.0), "it is playing nothing");
        let index = character.animator.newest(layer).ok_or_else(idle)?;
        let entry = &mut character.animator.entries[index];
        let mut playback = entry.playback.clone();
        let was_at_end = entry.has_ended(now) || playback.speed == 0.0 && jump.is_none() && entry.phase(now) == 1.0;
        change(&mut playback);
        playback.check()?;
        let cycles = jump.map_or(entry.cycles(now), |phase| Fixed::new(phase.into()));
        entry.playback = playback;
        entry.set_clock(cycles, now);
        let unfinished = (entry.playback.reports_events && !was_at_end).then(|| entry.clone());
        character.animator.retire(now);
        unfinished.inspect(|entry| self.report_if_ended(id, entry));
        self.animation_changed(id.index());
        Ok(())
    }

    pub(super) fn animation_changed(&mut self, row: usize) {
        if let Some(character) = &mut self.rows[row].character
            && let of_modifiers = character.modifiers.as_ref().and_then(|all| all.next_deadline())
            && let Some(deadline) = character.animator.next_deadline(self.now).into_iter().chain(of_modifiers).min()
            && character.deadline.is_none_or(|queued| deadline < queued)
        {
            character.deadline = Some(deadline);
            self.deadlines.push(Reverse((deadline, row as u32)));
        }
        if self.rows[row].character.as_ref().is_some_and(|character| character.animator.needs_tick()) {
            self.ticking.insert(row as u32);
        }
        self.touch(row);
    }
}

fn check_layer(Layer(layer): Layer) -> Result<()> {
    let first = Layer::GET_UP.0;
    ensure!(layer < first, format_args!("layer {layer}"), "those from {first} up are kept for falling and getting up");
    Ok(())
}
