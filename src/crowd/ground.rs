//! A height field. `shaders/passes/placing/ground.glsl` reads it in the same way.

use glam::{Vec2, Vec3};

use crate::{
    Result,
    asset::{Mesh, MeshBuilder, Shared},
    error::ensure,
};

const MAX_SIDE: usize = 4097;
/// Beyond this, a float cannot tell a foot from the ground.
const MAX_LENGTH: f32 = 1e7;

/// Terrain for a crowd to stand on: heights on a square grid over x and z. Beyond its edges, their heights go on.
///
/// It is a cheap handle: a clone shares the data, and two are equal when one is a clone of the other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ground(pub(crate) Shared<GroundData>);

pub(crate) struct GroundData {
    pub corner: Vec2,
    pub spacing: f32,
    pub counts: [usize; 2],
    pub heights: Vec<f32>,
    /// The greatest rise for each unit along the ground.
    pub steepness: f32,
    pub lowest: f32,
}

impl Ground {
    /// `heights` has a row along +X for each step along +Z, from 2 to 4,097 each way. The first is at `corner`, which
    /// is an x and a z.
    pub fn new(corner: Vec2, spacing: f32, columns: usize, heights: Vec<f32>) -> Result<Self> {
        let counts = [columns, heights.len() / columns.max(1)];
        check_counts(counts)?;
        ensure!(heights.len().is_multiple_of(columns), "heights", "there are {}, for rows of {columns}", heights.len());
        ensure!((1e-6..=MAX_LENGTH).contains(&spacing), "spacing", "{spacing} is not from 1e-6 to 1e7");
        ensure!(corner.length() <= MAX_LENGTH, "corner", "{corner} is not finite, or is beyond 1e7");
        ensure!(
            heights.iter().all(|height| height.abs() <= MAX_LENGTH),
            "heights",
            "one is not finite, or is beyond 1e7"
        );
        let rise = |at: usize| {
            let [near, beside, beyond, far] = [0, 1, columns, columns + 1].map(|step| heights[at + step]);
            (beside - near).hypot(beyond - near).max((far - beside).hypot(far - beyond))
        };
        let cells = (0..heights.len() - columns).filter(|at| at % columns + 1 < columns);
        let steepness = cells.map(rise).fold(0.0, f32::max) / spacing;
        let lowest = heights.iter().copied().fold(f32::INFINITY, f32::min);
        Ok(Self(Shared::new(GroundData { corner, spacing, counts, heights, steepness, lowest })))
    }

    /// Takes the height of each point of the grid from a function of its x and z.
    pub fn from_fn(corner: Vec2, spacing: f32, counts: [usize; 2], height: impl FnMut(Vec2) -> f32) -> Result<Self> {
        check_counts(counts)?;
        Self::new(corner, spacing, counts[0], grid(corner, spacing, counts).map(height).collect())
    }

    /// The distance from one height to the next.
    pub fn spacing(&self) -> f32 {
        self.0.spacing
    }

    /// The height at an x and a z. Each cell is two flat triangles, as in [`mesh`](Self::mesh).
    pub fn height_at(&self, place: Vec2) -> f32 {
        let GroundData { corner, spacing, counts: [columns, rows], ref heights, .. } = *self.0;
        let last = Vec2::new(columns as f32, rows as f32) - 1.0;
        let place = ((place - corner) / spacing).max(Vec2::ZERO).min(last);
        let cell = place.floor().min(last - 1.0);
        let (first, Vec2 { x, y }) = (cell.y as usize * columns + cell.x as usize, place - cell);
        let [near, beside, beyond, far] = [0, 1, columns, columns + 1].map(|step| heights[first + step]);
        if x + y <= 1.0 {
            near + (beside - near) * x + (beyond - near) * y
        } else {
            far + (beyond - far) * (1.0 - x) + (beside - far) * (1.0 - y)
        }
    }

    /// Its triangles in world space, for drawing.
    pub fn mesh(&self) -> MeshBuilder {
        let GroundData { corner, spacing, counts, ref heights, .. } = *self.0;
        let (places, [columns, rows]) = (grid(corner, spacing, counts), counts.map(|count| count as u32));
        let slope =
            |place: Vec2| self.slope_along(place, Vec2::X * spacing) + self.slope_along(place, Vec2::Y * spacing);
        let cells = (0..columns * (rows - 1)).filter(|at| at % columns + 1 < columns);
        Mesh::builder(places.clone().zip(heights).map(|(place, &height)| Vec3::new(place.x, height, place.y)).collect())
            .normals(places.map(|place| normal_of(slope(place))).collect())
            .indices(cells.flat_map(|at| [0, columns, 1, 1, columns, columns + 1].map(|step| at + step)).collect())
    }

    /// How far a line from `reach` on one side to the other passes above the ground.
    pub(super) fn hollow_along(&self, place: Vec2, reach: Vec2) -> f32 {
        (self.height_at(place + reach) + self.height_at(place - reach)) / 2.0 - self.height_at(place)
    }

    /// The part of the gradient that lies along `reach`, between that far on either side.
    pub(super) fn slope_along(&self, place: Vec2, reach: Vec2) -> Vec2 {
        reach * (self.height_at(place + reach) - self.height_at(place - reach))
            / (2.0 * reach.length_squared()).max(1e-30)
    }
}

pub(super) fn normal_of(slope: Vec2) -> Vec3 {
    Vec3::new(-slope.x, 1.0, -slope.y).normalize()
}

fn check_counts([columns, rows]: [usize; 2]) -> Result<()> {
    let is_usable = [columns, rows].iter().all(|count| (2..=MAX_SIDE).contains(count));
    ensure!(is_usable, "ground", "it has {columns}x{rows} heights; each side must have from 2 to {MAX_SIDE}");
    Ok(())
}

fn grid(corner: Vec2, spacing: f32, [columns, rows]: [usize; 2]) -> impl Iterator<Item = Vec2> + Clone {
    (0..columns * rows).map(move |at| corner + Vec2::new((at % columns) as f32, (at / columns) as f32) * spacing)
}
