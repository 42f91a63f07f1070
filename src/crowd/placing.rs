//! Where a character is in the world, and its pose there. `shaders/passes/placing` does the first on the GPU.
//!
//! A rider's place depends on its mount's pose, and a pose on the places of those that it aims at. So that this ends,
//! the pose that carries a rider takes any other rider to be where it would sit on mounts at rest.

use std::sync::PoisonError;

use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3Swizzles};

use super::{
    Character, CharacterId, Crowd, Ground,
    ground::normal_of,
    modifier::{Applied, Goal, Modifiers, Operation, Seat, Solver},
    springs::SpringState,
    turns::arc,
};
use crate::{
    Result,
    animation::{Fixed, Pose, blend_arc},
    asset::BoneId,
};

impl Crowd {
    /// Gives the crowd terrain, or takes it away. The height in each transform is then measured from the ground.
    pub fn set_ground(&mut self, ground: Option<&Ground>) {
        self.ground = ground.cloned();
        for row in 0..self.rows.len() {
            if self.rows[row].character.as_ref().is_some_and(|character| character.modifiers.is_some()) {
                self.touch(row);
            }
        }
    }

    /// The terrain that the crowd stands on.
    pub fn ground(&self) -> Option<&Ground> {
        self.ground.as_ref()
    }

    /// Whether a character follows the ground, as all do by default. Turn it off for birds and scenery.
    pub fn set_grounded(&mut self, id: CharacterId, is_grounded: bool) -> Result<()> {
        self.modifiers_mut(id)?.ignores_ground = !is_grounded;
        self.touch(id.index());
        Ok(())
    }

    /// Where a character is drawn: its [`transform`](Self::transform), put on the ground or on its mount.
    pub fn world_transform(&self, id: CharacterId) -> Result<Affine3A> {
        self.world_at(id, self.now)
    }

    pub(crate) fn world_at(&self, id: CharacterId, time: Fixed) -> Result<Affine3A> {
        let (mut own, modifiers) = (self.transform(id)?, self.character(id)?.modifiers.as_deref());
        if let Some(Seat { mount, bone }) = modifiers.and_then(|all| all.seat) {
            let moved = self.bone_at(mount, bone, time, true)? * self.character(mount)?.bone_from_rest(bone);
            return Ok(self.world_at(mount, time)? * moved * own);
        }
        let Some(ground) = self.ground_under(id)? else { return Ok(own) };
        let place = own.translation.xz();
        own.translation.y += ground.height_at(place);
        if let Some((all, lean)) = modifiers.and_then(|all| Some((all, all.lean()?))) {
            let along = own.transform_vector3(lean.half_length).xz();
            let roll = if lean.is_lying { ground.slope_along(place, along.perp()) } else { Vec2::ZERO };
            let weight = lean.ramp.weight(time) * if lean.is_lying { 1.0 } else { all.presence.weight(time) };
            let normal = normal_of((ground.slope_along(place, along) + roll) * weight);
            if lean.is_lying {
                own.translation.y +=
                    weight * ground.hollow_along(place, along).max(ground.hollow_along(place, along.perp())).max(0.0);
            }
            own.matrix3 = Mat3A::from_quat(arc(Vec3::Y, normal)) * own.matrix3;
        }
        Ok(own)
    }

    /// The ground that it follows if it is not riding.
    pub(crate) fn ground_under(&self, id: CharacterId) -> Result<Option<&Ground>> {
        let ignores = self.character(id)?.modifiers.as_ref().is_some_and(|all| all.ignores_ground);
        Ok(self.ground.as_ref().filter(|_| !ignores))
    }

    /// The transform that would put it there, if it neither rode nor leaned.
    pub(crate) fn over_ground(&self, id: CharacterId, mut world_from_model: Affine3A) -> Result<Affine3A> {
        let place = world_from_model.translation.xz();
        world_from_model.translation.y -= self.ground_under(id)?.map_or(0.0, |ground| ground.height_at(place));
        Ok(world_from_model)
    }

    /// Its world transform, without any tilt that a mount or a slope gives it.
    pub(crate) fn upright_at(&self, id: CharacterId, time: Fixed) -> Result<Affine3A> {
        let (mut world, character) = (self.world_at(id, time)?, self.character(id)?);
        if character.modifiers.as_ref().is_some_and(|all| all.seat.is_some() || all.lean().is_some()) {
            world.matrix3 = Mat3A::from_quat(arc(world.transform_vector3(character.up()), Vec3::Y)) * world.matrix3;
        }
        Ok(world)
    }

    pub(super) fn goal_in_model(&self, applied: &Applied, world: Affine3A, time: Fixed, carries: bool) -> Result<Vec3> {
        let (mut point, mut anchor) = match &applied.modifier.goal {
            Goal::Point(point) => (*point, None),
            Goal::Marker(marker) => {
                let mark = &self.markers.marks[marker.index()];
                (mark.point, mark.anchor.and_then(|row| self.id_at(row as usize)))
            }
        };
        while let Some((rider, seat)) =
            anchor.filter(|_| carries).and_then(|id| Some((id, self.character(id).ok()?.seat()?)))
        {
            (point, anchor) = (self.transform(rider)?.transform_point3(point), Some(seat.mount));
        }
        if let Some(anchor) = anchor {
            point = self.world_at(anchor, time)?.transform_point3(point);
        }
        let goal = world.matrix3.inverse() * (point - Vec3::from(world.translation));
        Ok(applied.earlier_goal.map_or(goal, |earlier| earlier.lerp(goal, applied.ramp.progress(time))))
    }

    /// Those of a character that has any at work.
    fn modifiers_at_work<'a>(&self, character: &'a Character) -> Option<&'a Modifiers> {
        character.modifiers.as_deref().filter(|all| all.active(self.ground.is_some()).next().is_some())
    }

    /// Its pose before the modifiers that work in model space, and each `model_from_bone` after them. `carries` says
    /// that it is wanted for a rider, who does not feel springs.
    pub(super) fn bones_at(&self, id: CharacterId, time: Fixed, carries: bool) -> Result<(Pose, Vec<Affine3A>)> {
        let character = self.character(id)?;
        let (mut pose, modifiers) = (character.pose_stages(time).local_pose(), self.modifiers_at_work(character));
        let weighted = modifiers.into_iter().flat_map(|all| {
            all.active(self.ground.is_some()).map(move |one| (one, one.ramp.weight(time) * all.presence.weight(time)))
        });
        for (applied, weight) in weighted.clone() {
            if let [Operation::Rotate(bone)] = applied.operations[..] {
                let rotation = &mut pose.locals[bone.index()].rotation;
                *rotation = blend_arc(*rotation, applied.rotation(time), weight);
            }
        }
        let mut bones = pose.model_matrices();
        if let Some(all) = modifiers {
            let (skeleton, world_from_model) = (pose.skeleton(), self.world_at(id, time)?);
            let (ground, leaning_up) = (self.ground.as_ref(), all.lean().map_or(Vec3::ZERO, |_| character.up()));
            let mut solver = Solver { skeleton, bones: &mut bones, world_from_model, ground, leaning_up, raised: 0.0 };
            for (applied, weight) in weighted {
                let goal = self.goal_in_model(applied, world_from_model, time, carries)?;
                applied.operations.iter().for_each(|operation| solver.apply(operation, goal, weight));
                if let Some((rig, swing)) =
                    applied.modifier.springs.as_ref().zip(applied.swing.as_ref()).filter(|_| !carries)
                {
                    let (cut, state) = &mut *swing.lock().unwrap_or_else(PoisonError::into_inner);
                    if std::mem::replace(cut, character.cut) != character.cut {
                        *state = SpringState::default();
                    }
                    // A look at another time must leave no trace.
                    let state = if time == self.now { state } else { &mut state.clone() };
                    state.advance(&rig.0, solver.bones, world_from_model, self.now, weight);
                }
            }
        }
        Ok((pose, bones))
    }

    pub(super) fn bone_at(&self, id: CharacterId, bone: BoneId, time: Fixed, carries: bool) -> Result<Affine3A> {
        let character = self.character(id)?;
        Ok(match self.modifiers_at_work(character) {
            Some(_) => self.bones_at(id, time, carries)?.1[bone.index()],
            None => character.pose_stages(time).model_from_bone(bone),
        })
    }

    /// Its pose with every modifier, in a model space that is moved by `shift`.
    pub(crate) fn pose_at(&self, id: CharacterId, time: Fixed, shift: Option<Affine3A>) -> Result<Pose> {
        let character = self.character(id)?;
        if shift.is_none() && self.modifiers_at_work(character).is_none() {
            return Ok(character.pose_stages(time).local_pose());
        }
        let (mut pose, bones) = self.bones_at(id, time, false)?;
        let before = pose.model_matrices();
        for ((local, bone), index) in pose.locals.iter_mut().zip(character.look.skeleton().list()).zip(0..) {
            let parent_from_model = bone.parent.map_or(shift.unwrap_or_default(), |up| bones[up.index()].inverse());
            let moved = local.moved_to(parent_from_model * bones[index]);
            let has_moved =
                bones[index] != before[index] || bone.parent.is_none_or(|up| bones[up.index()] != before[up.index()]);
            if has_moved && moved.translation.is_finite() {
                *local = moved;
            }
        }
        Ok(pose)
    }
}
