use glam::Vec3;

use crate::{Color, Lighting, Wind};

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
    /// A sunny day outdoors, through a 45 degree lens, with shadows and haze that suit the distance to `target`.
    pub fn new(eye: Vec3, target: Vec3) -> Self {
        let distance = eye.distance(target);
        Self {
            eye,
            target,
            field_of_view: 45f32.to_radians(),
            lighting: Lighting { fog_density: 0.004f32.min(0.08 / distance), ..Lighting::default() },
            wind: Wind::default(),
            backdrop: Backdrop::Outdoors,
            shadow_distance: Some(distance * 5.0),
        }
    }

    /// The camera for a picture of this size: reversed depth, with no far plane.
    pub fn camera(&self, size: [u32; 2]) -> crate::Camera {
        let placed = crate::Camera::look_at(self.eye, self.target, size).world_from_view();
        let (aspect, near) = (size[0] as f32 / size[1] as f32, self.eye.distance(self.target) / 1000.0);
        let projection = glam::camera::rh::proj::vulkan::perspective_infinite_reverse(self.field_of_view, aspect, near);
        crate::Camera::new(placed, projection, size)
    }
}
