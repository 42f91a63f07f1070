//! The houses and trees of `--show town`, which are those of the example scene in circles that fit the plaza.

use std::f32::consts::TAU;

use throng::scene::Scene;

use super::World;
use crate::{error::Result, options::Show};

const SCENE: &str = include_str!("../../../../examples/scenes/town.toml");
/// How far outside the crowd the houses and the trees are, and the least radius that leaves room for the camera.
const MARGINS: [f32; 2] = [16.0, 8.0];
const LEAST_RADIUS: f32 = 10.0;

impl World {
    pub(super) fn build_town(&mut self) -> Result<()> {
        if self.options.show == Some(Show::Town) {
            let (mut town, radius) = (Scene::from_toml(SCENE.as_bytes())?, (0.53 * self.width()).max(LEAST_RADIUS));
            for (circle, margin) in town.scenery.iter_mut().zip(MARGINS) {
                circle.count = (TAU * (radius + margin) / circle.spacing).ceil() as usize;
            }
            town.groups.clear();
            (self.stage.scenery, self.plan.scenery) = (town.build_all()?.scenery, town.scenery);
        }
        Ok(())
    }
}
