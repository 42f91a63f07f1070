//! What every clip that is made from another needs.

use glam::Vec4;

use crate::{
    Result,
    asset::{Clip, ClipBuilder, Interpolation, Keys, Track},
};

/// Keys at 24 a second or faster are kept as they are; wider gaps are filled at this rate.
const WIDEST_GAP: f32 = 0.05;
const FILL_RATE: f32 = 30.0;
/// Bounds the memory that a clip with an absurd duration can ask for.
const MAX_KEYS: usize = 1 << 16;

/// Increasing times from zero to the clip's duration, close enough together to join with straight lines.
pub(super) fn sample_times(clip: &Clip) -> Vec<f32> {
    let duration = clip.duration();
    let mut keys = vec![0.0, duration];
    for track in clip.0.bones.iter().flatten().flatten() {
        for (key, &time) in track.times.iter().enumerate().filter(|(_, time)| **time > 0.0) {
            keys.push(time);
            let jumps = || match track.interpolation {
                Interpolation::Step => !track.values[key].abs_diff_eq(track.values[key - 1], 1e-5),
                _ => track.times[key - 1] == time,
            };
            if key > 0 && jumps() {
                keys.push(time.next_down());
            }
        }
    }
    keys.sort_by(f32::total_cmp);
    keys.dedup();
    if keys.len() as f32 + duration * FILL_RATE > MAX_KEYS as f32 {
        return (0..=MAX_KEYS).map(|key| key as f32 / MAX_KEYS as f32 * duration).collect();
    }
    let fill = |pair: &[f32]| {
        let (start, gap) = (pair[0], pair[1] - pair[0]);
        let steps = if gap > WIDEST_GAP { (gap * FILL_RATE).ceil() as usize } else { 1 };
        (0..steps).map(move |step| start + gap * step as f32 / steps as f32)
    };
    keys.windows(2).flat_map(fill).chain([duration]).collect()
}

/// Adds the original's events, root motion and morph tracks, and builds the clip. Morphs are matched by name alone.
pub(super) fn finish_like(builder: ClipBuilder, original: &Clip) -> Result<Clip> {
    // A clip holds its morph tracks last first.
    let morphs = original.0.morphs.iter().rev();
    let mut clip = morphs
        .fold(builder, |builder, morph| builder.morph(&morph.name, narrowed(&morph.track, |value| value.x)))
        .build()?;
    let data = clip.0.make_mut();
    data.events.clone_from(&original.0.events);
    data.root.clone_from(&original.0.root);
    Ok(clip)
}

pub(super) fn narrowed<T>(track: &Track, narrow: fn(Vec4) -> T) -> Keys<T> {
    let values = track.values.iter().copied().map(narrow).collect();
    Keys { times: track.times.clone(), values, interpolation: track.interpolation }
}
