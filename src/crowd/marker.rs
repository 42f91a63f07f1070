//! Points that many characters can aim at.

use std::collections::BTreeSet;

use glam::Vec3;

use super::{Changes, Revision};
use crate::{
    Error, Result,
    asset::{Shared, Watch},
    error::ensure,
};

const MAX_COORDINATE: f32 = 1e12;

/// A point that any number of characters can look at or reach for, and that one call moves. It lasts for as long as
/// you or a modifier hold it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Marker(Shared<MarkerData>);

struct MarkerData {
    crowd: u32,
    index: usize,
}

impl Marker {
    pub(crate) fn index(&self) -> usize {
        self.0.index
    }
}

pub(crate) struct Mark {
    handle: Watch<MarkerData>,
    /// In the model space of the anchor's row, or else in the world.
    pub point: Vec3,
    pub anchor: Option<u32>,
    /// When it last came to be where it is without moving there.
    pub cut: Revision,
}

#[derive(Default)]
pub(crate) struct Markers {
    pub marks: Vec<Mark>,
    pub changes: Changes,
    free: Vec<usize>,
    /// Each anchor's row, with the index of its mark.
    anchored: BTreeSet<(u32, usize)>,
}

impl Markers {
    pub(super) fn add(&mut self, crowd: u32, point: Vec3, anchor: Option<u32>, revision: Revision) -> Marker {
        if self.free.is_empty() && self.marks.len() == self.marks.capacity() {
            self.anchored.retain(|&(_, index)| self.marks[index].handle.is_alive());
            self.free.extend((0..self.marks.len()).filter(|&index| !self.marks[index].handle.is_alive()));
            // Or a table that is nearly all in use would be searched again at once.
            self.marks.reserve(if self.free.len() < self.marks.len() / 2 { self.marks.len() } else { 0 });
        }
        let index = self.free.pop().unwrap_or(self.marks.len());
        let marker = Marker(Shared::new(MarkerData { crowd, index }));
        let mark = Mark { handle: marker.0.watch(), point, anchor, cut: revision };
        match self.marks.get_mut(index) {
            Some(old) => *old = mark,
            None => self.marks.push(mark),
        }
        self.anchored.extend(anchor.map(|row| (row, index)));
        self.changes.mark(index, revision);
        marker
    }

    pub(super) fn check(crowd: u32, marker: &Marker) -> Result<usize> {
        (marker.0.crowd == crowd).then_some(marker.0.index).ok_or(Error::StaleHandle("marker"))
    }

    pub(super) fn has_any_on(&self, row: u32) -> bool {
        self.anchored.range((row, 0)..=(row, usize::MAX)).next().is_some()
    }

    /// Leaves a row's marks where they are in the world.
    pub(super) fn unanchor(&mut self, row: u32, in_world: impl Fn(Vec3) -> Vec3, revision: Revision) {
        for (_, index) in self.anchored.extract_if((row, 0)..=(row, usize::MAX), |_| true) {
            let mark = &mut self.marks[index];
            (mark.point, mark.anchor, mark.cut) = (in_world(mark.point), None, revision);
            self.changes.mark(index, revision);
        }
    }
}

pub(super) fn check_point(point: Vec3) -> Result<()> {
    ensure!(point.length() <= MAX_COORDINATE, "point", "{point} is not finite, or is too far");
    Ok(())
}
