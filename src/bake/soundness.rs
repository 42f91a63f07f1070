//! Checks geometry that was read from a file. The device follows its indices with no check of its own.

use std::ops::Range;

use glam::Vec3;

use super::{
    Geometry, MAX_LEVELS,
    geometry::{Level, Surface, pack_influences},
};
use crate::asset::MeshData;

impl Geometry {
    pub(super) fn is_sound(&self, mesh: &MeshData) -> bool {
        let count = self.skin_vertices.len();
        let is_below = |numbers: &[u32], end: usize| numbers.iter().all(|&number| (number as usize) < end);
        (1..=MAX_LEVELS).contains(&self.levels.len())
            && self.levels[0].vertex_count as usize == count
            && self.levels.is_sorted_by(|finer, coarser| finer.vertex_count >= coarser.vertex_count)
            && self.sources.len() == count
            && is_below(&self.sources, mesh.positions.len())
            && self.skinned_of_source.len() == mesh.positions.len()
            && is_below(&self.skinned_of_source, count)
            && self.more_influences.is_whole(count)
            && (0..count).all(|vertex| self.moves_as_its_source(mesh, vertex))
            && self
                .levels
                .iter()
                .all(|level| is_below(level.pairs.as_flattened(), count) && self.stays_in_bounds(mesh, level))
            && self.surfaces.len() == mesh.surfaces.len()
            && self.surfaces.iter().zip(&mesh.surfaces).all(|(surface, own)| self.can_draw(mesh, surface, own.len()))
    }

    fn moves_as_its_source(&self, mesh: &MeshData, vertex: usize) -> bool {
        let (own, source) = (self.skin_vertices[vertex], self.sources[vertex] as usize);
        let (first, more) = pack_influences(mesh, source);
        Vec3::from(own.position) == mesh.positions[source]
            && own.influences == first
            && self.more_influences.of(vertex) == more
    }

    fn stays_in_bounds(&self, mesh: &MeshData, level: &Level) -> bool {
        level.error >= 0.0
            && level.positions.iter().zip(&self.skin_vertices).all(|(place, vertex)| {
                let boxes = vertex.influences.map(|one| mesh.joints[(one >> 16) as usize].bounds);
                boxes.iter().all(|bounds| place.cmpge(bounds.min).all() && place.cmple(bounds.max).all())
            })
    }

    fn can_draw(&self, mesh: &MeshData, surface: &Surface, corners: usize) -> bool {
        let is_usable = |(range, level): (&Range<u32>, &Level)| {
            let is_skinned = |&index: &u32| {
                self.draw_vertices.get(index as usize).is_some_and(|one| one.skin_vertex < level.vertex_count)
            };
            self.indices.get(range.start as usize..range.end as usize).is_some_and(|indices| {
                (3..=corners).contains(&indices.len()) && indices.len() % 3 == 0 && indices.iter().all(is_skinned)
            })
        };
        let finest = surface.finest_in_cache_order.iter().zip(&self.levels);
        [surface.levels.len(), surface.triangle_sizes.len()] == [self.levels.len(); 2]
            && surface.levels.iter().zip(&self.levels).chain(finest).all(is_usable)
            // A frame's lists are sized for the finest level.
            && surface.levels[..1].iter().chain(&surface.finest_in_cache_order).all(|range| range.len() == corners)
            && (surface.center_joint as usize) < mesh.joints.len()
            && surface.center.is_finite()
            && surface.inner_radius.is_finite()
    }
}
