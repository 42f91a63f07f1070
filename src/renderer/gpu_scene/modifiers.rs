//! A character's modifiers as the shaders read them.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec4};

use super::{frame_demand::Demand, looks::StoredLook, posed_bones::PosedBones, springs::Swinging, stores::Stores};
use crate::{
    asset::BoneId,
    crowd::{Applied, Character, Crowd, Gaze, Goal, Modifiers, Operation, Ramp, matrix_rows},
    renderer::records::{self, NONE, flag},
};

pub(super) struct StoredModifiers {
    pub record: records::Modifiers,
    pub operations: Vec<records::Operation>,
    pub bones: Arc<PosedBones>,
    pub swinging: Option<Swinging>,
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
        let sprung = self.swinging.is_some().into();
        Demand { modified, sprung, pose_vectors: 3 * bone_span * modified, bone_span, ..Demand::default() }
    }
}

impl Stores {
    /// `None` if the character has no modifiers, and neither rides nor carries. It takes what it can use of
    /// `swinging`.
    pub(super) fn modifiers(
        &mut self,
        crowd: &Crowd,
        row: u32,
        character: &Character,
        look: &StoredLook,
        swinging: &mut Option<Swinging>,
    ) -> Option<StoredModifiers> {
        let (mut seats, none) = (crowd.seats_on(row).peekable(), Modifiers::default());
        let all = character.modifiers.as_deref().or(seats.peek().map(|_| &none))?;
        let operations = operations_of(all, crowd);
        let springs = operations.clone().find_map(|(applied, _)| applied.modifier.springs.as_ref());
        self.spring_rigs.follow(swinging, springs.zip(Some(character.cut)), (&mut self.records, &mut self.assets.heap));
        let named = operations.clone().flat_map(|(_, operation)| operation.bones()).chain(seats);
        let named = named.chain(springs.into_iter().flat_map(|rig| rig.0.bones()));
        let bones = self.posed_bones.get(&look.mesh_set, character.look.skeleton(), named, &mut self.records);
        let mut operations: Vec<_> = operations.map(|(applied, one)| record_of(applied, one, &bones)).collect();
        if let Some((last, Swinging { rig, state, .. })) = operations.last_mut().zip(swinging.as_ref()) {
            last.bones = [rig.pointer, state.start, 0, 0];
        }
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
        Some(StoredModifiers { record, operations, bones, swinging: swinging.take() })
    }
}

pub(super) fn operations_of<'a>(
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
        Operation::Springs(_) => records::Operation { kind: records::OPERATION_SPRINGS, ..common },
        Operation::Lower { most, .. } => records::Operation { kind: records::OPERATION_LOWER, limit: most, ..common },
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
