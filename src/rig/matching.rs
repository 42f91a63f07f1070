//! Finds one skeleton's bones in another, by name.

use std::collections::HashMap;

use super::{
    Rig,
    label::{without_namespace, without_number},
    tree::name,
};
use crate::{
    Error,
    asset::{BoneId, Skeleton},
    error::quoted,
};

const NEAREST_SHOWN: usize = 3;
/// Each search reads every name, so past this many bones they are listed without suggestions.
const MAX_SEARCHES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Match {
    Found(BoneId),
    Missing,
    Ambiguous,
}

pub(super) struct Matches<'a> {
    from: &'a Skeleton,
    to: &'a Skeleton,
    bones: Vec<Match>,
}

impl<'a> Matches<'a> {
    /// A second copy of an armature is never matched, and matches what its original does.
    pub fn new(source: &'a Rig, target: &'a Rig) -> Self {
        let (from, to) = (source.skeleton(), target.skeleton());
        if from.same_hierarchy(to) {
            return Self { from, to, bones: to.bones().map(Match::Found).collect() };
        }
        let (own, exact, loose) =
            (group(source, str::to_owned), group(target, str::to_owned), group(target, loose_name));
        let parent_name = |skeleton: &'a Skeleton, bone| skeleton.parent(bone).map(|parent| name(skeleton, parent));
        let find = |bone| {
            let wanted = name(from, bone);
            match exact.get(wanted).or_else(|| loose.get(&loose_name(wanted))).map(Vec::as_slice) {
                None => Match::Missing,
                Some(&[only]) => Match::Found(only),
                // Both files repeat the name, as when a mesh node is named after its bone.
                Some(several) if own.get(wanted).is_some_and(|own| own.len() > 1) => {
                    let mut alike = several.iter().filter(|&&other| parent_name(to, other) == parent_name(from, bone));
                    match (alike.next(), alike.next()) {
                        (Some(&only), None) => Match::Found(only),
                        _ => Match::Ambiguous,
                    }
                }
                Some(_) => Match::Ambiguous,
            }
        };
        let mut matches = Self { from, to, bones: from.bones().map(find).collect() };
        matches.match_numbered(source, &loose, &group(target, |name| without_number(&loose_name(name)).into()));
        source.copies().for_each(|(copy, original)| matches.bones[copy.index()] = matches.get(original));
        matches
    }

    /// Matches names to which either file has added a number. A bone that is already matched is no candidate, since
    /// `spine.006` is not `spine`.
    fn match_numbered(&mut self, source: &Rig, loose: &Groups, unnumbered: &Groups) {
        let mut is_taken = vec![false; self.to.list().len()];
        self.from.bones().filter_map(|bone| self.found(bone)).for_each(|found| is_taken[found.index()] = true);
        for bone in self.from.bones().filter(|&bone| source.original(bone).is_none()) {
            let wanted = loose_name(name(self.from, bone));
            let only = |groups: &Groups, key: &str| match groups.get(key)?.as_slice() {
                &[only] if !is_taken[only.index()] => Some(only),
                _ => None,
            };
            // With a number on both sides, `tail_04` could pass for `tail_05`.
            let is_in_place = |&other: &BoneId| {
                let parents = self.from.parent(bone).and_then(|parent| self.found(parent)).zip(self.to.parent(other));
                parents.is_none_or(|(own, other)| own == other)
            };
            let found = only(loose, without_number(&wanted)).or_else(|| only(unnumbered, &wanted));
            let found = found.or_else(|| only(unnumbered, without_number(&wanted)).filter(is_in_place));
            if let Some(found) = found.filter(|_| self.get(bone) == Match::Missing) {
                (self.bones[bone.index()], is_taken[found.index()]) = (Match::Found(found), true);
            }
        }
    }

    pub fn get(&self, bone: BoneId) -> Match {
        self.bones[bone.index()]
    }

    pub fn found(&self, bone: BoneId) -> Option<BoneId> {
        if let Match::Found(found) = self.get(bone) { Some(found) } else { None }
    }

    /// Lists bones that were not found, each with the names that it might have meant.
    pub fn describe(&self, unmatched: impl IntoIterator<Item = BoneId>) -> String {
        let names = || self.to.list().iter().map(|bone| bone.name.as_str());
        let describe = |(place, bone): (usize, BoneId)| {
            let wanted = name(self.from, bone);
            if wanted.is_empty() {
                return format!("bone {} has no name", bone.index());
            }
            if place >= MAX_SEARCHES {
                return quoted(wanted);
            }
            if self.get(bone) == Match::Ambiguous {
                let loose = loose_name(wanted);
                let alike = names().filter(|name| loose_name(name) == loose);
                return format!("{} is ambiguous (it matches {})", quoted(wanted), list(alike));
            }
            match Error::unknown("bone", wanted, names()) {
                Error::UnknownName { known, .. } if !known.is_empty() => {
                    let nearest = known.iter().take(NEAREST_SHOWN).map(String::as_str);
                    format!("{} is missing (nearest: {})", quoted(wanted), list(nearest))
                }
                _ => format!("{} is missing", quoted(wanted)),
            }
        };
        unmatched.into_iter().enumerate().map(describe).collect::<Vec<_>>().join("; ")
    }
}

fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.map(quoted).collect::<Vec<_>>().join(", ")
}

fn loose_name(name: &str) -> String {
    without_namespace(name).to_lowercase()
}

type Groups = HashMap<String, Vec<BoneId>>;

/// The bones under each key. An empty key matches nothing.
fn group(rig: &Rig, key: fn(&str) -> String) -> Groups {
    let (skeleton, mut groups) = (rig.skeleton(), Groups::new());
    for bone in skeleton.bones().filter(|&bone| rig.original(bone).is_none()) {
        groups.entry(key(name(skeleton, bone))).or_default().push(bone);
    }
    groups.remove("");
    groups
}
