//! The host's copy of the tables that the shaders read, kept in step with a [`Crowd`].
//!
//! Nothing here can fail or calls Vulkan, so a frame that fails later leaves the copy whole, to be uploaded next time.

mod assets;
mod baked;
mod batches;
mod coat;
mod dress;
mod entries;
mod extent;
mod impostors;
mod levels;
mod past;
mod reach;
mod streaming;
mod wardrobe;

use std::{collections::HashMap, sync::Arc};

pub(crate) use dress::{Demand, Dress};
pub(crate) use impostors::MAX_SHARDS;

use self::{
    assets::Assets,
    batches::Batches,
    impostors::Figures,
    levels::{LevelErrors, LevelTables},
    past::{Continuity, Past},
    streaming::Streaming,
    wardrobe::Wardrobes,
};
use super::records::{self, NOWHERE};
use crate::{
    crowd::{Character, Crowd, Revision},
    gpu::{Block, Heap, Retired, Table, Textures},
    look::Look,
};

/// Handles may be dropped at any time, so they are also looked for this often when no look has changed.
const FRAMES_BETWEEN_SWEEPS: u32 = 16;
/// Stands for bounds that overflowed: large enough to be seen from anywhere, small enough to multiply.
const HUGE: f32 = 1e18;

#[derive(Default)]
struct Row {
    dress: Option<Arc<Dress>>,
    entries: Block,
    level_errors: Option<Arc<LevelErrors>>,
    /// No baked pose shows what it is doing.
    is_unbaked: bool,
    continuity: Continuity,
    generation: u32,
}

pub(crate) struct Mirror {
    pub records: Heap,
    pub assets: Assets,
    pub batches: Batches,
    pub characters: Vec<records::Character>,
    pub character_table: Table,
    pub transform_table: Table,
    pub demand: Demand,
    /// The most of each thing that any one character has asked since the crowd was last empty.
    pub largest: Demand,
    wardrobes: Wardrobes,
    figures: Figures,
    streaming: Streaming,
    level_tables: LevelTables,
    past: Past,
    unbaked_rows: u64,
    dresses: HashMap<Look, Arc<Dress>>,
    rows: Vec<Row>,
    crowd: u32,
    seen: Revision,
    frames_until_sweep: u32,
    locals: Vec<records::Local>,
}

impl Mirror {
    pub fn new() -> Self {
        Self {
            records: Heap::new("looks and playbacks"),
            assets: Assets::new(),
            batches: Batches::default(),
            characters: Vec::new(),
            character_table: Table::new("characters"),
            transform_table: Table::new("transforms"),
            demand: Demand::default(),
            largest: Demand::default(),
            wardrobes: Wardrobes::default(),
            figures: Figures::default(),
            streaming: Streaming::default(),
            level_tables: LevelTables::default(),
            past: Past::default(),
            unbaked_rows: 0,
            dresses: HashMap::new(),
            rows: Vec::new(),
            crowd: 0,
            seen: Revision::default(),
            frames_until_sweep: 0,
            locals: Vec::new(),
        }
    }

    /// Costs nothing for characters that have not changed.
    pub fn follow(&mut self, crowd: &Crowd, budget: Option<u64>, textures: &mut Textures, retired: &mut Retired) {
        self.streaming.begin_frame(budget);
        let count = crowd.rows.len();
        let is_new = std::mem::replace(&mut self.crowd, crowd.identity) != crowd.identity;
        let has_edits = is_new || crowd.last_material_edit > self.seen;
        let rebatches = has_edits && self.assets.follow_edits(crowd, &mut self.records, textures);
        let has_moved_textures = textures.forget_overflow();
        if has_moved_textures {
            self.assets.forget_materials(&mut self.records);
        }
        if rebatches || has_moved_textures || is_new {
            (0..self.rows.len()).for_each(|row| self.update_row(row, None, 0, textures));
            self.streaming.waiting.clear();
            self.seen = Revision::default();
        }
        self.rows.resize_with(count, Row::default);
        self.characters.resize(count, records::Character::default());
        let (seen, waiting) = (self.seen, std::mem::take(&mut self.streaming.waiting));
        let unchanged = waiting.into_iter().map(|row| row as usize).filter(|&row| crowd.rows[row].changed <= seen);
        let changed = crowd.row_changes.since(seen, count).flatten().filter(|&row| crowd.rows[row].changed > seen);
        for row in unchanged.chain(changed) {
            self.update_row(row, crowd.rows[row].character.as_ref(), crowd.generations[row], textures);
        }
        self.streaming.end_frame();
        for rows in crowd.transform_changes.since(self.seen, count) {
            self.transform_table.mark(bytes_of_rows::<[[f32; 4]; 3]>(rows));
        }
        self.seen = crowd.revision;
        if crowd.has_had_mirrored {
            self.batches.allow_mirrored();
        }
        self.free_past_if_unneeded();
        if self.frames_until_sweep == 0 {
            self.frames_until_sweep = FRAMES_BETWEEN_SWEEPS;
            self.level_tables.sweep(&mut self.records);
            self.wardrobes.sweep(&mut self.records);
            self.figures.sweep(&mut self.records);
            self.batches.sweep(&mut self.records);
            self.past.keep_assets(self.assets.sweep(&mut self.records));
            self.free_past_if_unneeded();
            textures.sweep(retired);
        }
        self.frames_until_sweep -= 1;
        self.batches.assign_slots(&mut self.records);
    }

    /// The characters whose assets are not in yet.
    pub fn waiting(&self) -> usize {
        self.streaming.waiting.len()
    }

    /// The most characters that need a pose of their own however small they are.
    pub fn unbaked(&self) -> u64 {
        self.unbaked_rows + self.past.unbaked
    }

    pub fn dress_of(&self, row: usize) -> Option<&Arc<Dress>> {
        self.rows.get(row)?.dress.as_ref()
    }

    /// Each table with the bytes that it must hold. The first is that of the assets.
    pub fn tables<'a>(&'a mut self, crowd: &'a Crowd) -> [(&'a mut Table, &'a [u8]); 4] {
        [
            (&mut self.assets.heap.table, &self.assets.heap.bytes),
            (&mut self.records.table, &self.records.bytes),
            (&mut self.character_table, bytemuck::cast_slice(&self.characters)),
            (&mut self.transform_table, bytemuck::cast_slice(&crowd.transforms)),
        ]
    }

    pub fn mark_all(&mut self) {
        let tables = [
            &mut self.assets.heap.table,
            &mut self.records.table,
            &mut self.character_table,
            &mut self.transform_table,
        ];
        tables.into_iter().for_each(Table::mark_all);
    }

    fn update_row(&mut self, index: usize, character: Option<&Character>, generation: u32, textures: &mut Textures) {
        let mut row = std::mem::take(&mut self.rows[index]);
        let is_same = std::mem::replace(&mut row.generation, generation) == generation;
        let (old, mut look) = (row.dress.as_ref().map(|dress| &dress.look), character.map(|character| &character.look));
        if let Some(character) = character.filter(|character| !self.admit(character, textures)) {
            self.streaming.waiting.insert(index as u32);
            look = old.filter(|old| is_same && old.skeleton() == character.look.skeleton());
        }
        if old != look {
            let dress = look.map(|look| self.put_on(look, textures));
            if let Some(old) = std::mem::replace(&mut row.dress, dress) {
                self.take_off(old);
            }
        }
        let entries =
            character.filter(|_| row.dress.is_some()).map_or(&[][..], |character| &character.animator.entries);
        self.past.keep_entries(&mut row);
        self.store_entries(&mut row.entries, entries);
        self.unbaked_rows -= u64::from(std::mem::take(&mut row.is_unbaked));
        row.level_errors = row.dress.as_ref().map(|dress| self.level_errors(dress, entries));
        let mut record = records::Character { dress: NOWHERE, ..Default::default() };
        if let (Some(character), Some(dress), Some(level_errors)) = (character, &row.dress, &row.level_errors) {
            self.past.stamp(&mut row.continuity, character.cut);
            let (extent, unfollowed) = self.extent(dress, entries);
            let errors = self.impostor_errors(dress, entries, unfollowed);
            row.is_unbaked = errors[1] >= records::UNBAKED;
            self.unbaked_rows += u64::from(row.is_unbaked);
            if extent.mirrors {
                self.batches.allow_mirrored();
            }
            let (center, size) = (extent.bounds.center(), extent.bounds.size());
            // The margin covers impostors, and rounding in the shaders.
            let half_size = size / 2.0 + dress.figure.error + (size.length() + center.length()) * 1e-4;
            let is_usable = half_size.cmplt(glam::Vec3::splat(HUGE)).all();
            record = records::Character {
                center: if is_usable { center.into() } else { [0.0; 3] },
                dress: dress.pointer,
                half_size: if is_usable { half_size.into() } else { [HUGE; 3] },
                growth: extent.growth.min(HUGE),
                entries: row.entries.start,
                entry_count: u32::from(row.continuity.stamp) << 16 | entries.len() as u32,
                impostor_errors: records::pack_pair(errors),
                level_errors: level_errors.block.start,
            };
        }
        self.characters[index] = record;
        self.character_table.mark(bytes_of_rows::<records::Character>(index..index + 1));
        self.rows[index] = row;
    }

    fn put_on(&mut self, look: &Look, textures: &mut Textures) -> Arc<Dress> {
        let dress = self.dresses.get(look).cloned().unwrap_or_else(|| {
            let dress = Arc::new(self.store_dress(look, textures));
            self.largest.combine(&dress.demand, u64::max);
            self.dresses.insert(look.clone(), dress.clone());
            dress
        });
        self.demand.combine(&dress.demand, u64::wrapping_add);
        dress
    }

    fn take_off(&mut self, dress: Arc<Dress>) {
        self.demand.combine(&dress.demand, u64::wrapping_sub);
        if self.demand.characters == 0 {
            self.largest = Demand::default();
        }
        // The other holder is the map.
        if Arc::strong_count(&dress) == 2 {
            self.dresses.remove(&dress.look);
            self.past.keep_dress(dress);
        }
    }
}

fn bytes_of_rows<T>(rows: std::ops::Range<usize>) -> std::ops::Range<usize> {
    rows.start * size_of::<T>()..rows.end * size_of::<T>()
}
