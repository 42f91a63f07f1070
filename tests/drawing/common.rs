use throng::{
    CharacterId, Color, Crowd, Image, Look, Material, MaterialBuilder, Mesh, MeshBuilder, Model, Part, Playback,
    Settings, Skeleton, Statistics, Transform, UvSet, builtin,
    glam::{Affine3A, Vec2, Vec3},
    standalone::{Backdrop, Gpu, GpuOptions, Offscreen, Picture, Stage, ValidationLog},
};

/// An offscreen target that fails the test if validation has said anything by the time it is gone.
pub struct Studio {
    pub offscreen: Offscreen,
    pub stage: Stage,
    device_name: String,
    _silence: Silence,
}

struct Silence(ValidationLog);

impl Drop for Silence {
    fn drop(&mut self) {
        assert!(std::thread::panicking() || self.0.messages().is_empty(), "validation: {:#?}", self.0.messages());
    }
}

impl Studio {
    /// Looks down -Z at the origin from 3 units away, on black, with the sun behind the camera and no other light.
    pub fn new(size: [u32; 2]) -> Self {
        Self::with(size, 1, false)
    }

    pub fn with(size: [u32; 2], samples: u32, required_features_only: bool) -> Self {
        let mut options = GpuOptions::default();
        (options.validate, options.required_features_only) = (true, required_features_only);
        let gpu = Gpu::with_options(&options).unwrap_or_else(|error| panic!("{error}"));
        let mut stage = Stage::new(Vec3::Z * 3.0, Vec3::ZERO);
        (stage.backdrop, stage.shadow_distance) = (Backdrop::Flat(Color::BLACK), None);
        let light = &mut stage.lighting;
        (light.sun_direction, light.sun_color, light.sky_color, light.ground_color) =
            (Vec3::NEG_Z, Color::WHITE, Color::BLACK, Color::BLACK);
        (light.fog_density, light.tone_mapping) = (0.0, false);
        let (offscreen, device_name) = (Offscreen::new(&gpu, size, samples).unwrap(), gpu.info().name.clone());
        Self { offscreen, stage, device_name, _silence: Silence(gpu.validation_log()) }
    }

    pub fn is_lavapipe(&self) -> bool {
        self.device_name.starts_with("llvmpipe")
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

pub fn alone(look: &Look) -> (Crowd, CharacterId) {
    let mut crowd = Crowd::new();
    let id = crowd.spawn(look, Affine3A::IDENTITY).unwrap();
    (crowd, id)
}

/// Walking people in a square, 1.5 apart, that stretches away from the origin along -Z.
pub fn walkers(count: usize, look: impl Fn(usize) -> Look) -> Crowd {
    let (mut crowd, side, person) = (Crowd::new(), (count as f32).sqrt().ceil() as usize, builtin::person());
    for n in 0..count {
        let place = Vec3::new((n % side) as f32 - side as f32 / 2.0, 0.0, -((n / side) as f32)) * 1.5;
        let id = crowd.spawn(&look(n), Affine3A::from_translation(place)).unwrap();
        crowd.play(id, Playback::new(person.clip("walk").unwrap()).phase(n as f32 * 0.37)).unwrap();
    }
    crowd
}

pub fn one_bone() -> Skeleton {
    let mut bones = Skeleton::builder();
    bones.bone("root", None, Transform::IDENTITY);
    bones.build().unwrap()
}

pub const CORNERS: [Vec2; 4] = [Vec2::new(0.0, 1.0), Vec2::new(1.0, 1.0), Vec2::new(1.0, 0.0), Vec2::new(0.0, 0.0)];

/// Two units square, facing +Z, with an image the right way up on it.
pub fn square() -> MeshBuilder {
    let positions = CORNERS.map(|uv| Vec3::new(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0));
    Mesh::builder(positions.into())
        .indices(vec![0, 1, 2, 0, 2, 3])
        .normals(vec![Vec3::Z; 4])
        .uvs(UvSet::First, CORNERS.into())
}

/// One part, named `prop`.
pub fn prop(mesh: MeshBuilder, material: MaterialBuilder) -> Look {
    let (skeleton, mesh, material) = (one_bone(), mesh.build().unwrap(), material.build().unwrap());
    let part =
        Part::rigid("prop", &mesh, &material, &skeleton, skeleton.bone("root").unwrap(), Affine3A::IDENTITY).unwrap();
    Look::new(&Model::new(&skeleton, vec![part], Vec::new()).unwrap())
}

pub fn unlit(color: Color) -> MaterialBuilder {
    Material::builder("paint").unlit(true).base_color(color)
}

pub fn image(width: u32, pixels: &[[u8; 4]]) -> Image {
    Image::new([width, pixels.len() as u32 / width], pixels.concat()).unwrap()
}

#[track_caller]
pub fn assert_color(pixel: [u8; 3], expected: Color) {
    let wanted = expected.to_srgb8();
    assert!(
        (0..3).all(|channel| pixel[channel].abs_diff(wanted[channel]) <= 2),
        "{pixel:?}, where {wanted:?} was expected"
    );
}

/// Pixels that differ by more than `tolerance` in any channel.
pub fn differing(a: &Picture, b: &Picture, tolerance: u8) -> usize {
    a.pixels()
        .iter()
        .zip(b.pixels())
        .filter(|(a, b)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > tolerance))
        .count()
}

/// Pixels that are not black.
pub fn covered(picture: &Picture) -> usize {
    picture.pixels().iter().filter(|pixel| pixel[..3] != [0; 3]).count()
}

/// The mean of the pixels that are not black.
pub fn mean_color(picture: &Picture) -> Vec3 {
    picture.pixels().iter().map(|pixel| Vec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into())).sum::<Vec3>()
        / covered(picture) as f32
}
