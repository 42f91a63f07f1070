//! Finds the second copy of an armature, which a file gets when clothes are exported with a skeleton of their own.

use std::collections::HashMap;

use super::{
    label::{without_namespace, without_number},
    tree::{ancestors, common_ancestor, is_below, name, rest_position, size},
};
use crate::asset::{BoneId, Skeleton};

/// A copy is within this share of the skeleton's size of its original.
const NEARNESS: f32 = 0.03;
/// Bounds the work for a file that repeats one name thousands of times.
const MOST_PLACES: usize = 16;

/// For each bone, the one that it is a copy of: of the same name, in the same place, and in a larger armature.
pub(super) fn originals(skeleton: &Skeleton) -> Vec<Option<BoneId>> {
    let (slack, counts) = (NEARNESS * size(skeleton), branch_sizes(skeleton));
    let is_alike = |a: BoneId, b: BoneId| {
        rest_position(skeleton, a).distance(rest_position(skeleton, b)) < slack
            && skeleton.parent(a) != skeleton.parent(b)
            && !is_below(skeleton, b, a)
    };
    // The bones in the armature that holds `bone` and not `other`.
    let armature = |bone: BoneId, other: BoneId| {
        let fork = common_ancestor(skeleton, bone, other);
        counts[ancestors(skeleton, bone).take_while(|&above| Some(above) != fork).last().unwrap_or(bone).index()]
    };

    let mut of_name: HashMap<String, Vec<Vec<BoneId>>> = HashMap::new();
    for bone in skeleton.bones().filter(|&bone| !name(skeleton, bone).is_empty()) {
        let places = of_name.entry(without_number(without_namespace(name(skeleton, bone))).to_lowercase()).or_default();
        match places.iter().position(|alike| is_alike(alike[0], bone)) {
            Some(place) => places[place].push(bone),
            None => places.extend((places.len() < MOST_PLACES).then(|| vec![bone])),
        }
    }
    let mut originals = vec![None; counts.len()];
    for alike in of_name.into_values().flatten().filter(|alike| alike.len() > 1) {
        let larger =
            |best: BoneId, &other: &BoneId| if armature(other, best) > armature(best, other) { other } else { best };
        let original = alike[1..].iter().fold(alike[0], larger);
        alike.iter().filter(|&&bone| bone != original).for_each(|bone| originals[bone.index()] = Some(original));
    }
    // One bone that happens to have a namesake is no armature.
    let mut has_company = vec![false; counts.len()];
    for (bone, parent) in skeleton.bones().filter_map(|bone| Some((bone.index(), skeleton.parent(bone)?.index()))) {
        if originals[bone].is_some() && originals[parent].is_some() {
            (has_company[bone], has_company[parent]) = (true, true);
        }
    }
    originals.into_iter().zip(has_company).map(|(original, has_company)| original.filter(|_| has_company)).collect()
}

fn branch_sizes(skeleton: &Skeleton) -> Vec<usize> {
    let mut counts = vec![1; skeleton.list().len()];
    for (bone, parent) in skeleton.bones().rev().filter_map(|bone| Some((bone, skeleton.parent(bone)?))) {
        counts[parent.index()] += counts[bone.index()];
    }
    counts
}
