//! How large the characters are. Soft effects go by that, so they suit a world in any unit.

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

/// The body of each character that was last sampled, and its size at rest.
#[derive(Default)]
pub(super) struct Scale([Option<(Skeleton, Vec3)>; SAMPLES]);

impl Scale {
    /// The median of a few characters. For those that are longer than they are tall, it is their length.
    pub fn character_height(&mut self, crowd: &Crowd) -> f32 {
        let earlier = std::mem::take(&mut self.0);
        let mut height = |sample: usize| {
            let id = crowd.id_at(sample * crowd.row_count() / SAMPLES)?;
            let (look, place) = (crowd.look(id).ok()?, crowd.world_transform(id).ok()?);
            let known = earlier.iter().chain(&self.0).flatten().find(|(body, _)| body == look.skeleton());
            let size = known.map_or_else(|| Member::body_bounds(look).size(), |&(_, size)| size);
            self.0[sample] = Some((look.skeleton().clone(), size));
            Some(size.max_element() * place.matrix3.y_axis.length()).filter(|height| (1e-6..1e9).contains(height))
        };
        let (mut heights, mut count) = ([USUAL_HEIGHT; SAMPLES], 0);
        for height in (0..SAMPLES).filter_map(&mut height) {
            (heights[count], count) = (height, count + 1);
        }
        heights[..count].sort_unstable_by(f32::total_cmp);
        heights[count / 2]
    }
}
