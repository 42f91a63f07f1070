//! A mesh's vertices and levels in the heap.

use std::{ops::Range, sync::OnceLock};

use glam::Vec3;

use crate::{
    asset::MeshData,
    bake::{Geometry, MorphDeltas, Surface, clusters},
    gpu::{AssetHeap, Block, GRANULE},
    renderer::records::{self, NOWHERE},
};

const WORDS_IN_GRANULE: u32 = (GRANULE / size_of::<u32>()) as u32;

pub(crate) struct StoredGeometry {
    /// Rises with each geometry stored.
    pub number: u64,
    pub pointer: u32,
    pub vertices: u32,
    pub vertex_count: u32,
    pub surfaces: Vec<StoredSurface>,
    /// Of each level at rest, in the mesh's units.
    pub errors: Vec<f32>,
    /// As in [`Geometry`].
    pub skinned_of_source: Vec<u32>,
    sources: Vec<u32>,
    record: records::Geometry,
    blocks: Vec<Block>,
    morph_blocks: OnceLock<Vec<Block>>,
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

fn store_clusters(heap: &mut AssetHeap, blocks: &mut Vec<Block>, indices: &[u32], geometry: &Geometry) -> u32 {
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

impl StoredGeometry {
    /// `clusters` says whether the compute rasteriser takes triangles so, if there is one.
    pub(super) fn store(heap: &mut AssetHeap, geometry: &Geometry, clusters: Option<bool>, number: u64) -> Self {
        let mut blocks = Vec::new();
        let level = |index: usize| index.min(geometry.levels.len() - 1);
        let vertices: Vec<_> =
            (0..geometry.levels.len()).map(|level| heap.store_in(&mut blocks, &geometry.vertices_at(level))).collect();
        let record = records::Geometry {
            influence_starts: heap.store_in(&mut blocks, &geometry.more_influences.starts),
            influences: heap.store_in(&mut blocks, &geometry.more_influences.items),
            vertices: std::array::from_fn(|index| vertices[level(index)]),
            vertex_counts: std::array::from_fn(|index| geometry.levels[level(index)].vertex_count),
            ..Default::default()
        };
        // A heap too large for this to fit is refused when its buffer is made.
        let first_index = heap.store_in(&mut blocks, &geometry.indices).wrapping_mul(WORDS_IN_GRANULE);
        let vertex_offset = heap.store_in(&mut blocks, &geometry.draw_vertices);
        let mut slot = |range: &Range<u32>, [triangle_size, longest_edge]: [f32; 2], clusters: Option<bool>| {
            let indices = geometry.indices_in(range);
            let triangles = match clusters {
                Some(true) => store_clusters(heap, &mut blocks, indices, geometry),
                Some(false) => heap.store_in(&mut blocks, &geometry.packed_triangles(indices).unwrap_or_default()),
                None => NOWHERE,
            };
            let (index_count, first_index) = (indices.len() as u32, range.start.wrapping_add(first_index));
            records::Slot {
                index_count,
                first_index,
                vertex_offset,
                triangles,
                triangle_size,
                longest_edge,
                ..Default::default()
            }
        };
        let surface = |surface: &Surface| {
            let Surface { center, center_joint, inner_radius, ref triangle_sizes, .. } = *surface;
            let ranges =
                surface.finest_in_cache_order.iter().chain(&surface.levels[..1]).take(1).chain(&surface.levels[1..]);
            let levels = ranges.zip(triangle_sizes).map(|(range, &sizes)| slot(range, sizes, clusters)).collect();
            // Blended parts are left to the hardware.
            let finest_blended = slot(&surface.levels[0], triangle_sizes[0], None);
            StoredSurface { levels, finest_blended, center, center_joint, inner_radius }
        };
        let surfaces = geometry.surfaces.iter().map(surface).collect();
        Self {
            number,
            pointer: heap.store_in(&mut blocks, &[record]),
            vertices: vertices[0],
            vertex_count: record.vertex_counts[0],
            surfaces,
            errors: geometry.levels.iter().map(|level| level.error).collect(),
            skinned_of_source: geometry.skinned_of_source.clone(),
            sources: geometry.sources.clone(),
            record,
            blocks,
            morph_blocks: OnceLock::new(),
        }
    }

    pub fn vertex_count_at(&self, level: usize) -> u32 {
        self.record.vertex_counts[level]
    }

    pub(super) fn has_morphs(&self) -> bool {
        self.morph_blocks.get().is_some()
    }

    /// Until then, its morphs move nothing.
    pub(super) fn store_morphs(&self, heap: &mut AssetHeap, mesh: &MeshData) {
        self.morph_blocks.get_or_init(|| {
            let (morphs, mut blocks) = (MorphDeltas::new(mesh, &self.sources), Vec::new());
            let record = records::Geometry {
                morph_runs: heap.store_in(&mut blocks, &morphs.runs),
                morph_deltas: heap.store_in(&mut blocks, &morphs.deltas),
                morph_mask_count: morphs.mask_count,
                morph_steps: morphs.steps,
                ..self.record
            };
            heap.rewrite(self.pointer, &[record]);
            blocks
        });
    }

    pub(super) fn free(self, heap: &mut AssetHeap) {
        self.morph_blocks.get().into_iter().chain([&self.blocks]).for_each(|blocks| heap.free_all(blocks));
    }
}
