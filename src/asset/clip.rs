use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use super::{BoneId, Prebaked, Shared, Skeleton, Skin, transform::normalized};
use crate::{
    Result,
    error::{ensure, quoted},
};

/// The values match `INTERPOLATION_*` in the shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    Cubic,
}

/// A value over time. Times are in seconds and never decrease; outside them the nearest key holds.
#[derive(Clone, Debug)]
pub struct Keys<T> {
    pub(crate) times: Vec<f32>,
    /// For cubic keys: the incoming tangent, the value and the outgoing tangent of each.
    pub(crate) values: Vec<T>,
    pub(crate) interpolation: Interpolation,
}

impl<T> Keys<T> {
    /// Each value holds until the next key.
    pub fn step(times: Vec<f32>, values: Vec<T>) -> Self {
        Self { times, values, interpolation: Interpolation::Step }
    }

    /// Straight lines between keys; rotations take the short arc.
    pub fn linear(times: Vec<f32>, values: Vec<T>) -> Self {
        Self { times, values, interpolation: Interpolation::Linear }
    }

    /// A Hermite spline. Each key is an incoming tangent, a value and an outgoing tangent, as in glTF.
    pub fn cubic(times: Vec<f32>, keys: Vec<[T; 3]>) -> Self {
        Self { times, values: keys.into_iter().flatten().collect(), interpolation: Interpolation::Cubic }
    }

    fn widened(self, widen: impl Fn(T) -> Vec4) -> Track {
        Keys {
            times: self.times,
            values: self.values.into_iter().map(widen).collect(),
            interpolation: self.interpolation,
        }
    }
}

/// Keys of any kind, padded to four numbers as the GPU reads them.
pub(crate) type Track = Keys<Vec4>;

impl Track {
    fn values_per_key(&self) -> usize {
        if self.interpolation == Interpolation::Cubic { 3 } else { 1 }
    }

    pub(super) fn validate(&mut self, is_rotation: bool) -> Result<()> {
        let (keys, values, stride) = (self.times.len(), self.values.len(), self.values_per_key());
        ensure!(keys > 0, "keys", "there are none");
        ensure!(values == keys * stride, "keys", "{keys} times need {} values, not {values}", keys * stride);
        for (key, time) in self.times.iter().enumerate() {
            ensure!(time.is_finite(), format_args!("key {key}"), "its time is {time}");
            ensure!(key == 0 || self.times[key - 1] <= *time, format_args!("key {key}"), "its time goes backward");
        }
        for (index, value) in self.values.iter_mut().enumerate() {
            let key = index / stride;
            ensure!(value.is_finite(), format_args!("key {key}"), "{value} is not finite");
            if is_rotation && index % stride == stride / 2 {
                ensure!(value.length().is_normal(), format_args!("key {key}"), "{value} is not a rotation");
                *value = normalized(*value);
            }
        }
        Ok(())
    }

    /// Exporters key every channel of every bone, and most never change.
    fn collapse_if_constant(&mut self) {
        if self.interpolation != Interpolation::Cubic && self.values.iter().all(|value| *value == self.values[0]) {
            self.times.truncate(1);
            self.values.truncate(1);
            self.times.shrink_to_fit();
            self.values.shrink_to_fit();
        }
    }

    /// An upper bound on the size of each component at any time.
    pub(crate) fn largest(&self) -> Vec4 {
        let largest = |values: &mut dyn Iterator<Item = Vec4>| values.fold(Vec4::ZERO, |a, b| a.max(b.abs()));
        if self.interpolation != Interpolation::Cubic {
            return largest(&mut self.values.iter().copied());
        }
        // A Hermite segment stays within the hull of its Bezier control points.
        let mut controls = self.times.windows(2).zip(self.values.windows(6).step_by(3)).flat_map(|(times, keys)| {
            let third = (times[1] - times[0]) / 3.0;
            [keys[1] + keys[2] * third, keys[4] - keys[3] * third, keys[4]]
        });
        largest(&mut controls).max(self.values[1].abs())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct MorphTrack {
    pub name: String,
    /// The glTF node and morph index that it was written for.
    pub owner: Option<(usize, usize)>,
    pub track: Track,
}

#[derive(Clone)]
pub(crate) struct ClipData {
    pub name: String,
    pub skeleton: Skeleton,
    pub duration: f32,
    /// Translation, rotation and scale, for each bone.
    pub bones: Vec<[Option<Track>; 3]>,
    pub morphs: Vec<MorphTrack>,
    /// Phases with their names, in order.
    pub events: Vec<(f32, Arc<str>)>,
    /// Root motion, as linear keys from zero: the way gone along x and z, and in y the angle turned, unwrapped.
    pub root: Option<Track>,
    pub prebaked: Prebaked,
}

/// An animation of one skeleton. Bones that it does not move keep their rest transform.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Clip(pub(crate) Shared<ClipData>);

impl Clip {
    /// Starts a clip that moves nothing.
    pub fn builder(name: impl Into<String>, skeleton: &Skeleton) -> ClipBuilder {
        ClipBuilder { name: name.into(), skeleton: skeleton.clone(), bones: Vec::new(), morphs: Vec::new() }
    }

    /// The name, which may be empty.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The time of the last key, in seconds. A clip always starts at zero, wherever its first key is.
    pub fn duration(&self) -> f32 {
        self.0.duration
    }

    /// The skeleton that it moves.
    pub fn skeleton(&self) -> &Skeleton {
        &self.0.skeleton
    }

    /// Which of the clip's morph tracks drives a morph of `skin`.
    pub(crate) fn morph_track(&self, skin: &Skin, morph: usize) -> Option<usize> {
        self.0.morphs.iter().position(|track| match (track.owner, skin.node) {
            (Some(owner), Some(node)) => owner == (node, morph),
            _ => track.name == skin.mesh.0.morphs[morph].name,
        })
    }
}

const CHANNEL_NAMES: [&str; 3] = ["translation", "rotation", "scale"];

/// Collects the tracks of a [`Clip`]. A second track for the same channel replaces the first.
#[derive(Clone, Debug)]
#[must_use]
pub struct ClipBuilder {
    name: String,
    skeleton: Skeleton,
    pub(super) bones: Vec<(BoneId, usize, Track)>,
    pub(super) morphs: Vec<MorphTrack>,
}

impl ClipBuilder {
    /// Moves a bone, relative to its parent.
    pub fn translation(mut self, bone: BoneId, keys: Keys<Vec3>) -> Self {
        self.bones.push((bone, 0, keys.widened(|value| value.extend(0.0))));
        self
    }

    /// Turns a bone, relative to its parent.
    pub fn rotation(mut self, bone: BoneId, keys: Keys<Quat>) -> Self {
        self.bones.push((bone, 1, keys.widened(Vec4::from)));
        self
    }

    /// Scales a bone.
    pub fn scale(mut self, bone: BoneId, keys: Keys<Vec3>) -> Self {
        self.bones.push((bone, 2, keys.widened(|value| value.extend(0.0))));
        self
    }

    /// Drives the weight of the morph with this name, on every worn part that has it.
    pub fn morph(self, name: impl Into<String>, keys: Keys<f32>) -> Self {
        self.owned_morph(name.into(), None, keys)
    }

    pub(crate) fn owned_morph(mut self, name: String, owner: Option<(usize, usize)>, keys: Keys<f32>) -> Self {
        self.morphs.push(MorphTrack { name, owner, track: keys.widened(|weight| Vec4::X * weight) });
        self
    }

    /// Checks that the bones exist, the times are in order and the values are finite.
    pub fn build(self) -> Result<Clip> {
        let element = format!("clip {}", quoted(&self.name));
        self.validated().map(|data| Clip(Shared::new(data))).map_err(|error| error.within(element))
    }

    fn validated(self) -> Result<ClipData> {
        let Self { name, skeleton, bones: tracks, mut morphs } = self;
        let mut duration = 0.0f32;
        let mut prepare = |track: &mut Track, is_rotation| -> Result<()> {
            track.validate(is_rotation)?;
            duration = duration.max(track.times[track.times.len() - 1]);
            track.collapse_if_constant();
            Ok(())
        };
        let mut bones = vec![[None, None, None]; tracks.iter().map(|track| track.0.index() + 1).max().unwrap_or(0)];
        for (bone, channel, mut track) in tracks {
            skeleton.check(bone)?;
            prepare(&mut track, channel == 1).map_err(|error| {
                error.within(format_args!(
                    "{} of {}",
                    CHANNEL_NAMES[channel],
                    quoted(&skeleton.list()[bone.index()].name)
                ))
            })?;
            bones[bone.index()][channel] = Some(track);
        }
        for morph in &mut morphs {
            prepare(&mut morph.track, false)
                .map_err(|error| error.within(format_args!("morph {}", quoted(&morph.name))))?;
        }
        // Lookups take the first match.
        morphs.reverse();
        Ok(ClipData {
            name,
            skeleton,
            duration,
            bones,
            morphs,
            events: Vec::new(),
            root: None,
            prebaked: Prebaked::default(),
        })
    }
}

impl ClipData {
    /// `bones` stops at the last animated bone, so a file of many small clips stays small.
    pub fn tracks(&self, bone: usize) -> &[Option<Track>; 3] {
        self.bones.get(bone).unwrap_or(&[None, None, None])
    }
}
