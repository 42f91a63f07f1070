//! Which body zone each triangle belongs to, and which outfit regions each vertex, from the bones that move it.

use glam::Vec4;

use crate::{
    asset::{MeshData, Skin},
    rig::{Region, Rig},
};

/// Of a joint. Bits 0 to 2 are the zone, 3 and 4 the region without sleeves, 5 and 6 the region with them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Class(pub u8);

const NO_ZONE: u8 = 7;

impl Class {
    pub fn zone(self) -> u8 {
        self.0 & 7
    }

    /// 1 for the trunk, the forearms, the legs or the feet. The head and the hands have none.
    pub fn regions(self) -> Vec4 {
        match [3, 5].map(|shift| Region::ALL[usize::from(self.0 >> shift & 3)]) {
            [Region::Skin, Region::Skin] => Vec4::ZERO,
            [Region::Top, _] => Vec4::X,
            [Region::Skin, _] => Vec4::Y,
            [Region::Bottom, _] => Vec4::Z,
            [Region::Shoes, _] => Vec4::W,
        }
    }
}

pub(crate) fn joint_classes(skin: &Skin, rig: &Rig) -> Vec<Class> {
    let classify = |bone| {
        let region = |sleeves| rig.region(bone, sleeves).unwrap_or(Region::Top) as u8;
        Class(rig.zone(bone).map_or(NO_ZONE, |zone| zone as u8) | region(false) << 3 | region(true) << 5)
    };
    skin.joints.iter().map(|joint| classify(joint.bone)).collect()
}

/// The one that holds most of the three vertices' weight.
pub(super) fn triangle_zone(mesh: &MeshData, joints: &[Class], corners: &[u32]) -> u8 {
    let mut votes = [0.0f32; 8];
    for influence in corners.iter().flat_map(|&vertex| mesh.influences(vertex as usize)) {
        votes[usize::from(joints[usize::from(influence.joint)].zone())] += influence.weight;
    }
    (0..8u8).max_by(|&a, &b| votes[usize::from(a)].total_cmp(&votes[usize::from(b)])).unwrap_or(0)
}

/// Shaders put a border where two are equal, so it runs across triangles and not along their edges.
pub(super) fn vertex_regions(mesh: &MeshData, joints: &[Class], vertex: usize) -> Vec4 {
    mesh.influences(vertex).iter().map(|one| joints[usize::from(one.joint)].regions() * one.weight).sum()
}
