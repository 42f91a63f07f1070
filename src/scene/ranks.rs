//! Formations in which each character has a place of its own: a grid, ranks and files, or a circle.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Quat, Vec2, Vec3};

use super::{
    Member,
    layout::{Layout, Place, scattered_phase},
    path::{March, Path},
};
use crate::{
    Error, Result,
    animation::Playback,
    asset::Clip,
    error::{ensure, quoted},
    random::Random,
};

/// Between two companies, in spacings.
const GAP: f32 = 3.0;
/// How far a character turns aside for each unit of jitter, in radians.
const TURN: f32 = 0.6;

/// How those in a grid, in ranks or in a circle stand and move. Start from the default and change its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drill {
    /// How many stand side by side. By default a grid is square, and ranks are four times as wide as they are deep.
    pub files: Option<usize>,
    /// Splits them into companies of this many files and ranks, with lanes between.
    pub company: Option<[usize; 2]>,
    /// How far each strays from its place, in spacings. The default is 0.15 in ranks, and otherwise none.
    pub jitter: Option<f32>,
    /// The least and the most that a clip is sped up by. Each character has a rate of its own.
    pub speed: [f32; 2],
    /// Where the middle marches to. Each keeps pace with the first member's stride, and then plays its member's
    /// [arrival clips](super::Member::with_arrival_clips).
    pub goal: Option<Vec3>,
}

impl Default for Drill {
    fn default() -> Self {
        Self { files: None, company: None, jitter: None, speed: [1.0; 2], goal: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pattern {
    Grid,
    Ranks,
    Circle,
}

impl Drill {
    pub(super) fn check(&self) -> Result<()> {
        let Self { files, company, jitter, speed: [least, most], goal } = *self;
        ensure!(
            files != Some(0) && !company.is_some_and(|sides| sides.contains(&0)),
            "files",
            "there must be at least one"
        );
        ensure!(jitter.is_none_or(|jitter| (0.0..=100.0).contains(&jitter)), "jitter", "it must be from 0 to 100");
        ensure!(0.01 <= least && least <= most && most <= 100.0, "speed", "it must rise, from 0.01 to at most 100");
        ensure!(goal.is_none_or(|goal| goal.length() <= 1e10), "goal", "it is not finite, or is too far away");
        Ok(())
    }

    /// `way` is to the goal, in the formation's own space.
    pub(super) fn place<'a>(
        &self,
        layout: Layout<'a>,
        pattern: Pattern,
        way: Option<Vec3>,
        index: usize,
    ) -> Result<Place<'a>> {
        let (member, mut random) = (&layout.members[index % layout.members.len()], Random::new(index as u64));
        let jitter = self.jitter.unwrap_or(if pattern == Pattern::Ranks { 0.15 } else { 0.0 });
        let [x, z, turn] = [(); 3].map(|()| (2.0 * random.unit() - 1.0) * jitter);
        let (seat, heading) = self.seat(layout.count, pattern, index);
        let (seat, rate) = (
            (seat + Vec2::new(x, z)) * layout.spacing,
            self.speed[0] + (self.speed[1] - self.speed[0]) * random.unit(),
        );
        let choice = if pattern == Pattern::Ranks { random.below(1 << 16) } else { index };
        let (clip, phase) = (member.clips.get(choice % member.clips.len().max(1)), scattered_phase(index));
        let play = |clip: &Clip, rate: f32| Playback::new(clip).phase(phase).speed(rate);
        let placed = |heading: f32| {
            Affine3A::from_rotation_translation(Quat::from_rotation_y(heading), Vec3::new(seat.x, 0.0, seat.y))
                * member.placed(1.0)
        };
        let Some(way) = way else {
            let playback = clip.map(|(clip, _)| play(clip, rate));
            return Ok(Place { member, group_from_model: placed(heading + TURN * turn), playback, path: None });
        };
        let pace = |member: &Member| {
            member.clips.get(choice % member.clips.len().max(1)).map_or(0.0, |(_, stride)| stride * member.scale.abs())
        };
        if pace(member) <= 0.0 {
            let name = clip.map_or("none".into(), |(clip, _)| quoted(clip.name()).to_string());
            return Err(Error::invalid(
                "goal",
                format_args!("it needs clips that walk or run on the spot, and one is {name}"),
            ));
        }
        // The short take quicker steps than the tall, or the ranks would come apart.
        let speed = rate * Some(pace(&layout.members[0])).filter(|&pace| pace > 0.0).unwrap_or(pace(member));
        let playback = clip.map(|(clip, _)| play(clip, speed / pace(member)));
        let arrival = member.arrival_clips.get(choice / member.clips.len() % member.arrival_clips.len().max(1));
        let march = March {
            start: placed(way.x.atan2(way.z)),
            velocity: way.normalize_or_zero() * speed,
            seconds: (way.length() / speed).into(),
            playbacks: [playback.clone(), arrival.map(|clip| play(clip, rate))],
            has_arrived: false,
        };
        Ok(Place { member, group_from_model: march.start, playback, path: Some(Path::March(march.into())) })
    }

    /// An x and a z in spacings, and a heading.
    fn seat(&self, count: usize, pattern: Pattern, index: usize) -> (Vec2, f32) {
        let side = (count as f64).sqrt();
        let files = match pattern {
            Pattern::Circle => {
                let angle = TAU * index as f32 / count as f32;
                return (Vec2::new(angle.sin(), angle.cos()) * count as f32 / TAU, angle + PI);
            }
            Pattern::Grid => self.files.unwrap_or(side.ceil() as usize),
            Pattern::Ranks => {
                let whole = self.company.map_or(1, |[files, _]| files);
                self.files.unwrap_or(((2.0 * side).ceil() as usize).div_ceil(whole).saturating_mul(whole))
            }
        };
        let files = files.min(count);
        // A square's last row may be missing, and it stays where a whole one would be.
        let ranks = if pattern == Pattern::Grid && self.files.is_none() { files } else { count.div_ceil(files) };
        let [across, deep] = self.company.unwrap_or([usize::MAX; 2]);
        let along = |cell: usize, cells: usize, company: usize| {
            let offset = |cell: usize| cell as f32 + (cell / company) as f32 * GAP;
            offset(cell) - offset(cells - 1) / 2.0
        };
        (Vec2::new(along(index % files, files, across), along(index / files, ranks, deep)), 0.0)
    }
}
