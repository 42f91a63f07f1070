//! A skeleton with its humanoid bones identified.

use std::collections::HashMap;

use glam::Vec3;

use super::{
    BodyZone, HumanBone, Region,
    axes::Axes,
    bone_map::BoneMap,
    copies::originals,
    detect::detect,
    label::{Kind, read_labels},
    neutral::{is_posed, neutral_pose},
    straighten::straightened,
    tree,
};
use crate::{
    Result,
    asset::{BoneId, Shared, Skeleton},
};

/// A [`Skeleton`] and which of its bones are a humanoid's.
///
/// It is a cheap handle: a clone shares the data, and two are equal when one is a clone of the other.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rig(Shared<RigData>);

struct RigData {
    skeleton: Skeleton,
    neutral: Skeleton,
    lacks_neutral_pose: bool,
    /// For each bone of a second copy of the armature, the one that it moves with.
    originals: Vec<Option<BoneId>>,
    map: BoneMap,
    /// For each bone, the role whose zone and region it shares.
    owners: Vec<Option<HumanBone>>,
    axes: Option<Axes>,
}

impl Rig {
    /// Finds the humanoid bones from whole words in their names and from the hierarchy, or else from the shape.
    ///
    /// A VRM's own humanoid map comes first.
    /// It knows the names of Mixamo, Unreal, Synty, Rigify, Daz, VRoid and KayKit rigs, and others like them. A skeleton
    /// that lacks two arms and two legs, or that stands on all fours, has no bones mapped.
    pub fn detect(skeleton: &Skeleton) -> Self {
        Self::new(skeleton, detect(skeleton))
    }

    fn new(skeleton: &Skeleton, map: BoneMap) -> Self {
        let modelled = neutral_pose(skeleton, &map);
        let (mut originals, lacks_neutral_pose) = (originals(&modelled), is_posed(&modelled, &map));
        let neutral = lacks_neutral_pose.then(|| straightened(&modelled, &map)).flatten().unwrap_or(modelled);
        map.bones().for_each(|bone| originals[bone.index()] = None);
        let (owners, axes) = (owners(skeleton, &map, &originals), Axes::measure(&neutral, &map));
        Self(Shared::new(RigData {
            skeleton: skeleton.clone(),
            neutral,
            lacks_neutral_pose,
            originals,
            map,
            owners,
            axes,
        }))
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

    /// The bone that stands for the whole body.
    pub(crate) fn hips_or_root(&self) -> BoneId {
        self.bone(HumanBone::Hips).unwrap_or(self.skeleton().first_bone())
    }

    /// The unit vector from the feet toward the head at rest, in model space.
    pub(crate) fn up(&self) -> Option<Vec3> {
        Some(self.0.axes?.up)
    }

    /// The same bones, at rest in the pose that the character was modelled in. Measure this one, and pose the other.
    pub(crate) fn neutral(&self) -> &Skeleton {
        &self.0.neutral
    }

    /// Whether all that is known of it is a frame of animation, so that its neutral pose is a guess.
    pub(super) fn lacks_neutral_pose(&self) -> bool {
        self.0.lacks_neutral_pose
    }

    /// Each bone of a second copy of the armature, parents first, with the one that it moves with.
    pub(crate) fn copies(&self) -> impl Iterator<Item = (BoneId, BoneId)> {
        self.skeleton().bones().filter_map(|bone| Some((bone, self.original(bone)?)))
    }

    pub(super) fn original(&self, copy: BoneId) -> Option<BoneId> {
        self.0.originals[copy.index()]
    }

    /// Of the copies of its armature, the one that `is_moved` says is animated plays the roles.
    pub(super) fn following(self, is_moved: impl Fn(BoneId) -> bool) -> Self {
        let mut map = self.0.map.clone();
        if map.bones().any(&is_moved) || !self.copies().any(|(copy, _)| is_moved(copy)) {
            return self;
        }
        for (copy, role) in self.copies().filter_map(|(copy, original)| Some((copy, self.human_bone(original)?))) {
            map[role] = map[role].filter(|&known| is_moved(known)).or(Some(copy));
        }
        Self::new(self.skeleton(), map)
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

fn owners(skeleton: &Skeleton, map: &BoneMap, originals: &[Option<BoneId>]) -> Vec<Option<HumanBone>> {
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
        owners.push(map.role(originals[bone.index()].unwrap_or(bone)).or(twin).or(inherited));
    }
    owners
}
