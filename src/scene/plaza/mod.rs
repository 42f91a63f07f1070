//! Characters that wander, with their clips played at the speed that they cover the ground.

mod grid;
mod steering;

use std::{
    collections::HashMap,
    f32::consts::{PI, TAU},
};

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};
use steering::{STEP_SECONDS, Steering, Walker, direction, heading_of, turn_between};

use super::{
    Member,
    layout::{Layout, Place, scattered_phase},
};
use crate::{
    Result,
    animation::{Layer, Playback},
    asset::Clip,
    crowd::{CharacterId, Crowd, Stance},
    random::Random,
};

const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
/// A sunflower's seeds are at least 0.87 spacings apart, so at this many radii nobody starts in anybody's way.
const LEAST_SPACING: f32 = 3.0;
const FADE_SECONDS: f32 = 0.25;
/// One call simulates at most this long, so that any time is reached in bounded work.
const MAX_CATCH_UP_SECONDS: f64 = 30.0;

#[derive(Clone, Debug)]
struct Actor {
    /// Scales the model, and stands it on the origin facing +Z.
    ground_from_model: Affine3A,
    /// Each with its stride's speed, in world units.
    gaits: Vec<(Clip, f32)>,
    standing: Option<Clip>,
    /// The gait that plays, if any, and the speed that it plays for.
    shown: (Option<usize>, f32),
}

#[derive(Clone, Debug)]
pub(super) struct Plaza {
    steering: Steering,
    actors: Vec<Actor>,
    /// Seconds from the start to the end of the last step, which is less than a step ahead of the crowd's time.
    time: f64,
}

impl Plaza {
    pub fn arrange<'a>(layout: Layout<'a>, mut add: impl FnMut(Place<'a>) -> Result<()>) -> Result<Self> {
        let mut radii = HashMap::new();
        for member in layout.members {
            radii.entry(member.look.skeleton()).or_insert_with(|| footprint(member));
        }
        let radius_of = |member: &Member| radii[member.look.skeleton()] * member.scale.abs();
        let spacing =
            layout.members.iter().map(|member| LEAST_SPACING * radius_of(member)).fold(layout.spacing, f32::max);
        let from_center = |index: f32| spacing * (index / PI).sqrt();
        let (mut random, mut actors, mut walkers) = (Random::new(0), Vec::new(), Vec::new());
        for (index, member) in layout.members.iter().cycle().take(layout.count).enumerate() {
            let (size, heading) =
                if index == 0 { (1.0, 0.0) } else { (0.93 + 0.14 * random.unit(), TAU * random.unit()) };
            let actor = Actor::new(member, size, &mut random);
            // One alone is there to be looked at.
            let (position, pace) = if layout.count == 1 {
                (Vec2::ZERO, 0.0)
            } else {
                let angle = (index as f64 * GOLDEN_ANGLE % std::f64::consts::TAU) as f32;
                (direction(angle) * from_center(index as f32 + 0.5), actor.choose_pace(spacing, &mut random))
            };
            walkers.push(Walker::new(position, heading, radius_of(member) * size, pace, actor.standing.is_some()));
            actors.push(actor);
        }
        let steering = Steering::new(walkers, from_center(layout.count as f32), spacing);
        for (index, (actor, walker)) in actors.iter_mut().zip(&steering.walkers).enumerate() {
            actor.shown = (actor.gait_for(walker.speed), walker.speed);
            let on_the_spot = actor.gaits.first().filter(|_| layout.count == 1 && actor.standing.is_none());
            let playback = on_the_spot.map(|(clip, _)| Playback::new(clip)).or_else(|| actor.playback());
            add(Place {
                member: &layout.members[index % layout.members.len()],
                group_from_model: stance(walker.position, walker.heading) * actor.ground_from_model,
                playback: playback.map(|playback| playback.phase(scattered_phase(index))),
                path: None,
            })?;
        }
        Ok(Self { steering, actors, time: 0.0 })
    }

    /// Simulates up to `seconds` from the start, and moves the characters, which are in the order they were added.
    pub fn travel(&mut self, crowd: &mut Crowd, ids: &[CharacterId], center: Vec3, seconds: f64) -> Result<()> {
        for ((walker, actor), &id) in self.steering.walkers.iter_mut().zip(&self.actors).zip(ids) {
            let was_down = std::mem::replace(&mut walker.is_down, crowd.stance(id)? != Stance::Animated);
            if was_down || walker.is_down {
                let place = crowd.transform(id)? * actor.ground_from_model.inverse();
                (walker.position, walker.heading) =
                    (place.translation.xz() - center.xz(), heading_of(place.z_axis.xz()));
                walker.before = (walker.position, walker.heading);
            }
        }
        let step = f64::from(STEP_SECONDS);
        self.time = self.time.clamp(seconds - MAX_CATCH_UP_SECONDS, seconds + step);
        // After a jump in time, a fade would start from something that was never seen.
        let fade = if seconds - self.time > 1.0 { 0.0 } else { FADE_SECONDS };
        // The slack keeps rounding in the host's clock from asking for a step too many.
        while self.time < seconds - 1e-3 * step {
            self.steering.step();
            self.time += step;
        }
        let share = (1.0 - (self.time - seconds) / step).clamp(0.0, 1.0) as f32;
        for ((walker, actor), &id) in self.steering.walkers.iter().zip(&mut self.actors).zip(ids) {
            actor.animate(crowd, id, walker.speed, fade)?;
            if !walker.is_down {
                let (position, heading) = walker.before;
                let heading = heading + share * turn_between(heading, walker.heading);
                let place = Affine3A::from_translation(center) * stance(position.lerp(walker.position, share), heading);
                crowd.set_transform(id, place * actor.ground_from_model)?;
            }
        }
        Ok(())
    }

    pub fn velocity(&self, index: usize) -> Vec3 {
        let Walker { heading, speed, .. } = self.steering.walkers[index];
        Quat::from_rotation_y(heading) * Vec3::Z * speed
    }

    pub fn swap_remove(&mut self, index: usize) {
        self.actors.swap_remove(index);
        self.steering.walkers.swap_remove(index);
    }
}

impl Actor {
    fn new(member: &Member, size: f32, random: &mut Random) -> Self {
        let scale = member.scale.abs() * size;
        let (gaits, mut standing): (Vec<_>, Vec<_>) =
            member.clips.iter().map(|(clip, stride)| (clip.clone(), stride * scale)).partition(|gait| gait.1 > 0.0);
        // Nobody here goes backward, and on the spot such a clip would slide.
        if !gaits.is_empty() || standing.iter().any(|clip| clip.1 == 0.0) {
            standing.retain(|clip| clip.1 == 0.0);
        }
        // Half of them take the first, which is the plainest.
        let choice = random.below(2) * random.below(standing.len());
        let standing = standing.get(choice).map(|(clip, _)| clip.clone());
        Self { ground_from_model: member.placed(size), gaits, standing, shown: (None, 0.0) }
    }

    /// About the speed of one of its gaits: the slower of two that are drawn, so that few run.
    fn choose_pace(&self, spacing: f32, random: &mut Random) -> f32 {
        let [first, second] =
            [(); 2].map(|()| self.gaits.get(random.below(self.gaits.len())).map_or(0.0, |gait| gait.1));
        // Any faster, and a step could carry it past somebody.
        (first.min(second) * (0.9 + 0.25 * random.unit())).min(4.0 * spacing)
    }

    /// The gait that needs the least speeding up or slowing down. The one that plays is favoured.
    fn gait_for(&self, speed: f32) -> Option<usize> {
        if speed == 0.0 {
            return self.shown.0.or((!self.gaits.is_empty()).then_some(0)).filter(|_| self.standing.is_none());
        }
        let strain =
            |gait: usize| (speed / self.gaits[gait].1).ln().abs() - if self.shown.0 == Some(gait) { 0.15 } else { 0.0 };
        (0..self.gaits.len()).min_by(|&a, &b| strain(a).total_cmp(&strain(b)))
    }

    fn playback(&self) -> Option<Playback> {
        match self.shown {
            (Some(gait), speed) => Some(Playback::new(&self.gaits[gait].0).speed(speed / self.gaits[gait].1)),
            (None, _) => self.standing.as_ref().map(Playback::new),
        }
    }

    fn animate(&mut self, crowd: &mut Crowd, id: CharacterId, speed: f32, fade: f32) -> Result<()> {
        if speed == self.shown.1 {
            return Ok(());
        }
        let (before, gait) = (self.shown.0, self.gait_for(speed));
        self.shown = (gait, speed);
        // Keeping the phase keeps the same foot forward from a walk to a run.
        match (crowd.phase(id, Layer::BASE)?, self.playback()) {
            (Some(_), Some(playback)) if gait == before => crowd.set_speed(id, Layer::BASE, playback.speed),
            (phase, Some(playback)) => crowd.play(id, playback.phase(phase.unwrap_or(0.0)).fade(fade)),
            (_, None) => Ok(()),
        }
    }
}

fn stance(position: Vec2, heading: f32) -> Affine3A {
    Affine3A::from_rotation_translation(Quat::from_rotation_y(heading), Vec3::new(position.x, 0.0, position.y))
}

/// The radius of the ground that a member covers in its slowest gait, or else its first clip, in model units.
fn footprint(member: &Member) -> f32 {
    const PHASES: usize = 8;
    let own = || member.clips.iter().filter(|(clip, _)| clip.skeleton() == member.look.skeleton());
    let clip = own().filter(|(_, stride)| *stride > 0.0).min_by(|a, b| a.1.total_cmp(&b.1)).or_else(|| own().next());
    let poses = match clip {
        Some((clip, _)) => (0..PHASES)
            .map(|phase| clip.pose_at(clip.duration() * phase as f32 / PHASES as f32).model_matrices())
            .collect(),
        None => vec![member.look.skeleton().rest_matrices().to_vec()],
    };
    let points =
        poses.iter().flat_map(|bones| member.look.parts().flat_map(|part| part.skin().default_positions(bones)));
    let radius =
        points.map(|point| member.upright_from_model.transform_point3(point).xz().length()).fold(0.0, f32::max);
    // A clip that carries the character away must not empty the plaza.
    radius.min(member.rest_bounds().size().length())
}
