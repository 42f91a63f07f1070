//! Makes a clip play on another skeleton, by the least lossy means.

use glam::{Affine3A, Quat, Vec4};

use super::{
    Retarget, Rig,
    bake::{finish_like, narrowed},
    matching::Matches,
    tree::ancestors,
};
use crate::{
    Result,
    asset::{BoneId, Bounds, Clip, Keys, Skeleton},
    error::{ensure, quoted},
};

/// How far two rest poses may differ and count as one: in radians, and as a share of the skeleton's size.
const REST_TOLERANCE: f32 = 2e-3;

impl Clip {
    /// This clip for another skeleton.
    ///
    /// - For its own skeleton, it is the same clip.
    /// - For the same rig in another file, with the same names and rest pose, the tracks are copied by bone name.
    ///   Tracks of extra bones that the other lacks, such as props, are dropped.
    /// - Otherwise, between two humanoids, it is baked by a [`Retarget`] of the [detected](Rig::detect) rigs.
    /// - Otherwise the tracks are copied by name if every bone that they move is found, and it is an error if not.
    pub fn for_skeleton(&self, skeleton: &Skeleton) -> Result<Self> {
        if self.skeleton() == skeleton { Ok(self.clone()) } else { self.for_rig(&Rig::detect(skeleton)) }
    }

    pub(crate) fn for_rig(&self, to: &Rig) -> Result<Self> {
        let skeleton = to.skeleton();
        let element = format!("clip {}", quoted(self.name()));
        let matches = Matches::new(self.skeleton(), skeleton);
        let moved = self.skeleton().bones().filter(|bone| self.0.tracks(bone.index()).iter().any(Option::is_some));
        let (found, lost): (Vec<BoneId>, Vec<BoneId>) = moved.partition(|&bone| matches.found(bone).is_some());
        let from = Rig::detect(self.skeleton());

        let is_extra = |&bone: &BoneId| from.human_bone(bone).is_none();
        let carries_found =
            |&bone: &BoneId| ancestors(self.skeleton(), bone).any(|above| lost.binary_search(&above).is_ok());
        let only_extras_lost =
            lost.len() <= found.len() && lost.iter().all(is_extra) && !found.iter().any(carries_found);
        let body = self.skeleton().bones().filter(|bone| !is_extra(bone));
        let is_same_rig = only_extras_lost && rest_alike(self.skeleton(), skeleton, &matches, body.chain(found));
        if !is_same_rig && from.is_humanoid() && to.is_humanoid() {
            return Retarget::new(&from, to).map_err(|error| error.within(element))?.clip(self);
        }
        ensure!(
            is_same_rig || lost.is_empty(),
            element,
            "the {} skeleton is not a humanoid, so bones must match by name, but {}",
            if from.is_humanoid() { "target" } else { "clip's" },
            matches.describe(lost)
        );
        super::extras::with_extras_of(self, self.copied(skeleton, &matches)?, None)
    }

    fn copied(&self, skeleton: &Skeleton, matches: &Matches<'_>) -> Result<Self> {
        // Constant tracks have lost their last keys, so one that holds still restores the duration.
        let still = Keys::step(vec![self.duration()], vec![skeleton.list()[0].rest.scale]);
        let mut builder = Self::builder(self.name(), skeleton).scale(skeleton.first_bone(), still);
        for (bone, target) in self.skeleton().bones().filter_map(|bone| Some((bone, matches.found(bone)?))) {
            let [translation, rotation, scale] = self.0.tracks(bone.index());
            if let Some(track) = translation {
                builder = builder.translation(target, narrowed(track, Vec4::truncate));
            }
            if let Some(track) = rotation {
                builder = builder.rotation(target, narrowed(track, Quat::from_vec4));
            }
            if let Some(track) = scale {
                builder = builder.scale(target, narrowed(track, Vec4::truncate));
            }
        }
        finish_like(builder, self)
    }
}

/// Whether these bones and their parents rest in the same places in both skeletons, so that a track means the same.
fn rest_alike(from: &Skeleton, to: &Skeleton, matches: &Matches<'_>, mut bones: impl Iterator<Item = BoneId>) -> bool {
    let bounds = Bounds::of(from.rest_matrices().iter().map(|matrix| matrix.translation.into()));
    let slack = REST_TOLERANCE * bounds.min.distance(bounds.max);
    let rest = |skeleton: &Skeleton, bone: Option<BoneId>| {
        bone.map_or(Affine3A::IDENTITY, |bone| skeleton.rest_matrices()[bone.index()])
    };
    let alike = |own: Option<BoneId>, other: Option<BoneId>| {
        let (a, b) = (rest(from, own), rest(to, other));
        let axes_alike = (0..3)
            .map(|axis| (a.matrix3.col(axis), b.matrix3.col(axis)))
            .all(|(a, b)| a.distance(b) <= REST_TOLERANCE * a.length());
        axes_alike && a.translation.distance(b.translation) <= slack
    };
    bones.all(|bone| {
        matches
            .found(bone)
            .is_some_and(|other| alike(Some(bone), Some(other)) && alike(from.parent(bone), to.parent(other)))
    })
}
