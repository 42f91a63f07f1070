//! A clip's poses at even steps. Far characters take the nearest one, so they need no posing.

use glam::Affine3A;

use crate::asset::{Clip, Transform};

const STEPS_PER_SECOND: f32 = 120.0;
/// With fewer, a limb could go and come back between two steps.
const FEWEST_STEPS_PER_SECOND: f32 = 30.0;
/// For one clip: 10 MiB on the device.
const MOST_MATRICES: usize = 1 << 17;

pub(crate) struct BakedClip {
    /// A `model_from_bone` for each bone, at the start, at the end of each step in turn.
    pub matrices: Vec<Affine3A>,
    /// The same poses on their parents, for blending.
    pub locals: Vec<Transform>,
    pub bone_count: usize,
    /// Whether the steps are short enough to show how far the clip moves between them.
    pub is_dense: bool,
}

impl BakedClip {
    pub fn new(clip: &Clip) -> Self {
        let (bone_count, duration) = (clip.skeleton().list().len(), clip.duration());
        let steps = ((duration * STEPS_PER_SECOND).ceil() as usize).min(MOST_MATRICES / bone_count).max(1);
        let pose = |step: usize| clip.pose_at(duration * (step as f32 / steps as f32));
        let is_dense = steps as f32 >= duration * FEWEST_STEPS_PER_SECOND;
        let (mut matrices, mut locals) = (Vec::new(), Vec::new());
        for pose in (0..=steps).map(pose) {
            matrices.extend(pose.model_matrices());
            locals.extend(pose.locals());
        }
        Self { matrices, locals, bone_count, is_dense }
    }

    pub fn poses(&self) -> std::slice::ChunksExact<'_, Affine3A> {
        self.matrices.chunks_exact(self.bone_count)
    }
}
