//! Travel that follows from the time alone, in a formation's own space.

use glam::{Affine3A, Vec3};

use crate::animation::Playback;

#[derive(Clone, Debug)]
pub(super) enum Path {
    /// Round the middle.
    Orbit {
        start: Affine3A,
        radians_per_second: f32,
    },
    March(Box<March>),
}

#[derive(Clone, Debug)]
pub(super) struct March {
    pub start: Affine3A,
    pub velocity: Vec3,
    pub seconds: f64,
    /// On the way, and at the goal.
    pub playbacks: [Option<Playback>; 2],
    pub has_arrived: bool,
}

impl Path {
    pub fn at(&self, seconds: f64) -> Affine3A {
        match self {
            Self::Orbit { start, radians_per_second } => {
                Affine3A::from_rotation_y((seconds * f64::from(*radians_per_second) % std::f64::consts::TAU) as f32)
                    * *start
            }
            Self::March(march) => {
                Affine3A::from_translation(march.velocity * seconds.min(march.seconds) as f32) * march.start
            }
        }
    }
}
