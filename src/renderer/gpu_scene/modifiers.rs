//! A character's modifiers as the shaders read them, and how far they can move it.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec4};

use super::{
    frame_demand::Demand,
    looks::StoredLook,
    loose_bounds,
    posed_bones::PosedBones,
    stores::Stores,
    tight_bounds::{Extent, farthest},
};
use crate::{
    asset::BoneId,
    crowd::{Applied, Character, Crowd, Gaze, Goal, Limb, Modifiers, Operation, Ramp, matrix_rows},
    renderer::records::{self, NONE, flag},
};

pub(super) struct StoredModifiers {
    pub record: records::Modifiers,
    pub operations: Vec<records::Operation>,
    pub bones: Arc<PosedBones>,
}

impl From<Ramp> for records::Ramp {
    fn from(Ramp { start, seconds, from, to }: Ramp) -> Self {
        Self { start: start.words(), seconds, from, to, unused: 0 }
    }
}

impl StoredModifiers {
    /// What it asks of a frame, besides what its look does.
    pub fn demand(&self) -> Demand {
        let (bone_span, modified) = (self.record.bone_span.into(), (!self.operations.is_empty()).into());
        Demand { modified, pose_vectors: 3 * bone_span * modified, bone_span, ..Demand::default() }
    }
}

impl Stores {
    /// `None` if the character has no modifiers, and neither rides nor carries.
    pub(super) fn modifiers(
        &mut self,
        crowd: &Crowd,
        row: u32,
        character: &Character,
        look: &StoredLook,
    ) -> Option<StoredModifiers> {
        let (mut seats, none) = (crowd.seats_on(row).peekable(), Modifiers::default());
        let all = character.modifiers.as_deref().or(seats.peek().map(|_| &none))?;
        let operations = operations_of(all, crowd);
        let named = operations.clone().flat_map(|(_, operation)| operation.bones()).chain(seats);
        let bones = self.posed_bones.get(&look.mesh_set, character.look.skeleton(), named, &mut self.records);
        let operations: Vec<_> = operations.map(|(applied, operation)| record_of(applied, operation, &bones)).collect();
        let lean = all.lean().filter(|_| all.stands_on_ground() && crowd.ground.is_some());
        let bone_from_rest =
            all.seat.and_then(|seat| Some(crowd.character(seat.mount).ok()?.bone_from_rest(seat.bone)));
        let record = records::Modifiers {
            bone_from_rest: matrix_rows(&bone_from_rest.unwrap_or(Affine3A::IDENTITY)),
            half_length: lean.map_or(Vec3::ZERO, |lean| lean.half_length).into(),
            mount: all.seat.map_or(0, |seat| seat.mount.index() as u32),
            leaning_up: lean.map_or(Vec3::ZERO, |_| character.up()).into(),
            seat_bone: all.seat.map_or(0, |seat| seat.bone.index() as u32),
            presence: all.presence.into(),
            lean: lean.map(|lean| lean.ramp.into()).unwrap_or_default(),
            bones: bones.block.start,
            bone_count: bones.count,
            bone_span: bones.branches.len() as u32,
            operation_count: operations.len() as u32,
            flags: flag(all.seat.is_some(), records::MODIFIERS_RIDE)
                | flag(all.ignores_ground, records::MODIFIERS_IGNORE_GROUND)
                | flag(lean.is_some(), records::MODIFIERS_LEAN)
                | flag(lean.is_some_and(|lean| lean.is_lying), records::MODIFIERS_LIE),
            ..Default::default()
        };
        Some(StoredModifiers { record, operations, bones })
    }

    /// Widens the extent of its playbacks, and returns the furthest that its modifiers can move a point. `swelling` is what
    /// morphs and fur have added to it.
    pub(super) fn allow_for_modifiers(
        &mut self,
        crowd: &Crowd,
        character: &Character,
        look: &StoredLook,
        (extent, swelling): (&mut Extent, f32),
    ) -> f32 {
        let Some(all) = character.modifiers.as_deref() else { return 0.0 };
        let (mesh_set, limits) = (&*look.mesh_set, self.limits(look, &character.animator.entries));
        let (radii, in_any_pose) =
            (loose_bounds::radii(&mesh_set.links, &limits), loose_bounds::extent(&mesh_set.links, &limits));
        let radius = |bone: BoneId| mesh_set.link_of(bone.index()).map_or(0.0, |link| radii[link]);
        // A lean takes the floor as far from the ground as level ground would be from a slope twice as steep.
        let steepness =
            crowd.ground.as_ref().map_or(0.0, |ground| ground.0.steepness) * all.lean().map_or(1.0, |_| 2.0);
        let (stride, mut lowered) = (farthest(extent.bounds), 0.0);
        // Those on different limbs do not add up, but those on the trunk carry them all.
        let (mut of_trunk, mut of_limbs) = (0.0, 0.0f32);
        for (applied, operation) in operations_of(all, crowd) {
            let weight = applied.ramp.largest();
            match *operation {
                Operation::Rotate(bone) => of_trunk += 2.0 * radius(bone) * (2.0 * weight).min(1.0),
                Operation::Lower { most, .. } => lowered = weight * most.min(stride * steepness),
                Operation::Look(Gaze { chain, limits: [yaw, pitch], .. }) => {
                    let (angle, mut done) = (2.0 * (0.5 * (yaw.cos() * pitch.cos()).acos()).tan() * weight, 0.0);
                    for (bone, share) in chain.into_iter().zip(Gaze::SHARES) {
                        of_trunk += radius(bone) * (angle * (share - std::mem::replace(&mut done, share))).min(2.0);
                    }
                }
                Operation::Reach(Limb { bones: [upper, ..], .. }) => of_limbs = of_limbs.max(2.0 * radius(upper)),
                Operation::Plant { limb: Limb { bones: [upper, _, foot], .. }, .. } => {
                    // A straight knee goes much further out than its foot goes up.
                    let knee = (lowered * radius(upper)).sqrt();
                    of_limbs = of_limbs.max(lowered + knee + radius(foot) * steepness.min(2.0));
                }
            }
        }
        let (moved, widest) = (of_trunk + of_limbs + lowered, in_any_pose.bounds.padded(2.0 * lowered + swelling));
        let padded = extent.bounds.padded(moved);
        (extent.bounds.min, extent.bounds.max) = (padded.min.max(widest.min), padded.max.min(widest.max));
        moved
    }
}

fn operations_of<'a>(
    all: &'a Modifiers,
    crowd: &Crowd,
) -> impl Iterator<Item = (&'a Applied, &'a Operation)> + Clone + use<'a> {
    all.active(crowd.ground.is_some()).flat_map(|applied| applied.operations.iter().map(move |one| (applied, one)))
}

fn record_of(applied: &Applied, operation: &Operation, listed: &PosedBones) -> records::Operation {
    let (point, marker) = match &applied.modifier.goal {
        Goal::Point(point) => (*point, NONE),
        Goal::Marker(marker) => (Vec3::ZERO, marker.index() as u32),
    };
    let branch = |bone: BoneId| listed.branches[bone.index()].start | listed.branches[bone.index()].end << 16;
    let common = records::Operation {
        ramp: applied.ramp.into(),
        marker,
        goal: point.extend(0.0).into(),
        earlier: applied.earlier_goal.map_or(Vec4::ZERO, |goal| goal.extend(1.0)).into(),
        bones: operation.bones().map(|bone| bone.index() as u32),
        branches: operation.bones().map(branch),
        ..Default::default()
    };
    match *operation {
        Operation::Rotate(_) => {
            let (goal, earlier) = (applied.modifier.rotation.into(), applied.earlier_rotation.into());
            records::Operation { kind: records::OPERATION_ROTATE, goal, earlier, ..common }
        }
        Operation::Lower { most, .. } => records::Operation {
            kind: records::OPERATION_LOWER,
            limit: most,
            branches: [listed.count << 16; 4],
            ..common
        },
        Operation::Plant { limb, most } => {
            records::Operation { kind: records::OPERATION_PLANT, forward: limb.pole.into(), limit: most, ..common }
        }
        Operation::Reach(limb) => {
            records::Operation { kind: records::OPERATION_REACH, forward: limb.pole.into(), ..common }
        }
        Operation::Look(Gaze { forward, up, eye_height, limits: [yaw, pitch], .. }) => records::Operation {
            kind: records::OPERATION_LOOK,
            goal: point.extend(eye_height).into(),
            forward: forward.into(),
            limit: yaw.cos(),
            up: up.into(),
            pitch_cosine: pitch.cos(),
            ..common
        },
    }
}
