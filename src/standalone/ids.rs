use std::{collections::BTreeSet, fmt};

use crate::CharacterId;

/// Who is seen at each pixel of a frame, from [`Offscreen::ids`](super::Offscreen::ids).
#[derive(Clone)]
pub struct Ids {
    pub(super) size: [u32; 2],
    pub(super) pixels: Vec<Option<(CharacterId, u32)>>,
}

impl Ids {
    /// The character at a pixel, and the part's place among the [`parts`](crate::Look::parts) of its look.
    pub fn at(&self, [x, y]: [u32; 2]) -> Option<(CharacterId, usize)> {
        let index = (x < self.size[0] && y < self.size[1]).then(|| y as usize * self.size[0] as usize + x as usize)?;
        self.pixels[index].map(|(id, part)| (id, part as usize))
    }

    /// Everyone who is seen in the box between two opposite corners, those included.
    pub fn within(&self, corner: [u32; 2], opposite: [u32; 2]) -> BTreeSet<CharacterId> {
        let [columns, rows] =
            [0, 1].map(|axis| corner[axis].min(opposite[axis])..=corner[axis].max(opposite[axis]).min(self.size[axis]));
        rows.flat_map(|y| columns.clone().filter_map(move |x| Some(self.at([x, y])?.0))).collect()
    }
}

impl fmt::Debug for Ids {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ids").field("size", &self.size).finish_non_exhaustive()
    }
}
