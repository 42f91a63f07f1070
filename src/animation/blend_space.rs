//! Clips at points of a line or a plane, and the shares that they have in between.

use glam::Vec2;

use crate::{
    Result,
    asset::{Clip, Shared},
    error::ensure,
};

const MAX_CLIPS: usize = 256;
const MAX_COORDINATE: f32 = 1e6;
/// Points this close to a line, as a share of its length, are on it but for rounding.
const THINNEST: f32 = 1e-4;

/// Clips to blend by one or two numbers, such as a speed and a direction. See [`Playback::in_space`](super::Playback::in_space).
///
/// It is a cheap handle: a clone shares the data.
#[derive(Clone, Debug)]
pub struct BlendSpace(Shared<BlendSpaceData>);

struct BlendSpaceData {
    samples: Vec<(Vec2, Clip)>,
    triangles: Vec<[usize; 3]>,
    /// The sides of the outline. If all the points are in line, they are its pieces.
    edges: Vec<[usize; 2]>,
}

impl BlendSpace {
    /// From 1 to 256 clips, each at a point of its own. For one dimension, put them in a line. Two need the feature
    /// `blend-2d`.
    pub fn new(samples: &[(Vec2, &Clip)]) -> Result<Self> {
        let count = samples.len();
        ensure!((1..=MAX_CLIPS).contains(&count), "blend space", "it has {count} clips; 1 to {MAX_CLIPS} are allowed");
        for (index, (point, _)) in samples.iter().enumerate() {
            ensure!(point.length() <= MAX_COORDINATE, "blend space", "{point} is not finite, or is beyond a million");
            ensure!(
                samples[..index].iter().all(|(other, _)| other != point),
                "blend space",
                "two clips are at {point}"
            );
        }
        let points: Vec<_> = samples.iter().map(|(point, _)| *point).collect();
        let (triangles, outline) =
            in_line(&points).map_or_else(|| triangulated(&points), |order| Ok((Vec::new(), order)))?;
        Ok(Self(Shared::new(BlendSpaceData {
            samples: samples.iter().map(|&(point, clip)| (point, clip.clone())).collect(),
            triangles,
            edges: outline.windows(2).map(|ends| [ends[0], ends[1]]).collect(),
        })))
    }

    /// Three clips with their shares. A point outside takes those of the nearest point of the outline.
    pub(super) fn shares_at(&self, point: Vec2) -> [(&Clip, f32); 3] {
        let BlendSpaceData { samples, triangles, edges } = &*self.0;
        let inside = |&corners: &[usize; 3]| {
            let [a, b, c] = corners.map(|corner| samples[corner].0 - point);
            let areas = [b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)];
            let shares = areas.map(|area| area / areas.iter().sum::<f32>());
            shares.iter().all(|share| (0.0..=1.0).contains(share)).then_some((corners, shares))
        };
        let on_edge = |&[from, to]: &[usize; 2]| {
            let (way, off) = (samples[to].0 - samples[from].0, point - samples[from].0);
            let share = (off.dot(way) / way.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
            (off.distance_squared(way * share), ([from, to, to], [1.0 - share, share, 0.0]))
        };
        let nearest = || edges.iter().map(on_edge).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, found)| found);
        let (corners, shares) = triangles.iter().find_map(inside).or_else(nearest).unwrap_or_default();
        [0, 1, 2].map(|corner| (&samples[corners[corner]].1, shares[corner]))
    }
}

/// Their order along it, with the last twice so that a lone point has an edge.
fn in_line(points: &[Vec2]) -> Option<Vec<usize>> {
    let ways = || points.iter().map(|point| point - points[0]);
    let along = ways().max_by(|a, b| a.length().total_cmp(&b.length()))?;
    let mut order = Vec::from_iter(0..points.len());
    order.sort_by(|&a, &b| points[a].dot(along).total_cmp(&points[b].dot(along)));
    order.push(*order.last()?);
    ways().all(|way| way.perp_dot(along).abs() <= THINNEST * along.length_squared()).then_some(order)
}

#[cfg(not(feature = "blend-2d"))]
fn triangulated(_: &[Vec2]) -> Result<(Vec<[usize; 3]>, Vec<usize>)> {
    Err(crate::Error::Unsupported("a blend space whose clips are not in a line needs the feature `blend-2d`".into()))
}

/// The triangles, and a way round their outline.
#[cfg(feature = "blend-2d")]
fn triangulated(points: &[Vec2]) -> Result<(Vec<[usize; 3]>, Vec<usize>)> {
    let points: Vec<_> =
        points.iter().map(|point| delaunator::Point { x: point.x.into(), y: point.y.into() }).collect();
    let delaunator::Triangulation { triangles, mut hull, .. } = delaunator::triangulate(&points);
    hull.extend(hull.first().copied());
    Ok((triangles.as_chunks().0.to_vec(), hull))
}
