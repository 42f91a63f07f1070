//! The camera and the light that suit a world.

use throng::{
    Bounds, CharacterId, Color, Visibility,
    glam::{Affine3A, Vec3, Vec3Swizzles},
    scene::Formation,
    standalone::{Backdrop, Stage},
};

use super::{World, scene_input};
use crate::{
    battle,
    error::Result,
    options::{CameraChoice, WorldOptions},
    parade,
};

const PLAIN_SHADOW_DISTANCE: f32 = 150.0;
/// Characters under this many pixels tall sparkle, if there are this many.
const FAR_PIXELS: f32 = 9.0;
const FAR_CROWD: usize = 2000;

impl World {
    /// Also brings the world to the time that the options give.
    pub(super) fn stage_scene(&mut self) -> Result<()> {
        // Measured before anyone has moved, so that the camera is the same at any time.
        let places = self.crowd.ids().filter_map(|id| self.crowd.world_transform(id).ok());
        let ground = Bounds::of(places.map(|place| Vec3::from(place.translation)));
        let (center, size) = if ground.is_empty() { Default::default() } else { (ground.center(), ground.size()) };
        let camera = self.plan.camera.filter(|_| self.options.camera.is_none());
        let fitted = camera.map(|camera| {
            let [eye, target] = [camera.eye, camera.target].map(|point| point + Vec3::Y * self.height_at(point));
            let mut stage = Stage::new(eye, target);
            stage.fit_to(&self.crowd);
            stage
        });
        self.set_time(self.options.time)?;
        let stage = match fitted {
            Some(stage) => stage,
            None => {
                let (eye, target) =
                    self.viewpoint(&self.options, size.x.max(size.z) + 2.0, Affine3A::from_translation(center))?;
                let raised = self.ground.as_ref().filter(|_| self.options.camera != Some(CameraChoice::Close));
                let lift = raised.map_or(0.0, |ground| (ground.height_at(eye.xz()) - center.y).max(0.0));
                Stage::new(eye + Vec3::Y * lift, target)
            }
        };
        self.set_stage(stage);
        self.stage.wind = self.plan.wind;
        if let Some(camera) = camera {
            self.stage.field_of_view = camera.field_of_view_degrees.to_radians();
        }
        if self.is_steered() && camera.is_some() {
            self.watch_battle();
        }
        if !self.options.plain {
            scene_input::relight(&mut self.stage, &self.plan, self.options.environment.is_some());
        }
        Ok(())
    }

    /// Sets the camera and the light that suit a model's crowd at its present size.
    pub fn reset_stage(&mut self) -> Result<()> {
        if self.is_steered() {
            self.watch_battle();
        } else {
            let stretch = self.stretch();
            let (eye, target) =
                self.viewpoint(&self.options, self.width() / stretch, Affine3A::from_scale(Vec3::splat(stretch)))?;
            self.set_stage(Stage::new(eye, target));
        }
        Ok(())
    }

    fn watch_battle(&mut self) {
        let raised = battle::viewpoint(self.crowd.len()).map(|point| point + Vec3::Y * self.height_at(point));
        [self.stage.eye, self.stage.target] = raised;
    }

    /// Of a scene's terrain.
    pub(super) fn height_at(&self, point: Vec3) -> f32 {
        self.ground.as_ref().map_or(0.0, |ground| ground.height_at(point.xz()))
    }

    /// How many times as far apart as people a model's characters stand.
    pub(super) fn stretch(&self) -> f32 {
        self.plan.groups.first().map_or(1.0, |group| group.spacing / 2.0)
    }

    /// Of a model's crowd.
    pub(super) fn width(&self) -> f32 {
        let width = 2.0 * (self.crowd.len() as f32).sqrt().ceil() * self.stretch();
        // A plaza of broad characters spreads out.
        if self.troupes.iter().all(|troupe| troupe.formation() != Formation::Plaza) {
            return width;
        }
        let places = self.crowd.ids().filter_map(|id| self.crowd.transform(id).ok());
        let mean = places.map(|place| place.translation.length()).sum::<f32>() / self.crowd.len().max(1) as f32;
        // The mean distance from a disc's centre is a third of its width.
        width.max(3.0 * mean)
    }

    /// Whether much of the picture is characters of a few pixels.
    pub fn is_far_away(&self) -> bool {
        let (camera, size) = (self.stage.camera(self.options.size), self.options.size.map(|side| side as f32));
        let (step, focal_length) =
            ((self.crowd.len() / 500).max(1), size[1] / 2.0 / (self.stage.field_of_view / 2.0).tan());
        let pixels = self.members().step_by(step).filter_map(|(id, member)| {
            let place = self.crowd.world_transform(id).ok()?;
            let (foot, height) =
                (place.translation.into(), place.transform_vector3(Vec3::Y * member.rest_bounds().size().y).length());
            camera.pixel_of(foot).filter(|pixel| pixel.min_element() >= 0.0 && pixel.cmple(size.into()).all())?;
            Some(focal_length * height / self.stage.eye.distance(foot))
        });
        pixels.filter(|&pixels| pixels < FAR_PIXELS).count() * step >= FAR_CROWD
    }

    /// It keeps the scenery.
    fn set_stage(&mut self, mut stage: Stage) {
        if self.options.plain {
            stage = plain_stage(stage.eye, stage.target, self.options.shadows);
        }
        if parade::is_held(&self.options) {
            parade::set_stage(&mut stage);
        }
        self.environment.iter().for_each(|environment| stage.set_environment(environment));
        stage.scenery = std::mem::take(&mut self.stage.scenery);
        self.stage = stage;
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
            (Some(CameraChoice::Overview), _) if parade::is_held(options) => parade::overview(width),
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
    (stage.soft_shadows, stage.ambient_occlusion) = (false, 0.0);
    let light = &mut stage.lighting;
    (light.sun_direction, light.sun_color) = (Vec3::new(-0.4, -1.0, -0.6), Color::linear(0.8, 0.8, 0.8));
    (light.sky_color, light.ground_color) = (Color::linear(0.25, 0.25, 0.25), Color::linear(0.25, 0.25, 0.25));
    (light.fog_density, light.tone_mapping) = (0.0, false);
    stage
}
