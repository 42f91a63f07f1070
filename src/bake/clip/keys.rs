//! A clip's keys at one even rate, eight bytes each, so that the GPU finds them with no search.
//!
//! A channel that this would change by more than the tolerances keeps its own keys. So do steps, which stay sharp, and
//! curves. `shaders/passes/posing/keys.glsl` reads both kinds.

use std::collections::BTreeMap;

use glam::{Quat, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::{
    animation::short_arc,
    asset::{Bounds, Clip, Interpolation, Track, largest_scale},
    bake::fixed_point::{Triple, pack_triple, step_for, unpack_triple},
    binary::array,
};

/// In radians.
const ROTATION_TOLERANCE: f32 = 2e-5;
/// As a share of the skeleton's size, or of a scale's or a weight's largest value.
const LENGTH_TOLERANCE: f32 = 1e-5;
/// Of half the turn from one frame to the next. Within it, far characters may take the chord for the arc.
const LEAST_COSINE: f32 = 0.9;
/// A track with fewer keys than this share of the frames is smaller as it is.
const MOST_FRAMES_PER_KEY: usize = 64;
const RATES_TRIED: usize = 3;

/// A channel's word has, from the top: its step's exponent (8 bits), its kind (2), and its place among its kind (22).
pub(crate) const CHANNEL_KIND_SHIFT: u32 = 22;
const CHANNEL_PLACE: u32 = (1 << CHANNEL_KIND_SHIFT) - 1;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ChannelKind {
    Constant,
    Even,
    Exact,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PackedKeys {
    /// In the order of [`Channel::all`].
    #[serde(with = "array")]
    pub channels: Vec<u32>,
    /// The constants, then each frame from the clip's start to its end.
    #[serde(with = "array")]
    pub keys: Vec<Triple>,
    pub constant_count: u32,
    pub keys_in_frame: u32,
    /// One fewer than the frames.
    pub spans: u32,
}

pub(crate) struct Channel<'a> {
    /// Unless it is constant.
    pub track: Option<&'a Track>,
    pub first: Vec4,
    is_rotation: bool,
    tolerance: f32,
}

impl<'a> Channel<'a> {
    /// Translation, rotation and scale for each bone, then the morph tracks.
    pub fn all(clip: &'a Clip) -> Vec<Self> {
        let (bones, rest) = (clip.skeleton().list(), clip.skeleton().rest_matrices());
        let size = Bounds::of(rest.iter().map(|bone| bone.translation.into())).size().length();
        let mut all = Vec::new();
        for (index, bone) in bones.iter().enumerate() {
            let [translation, rotation, scale] = clip.0.tracks(index).each_ref().map(Option::as_ref);
            let unit = bone.parent.map_or(1.0, |parent| largest_scale(&rest[parent.index()].matrix3));
            all.push(Self::new(translation, bone.rest.translation.extend(0.0), Some(size / unit)));
            let rotation = Self::new(rotation, bone.rest.rotation.into(), None);
            all.push(Self { is_rotation: true, tolerance: ROTATION_TOLERANCE, ..rotation });
            all.push(Self::new(scale, bone.rest.scale.extend(0.0), None));
        }
        all.extend(clip.0.morphs.iter().map(|morph| Self::new(Some(&morph.track), Vec4::ZERO, None)));
        all
    }

    fn new(track: Option<&'a Track>, rest: Vec4, size: Option<f32>) -> Self {
        let size = size.unwrap_or_else(|| track.map_or(rest.abs(), Track::largest).max_element());
        let first = track.map_or(rest, |track| track.value_at(0.0, false));
        let track = track.filter(|track| track.times.len() > 1);
        Self { track, first, is_rotation: false, tolerance: LENGTH_TOLERANCE * size }
    }

    /// A rotation becomes its stereographic projection, which is as fine at any angle.
    fn flattened(&self, value: Vec4) -> Vec3 {
        if self.is_rotation {
            value.truncate() * 1f32.copysign(value.w) / (1.0 + value.w.abs())
        } else {
            value.truncate()
        }
    }

    fn restored(&self, flat: Vec3) -> Vec4 {
        let square = flat.length_squared();
        if self.is_rotation { (flat * 2.0).extend(1.0 - square) / (1.0 + square) } else { flat.extend(0.0) }
    }

    fn is_near(&self, a: Vec4, b: Vec4) -> bool {
        (if self.is_rotation { 2.0 * a.distance(b).min(a.distance(-b)) } else { a.distance(b) }) <= self.tolerance
    }

    /// The step, and the keys: one for a constant, and else one for each frame.
    fn packed(&self, duration: f32, spans: usize) -> Option<(f32, Vec<Triple>)> {
        let frames: Vec<Vec4> = match self.track {
            None => vec![self.first],
            Some(track)
                if track.interpolation == Interpolation::Linear && spans <= MOST_FRAMES_PER_KEY * track.times.len() =>
            {
                let time = |frame: usize| (f64::from(duration) * frame as f64 / spans as f64) as f32;
                (0..=spans).map(|frame| track.value_at(time(frame), self.is_rotation)).collect()
            }
            Some(_) => return None,
        };
        let flat = || frames.iter().map(|&value| self.flattened(value));
        let step = step_for(flat());
        let keys: Vec<_> = flat().map(|value| pack_triple(value, step)).collect();
        let read: Vec<_> = keys.iter().map(|&key| self.restored(unpack_triple(key, step))).collect();
        // Both are straight between their keys, so they are furthest apart at a key of one or the other.
        let passes_through = |(&time, &value): (&f32, &Vec4)| {
            let place = (f64::from(time) / f64::from(duration)).clamp(0.0, 1.0) * spans as f64;
            let frame = (place as usize).min(spans - 1);
            let ([from, to], t) = ([read[frame], read[frame + 1]], (place - frame as f64) as f32);
            let arc = || short_arc(Quat::from_vec4(from), Quat::from_vec4(to), t).into();
            self.is_near(value, if self.is_rotation { arc() } else { from.lerp(to, t) })
        };
        let is_faithful = frames.iter().zip(&read).all(|(&a, &b)| self.is_near(a, b))
            && self.track.is_none_or(|track| track.times.iter().zip(&track.values).all(passes_through));
        let is_gentle = !self.is_rotation || read.windows(2).all(|pair| pair[0].dot(pair[1]).abs() >= LEAST_COSINE);
        (is_faithful && is_gentle).then_some((step, keys))
    }
}

/// The numbers of spans that the tracks seem to have been keyed with, by how many keys speak for each.
fn likely_spans(channels: &[Channel<'_>], duration: f32) -> Vec<usize> {
    let mut votes: BTreeMap<usize, usize> = BTreeMap::from([(1, 0)]);
    for times in channels.iter().filter_map(|channel| Some(&channel.track?.times)) {
        let gaps = times.windows(2).map(|pair| pair[1] - pair[0]).filter(|gap| *gap > 1e-4);
        let spans = (duration / gaps.fold(duration, f32::min)).round() as usize;
        *votes.entry(spans.clamp(1, MOST_FRAMES_PER_KEY * times.len())).or_default() += times.len();
    }
    let mut likely: Vec<_> = votes.iter().collect();
    likely.sort_by_key(|(_, votes)| std::cmp::Reverse(**votes));
    likely.into_iter().take(RATES_TRIED).map(|(spans, _)| *spans).collect()
}

impl PackedKeys {
    pub(super) fn new(clip: &Clip) -> Self {
        let channels = Channel::all(clip);
        let attempts = likely_spans(&channels, clip.duration()).into_iter().map(|spans| {
            (spans, channels.iter().map(|channel| channel.packed(clip.duration(), spans)).collect::<Vec<_>>())
        });
        let left_out = |all: &[Option<_>]| all.iter().filter(|one| one.is_none()).count();
        let (spans, packed) =
            attempts.min_by_key(|(spans, all)| (left_out(all), *spans)).expect("one span is always tried");

        let (mut counts, mut constants, mut even) = ([0u32; 3], Vec::new(), Vec::new());
        let word = |one: Option<(f32, Vec<Triple>)>| {
            let (step, keys) = one.unwrap_or_default();
            let kind =
                [ChannelKind::Exact, ChannelKind::Constant].get(keys.len()).copied().unwrap_or(ChannelKind::Even);
            if kind == ChannelKind::Even {
                even.push(keys)
            } else {
                constants.extend(keys)
            }
            counts[kind as usize] += 1;
            step.to_bits() << 1 | (kind as u32) << CHANNEL_KIND_SHIFT | (counts[kind as usize] - 1) & CHANNEL_PLACE
        };
        let channels = packed.into_iter().map(word).collect();
        let frames = (0..=spans).flat_map(|frame| even.iter().map(move |keys| keys[frame]));
        let keys = constants.into_iter().chain(frames).collect();
        Self { channels, keys, constant_count: counts[0], keys_in_frame: counts[1], spans: spans as u32 }
    }

    /// For each channel, whether it keeps its own keys.
    pub fn are_exact(&self) -> impl Iterator<Item = bool> {
        self.channels.iter().map(|word| word >> CHANNEL_KIND_SHIFT & 3 == ChannelKind::Exact as u32)
    }

    pub(super) fn is_sound(&self, clip: &Clip) -> bool {
        let counts =
            [self.constant_count, self.keys_in_frame, self.are_exact().filter(|&is_exact| is_exact).count() as u32, 0];
        self.channels.len() == 3 * clip.skeleton().list().len() + clip.0.morphs.len()
            && self.channels.iter().all(|word| word & CHANNEL_PLACE < counts[(word >> CHANNEL_KIND_SHIFT & 3) as usize])
            && self.spans > 0
            && self.keys.len() as u64 == u64::from(counts[0]) + (u64::from(self.spans) + 1) * u64::from(counts[1])
    }
}
