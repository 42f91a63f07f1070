//! A world as a scene file.

use std::collections::HashMap;

use throng::{
    Attachment, MissingBones, Transform,
    glam::Vec3,
    scene::{Scene, SceneCamera},
};

use super::{World, plan::name_model};
use crate::{assets, error::Result};

impl World {
    /// Everyone as they are dressed now, and the camera. Opening it starts the world again.
    pub fn to_scene(&self) -> Result<Scene> {
        let (mut scene, mut names) = (self.plan.clone(), HashMap::new());
        let attachments = self.name_attachments(&mut scene)?;
        scene.looks.retain(|name, _| self.plan.scenery.iter().any(|still| still.looks.contains(name)));
        for (group, troupe) in scene.groups.iter_mut().zip(&self.troupes) {
            (group.count, group.looks) = (troupe.ids().len(), Vec::new());
            (group.model, group.variety) = Default::default();
        }
        for (id, group, index) in self.characters() {
            let (look, planned) = (self.crowd.look(id)?, &self.plan.groups[group].looks);
            let planned = planned.get(index % self.groups[group].members().len() % planned.len().max(1));
            let number = names.len() + 1;
            let is_free = |name: &String| !scene.looks.contains_key(name);
            let free = || (number..).map(|number| format!("look{number}")).find(is_free).unwrap_or_default();
            let model = self.plan.groups[group].model.as_deref();
            let name = names.entry((look, planned)).or_insert_with(free);
            if !scene.looks.contains_key(name) {
                let mut base = planned.and_then(|name| self.plan.looks.get(name)).cloned().unwrap_or_default();
                model.map_or(Ok(()), |model| base.set_body(Some(model)))?;
                let mut recipe = base.matching(look)?;
                attachments.iter().try_for_each(|attachment| recipe.attach(attachment.clone()))?;
                scene.looks.insert(name.clone(), recipe);
            }
            scene.groups[group].looks.push(name.clone());
        }
        for (plan, group) in scene.groups.iter_mut().zip(&self.groups) {
            // Looks are taken in turn, so a list that only repeats itself can be cut short.
            let period = group.members().len();
            if plan.looks.iter().skip(period).zip(&plan.looks).all(|(later, earlier)| later == earlier) {
                plan.looks.truncate(period);
            }
        }
        scene.groups.retain(|group| group.count > 0);
        let [eye, target] = [self.stage.eye, self.stage.target].map(|point| point - Vec3::Y * self.height_at(point));
        let mut camera = SceneCamera::new(eye, target);
        camera.field_of_view_degrees = self.stage.field_of_view.to_degrees();
        (scene.camera, scene.wind) = (Some(camera), self.stage.wind);
        Ok(scene)
    }

    fn name_attachments(&self, scene: &mut Scene) -> Result<Vec<Attachment>> {
        let mut attachments = Vec::new();
        for text in &self.options.dress.attach {
            let (path, bone) = assets::file_and_bone(text);
            let mut names = (1..).map(|number| format!("attached{number}"));
            let name = names.find(|name| !scene.models.contains_key(name)).unwrap_or_default();
            name_model(scene, &name, path)?;
            attachments.push(match bone {
                Some(bone) => Attachment::fixed(&name, bone, Transform::default()),
                None => Attachment::bound(&name, MissingBones::Refuse),
            });
        }
        Ok(attachments)
    }
}
