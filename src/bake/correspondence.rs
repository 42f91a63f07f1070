//! Pairs each vertex that a level leaves out with the triangle that stands for it.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
};

use glam::Vec3;

use super::{SkinVertex, geometry::Geometry, normals::position_key};
use crate::asset::MeshData;

/// In a denser mesh, a vertex that is passed over has a neighbour that is much the same.
const MOST_EXAMINED: usize = 4096;

/// The weights of the last three points that give the place on their triangle nearest to the first.
pub(super) fn nearest_weights([point, a, b, c]: [Vec3; 4]) -> Vec3 {
    let normal = (b - a).cross(c - a);
    let areas = Vec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).cross(point - from).dot(normal)));
    if areas.min_element() > 0.0 {
        return areas / areas.element_sum();
    }
    let corners = [a, b, c];
    let on_edge = |first: usize| {
        let (from, to) = (corners[first], corners[(first + 1) % 3]);
        let along = ((point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        (point.distance_squared(from.lerp(to, along)), Vec3::AXES[first].lerp(Vec3::AXES[(first + 1) % 3], along))
    };
    [1, 2].map(on_edge).into_iter().fold(on_edge(0), |best, other| if other.0 < best.0 { other } else { best }).1
}

/// From the first point to the triangle of the others.
pub(super) fn distance(points @ [point, a, b, c]: [Vec3; 4]) -> f32 {
    let weights = nearest_weights(points);
    point.distance(a * weights.x + b * weights.y + c * weights.z)
}

/// The full mesh's edges, with the vertices that always move together taken as one.
pub(super) struct Graph<'a> {
    geometry: &'a Geometry,
    /// For each skin vertex, the first that moves as it does.
    pub first_twins: Vec<usize>,
    neighbours: Vec<Vec<usize>>,
}

impl<'a> Graph<'a> {
    pub fn new(mesh: &MeshData, geometry: &'a Geometry) -> Self {
        let mut twins = HashMap::new();
        let first_twin = |(index, vertex): (usize, &SkinVertex)| {
            let morphed: Vec3 = geometry.morph_offsets(mesh, index).iter().map(|offset| offset.position).sum();
            let key = (position_key(vertex.position.into()), position_key(morphed), vertex.influences);
            *twins.entry(key).or_insert(index)
        };
        let first_twins: Vec<_> = geometry.skin_vertices.iter().enumerate().map(first_twin).collect();
        let mut graph = Self { geometry, neighbours: vec![Vec::new(); first_twins.len()], first_twins };
        for [a, b, c] in graph.triangles(0) {
            for (vertex, others) in [(a, [b, c]), (b, [c, a]), (c, [a, b])] {
                graph.neighbours[vertex].extend(others);
            }
        }
        for neighbours in &mut graph.neighbours {
            neighbours.sort_unstable();
            neighbours.dedup();
        }
        graph
    }

    pub fn position(&self, vertex: usize) -> Vec3 {
        self.geometry.skin_vertices[vertex].position.into()
    }

    pub fn triangles(&self, level: usize) -> Vec<[usize; 3]> {
        let Geometry { surfaces, indices, draw_vertices, .. } = self.geometry;
        let ranges = surfaces.iter().map(|surface| &surface.levels[level]);
        let triangles = ranges.flat_map(|range| indices[range.start as usize..range.end as usize].as_chunks().0);
        triangles
            .map(|one| one.map(|index| self.first_twins[draw_vertices[index as usize].skin_vertex as usize]))
            .collect()
    }

    /// Vertices that a level leaves out, each with the corners of the triangle that took its place. Each stands for
    /// the returned number of them.
    pub fn pairs(&self, level: usize) -> (Vec<[usize; 4]>, usize) {
        let mut around: Vec<Vec<[usize; 3]>> = vec![Vec::new(); self.neighbours.len()];
        for triangle in self.triangles(level) {
            triangle.into_iter().for_each(|corner| around[corner].push(triangle));
        }
        let nearest = self.nearest_along_edges(|vertex| !around[vertex].is_empty());
        let left_out: Vec<_> = (0..nearest.len())
            .filter_map(|vertex| Some((vertex, nearest[vertex].filter(|&kept| kept != vertex)?)))
            .collect();
        let stride = left_out.len().div_ceil(MOST_EXAMINED).max(1);
        let pairs = left_out.into_iter().step_by(stride).map(move |(vertex, kept)| {
            let measured =
                |&[a, b, c]: &[usize; 3]| (distance([vertex, a, b, c].map(|at| self.position(at))), [a, b, c]);
            let nearer =
                |best: (f32, [usize; 3]), other: (f32, [usize; 3])| if other.0 < best.0 { other } else { best };
            // Fans of thin triangles make some vertices the corner of hundreds.
            let best_around = |best, corner: usize| around[corner].iter().take(32).map(measured).fold(best, nearer);
            let mut best = best_around((f32::INFINITY, [kept; 3]), kept);
            for _ in 0..4 {
                let before = best;
                best = before.1.into_iter().fold(before, best_around);
                if best.1 == before.1 {
                    break;
                }
            }
            [vertex, best.1[0], best.1[1], best.1[2]]
        });
        (pairs.collect(), stride)
    }

    /// The nearest kept vertex through space might be on another limb. An island that is gone whole has none.
    fn nearest_along_edges(&self, is_kept: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        let mut nearest = vec![None; self.neighbours.len()];
        // The bits of a distance sort as it does.
        let mut front: BinaryHeap<_> =
            (0..nearest.len()).filter(|&vertex| is_kept(vertex)).map(|vertex| Reverse((0, vertex, vertex))).collect();
        let mut reached: Vec<u32> =
            (0..nearest.len()).map(|vertex| if is_kept(vertex) { 0 } else { u32::MAX }).collect();
        while let Some(Reverse((way, vertex, kept))) = front.pop() {
            if nearest[vertex].is_some() {
                continue;
            }
            nearest[vertex] = Some(kept);
            for &next in &self.neighbours[vertex] {
                let further = (f32::from_bits(way) + self.position(vertex).distance(self.position(next))).to_bits();
                if further < reached[next] {
                    reached[next] = further;
                    front.push(Reverse((further, next, kept)));
                }
            }
        }
        nearest
    }
}
