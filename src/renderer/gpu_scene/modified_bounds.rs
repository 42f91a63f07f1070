//! How far modifiers can take a character from where its playbacks have it.
//!
//! A box that is too large has a character drawn as if it were nearer. So for one that plays a single clip, a gaze is
//! measured at its limits. Any other operation keeps its branch in a ball around the branch's top.

use std::{cell::OnceCell, collections::HashMap};

use glam::{Affine3A, Vec3};

use super::{
    bounds::sole,
    looks::StoredLook,
    loose_bounds,
    modifiers::operations_of,
    stores::Stores,
    tight_bounds::{Extent, farthest},
};
use crate::{
    animation::Source,
    asset::{BoneId, Bounds, Clip, ClipData, Skin, SkinData, Watch},
    bake::poses_at_steps,
    crowd::{Character, Crowd, Gaze, Limb, Operation},
};

const POSES_PER_SECOND: f32 = 10.0;
const MOST_POSES: u32 = 64;
/// The shares of the yaw limit and of the pitch limit that are measured.
const YAWS: [f32; 5] = [-1.0, -0.5, 0.0, 0.5, 1.0];
const PITCHES: [f32; 3] = [-1.0, 0.0, 1.0];
/// Limits are rounded up to this many radians, so that few are ever measured.
const LIMIT_STEP: f32 = 0.2;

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
    fn get<'a>(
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

impl Stores {
    /// Widens the extent of a character's playbacks, to which morphs and fur have added `swelling`. Returns the furthest
    /// that its modifiers can move a point.
    pub(super) fn allow_for_modifiers(
        &mut self,
        crowd: &Crowd,
        character: &Character,
        look: &StoredLook,
        (extent, swelling): (&mut Extent, f32),
    ) -> f32 {
        let (Some(all), entries) = (character.modifiers.as_deref(), &character.animator.entries) else { return 0.0 };
        let (mesh_set, limits) = (&*look.mesh_set, self.limits(look, entries));
        let radii = loose_bounds::radii(&mesh_set.links, &limits);
        let radius = |bone: BoneId| mesh_set.link_of(bone.index()).map_or(0.0, |link| radii[link]);
        // A floor that leans one way may be over ground that falls the other.
        let steepness =
            crowd.ground.as_ref().map_or(0.0, |ground| ground.0.steepness) * all.lean().map_or(1.0, |_| 2.0);
        // What is done to different limbs does not add up, but the trunk carries them all.
        let (mut of_trunk, mut of_limbs, mut lowered) = (0.0, 0.0f32, 0.0);
        let (mut gaze, mut tops, mut rotates) = (None, Vec::new(), false);
        for (applied, operation) in operations_of(all, crowd) {
            let weight = applied.ramp.largest();
            match operation {
                &Operation::Rotate(bone) => {
                    (of_trunk, rotates) = (of_trunk + 2.0 * radius(bone) * (2.0 * weight).min(1.0), true)
                }
                Operation::Lower { most, .. } => lowered = weight * most.min(farthest(extent.bounds) * steepness),
                Operation::Look(own @ Gaze { chain, limits: [yaw, pitch], .. }) => {
                    let whole = 2.0 * ((yaw / 2.0).cos() * (pitch / 2.0).cos()).acos();
                    let shares =
                        Gaze::SHARES.into_iter().scan(0.0, |done, share| Some(share - std::mem::replace(done, share)));
                    of_trunk += chain
                        .iter()
                        .zip(shares)
                        .map(|(&bone, share)| radius(bone) * (1.2 * whole * weight * share).min(2.0))
                        .sum::<f32>();
                    // The eyes come after the head.
                    if gaze.is_none() {
                        gaze = Some(Gaze {
                            limits: own.limits.map(|limit| (limit / LIMIT_STEP - 1e-3).ceil() * LIMIT_STEP),
                            ..*own
                        });
                        continue;
                    }
                }
                Operation::Springs(_) => {
                    let (first, rigs) = (tops.len(), applied.modifier.springs.iter());
                    tops.extend(rigs.flat_map(|rig| rig.0.tops()));
                    of_trunk += 2.0 * tops[first..].iter().map(|&top| radius(top)).fold(0.0, f32::max);
                    continue;
                }
                &Operation::Reach(Limb { bones: [upper, ..], .. }) => of_limbs = of_limbs.max(2.0 * radius(upper)),
                &Operation::Plant { limb: Limb { bones: [upper, _, foot], .. }, .. } => {
                    // A straight knee goes much further out than its foot goes up.
                    let knee = (lowered * radius(upper)).sqrt();
                    of_limbs = of_limbs.max(lowered + knee + radius(foot) * steepness.min(2.0));
                }
            }
            tops.extend((!matches!(operation, Operation::Lower { .. })).then(|| operation.bones()[0]));
        }
        let widened = match sole(entries) {
            // A bone that is rotated first would turn the gaze another way than was measured.
            Some(Source::Clip(clip)) if !(rotates && gaze.is_some()) => {
                let (gazing, joints) =
                    self.gaze_bounds.get(mesh_set.meshes.iter().map(|mesh| &mesh.skin), clip, gaze.as_ref());
                let margin = gaze.map_or(0.0, |gaze| {
                    between_samples(&gaze) * radius(gaze.chain[3]).max(radius(gaze.chain[0]) / 4.0)
                });
                let balls = tops.into_iter().map(|top| joints[top.index()].padded(radius(top)));
                balls.fold(gazing, Bounds::union).padded(margin + swelling).union(extent.bounds)
            }
            _ => loose_bounds::extent(&mesh_set.links, &limits).bounds.padded(swelling),
        };
        extent.bounds = widened.padded(lowered);
        of_trunk + of_limbs + lowered
    }
}

/// The most that a turn between those that are measured bulges beyond them, as a share of the distance from its joint.
fn between_samples(Gaze { limits: [yaw, pitch], .. }: &Gaze) -> f32 {
    1.0 - (yaw / 4.0).cos() * (pitch / 2.0).cos()
}
