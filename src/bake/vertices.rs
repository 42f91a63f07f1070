//! Vertices as the shaders read them.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3, Vec4};

use super::body_class::Class;
use crate::asset::Skin;

const CLASS_SHIFT: u32 = 22;

/// What the skin pass reads.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct SkinVertex {
    pub position: [f32; 3],
    pub frame: u32,
    /// The four heaviest: a joint in the high half and its weight in the low half.
    pub influences: [u32; 4],
}

impl SkinVertex {
    pub(super) fn fits(&self, skin: &Skin) -> bool {
        self.influences.iter().all(|influence| ((influence >> 16) as usize) < skin.joints.len())
    }

    /// By its four heaviest joints, and with no morph.
    pub(super) fn skinned(&self, palette: &[Affine3A]) -> Vec3 {
        let share = |influence: u32| {
            let place = palette[(influence >> 16) as usize].transform_point3(self.position.into());
            place.extend(1.0) * (influence & 0xffff) as f32
        };
        let sum: Vec4 = self.influences.into_iter().map(share).sum();
        sum.truncate() / sum.w
    }
}

/// What the vertex shader reads. Vertices that differ only here, as along a UV seam, are skinned once.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct DrawVertex {
    pub skin_vertex: u32,
    /// The smooth normal in the vertex's own frame (22 bits), its [`Class`] (7), and at the top the tangent's handedness.
    pub details: u32,
    pub color: [u16; 4],
    pub uvs: [[f32; 2]; 2],
}

impl DrawVertex {
    pub(super) fn with_class(self, class: Class) -> Self {
        Self { details: self.details & !(0x7f << CLASS_SHIFT) | u32::from(class.0) << CLASS_SHIFT, ..self }
    }

    pub(super) fn class(self) -> Class {
        Class((self.details >> CLASS_SHIFT & 0x7f) as u8)
    }
}
