use glam::{Affine3A, Quat, Vec3};

use super::{body_bounds::body_bounds, stride::speed_of};
use crate::{
    asset::{Bounds, Clip},
    look::Look,
};

const PERSON_HEIGHT: f32 = 1.75;

/// One kind of character in a [`Group`](super::Group): a look, the clips that it may play, and how it stands.
#[derive(Clone, Debug)]
#[must_use]
pub struct Member {
    pub(super) look: Look,
    /// Each with its stride's speed, in model units. It is negative for one that goes backward.
    pub(super) clips: Vec<(Clip, f32)>,
    pub(super) arrival_clips: Vec<Clip>,
    pub(super) scale: f32,
    /// Turns and shifts the model before it is scaled.
    pub(super) upright_from_model: Affine3A,
    rest_bounds: Bounds,
}

impl Member {
    /// The look at the size and in the place that its file has, but turned to face +Z if it is a humanoid.
    pub fn new<'a>(look: &Look, clips: impl IntoIterator<Item = &'a Clip>) -> Self {
        let (rest_bounds, forward) = (look.rest_bounds(), look.rig().forward().unwrap_or(Vec3::Z));
        let measure = |clip: &Clip| (clip.clone(), speed_of(look, clip, rest_bounds.size().y));
        Self {
            look: look.clone(),
            clips: clips.into_iter().map(measure).collect(),
            arrival_clips: Vec::new(),
            scale: 1.0,
            upright_from_model: Affine3A::from_quat(Quat::from_rotation_y(-forward.x.atan2(forward.z + 0.0))),
            rest_bounds,
        }
    }

    /// Makes a model of any unit the size of a person, standing on the ground. Hats and props do not count.
    pub fn fitted(self) -> Self {
        let (bounds, rig) = (body_bounds(&self.look), self.look.rig());
        let size = if rig.is_humanoid() { bounds.size().y } else { bounds.size().max_element() };
        if !size.is_normal() {
            return self;
        }
        let turn = Affine3A::from_mat3(self.upright_from_model.matrix3.into());
        // A character that already stands on the origin stays there, whatever sticks out of it.
        let stands = rig.is_humanoid() && bounds.min.y.abs() < 0.05 * size && bounds.center().length() < size;
        let foot = if stands { Vec3::ZERO } else { bounds.center().with_y(bounds.min.y) };
        Self { scale: PERSON_HEIGHT / size, upright_from_model: turn * Affine3A::from_translation(-foot), ..self }
    }

    /// Sets the scale from model to world units. A group refuses zero.
    pub fn with_scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// What it plays once it has marched to a [goal](super::Drill::goal). With none, it goes to its rest pose.
    pub fn with_arrival_clips<'a>(self, clips: impl IntoIterator<Item = &'a Clip>) -> Self {
        Self { arrival_clips: clips.into_iter().cloned().collect(), ..self }
    }

    /// The same member dressed another way, without measuring it again.
    pub fn with_look(&self, look: &Look) -> Self {
        Self { look: look.clone(), ..self.clone() }
    }

    /// The look.
    pub fn look(&self) -> &Look {
        &self.look
    }

    /// The scale from model to world units.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// The bounds of the body alone, without hats and props, in model space. [`fitted`](Self::fitted) goes by these.
    pub fn body_bounds(look: &Look) -> Bounds {
        body_bounds(look)
    }

    /// The bounds of the rest pose, in model space.
    pub fn rest_bounds(&self) -> Bounds {
        self.rest_bounds
    }

    pub(super) fn placed(&self, size: f32) -> Affine3A {
        Affine3A::from_scale(Vec3::splat(self.scale * size)) * self.upright_from_model
    }
}
