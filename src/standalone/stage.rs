use glam::Vec3;

use crate::{Color, Crowd, Lighting, Wind};

/// A gaze that is flatter than this sine is taken to rest on what is about five eye heights away.
const LEAST_SLOPE: f32 = 0.2;

/// What is behind and beneath the crowd.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Backdrop {
    /// One colour, untouched by exposure and tone mapping.
    Flat(Color),
    /// A sky, and a paved ground at a height of zero that takes shadows.
    Outdoors,
}

/// Everything in a picture besides the crowd. Make one with [`Stage::new`] and change its fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stage {
    /// Where the camera is.
    pub eye: Vec3,
    /// What it looks at, with +Y up.
    pub target: Vec3,
    /// The vertical field of view, in radians.
    pub field_of_view: f32,
    /// The sun, the sky and the fog.
    pub lighting: Lighting,
    /// What blows through fur.
    pub wind: Wind,
    /// What is behind and beneath the crowd.
    pub backdrop: Backdrop,
    /// How far from the eye shadows reach, or `None` for no shadows. They use four cascades of 2048 texels.
    pub shadow_distance: Option<f32>,
}

impl Stage {
    /// A sunny day outdoors, through a 45 degree lens, with shadows and haze that suit the distance to `target`, within
    /// reason for the eye's height. If `target` only gives a direction, use [`fit_to`](Self::fit_to) too.
    pub fn new(eye: Vec3, target: Vec3) -> Self {
        let mut stage = Self {
            eye,
            target,
            field_of_view: 45f32.to_radians(),
            lighting: Lighting::default(),
            wind: Wind::default(),
            backdrop: Backdrop::Outdoors,
            shadow_distance: Some(0.0),
        };
        stage.suit(eye.distance(target).max(stage.ground_distance() / 4.0).min(100.0 * eye.y.abs().max(1.0)));
        stage
    }

    /// Makes the haze, and the shadows if there are any, suit the characters that are in front of the eye. How far away
    /// `target` is then makes no difference.
    pub fn fit_to(&mut self, crowd: &Crowd) {
        let direction = (self.target - self.eye).normalize_or_zero();
        let places =
            crowd.ids().filter_map(|id| Some(Vec3::from(crowd.world_transform(id).ok()?.translation) - self.eye));
        let distances = places.filter(|place| place.dot(direction) > 0.0).map(Vec3::length);
        let (nearest, farthest) =
            distances.fold((f32::INFINITY, 0.0f32), |(least, most), one| (least.min(one), most.max(one)));
        // From the ground itself, the eye's height says nothing.
        let usual = self.ground_distance().max(0.1 * farthest.min(100.0));
        self.suit(if nearest <= farthest { usual.clamp(nearest, farthest) } else { usual.max(1.0) });
    }

    /// The camera for a picture of this size: reversed depth, with no far plane.
    pub fn camera(&self, size: [u32; 2]) -> crate::Camera {
        crate::Camera::perspective(self.eye, self.target, self.field_of_view, size)
    }

    /// How far the gaze goes before it meets the ground.
    fn ground_distance(&self) -> f32 {
        self.eye.y.abs() / (self.eye - self.target).normalize_or_zero().y.max(LEAST_SLOPE)
    }

    /// For a subject at this distance.
    fn suit(&mut self, distance: f32) {
        self.lighting.fog_density = 0.004f32.min(0.08 / distance);
        self.shadow_distance = self.shadow_distance.map(|_| 5.0 * distance);
    }
}
