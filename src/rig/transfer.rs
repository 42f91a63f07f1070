//! Makes a clip play on another skeleton, by the least lossy means.

use std::collections::HashMap;

use glam::{Affine3A, Quat, Vec4};

use super::{
    Retarget, Rig,
    derived_clip::{finish_like, narrowed},
    matching::Matches,
    tree::{ancestors, size},
};
use crate::{
    Result,
    asset::{BoneId, Clip, Keys, Skeleton},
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
        let element = format!("clip {}", quoted(self.name()));
        let is_moved = |bone: BoneId| self.0.tracks(bone.index()).iter().any(Option::is_some);
        let from = Rig::detect(self.skeleton()).following(is_moved);
        let matches = Matches::new(&from, to);
        let moved = self.skeleton().bones().filter(|&bone| is_moved(bone));
        let (found, lost): (Vec<BoneId>, Vec<BoneId>) = moved.partition(|&bone| matches.found(bone).is_some());

        let is_extra = |&bone: &BoneId| from.human_bone(bone).is_none();
        let carries_found =
            |&bone: &BoneId| ancestors(self.skeleton(), bone).any(|above| lost.binary_search(&above).is_ok());
        let only_extras_lost =
            lost.len() <= found.len() && lost.iter().all(is_extra) && !found.iter().any(carries_found);
        let body = self.skeleton().bones().filter(|bone| !is_extra(bone));
        let pairs: Option<Vec<_>> = body.chain(found).map(|bone| Some((bone, matches.found(bone)?))).collect();
        let is_same_rig = only_extras_lost
            && pairs.is_some_and(|pairs| {
                rest_alike(from.neutral(), to.neutral(), &with_copies(&pairs, to))
                    || from.lacks_neutral_pose() && built_alike(&from, to, &pairs)
            });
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
        self.copied(&from, to, &matches, is_same_rig)
    }

    fn copied(&self, from: &Rig, to: &Rig, matches: &Matches<'_>, is_same_rig: bool) -> Result<Self> {
        let skeleton = to.skeleton();
        // Constant tracks have lost their last keys, so one that holds still restores the duration.
        let still = Keys::step(vec![self.duration()], vec![skeleton.list()[0].rest.scale]);
        let mut builder = Self::builder(self.name(), skeleton).scale(skeleton.first_bone(), still);
        let mut pairs: Vec<_> = self.skeleton().bones().filter_map(|bone| Some((bone, matches.found(bone)?))).collect();
        // The last track for a channel wins, and that should be the original's.
        pairs.sort_by_key(|&(bone, _)| from.original(bone).is_none());
        let pairs = with_copies(&pairs, to);

        // Either file's nodes may hold a frame of animation, so a channel with no track needs the source's value.
        let is_in_frame = |rig: &Rig| rig.neutral() != rig.skeleton() || rig.lacks_neutral_pose();
        for &(bone, target) in pairs.iter().filter(|_| is_same_rig && (is_in_frame(from) || is_in_frame(to))) {
            if from.zone(bone).is_some() {
                let rest = self.skeleton().list()[bone.index()].rest;
                builder = builder.translation(target, Keys::step(vec![0.0], vec![rest.translation]));
                builder = builder.rotation(target, Keys::step(vec![0.0], vec![rest.rotation]));
            }
        }
        for (bone, target) in pairs {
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

/// A source bone, and a target bone that takes its tracks.
type Pair = (BoneId, BoneId);

/// Adds the bones of any second copy of the target's armature that have no source of their own.
fn with_copies(pairs: &[Pair], to: &Rig) -> Vec<Pair> {
    let sources: HashMap<BoneId, BoneId> = pairs.iter().map(|&(source, target)| (target, source)).collect();
    let unpaired = to.copies().filter(|(copy, _)| !sources.contains_key(copy));
    let copies = unpaired.filter_map(|(copy, original)| Some((*sources.get(&original)?, copy)));
    pairs.iter().copied().chain(copies).collect()
}

/// Whether these bones and their parents rest in the same places in both skeletons, so that a track means the same.
fn rest_alike(from: &Skeleton, to: &Skeleton, pairs: &[Pair]) -> bool {
    let slack = REST_TOLERANCE * size(from);
    let alike = |own: Option<BoneId>, other: Option<BoneId>| are_alike(rest(from, own), rest(to, other), slack);
    pairs.iter().all(|&(own, other)| alike(Some(own), Some(other)) && alike(from.parent(own), to.parent(other)))
}

/// Whether each bone is in the same place on its parent, as in a file of clips with no skin to tell its bind pose by.
fn built_alike(from: &Rig, to: &Rig, pairs: &[Pair]) -> bool {
    let (source, target) = (from.skeleton(), to.skeleton());
    pairs.iter().all(|&(own, other)| {
        let [a, b] = [source.list()[own.index()].rest.translation, target.list()[other.index()].rest.translation];
        match source.parent(own).and_then(|parent| from.zone(parent)) {
            Some(_) => a.distance(b) <= 10.0 * REST_TOLERANCE * a.length(),
            None => are_alike(
                rest(source, source.parent(own)),
                rest(target, target.parent(other)),
                REST_TOLERANCE * size(source),
            ),
        }
    })
}

fn rest(skeleton: &Skeleton, bone: Option<BoneId>) -> Affine3A {
    bone.map_or(Affine3A::IDENTITY, |bone| skeleton.rest_matrices()[bone.index()])
}

fn are_alike(a: Affine3A, b: Affine3A, slack: f32) -> bool {
    let mut axes = (0..3).map(|axis| (a.matrix3.col(axis), b.matrix3.col(axis)));
    axes.all(|(a, b)| a.distance(b) <= REST_TOLERANCE * a.length()) && a.translation.distance(b.translation) <= slack
}
