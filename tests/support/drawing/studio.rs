//! An offscreen target under validation.

use throng::{
    Color, Crowd, Look, Result, Settings, Statistics,
    glam::Vec3,
    standalone::{Backdrop, GpuOptions, Offscreen, Picture, Stage},
};

use super::{alone, lease::Lease};

/// An offscreen target that fails the test if validation has said anything by the time it is gone.
pub struct Studio {
    pub offscreen: Offscreen,
    pub stage: Stage,
    lease: Lease,
}

impl Studio {
    /// Looks down -Z at the origin from 3 units away, on black, with the sun behind the camera and no other light.
    pub fn new(size: [u32; 2]) -> Self {
        Self::with(size, 1, false)
    }

    pub fn with(size: [u32; 2], samples: u32, required_features_only: bool) -> Self {
        Self::build(|options| options.required_features_only |= required_features_only, size, samples).unwrap()
    }

    /// One for each sample count that the device has.
    pub fn with_each_sample_count(size: [u32; 2]) -> impl Iterator<Item = (u32, Self)> {
        [1, 2, 4, 8].into_iter().filter_map(move |samples| match Self::build(|_| (), size, samples) {
            Err(error) if [2, 8].contains(&samples) && error.to_string().contains("samples") => None,
            studio => Some((samples, studio.unwrap())),
        })
    }

    pub fn temporal(size: [u32; 2]) -> Self {
        Self::build(|_| (), size, 0).unwrap()
    }

    pub fn with_gpu_shaders(size: [u32; 2], samples: u32, is_used: bool) -> Self {
        Self::build(|options| options.gpu_shaders = Some(is_used), size, samples).unwrap()
    }

    fn build(choose: impl FnOnce(&mut GpuOptions), size: [u32; 2], samples: u32) -> Result<Self> {
        let mut options = GpuOptions::default();
        options.validate = true;
        options.gpu_shaders = std::env::var_os("THRONG_GPU_SHADERS").map(|_| true);
        options.required_features_only = std::env::var_os("THRONG_REQUIRED_FEATURES").is_some();
        choose(&mut options);
        let mut lease = Lease::new(&options);
        let mut stage = bare_stage(Vec3::Z * 3.0, Vec3::ZERO);
        let light = &mut stage.lighting;
        (light.sun_direction, light.sun_color, light.sky_color, light.ground_color) =
            (Vec3::NEG_Z, Color::WHITE, Color::BLACK, Color::BLACK);
        (light.fog_density, light.tone_mapping) = (0.0, false);
        Ok(Self { offscreen: lease.offscreen(size, samples)?, stage, lease })
    }

    pub fn is_lavapipe(&self) -> bool {
        self.lease.gpu().info().name.starts_with("llvmpipe")
    }

    pub fn has_required_features_only(&self) -> bool {
        self.lease.has_required_features_only()
    }

    pub fn aim(&mut self, eye: Vec3, target: Vec3) {
        (self.stage.eye, self.stage.target) = (eye, target);
    }

    pub fn set(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.offscreen.renderer().settings();
        change(&mut settings);
        self.offscreen.set_settings(settings).unwrap();
    }

    pub fn render(&mut self, crowd: &Crowd) -> Picture {
        self.offscreen.render(crowd, &self.stage).unwrap()
    }

    /// One character at the origin.
    pub fn shoot(&mut self, look: &Look) -> Picture {
        self.render(&alone(look).0)
    }

    pub fn statistics(&self) -> Statistics {
        self.offscreen.renderer().statistics().unwrap().clone()
    }

    /// The pixel that shows a point of the world.
    pub fn at(&self, picture: &Picture, point: Vec3) -> [u8; 3] {
        let (camera, [width, height]) = (self.stage.camera(picture.size()), picture.size());
        let place = camera.clip_from_view().project_point3(camera.world_from_view().inverse().transform_point3(point))
            * 0.5
            + 0.5;
        let [red, green, blue, _] =
            picture.pixels()[(place.y * height as f32) as usize * width as usize + (place.x * width as f32) as usize];
        [red, green, blue]
    }
}

/// The default light, on black and with no shadows or ambient occlusion.
pub fn bare_stage(eye: Vec3, target: Vec3) -> Stage {
    let mut stage = Stage::new(eye, target);
    (stage.backdrop, stage.shadow_distance) = (Backdrop::Flat(Color::BLACK), None);
    (stage.soft_shadows, stage.ambient_occlusion) = (false, 0.0);
    stage
}
