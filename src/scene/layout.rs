//! What every formation is given, and what it gives back.

use glam::{Affine3A, Vec3};

use super::{Member, orbit::Orbit};
use crate::animation::Playback;

/// The characters to arrange. They take the members in turn.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    pub members: &'a [Member],
    pub count: usize,
    pub spacing: f32,
}

impl<'a> Layout<'a> {
    pub fn grid_place(self, index: usize) -> Place<'a> {
        let (member, side) = (&self.members[index % self.members.len()], (self.count as f64).sqrt().ceil() as usize);
        let [x, z] = [index % side, index / side].map(|cell| (cell as f32 - (side - 1) as f32 / 2.0) * self.spacing);
        let clip = member.clips.get(index % member.clips.len().max(1));
        Place {
            member,
            group_from_model: Affine3A::from_translation(Vec3::new(x, 0.0, z)) * member.placed(1.0),
            playback: clip.map(|(clip, _)| Playback::new(clip).phase(scattered_phase(index))),
            orbit: None,
        }
    }
}

/// One character of a formation.
pub(super) struct Place<'a> {
    pub member: &'a Member,
    pub group_from_model: Affine3A,
    pub playback: Option<Playback>,
    pub orbit: Option<Orbit>,
}

/// Steps of the golden ratio, which leave no two neighbours in step.
pub(super) fn scattered_phase(index: usize) -> f32 {
    (index as f64 * 0.618_034).fract() as f32
}
