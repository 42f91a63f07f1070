//! A mesh's vertices and levels in the heap.

use glam::Vec3;

use crate::{
    bake::{Geometry, Ready, clusters},
    gpu::{Block, GRANULE, Heap},
    renderer::records,
};

const WORDS_IN_GRANULE: u32 = (GRANULE / size_of::<u32>()) as u32;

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
    /// The finest in the file's order, which decides how a blended surface overlaps itself.
    pub finest_blended: records::Slot,
    pub center: Vec3,
    pub center_joint: u32,
    pub inner_radius: f32,
}

/// Lets a vertex go straight to the deltas of the morphs that have a weight.
fn morph_runs(geometry: &Geometry, mask_count: u32) -> Vec<[u32; 2]> {
    let (deltas, vertex_count) = (&geometry.morph_deltas, geometry.skin_vertices.len());
    let mut runs = vec![[0; 2]; mask_count as usize * vertex_count];
    for (vertex, ends) in deltas.starts.windows(2).enumerate() {
        for index in (ends[0]..ends[1]).rev() {
            let morph = deltas.items[index as usize].morph;
            let [moving, first] = &mut runs[(morph / records::MORPHS_IN_MASK) as usize * vertex_count + vertex];
            (*moving, *first) = (*moving | 1 << (morph % records::MORPHS_IN_MASK), index);
        }
    }
    runs
}

fn store_clusters(heap: &mut Heap, blocks: &mut Vec<Block>, indices: &[u32], geometry: &Geometry) -> u32 {
    let (mut vertices, mut all) = (Vec::<u32>::new(), Vec::new());
    for cluster in clusters(indices, &geometry.draw_vertices) {
        let (first_vertex, vertex_count) = (vertices.len() as u32, cluster.vertices.len() as u32);
        all.push(records::Cluster { first_vertex, vertex_count, unused: [0; 6], triangles: cluster.triangles });
        vertices.extend(cluster.vertices);
    }
    let start = heap.store_in(blocks, &vertices).wrapping_mul(WORDS_IN_GRANULE);
    all.iter_mut().for_each(|cluster| cluster.first_vertex = cluster.first_vertex.wrapping_add(start));
    heap.store_in(blocks, &all)
}

pub(super) fn store_geometry(heap: &mut Heap, geometry: Ready<Geometry>, serial: u64, number: u64) -> StoredGeometry {
    let mut blocks = Vec::new();
    let level = |index: usize| index.min(geometry.levels.len() - 1);
    let vertices: Vec<_> =
        (0..geometry.levels.len()).map(|level| heap.store_in(&mut blocks, &geometry.vertices_at(level))).collect();
    let last_morph = geometry.morph_deltas.items.iter().map(|delta| delta.morph).max();
    let morph_mask_count = last_morph.map_or(0, |last| last / records::MORPHS_IN_MASK + 1);
    let record = records::Geometry {
        influence_starts: heap.store_in(&mut blocks, &geometry.more_influences.starts),
        influences: heap.store_in(&mut blocks, &geometry.more_influences.items),
        morph_runs: heap.store_in(&mut blocks, &morph_runs(&geometry, morph_mask_count)),
        morph_deltas: heap.store_in(&mut blocks, &geometry.morph_deltas.items),
        morph_mask_count,
        unused: [0; 3],
        vertices: std::array::from_fn(|index| vertices[level(index)]),
        vertex_counts: std::array::from_fn(|index| geometry.levels[level(index)].vertex_count),
    };
    // A heap too large for this to fit is refused when its buffer is made.
    let first_index = heap.store_in(&mut blocks, &geometry.indices).wrapping_mul(WORDS_IN_GRANULE);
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
            clusters: store_clusters(heap, &mut blocks, indices, &geometry),
            triangle_size,
            longest_edge,
            ..Default::default()
        }
    };
    let surface = |surface: &crate::bake::Surface| {
        let mut levels: Vec<_> = surface.levels.iter().map(&mut slot).collect();
        let finest_blended = levels[0];
        levels[0] = surface.finest_in_cache_order.as_ref().map_or(finest_blended, &mut slot);
        let crate::bake::Surface { center, center_joint, inner_radius, .. } = *surface;
        StoredSurface { levels, finest_blended, center, center_joint, inner_radius }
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
