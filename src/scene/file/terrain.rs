//! A scene's ground: rolling hills, or heights from an image.

use glam::Vec2;

use crate::{
    Result,
    asset::{Color, Image},
    crowd::Ground,
    random::Random,
};

/// Hills are made of this many cells from one top to the next, up to this many along a side of the ground.
const CELLS_IN_HILL: f32 = 48.0;
const MOST_CELLS: f32 = 1024.0;

/// A square of ground around the origin. Start from the default and change its fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneTerrain {
    /// Its width along X.
    pub size: f32,
    /// From its lowest possible point, at zero, to its highest.
    pub height: f32,
    /// The path of an image whose red is the height, with its top toward -Z. Without one there are rolling hills.
    pub image: Option<String>,
    /// About how far apart the hills are.
    pub hill_spacing: f32,
    /// Chooses among all such hills.
    pub seed: u32,
    /// Of its grass, or `None` to leave that to the host.
    pub color: Option<Color>,
}

impl Default for SceneTerrain {
    fn default() -> Self {
        Self { size: 1000.0, height: 10.0, image: None, hill_spacing: 100.0, seed: 0, color: None }
    }
}

impl SceneTerrain {
    pub(super) fn of_image(&self, image: &Image) -> Result<Ground> {
        let cells = Vec2::from(image.size().map(|side| side as f32 - 1.0));
        let (spacing, heights) =
            (self.size / cells.x.max(1.0), image.red_channel().into_iter().map(|red| red * self.height));
        Ground::new(-cells * spacing / 2.0, spacing, image.size()[0] as usize, heights.collect())
    }

    /// They flatten out toward the edges, since the heights there go on for ever. Users keep seeds, so this never changes.
    pub(super) fn hills(&self) -> Result<Ground> {
        let cells = (CELLS_IN_HILL * self.size / self.hill_spacing).clamp(32.0, MOST_CELLS).round();
        Ground::from_fn(Vec2::splat(-self.size / 2.0), self.size / cells, [cells as usize + 1; 2], |place| {
            let (at, inland) = (place / self.hill_spacing * 2.0, 5.0 - 10.0 * place.abs().max_element() / self.size);
            let waves = 0.45 * self.noise(at * 0.43 + 7.3)
                + 0.45 * self.noise(at.rotate(Vec2::new(0.8, 0.6)))
                + 0.1 * self.noise(at * 2.3);
            self.height * eased(waves) * eased(inland.clamp(0.0, 1.0))
        })
    }

    /// From 0 to 1, with a value of its own at each whole number.
    fn noise(&self, point: Vec2) -> f32 {
        let (cell, [across, along]) = (point.floor(), point.fract_gl().to_array().map(eased));
        let at = |x: f32, y: f32| {
            let [x, y] = (cell + Vec2::new(x, y)).to_array().map(|whole| u64::from(whole as i32 as u32));
            Random::new((x << 32 | y) ^ u64::from(self.seed).wrapping_mul(0x9e37_79b9_7f4a_7c15)).unit()
        };
        let row = |y: f32| at(0.0, y) + (at(1.0, y) - at(0.0, y)) * across;
        row(0.0) + (row(1.0) - row(0.0)) * along
    }
}

fn eased(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}
