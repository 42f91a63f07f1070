//! A clip as the GPU plays it.

mod far_poses;
mod keys;

use serde::{Deserialize, Serialize};

pub(crate) use self::{far_poses::*, keys::*};
use crate::asset::Clip;

#[derive(Serialize, Deserialize)]
pub(crate) struct BakedClip {
    pub keys: PackedKeys,
    pub far_poses: FarPoses,
}

impl BakedClip {
    pub fn new(clip: &Clip) -> Self {
        Self { keys: PackedKeys::new(clip), far_poses: FarPoses::new(clip) }
    }

    pub fn is_sound(&self, clip: &Clip) -> bool {
        self.keys.is_sound(clip) && self.far_poses.is_sound(clip)
    }
}
