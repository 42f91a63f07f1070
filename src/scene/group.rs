use std::{collections::HashMap, sync::OnceLock};

use glam::{Affine3A, Vec3};

use super::{
    Member,
    layout::{Layout, Place},
    orbit::Orbit,
    plaza::Plaza,
    rings,
};
use crate::{
    Error, Result,
    crowd::{CharacterId, Crowd},
    error::ensure,
};

/// The seconds over which a velocity is measured.
const MOMENT: f64 = 1.0 / 60.0;

/// How a [`Group`] stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Formation {
    /// A square, facing +Z. Characters take their clips in turn, and play them on the spot.
    #[default]
    Grid,
    /// Rings around the first character, which take the clips in turn. A ring whose clip walks or runs travels round
    /// at the stride's speed, so nobody passes through anybody. Sizes and spacing vary a little.
    Rings,
    /// A round plaza, where they wander at the speed of their strides, stop now and then, and steer round each other
    /// and anyone who has fallen. The spacing grows if they need the room. They do not see other groups.
    Plaza,
}

/// A number of characters to spawn together.
#[derive(Clone, Debug)]
#[must_use]
pub struct Group {
    members: Vec<Member>,
    count: usize,
    spacing: f32,
    formation: Formation,
    center: Vec3,
}

impl Group {
    /// `count` characters that take the members in turn, in a grid around the origin with a spacing of 2.
    pub fn new(members: Vec<Member>, count: usize) -> Self {
        Self { members, count, spacing: 2.0, formation: Formation::Grid, center: Vec3::ZERO }
    }

    /// How they stand.
    pub fn with_formation(self, formation: Formation) -> Self {
        Self { formation, ..self }
    }

    /// About how far apart neighbours are.
    pub fn with_spacing(self, spacing: f32) -> Self {
        Self { spacing, ..self }
    }

    /// Where the middle of the formation is.
    pub fn with_center(self, center: Vec3) -> Self {
        Self { center, ..self }
    }

    /// The kinds of character, which are taken in turn.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The same arrangement of other members.
    pub fn with_members(self, members: Vec<Member>) -> Self {
        Self { members, ..self }
    }

    /// Adds the characters to a crowd, and starts their clips at scattered phases. The first starts at phase 0.
    pub fn spawn(&self, crowd: &mut Crowd) -> Result<Troupe> {
        ensure!(!self.members.is_empty() || self.count == 0, "group", "it has no members");
        ensure!(
            self.spacing.is_finite() && self.spacing > 0.0,
            "spacing",
            "{} must be finite and above zero",
            self.spacing
        );
        for scale in self.members.iter().map(Member::scale) {
            ensure!(scale.is_normal(), "scale", "it is {scale}, so nothing would be drawn");
        }
        let room = Crowd::MAX_LEN - crowd.len();
        ensure!(self.count <= room, "count", "{} is over the {room} that the crowd has room for", self.count);
        let mut troupe = Troupe {
            ids: Vec::new(),
            travellers: Vec::new(),
            places: OnceLock::new(),
            orbits: Vec::new(),
            plaza: None,
            formation: self.formation,
            moved: Vec::new(),
            center: self.center,
            start: crowd.time(),
            crowd: crowd.identity,
        };
        let mut add = |place: Place<'_>| {
            let id =
                crowd.spawn(&place.member.look, Affine3A::from_translation(self.center) * place.group_from_model)?;
            troupe.ids.push(id);
            if let Some(orbit) = place.orbit {
                troupe.travellers.push(id);
                troupe.orbits.push(orbit);
            }
            place.playback.map_or(Ok(()), |playback| crowd.play(id, playback))
        };
        let layout = Layout { members: &self.members, count: self.count, spacing: self.spacing };
        let spawned = match self.formation {
            Formation::Grid => (0..self.count).try_for_each(|index| add(layout.grid_place(index))),
            Formation::Rings => rings::arrange(layout, add),
            Formation::Plaza => Plaza::arrange(layout, add).map(|plaza| {
                (troupe.plaza, troupe.travellers) = (Some(plaza), troupe.ids.clone());
            }),
        };
        if spawned.is_err() {
            troupe.ids.iter().try_for_each(|&id| crowd.despawn(id))?;
        }
        spawned.map(|()| troupe)
    }
}

/// The characters that a [`Group`] spawned.
#[derive(Clone, Debug)]
pub struct Troupe {
    ids: Vec<CharacterId>,
    travellers: Vec<CharacterId>,
    /// Each one's index in `travellers`. Most troupes are never asked.
    places: OnceLock<HashMap<CharacterId, usize>>,
    /// The travellers have an orbit each, or else are all in the plaza.
    orbits: Vec<Orbit>,
    plaza: Option<Plaza>,
    formation: Formation,
    moved: Vec<Affine3A>,
    center: Vec3,
    start: f64,
    crowd: u32,
}

impl Troupe {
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
        let (center, seconds) = (Affine3A::from_translation(self.center), crowd.time() - self.start);
        if let Some(plaza) = &mut self.plaza {
            return plaza.travel(crowd, &self.travellers, self.center, seconds);
        }
        self.moved.clear();
        self.moved.extend(self.orbits.iter().map(|orbit| center * orbit.at(seconds)));
        if self.travellers.is_empty() { Ok(()) } else { crowd.set_transforms(&self.travellers, &self.moved) }
    }

    /// How fast a character travels at the crowd's time, or `None` if it is not one of those that this moves.
    pub fn velocity(&self, crowd: &Crowd, id: CharacterId) -> Option<Vec3> {
        let index = self.place_of(id)?;
        Some(match &self.plaza {
            Some(plaza) => plaza.velocity(index),
            None => {
                let [before, now] = [MOMENT, 0.0].map(|ago| self.orbits[index].at(crowd.time() - self.start - ago));
                Vec3::from(now.translation - before.translation) / MOMENT as f32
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
            self.orbits.swap_remove(index);
        }
    }
}
