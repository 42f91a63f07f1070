use std::{collections::HashMap, sync::OnceLock};

use glam::{Affine3A, Vec3};

use super::{Formation, layout::Place, path::Path, plaza::Plaza};
use crate::{
    Error, Result,
    animation::Layer,
    crowd::{CharacterId, Crowd},
};

/// The seconds over which a velocity is measured.
const MOMENT: f64 = 1.0 / 60.0;
/// Those over which a march ends.
const HALT_SECONDS: f32 = 0.3;

/// The characters that a [`Group`](super::Group) spawned.
#[derive(Clone, Debug)]
pub struct Troupe {
    ids: Vec<CharacterId>,
    travellers: Vec<CharacterId>,
    /// Each one's index in `travellers`. Most troupes are never asked.
    places: OnceLock<HashMap<CharacterId, usize>>,
    /// The travellers have a path each, or else are all in the plaza.
    paths: Vec<Path>,
    plaza: Option<Plaza>,
    formation: Formation,
    moved: (Vec<CharacterId>, Vec<Affine3A>),
    world_from_group: Affine3A,
    start: f64,
    crowd: u32,
}

impl Troupe {
    pub(super) fn new(crowd: &Crowd, formation: Formation, world_from_group: Affine3A) -> Self {
        let (ids, travellers, places, paths, plaza, moved) = Default::default();
        Self {
            ids,
            travellers,
            places,
            paths,
            plaza,
            formation,
            moved,
            world_from_group,
            start: crowd.time(),
            crowd: crowd.identity,
        }
    }

    pub(super) fn add(&mut self, crowd: &mut Crowd, place: Place<'_>) -> Result<CharacterId> {
        let id = crowd.spawn(&place.member.look, self.world_from_group * place.group_from_model)?;
        self.ids.push(id);
        if let Some(path) = place.path {
            self.travellers.push(id);
            self.paths.push(path);
        }
        place.playback.map_or(Ok(()), |playback| crowd.play(id, playback)).map(|()| id)
    }

    pub(super) fn wander(&mut self, plaza: Plaza) {
        (self.plaza, self.travellers) = (Some(plaza), self.ids.clone());
    }

    /// The characters, in the order they were spawned.
    pub fn ids(&self) -> &[CharacterId] {
        &self.ids
    }

    /// Puts those that travel where they should be at the crowd's time, and forgets those that were despawned.
    ///
    /// A plaza is simulated, so it skips time that goes backward, and all but 30 seconds of a jump forward.
    pub fn travel(&mut self, crowd: &mut Crowd) -> Result<()> {
        if crowd.identity != self.crowd {
            return Err(Error::StaleHandle("troupe"));
        }
        for index in (0..self.travellers.len()).rev() {
            if !crowd.contains(self.travellers[index]) {
                self.release_at(index);
            }
        }
        let (seconds, (ids, places)) = (crowd.time() - self.start, &mut self.moved);
        if let Some(plaza) = &mut self.plaza {
            return plaza.travel(crowd, &self.travellers, self.world_from_group.translation.into(), seconds);
        }
        ids.clear();
        places.clear();
        for (&id, path) in self.travellers.iter().zip(&mut self.paths) {
            if let Path::March(march) = path {
                let had_arrived = std::mem::replace(&mut march.has_arrived, seconds >= march.seconds);
                // After a jump in time, nobody is caught halfway.
                let fade = (HALT_SECONDS - (seconds - march.seconds).abs() as f32).max(0.0);
                match &march.playbacks[usize::from(march.has_arrived)] {
                    _ if had_arrived && march.has_arrived => continue,
                    _ if had_arrived == march.has_arrived => {}
                    Some(playback) => crowd.play(id, playback.clone().fade(fade))?,
                    None => crowd.stop(id, Layer::default(), fade)?,
                }
            }
            ids.push(id);
            places.push(self.world_from_group * path.at(seconds));
        }
        if ids.is_empty() { Ok(()) } else { crowd.set_transforms(ids, places) }
    }

    /// How fast a character travels at the crowd's time, or `None` if it is not one of those that this moves.
    pub fn velocity(&self, crowd: &Crowd, id: CharacterId) -> Option<Vec3> {
        let index = self.place_of(id)?;
        Some(match &self.plaza {
            Some(plaza) => plaza.velocity(index),
            None => {
                let [before, now] = [MOMENT, 0.0].map(|ago| self.paths[index].at(crowd.time() - self.start - ago));
                self.world_from_group.transform_vector3((now.translation - before.translation).into()) / MOMENT as f32
            }
        })
    }

    /// How it moves. One that falls in a [`Formation::Plaza`] need not be released: it goes on once it is up.
    pub fn formation(&self) -> Formation {
        self.formation
    }

    /// Stops moving a character, so that you can move it yourself.
    pub fn release(&mut self, id: CharacterId) {
        if let Some(index) = self.place_of(id) {
            self.release_at(index);
        }
    }

    fn place_of(&self, id: CharacterId) -> Option<usize> {
        self.places.get_or_init(|| self.travellers.iter().copied().zip(0..).collect()).get(&id).copied()
    }

    fn release_at(&mut self, index: usize) {
        let released = self.travellers.swap_remove(index);
        if let Some(places) = self.places.get_mut() {
            places.remove(&released);
            places.extend(self.travellers.get(index).map(|&moved| (moved, index)));
        }
        if let Some(plaza) = &mut self.plaza {
            plaza.swap_remove(index);
        } else {
            self.paths.swap_remove(index);
        }
    }
}
