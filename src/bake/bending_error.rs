//! How much further each level strays from the full mesh when that bends or morphs than it does at rest.
//!
//! A straight limb loses the rings at its elbow at no cost, and then cannot bend. So each vertex that a level leaves
//! out is paired with the triangle that stands for it, and the pairs that bending parts the most are kept as probes.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap, HashMap},
};

use glam::{Affine3A, Quat, Vec3};

use super::{Geometry, MAX_LEVELS, SkinVertex, normals::position_key};
use crate::{
    animation::Pose,
    asset::{Skeleton, Skin},
};

/// In a denser mesh, a vertex that is passed over has a neighbour that bends alike.
const MOST_EXAMINED: usize = 4096;
const PROBES_PER_JOINT: usize = 3;
/// Probes are chosen where turning every bone by this angle does the most.
const TRIAL_BEND: f32 = 0.6;

/// A distance in model units for each level.
pub(crate) type ByLevel = [f32; MAX_LEVELS];

#[derive(Default)]
pub(crate) struct Probes {
    probes: Vec<Probe>,
    /// For each morph, at a weight of 1.
    pub morph_errors: Vec<ByLevel>,
}

#[derive(Clone, Copy)]
struct Probe {
    level: usize,
    /// The vertex that was left out, then the corners of the triangle.
    vertices: [SkinVertex; 4],
    /// Between them before skinning, in model units.
    distance: f32,
}

impl Probes {
    pub fn build(skin: &Skin, geometry: &Geometry) -> Self {
        if geometry.levels.len() == 1 || skin.joints.len() == 1 && geometry.morph_deltas.items.is_empty() {
            return Self::default();
        }
        let (graph, scale) = (Graph::new(geometry), skin.rest_scale());
        let posed_in = |pose: &Vec<Affine3A>| {
            let palette = skin.palette(pose);
            geometry.skin_vertices.iter().map(|vertex| vertex.skinned(&palette)).collect::<Vec<_>>()
        };
        let trials: Vec<_> = bent_poses(&skin.skeleton, TRIAL_BEND).iter().map(posed_in).collect();
        let mut morph_errors = vec![[0.0f32; MAX_LEVELS]; skin.mesh.0.morphs.len()];
        let mut worst: BTreeMap<(usize, u32), Vec<(f32, Probe)>> = BTreeMap::new();
        for (level, pair) in
            (1..geometry.levels.len()).flat_map(|level| graph.pairs(level).map(move |pair| (level, pair)))
        {
            let vertices = pair.map(|vertex| geometry.skin_vertices[vertex]);
            let rest = vertices.map(|vertex| Vec3::from(vertex.position));
            let probe = Probe { level, vertices, distance: distance(rest) * scale };
            for (morph, morphed) in morphed(geometry, pair, rest) {
                let error = &mut morph_errors[morph as usize][level];
                *error = error.max(distance(morphed) * scale - probe.distance);
            }
            if vertices.iter().any(|vertex| vertex.influences != vertices[0].influences) {
                let bent = trials.iter().map(|posed| distance(pair.map(|vertex| posed[vertex])));
                let kept = worst.entry((level, vertices[0].influences[0] >> 16)).or_default();
                let gain = bent.fold(0.0, f32::max) - probe.distance;
                kept.insert(kept.partition_point(|(other, _)| *other >= gain), (gain, probe));
                kept.truncate(PROBES_PER_JOINT);
            }
        }
        Self { probes: worst.into_values().flatten().map(|(_, probe)| probe).collect(), morph_errors }
    }

    /// The most that any of these poses adds.
    pub fn bending<'a>(&self, skin: &Skin, poses: impl Iterator<Item = &'a [Affine3A]>) -> ByLevel {
        let mut errors = [0.0f32; MAX_LEVELS];
        for palette in poses.filter(|_| !self.probes.is_empty()).map(|pose| skin.palette(pose)) {
            for probe in &self.probes {
                let gain = distance(probe.vertices.map(|vertex| vertex.skinned(&palette))) - probe.distance;
                errors[probe.level] = errors[probe.level].max(gain);
            }
        }
        errors
    }
}

/// With every bone turned each way about each of its axes.
pub(crate) fn bent_poses(skeleton: &Skeleton, angle: f32) -> Vec<Vec<Affine3A>> {
    let bent = |axis: Vec3| {
        let mut pose = Pose::rest(skeleton);
        pose.locals.iter_mut().for_each(|local| local.rotation *= Quat::from_axis_angle(axis, angle));
        pose.model_matrices()
    };
    Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(bent).collect()
}

/// The four places under each morph that moves any of them.
fn morphed(geometry: &Geometry, pair: [usize; 4], rest: [Vec3; 4]) -> BTreeMap<u32, [Vec3; 4]> {
    let mut places = BTreeMap::new();
    for (corner, vertex) in pair.into_iter().enumerate() {
        for delta in geometry.morph_deltas.of(vertex) {
            places.entry(delta.morph).or_insert(rest)[corner] += Vec3::from(delta.position);
        }
    }
    places
}

/// From the first point to the triangle of the others.
fn distance([point, a, b, c]: [Vec3; 4]) -> f32 {
    let (edges, normal) = ([(a, b), (b, c), (c, a)], (b - a).cross(c - a));
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
        return (point - a).dot(normal.normalize_or_zero()).abs();
    }
    let to_edge = |(from, to): (Vec3, Vec3)| {
        let along = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
        point.distance_squared(from.lerp(to, along.clamp(0.0, 1.0)))
    };
    edges.map(to_edge).into_iter().fold(f32::INFINITY, f32::min).sqrt()
}

/// The full mesh's edges, with the vertices that always move together taken as one.
struct Graph<'a> {
    geometry: &'a Geometry,
    /// For each skin vertex, the first that moves as it does.
    first_twins: Vec<usize>,
    neighbours: Vec<Vec<usize>>,
}

impl<'a> Graph<'a> {
    fn new(geometry: &'a Geometry) -> Self {
        let mut twins = HashMap::new();
        let first_twin = |(index, vertex): (usize, &SkinVertex)| {
            let morphed: Vec3 = geometry.morph_deltas.of(index).iter().map(|delta| Vec3::from(delta.position)).sum();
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

    fn position(&self, vertex: usize) -> Vec3 {
        self.geometry.skin_vertices[vertex].position.into()
    }

    fn triangles(&self, level: usize) -> Vec<[usize; 3]> {
        let Geometry { surfaces, indices, draw_vertices, .. } = self.geometry;
        let ranges = surfaces.iter().map(|surface| &surface.levels[level]);
        let triangles = ranges.flat_map(|range| indices[range.start as usize..range.end as usize].as_chunks().0);
        triangles
            .map(|one| one.map(|index| self.first_twins[draw_vertices[index as usize].skin_vertex as usize]))
            .collect()
    }

    /// Vertices that a level leaves out, each with the corners of the triangle that took its place.
    fn pairs(&self, level: usize) -> impl Iterator<Item = [usize; 4]> {
        let mut around: Vec<Vec<[usize; 3]>> = vec![Vec::new(); self.neighbours.len()];
        for triangle in self.triangles(level) {
            triangle.into_iter().for_each(|corner| around[corner].push(triangle));
        }
        let nearest = self.nearest_along_edges(|vertex| !around[vertex].is_empty());
        let left_out: Vec<_> = (0..nearest.len())
            .filter_map(|vertex| Some((vertex, nearest[vertex].filter(|&kept| kept != vertex)?)))
            .collect();
        let stride = left_out.len().div_ceil(MOST_EXAMINED).max(1);
        left_out.into_iter().step_by(stride).map(move |(vertex, kept)| {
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
        })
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
