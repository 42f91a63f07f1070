//! Reads all of a scene file but its looks and groups.

use glam::Vec3;

use super::{
    Scene, SceneCamera, SceneGroup, SceneLight, SceneTerrain,
    origin::{Notes, Owner},
    read_group::read_group,
    read_look::{read_look, read_wind},
};
use crate::{
    Error, Result,
    asset::LoadOptions,
    crowd::Crowd,
    look::asset_path,
    scene::document::{Document, Table, Value},
};

impl Scene {
    /// Reads a scene file from memory. It opens no file.
    pub fn from_toml(bytes: &[u8]) -> Result<Self> {
        Self::from_toml_with(bytes, &LoadOptions::default())
    }

    /// As [`from_toml`](Self::from_toml), with options as for [`load_with`](Self::load_with).
    pub fn from_toml_with(bytes: &[u8], options: &LoadOptions) -> Result<Self> {
        let keys = ["models", "looks", "groups", "scenery", "terrain", "camera", "light", "wind"];
        Document::new(bytes, options)?.read(&keys, |file| {
            let mut scene = Self {
                camera: file.optional("camera", read_camera)?,
                light: file.optional("light", read_light)?.unwrap_or_default(),
                wind: file.optional("wind", read_wind)?.unwrap_or_default(),
                ..Self::default()
            };
            scene.origin.options = options.clone();
            let notes = &mut scene.origin.notes(Owner::Setting);
            scene.terrain = file.optional("terrain", |terrain| read_terrain(terrain, notes))?;
            let environment = file.entries_of("light")?.into_iter().find(|entry| entry.key == "environment");
            scene.environment = environment.map(|path| read_file(&path, "environment", notes)).transpose()?;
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
            let mut room = Crowd::MAX_LEN;
            scene.groups = scene.read_groups(&file, false, &mut room)?;
            scene.scenery = scene.read_groups(&file, true, &mut room)?;
            Ok(scene)
        })
    }

    /// `room` is for how many more characters.
    fn read_groups(&mut self, file: &Table<'_>, is_scenery: bool, room: &mut usize) -> Result<Vec<SceneGroup>> {
        let (key, most) = (if is_scenery { "scenery" } else { "groups" }, self.origin.options.max_groups);
        let values = file.items_of(key);
        if let Some(list) = file.get(key).filter(|_| values.len() as u64 > most) {
            let advice = "raise it with `LoadOptions::max_groups`";
            return Err(list.error(format_args!("there are {}, over the limit of {most}; {advice}", values.len())));
        }
        let read = |(index, value): (usize, &Value<'_>)| {
            let owner = if is_scenery { Owner::Scenery(index) } else { Owner::Group(index) };
            let group = read_group(value, is_scenery, &mut self.origin.notes(owner.clone()))?;
            if let Some(name) = group.looks.iter().find(|name| !self.looks.contains_key(*name)) {
                return Err(self.unknown_look(owner, name));
            }
            let too_many = || value.error(format_args!("they hold over {} characters", Crowd::MAX_LEN));
            *room = room.checked_sub(group.count).ok_or_else(too_many)?;
            Ok(group)
        };
        values.iter().enumerate().map(read).collect()
    }

    pub(super) fn unknown_look(&self, owner: Owner, name: &str) -> Error {
        self.origin.blame(owner, "looks", name, Error::unknown("look", name, self.looks.keys().map(String::as_str)))
    }
}

fn read_terrain(value: &Value<'_>, notes: &mut Notes<'_>) -> Result<SceneTerrain> {
    let (table, usual) =
        (value.table(&["size", "height", "image", "hill_spacing", "seed", "color"])?, SceneTerrain::default());
    if let Some(stray) = table.get("image").and(table.get("hill_spacing").or(table.get("seed"))) {
        return Err(stray.error("it is for hills, and there is an `image`"));
    }
    let length = |key| table.optional(key, |value| value.number_in(0.01..=1e6));
    Ok(SceneTerrain {
        size: length("size")?.unwrap_or(usual.size),
        height: table.optional("height", |value| value.number_in(0.0..=1e6))?.unwrap_or(usual.height),
        image: table.optional("image", |image| read_file(image, "terrain", notes))?,
        hill_spacing: length("hill_spacing")?.unwrap_or(usual.hill_spacing),
        seed: table.optional("seed", Value::count)?.unwrap_or(usual.seed),
        color: table.optional("color", Value::color)?,
    })
}

fn read_file(value: &Value<'_>, field: &'static str, notes: &mut Notes<'_>) -> Result<String> {
    value.check(asset_path::file(&value.path()?)).inspect(|path| notes.add(field, path, value))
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
        "environment",
        "shadow_distance",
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
        shadow_distance: light.optional("shadow_distance", |value| value.number_in(0.0..=1e9))?,
    })
}
