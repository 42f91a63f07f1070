//! Holds a fast picture against the full one. `docs/performance.md` has the method.

use std::ops::RangeInclusive;

use throng::{glam::DVec3, standalone::Picture};

/// The names of a [`compare`]'s figures, and what each may be.
pub const LIMITS: [(&str, RangeInclusive<f64>); 4] =
    [("coverage", 0.95..=1.05), ("near", 0.0..=10.0), ("far", 0.0..=4.0), ("motion", 0.6..=1.4)];

pub struct Pixels {
    width: usize,
    colors: Vec<DVec3>,
}

impl From<Picture> for Pixels {
    fn from(picture: Picture) -> Self {
        let color = |&[red, green, blue, _]: &[u8; 4]| DVec3::new(red.into(), green.into(), blue.into());
        Self { width: picture.size()[0] as usize, colors: picture.pixels().iter().map(color).collect() }
    }
}

impl Pixels {
    /// The pixels of each whole square of this side.
    fn blocks(&self, side: usize) -> impl Iterator<Item = impl Iterator<Item = usize> + Clone> {
        let (width, across) = (self.width, self.width / side);
        (0..self.colors.len() / width / side * across).map(move |block| {
            let first = (block / across * width + block % across) * side;
            (0..side * side).map(move |pixel| first + pixel / side * width + pixel % side)
        })
    }

    /// How far apart the means of a block are, over the three channels.
    fn difference(&self, other: &Self, block: impl Iterator<Item = usize> + Clone) -> f64 {
        let sum: DVec3 = block.clone().map(|at| self.colors[at] - other.colors[at]).sum();
        sum.abs().element_sum() / 3.0 / block.count() as f64
    }
}

/// Each is a picture and a later one, all of one size. The first pixel is the background.
pub fn compare([full, later_full]: &[Pixels; 2], [fast, later_fast]: &[Pixels; 2]) -> [f64; 4] {
    let is_drawn = |pixels: &Pixels, at: usize| (pixels.colors[at] - full.colors[0]).abs().max_element() > 1.0;
    let area = |pixels: &Pixels| (0..pixels.colors.len()).filter(|&at| is_drawn(pixels, at)).count() as f64;
    let [near, far] = [4, 16].map(|side| {
        let used = full.blocks(side).filter(|block| block.clone().any(|at| is_drawn(full, at) || is_drawn(fast, at)));
        let differences: Vec<_> = used.map(|block| full.difference(fast, block)).collect();
        differences.iter().sum::<f64>() / differences.len() as f64
    });
    let change =
        |before: &Pixels, after: &Pixels| before.blocks(4).map(|block| before.difference(after, block)).sum::<f64>();
    [area(fast) / area(full), near, far, change(fast, later_fast) / change(full, later_full)]
}

pub fn passes(figures: &[f64; 4]) -> bool {
    LIMITS.iter().zip(figures).all(|((_, limits), figure)| limits.contains(figure))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A bar on black, 32 pixels tall, that has moved by `shift` in the later picture.
    fn bar(width: usize, shade: f64, shift: usize) -> [Pixels; 2] {
        [16, 16 + shift].map(|left| {
            let color = |at: usize| DVec3::splat(if (left..left + width).contains(&(at % 64)) { shade } else { 0.0 });
            Pixels { width: 64, colors: (0..64 * 32).map(color).collect() }
        })
    }

    #[test]
    fn a_thin_dark_frozen_or_empty_crowd_fails() {
        let cases = [
            (bar(16, 100.0, 4), [1.0, 0.0, 0.0, 1.0], true),
            (bar(12, 100.0, 4), [0.75, 25.0, 25.0, 1.0], false),
            (bar(16, 95.0, 4), [1.0, 5.0, 5.0, 0.95], false),
            (bar(16, 100.0, 0), [1.0, 0.0, 0.0, 0.0], false),
        ];
        for (fast, expected, is_right) in cases {
            let figures = compare(&bar(16, 100.0, 4), &fast);
            assert_eq!((figures, passes(&figures)), (expected, is_right));
        }
        assert!(!passes(&compare(&bar(0, 0.0, 0), &bar(0, 0.0, 0))));
    }
}
