//! Finds who is near a point without looking at everyone.

use glam::Vec2;

/// Square cells around the origin. A point beyond the edge belongs to the nearest cell.
#[derive(Clone, Debug)]
pub(super) struct Grid {
    half_width: f32,
    cell_width: f32,
    side: usize,
    /// Where each cell's run starts in `entries`, row by row, and then their end.
    starts: Vec<u32>,
    entries: Vec<u32>,
}

impl Grid {
    /// `half_width` is this many cells, rounded up.
    pub fn new(half_width: f32, cell_width: f32) -> Self {
        let side = 2 * ((half_width / cell_width).ceil() as usize).clamp(1, 4096);
        Self { half_width, cell_width, side, starts: vec![0; side * side + 1], entries: Vec::new() }
    }

    /// A counting sort of the points' indices by cell.
    pub fn fill(&mut self, points: impl ExactSizeIterator<Item = Vec2> + Clone) {
        self.starts.fill(0);
        self.entries.resize(points.len(), 0);
        for point in points.clone() {
            let cell = self.cell(point);
            self.starts[cell] += 1;
        }
        let mut total = 0;
        for end in &mut self.starts {
            total += *end;
            *end = total;
        }
        for (index, point) in points.enumerate() {
            let cell = self.cell(point);
            self.starts[cell] -= 1;
            self.entries[self.starts[cell] as usize] = index as u32;
        }
    }

    /// Every index whose point was within `distance`, and some more.
    pub fn near(&self, point: Vec2, distance: f32) -> impl Iterator<Item = usize> {
        let ([left, top], [right, bottom]) = (self.place(point - distance), self.place(point + distance));
        let run = move |row: usize| {
            let [first, end] = [left, right + 1].map(|column| self.starts[row * self.side + column] as usize);
            &self.entries[first..end]
        };
        (top..=bottom).flat_map(run).map(|&index| index as usize)
    }

    fn place(&self, point: Vec2) -> [usize; 2] {
        ((point + self.half_width) / self.cell_width).to_array().map(|cell| (cell as usize).min(self.side - 1))
    }

    fn cell(&self, point: Vec2) -> usize {
        let [column, row] = self.place(point);
        row * self.side + column
    }
}
