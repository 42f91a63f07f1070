//! What every formation is given, and what it gives back.

use glam::Affine3A;

use super::{Member, path::Path};
use crate::animation::Playback;

/// The characters to arrange. They take the members in turn.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    pub members: &'a [Member],
    pub count: usize,
    pub spacing: f32,
}

/// One character of a formation.
pub(super) struct Place<'a> {
    pub member: &'a Member,
    pub group_from_model: Affine3A,
    pub playback: Option<Playback>,
    pub path: Option<Path>,
}

/// Steps of the golden ratio, which leave no two neighbours in step.
pub(super) fn scattered_phase(index: usize) -> f32 {
    (index as f64 * 0.618_034).fract() as f32
}
