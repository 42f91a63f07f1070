//! Lays out the geometry that a host has asked for.

use std::collections::HashMap;

use crate::{
    crowd::CharacterId,
    renderer::{api::ExportedPart, gpu_scene::GpuScene, records::Export},
};

const WORDS_IN_VERTEX: u64 = ExportedPart::VERTEX_STRIDE / 4;

#[derive(Default)]
pub(crate) struct Exports {
    pub records: Vec<Export>,
    /// Their addresses are offsets until they are [placed](Self::place).
    pub parts: Vec<ExportedPart>,
    pub bytes: u64,
}

impl Exports {
    /// A character that is still streaming in has none.
    pub fn of(wanted: &[(CharacterId, usize)], scene: &GpuScene) -> Self {
        let mut exports = Self::default();
        let mut reserve = |words: u64| {
            let bytes = 4 * words.next_multiple_of(WORDS_IN_VERTEX);
            exports.bytes += bytes;
            exports.bytes - bytes
        };
        for (character, level, look) in
            wanted.iter().filter_map(|&(id, level)| Some((id, level, scene.look_of(id.index())?)))
        {
            let mut written = HashMap::new();
            for (worn, part, mesh) in look.parts() {
                let geometry = &look.mesh_set.meshes[mesh].geometry;
                let levels = &geometry.surfaces[worn.part.0.surface].levels;
                let level = level.min(levels.len() - 1);
                let (slot, vertex_count, is_first) =
                    (levels[level], geometry.vertex_count_at(level), !written.contains_key(&mesh));
                let vertices =
                    *written.entry(mesh).or_insert_with(|| reserve(u64::from(vertex_count) * WORDS_IN_VERTEX));
                let (indices, triangle_count) = (reserve(slot.index_count.into()), slot.index_count / 3);
                let transform = (character.index() * size_of::<[[f32; 4]; 3]>()) as u64;
                exports.parts.push(ExportedPart {
                    character,
                    part,
                    vertices,
                    vertex_count,
                    indices,
                    triangle_count,
                    transform,
                });
                exports.records.push(Export {
                    character: character.index() as u32,
                    mesh: mesh as u32,
                    level: level as u32,
                    hidden_zones: worn.hidden_zones.into(),
                    first_index: slot.first_index,
                    index_count: slot.index_count,
                    vertex_offset: slot.vertex_offset,
                    vertex_count: if is_first { vertex_count } else { 0 },
                    // A buffer too large for these to fit is refused when it is made.
                    first_position: (vertices / 4) as u32,
                    first_corner: (indices / 4) as u32,
                });
            }
        }
        exports.records.sort_by_key(|record| record.character);
        exports
    }

    pub fn place(&mut self, buffer: [u32; 2], transforms: [u32; 2]) {
        let [buffer, transforms] = [buffer, transforms].map(|[low, high]| u64::from(high) << 32 | u64::from(low));
        for part in &mut self.parts {
            (part.vertices, part.indices, part.transform) =
                (buffer + part.vertices, buffer + part.indices, transforms + part.transform);
        }
    }
}
