//! Discs that wander over a round plaza. Each looks ahead and takes a heading that is clear and near its
//! goal. That only makes collisions rare; what rules them out is that a step into somebody is never taken.
//!
//! A disc moves only the way that it faces, since a clip has no sideways step. Points are the world's X and Z, and a
//! heading is a turn about +Y from +Z.

use std::f32::consts::{PI, TAU};

use glam::Vec2;

use super::grid::Grid;
use crate::random::Random;

pub(super) const STEP_SECONDS: f32 = 1.0 / 30.0;
/// Walkers take it in turns to look ahead, which is most of the work.
const STEPS_BETWEEN_LOOKS: u64 = 6;
const TURN_PER_STEP: f32 = 2.6 * STEP_SECONDS;
/// The share of what is left of a turn that a step makes.
const TURN_EASING: f32 = 0.15;
/// Tried from the present heading. They are uneven, so that two who meet head on pass on the same side.
const SWERVES: [f32; 10] = [0.0, -0.2, 0.25, -0.5, 0.6, -1.0, 1.1, -1.8, 1.9, PI];
/// What a heading costs, in distances of sight. Without the first, which is for each radian, a walker weaves.
const TURN_COST: f32 = 0.8;
const DEAD_END_COST: f32 = 3.0;
/// A goal counts as no further off the heading than this, inside the plaza and out. Those who insist on goals jam.
const PULL: [f32; 2] = [0.25, 0.9];
/// The gap that walkers like to leave, as a share of the distance at which they would touch.
const COURTESY: f32 = 0.1;
/// A walker slows down so as to be this far from any collision.
const SECONDS_CLEAR: f32 = 0.7;
/// Speeds are whole eighths of the pace, so that the clip's rate seldom changes.
const SPEED_LEVELS: f32 = 8.0;
const SLOWEST_LEVEL: f32 = 3.0;
/// In spacings.
const LONGEST_TRIP: f32 = 10.0;
/// How much more ground a fallen body takes.
const SPRAWL: f32 = 2.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Walker {
    pub position: Vec2,
    pub heading: f32,
    /// The position and heading before the last step.
    pub before: (Vec2, f32),
    /// Over the last step.
    pub speed: f32,
    /// It lies on the ground, or is getting up, and something else moves it.
    pub is_down: bool,
    radius: f32,
    /// Its speed when nothing is in the way. Zero for one that never moves.
    pace: f32,
    can_rest: bool,
    course: f32,
    goal: Vec2,
    /// Steps at which it sets off, and at which it gives up on its goal.
    rests_until: u64,
    tries_until: u64,
}

impl Walker {
    pub fn new(position: Vec2, heading: f32, radius: f32, pace: f32, can_rest: bool) -> Self {
        let before = (position, heading);
        Self { position, heading, before, radius, pace, can_rest, course: heading, ..Self::default() }
    }

    fn extent(&self) -> f32 {
        if self.is_down { SPRAWL * self.radius } else { self.radius }
    }
}

/// Somebody as a walker sees them.
#[derive(Clone, Copy, Debug)]
struct Neighbor {
    offset: Vec2,
    velocity: Vec2,
    distance_wanted: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Steering {
    pub walkers: Vec<Walker>,
    radius: f32,
    spacing: f32,
    steps: u64,
    grid: Grid,
    neighbors: Vec<Neighbor>,
}

impl Steering {
    /// The walkers must start apart. Some start at rest, the first among them, and the others under way.
    pub fn new(walkers: Vec<Walker>, radius: f32, spacing: f32) -> Self {
        let grid = Grid::new(radius, spacing);
        let mut steering = Self { walkers, radius, spacing, steps: 0, grid, neighbors: Vec::new() };
        for index in 0..steering.walkers.len() {
            steering.plan_trip(index, if index == 0 { 1.0 } else { 0.22 });
            let walker = &mut steering.walkers[index];
            if walker.rests_until == 0 && walker.pace > 0.0 {
                let heading = heading_of(walker.goal - walker.position);
                (walker.heading, walker.before.1, walker.course, walker.speed) =
                    (heading, heading, heading, walker.pace);
            }
        }
        steering
    }

    pub fn step(&mut self) {
        self.steps += 1;
        self.grid.fill(self.walkers.iter().map(|walker| walker.position));
        // The grid goes stale as they move, by a step at most.
        let widest = self.walkers.iter().map(|one| one.extent() + one.pace * STEP_SECONDS).fold(0.0, f32::max);
        for index in 0..self.walkers.len() {
            let walker = &mut self.walkers[index];
            walker.before = (walker.position, walker.heading);
            if walker.is_down {
                (walker.speed, walker.course) = (0.0, walker.heading);
            } else if walker.pace > 0.0 {
                if self.steps >= walker.rests_until && (self.steps + index as u64).is_multiple_of(STEPS_BETWEEN_LOOKS) {
                    self.decide(index, widest);
                }
                self.advance(index, widest);
            }
        }
    }

    fn plan_trip(&mut self, index: usize, chance_of_rest: f32) {
        let (walker, mut random) = (&mut self.walkers[index], Random::new(self.steps << 24 | index as u64));
        let rests = walker.can_rest && random.unit() < chance_of_rest;
        let rest_seconds = if rests { 4.0 + 12.0 * random.unit() } else { 0.0 };
        let length = (LONGEST_TRIP * self.spacing).min(self.radius) * (0.5 + 0.5 * random.unit());
        let way = direction(TAU * random.unit()) * length;
        // Trips that would leave the plaza go along its edge or inward, which keeps the crowd evenly spread.
        let goals = [way, way.perp(), -way.perp(), -way].map(|way| walker.position + way);
        walker.goal = goals.into_iter().find(|goal| goal.length() <= self.radius).unwrap_or(Vec2::ZERO);
        walker.rests_until = self.steps + (rest_seconds / STEP_SECONDS) as u64;
        walker.tries_until = walker.rests_until.saturating_add((2.0 * length / walker.pace / STEP_SECONDS) as u64);
        if rests {
            (walker.speed, walker.course) = (0.0, walker.heading);
        }
    }

    fn decide(&mut self, index: usize, widest: f32) {
        let me = self.walkers[index];
        if me.position.distance(me.goal) < 0.5 * self.spacing || self.steps > me.tries_until {
            return self.plan_trip(index, 0.25);
        }
        let sight = (2.5 * me.pace).clamp(self.spacing, 2.5 * self.spacing);
        let others = self.grid.near(me.position, sight + widest).filter(|&other| other != index);
        self.neighbors.clear();
        self.neighbors.extend(others.map(|other| &self.walkers[other]).map(|other| Neighbor {
            offset: other.position - me.position,
            velocity: direction(other.heading) * other.speed,
            distance_wanted: (1.0 + COURTESY) * (me.radius + other.extent()),
        }));
        let clear = |heading: f32| (me.pace * seconds_clear(direction(heading) * me.pace, &self.neighbors)).min(sight);
        let pull = PULL[usize::from(me.position.length() > self.radius)];
        let to_goal = me.heading + turn_between(me.heading, heading_of(me.goal - me.position)).clamp(-pull, pull);
        let cost = |heading: f32| {
            let clear = clear(heading);
            let left_to_go = direction(to_goal).distance(direction(heading) * clear / sight);
            let dead_end = (1.0 - clear / (SECONDS_CLEAR * me.pace)).max(0.0);
            left_to_go + TURN_COST * turn_between(me.heading, heading).abs() + DEAD_END_COST * dead_end
        };
        let headings = SWERVES.into_iter().map(|swerve| me.heading + swerve).chain([to_goal]);
        let best = headings.map(|heading| (cost(heading), heading)).min_by(|a, b| a.0.total_cmp(&b.0));
        let course = best.map_or(me.heading, |(_, heading)| heading);

        let (turn, most) = (turn_between(me.heading, course), TURN_PER_STEP * STEPS_BETWEEN_LOOKS as f32);
        let room = clear(me.heading + turn.clamp(-most, most)) / (SECONDS_CLEAR * me.pace);
        let top = if turn.abs() > 1.2 { 0.6 } else { 1.0f32 }.min((me.speed / me.pace + 0.25).max(0.5));
        // Two who leave side by side keep each other from turning back, until one drops behind.
        let is_leaving = me.position.length() > self.radius && direction(course).dot(me.position) > 0.0;
        let top = if is_leaving { top.min((SLOWEST_LEVEL + (index % 4) as f32) / SPEED_LEVELS) } else { top };
        let level = (room.min(top) * SPEED_LEVELS).round();
        let walker = &mut self.walkers[index];
        walker.course = course;
        walker.speed = if level < SLOWEST_LEVEL { 0.0 } else { me.pace * level / SPEED_LEVELS };
    }

    fn advance(&mut self, index: usize, widest: f32) {
        let me = self.walkers[index];
        let turn = TURN_EASING * turn_between(me.heading, me.course);
        let heading = me.heading + turn.clamp(-TURN_PER_STEP, TURN_PER_STEP);
        let next = me.position + direction(heading) * me.speed * STEP_SECONDS;
        // Whoever somebody has fallen on may still walk away.
        let is_in_the_way = |other: &Walker| {
            let distance = next.distance(other.position);
            distance < me.radius + other.extent() && distance < me.position.distance(other.position)
        };
        let is_blocked = me.speed > 0.0
            && (self.grid.near(next, me.radius + widest))
                .any(|other| other != index && is_in_the_way(&self.walkers[other]));
        let walker = &mut self.walkers[index];
        walker.heading = heading % TAU;
        if is_blocked {
            walker.speed = 0.0;
        } else {
            walker.position = next;
        }
    }
}

/// How long it would be, at this velocity, before coming too near somebody who keeps theirs.
fn seconds_clear(velocity: Vec2, neighbors: &[Neighbor]) -> f32 {
    let meeting = |other: &Neighbor| {
        let closing = velocity - other.velocity;
        let (toward, gap) = (closing.dot(other.offset), other.offset.length_squared() - other.distance_wanted.powi(2));
        let discriminant = toward * toward - closing.length_squared() * gap;
        // Stopping does not help with somebody who comes from behind, so that is left to them.
        let is_ahead = velocity.dot(other.offset) > 0.0;
        (is_ahead && toward > 0.0 && discriminant > 0.0).then(|| gap.max(0.0) / (toward + discriminant.sqrt()))
    };
    neighbors.iter().filter_map(meeting).fold(f32::INFINITY, f32::min)
}

pub(super) fn direction(heading: f32) -> Vec2 {
    heading.sin_cos().into()
}

pub(super) fn heading_of(direction: Vec2) -> f32 {
    direction.x.atan2(direction.y)
}

/// The short way round.
pub(super) fn turn_between(from: f32, to: f32) -> f32 {
    (to - from + PI).rem_euclid(TAU) - PI
}
