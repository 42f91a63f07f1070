//! The crowd and the stage that `demo`, `render` and `bench` draw.

mod scene_input;

use std::path::Path;

use throng::{
    Bounds, CharacterId, Color, Crowd, builtin,
    glam::{Affine3A, Vec3},
    scene::{Formation, Group, Troupe},
    standalone::{Backdrop, Stage},
};

use crate::{
    Result,
    cast::{self, Cast},
    falling::Falls,
    options::{CameraChoice, ShowOptions},
    output,
};

const DEFAULT_COUNT: usize = 400;
const PLAIN_SHADOW_DISTANCE: f32 = 150.0;

pub struct Show {
    pub crowd: Crowd,
    pub stage: Stage,
    troupes: Vec<Troupe>,
    falls: Option<Falls>,
}

impl Show {
    pub fn new(options: &ShowOptions) -> Result<Self> {
        let _progress = output::progress("Loading", None);
        let is_scene = |path: &&Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        match options.input.as_deref().filter(is_scene) {
            Some(path) => Self::of_scene(path, options),
            None => Self::of_model(options),
        }
    }

    fn of_scene(path: &Path, options: &ShowOptions) -> Result<Self> {
        let (scene, groups) = scene_input::load(path, options)?;
        let mut crowd = Crowd::new();
        let troupes = groups.iter().map(|group| group.spawn(&mut crowd)).collect::<Result<_, _>>()?;
        let clip_source = options.dress.clips_from.as_deref().map_or_else(|| Ok(builtin::person()), cast::load)?;
        let falls = options.fall.falls(&crowd, &clip_source)?;
        let mut show = Self { crowd, stage: Stage::new(Vec3::Z, Vec3::ZERO), troupes, falls };
        // Measured before anyone has moved, so that the camera is the same at any time.
        let places = show.crowd.ids().filter_map(|id| show.crowd.transform(id).ok());
        let ground = Bounds::of(places.map(|place| Vec3::from(place.translation)));
        let (center, size) = if ground.is_empty() { Default::default() } else { (ground.center(), ground.size()) };
        show.set_time(options.time)?;
        let camera = scene.camera.filter(|_| options.camera.is_none());
        let (eye, target) = match camera {
            Some(camera) => (camera.eye, camera.target),
            None => show.viewpoint(options, size.x.max(size.z) + 2.0, Affine3A::from_translation(center))?,
        };
        show.stage = if options.plain { plain_stage(eye, target, options.shadows) } else { Stage::new(eye, target) };
        show.stage.wind = scene.wind;
        if let Some(camera) = camera {
            show.stage.field_of_view = camera.field_of_view_degrees.to_radians();
        }
        if !options.plain {
            scene_input::relight(&mut show.stage.lighting, &scene.light);
        }
        Ok(show)
    }

    fn of_model(options: &ShowOptions) -> Result<Self> {
        let cast =
            Cast::new(options.input.as_deref().map_or_else(|| Ok(builtin::person()), cast::load)?, &options.dress)?;
        if let Some(path) =
            options.input.as_ref().filter(|_| cast.model.parts().is_empty() && options.dress.attach.is_empty())
        {
            return Err(format!("{}: it has no mesh to draw; give it some with --attach", path.display()).into());
        }
        let is_character =
            !cast.clip_source.clips().is_empty() && cast.model.parts().iter().any(|part| part.rigid_bone().is_none());
        let count = options.count.unwrap_or(if is_character { DEFAULT_COUNT } else { 1 });
        let members = cast.members(options, count)?;
        // A grid of people is 2 apart. Larger characters stand further apart, except in the benchmark scene.
        let size = members[0].rest_bounds().size().max_element() * members[0].scale().abs();
        let stretch = if options.plain || options.scale.is_none() || !size.is_normal() { 1.0 } else { size / 1.75 };
        let formation = if options.plain { Formation::Grid } else { Formation::Rings };
        let mut crowd = Crowd::new();
        let troupe = Group::new(members, count).formation(formation).spacing(2.0 * stretch).spawn(&mut crowd)?;

        let falls = options.fall.falls(&crowd, &cast.clip_source)?;
        let mut show = Self { crowd, stage: Stage::new(Vec3::Z, Vec3::ZERO), troupes: vec![troupe], falls };
        show.set_time(options.time)?;
        let width = 2.0 * (count as f32).sqrt().ceil();
        let (eye, target) = show.viewpoint(options, width, Affine3A::from_scale(Vec3::splat(stretch)))?;
        show.stage = if options.plain { plain_stage(eye, target, options.shadows) } else { Stage::new(eye, target) };
        Ok(show)
    }

    pub fn set_time(&mut self, seconds: f64) -> Result<()> {
        if let Some(falls) = &mut self.falls {
            falls.run_to(&mut self.crowd, &mut self.troupes, seconds)?;
        }
        self.crowd.set_time(seconds)?;
        Ok(self.troupes.iter_mut().try_for_each(|troupe| troupe.travel(&mut self.crowd))?)
    }

    /// For a square crowd of people, `width` across and around the origin of its own space.
    fn viewpoint(&self, options: &ShowOptions, width: f32, world_from_crowd: Affine3A) -> Result<(Vec3, Vec3)> {
        let default = if options.plain {
            Some(CameraChoice::Overview)
        } else {
            (self.crowd.len() == 1).then_some(CameraChoice::Close)
        };
        let (eye, target) = match (options.camera.or(default), self.crowd.ids().next()) {
            (Some(CameraChoice::Close), Some(first)) => return self.close_up(first, options),
            (Some(CameraChoice::Overview), _) => {
                (Vec3::new(0.0, 0.55 * width + 3.0, 0.95 * width + 4.0), Vec3::Z * 0.08 * width)
            }
            (Some(CameraChoice::Street), _) => {
                (Vec3::new(1.0, 3.5, width / 2.0 + 4.0), Vec3::new(1.0, 1.0, width / 2.0 - 16.0))
            }
            _ => {
                let edge = 0.53 * width;
                (Vec3::new(0.0, 2.6 + 0.03 * edge.min(60.0), edge + 4.5), Vec3::new(0.0, 0.9, (edge - 8.0).max(0.0)))
            }
        };
        Ok((world_from_crowd.transform_point3(eye), world_from_crowd.transform_point3(target)))
    }

    fn close_up(&self, character: CharacterId, options: &ShowOptions) -> Result<(Vec3, Vec3)> {
        let (world_from_model, parts) = (self.crowd.transform(character)?, self.crowd.posed_parts(character)?);
        let bounds = Bounds::of(
            parts.iter().flat_map(|part| &part.positions).map(|&point| world_from_model.transform_point3(point)),
        );
        let forward = self
            .crowd
            .look(character)?
            .rig()
            .forward()
            .map_or(Vec3::Z, |forward| world_from_model.transform_vector3(forward));
        let (size, aspect) = (bounds.size(), options.size[0] as f32 / options.size[1] as f32);
        let fit = 1.45 * size.y.max(size.x / aspect).max(0.4 * size.z) + size.z / 2.0;
        // A little from the side and from above, which shows a shape better than straight on.
        let front = forward.with_y(0.0).normalize_or(Vec3::Z);
        let direction = (front + 0.25 * Vec3::Y.cross(front) + 0.15 * Vec3::Y).normalize();
        Ok((bounds.center() + direction * if fit.is_normal() { fit } else { 1.0 }, bounds.center()))
    }
}

fn plain_stage(eye: Vec3, target: Vec3, shadows: bool) -> Stage {
    let mut stage = Stage::new(eye, target);
    stage.backdrop = Backdrop::Flat(Color::hex(0x2b2c2f));
    stage.shadow_distance = shadows.then_some(PLAIN_SHADOW_DISTANCE);
    let light = &mut stage.lighting;
    (light.sun_direction, light.sun_color) = (Vec3::new(-0.4, -1.0, -0.6), Color::linear(0.8, 0.8, 0.8));
    (light.sky_color, light.ground_color) = (Color::linear(0.25, 0.25, 0.25), Color::linear(0.25, 0.25, 0.25));
    (light.fog_density, light.tone_mapping) = (0.0, false);
    stage
}
