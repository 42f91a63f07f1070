//! Vertices as the shaders read them.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3, Vec4};

use super::body_class::Class;
use crate::asset::Skin;

const ZONE_SHIFT: u32 = 22;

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
    /// The smooth normal in the vertex's own frame (22 bits), its triangle's zone (3), and at the top the tangent's handedness.
    pub details: u32,
    /// The square roots of red, green and blue, then alpha.
    pub color: [u8; 4],
    /// As in [`Class::regions`].
    pub regions: [u8; 4],
    pub uvs: [[f32; 2]; 2],
}

impl DrawVertex {
    pub(super) fn with_zone(self, zone: u8) -> Self {
        Self { details: self.details & !(7 << ZONE_SHIFT) | u32::from(zone) << ZONE_SHIFT, ..self }
    }

    /// For one whose joints are all of a class.
    pub(super) fn with_class(self, class: Class) -> Self {
        Self { regions: pack_shares(class.regions()), ..self.with_zone(class.zone()) }
    }

    pub(super) fn zone(self) -> u8 {
        (self.details >> ZONE_SHIFT & 7) as u8
    }
}

pub(super) fn pack_shares(shares: Vec4) -> [u8; 4] {
    (shares * 255.0).round().to_array().map(|share| share as u8)
}

pub(super) fn unpack_shares(bytes: [u8; 4]) -> Vec4 {
    Vec4::from(bytes.map(f32::from)) / 255.0
}

pub(super) fn pack_color(linear: Vec4) -> [u8; 4] {
    pack_shares(linear.map(f32::sqrt).with_w(linear.w))
}

pub(super) fn unpack_color(bytes: [u8; 4]) -> Vec4 {
    unpack_shares(bytes) * unpack_shares(bytes).with_w(1.0)
}
