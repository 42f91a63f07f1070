//! Labels for a skeleton whose names say nothing, from its shape at rest.

use glam::Vec3;

use super::{
    human_bone::Side,
    label::{Kind, Label},
    tree::{heights, rest_position},
};
use crate::asset::{BoneId, Skeleton};

/// How far a limb may be from the mirror image of its twin, as a share of its length.
const MIRROR_TOLERANCE: f32 = 0.2;

/// Finds a figure that stands along +Y and faces along Z: two legs and a spine that forks into two arms and a head.
pub(super) fn guess_labels(skeleton: &Skeleton) -> Option<Vec<Label>> {
    let heights = heights(skeleton);
    let mut children = vec![Vec::new(); heights.len()];
    for bone in skeleton.bones() {
        if let Some(parent) = skeleton.parent(bone) {
            children[parent.index()].push(bone);
        }
    }
    for list in &mut children {
        list.sort_by_key(|child| std::cmp::Reverse(heights[child.index()]));
    }
    let shape = Shape { skeleton, children };
    skeleton.bones().find_map(|hips| shape.figure(hips))
}

struct Shape<'a> {
    skeleton: &'a Skeleton,
    /// Longest branch first.
    children: Vec<Vec<BoneId>>,
}

/// Three branches of one bone: a mirrored pair, the one at +X first, and the other.
struct Fork {
    limbs: [Vec<BoneId>; 2],
    middle: Vec<BoneId>,
}

impl Shape<'_> {
    fn at(&self, bone: BoneId) -> Vec3 {
        rest_position(self.skeleton, bone)
    }

    fn branch(&self, first: BoneId) -> Vec<BoneId> {
        std::iter::successors(Some(first), |bone| self.children[bone.index()].first().copied()).collect()
    }

    fn fork(&self, bone: BoneId) -> Option<Fork> {
        let branches = self.children[bone.index()].first_chunk::<3>()?.map(|first| self.branch(first));
        let offset = |branch: usize| Some(self.at(*branches[branch].get(2)?) - self.at(bone));
        let are_mirrored = |&(plus, minus): &(usize, usize)| {
            let pair = offset(plus).zip(offset(minus));
            pair.is_some_and(|(a, b)| a.x > 0.0 && a.distance(b.with_x(-b.x)) < MIRROR_TOLERANCE * a.length())
        };
        let (plus, minus) = [(0, 1), (1, 0), (0, 2), (2, 0), (1, 2), (2, 1)].into_iter().find(are_mirrored)?;
        let [plus, minus, middle] = [plus, minus, 3 - plus - minus].map(|branch| branches[branch].clone());
        Some(Fork { limbs: [plus, minus], middle })
    }

    fn figure(&self, hips: BoneId) -> Option<Vec<Label>> {
        let Fork { limbs: legs, middle: spine } = self.fork(hips)?;
        let (chest, Fork { limbs: arms, middle: neck }) =
            spine.iter().enumerate().find_map(|(index, &bone)| Some((index, self.fork(bone)?)))?;
        let is_upright = |from: BoneId, to: BoneId| (self.at(to) - self.at(from)).normalize_or_zero().y > 0.8;
        if !is_upright(legs[0][2], legs[0][0]) || !is_upright(hips, neck[0]) {
            return None;
        }
        let faces_back = legs[0].get(3).is_some_and(|&toes| self.at(toes).z < self.at(legs[0][2]).z);
        let sides = if faces_back { [Side::Right, Side::Left] } else { Side::BOTH };

        let mut labels = vec![Label::default(); self.children.len()];
        let mut label = |bones: &[BoneId], kinds: &[Kind], side| {
            for (bone, &kind) in bones.iter().zip(kinds) {
                labels[bone.index()] = Label { kind: Some(kind), side };
            }
        };
        label(&[hips], &[Kind::Hips], None);
        label(&spine, &vec![Kind::Spine; chest + 1], None);
        label(&neck, &[Kind::Neck, Kind::Head][usize::from(neck.len() == 1)..], None);
        for ((arm, leg), side) in arms.iter().zip(&legs).zip(sides) {
            // A clavicle is clearly shorter than the upper arm that follows it.
            let length = |index: usize| self.at(arm[index]).distance(self.at(arm[index + 1]));
            let has_clavicle = arm.len() > 3 && length(0) < 0.8 * length(1);
            let kinds = [Kind::Shoulder, Kind::UpperArm, Kind::LowerArm, Kind::Hand];
            label(arm, &kinds[usize::from(!has_clavicle)..], Some(side));
            label(leg, &[Kind::UpperLeg, Kind::LowerLeg, Kind::Foot, Kind::Toes], Some(side));
        }
        Some(labels)
    }
}
