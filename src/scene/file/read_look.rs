//! Reads the looks of a scene file.

use glam::{EulerRot, Quat, Vec3};

use super::origin::Notes;
use crate::{
    Result,
    asset::Transform,
    look::{Attachment, Fur, FurRecipe, Recipe, Visibility, Wind, fur_recipe::FurField},
    rig::{HumanBone, MissingBones},
    scene::document::{Table, Value},
};

const KEYS: &[&str] = &[
    "body",
    "parts",
    "outfit",
    "colors",
    "hidden",
    "shadow_only",
    "attach",
    "materials",
    "material",
    "tint",
    "outfitted",
    "hidden_zones",
    "morphs",
    "bones",
    "fur",
    "variant",
    "newer_fields",
];
/// In a scene file, `newer_fields` starts after this many fields of the text form, however many are known by now.
const FIELDS_BEFORE_NEWER: usize = 15;

pub(super) fn read_look(value: &Value<'_>, notes: &mut Notes<'_>) -> Result<Recipe> {
    let (look, mut recipe) = (value.table(KEYS)?, Recipe::new());
    let mut whole = |key: &'static str, set: &dyn Fn(&mut Recipe, &Value<'_>) -> Result<()>| {
        look.get(key).inspect(|value| notes.add(key, "", value)).map_or(Ok(()), |value| set(&mut recipe, &value))
    };
    whole("body", &|recipe, value| value.check(recipe.set_body(Some(&value.model()?))))?;
    whole("material", &|recipe, value| value.check(recipe.set_all_materials(Some(&value.path()?))))?;
    whole("tint", &|recipe, value| value.check(recipe.set_tint(value.color()?)))?;
    whole("outfit", &|recipe, value| value.check(recipe.set_outfit(Some(value.parsed()?))))?;
    whole("newer_fields", &|recipe, value| value.check(recipe.read_fields(FIELDS_BEFORE_NEWER, value.text()?)))?;
    whole("variant", &|recipe, value| value.text().map(|name| recipe.set_variant(Some(name))))?;

    let mut each = |key: &'static str, set: &dyn Fn(&mut Recipe, &str, &Value<'_>) -> Result<()>| {
        look.entries_of(key)?.iter().try_for_each(|entry| {
            notes.add(key, entry.key, entry);
            set(&mut recipe, entry.key, entry)
        })
    };
    each("colors", &|recipe, name, value| value.check(recipe.set_color(name, value.color()?)))?;
    each("materials", &|recipe, name, value| value.check(recipe.set_material(name, Some(&value.path()?))))?;
    each("outfitted", &|recipe, name, value| value.flag().map(|covered| recipe.set_outfitted(name, Some(covered))))?;
    each("hidden_zones", &|recipe, name, value| {
        let zones: Result<Vec<_>> = value.items().iter().map(Value::parsed).collect();
        zones.map(|zones| recipe.set_hidden_zones(name, &zones))
    })?;
    each("morphs", &|recipe, name, value| value.check(recipe.set_morph(name, Some(value.number()?))))?;
    each("fur", &|recipe, name, value| value.check(recipe.set_fur(name, Some(&read_fur(value)?))))?;

    read_part_lists(&look, &mut recipe, notes)?;
    for entry in look.entries_of("bones")? {
        let role: HumanBone = entry.check(entry.key.parse())?;
        notes.add("bones", role, &entry);
        recipe.set_bone(role, if matches!(entry.flag(), Ok(false)) { None } else { Some(entry.text()?) });
    }
    look.optional("attach", |list| list.at_most(Recipe::MAX_ATTACHMENTS))?;
    for item in look.items_of("attach") {
        notes.add("attach", recipe.attachments.len(), &item);
        item.check(recipe.attach(read_attachment(&item)?))?;
    }
    Ok(recipe)
}

fn read_part_lists(look: &Table<'_>, recipe: &mut Recipe, notes: &mut Notes<'_>) -> Result<()> {
    recipe.parts = look.optional("parts", |parts| {
        let read = |item: &Value<'_>| item.text().map(String::from).inspect(|name| notes.add("parts", name, item));
        parts.items().iter().map(read).collect()
    })?;
    for (key, visibility) in [("hidden", Visibility::Hidden), ("shadow_only", Visibility::ShadowOnly)] {
        for item in look.items_of(key) {
            let name = item.text()?;
            if ![Visibility::Shown, visibility].contains(&recipe.visibility(name)) {
                return Err(item.error("this part is in `hidden` too"));
            }
            notes.add("hidden", name, &item);
            recipe.set_visibility(name, visibility);
        }
    }
    Ok(())
}

fn read_attachment(value: &Value<'_>) -> Result<Attachment> {
    if value.is_text() {
        return Ok(Attachment::bound(&value.model()?, MissingBones::Refuse));
    }
    let table = value.table(&["model", "parts", "follow_parent", "bone", "translation", "rotation", "scale"])?;
    let model = table.required("model")?.model()?;
    let attachment = if let Some(bone) = table.get("bone") {
        if let Some(stray) = table.get("follow_parent") {
            return Err(stray.error("it is for parts that are matched by bone name, not fixed to a `bone`"));
        }
        let scale = |value: &Value<'_>| value.number().map(Vec3::splat).or_else(|_| value.vector());
        let offset = Transform {
            translation: table.optional("translation", Value::vector)?.unwrap_or(Vec3::ZERO),
            rotation: table.optional("rotation", read_rotation)?.unwrap_or(Quat::IDENTITY),
            scale: table.optional("scale", scale)?.unwrap_or(Vec3::ONE),
        };
        Attachment::fixed(&model, bone.text()?, offset)
    } else {
        if let Some(stray) = ["translation", "rotation", "scale"].iter().find_map(|key| table.get(key)) {
            return Err(stray.error("it needs a `bone` to be measured from"));
        }
        let follows = table.optional("follow_parent", Value::flag)?.unwrap_or(false);
        Attachment::bound(&model, if follows { MissingBones::FollowParent } else { MissingBones::Refuse })
    };
    Ok(attachment.with_parts(&table.items_of("parts").iter().map(Value::text).collect::<Result<Vec<_>>>()?))
}

/// A quaternion, or degrees about the bone's X, then Y, then Z.
fn read_rotation(value: &Value<'_>) -> Result<Quat> {
    if value.items().len() == 4 {
        return value.numbers().map(Quat::from_array);
    }
    let [x, y, z] = value.numbers()?.map(f32::to_radians);
    Ok(Quat::from_euler(EulerRot::ZYX, z, y, x))
}

fn read_fur(value: &Value<'_>) -> Result<FurRecipe> {
    let keys: Vec<_> = FurRecipe::default().fields().into_iter().map(|(key, _)| key).collect();
    let table = value.table(&[&keys[..], &["size", "distance_scales"]].concat())?;
    let mut fur =
        FurRecipe::from(Fur::for_size(table.optional("size", |size| size.number_in(1e-6..=1e6))?.unwrap_or(1.0)));
    for (index, key) in keys.into_iter().enumerate() {
        let Some(value) = table.get(key) else { continue };
        match fur.fields().swap_remove(index).1 {
            FurField::Count(count) => *count = value.count()?,
            FurField::Number(number) => *number = value.number()?,
            FurField::Flag(flag) => *flag = value.flag()?,
            FurField::Color(color) => *color = value.color()?,
            FurField::Path(path) => *path = Some(value.path()?),
            FurField::Wind(wind) => *wind = Some(read_wind(&value)?),
        }
        // After each key, so that the error has that key's line.
        fur = value.check(fur.validated())?;
    }
    let scales = table.optional("distance_scales", Value::flag)?;
    fur.settings.set_distance_scales(scales.unwrap_or(table.get("draw_distance").is_none()));
    Ok(fur)
}

pub(super) fn read_wind(value: &Value<'_>) -> Result<Wind> {
    let table = value.table(&["push", "gusts", "frequency"])?;
    let push = table.required("push")?;
    let mut wind = Wind::new(push.vector()?);
    push.check(wind.check())?;
    if let Some(gusts) = table.get("gusts") {
        wind.gusts = gusts.number()?;
        gusts.check(wind.check())?;
    }
    if let Some(frequency) = table.get("frequency") {
        wind.frequency = frequency.number()?;
        frequency.check(wind.check())?;
    }
    Ok(wind)
}
