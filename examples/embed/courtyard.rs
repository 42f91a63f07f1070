//! What moves in the courtyard: the crowd and the camera.

use std::f32::consts::PI;

use throng::{
    Camera, CharacterId, Color, Crowd, Fur, Lighting, Look, Playback, Result, builtin,
    glam::{Affine3A, Quat, Vec3},
    scene::stride_speed,
};

use super::buildings::{GATES, HALL_FRONT};

/// A lane runs from inside the hall, through a gate, to behind the camera.
const LANE_START: f32 = HALL_FRONT - 1.0;
const LANE_LENGTH: f32 = 42.0;
const WALKERS_IN_LANE: usize = 13;

/// Where each bystander is, the way they face and what they do.
const BYSTANDERS: [([f32; 2], f32, &str); 7] = [
    ([6.5, -4.6], 0.1, "wave"),
    ([7.4, -4.4], -0.5, "cheer"),
    ([6.3, 0.9], -0.9, "idle"),
    ([7.2, 0.6], 0.5, "wave"),
    ([-6.9, 0.4], 1.2, "idle"),
    ([-7.2, -2.8], 0.9, "cheer"),
    ([-6.6, 3.6], 1.6, "idle"),
];

struct Walker {
    id: CharacterId,
    x: f32,
    /// How far along its lane it is at time zero.
    start: f32,
    /// Along +Z.
    velocity: f32,
}

pub struct Courtyard {
    pub crowd: Crowd,
    pub lighting: Lighting,
    walkers: Vec<Walker>,
}

impl Courtyard {
    pub fn new() -> Result<Self> {
        let (person, animal, mut crowd, mut walkers) = (builtin::person(), builtin::animal(), Crowd::new(), Vec::new());
        let mut fox = Look::new(&animal);
        fox.set_fur("Body", Some(&Fur::for_size(1.0)))?;
        let pace = stride_speed(&builtin::look(0), person.clip("walk")?)?;
        let lanes = GATES.into_iter().flat_map(|gate| [(gate - 0.55, -1.0), (gate + 0.55, 1.0)]);
        let places = lanes.flat_map(|lane| (0..WALKERS_IN_LANE).map(move |place| (lane, place)));
        for (seed, ((x, heading), place)) in places.enumerate() {
            let (scatter, velocity) = ((seed as f32 * 0.618).fract(), heading * pace);
            let (look, clip) = match seed % 11 {
                4 => (fox.clone(), animal.clip("walk")?),
                _ => (builtin::look(seed as u64), person.clip("walk")?),
            };
            let id = crowd.spawn(&look, Affine3A::IDENTITY)?;
            // A lane has one speed, so nobody catches anybody up.
            crowd.play(id, Playback::new(clip).phase(scatter).speed(pace / stride_speed(&look, clip)?))?;
            let start = (place as f32 + 0.6 * scatter) * LANE_LENGTH / WALKERS_IN_LANE as f32;
            walkers.push(Walker { id, x, start, velocity });
        }
        for (seed, ([x, z], turn, clip)) in (500..).zip(BYSTANDERS) {
            let id = crowd.spawn(&builtin::look(seed), standing(x, z, turn))?;
            crowd.play(id, Playback::new(person.clip(clip)?).phase(0.3 + seed as f32 * 0.37))?;
        }

        let mut lighting = Lighting::default();
        lighting.sun_direction = Vec3::new(0.72, -0.58, -0.42);
        lighting.sun_color = Color::linear(1.45, 1.2, 0.9);
        lighting.sky_color = Color::linear(0.36, 0.44, 0.62);
        lighting.fog_density = 0.0015;
        Ok(Self { crowd, lighting, walkers })
    }

    pub fn set_time(&mut self, seconds: f64) -> Result<()> {
        self.crowd.set_time(seconds)?;
        self.walkers.iter().try_for_each(|&Walker { id, x, start, velocity }| {
            let along = (f64::from(start) + f64::from(velocity) * seconds).rem_euclid(LANE_LENGTH.into());
            self.crowd.set_transform(id, standing(x, LANE_START + along as f32, if velocity < 0.0 { PI } else { 0.0 }))
        })
    }

    /// It drifts from side to side.
    pub fn camera(&self, size: [u32; 2]) -> Camera {
        let sway = (self.crowd.time() * 0.15).cos() as f32;
        Camera::look_at(Vec3::new(3.5 + 5.0 * sway, 3.9, 10.0), Vec3::new(0.8, 1.0, -3.0), size)
    }
}

fn standing(x: f32, z: f32, turn: f32) -> Affine3A {
    Affine3A::from_rotation_translation(Quat::from_rotation_y(turn), Vec3::new(x, 0.0, z))
}
