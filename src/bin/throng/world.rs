//! The crowd and the stage that `demo`, `render` and `bench` draw.

mod layer;
mod plan;
mod saving;
mod scene_input;

use std::path::Path;

use throng::{
    Bounds, CharacterId, Color, Crowd, Look, Model, Part, Visibility, builtin,
    glam::{Affine3A, Vec3},
    scene::{Formation, Group, Member, Scene, SceneGroup, Troupe},
    standalone::{Backdrop, Stage},
};

use crate::{
    animals,
    assets::{self, CharacterAssets},
    error::Result,
    falling::Falls,
    options::{CameraChoice, WorldOptions},
    output,
};

const DEFAULT_COUNT: usize = 400;
/// Whatever a plaza's size, since the demo can change that.
const PLAZA_LOOKS: usize = 1000;
const PLAIN_SHADOW_DISTANCE: f32 = 150.0;

pub struct World {
    pub crowd: Crowd,
    pub stage: Stage,
    options: WorldOptions,
    /// The names behind `groups`, for saving, and each one's formation and share of the crowd.
    plan: Scene,
    groups: Vec<Group>,
    troupes: Vec<Troupe>,
    /// The model whose parts can be put on.
    body: Model,
    clip_source: Model,
    falls: Option<Falls>,
    /// What everyone looks at.
    pub watched: Option<throng::Marker>,
}

impl World {
    pub fn new(options: &WorldOptions) -> Result<Self> {
        let _progress = output::progress("Loading", None);
        match options.scene_file() {
            Some(path) => Self::of_scene(path, options),
            None => Self::of_model(options),
        }
    }

    fn unpeopled(options: &WorldOptions, plan: Scene, groups: Vec<Group>, body: Model, clip_source: Model) -> Self {
        let (crowd, stage, options) = (Crowd::new(), Stage::new(Vec3::Z, Vec3::ZERO), options.clone());
        Self { crowd, stage, options, plan, groups, troupes: Vec::new(), body, clip_source, falls: None, watched: None }
    }

    fn of_scene(path: &Path, options: &WorldOptions) -> Result<Self> {
        let (scene, groups) = scene_input::load(path, options)?;
        let clip_source = assets::load_or_person(options.dress.clips_from.as_deref(), &options.dress.loading)?;
        let mut world = Self::unpeopled(options, scene.clone(), groups, builtin::person(), clip_source);
        world.spawn(&scene.groups)?;
        // Measured before anyone has moved, so that the camera is the same at any time.
        let places = world.crowd.ids().filter_map(|id| world.crowd.transform(id).ok());
        let ground = Bounds::of(places.map(|place| Vec3::from(place.translation)));
        let (center, size) = if ground.is_empty() { Default::default() } else { (ground.center(), ground.size()) };
        let camera = scene.camera.filter(|_| options.camera.is_none());
        let fitted = camera.map(|camera| {
            let mut stage = Stage::new(camera.eye, camera.target);
            stage.fit_to(&world.crowd);
            stage
        });
        world.set_time(options.time)?;
        let (eye, target) = match camera {
            Some(camera) => (camera.eye, camera.target),
            None => world.viewpoint(options, size.x.max(size.z) + 2.0, Affine3A::from_translation(center))?,
        };
        world.stage = if options.plain {
            plain_stage(eye, target, options.shadows)
        } else {
            fitted.unwrap_or_else(|| Stage::new(eye, target))
        };
        world.stage.wind = scene.wind;
        if let Some(camera) = camera {
            world.stage.field_of_view = camera.field_of_view_degrees.to_radians();
        }
        if !options.plain {
            scene_input::relight(&mut world.stage.lighting, &scene.light);
        }
        Ok(world)
    }

    fn of_model(options: &WorldOptions) -> Result<Self> {
        let (model, mut options) =
            (assets::load_or_person(options.input.as_deref(), &options.dress.loading)?, options.clone());
        if borrows_clips(&model, &options) {
            options.dress.clips_from = Some("builtin:person".into());
        }
        let (assets, options) = (CharacterAssets::new(model, &options.dress)?, &options);
        if let Some(path) =
            options.input.as_ref().filter(|_| assets.model.parts().is_empty() && options.dress.attach.is_empty())
        {
            return Err(format!("{}: it has no mesh to draw; give it some with --attach", path.display()).into());
        }
        let is_character = !assets.clip_source.clips().is_empty()
            && assets.model.parts().iter().any(|part| part.rigid_bone().is_none());
        let mut group = SceneGroup::default();
        group.count = options.count.unwrap_or(if is_character { DEFAULT_COUNT } else { 1 });
        group.formation = options.formation().unwrap_or(Formation::Rings);
        let (clips, is_plaza) = (assets.crowd_clips(options)?, group.formation == Formation::Plaza);
        let mut members = assets.members(options, &clips, if is_plaza { PLAZA_LOOKS } else { group.count })?;
        if is_plaza {
            animals::mingle(&mut members, &clips, options)?;
        }
        // A grid of people is 2 apart. Larger characters stand further apart, except in the benchmark scene.
        let size = members[0].rest_bounds().size().max_element() * members[0].scale().abs();
        if !options.plain && options.scale.is_some() && size.is_normal() {
            group.spacing *= size / 1.75;
        }
        let plan = plan::plan_of_model(options, &assets, &members, &clips, group.clone())?;
        let groups = vec![Group::new(members, group.count)];
        let mut world = Self::unpeopled(options, plan, groups, assets.model, assets.clip_source);
        world.set_count(group.count)?;
        world.reset_stage()?;
        Ok(world)
    }

    /// Replaces the crowd, or else changes nothing. Those who were there before keep their looks.
    fn spawn(&mut self, plans: &[SceneGroup]) -> Result<()> {
        let (mut crowd, mut troupes) = (Crowd::new(), Vec::new());
        for (group, plan) in self.groups.iter().zip(plans) {
            let group = Group::new(group.members().to_vec(), plan.count).with_formation(plan.formation);
            troupes.push(group.with_spacing(plan.spacing).with_center(plan.center).spawn(&mut crowd)?);
        }
        for (&old, &new) in self.troupes.iter().zip(&troupes).flat_map(|(old, new)| old.ids().iter().zip(new.ids())) {
            crowd.set_look(new, self.crowd.look(old)?)?;
        }
        if let Some(name) = &self.options.layer {
            let clip = self.clip_source.clip(name.trim()).map_err(|error| format!("--layer: {error}"))?;
            layer::play_from_spine_up(&mut crowd, clip)?;
        }
        if self.options.modify.slope.is_some() && !self.options.plain {
            return Err("--slope: the ground is not drawn, so it needs --plain".into());
        }
        self.watched = self.options.modify.apply(&mut crowd, &self.body)?;
        self.falls = self.options.fall.falls(&crowd, &self.clip_source)?;
        (self.crowd, self.troupes) = (crowd, troupes);
        Ok(())
    }

    /// Starts the world again with this many characters.
    pub fn set_count(&mut self, count: usize) -> Result<()> {
        let mut plans = self.plan.groups.clone();
        scene_input::share_out(count, &mut plans)?;
        self.spawn(&plans)?;
        self.set_time(self.options.time)
    }

    /// Sets the camera and the light that suit a model's crowd at its present size.
    pub fn reset_stage(&mut self) -> Result<()> {
        let (options, stretch) = (&self.options, self.plan.groups.first().map_or(1.0, |group| group.spacing / 2.0));
        let mut width = 2.0 * (self.crowd.len() as f32).sqrt().ceil();
        // A plaza of broad characters spreads out.
        if self.troupes.iter().any(|troupe| troupe.formation() == Formation::Plaza) {
            let places = self.crowd.ids().filter_map(|id| self.crowd.transform(id).ok());
            let mean = places.map(|place| place.translation.length()).sum::<f32>() / self.crowd.len().max(1) as f32;
            // The mean distance from a disc's centre is a third of its width.
            width = width.max(3.0 * mean / stretch);
        }
        let (eye, target) = self.viewpoint(options, width, Affine3A::from_scale(Vec3::splat(stretch)))?;
        self.stage = if options.plain { plain_stage(eye, target, options.shadows) } else { Stage::new(eye, target) };
        Ok(())
    }

    pub fn options(&self) -> &WorldOptions {
        &self.options
    }

    /// Every character, with its group's number and its own in that group.
    fn characters(&self) -> impl Iterator<Item = (CharacterId, usize, usize)> {
        let troupes = self.troupes.iter().enumerate();
        troupes.flat_map(|(group, troupe)| troupe.ids().iter().enumerate().map(move |(index, &id)| (id, group, index)))
    }

    /// Every character, with what it was spawned as.
    pub fn members(&self) -> impl Iterator<Item = (CharacterId, &Member)> {
        self.characters().map(|(id, group, index)| {
            let members = self.groups[group].members();
            (id, &members[index % members.len()])
        })
    }

    /// The parts that a character could put on.
    pub fn wardrobe(&self, look: &Look) -> &[Part] {
        if look.skeleton() == self.body.skeleton() { self.body.parts() } else { &[] }
    }

    /// Shoves a character along the ground. It gets up once it is at rest.
    pub fn knock_over(&mut self, id: CharacterId, direction: Vec3) -> Result<()> {
        let falls = match &mut self.falls {
            Some(falls) => falls,
            none => none.insert(self.options.fall.on_request(&self.crowd, &self.clip_source)?),
        };
        let troupe = self.troupes.iter_mut().find(|troupe| troupe.ids().contains(&id));
        falls.shove(&mut self.crowd, troupe, id, direction)
    }

    pub fn set_time(&mut self, seconds: f64) -> Result<()> {
        if let Some(falls) = &mut self.falls {
            falls.run_to(&mut self.crowd, &mut self.troupes, seconds)?;
        }
        self.crowd.set_time(seconds)?;
        Ok(self.troupes.iter_mut().try_for_each(|troupe| troupe.travel(&mut self.crowd))?)
    }

    /// For a square crowd of people, `width` across and around the origin of its own space.
    fn viewpoint(&self, options: &WorldOptions, width: f32, world_from_crowd: Affine3A) -> Result<(Vec3, Vec3)> {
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
        Ok([eye, target].map(|point| options.modify.over_slope(world_from_crowd.transform_point3(point))).into())
    }

    fn close_up(&self, character: CharacterId, options: &WorldOptions) -> Result<(Vec3, Vec3)> {
        let (world_from_model, parts) = (self.crowd.world_transform(character)?, self.crowd.posed_parts(character)?);
        let look = self.crowd.look(character)?;
        let bounds = Bounds::of(
            parts
                .iter()
                .filter(|posed| look.visibility(&posed.part) == Visibility::Shown)
                .flat_map(|part| &part.positions)
                .map(|&point| world_from_model.transform_point3(point)),
        );
        let forward = look.rig().forward().map_or(Vec3::Z, |forward| world_from_model.transform_vector3(forward));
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

/// A VRM never has clips of its own, and a crowd in T poses is not what anybody asks for.
fn borrows_clips(model: &Model, options: &WorldOptions) -> bool {
    let has_clips = !model.clips().is_empty() || options.dress.clips_from.is_some();
    let is_crowd = options.count.map_or(model.is_vrm(), |count| count > 1);
    is_crowd && !has_clips && !options.plain && throng::Rig::detect(model.skeleton()).is_humanoid()
}
