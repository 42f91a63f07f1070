//! Finds one skeleton's bones in another, by name.

use std::collections::HashMap;

use super::{label::without_namespace, tree::name};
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
    pub fn new(from: &'a Skeleton, to: &'a Skeleton) -> Self {
        if from.same_hierarchy(to) {
            return Self { from, to, bones: to.bones().map(Match::Found).collect() };
        }
        let (own, exact, loose) = (group(from, str::to_owned), group(to, str::to_owned), group(to, loose_name));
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
        Self { from, to, bones: from.bones().map(find).collect() }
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

/// The bones under each key. An empty key matches nothing.
fn group(skeleton: &Skeleton, key: fn(&str) -> String) -> HashMap<String, Vec<BoneId>> {
    let mut groups: HashMap<String, Vec<BoneId>> = HashMap::new();
    for bone in skeleton.bones() {
        groups.entry(key(name(skeleton, bone))).or_default().push(bone);
    }
    groups.remove("");
    groups
}
