//! The control of modifiers, and of the markers that they aim at.

use glam::Vec3;

use super::{
    CharacterId, Crowd,
    marker::{Marker, Markers, check_point},
    modifier::{Applied, Goal, Modifier, ModifierSlot, check_fade},
};
use crate::Result;

impl Crowd {
    /// Adjusts a character's pose from now on, in place of the modifier in the same [slot](ModifierSlot).
    pub fn modify(&mut self, id: CharacterId, modifier: Modifier) -> Result<()> {
        let applied = self.applied(id, modifier)?;
        self.modifiers_mut(id)?.put(applied)?;
        self.animation_changed(id.index());
        Ok(())
    }

    /// Fails if [`modify`](Self::modify) would.
    #[cfg(feature = "capi")]
    pub(crate) fn check_modify(&self, id: CharacterId, modifier: &Modifier) -> Result<()> {
        let applied = self.applied(id, modifier.clone())?;
        self.character(id)?.modifiers.clone().map_or(Ok(()), |mut all| all.put(applied))
    }

    fn applied(&self, id: CharacterId, modifier: Modifier) -> Result<Applied> {
        let (now, modifier) = (self.now, modifier.checked()?);
        if let Goal::Marker(marker) = &modifier.goal {
            Markers::check(self.identity, marker)?;
        }
        let (weight, seconds) = (modifier.weight, modifier.fade_seconds);
        let mut applied = self.eased_from_slot(id, Applied::new(modifier, self.look(id)?.rig())?, seconds)?;
        applied.ramp = applied.ramp.toward(weight, now, seconds);
        Ok(applied)
    }

    /// Fades out the modifier in a slot, if there is one.
    pub fn release(&mut self, id: CharacterId, slot: ModifierSlot, fade_seconds: f32) -> Result<()> {
        check_fade(fade_seconds)?;
        let old = self.character(id)?.modifiers.as_ref().and_then(|all| all.in_slot(slot));
        // Starting such a fade again in every frame would put off its end for ever.
        let old = old.filter(|old| old.ramp.to > 0.0 || old.ramp.end() > self.now.after(fade_seconds.into()));
        let faded = old.map(|old| old.modifier.clone().weight(0.0).fade(fade_seconds));
        faded.map_or(Ok(()), |modifier| self.modify(id, modifier))
    }

    /// Adds a marker at a point of the world.
    pub fn add_marker(&mut self, point: Vec3) -> Result<Marker> {
        self.add_anchored_marker(point, None)
    }

    /// Adds a marker at a point of a character's model space, such as its head or its reins. It goes wherever the
    /// character does, and stays where it is if that is despawned.
    pub fn add_marker_on(&mut self, id: CharacterId, point: Vec3) -> Result<Marker> {
        self.add_anchored_marker(point, Some(self.row_of(id)? as u32))
    }

    /// Moves a marker within its own space. It costs the same however many aim at it.
    pub fn move_marker(&mut self, marker: &Marker, point: Vec3) -> Result<()> {
        let index = check_point(point).and_then(|()| Markers::check(self.identity, marker))?;
        self.revision.0 += 1;
        self.markers.marks[index].point = point;
        self.markers.changes.mark(index, self.revision);
        Ok(())
    }

    fn add_anchored_marker(&mut self, point: Vec3, anchor: Option<u32>) -> Result<Marker> {
        check_point(point)?;
        self.revision.0 += 1;
        Ok(self.markers.add(self.identity, point, anchor, self.revision))
    }

    /// Has it start from the weight, the goal, the rotation and the swing that its slot has now.
    fn eased_from_slot(&self, id: CharacterId, mut new: Applied, seconds: f32) -> Result<Applied> {
        let old = self.character(id)?.modifiers.as_ref().and_then(|all| all.in_slot(new.modifier.slot));
        if let Some(old) = old.filter(|old| old.modifier.springs == new.modifier.springs) {
            new.swing.clone_from(&old.swing);
        }
        if let Some(old) = old.filter(|old| seconds > 0.0 && old.ramp.weight(self.now) > 0.0) {
            let goal = self.goal_in_model(old, self.world_transform(id)?, self.now, false)?;
            new.earlier_goal = Some(goal).filter(|goal| goal.is_finite());
            (new.ramp, new.earlier_rotation) = (old.ramp, old.rotation(self.now));
        }
        Ok(new)
    }
}
