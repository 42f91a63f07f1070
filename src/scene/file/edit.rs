//! Saves a scene over a file that somebody wrote, and changes only what differs.
//!
//! The old scene and the new one are both written out afresh, and the difference between those two texts is made in
//! the old file. So a default that was left out stays out, and a value that was spelled another way stays so.

use std::collections::{HashMap, VecDeque};

use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value};

use super::Scene;
use crate::{asset::LoadOptions, scene::document::Document};

/// Tables whose keys change each other's defaults.
const REWRITTEN_WHOLE: [&str; 3] = ["fur", "groups", "scenery"];

/// `fresh` with the comments and layout of `old`. `None` if that is not TOML.
pub(super) fn carried_over(old: &[u8], fresh: &str, options: &LoadOptions) -> Option<String> {
    let read = |text: &str| Scene::from_toml_with(text.as_bytes(), options).ok();
    let written: DocumentMut = Document::new(old, options).ok()?.text().parse().ok()?;
    let meant = Scene::from_toml_with(old, options).and_then(|scene| scene.to_toml()).ok();
    let meant = meant.and_then(|text| text.parse().ok()).unwrap_or_else(|| written.clone());
    let (wanted, scene): (DocumentMut, _) = (fresh.parse().ok()?, read(fresh)?);

    let mut edited = written;
    apply(edited.as_item_mut(), Some(meant.as_item()), wanted.as_item(), false);
    let text = Some(edited.to_string()).filter(|text| read(text).as_ref() == Some(&scene));
    // Should the edit not read back, the comments at least are not lost.
    let text = text.unwrap_or_else(|| comments(&String::from_utf8_lossy(old)) + fresh);
    Some(if old.windows(2).any(|pair| pair == b"\r\n") { text.replace('\n', "\r\n") } else { text })
}

fn comments(text: &str) -> String {
    text.lines().filter_map(|line| Some(format!("{}\n", &line[line.find('#')?..]))).collect()
}

/// Makes `written`, which means `meant`, mean `wanted`. With `spells_out`, a table that changes gets all its keys.
fn apply(written: &mut Item, meant: Option<&Item>, wanted: &Item, spells_out: bool) {
    if meant.map(plain) == Some(plain(wanted)) {
        return;
    }
    if let Some(wanted) = wanted.as_array_of_tables() {
        return apply_to_list(written, meant.and_then(Item::as_array_of_tables), wanted, spells_out);
    }
    let is_inline = written.is_value();
    let (Some(table), Some(wanted)) = (written.as_table_like_mut(), wanted.as_table_like()) else {
        return replace(written, wanted);
    };
    let meant = meant.and_then(Item::as_table_like);
    for (key, _) in meant.iter().flat_map(|meant| meant.iter()).filter(|(key, _)| !wanted.contains_key(key)) {
        table.remove(key);
    }
    for (key, item) in wanted.iter() {
        let old = meant.and_then(|meant| meant.get(key));
        match table.get_mut(key) {
            Some(own) => apply(own, old, item, spells_out || REWRITTEN_WHOLE.contains(&key)),
            None if old.map(plain) == Some(plain(item)) && !(spells_out && is_derived(key)) => {}
            None => drop(table.insert(key, if is_inline { inlined(item) } else { unplaced(item) })),
        }
    }
    if let Some(table) = written.as_table_mut().filter(|table| table.is_empty()) {
        table.set_implicit(false);
    }
}

/// Whether the key's default follows from another key: from a group's `looks`, or a fur's `size`.
fn is_derived(key: &str) -> bool {
    ["count", "length", "density", "draw_distance", "distance_scales"].contains(&key)
}

/// Each table keeps its comments, wherever it has moved to.
fn apply_to_list(written: &mut Item, meant: Option<&ArrayOfTables>, wanted: &ArrayOfTables, spells_out: bool) {
    let tables = |list: &ArrayOfTables| list.iter().cloned().map(Item::Table).collect::<Vec<_>>();
    let own = match &*written {
        Item::ArrayOfTables(list) => tables(list),
        Item::Value(Value::Array(list)) => list.iter().cloned().map(Item::Value).collect(),
        one => vec![one.clone()],
    };
    let (meant, wanted) = (meant.map(tables).unwrap_or_default(), tables(wanted));
    let mut unchanged: HashMap<String, VecDeque<usize>> = HashMap::new();
    meant.iter().enumerate().for_each(|(index, table)| unchanged.entry(plain(table)).or_default().push_back(index));
    let sources: Vec<_> = wanted.iter().map(|table| unchanged.get_mut(&plain(table))?.pop_front()).collect();
    let mut changed: Vec<usize> = unchanged.into_values().flatten().collect();
    changed.sort();

    let mut changed = changed.into_iter();
    let items = wanted.iter().zip(sources).map(|(table, source)| {
        let Some(index) = source.or_else(|| changed.next()).filter(|&index| index < own.len()) else {
            return unplaced(table);
        };
        let mut item = own[index].clone();
        apply(&mut item, meant.get(index), table, spells_out);
        item
    });
    match written {
        Item::Value(value) => {
            let mut list = value.as_array().cloned().unwrap_or_default();
            list.clear();
            items.filter_map(|item| item.into_value().ok()).for_each(|item| list.push_formatted(item));
            replace(written, &Item::Value(list.into()));
        }
        _ => {
            // Tables are printed by position, so they take the old ones' places in their new order.
            let mut places = own.iter().map(|item| item.as_table().and_then(Table::position));
            let mut list: ArrayOfTables = items.filter_map(|item| item.into_table().ok()).collect();
            list.iter_mut().for_each(|table| table.set_position(places.next().flatten()));
            *written = Item::ArrayOfTables(list);
        }
    }
}

/// Keeps the comment that follows a value.
fn replace(written: &mut Item, wanted: &Item) {
    let decor = written.as_value().map(|value| value.decor().clone());
    *written = if decor.is_some() { inlined(wanted) } else { unplaced(wanted) };
    if let (Some(value), Some(decor)) = (written.as_value_mut(), decor) {
        *value.decor_mut() = decor;
    }
}

fn inlined(item: &Item) -> Item {
    item.clone().into_value().map_or(Item::None, Item::Value)
}

/// A copy whose tables have no place in any file, so that each is printed after the one before it.
fn unplaced(item: &Item) -> Item {
    let table = |table: &Table| {
        let mut copy: Table = table.iter().map(|(key, item)| (key, unplaced(item))).collect();
        copy.set_implicit(table.is_implicit());
        copy
    };
    match item {
        Item::Table(one) => Item::Table(table(one)),
        Item::ArrayOfTables(list) => Item::ArrayOfTables(list.iter().map(table).collect()),
        value => value.clone(),
    }
}

/// The item on one line, to compare by.
fn plain(item: &Item) -> String {
    let mut holder = InlineTable::new();
    TableLike::insert(&mut holder, "item", inlined(item));
    holder.fmt();
    holder.to_string()
}
