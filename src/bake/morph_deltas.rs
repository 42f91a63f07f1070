//! A mesh's morphs as the skin pass reads them.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::fixed_point::{pack_triple, step_for};
use crate::asset::{MeshData, MorphOffset};

pub(crate) const MORPHS_IN_MASK: u32 = u32::BITS;
const MOST_DIRECTION_STEPS: f32 = 511.0;

/// What one morph does to one vertex: 21 bits an axis for the position, and 10 for each direction.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MorphDelta {
    pub position: [u32; 2],
    pub normal: u32,
    pub tangent: u32,
}

pub(crate) struct MorphDeltas {
    pub deltas: Vec<MorphDelta>,
    /// For each mask of morphs, and each skin vertex: those that move it, and the first of their deltas.
    pub runs: Vec<[u32; 2]>,
    pub mask_count: u32,
    /// Of the position, the normal and the tangent.
    pub steps: [f32; 3],
}

impl MorphDeltas {
    /// `sources` has the mesh's vertex for each skin vertex.
    pub fn new(mesh: &MeshData, sources: &[u32]) -> Self {
        let offsets = &mesh.morph_offsets;
        let direction_step = |field: fn(&MorphOffset) -> Vec3| {
            offsets.items.iter().map(|one| field(one).abs().max_element()).fold(1e-30, f32::max) / MOST_DIRECTION_STEPS
        };
        let position_step = step_for(offsets.items.iter().map(|one| one.position));
        let steps = [position_step, direction_step(|one| one.normal), direction_step(|one| one.tangent)];
        let mask_count = offsets.items.iter().map(|one| one.morph / MORPHS_IN_MASK + 1).max().unwrap_or(0);
        let (mut deltas, mut runs) = (Vec::new(), vec![[0; 2]; mask_count as usize * sources.len()]);
        for (vertex, &source) in sources.iter().enumerate() {
            for &MorphOffset { morph, position, normal, tangent } in offsets.of(source as usize) {
                let [moving, first] = &mut runs[(morph / MORPHS_IN_MASK) as usize * sources.len() + vertex];
                if *moving == 0 {
                    *first = deltas.len() as u32;
                }
                *moving |= 1 << (morph % MORPHS_IN_MASK);
                deltas.push(MorphDelta {
                    position: pack_triple(position, steps[0]),
                    normal: pack_direction(normal / steps[1]),
                    tangent: pack_direction(tangent / steps[2]),
                });
            }
        }
        Self { deltas, runs, mask_count, steps }
    }
}

fn pack_direction(steps: Vec3) -> u32 {
    let [x, y, z] = steps.round().to_array().map(|axis| (axis as i32).cast_unsigned() & 0x3ff);
    x << 22 | y << 12 | z << 2
}
