//! All that one character has besides its playbacks.

use std::sync::{Arc, Mutex};

use glam::{Quat, Vec3};

use super::{
    anatomy::Operation,
    description::{Modifier, ModifierSlot},
    ramp::Ramp,
};
use crate::{
    Result,
    animation::{Fixed, blend_arc},
    asset::BoneId,
    crowd::{changes::Revision, id::CharacterId, springs::SpringState},
    error::ensure,
    rig::Rig,
};

const MAX_MODIFIERS: usize = 32;
/// One that has faded out stays this much longer, for the motion vectors of the frame in which it did.
const LINGERING_SECONDS: f64 = 0.25;

#[derive(Clone, Debug)]
pub(crate) struct Modifiers {
    /// In the order of their slots.
    pub applied: Vec<Applied>,
    /// Multiplies all their weights. It is zero while physics has the pose.
    pub presence: Ramp,
    pub rising: Option<Lean>,
    pub seat: Option<Seat>,
    pub ignores_ground: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Applied {
    pub modifier: Modifier,
    pub operations: Vec<Operation>,
    pub ramp: Ramp,
    /// What it eases from: a goal in model space, and a rotation.
    pub earlier_goal: Option<Vec3>,
    pub earlier_rotation: Quat,
    half_length: Option<Vec3>,
    /// Of springs, with the character's last cut. Only asking for a pose brings it up to date.
    pub swing: Option<Arc<Mutex<(Revision, SpringState)>>>,
}

/// Tilts the whole character with the slope.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lean {
    pub ramp: Ramp,
    /// In model space. The slope is measured this far on either side of the origin.
    pub half_length: Vec3,
    /// Whether it lies on the ground, and so also rolls and bridges hollows. One that stands only pitches, by the modifiers' presence.
    pub is_lying: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Seat {
    pub mount: CharacterId,
    pub bone: BoneId,
}

impl Default for Modifiers {
    fn default() -> Self {
        Self { applied: Vec::new(), presence: Ramp::steady(1.0), rising: None, seat: None, ignores_ground: false }
    }
}

impl Applied {
    pub fn new(modifier: Modifier, rig: &Rig) -> Result<Self> {
        let ((operations, half_length), earlier_rotation) = (modifier.operations(rig)?, modifier.rotation);
        let swing = modifier.springs.as_ref().map(|_| Arc::default());
        Ok(Self {
            modifier,
            operations,
            ramp: Ramp::steady(0.0),
            earlier_goal: None,
            earlier_rotation,
            half_length,
            swing,
        })
    }

    pub fn rotation(&self, now: Fixed) -> Quat {
        blend_arc(self.earlier_rotation, self.modifier.rotation, self.ramp.progress(now))
    }
}

fn removal(ramp: Ramp) -> Option<Fixed> {
    (ramp.to == 0.0).then(|| ramp.end().after(LINGERING_SECONDS))
}

impl Modifiers {
    pub fn in_slot(&self, slot: ModifierSlot) -> Option<&Applied> {
        self.applied.iter().find(|applied| applied.modifier.slot == slot)
    }

    pub fn put(&mut self, applied: Applied) -> Result<()> {
        match self.applied.binary_search_by_key(&applied.modifier.slot, |known| known.modifier.slot) {
            Ok(index) => self.applied[index] = applied,
            Err(index) => {
                ensure!(self.applied.len() < MAX_MODIFIERS, "character", "it already has {MAX_MODIFIERS} modifiers");
                self.applied.reserve_exact(1);
                self.applied.insert(index, applied);
            }
        }
        Ok(())
    }

    /// Drops those that the other rig has no bones for.
    pub fn carry(&mut self, from: &Rig, to: &Rig) {
        for old in std::mem::take(&mut self.applied) {
            let Some(Ok(new)) = old.modifier.carried(from, to).map(|modifier| Applied::new(modifier, to)) else {
                continue;
            };
            let _ = self.put(Applied {
                modifier: new.modifier,
                operations: new.operations,
                half_length: new.half_length,
                ..old
            });
        }
    }

    pub fn stands_on_ground(&self) -> bool {
        !self.ignores_ground && self.seat.is_none()
    }

    /// Those that can do anything, in a crowd with a ground or without.
    pub fn active(&self, has_ground: bool) -> impl Iterator<Item = &Applied> + Clone {
        let (is_present, has_footing) = (self.presence.largest() > 0.0, has_ground && self.stands_on_ground());
        self.applied.iter().filter(move |one| is_present && (has_footing || one.modifier.slot != ModifierSlot::Feet))
    }

    pub fn lean(&self) -> Option<Lean> {
        let of_feet = |feet: &Applied| Some(Lean { ramp: feet.ramp, half_length: feet.half_length?, is_lying: false });
        self.rising.or_else(|| self.in_slot(ModifierSlot::Feet).and_then(of_feet))
    }

    /// The next time at which [`retire`](Self::retire) may have work.
    pub fn next_deadline(&self) -> Option<Fixed> {
        let ramps = || self.applied.iter().map(|one| one.ramp);
        let fading = ramps().chain([self.presence]).filter(|ramp| ramp.seconds > 0.0).map(Ramp::end);
        ramps().chain(self.rising.map(|lean| lean.ramp)).filter_map(removal).chain(fading).min()
    }

    /// Drops what has faded out. Returns whether anything is left.
    pub fn retire(&mut self, now: Fixed) -> bool {
        let is_over = |ramp: Ramp| removal(ramp).is_some_and(|deadline| deadline <= now);
        self.applied.retain(|applied| !is_over(applied.ramp));
        self.applied.iter_mut().map(|one| &mut one.ramp).chain([&mut self.presence]).for_each(|ramp| ramp.settle(now));
        self.rising.take_if(|lean| is_over(lean.ramp));
        !self.applied.is_empty() || self.rising.is_some() || !self.stands_on_ground()
    }
}
