//! Chooses the humanoid bones from labels and the hierarchy.

use std::cmp::Reverse;

use super::{
    HumanBone,
    bone_map::BoneMap,
    copies::originals,
    guess::guess_labels,
    human_bone::Side,
    label::{Kind, Label, read_labels},
    neutral::bind_poses,
    tree::{self, ancestors, common_ancestor, is_below, rest_position},
};
use crate::asset::{BoneId, Skeleton};

pub(super) fn detect(skeleton: &Skeleton) -> BoneMap {
    let mut declared = BoneMap::EMPTY;
    for (role, bone) in skeleton.hints().roles.iter().filter_map(|(name, bone)| Some((name.parse().ok()?, *bone))) {
        declared[role] = Some(bone).filter(|&bone| declared.role(bone).is_none());
    }
    let mut found = [declared].into_iter().chain(bind_poses(skeleton).into_iter().map(|pose| search(&pose)));
    found.find(|map| map.missing_essentials().next().is_none()).unwrap_or_else(|| search(skeleton))
}

fn search(skeleton: &Skeleton) -> BoneMap {
    let mut labels = read_labels(skeleton);
    for (label, original) in labels.iter_mut().zip(originals(skeleton)) {
        *label = original.map_or(*label, |_| Label::default());
    }
    let mut map = Search::new(skeleton, labels).run();
    if map.missing_essentials().next().is_some()
        && let Some(labels) = guess_labels(skeleton)
    {
        map = Search::new(skeleton, labels).run();
    }
    let has_any = |limb: [HumanBone; 4]| limb.iter().any(|&bone| map[bone].is_some());
    let has_four_limbs = Side::BOTH.iter().all(|side| has_any(side.arm()) && has_any(side.leg()));
    if has_four_limbs && stands_on_all_fours(skeleton, &map) != Some(true) { map } else { BoneMap::EMPTY }
}

/// Whether the trunk lies across the legs, with the arms reaching down beside them.
fn stands_on_all_fours(skeleton: &Skeleton, map: &BoneMap) -> Option<bool> {
    let at = |bone: HumanBone| Some(rest_position(skeleton, map[bone]?));
    let span = |[upper, lower, end]: [HumanBone; 3]| (at(end).or(at(lower))? - at(upper)?).try_normalize();
    let ([_, arm @ ..], [leg @ .., _]) = (Side::Left.arm(), Side::Left.leg());
    let trunk = (at(arm[0])? - at(leg[0])?).try_normalize()?;
    Some(trunk.dot(span(leg)?).abs() < 0.5 && span(arm)?.dot(span(leg)?) > 0.7)
}

/// The kinds that the bones of an arm or a leg may have.
struct LimbKinds {
    /// Names the bone that the limb hangs from, or else its upper half.
    socket: Kind,
    vague: Kind,
    upper: Kind,
    lower: Kind,
    ends: &'static [Kind],
}

const ARM: LimbKinds = LimbKinds {
    socket: Kind::Shoulder,
    vague: Kind::Arm,
    upper: Kind::UpperArm,
    lower: Kind::LowerArm,
    ends: &[Kind::Hand, Kind::Wrist],
};
const LEG: LimbKinds = LimbKinds {
    socket: Kind::Hips,
    vague: Kind::Leg,
    upper: Kind::UpperLeg,
    lower: Kind::LowerLeg,
    ends: &[Kind::Foot],
};

struct Search<'a> {
    skeleton: &'a Skeleton,
    labels: Vec<Label>,
    heights: Vec<usize>,
    map: BoneMap,
}

impl<'a> Search<'a> {
    fn new(skeleton: &'a Skeleton, labels: Vec<Label>) -> Self {
        Self { skeleton, labels, heights: tree::heights(skeleton), map: BoneMap::EMPTY }
    }

    fn run(mut self) -> BoneMap {
        for side in Side::BOTH {
            let [upper, lower, hand] = self.limb(&ARM, side);
            let shoulder = upper.and_then(|upper| {
                let free = |bone| bone != upper && !is_below(self.skeleton, bone, upper);
                self.above(Kind::Shoulder, upper).or_else(|| self.best(Kind::Shoulder, Some(side), free))
            });
            self.assign(&side.arm(), &[shoulder, upper, lower, hand]);
            if let Some(carrier) = hand.or(lower) {
                self.fingers(side, carrier);
            }
            let [upper, lower, foot] = self.limb(&LEG, side);
            let toes = self.below(Kind::Toes, foot).or_else(|| self.below(Kind::Leg, foot));
            self.assign(&side.leg(), &[upper, lower, foot, toes]);
        }
        self.trunk();
        self.map
    }

    /// A bone keeps the first role that it is given.
    fn assign(&mut self, roles: &[HumanBone], bones: &[Option<BoneId>]) {
        for (&role, bone) in roles.iter().zip(bones) {
            self.map[role] = bone.filter(|&bone| self.map.role(bone).is_none());
        }
    }

    fn is(&self, bone: BoneId, kind: Kind) -> bool {
        self.labels[bone.index()].kind == Some(kind)
    }

    /// The candidate with the longest branch: the first of a run, and a real bone over a mesh node of the same name.
    fn longest(&self, kind: Kind, accept: impl Fn(BoneId) -> bool) -> Option<BoneId> {
        let candidates = self.skeleton.bones().filter(|&bone| self.is(bone, kind) && accept(bone));
        candidates.min_by_key(|bone| Reverse(self.heights[bone.index()]))
    }

    fn best(&self, kind: Kind, side: Option<Side>, accept: impl Fn(BoneId) -> bool) -> Option<BoneId> {
        self.longest(kind, |bone| self.labels[bone.index()].side == side && accept(bone))
    }

    fn anywhere(&self, kind: Kind, side: Option<Side>) -> Option<BoneId> {
        self.best(kind, side, |_| true)
    }

    /// Ignores sides, which the ancestor settles.
    fn below(&self, kind: Kind, ancestor: Option<BoneId>) -> Option<BoneId> {
        let ancestor = ancestor?;
        self.longest(kind, |bone| is_below(self.skeleton, bone, ancestor))
    }

    /// The nearest ancestor of this kind on the same side.
    fn above(&self, kind: Kind, bone: BoneId) -> Option<BoneId> {
        let side = self.labels[bone.index()].side;
        ancestors(self.skeleton, bone).find(|&above| self.is(above, kind) && self.labels[above.index()].side == side)
    }

    /// The upper bone, the lower bone, and the hand or foot.
    fn limb(&self, kinds: &LimbKinds, side: Side) -> [Option<BoneId>; 3] {
        let anywhere = |kind| self.anywhere(kind, Some(side));
        let end_below = |bone| kinds.ends.iter().find_map(|&kind| self.below(kind, bone));
        let mut upper = anywhere(kinds.upper).or_else(|| match anywhere(kinds.lower) {
            Some(lower) => self.above(kinds.vague, lower).or_else(|| self.above(kinds.socket, lower)),
            None => anywhere(kinds.vague),
        });
        let mut lower = (self.below(kinds.lower, upper))
            .or_else(|| anywhere(kinds.lower))
            .or_else(|| self.below(kinds.vague, upper));
        if lower.is_none()
            && end_below(upper).is_some()
            && let Some(socket) =
                upper.filter(|&bone| self.is(bone, kinds.vague)).and_then(|bone| self.above(kinds.socket, bone))
        {
            (upper, lower) = (Some(socket), upper);
        }
        // Rigs made for inverse kinematics hang their feet from the root.
        let end = end_below(lower).or_else(|| anywhere(kinds.ends[0])).or_else(|| self.below(kinds.vague, lower));
        [upper, lower, end]
    }

    fn fingers(&mut self, side: Side, carrier: BoneId) {
        let mut firsts = [0, 1, 2, 3, 4].map(|digit| self.below(Kind::Digit(digit), Some(carrier)));
        let starts_finger = |&bone: &BoneId| {
            self.is(bone, Kind::Finger)
                && self.skeleton.parent(bone).is_some_and(|parent| parent == carrier || self.is(parent, Kind::Palm))
                && is_below(self.skeleton, bone, carrier)
        };
        let mut numbered: Vec<_> = self.skeleton.bones().filter(starts_finger).collect();
        numbered.sort_by_key(|&bone| tree::name(self.skeleton, bone));
        // One bone for the rest of the fingers stands in the middle; several count from the thumb.
        let skipped = if numbered.len() == 1 { 2 } else { 0 };
        for (slot, bone) in firsts.iter_mut().skip(skipped).filter(|slot| slot.is_none()).zip(numbered) {
            *slot = Some(bone);
        }
        for (roles, first) in side.fingers().iter().zip(firsts) {
            let next = |bone: Option<BoneId>| self.below(self.labels[bone?.index()].kind?, bone);
            self.assign(roles, &[first, next(first), next(next(first))]);
        }
    }

    /// The lowest bone that carries both limbs.
    fn fork(&self, limb: fn(Side) -> [HumanBone; 4]) -> Option<BoneId> {
        let [left, right] = Side::BOTH.map(|side| limb(side).iter().find_map(|&role| self.map[role]));
        common_ancestor(self.skeleton, left?, right?)
    }

    fn hips(&self) -> Option<BoneId> {
        let fork = self.fork(Side::leg);
        let Some(named) = self.anywhere(Kind::Hips, None) else {
            let spine = self.anywhere(Kind::Spine, None);
            // Rigify calls its pelvis a spine, and may hang the legs from bones that move no mesh.
            let is_rigify = spine.is_some_and(|spine| tree::name(self.skeleton, spine).ends_with("DEF-spine"));
            return if is_rigify { spine } else { fork.or(spine) };
        };
        let carries_both = |&fork: &BoneId| {
            self.skeleton.parent(named) == Some(fork)
                && self.skeleton.parent(fork).is_some()
                && !self.is(fork, Kind::Root)
        };
        fork.filter(carries_both).or(Some(named))
    }

    /// The run of spine and neck bones after `bone`.
    fn column(&self, bone: BoneId) -> Vec<BoneId> {
        let next = |&bone: &BoneId| {
            let is_link = |&child: &BoneId| self.is(child, Kind::Spine) || self.is(child, Kind::Neck);
            tree::children(self.skeleton, bone).filter(is_link).min_by_key(|child| Reverse(self.heights[child.index()]))
        };
        std::iter::successors(next(&bone), next).collect()
    }

    fn trunk(&mut self) {
        let Some(hips) = self.hips() else { return };
        let mut head = (self.best(Kind::Head, None, |bone| is_below(self.skeleton, bone, hips)))
            .or_else(|| self.anywhere(Kind::Head, None));
        let mut column = head.map(|head| tree::path(self.skeleton, hips, head)).unwrap_or_default();
        if column.pop().is_none() {
            column = self.column(hips);
        }
        let chest = self.fork(Side::arm).and_then(|fork| column.iter().position(|&bone| bone == fork));
        let named_neck = column.iter().position(|&bone| self.is(bone, Kind::Neck));
        // With nothing else to go by, Rigify's column ends in two neck bones and the head.
        let unnamed = if head.is_none() && column.len() >= 6 { 3 } else { 0 };
        let mut neck = column.split_off(named_neck.or(chest.map(|chest| chest + 1)).unwrap_or(column.len() - unnamed));
        if head.is_none() {
            head = neck.pop();
        }
        if column.iter().any(|&bone| self.is(bone, Kind::Spine)) {
            column.retain(|&bone| self.is(bone, Kind::Spine));
        }
        let count = column.len();
        let spine = [(0, 1), (count / 2, 2), (count.saturating_sub(1), 3)]
            .map(|(index, needed)| (count >= needed).then(|| column[index]));
        self.assign(&HumanBone::ALL[..6], &[Some(hips), spine[0], spine[1], spine[2], neck.first().copied(), head]);
    }
}
