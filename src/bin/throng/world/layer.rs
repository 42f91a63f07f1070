//! A second clip on everybody's upper body.

use std::collections::HashMap;

use throng::{BoneMask, Clip, Crowd, HumanBone, Layer, Playback};

use crate::error::Result;

/// Another than the one that spreads the phases of the clips beneath.
const PHASE_STEP: f64 = 0.754_877_666_246_692_7;

/// Those with no spine, such as animals, are left as they are.
pub fn play_from_spine_up(crowd: &mut Crowd, clip: &Clip) -> Result<()> {
    let mut masks = HashMap::new();
    for (index, id) in crowd.ids().enumerate().collect::<Vec<_>>() {
        let look = crowd.look(id)?;
        let Some(spine) = look.rig().bone(HumanBone::Spine) else { continue };
        if !masks.contains_key(look.skeleton()) {
            masks.insert(look.skeleton().clone(), BoneMask::empty(look.skeleton()).with_branch(spine, 1.0)?);
        }
        let playback = Playback::new(clip).layer(Layer(1)).mask(&masks[look.skeleton()]);
        crowd.play(id, playback.phase((index as f64 * PHASE_STEP).fract() as f32))?;
    }
    if masks.is_empty() && !crowd.is_empty() {
        return Err("--layer: no character has a bone that is known as a spine".into());
    }
    Ok(())
}
