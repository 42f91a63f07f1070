//! The scene that the options describe, kept so that it can be saved.

use std::path::Path;

use throng::{
    Clip, Part, Recipe, Visibility, builtin,
    scene::{Member, Scene, SceneGroup},
};

use crate::{
    assets::{self, CharacterAssets},
    error::Result,
    options::WorldOptions,
};

/// What an option adds goes by the option's name, which errors then show.
pub const CLIP_SOURCE: &str = "--clips-from";
const BODY: &str = "model";
const ANIMAL: &str = "animal";

pub fn name_model(scene: &mut Scene, name: &str, path: &Path) -> Result<()> {
    let path = if assets::is_builtin(path) { path.into() } else { std::path::absolute(path)? };
    scene.models.insert(name.into(), path.to_string_lossy().into());
    Ok(())
}

/// The files and clips of a model's crowd. Its looks name only their bodies; the rest is read off the characters.
pub fn plan_of_model(
    options: &WorldOptions,
    assets: &CharacterAssets,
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
    for part in assets.attached.iter().filter(|part| !is_worn(part)) {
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
