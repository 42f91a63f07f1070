//! Reads the groups and the scenery of a scene file.

use super::{SceneGroup, origin::Notes};
use crate::{
    Result,
    scene::{
        Drill, Formation, Variety,
        document::{Table, Value},
    },
};

pub(super) const FORMATIONS: [(&str, Formation); 5] = [
    ("grid", Formation::Grid),
    ("rings", Formation::Rings),
    ("plaza", Formation::Plaza),
    ("ranks", Formation::Ranks),
    ("circle", Formation::Circle),
];
const MAX_CLIPS: usize = 256;
/// Of each of `chances`, `dyes` and `team_parts`.
const MAX_RULES: usize = 256;

const KEYS: &[&str] = &[
    "looks",
    "model",
    "count",
    "formation",
    "spacing",
    "center",
    "facing",
    "scale",
    "height",
    "files",
    "company",
    "jitter",
    "chances",
    "dyes",
];
/// Scenery has none of these.
const KEYS_OF_CHARACTERS: &[&str] =
    &["clips", "clips_from", "speed", "goal", "arrival_clips", "team_color", "team_parts"];

pub(super) fn read_group(value: &Value<'_>, is_scenery: bool, notes: &mut Notes<'_>) -> Result<SceneGroup> {
    let group = value.table(&[KEYS, if is_scenery { &[] } else { KEYS_OF_CHARACTERS }].concat())?;
    for (key, most) in [("clips", MAX_CLIPS), ("arrival_clips", MAX_CLIPS), ("team_parts", MAX_RULES)] {
        group.optional(key, |list| list.at_most(most))?;
    }
    let mut names = |key: &'static str| -> Result<Vec<String>> {
        let read = |item: &Value<'_>| item.text().map(String::from).inspect(|name| notes.add(key, name, item));
        group.items_of(key).iter().map(read).collect()
    };
    let (looks, clips, arrival_clips, team_parts) =
        (names("looks")?, names("clips")?, names("arrival_clips")?, names("team_parts")?);
    let mut model = |key| group.optional(key, |model| model.model().inspect(|path| notes.add(key, path, model)));
    let (model, clips_from, usual) = (model("model")?, model("clips_from")?, SceneGroup::default());
    let scale = |value: &Value<'_>| {
        let scale = Some(value.number_in(-1e6..=1e6)?).filter(|scale| scale.is_normal());
        scale.ok_or_else(|| value.error("nothing is drawn at a scale of 0; leave it out to fit the model to a person"))
    };
    let read = SceneGroup {
        count: group.optional("count", Value::count)?.map_or(looks.len().max(usual.count), |count| count as usize),
        looks,
        model,
        clips,
        clips_from,
        formation: group.optional("formation", |value| value.choice("formation", &FORMATIONS))?.unwrap_or_default(),
        spacing: group.optional("spacing", |value| value.number_in(1e-6..=1e6))?.unwrap_or(usual.spacing),
        center: group.optional("center", Value::vector)?.unwrap_or(usual.center),
        scale: group.optional("scale", scale)?,
        height: group.optional("height", read_range)?.unwrap_or(usual.height),
        facing_degrees: group.optional("facing", |value| value.number_in(-720.0..=720.0))?,
        drill: read_drill(&group)?,
        arrival_clips,
        variety: read_variety(&group, notes)?,
        team_color: group.optional("team_color", Value::color)?,
        team_parts,
    };
    if is_scenery && read.looks.is_empty() && read.model.is_none() {
        return Err(value.error("it needs a `model`, or `looks`"));
    }
    refuse_strays(&group, &read).map(|()| read)
}

/// A key that would do nothing is a mistake.
fn refuse_strays(table: &Table<'_>, group: &SceneGroup) -> Result<()> {
    let has_places = !matches!(group.formation, Formation::Rings | Formation::Plaza);
    let rules: [(&[&str], bool, &str); 5] = [
        (&["model"], group.looks.is_empty(), "give either this or `looks`"),
        (&["files", "company"], has_places && group.formation != Formation::Circle, "it needs a grid or ranks"),
        (&["jitter", "speed", "goal"], has_places, "it needs a grid, ranks or a circle"),
        (&["arrival_clips"], group.drill.goal.is_some(), "it needs a `goal`"),
        (&["team_parts"], group.team_color.is_some(), "it needs a `team_color`"),
    ];
    let stray = |(keys, _, advice): &(&[&str], bool, &str)| {
        keys.iter().find_map(|key| table.get(key)).map(|value| value.error(advice))
    };
    rules.iter().filter(|(_, is_usable, _)| !is_usable).find_map(stray).map_or(Ok(()), Err)
}

fn read_drill(group: &Table<'_>) -> Result<Drill> {
    let at_least_one = |value: &Value<'_>| {
        Some(value.count()? as usize).filter(|&count| count > 0).ok_or_else(|| value.error("it must be at least 1"))
    };
    let company = |value: &Value<'_>| match &value.items()[..] {
        [files, ranks] => Ok([at_least_one(files)?, at_least_one(ranks)?]),
        _ => Err(value.error("it must be two whole numbers: the files and the ranks")),
    };
    Ok(Drill {
        files: group.optional("files", at_least_one)?,
        company: group.optional("company", company)?,
        jitter: group.optional("jitter", |value| value.number_in(0.0..=100.0))?,
        speed: group.optional("speed", read_range)?.unwrap_or(Drill::default().speed),
        goal: group.optional("goal", Value::vector)?,
    })
}

/// One factor, or two in either order.
fn read_range(value: &Value<'_>) -> Result<[f32; 2]> {
    let factors = value.items().iter().map(|item| item.number_in(0.01..=100.0)).collect::<Result<Vec<_>>>()?;
    match factors[..] {
        [one] => Ok([one; 2]),
        [one, other] => Ok([one.min(other), one.max(other)]),
        _ => Err(value.error("it must be a factor, or a list of two such as [0.9, 1.1]")),
    }
}

fn read_variety(group: &Table<'_>, notes: &mut Notes<'_>) -> Result<Variety> {
    let mut entries = |key: &'static str| {
        let entries = group.entries_of(key)?;
        entries.iter().for_each(|entry| notes.add(key, entry.key, entry));
        entries
            .get(MAX_RULES)
            .map_or(Ok(entries.clone()), |extra| Err(extra.error(format_args!("there may be at most {MAX_RULES}"))))
    };
    let chance = |entry: &Value<'_>| Ok((entry.key.into(), entry.number_in(0.0..=1.0)?));
    let dye = |entry: &Value<'_>| {
        // A list of numbers is one colour.
        let stops = match entry.items() {
            items if items.first().is_none_or(|first| !first.is_text() && first.items().len() == 1) => vec![*entry],
            items => items,
        };
        Ok((entry.key.into(), stops.iter().map(Value::color).collect::<Result<_>>()?))
    };
    Ok(Variety {
        chances: entries("chances")?.iter().map(chance).collect::<Result<_>>()?,
        dyes: entries("dyes")?.iter().map(dye).collect::<Result<_>>()?,
    })
}
