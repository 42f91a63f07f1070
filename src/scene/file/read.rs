//! Reads all of a scene file but its looks.

use glam::Vec3;

use super::{
    Scene, SceneCamera, SceneGroup, SceneLight,
    origin::{Notes, Owner},
    read_look::{read_look, read_wind},
};
use crate::{
    Error, Result,
    asset::LoadOptions,
    crowd::Crowd,
    look::asset_path,
    scene::{
        Formation,
        document::{Document, Value},
    },
};

pub(super) const FORMATIONS: [(&str, Formation); 3] =
    [("grid", Formation::Grid), ("rings", Formation::Rings), ("plaza", Formation::Plaza)];
const MAX_CLIPS: usize = 256;

impl Scene {
    /// Reads a scene file from memory. It opens no file.
    pub fn from_toml(bytes: &[u8]) -> Result<Self> {
        Self::from_toml_with(bytes, &LoadOptions::default())
    }

    /// As [`from_toml`](Self::from_toml), with options as for [`load_with`](Self::load_with).
    pub fn from_toml_with(bytes: &[u8], options: &LoadOptions) -> Result<Self> {
        Document::new(bytes, options)?.read(&["models", "looks", "groups", "camera", "light", "wind"], |file| {
            let mut scene = Self {
                camera: file.optional("camera", read_camera)?,
                light: file.optional("light", read_light)?.unwrap_or_default(),
                wind: file.optional("wind", read_wind)?.unwrap_or_default(),
                ..Self::default()
            };
            scene.origin.options = options.clone();
            for model in file.entries_of("models")? {
                if asset_path::file(model.key).ok().is_none_or(|name| name != model.key) {
                    return Err(model.error("a model's name must be fit for a file's name"));
                }
                scene.origin.notes(Owner::Models).add("path", model.key, &model);
                scene.models.insert(model.key.into(), model.path()?);
            }
            for look in file.entries_of("looks")? {
                let recipe = read_look(&look, &mut scene.origin.notes(Owner::Look(look.key.into())))?;
                scene.looks.insert(look.key.into(), recipe);
            }
            if let Some(groups) = file.get("groups").filter(|groups| groups.items().len() as u64 > options.max_groups) {
                let (count, most) = (groups.items().len(), options.max_groups);
                let advice = "raise it with `LoadOptions::max_groups`";
                return Err(groups.error(format_args!("there are {count}, over the limit of {most}; {advice}")));
            }
            let mut room = Crowd::MAX_LEN;
            for (index, value) in file.items_of("groups").iter().enumerate() {
                let group = read_group(value, &mut scene.origin.notes(Owner::Group(index)))?;
                if let Some(name) = group.looks.iter().find(|name| !scene.looks.contains_key(*name)) {
                    return Err(scene.unknown_look(index, name));
                }
                let too_many = || value.error(format_args!("they hold over {} characters", Crowd::MAX_LEN));
                room = room.checked_sub(group.count).ok_or_else(too_many)?;
                scene.groups.push(group);
            }
            Ok(scene)
        })
    }

    pub(super) fn unknown_look(&self, group: usize, name: &str) -> Error {
        let error = Error::unknown("look", name, self.looks.keys().map(String::as_str));
        self.origin.blame(Owner::Group(group), "looks", name, error)
    }
}

fn read_group(value: &Value<'_>, notes: &mut Notes<'_>) -> Result<SceneGroup> {
    let group = value.table(&["looks", "count", "clips", "clips_from", "formation", "spacing", "center", "scale"])?;
    group.optional("clips", |clips| clips.at_most(MAX_CLIPS))?;
    let mut names = |key: &'static str| -> Result<Vec<String>> {
        let read = |item: &Value<'_>| item.text().map(String::from).inspect(|name| notes.add(key, name, item));
        group.items_of(key).iter().map(read).collect()
    };
    let (looks, clips, usual) = (names("looks")?, names("clips")?, SceneGroup::default());
    let clips_from =
        group.optional("clips_from", |model| model.model().inspect(|path| notes.add("clips_from", path, model)))?;
    let scale = |value: &Value<'_>| {
        let scale = Some(value.number_in(-1e6..=1e6)?).filter(|scale| scale.is_normal());
        scale.ok_or_else(|| value.error("nothing is drawn at a scale of 0; leave it out to fit the model to a person"))
    };
    Ok(SceneGroup {
        count: group.optional("count", Value::count)?.map_or(looks.len().max(usual.count), |count| count as usize),
        looks,
        clips,
        clips_from,
        formation: group.optional("formation", |value| value.choice("formation", &FORMATIONS))?.unwrap_or_default(),
        spacing: group.optional("spacing", |value| value.number_in(1e-6..=1e6))?.unwrap_or(usual.spacing),
        center: group.optional("center", Value::vector)?.unwrap_or(usual.center),
        scale: group.optional("scale", scale)?,
    })
}

fn read_camera(value: &Value<'_>) -> Result<SceneCamera> {
    let table = value.table(&["eye", "target", "field_of_view"])?;
    let target = table.optional("target", Value::vector)?.unwrap_or(Vec3::ZERO);
    let mut camera = SceneCamera::new(table.required("eye")?.vector()?, target);
    if !camera.eye.distance(target).is_normal() {
        return Err(value.error("the eye and the target are in the same place"));
    }
    if let Some(angle) = table.get("field_of_view") {
        // The least is over any usual angle in radians, so those are not taken for a long lens.
        let degrees = Some(angle.number()?).filter(|degrees| (2.0..=170.0).contains(degrees));
        camera.field_of_view_degrees = degrees.ok_or_else(|| angle.error("it must be from 2 to 170 degrees"))?;
    }
    Ok(camera)
}

fn read_light(value: &Value<'_>) -> Result<SceneLight> {
    let light = value.table(&[
        "sun_direction",
        "sun_color",
        "sky_color",
        "ground_color",
        "fog_color",
        "fog_density",
        "exposure",
        "tone_mapping",
    ])?;
    let direction = |value: &Value<'_>| {
        Some(value.vector()?).filter(|way| way.length().is_normal()).ok_or_else(|| value.error("it has no length"))
    };
    Ok(SceneLight {
        sun_direction: light.optional("sun_direction", direction)?,
        sun_color: light.optional("sun_color", Value::color)?,
        sky_color: light.optional("sky_color", Value::color)?,
        ground_color: light.optional("ground_color", Value::color)?,
        fog_color: light.optional("fog_color", Value::color)?,
        fog_density: light.optional("fog_density", |value| value.number_in(0.0..=1e6))?,
        exposure: light.optional("exposure", |value| value.number_in(0.0..=1e6))?,
        tone_mapping: light.optional("tone_mapping", Value::flag)?,
    })
}
