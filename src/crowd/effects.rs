//! The table of team colours, added colours, fades, outlines and user data.

use bytemuck::{Pod, Zeroable};

use super::changes::{Changes, Revision};

/// As the shaders read them. Colours are the square roots of red, green and blue.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
pub(crate) struct Effects {
    pub(super) team_color_and_flags: u32,
    pub(super) added_color: u32,
    pub(super) outline_and_fade: u32,
    pub(super) user_data: u32,
}

/// It ends with the last row that has had any.
#[derive(Default)]
pub(crate) struct EffectTable {
    pub rows: Vec<Effects>,
    pub changes: Changes,
}

impl Effects {
    pub const HAS_TEAM_COLOR: u32 = 1 << 30;
    pub const HAS_OUTLINE: u32 = 1 << 31;
    pub const MAX_ADDED_COLOR: f32 = 16.0;
    pub(super) const FADE_SHIFT: u32 = 24;

    pub fn has_outline(self) -> bool {
        self.team_color_and_flags & Self::HAS_OUTLINE != 0
    }

    pub fn fade(self) -> u32 {
        self.outline_and_fade >> Self::FADE_SHIFT
    }
}

impl EffectTable {
    pub(super) fn get(&self, row: usize) -> Effects {
        self.rows.get(row).copied().unwrap_or_default()
    }

    pub(super) fn set(&mut self, row: usize, effects: Effects, revision: Revision) {
        if effects != self.get(row) {
            self.rows.resize(self.rows.len().max(row + 1), Effects::default());
            self.rows[row] = effects;
            self.changes.mark(row, revision);
        }
    }
}
