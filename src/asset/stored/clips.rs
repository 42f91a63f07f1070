use glam::Vec4;
use serde::{Deserialize, Serialize};

use super::{
    meshes::{Outputs, prebaked},
    skeleton::bone_at,
    table::at,
};
use crate::{
    Result,
    asset::{Clip, Interpolation, Skeleton, Track, clip::MorphTrack, loading::Budget},
    binary::Array,
    error::ensure,
};

const INTERPOLATIONS: [Interpolation; 3] = [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic];

#[derive(Serialize, Deserialize)]
pub(super) struct StoredClip {
    name: String,
    duration: f32,
    /// Each with three times its bone's place, plus 0 for translation, 1 for rotation or 2 for scale.
    bones: Vec<(usize, StoredTrack)>,
    morphs: Vec<StoredMorphTrack>,
    events: Vec<(f32, String)>,
    root: Option<StoredTrack>,
    outputs: Outputs,
}

#[derive(Serialize, Deserialize)]
struct StoredMorphTrack {
    name: String,
    owner: Option<(usize, usize)>,
    track: StoredTrack,
}

#[derive(Serialize, Deserialize)]
struct StoredTrack {
    interpolation: usize,
    times: Array<f32>,
    values: Array<Vec4>,
}

impl StoredTrack {
    fn of(track: &Track) -> Self {
        let Track { times, values, interpolation } = track.clone();
        Self { interpolation: interpolation as usize, times: Array(times), values: Array(values) }
    }

    fn restore(self) -> Result<Track> {
        let interpolation = *at(&INTERPOLATIONS, self.interpolation, "interpolation")?;
        Ok(Track { times: self.times.0, values: self.values.0, interpolation })
    }
}

impl StoredClip {
    pub fn of(Clip(clip): &Clip, outputs: Outputs) -> Self {
        let bones = clip.bones.iter().flatten().enumerate();
        let morph = |MorphTrack { name, owner, track }: &MorphTrack| StoredMorphTrack {
            name: name.clone(),
            owner: *owner,
            track: StoredTrack::of(track),
        };
        Self {
            name: clip.name.clone(),
            duration: clip.duration,
            bones: bones.filter_map(|(channel, track)| Some((channel, StoredTrack::of(track.as_ref()?)))).collect(),
            // The builder turns them round again.
            morphs: clip.morphs.iter().rev().map(morph).collect(),
            events: clip.events.iter().map(|(phase, name)| (*phase, name.to_string())).collect(),
            root: clip.root.as_ref().map(StoredTrack::of),
            outputs,
        }
    }

    pub fn restore(self, skeleton: &Skeleton, budget: &Budget<'_>) -> Result<Clip> {
        let mut builder = Clip::builder(self.name, skeleton);
        for (channel, track) in self.bones {
            builder.bones.push((bone_at(skeleton, channel / 3)?, channel % 3, track.restore()?));
        }
        for StoredMorphTrack { name, owner, track } in self.morphs {
            builder.morphs.push(MorphTrack { name, owner, track: track.restore()? });
        }
        let bones = builder.bones.iter().map(|(bone, ..)| bone.index() as u64 + 1).max();
        budget.reserve(bones.unwrap_or(0), size_of::<[Option<Track>; 3]>() as u64)?;
        let mut clip = builder.build()?;

        let data = clip.0.make_mut();
        ensure!((0.0..=f32::MAX).contains(&self.duration), "duration", "it is {}", self.duration);
        let phases = || self.events.iter().map(|(phase, _)| *phase);
        ensure!(
            phases().is_sorted() && phases().all(|phase| (0.0..=1.0).contains(&phase)),
            "events",
            "they are out of order"
        );
        data.duration = self.duration;
        data.events = self.events.into_iter().map(|(phase, name)| (phase, name.into())).collect();
        data.root = self.root.map(StoredTrack::restore).transpose()?;
        data.root.iter_mut().try_for_each(|root| root.validate(false))?;
        data.prebaked = prebaked(self.outputs);
        Ok(clip)
    }
}
