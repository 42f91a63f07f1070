use glam::{Affine3A, Vec3};

use super::check::require;
use crate::{Color, Crowd, Environment, Lighting, LocalLight, Look, Result, Wind};

/// A gaze that is flatter than this sine is taken to rest on what is about five eye heights away.
const LEAST_SLOPE: f32 = 0.2;

/// What is behind and beneath the crowd.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Backdrop {
    /// One colour, untouched by exposure and tone mapping.
    Flat(Color),
    /// A sky, and a ground that takes shadows: the crowd's terrain, or else paving at a height of zero.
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
    /// Lights the crowd in place of the sky and ground colours, and is the sky outdoors. See
    /// [`set_environment`](Self::set_environment).
    pub environment: Option<Environment>,
    /// Up to 64 point and spot lights.
    pub lamps: Vec<LocalLight>,
    /// What stands still, such as houses, each with its `world_from_model`. It casts shadows and hides the crowd.
    pub scenery: Vec<(Look, Affine3A)>,
    /// Of the paving, or of the grass on the crowd's terrain. By default they are grey and green.
    pub ground_color: Option<Color>,
    /// What blows through fur.
    pub wind: Wind,
    /// What is behind and beneath the crowd.
    pub backdrop: Backdrop,
    /// How far from the eye shadows reach, or `None` for no shadows. They use four cascades of 2048 texels. Outdoors,
    /// characters beyond that cast [cheaper ones](crate::Frame::far_shadows), as do those too far for a cascade to hold.
    pub shadow_distance: Option<f32>,
    /// Whether they are [soft](crate::ShadowMap::soft), as by default.
    pub soft_shadows: bool,
    /// How much creases and contacts are darkened, from 0 to 4. The default is 1. There is none on a backdrop that is not
    /// opaque.
    pub ambient_occlusion: f32,
    /// For a stereo picture, in world units. The default is 0.064.
    pub eye_separation: f32,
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
            environment: None,
            lamps: Vec::new(),
            scenery: Vec::new(),
            ground_color: None,
            soft_shadows: true,
            ambient_occlusion: 1.0,
            eye_separation: 0.064,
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

    /// Lights the stage by an image, and takes the sun and the colour of the haze from that.
    pub fn set_environment(&mut self, environment: &Environment) {
        let (found, own) = (Lighting::from_environment(environment), &mut self.lighting);
        (own.sun_direction, own.sun_color, own.fog_color) = (found.sun_direction, found.sun_color, found.fog_color);
        self.environment = Some(environment.clone());
    }

    /// The camera for a picture of this size: reversed depth, with no far plane.
    pub fn camera(&self, size: [u32; 2]) -> crate::Camera {
        crate::Camera::perspective(self.eye, self.target, self.field_of_view, size)
    }

    /// The renderer checks the rest.
    pub(super) fn check(&self) -> Result<()> {
        let (angle, strength) = (self.field_of_view, self.ambient_occlusion);
        require(
            angle > 0.0 && angle < std::f32::consts::PI,
            "field_of_view",
            format_args!("{angle} is not between 0 and π radians"),
        )?;
        require((0.0..=4.0).contains(&strength), "ambient_occlusion", format_args!("{strength} is not from 0 to 4"))?;
        let distance = self.shadow_distance.unwrap_or(1.0);
        require(
            distance.is_normal() && distance > 0.0,
            "shadow distance",
            format_args!("{distance} must be finite and above zero"),
        )
    }

    /// How far the gaze goes before it meets the ground.
    fn ground_distance(&self) -> f32 {
        self.eye.y.abs() / (self.eye - self.target).normalize_or_zero().y.max(LEAST_SLOPE)
    }

    /// For a subject at this distance.
    fn suit(&mut self, distance: f32) {
        self.lighting.fog_density = 0.0012f32.min(0.03 / distance);
        self.shadow_distance = self.shadow_distance.map(|_| 5.0 * distance);
    }
}
