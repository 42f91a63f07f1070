//! How far modifiers can take a character from where its playbacks have it.
//!
//! A box that is too large has a character drawn as if it were nearer. So for one that plays a single clip, a gaze is
//! measured at its limits. Any other operation keeps its branch in a ball around the branch's top.

use super::{
    bounds::sole,
    gaze_bounds::between_samples,
    looks::StoredLook,
    loose_bounds,
    modifiers::operations_of,
    stores::Stores,
    tight_bounds::{Extent, farthest},
};
use crate::{
    animation::Source,
    asset::{BoneId, Bounds},
    crowd::{Character, Crowd, Gaze, Limb, Operation},
};

/// Limits are rounded up to this many radians, so that few are ever measured.
const LIMIT_STEP: f32 = 0.2;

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
