//! The bounds of a clip with a gaze at its limits.

use std::{cell::OnceCell, collections::HashMap};

use glam::{Affine3A, Vec3};

use super::tight_bounds::Extent;
use crate::{
    asset::{BoneId, Bounds, Clip, ClipData, Skin, SkinData, Watch},
    bake::poses_at_steps,
    crowd::Gaze,
};

const POSES_PER_SECOND: f32 = 10.0;
const MOST_POSES: u32 = 64;
/// The shares of the yaw limit and of the pitch limit that are measured.
const YAWS: [f32; 5] = [-1.0, -0.5, 0.0, 0.5, 1.0];
const PITCHES: [f32; 3] = [-1.0, 0.0, 1.0];

/// A gaze's bones, and the bits of its limits and its forward.
type GazeKey = Option<([BoneId; 4], [u32; 2], [u32; 3])>;
type Pose = Vec<Affine3A>;

#[derive(Default)]
pub(super) struct GazeBounds {
    /// Where each bone's joint can be.
    joints: HashMap<(Watch<ClipData>, GazeKey), Vec<Bounds>>,
    skins: HashMap<(Watch<SkinData>, Watch<ClipData>, GazeKey), Bounds>,
}

impl GazeBounds {
    /// The box of the skins, and that of each joint.
    pub fn get<'a>(
        &mut self,
        skins: impl Iterator<Item = &'a Skin>,
        clip: &Clip,
        gaze: Option<&Gaze>,
    ) -> (Bounds, &[Bounds]) {
        let key =
            gaze.map(|gaze| (gaze.chain, gaze.limits.map(f32::to_bits), gaze.forward.to_array().map(f32::to_bits)));
        let poses = OnceCell::new();
        let poses = || poses.get_or_init(|| extreme_poses(clip, gaze)).iter();
        let of_skin = |skin: &Skin| {
            let measure = || poses().map(|pose| Extent::of_pose(skin, pose).bounds).fold(Bounds::EMPTY, Bounds::union);
            *self.skins.entry((skin.0.watch(), clip.0.watch(), key)).or_insert_with(measure)
        };
        let bounds = skins.filter(|_| gaze.is_some()).map(of_skin).fold(Bounds::EMPTY, Bounds::union);
        let of_joint = |bone: BoneId| Bounds::of(poses().map(|pose| Vec3::from(pose[bone.index()].translation)));
        (
            bounds,
            self.joints.entry((clip.0.watch(), key)).or_insert_with(|| clip.skeleton().bones().map(of_joint).collect()),
        )
    }

    pub fn sweep(&mut self) {
        self.joints.retain(|(clip, _), _| clip.is_alive());
        self.skins.retain(|(skin, clip, _), _| skin.is_alive() && clip.is_alive());
    }
}

fn extreme_poses(clip: &Clip, gaze: Option<&Gaze>) -> Vec<Pose> {
    let poses = poses_at_steps(clip, ((clip.duration() * POSES_PER_SECOND) as u32).clamp(12, MOST_POSES));
    let Some(gaze) = gaze else { return poses.collect() };
    let turns = || YAWS.into_iter().flat_map(|yaw| PITCHES.map(|pitch| [yaw * gaze.limits[0], pitch * gaze.limits[1]]));
    poses.flat_map(|pose| turns().map(move |turn| gaze.turned(clip.skeleton(), pose.clone(), turn))).collect()
}

/// The most that a turn between those that are measured bulges beyond them, as a share of the distance from its joint.
pub(super) fn between_samples(Gaze { limits: [yaw, pitch], .. }: &Gaze) -> f32 {
    1.0 - (yaw / 4.0).cos() * (pitch / 2.0).cos()
}
