//! Writes a scene file.

use std::collections::BTreeMap;

use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

use super::{Scene, SceneGroup, SceneLight, read::FORMATIONS};
use crate::{
    Result,
    asset::Color,
    look::{Attachment, FurRecipe, Mount, Recipe, Visibility, Wind, fur_recipe::FurField},
    rig::MissingBones,
    scene::document::VERSION,
};

/// Keys with their values as TOML. Those with `None` are left out.
type Entries = Vec<(&'static str, Option<String>)>;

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
        if let Some(camera) = &self.camera {
            let entries = [
                ("eye", Some(numbers(camera.eye.to_array()))),
                ("target", Some(numbers(camera.target.to_array()))),
                ("field_of_view", Some(number(camera.field_of_view_degrees))),
            ];
            section(&mut file, "[camera]", entries);
        }
        if self.light != SceneLight::default() {
            section(&mut file, "[light]", light_entries(&self.light));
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
    vec![
        ("looks", names(&group.looks)),
        ("count", Some(group.count.to_string())),
        ("clips", names(&group.clips)),
        ("clips_from", group.clips_from.as_ref().map(text)),
        (
            "formation",
            FORMATIONS.iter().find(|(_, formation)| *formation == group.formation).map(|(word, _)| text(word)),
        ),
        ("spacing", Some(number(group.spacing))),
        ("center", Some(numbers(group.center.to_array()))),
        ("scale", group.scale.map(number)),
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
    ]
}

fn section<'a>(file: &mut String, header: &str, entries: impl IntoIterator<Item = (&'a str, Option<String>)>) {
    *file += &format!("\n{header}\n");
    file.extend(entries.into_iter().filter_map(|(key, value)| Some(format!("{} = {}\n", key.to_toml_key(), value?))));
}

fn inline<'a>(entries: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let entries: Vec<_> = entries.into_iter().map(|(key, value)| format!("{} = {value}", key.to_toml_key())).collect();
    format!("{{ {} }}", entries.join(", "))
}

fn by_name<T>(settings: &BTreeMap<String, T>, value: impl Fn(&T) -> String) -> Option<String> {
    (!settings.is_empty()).then(|| inline(settings.iter().map(|(name, setting)| (name.as_str(), value(setting)))))
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

fn names<'a>(names: impl IntoIterator<Item = &'a String>) -> Option<String> {
    let mut names = names.into_iter().peekable();
    names.peek().is_some().then(|| list(names.map(text)))
}

/// Always on one line, as reading changes line ends.
fn text(value: impl ToString) -> String {
    TomlStringBuilder::new(&value.to_string()).as_basic().to_toml_value()
}

/// The shortest digits that read back as the same `f32`, with a decimal point or an exponent.
fn number(value: f32) -> String {
    format!("{value:?}").to_lowercase()
}

fn numbers(values: impl IntoIterator<Item = f32>) -> String {
    list(values.into_iter().map(number))
}

fn color(value: Color) -> String {
    match (value.to_string(), value.to_linear()) {
        (name, _) if !name.contains(' ') => text(name),
        (_, [red, green, blue, 1.0]) => numbers([red, green, blue]),
        (_, linear) => numbers(linear),
    }
}
