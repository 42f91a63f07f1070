//! A show as a scene file.

use std::{collections::HashMap, path::Path};

use throng::{
    Attachment, Clip, MissingBones, Part, Recipe, Transform, Visibility, builtin,
    scene::{Member, Scene, SceneCamera, SceneGroup},
};

use super::Show;
use crate::{
    Result,
    cast::{self, Cast},
    options::ShowOptions,
};

/// What an option adds goes by the option's name, which errors then show.
pub const CLIP_SOURCE: &str = "--clips-from";
const BODY: &str = "model";
const ANIMAL: &str = "animal";

pub fn name_model(scene: &mut Scene, name: &str, path: &Path) -> Result<()> {
    let path = if cast::is_builtin(path) { path.into() } else { std::path::absolute(path)? };
    scene.models.insert(name.into(), path.to_string_lossy().into());
    Ok(())
}

/// The files and clips of a model's crowd. Its looks name only their bodies; the rest is read off the characters.
pub fn plan_of_model(
    options: &ShowOptions,
    cast: &Cast,
    members: &[Member],
    clips: &[Clip],
    mut group: SceneGroup,
) -> Result<Scene> {
    let (mut scene, mut body) = (Scene::default(), Recipe::new());
    if let Some(path) = &options.input {
        name_model(&mut scene, BODY, path)?;
        body.set_body(Some(BODY))?;
    }
    if let Some(path) = &options.dress.clips_from {
        name_model(&mut scene, CLIP_SOURCE, path)?;
        group.clips_from = Some(CLIP_SOURCE.into());
    }
    let is_worn = |part: &Part| members.iter().take(1).flat_map(|first| first.look().parts()).any(|worn| worn == part);
    for part in cast.attached.iter().filter(|part| !is_worn(part)) {
        body.set_visibility(part.name(), Visibility::Hidden);
    }
    let mut animal = Recipe::new();
    animal.set_body(Some("builtin:animal"))?;
    scene.looks.extend([(BODY.into(), body), (ANIMAL.into(), animal)]);
    let is_animal =
        |member: &Member| options.input.is_none() && *member.look().skeleton() != *builtin::person().skeleton();
    group.looks = members.iter().map(|member| if is_animal(member) { ANIMAL } else { BODY }.into()).collect();
    group.clips = clips.iter().map(|clip| clip.name().into()).collect();
    group.scale = options.scale.or(options.plain.then_some(1.0));
    scene.groups.push(group);
    Ok(scene)
}

impl Show {
    /// Everyone as they are dressed now, and the camera. Opening it starts the show again.
    pub fn to_scene(&self) -> Result<Scene> {
        let (mut scene, mut names) = (self.plan.clone(), HashMap::new());
        let attachments = self.name_attachments(&mut scene)?;
        scene.looks.clear();
        for (group, troupe) in scene.groups.iter_mut().zip(&self.troupes) {
            (group.count, group.looks) = (troupe.ids().len(), Vec::new());
        }
        for (id, group, index) in self.characters() {
            let (look, planned) = (self.crowd.look(id)?, &self.plan.groups[group].looks);
            let planned = planned.get(index % self.groups[group].members().len() % planned.len().max(1));
            let number = names.len() + 1;
            let name = names.entry((look, planned)).or_insert_with(|| format!("look{number}"));
            if !scene.looks.contains_key(name) {
                let base = planned.and_then(|name| self.plan.looks.get(name)).cloned().unwrap_or_default();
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
        let mut camera = SceneCamera::new(self.stage.eye, self.stage.target);
        camera.field_of_view_degrees = self.stage.field_of_view.to_degrees();
        (scene.camera, scene.wind) = (Some(camera), self.stage.wind);
        Ok(scene)
    }

    fn name_attachments(&self, scene: &mut Scene) -> Result<Vec<Attachment>> {
        let mut attachments = Vec::new();
        for text in &self.options.dress.attach {
            let (path, bone) = cast::file_and_bone(text);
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
