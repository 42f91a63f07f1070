//! Writes a scene file.

use toml_writer::ToTomlKey;

use super::{Scene, SceneGroup, SceneLight, SceneTerrain, read_group::FORMATIONS};
use crate::{
    Result,
    look::{Attachment, FurRecipe, Mount, Recipe, Visibility, Wind, fur_recipe::FurField},
    rig::MissingBones,
    scene::document::{
        VERSION,
        write::{Entries, by_name, color, inline, list, names, number, numbers, section, text},
    },
};

impl Scene {
    /// The text of the scene's file. It fails if a field has a value that could not be read back.
    pub fn to_toml(&self) -> Result<String> {
        let mut file = format!("version = {VERSION}\n");
        if !self.models.is_empty() {
            section(&mut file, "[models]", self.models.iter().map(|(name, path)| (name.as_str(), Some(text(path)))));
        }
        for (name, recipe) in &self.looks {
            let look = format!("looks.{}", name.to_toml_key());
            section(&mut file, &format!("[{look}]"), look_entries(recipe));
            for attachment in &recipe.attachments {
                section(&mut file, &format!("[[{look}.attach]]"), attachment_entries(attachment));
            }
            for (part, fur) in &recipe.fur {
                section(&mut file, &format!("[{look}.fur.{}]", part.to_toml_key()), fur_entries(fur.clone()));
            }
        }
        for group in &self.groups {
            section(&mut file, "[[groups]]", group_entries(group));
        }
        for group in &self.scenery {
            section(&mut file, "[[scenery]]", group_entries(group));
        }
        if let Some(terrain) = &self.terrain {
            section(&mut file, "[terrain]", terrain_entries(terrain));
        }
        if let Some(camera) = &self.camera {
            let entries = [
                ("eye", Some(numbers(camera.eye.to_array()))),
                ("target", Some(numbers(camera.target.to_array()))),
                ("field_of_view", Some(number(camera.field_of_view_degrees))),
            ];
            section(&mut file, "[camera]", entries);
        }
        if self.light != SceneLight::default() || self.environment.is_some() {
            let environment = ("environment", self.environment.as_ref().map(text));
            section(&mut file, "[light]", light_entries(&self.light).into_iter().chain([environment]));
        }
        if self.wind != Wind::default() {
            section(&mut file, "[wind]", wind_entries(&self.wind).map(|(key, value)| (key, Some(value))));
        }
        Self::from_toml_with(file.as_bytes(), &self.origin.options)
            .map_err(|error| error.within("the scene as it would be saved"))?;
        Ok(file)
    }
}

fn look_entries(recipe: &Recipe) -> Entries {
    let with = |visibility| names(recipe.names_with(visibility));
    let bones = recipe.bones.iter().map(|(role, bone)| (role.to_string(), bone.clone())).collect();
    vec![
        ("body", recipe.body.as_ref().map(text)),
        ("parts", recipe.parts.as_ref().map(|parts| list(parts.iter().map(text)))),
        ("outfit", recipe.outfit.map(text)),
        ("colors", by_name(&recipe.colors, |&value| color(value))),
        ("hidden", with(Visibility::Hidden)),
        ("shadow_only", with(Visibility::ShadowOnly)),
        ("materials", by_name(&recipe.materials, |path| text(path))),
        ("material", recipe.material.as_ref().map(text)),
        ("tint", recipe.tint.map(color)),
        ("outfitted", by_name(&recipe.outfitted, bool::to_string)),
        ("hidden_zones", by_name(&recipe.hidden_zones, |zones| list(zones.iter().map(text)))),
        ("morphs", by_name(&recipe.morphs, |&weight| number(weight))),
        ("bones", by_name(&bones, |bone| bone.as_ref().map_or("false".into(), text))),
        ("variant", recipe.variant.as_ref().map(text)),
        // The blank is the variant's place.
        ("newer_fields", (!recipe.newer_fields.is_empty()).then(|| text(format_args!("|{}", recipe.newer_fields)))),
    ]
}

fn attachment_entries(attachment: &Attachment) -> Entries {
    let mut entries = vec![("model", Some(text(&attachment.model))), ("parts", names(&attachment.parts))];
    match &attachment.mount {
        Mount::Bound(MissingBones::Refuse) => {}
        Mount::Bound(MissingBones::FollowParent) => entries.push(("follow_parent", Some("true".into()))),
        Mount::Fixed { bone, offset } => entries.extend([
            ("bone", Some(text(bone))),
            ("translation", Some(numbers(offset.translation.to_array()))),
            ("rotation", Some(numbers(offset.rotation.to_array()))),
            ("scale", Some(numbers(offset.scale.to_array()))),
        ]),
    }
    entries
}

fn fur_entries(mut fur: FurRecipe) -> Entries {
    let value = |field| match field {
        FurField::Count(count) => Some(count.to_string()),
        FurField::Number(value) => Some(number(*value)),
        FurField::Flag(flag) => Some(flag.to_string()),
        FurField::Color(value) => Some(color(*value)),
        FurField::Path(path) => path.as_ref().map(text),
        FurField::Wind(wind) => wind.map(|wind| inline(wind_entries(&wind))),
    };
    let scales = ("distance_scales", fur.settings.distance_scales().then(|| "true".into()));
    fur.fields().into_iter().map(|(key, field)| (key, value(field))).chain([scales]).collect()
}

fn wind_entries(wind: &Wind) -> [(&'static str, String); 3] {
    [("push", numbers(wind.push.to_array())), ("gusts", number(wind.gusts)), ("frequency", number(wind.frequency))]
}

fn group_entries(group: &SceneGroup) -> Entries {
    let (drill, factors) = (&group.drill, |range: [f32; 2]| (range != [1.0; 2]).then(|| numbers(range)));
    vec![
        ("looks", names(&group.looks)),
        ("model", group.model.as_ref().map(text)),
        ("count", Some(group.count.to_string())),
        ("clips", names(&group.clips)),
        ("clips_from", group.clips_from.as_ref().map(text)),
        (
            "formation",
            FORMATIONS.iter().find(|(_, formation)| *formation == group.formation).map(|(word, _)| text(word)),
        ),
        ("spacing", Some(number(group.spacing))),
        ("center", Some(numbers(group.center.to_array()))),
        ("facing", group.facing_degrees.map(number)),
        ("scale", group.scale.map(number)),
        ("height", factors(group.height)),
        ("files", drill.files.map(|files| files.to_string())),
        ("company", drill.company.map(|sides| list(sides.iter().map(usize::to_string)))),
        ("jitter", drill.jitter.map(number)),
        ("speed", factors(drill.speed)),
        ("goal", drill.goal.map(|goal| numbers(goal.to_array()))),
        ("arrival_clips", names(&group.arrival_clips)),
        ("chances", by_name(&group.variety.chances, |&chance| number(chance))),
        ("dyes", by_name(&group.variety.dyes, |stops| list(stops.iter().copied().map(color)))),
        ("team_color", group.team_color.map(color)),
        ("team_parts", names(&group.team_parts)),
    ]
}

fn terrain_entries(terrain: &SceneTerrain) -> Entries {
    let has_hills = terrain.image.is_none();
    vec![
        ("size", Some(number(terrain.size))),
        ("height", Some(number(terrain.height))),
        ("image", terrain.image.as_ref().map(text)),
        ("hill_spacing", has_hills.then(|| number(terrain.hill_spacing))),
        ("seed", has_hills.then(|| terrain.seed.to_string())),
        ("color", terrain.color.map(color)),
    ]
}

fn light_entries(light: &SceneLight) -> Entries {
    vec![
        ("sun_direction", light.sun_direction.map(|direction| numbers(direction.to_array()))),
        ("sun_color", light.sun_color.map(color)),
        ("sky_color", light.sky_color.map(color)),
        ("ground_color", light.ground_color.map(color)),
        ("fog_color", light.fog_color.map(color)),
        ("fog_density", light.fog_density.map(number)),
        ("exposure", light.exposure.map(number)),
        ("tone_mapping", light.tone_mapping.map(|flag| flag.to_string())),
        ("shadow_distance", light.shadow_distance.map(number)),
    ]
}
