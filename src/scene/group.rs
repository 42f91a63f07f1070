use glam::{Affine3A, Quat, Vec3};

use super::{
    Drill, Formation, Member, Troupe,
    layout::{Layout, Place},
    plaza::Plaza,
    ranks::Pattern,
    rings,
};
use crate::{Result, asset::Color, crowd::Crowd, error::ensure};

/// A number of characters to spawn together.
#[derive(Clone, Debug)]
#[must_use]
pub struct Group {
    members: Vec<Member>,
    count: usize,
    spacing: f32,
    formation: Formation,
    center: Vec3,
    facing: Option<f32>,
    drill: Drill,
    team_color: Option<Color>,
}

impl Group {
    /// `count` characters that take the members in turn, in a grid around the origin with a spacing of 2.
    pub fn new(members: Vec<Member>, count: usize) -> Self {
        let (formation, center, facing, drill, team_color) = Default::default();
        Self { members, count, spacing: 2.0, formation, center, facing, drill, team_color }
    }

    /// The same arrangement of another number.
    pub fn with_count(self, count: usize) -> Self {
        Self { count, ..self }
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

    /// Turns the formation about +Y, in radians. By default it faces its goal, or else +Z. A plaza faces no way.
    pub fn with_facing(self, radians: f32) -> Self {
        Self { facing: Some(radians), ..self }
    }

    /// Its files, jitter, speeds and goal. Rings and plazas have their own.
    pub fn with_drill(self, drill: Drill) -> Self {
        Self { drill, ..self }
    }

    /// Gives everyone this [team colour](Crowd::set_team_color).
    pub fn with_team_color(self, color: Color) -> Self {
        Self { team_color: Some(color), ..self }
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
        self.drill.check()?;
        let pattern = match self.formation {
            Formation::Grid => Some(Pattern::Grid),
            Formation::Ranks => Some(Pattern::Ranks),
            Formation::Circle => Some(Pattern::Circle),
            Formation::Rings | Formation::Plaza => None,
        };
        let way = self.drill.goal.filter(|_| pattern.is_some()).map(|goal| (goal - self.center).with_y(0.0));
        let facing = self.facing.or(way.map(|way| way.x.atan2(way.z))).filter(|_| self.formation != Formation::Plaza);
        let turn = Quat::from_rotation_y(facing.unwrap_or(0.0));
        let mut troupe = Troupe::new(crowd, self.formation, Affine3A::from_rotation_translation(turn, self.center));
        let mut add =
            |place: Place<'_>| troupe.add(crowd, place).and_then(|id| crowd.set_team_color(id, self.team_color));
        let (layout, way) = (
            Layout { members: &self.members, count: self.count, spacing: self.spacing },
            way.map(|way| turn.inverse() * way),
        );
        let spawned = match pattern {
            Some(pattern) => {
                (0..self.count).try_for_each(|index| add(self.drill.place(layout, pattern, way, index)?))
            }
            None if self.formation == Formation::Rings => rings::arrange(layout, add),
            None => Plaza::arrange(layout, add).map(|plaza| troupe.wander(plaza)),
        };
        if spawned.is_err() {
            troupe.ids().iter().try_for_each(|&id| crowd.despawn(id))?;
        }
        spawned.map(|()| troupe)
    }
}
