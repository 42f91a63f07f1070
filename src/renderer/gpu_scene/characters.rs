//! The table of characters, and catching up with a crowd.

use std::{collections::HashMap, sync::Arc};

use super::{
    effects::StoredEffects,
    frame_demand::Demand,
    level_errors::LevelErrors,
    looks::StoredLook,
    modifiers::StoredModifiers,
    previous_frame::{Continuity, Past},
    springs::Swinging,
    stores::Stores,
    streaming::Streaming,
    surroundings::Surroundings,
};
use crate::{
    crowd::{Character, Crowd, Revision},
    gpu::{Block, Device, Retired, Table, Textures},
    look::Look,
    renderer::records::{self, NOWHERE},
};

/// Handles may be dropped at any time, so they are also looked for this often when no look has changed.
const FRAMES_BETWEEN_SWEEPS: u32 = 16;
/// Stands for bounds that overflowed: large enough to be seen from anywhere, small enough to multiply.
const HUGE: f32 = 1e18;

#[derive(Default)]
struct Row {
    look: Option<Arc<StoredLook>>,
    entries: Block,
    level_errors: Option<Arc<LevelErrors>>,
    modifiers: Option<Box<StoredModifiers>>,
    /// No baked pose shows what it is doing.
    is_unbaked: bool,
    continuity: Continuity,
    generation: u32,
}

pub(crate) struct GpuScene {
    pub stores: Stores,
    pub characters: Vec<records::Character>,
    pub character_table: Table,
    pub transform_table: Table,
    pub surroundings: Surroundings,
    pub effects: StoredEffects,
    pub demand: Demand,
    /// The most of each thing that any one character has asked since the crowd was last empty.
    pub largest: Demand,

    streaming: Streaming,

    past: Past,
    unbaked_rows: u64,
    looks: HashMap<Look, Arc<StoredLook>>,
    rows: Vec<Row>,
    crowd: u32,
    seen: Revision,
    frames_until_sweep: u32,
}

impl GpuScene {
    pub fn new(device: &Device) -> Self {
        Self {
            stores: Stores::new(device),
            characters: Vec::new(),
            character_table: Table::new("characters"),
            transform_table: Table::new("transforms"),
            surroundings: Surroundings::new(),
            effects: StoredEffects::new(),
            demand: Demand::default(),
            largest: Demand::default(),

            streaming: Streaming::default(),

            past: Past::default(),
            unbaked_rows: 0,
            looks: HashMap::new(),
            rows: Vec::new(),
            crowd: 0,
            seen: Revision::default(),
            frames_until_sweep: 0,
        }
    }

    /// `last` is the last frame that was recorded, and `had_motion` is whether the next may look back to it.
    pub fn begin_frame(&mut self, last: u64, had_motion: bool) {
        if self.past.begin_frame(last, had_motion, &mut self.stores) {
            self.frames_until_sweep = 0;
        }
    }

    /// Costs nothing for characters that have not changed.
    pub fn follow(&mut self, crowd: &Crowd, budget: Option<u64>, textures: &mut Textures, retired: &mut Retired) {
        self.streaming.begin_frame(budget);
        let count = crowd.rows.len();
        let is_new = std::mem::replace(&mut self.crowd, crowd.identity) != crowd.identity;
        let Stores { materials, records, assets, .. } = &mut self.stores;
        let has_edits = is_new || crowd.last_material_edit > self.seen || materials.waiting_edits > 0;
        let admit =
            |material: &_, assets: &mut _, textures: &mut _| self.streaming.admit_material(material, assets, textures);
        let rebatches = has_edits && materials.follow_edits(crowd, (records, assets), textures, admit);
        let has_moved_textures = textures.forget_overflow();
        if has_moved_textures {
            materials.forget_all(records);
        }
        if rebatches || has_moved_textures || is_new {
            (0..self.rows.len()).for_each(|row| self.update_row(crowd, row, None, 0, textures));
            self.streaming.waiting.clear();
            self.seen = Revision::default();
        }
        self.rows.resize_with(count, Row::default);
        self.characters.resize(count, records::Character::default());
        let (seen, waiting) = (self.seen, std::mem::take(&mut self.streaming.waiting));
        let unchanged = waiting.into_iter().map(|row| row as usize).filter(|&row| crowd.rows[row].changed <= seen);
        let changed = || crowd.row_changes.since(seen, count).flatten().filter(|&row| crowd.rows[row].changed > seen);
        if budget.is_none() {
            self.stores.take_in(changed().filter_map(|row| crowd.rows[row].character.as_ref()), textures);
        }
        for row in unchanged.chain(changed()) {
            self.update_row(crowd, row, crowd.rows[row].character.as_ref(), crowd.generations[row], textures);
        }
        self.streaming.end_frame();
        for rows in crowd.transform_changes.since(self.seen, count) {
            self.transform_table.mark(bytes_of_rows::<[[f32; 4]; 3]>(rows));
        }
        self.surroundings.follow(crowd, self.seen, self.past.frame, &mut self.stores.assets.heap);
        self.effects.follow(crowd, self.seen);
        self.seen = crowd.revision;
        if self.effects.fading > 0 {
            self.stores.batches.allow_fading();
        }
        if crowd.has_had_mirrored {
            self.stores.batches.allow_mirrored();
        }
        if self.past.free_if_unneeded(&mut self.stores) || self.frames_until_sweep == 0 {
            self.frames_until_sweep = FRAMES_BETWEEN_SWEEPS;
            self.past.keep_assets(self.stores.sweep());
            self.past.free_if_unneeded(&mut self.stores);
            textures.sweep(retired);
        }
        self.frames_until_sweep -= 1;
        self.stores.batches.assign_slots(&mut self.stores.records);
    }

    /// The characters and edited materials whose assets are not in yet.
    pub fn waiting(&self) -> usize {
        self.streaming.waiting.len() + self.stores.materials.waiting_edits
    }

    /// The most characters that need a pose of their own however small they are.
    pub fn unbaked(&self) -> u64 {
        self.unbaked_rows + self.past.unbaked
    }

    pub fn look_of(&self, row: usize) -> Option<&Arc<StoredLook>> {
        self.rows.get(row)?.look.as_ref()
    }

    /// Each table with the bytes that it must hold.
    pub fn tables<'a>(&'a mut self, crowd: &'a Crowd) -> [(&'a mut Table, &'a [u8]); 5] {
        [
            (&mut self.stores.records.table, &self.stores.records.bytes),
            (&mut self.character_table, bytemuck::cast_slice(&self.characters)),
            (&mut self.transform_table, bytemuck::cast_slice(&crowd.transforms)),
            (&mut self.surroundings.marker_table, bytemuck::cast_slice(&self.surroundings.markers)),
            (&mut self.effects.table, bytemuck::cast_slice(&self.effects.rows)),
        ]
    }

    pub fn abandon_last_frame(&mut self, retired: &mut Retired) {
        self.stores.assets.heap.abandon_last_frame(retired);
        let tables = [&mut self.stores.records.table, &mut self.character_table, &mut self.transform_table];
        tables
            .into_iter()
            .chain([&mut self.surroundings.marker_table, &mut self.effects.table])
            .for_each(Table::mark_all);
    }

    fn update_row(
        &mut self,
        crowd: &Crowd,
        index: usize,
        character: Option<&Character>,
        generation: u32,
        textures: &mut Textures,
    ) {
        let mut row = std::mem::take(&mut self.rows[index]);
        let is_same = std::mem::replace(&mut row.generation, generation) == generation;
        let (old, mut look) =
            (row.look.as_ref().map(|stored| &stored.look), character.map(|character| &character.look));
        if let Some(character) = character
            && !self.streaming.admit(character, || self.looks.contains_key(&character.look), &mut self.stores, textures)
        {
            self.streaming.waiting.insert(index as u32);
            look = old.filter(|old| is_same && old.skeleton() == character.look.skeleton());
        }
        if old != look {
            let stored = look.map(|look| self.put_on(look, textures));
            if let Some(old) = std::mem::replace(&mut row.look, stored) {
                self.take_off(old);
            }
        }
        self.past.keep_entries(&mut row.continuity, &mut row.entries, row.is_unbaked);
        self.unbaked_rows -= u64::from(std::mem::take(&mut row.is_unbaked));
        let mut swinging = None;
        if let Some(old) = row.modifiers.take() {
            self.demand.combine(&old.demand(), u64::wrapping_sub);
            self.past.keep_bones(old.bones);
            swinging = old.swinging;
        }
        self.characters[index] = match (character, row.look.clone()) {
            (Some(character), Some(stored)) => {
                self.animate(&mut row, (crowd, index, character), &stored, &mut swinging)
            }
            _ => {
                self.stores.store_entries(&mut row.entries, &[], None);
                row.level_errors = None;
                records::Character { look: NOWHERE, ..Default::default() }
            }
        };
        self.stores.spring_rigs.follow(&mut swinging, None, (&mut self.stores.records, &mut self.stores.assets.heap));
        self.character_table.mark(bytes_of_rows::<records::Character>(index..index + 1));
        self.rows[index] = row;
    }

    /// Stores what a dressed character plays and its modifiers, and returns its record.
    fn animate(
        &mut self,
        row: &mut Row,
        (crowd, index, character): (&Crowd, usize, &Character),
        stored: &StoredLook,
        swinging: &mut Option<Swinging>,
    ) -> records::Character {
        let entries = &character.animator.entries[..];
        let mut modifiers = self.stores.modifiers(crowd, index as u32, character, stored, swinging);
        let is_modified = modifiers.as_ref().is_some_and(|all| !all.operations.is_empty());
        let (mut extent, [swaying, swelling]) = self.stores.extent(stored, entries);
        let (mut errors, is_unbaked) = self.stores.impostor_errors(stored, entries, swaying, is_modified);
        if let Some(all) = modifiers.as_mut().filter(|_| is_modified) {
            // A baked pose has no rotations on parents to replace.
            let rotates = all.operations[0].kind == records::OPERATION_ROTATE;
            all.record.baked_error = if rotates { records::UNBOUNDED } else { errors[1] };
            errors[1] += self.stores.allow_for_modifiers(crowd, character, stored, (&mut extent, swelling));
        }
        self.stores.store_entries(&mut row.entries, entries, modifiers.as_ref());
        if let Some(own) = modifiers.as_ref().map(StoredModifiers::demand) {
            self.demand.combine(&own, u64::wrapping_add);
            self.largest
                .combine(&Demand { pose_vectors: own.pose_vectors + stored.demand.pose_vectors, ..own }, u64::max);
        }
        let Stores { level_tables, assets, records, batches, .. } = &mut self.stores;
        let level_errors =
            level_tables.get(&stored.mesh_set, &stored.set_weights, (entries, is_modified), assets, records);
        if extent.mirrors {
            batches.allow_mirrored();
        }
        self.past.stamp(&mut row.continuity, character.cut);
        (row.is_unbaked, row.modifiers) = (is_unbaked || is_modified, modifiers.map(Box::new));
        self.unbaked_rows += u64::from(row.is_unbaked);

        let (center, size) = (extent.bounds.center(), extent.bounds.size());
        // The margin covers impostors, and rounding in the shaders.
        let half_size = size / 2.0 + stored.impostor_set.error + (size.length() + center.length()) * 1e-4;
        let is_usable = half_size.cmplt(glam::Vec3::splat(HUGE)).all();
        records::Character {
            center: if is_usable { center.into() } else { [0.0; 3] },
            look: stored.pointer,
            half_size: if is_usable { half_size.into() } else { [HUGE; 3] },
            growth: extent.growth.min(HUGE),
            entries: row.entries.start,
            entry_count: u32::from(row.continuity.stamp) << 16
                | records::flag(is_unbaked, records::IS_UNBAKED)
                | records::flag(row.modifiers.is_some(), records::HAS_MODIFIERS)
                | records::flag(is_modified, records::IS_MODIFIED)
                | entries.len() as u32,
            impostor_errors: records::pack_pair(errors),
            level_errors: row.level_errors.insert(level_errors).block.start,
        }
    }

    fn put_on(&mut self, look: &Look, textures: &mut Textures) -> Arc<StoredLook> {
        let stored = self.looks.get(look).cloned().unwrap_or_else(|| {
            let stored = Arc::new(self.stores.store_look(look, textures));
            self.largest.combine(&stored.demand, u64::max);
            self.looks.insert(look.clone(), stored.clone());
            stored
        });
        self.demand.combine(&stored.demand, u64::wrapping_add);
        stored
    }

    fn take_off(&mut self, stored: Arc<StoredLook>) {
        self.demand.combine(&stored.demand, u64::wrapping_sub);
        if self.demand.characters == 0 {
            self.largest = Demand::default();
        }
        // The other holder is the map.
        if Arc::strong_count(&stored) == 2 {
            self.looks.remove(&stored.look);
            self.past.keep_look(stored);
        }
    }
}

fn bytes_of_rows<T>(rows: std::ops::Range<usize>) -> std::ops::Range<usize> {
    rows.start * size_of::<T>()..rows.end * size_of::<T>()
}
