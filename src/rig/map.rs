//! A skeleton with its humanoid bones identified.

use std::{
    collections::HashMap,
    ops::{Index, IndexMut},
};

use glam::Vec3;

use super::{
    BodyZone, HumanBone, Region,
    axes::Axes,
    detect::detect,
    label::{Kind, read_labels},
    tree,
};
use crate::{
    Result,
    asset::{BoneId, Shared, Skeleton},
};

/// The bone that plays each role. No bone plays two.
#[derive(Clone)]
pub(super) struct BoneMap([Option<BoneId>; HumanBone::ALL.len()]);

impl BoneMap {
    pub const EMPTY: Self = Self([None; HumanBone::ALL.len()]);

    pub fn role(&self, bone: BoneId) -> Option<HumanBone> {
        self.0.iter().position(|&mapped| mapped == Some(bone)).map(|index| HumanBone::ALL[index])
    }

    /// The roles that a humanoid must have and this map lacks.
    pub fn missing_essentials(&self) -> impl Iterator<Item = HumanBone> {
        use HumanBone::*;
        let arms = [LeftUpperArm, LeftLowerArm, RightUpperArm, RightLowerArm];
        let legs = [LeftUpperLeg, LeftLowerLeg, RightUpperLeg, RightLowerLeg];
        [Hips].into_iter().chain(arms).chain(legs).filter(|&role| self[role].is_none())
    }
}

impl Index<HumanBone> for BoneMap {
    type Output = Option<BoneId>;

    fn index(&self, role: HumanBone) -> &Option<BoneId> {
        &self.0[role as usize]
    }
}

impl IndexMut<HumanBone> for BoneMap {
    fn index_mut(&mut self, role: HumanBone) -> &mut Option<BoneId> {
        &mut self.0[role as usize]
    }
}

/// A [`Skeleton`] and which of its bones are a humanoid's.
///
/// It is a cheap handle: a clone shares the data, and two are equal when one is a clone of the other.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rig(Shared<RigData>);

struct RigData {
    skeleton: Skeleton,
    map: BoneMap,
    /// For each bone, the role whose zone and region it shares.
    owners: Vec<Option<HumanBone>>,
    axes: Option<Axes>,
}

impl Rig {
    /// Finds the humanoid bones from whole words in their names and from the hierarchy, or else from the shape.
    ///
    /// It knows the names of Mixamo, Unreal, Synty, Rigify, VRoid and KayKit rigs, and others like them. A skeleton
    /// that lacks two arms and two legs, or that stands on all fours, has no bones mapped.
    pub fn detect(skeleton: &Skeleton) -> Self {
        Self::new(skeleton, detect(skeleton))
    }

    fn new(skeleton: &Skeleton, map: BoneMap) -> Self {
        let (owners, axes) = (owners(skeleton, &map), Axes::measure(skeleton, &map));
        Self(Shared::new(RigData { skeleton: skeleton.clone(), map, owners, axes }))
    }

    /// A copy in which the first bone called `name` plays `role`, and gives up any other role.
    pub fn with_bone(&self, role: HumanBone, name: &str) -> Result<Self> {
        let bone = self.skeleton().bone(name)?;
        let mut map = self.0.map.clone();
        if let Some(earlier) = map.role(bone) {
            map[earlier] = None;
        }
        map[role] = Some(bone);
        Ok(Self::new(self.skeleton(), map))
    }

    /// A copy in which no bone plays `role`.
    #[must_use]
    pub fn without_bone(&self, role: HumanBone) -> Self {
        let mut map = self.0.map.clone();
        map[role] = None;
        Self::new(self.skeleton(), map)
    }

    /// The skeleton that it describes.
    pub fn skeleton(&self) -> &Skeleton {
        &self.0.skeleton
    }

    /// Whether it has hips, and the upper and lower bones of both arms and both legs. Retargeting needs those.
    ///
    /// A simpler figure may still have some bones mapped, and so have zones and regions.
    pub fn is_humanoid(&self) -> bool {
        self.0.map.missing_essentials().next().is_none()
    }

    /// The bone that plays a role.
    pub fn bone(&self, role: HumanBone) -> Option<BoneId> {
        self.0.map[role]
    }

    /// The role that a bone plays.
    pub fn human_bone(&self, bone: BoneId) -> Option<HumanBone> {
        self.0.map.role(bone)
    }

    /// The zone that a bone moves. A bone with no role follows its parent; a root with none has no zone.
    pub fn zone(&self, bone: BoneId) -> Option<BodyZone> {
        self.owner(bone).map(BodyZone::of)
    }

    /// The outfit region that a bone moves, found as for [`zone`](Self::zone). `sleeves` covers the forearms.
    pub fn region(&self, bone: BoneId, sleeves: bool) -> Option<Region> {
        self.owner(bone).map(|owner| Region::of(owner, sleeves))
    }

    /// The unit vector that the character faces along at rest, in model space. `None` without arms and legs to tell by.
    pub fn forward(&self) -> Option<Vec3> {
        Some(self.0.axes?.forward)
    }

    /// The unit vector from the feet toward the head at rest, in model space.
    pub(crate) fn up(&self) -> Option<Vec3> {
        Some(self.0.axes?.up)
    }

    pub(super) fn axes(&self) -> Option<Axes> {
        self.0.axes
    }

    pub(super) fn missing_essentials(&self) -> impl Iterator<Item = HumanBone> {
        self.0.map.missing_essentials()
    }

    fn owner(&self, bone: BoneId) -> Option<HumanBone> {
        *self.0.owners.get(bone.index())?
    }
}

fn owners(skeleton: &Skeleton, map: &BoneMap) -> Vec<Option<HumanBone>> {
    let labels = read_labels(skeleton);
    let deforming: HashMap<&str, HumanBone> = (HumanBone::ALL.iter())
        .filter_map(|&role| Some((tree::name(skeleton, map[role]?).strip_prefix("DEF-")?, role)))
        .collect();
    let mut owners: Vec<Option<HumanBone>> = Vec::with_capacity(labels.len());
    for (bone, label) in skeleton.bones().zip(labels) {
        // Rigify hangs some deforming bones from the `ORG-` twin of their true parent.
        let twin = tree::name(skeleton, bone).strip_prefix("ORG-").and_then(|name| deforming.get(name).copied());
        let inherited = match (skeleton.parent(bone).and_then(|parent| owners[parent.index()]), label.kind) {
            (Some(HumanBone::LeftLowerArm), Some(Kind::Wrist | Kind::Palm)) => Some(HumanBone::LeftHand),
            (Some(HumanBone::RightLowerArm), Some(Kind::Wrist | Kind::Palm)) => Some(HumanBone::RightHand),
            (None, Some(Kind::Hips)) if label.side.is_some() => map[HumanBone::Hips].and(Some(HumanBone::Hips)),
            (inherited, _) => inherited,
        };
        owners.push(map.role(bone).or(twin).or(inherited));
    }
    owners
}
