//! A scene file as the input, with the options laid over it.

use std::{
    collections::{HashMap, hash_map::Entry},
    path::Path,
};

use throng::{
    Crowd, Part, Recipe, Skeleton,
    scene::{BuiltScene, Drill, Formation, Group, Scene, SceneGroup},
    standalone::Stage,
};

use super::plan::{self, CLIP_SOURCE};
use crate::{
    assets::{self, MAX_LOOKS},
    error::Result,
    options::{DressOptions, OutfitChoice, WorldOptions},
    output,
};

pub fn load(path: &Path, options: &WorldOptions) -> Result<Scene> {
    let scene = Scene::load_with(path, &options.dress.loading.options())?;
    if scene.groups.is_empty() {
        return Err(format!("{}: it has no characters; add a [[groups]] table", path.display()).into());
    }
    Ok(scene)
}

pub fn build(scene: &mut Scene, options: &WorldOptions) -> Result<BuiltScene> {
    override_names(scene, options)?;
    let mut built = scene.build_all()?;
    built.warnings.iter().for_each(|warning| output::note(format_args!("warning: {warning}")));
    built.groups = redress(built.groups, &scene.groups, &options.dress)?;
    Ok(built)
}

/// With `keeps_sun`, an option has chosen the sun and the haze.
pub fn relight(stage: &mut Stage, scene: &Scene, keeps_sun: bool) {
    let (lighting, mut light) = (&mut stage.lighting, scene.light);
    if keeps_sun {
        (light.sun_direction, light.sun_color, light.fog_color) = (None, None, None);
    }
    stage.ground_color = scene.terrain.as_ref().and_then(|terrain| terrain.color);
    stage.shadow_distance = light.shadow_distance.or(stage.shadow_distance).filter(|distance| distance.is_normal());
    lighting.sun_direction = light.sun_direction.unwrap_or(lighting.sun_direction);
    lighting.sun_color = light.sun_color.unwrap_or(lighting.sun_color);
    lighting.sky_color = light.sky_color.unwrap_or(lighting.sky_color);
    lighting.ground_color = light.ground_color.unwrap_or(lighting.ground_color);
    lighting.fog_color = light.fog_color.unwrap_or(lighting.fog_color);
    lighting.fog_density = light.fog_density.unwrap_or(lighting.fog_density);
    lighting.exposure = light.exposure.unwrap_or(lighting.exposure);
    lighting.tone_mapping = light.tone_mapping.unwrap_or(lighting.tone_mapping);
}

fn override_names(scene: &mut Scene, options: &WorldOptions) -> Result<()> {
    const PLAIN_PERSON: &str = "--parts";
    if let Some(count) = options.count {
        share_out(count, &mut scene.groups)?;
    }
    if let Some(path) = &options.dress.clips_from {
        plan::name_model(scene, CLIP_SOURCE, path)?;
    }
    let parts: Vec<_> = options.dress.parts.iter().map(|name| name.trim()).collect();
    for group in &mut scene.groups {
        group.scale = options.scale.or(group.scale);
        group.formation = options.formation().unwrap_or(group.formation);
        if matches!(group.formation, Formation::Rings | Formation::Plaza) {
            (group.drill, group.arrival_clips) = (Drill::default(), Vec::new());
        }
        if options.dress.clips_from.is_some() {
            (group.clips_from, group.clips, group.arrival_clips) = (Some(CLIP_SOURCE.into()), Vec::new(), Vec::new());
        }
        if !options.clips.is_empty() {
            group.clips = options.clips.iter().map(|name| name.trim().into()).collect();
        }
        if !parts.is_empty() && group.looks.is_empty() {
            let (body, mut recipe) = (group.model.take(), Recipe::new());
            recipe.set_body(body.as_deref())?;
            let name = body.map_or(PLAIN_PERSON.into(), |body| format!("{PLAIN_PERSON} of {body}"));
            scene.looks.insert(name.clone(), recipe);
            group.looks = vec![name];
        }
    }
    if !parts.is_empty() {
        let worn =
            scene.looks.iter_mut().filter(|(name, _)| scene.scenery.iter().all(|still| !still.looks.contains(name)));
        worn.for_each(|(_, recipe)| recipe.set_parts(Some(&parts)));
    }
    Ok(())
}

/// Makes the counts add up to `total`, in the proportions that they had.
pub fn share_out(total: usize, groups: &mut [SceneGroup]) -> Result<()> {
    if total > Crowd::MAX_LEN {
        return Err(format!("--count: {total} is over the {} that a crowd holds", Crowd::MAX_LEN).into());
    }
    if groups.iter().all(|group| group.count == 0) {
        groups.iter_mut().for_each(|group| group.count = 1);
    }
    let whole: u64 = groups.iter().map(|group| group.count as u64).sum();
    let (mut counted, mut given) = (0, 0);
    for group in groups {
        counted += group.count as u64;
        group.count = (counted * total as u64).div_ceil(whole) as usize - given;
        given += group.count;
    }
    Ok(())
}

/// Attachments go on everyone, and the outfit on the humanoids.
fn redress(groups: Vec<Group>, plans: &[SceneGroup], options: &DressOptions) -> Result<Vec<Group>> {
    let mut attached: HashMap<Skeleton, Vec<Part>> = HashMap::new();
    if options.outfit.is_none()
        && options.attach.is_empty()
        && options.fur.is_none()
        && options.hide_zones.is_empty()
        && options.variant.is_none()
    {
        return Ok(groups);
    }
    if options.outfit.is_some() && !groups.iter().flat_map(Group::members).any(|one| one.look().rig().is_humanoid()) {
        return Err("--outfit: the scene has no humanoid to wear it".into());
    }
    let (mut redressed, mut seed) = (Vec::new(), 0);
    // It is an error only if nobody has the variant.
    let mut has_variant = None;
    for (group, plan) in groups.into_iter().zip(plans) {
        let (kinds, is_random) = (group.members().len(), matches!(options.outfit, Some(OutfitChoice::Random)));
        let varied = if is_random { plan.count.clamp(1, MAX_LOOKS).next_multiple_of(kinds) } else { kinds };
        let mut members = Vec::new();
        for member in group.members().iter().cycle().take(varied) {
            let mut look = member.look().clone();
            if look.rig().is_humanoid() {
                options.hide_zones(&mut look)?;
            }
            look.wear(&*match attached.entry(look.skeleton().clone()) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(assets::attached_parts(look.skeleton(), options)?),
            })?;
            if look.rig().is_humanoid() {
                look = assets::with_outfit(look, options, seed)?;
            }
            if options.variant.is_some() {
                has_variant = Some(
                    look.set_variant(options.variant.as_deref()).or_else(|error| has_variant.unwrap_or(Err(error))),
                );
            }
            seed += 1;
            members.push(options.with_fur_and_skinning(member.with_look(&look))?);
        }
        redressed.push(group.with_members(members));
    }
    has_variant.transpose().map_err(|error| format!("--variant: {error}"))?;
    Ok(redressed)
}
