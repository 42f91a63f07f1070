//! A mesh's vertices and levels in the heap.

use glam::Vec3;

use crate::{
    bake::{Geometry, Ready},
    gpu::{Block, GRANULE, Heap},
    renderer::records,
};

pub(crate) struct StoredGeometry {
    /// Rises with each geometry stored.
    pub number: u64,
    pub pointer: u32,
    pub vertices: u32,
    pub vertex_count: u32,
    pub surfaces: Vec<StoredSurface>,
    /// That of the mesh, which decides the order of draws.
    pub serial: u64,
    pub source: Ready<Geometry>,
    pub(super) blocks: Vec<Block>,
}

pub(crate) struct StoredSurface {
    /// How to draw each level, but for the stream.
    pub levels: Vec<records::Slot>,
    pub center: Vec3,
    pub center_joint: u32,
    pub inner_radius: f32,
}

pub(super) fn store_geometry(heap: &mut Heap, geometry: Ready<Geometry>, serial: u64, number: u64) -> StoredGeometry {
    let mut blocks = Vec::new();
    let level = |index: usize| index.min(geometry.levels.len() - 1);
    let vertices: Vec<_> =
        (0..geometry.levels.len()).map(|level| heap.store_in(&mut blocks, &geometry.vertices_at(level))).collect();
    let record = records::Geometry {
        influence_starts: heap.store_in(&mut blocks, &geometry.more_influences.starts),
        influences: heap.store_in(&mut blocks, &geometry.more_influences.items),
        morph_starts: heap.store_in(&mut blocks, &geometry.morph_deltas.starts),
        morph_deltas: heap.store_in(&mut blocks, &geometry.morph_deltas.items),
        unused: [0; 4],
        vertices: std::array::from_fn(|index| vertices[level(index)]),
        vertex_counts: std::array::from_fn(|index| geometry.levels[level(index)].vertex_count),
    };
    // A heap too large for this to fit is refused when its buffer is made.
    let first_index = heap.store_in(&mut blocks, &geometry.indices).wrapping_mul((GRANULE / size_of::<u32>()) as u32);
    let vertex_offset = heap.store_in(&mut blocks, &geometry.draw_vertices);
    let mut slot = |range: &std::ops::Range<u32>| {
        let indices = &geometry.indices[range.start as usize..range.end as usize];

        let packed = geometry.packed_triangles(indices).unwrap_or_default();
        let [triangle_size, longest_edge] = geometry.triangle_sizes(indices);
        records::Slot {
            index_count: indices.len() as u32,
            first_index: range.start.wrapping_add(first_index),
            vertex_offset,
            triangles: heap.store_in(&mut blocks, &packed),
            triangle_size,
            longest_edge,
            ..Default::default()
        }
    };
    let surface = |surface: &crate::bake::Surface| StoredSurface {
        levels: surface.levels.iter().map(&mut slot).collect(),
        center: surface.center,
        center_joint: surface.center_joint,
        inner_radius: surface.inner_radius,
    };
    let surfaces = geometry.surfaces.iter().map(surface).collect();
    StoredGeometry {
        number,
        pointer: heap.store_in(&mut blocks, &[record]),
        vertices: vertices[0],
        vertex_count: record.vertex_counts[0],
        surfaces,
        serial,
        source: geometry,
        blocks,
    }
}
