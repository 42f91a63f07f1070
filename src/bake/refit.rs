//! Moves each level's vertices so that its surface is as large as the full one.
//!
//! A level's corners are on the full surface, so its triangles cut across every curve. That is always inward, and errors
//! under a pixel would add up to a thinner crowd.

use glam::Vec3;

use super::{
    correspondence::{Graph, nearest_weights},
    geometry::Geometry,
};
use crate::{asset::MeshData, parallel};

pub(super) fn refit(mesh: &MeshData, geometry: &mut Geometry, threads: usize) {
    if geometry.levels.len() == 1 {
        return;
    }
    let graph = Graph::new(mesh, geometry);
    let mut areas = vec![0.0f32; geometry.skin_vertices.len()];
    for triangle in graph.triangles(0) {
        let [a, b, c] = triangle.map(|corner| graph.position(corner));
        triangle.into_iter().for_each(|corner| areas[corner] += (b - a).cross(c - a).length());
    }
    let fit = |&level: &usize| {
        let (pairs, stride) = graph.pairs(level);
        // For each corner: the gaps around it, weighted by their areas, and those weights.
        let mut sums: Vec<_> = areas.iter().map(|&area| Vec3::ZERO.extend(area)).collect();
        for &pair in &pairs {
            let points @ [point, a, b, c] = pair.map(|vertex| graph.position(vertex));
            let weights = nearest_weights(points);
            let gap = (point - (a * weights.x + b * weights.y + c * weights.z)).extend(1.0);
            for (&corner, weight) in pair[1..].iter().zip(weights.to_array()) {
                sums[corner] += gap * (weight * areas[pair[0]] * stride as f32);
            }
        }
        let moved = |index: usize| {
            let sum = sums[graph.first_twins[index]];
            let offset = Some(sum.truncate() / sum.w).filter(|offset| offset.is_finite());
            // Culling relies on each joint's box.
            let boxes = geometry.skin_vertices[index].influences.map(|one| mesh.joints[(one >> 16) as usize].bounds);
            let place = graph.position(index) + offset.unwrap_or_default();
            boxes.iter().fold(place, |place, bounds| place.max(bounds.min).min(bounds.max))
        };
        let positions: Vec<_> = (0..geometry.levels[level].vertex_count as usize).map(moved).collect();
        (positions, pairs.into_iter().map(|pair| pair.map(|vertex| vertex as u32)).collect())
    };
    let fitted = parallel::map(threads, &Vec::from_iter(1..geometry.levels.len()), fit);
    for (level, fitted) in geometry.levels[1..].iter_mut().zip(fitted) {
        (level.positions, level.pairs) = fitted;
    }
}
