//! How large the characters are. Soft effects go by that, so they suit a world in any unit.

use std::collections::HashMap;

use glam::Vec3;

use crate::{Camera, Crowd, Skeleton, scene::Member};

const SAMPLES: usize = 9;
const USUAL_HEIGHT: f32 = 1.75;

/// What passes over the finished picture need to know of the camera.
#[derive(Clone, Copy)]
pub(super) struct Lens {
    /// The pixels that a unit spans, from a unit away.
    pub focal_length: f32,
    /// The depth buffer holds this over the distance.
    pub near: f32,
    pub character_height: f32,
}

impl Lens {
    /// For a camera from [`Camera::perspective`].
    pub fn of(camera: &Camera, character_height: f32) -> Self {
        let projection = camera.clip_from_view();
        Self {
            focal_length: projection.y_axis.y.abs() * camera.viewport().height / 2.0,
            near: projection.w_axis.z,
            character_height,
        }
    }
}

/// The size at rest of each body that was last sampled.
#[derive(Default)]
pub(super) struct Scale(HashMap<Skeleton, Vec3>);

impl Scale {
    /// The median of a few characters. For those that are longer than they are tall, it is their length.
    pub fn character_height(&mut self, crowd: &Crowd) -> f32 {
        let mut known = std::mem::take(&mut self.0);
        let mut height = |sample: usize| {
            let id = crowd.id_at(sample * crowd.row_count() / SAMPLES)?;
            let (look, place) = (crowd.look(id).ok()?, crowd.world_transform(id).ok()?);
            let measure = || known.remove(look.skeleton()).unwrap_or_else(|| Member::body_bounds(look).size());
            let size = *self.0.entry(look.skeleton().clone()).or_insert_with(measure);
            Some(size.max_element() * place.matrix3.y_axis.length()).filter(|height| (1e-6..1e9).contains(height))
        };
        let mut heights: Vec<f32> = (0..SAMPLES).filter_map(&mut height).collect();
        heights.sort_by(f32::total_cmp);
        heights.get(heights.len() / 2).copied().unwrap_or(USUAL_HEIGHT)
    }
}
