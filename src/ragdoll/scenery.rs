//! The ground and the obstacles, and keeping contact with them cheap for any number of limbs.
//!
//! Rapier keeps a linked list of contacts for each collider, and the ground's holds every limb. To add a contact it
//! searches the list of the collider with the lower index, and to remove one it searches both.

use std::collections::BTreeMap;

use rapier3d::prelude::{ColliderBuilder, ColliderHandle, PhysicsWorld};

use super::{ObstacleId, RagdollSettings, body::Body};
use crate::crowd::Ground;

/// Up to this many limbs, searching the lists costs less than avoiding it.
const FEW_LIMBS: usize = 512;
/// Stands for the crowd's own ground.
const TERRAIN: Option<ObstacleId> = Some(ObstacleId(u64::MAX));

#[derive(Default)]
pub(super) struct Scenery {
    terrain: Option<Ground>,
    /// The ground has no id.
    colliders: BTreeMap<Option<ObstacleId>, ColliderHandle>,
    /// Bodies that are still in the world until the next step.
    leaving: Vec<Body>,
    has_additions: bool,
}

fn index(handle: ColliderHandle) -> u32 {
    handle.into_raw_parts().0
}

impl Scenery {
    pub fn add(&mut self, world: &mut PhysicsWorld, id: Option<ObstacleId>, collider: ColliderBuilder) {
        self.colliders.insert(id, world.insert_collider(collider, None));
        self.has_additions = true;
    }

    /// With terrain, the level ground moves to its lowest point, and catches whoever falls over its edge.
    pub fn follow_ground(&mut self, world: &mut PhysicsWorld, terrain: Option<&Ground>, settings: &RagdollSettings) {
        if self.terrain.as_ref() == terrain {
            return;
        }
        self.terrain = terrain.cloned();
        let lowest = terrain.and_then(|ground| ground.0.heights.iter().copied().reduce(f32::min));
        let level = RagdollSettings { ground: lowest.or(settings.ground), ..*settings }.ground_collider();
        for (id, collider) in [(None, level), (TERRAIN, terrain.map(|ground| ground.collider(settings)))] {
            self.colliders.remove(&id).and_then(|handle| world.remove_collider(handle));
            collider.into_iter().for_each(|collider| self.add(world, id, collider));
        }
    }

    /// Returns whether it was there.
    pub fn remove(&mut self, world: &mut PhysicsWorld, id: ObstacleId) -> bool {
        self.colliders.remove(&Some(id)).and_then(|handle| world.remove_collider(handle)).is_some()
    }

    pub fn note_new_body(&mut self) {
        self.has_additions = true;
    }

    pub fn dismiss(&mut self, body: Body) {
        self.leaving.push(body);
    }

    /// Removes the bodies that are leaving, and puts the scenery after every limb. Rays miss what this moves until
    /// the next step, so call it just before one.
    pub fn tidy(&mut self, world: &mut PhysicsWorld) {
        let limbs = world.bodies.len();
        let leaving: usize = self.leaving.iter().map(|body| body.shown.len()).sum();
        let last_limb =
            || world.colliders.iter().filter(|(_, one)| one.parent().is_some()).map(|(one, _)| index(one)).max();
        let last_limb_index = match std::mem::take(&mut self.has_additions) && limbs > FEW_LIMBS {
            true => last_limb().unwrap_or(0),
            false => 0,
        };
        // Taking out a collider drops its whole list at once, but wakes what lies on it.
        let is_exodus = leaving > FEW_LIMBS.max(limbs / 8);
        let moved = self.colliders.iter_mut().filter(|(_, handle)| is_exodus || index(**handle) < last_limb_index);
        let lifted: Vec<_> = moved.filter_map(|(_, handle)| Some((world.remove_collider(*handle)?, handle))).collect();
        self.leaving.drain(..).for_each(|body| body.remove(world));
        if lifted.is_empty() {
            return;
        }
        // Fillers take every lower index, with room for as many limbs again, so that this is seldom needed.
        let mut fillers = Vec::new();
        let room = if world.bodies.len() > FEW_LIMBS { 2 * world.colliders.len() } else { 0 };
        while world.colliders.len() < room.max(last_limb_index as usize + 1) {
            fillers.push(world.insert_collider(ColliderBuilder::ball(1.0), None));
        }
        for (collider, handle) in lifted {
            *handle = world.insert_collider(collider, None);
        }
        fillers.into_iter().rev().for_each(|filler| _ = world.remove_collider(filler));
    }
}
