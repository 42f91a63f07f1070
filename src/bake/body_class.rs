//! Which body zone and outfit region each triangle belongs to, from the bones that move it.

use crate::{
    asset::{MeshData, Skin},
    rig::{Region, Rig},
};

/// Bits 0 to 2 are the zone, 3 and 4 the region without sleeves, 5 and 6 the region with them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Class(pub u8);

const NO_ZONE: u8 = 7;
/// The shift and the mask of each field.
const FIELDS: [(u8, u8); 3] = [(0, 7), (3, 3), (5, 3)];

pub(crate) fn joint_classes(skin: &Skin, rig: &Rig) -> Vec<Class> {
    let classify = |bone| {
        let region = |sleeves| rig.region(bone, sleeves).unwrap_or(Region::Top) as u8;
        Class(rig.zone(bone).map_or(NO_ZONE, |zone| zone as u8) | region(false) << 3 | region(true) << 5)
    };
    skin.joints.iter().map(|joint| classify(joint.bone)).collect()
}

/// Each field goes to the value that holds most of the three vertices' weight.
pub(super) fn triangle_class(mesh: &MeshData, joints: &[Class], corners: &[u32]) -> Class {
    let field = |(shift, mask): (u8, u8)| {
        let mut votes = [0.0f32; 8];
        for influence in corners.iter().flat_map(|&vertex| mesh.influences(vertex as usize)) {
            votes[usize::from(joints[usize::from(influence.joint)].0 >> shift & mask)] += influence.weight;
        }
        (0..8u8).max_by(|&a, &b| votes[usize::from(a)].total_cmp(&votes[usize::from(b)])).unwrap_or(0) << shift
    };
    Class(FIELDS.map(field).iter().sum())
}
