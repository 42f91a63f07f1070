//! The first [stage](super::stages) of a pose: samples a stack of playbacks, and blends them.

use glam::Quat;

use super::{Animator, Entry, Fixed, Pose, Source, blend_arc};
use crate::asset::{BoneId, Skeleton, Skin, Transform};

/// A bone's transform, a morph's weight or a step over the ground.
pub(super) trait Blend: Copy {
    fn mix(self, other: Self, t: f32) -> Self;
    /// Adds a share of how `value` differs from `reference`.
    fn add(self, value: Self, reference: Self, weight: f32) -> Self;
}

impl Blend for Transform {
    fn mix(self, other: Self, t: f32) -> Self {
        if t >= 1.0 { other } else { self.mixed(other, t) }
    }

    fn add(self, value: Self, reference: Self, weight: f32) -> Self {
        let turn = blend_arc(Quat::IDENTITY, reference.rotation.conjugate() * value.rotation, weight);
        Self {
            translation: self.translation + (value.translation - reference.translation) * weight,
            rotation: (self.rotation * turn).normalize(),
            scale: self.scale + (value.scale - reference.scale) * weight,
        }
    }
}

impl Blend for f32 {
    fn mix(self, other: Self, t: f32) -> Self {
        self + (other - self) * t
    }

    fn add(self, value: Self, reference: Self, weight: f32) -> Self {
        self + (value - reference) * weight
    }
}

impl Animator {
    pub(crate) fn pose(&self, skeleton: &Skeleton, now: Fixed) -> Pose {
        let locals = skeleton.bones().map(|bone| self.local(skeleton, bone, now)).collect();
        Pose { skeleton: skeleton.clone(), locals }
    }

    pub(super) fn local(&self, skeleton: &Skeleton, bone: BoneId, now: Fixed) -> Transform {
        let rest = skeleton.list()[bone.index()].rest;
        self.evaluate(rest, now, |entry, under| {
            let playback = &entry.playback;
            let at = |phase: f32| {
                let of = |clip: &crate::Clip| clip.local_at(bone, phase * clip.duration());
                let own = match &playback.source {
                    Source::Clip(clip) => of(clip),
                    Source::Pair(first, second) => of(first).mix(of(second), playback.mix),
                    Source::Nothing | Source::Pose(_) => rest,
                };
                playback.third().map_or(own, |(third, share)| own.mix(of(third), share))
            };
            let value = match &playback.source {
                Source::Nothing => return under,
                Source::Pose(pose) => pose.locals[bone.index()],
                Source::Clip(_) | Source::Pair(..) => at(entry.phase(now)),
            };
            let weight = playback.weight * playback.mask.as_ref().map_or(1.0, |mask| mask.0.weights[bone.index()]);
            if playback.is_additive { under.add(value, at(0.0), weight) } else { under.mix(value, weight) }
        })
    }

    /// A clip with no track for the morph leaves it as the layers below have it.
    pub(super) fn morph_weight(&self, skin: &Skin, morph: usize, now: Fixed) -> f32 {
        self.evaluate(skin.default_morph_weights[morph], now, |entry, under| {
            let playback = &entry.playback;
            let change = |(clip, share): (&crate::Clip, f32)| {
                let track = &clip.0.morphs[clip.morph_track(skin, morph)?].track;
                let reference = if playback.is_additive { track.value_at(0.0, false).x } else { under };
                Some((track.value_at(entry.phase(now) * clip.duration(), false).x - reference) * share)
            };
            under.add(playback.clips().filter_map(change).sum(), 0.0, playback.weight)
        })
    }

    /// `apply` gives what an entry alone would make of the layers below it.
    pub(super) fn evaluate<T: Blend>(&self, rest: T, now: Fixed, apply: impl Fn(&Entry, T) -> T) -> T {
        self.entries.chunk_by(|a, b| a.playback.layer == b.playback.layer).fold(rest, |under, layer| {
            layer.iter().fold(under, |current, entry| current.mix(apply(entry, under), entry.fade(now)))
        })
    }
}
