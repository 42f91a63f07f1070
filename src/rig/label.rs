//! What a bone's name says about it.

use super::human_bone::Side;
use crate::asset::Skeleton;

/// The body part that a name mentions. The hierarchy settles the vague ones, such as `Arm`, `Leg` and `Shoulder`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Root,
    Hips,
    Spine,
    Neck,
    Head,
    Shoulder,
    Arm,
    UpperArm,
    LowerArm,
    Wrist,
    Hand,
    Palm,
    /// From 0 for the thumb to 4 for the little finger.
    Digit(usize),
    Finger,
    Leg,
    UpperLeg,
    LowerLeg,
    Foot,
    Toes,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Label {
    pub kind: Option<Kind>,
    pub side: Option<Side>,
}

/// Any of these marks a bone that steers or holds something, and is no part of the body.
const HELPER_WORDS: &[&str] = &[
    "ik", "fk", "pole", "target", "control", "ctrl", "mch", "org", "vis", "tweak", "twist", "roll", "socket", "slot",
    "attach", "sec", "adj", "end",
];
const FILLER_WORDS: &[&str] = &[
    "joint",
    "jnt",
    "bone",
    "bn",
    "bind",
    "bnd",
    "def",
    "base",
    "c",
    "m",
    "j",
    "proximal",
    "intermediate",
    "distal",
    "bend",
    "stretch",
    "x",
];

/// A label for each bone.
pub(super) fn read_labels(skeleton: &Skeleton) -> Vec<Label> {
    let names = || skeleton.list().iter().map(|bone| without_namespace(&bone.name));
    // Rigify's controls have plain names such as `head`; only its `DEF-` bones move the mesh.
    let is_rigify = names().any(|name| name.starts_with("DEF-thigh"));
    names().map(|name| if is_rigify && !name.starts_with("DEF-") { Label::default() } else { read(name) }).collect()
}

/// Drops the `_07` or `.001` that exporters add to make names unique.
pub(super) fn without_number(name: &str) -> &str {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    stem.strip_suffix(['_', '.']).filter(|_| stem.len() < name.len()).unwrap_or(name)
}

/// Drops `Armature|`, `rig:` and the forms that exporters give to `mixamorig:`.
pub(super) fn without_namespace(name: &str) -> &str {
    const MIXAMO: &str = "mixamorig";
    let name = name.rsplit([':', '|']).next().unwrap_or(name);
    match name.split_at_checked(MIXAMO.len()) {
        Some((prefix, rest)) if prefix.eq_ignore_ascii_case(MIXAMO) => {
            rest.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '_')
        }
        _ => name,
    }
}

/// Whether it names a bone that deforms the skin as a limb twists, and no control.
pub(super) fn is_twist(name: &str) -> bool {
    let words = words(without_namespace(name));
    let mut helpers = words.iter().filter(|word| HELPER_WORDS.contains(&word.as_str())).peekable();
    helpers.peek().is_some() && helpers.all(|word| word == "twist" || word == "roll")
}

fn read(name: &str) -> Label {
    let mut words = words(name);
    if words.iter().any(|word| HELPER_WORDS.contains(&word.as_str())) {
        return Label::default();
    }
    let side = words.iter().rev().find_map(|word| side_of(word));
    words.retain(|word| side_of(word).is_none() && !FILLER_WORDS.contains(&word.as_str()));
    // The last words decide: `LeftHandIndex` is a finger, and `Head_Hood` is no head.
    let ending = |count: usize| kind_of(&words[words.len().checked_sub(count)?..].concat());
    Label { kind: ending(2).or_else(|| ending(1)), side }
}

/// The runs of letters, split where the case changes, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in name.split(|letter: char| !letter.is_alphabetic()) {
        let letters: Vec<char> = run.chars().collect();
        let starts_word = |at: usize| {
            let lower_follows = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
            letters[at].is_uppercase() && (letters[at - 1].is_lowercase() || lower_follows)
        };
        let mut start = 0;
        for end in (1..=letters.len()).filter(|&at| at == letters.len() || starts_word(at)) {
            words.push(letters[start..end].iter().flat_map(|letter| letter.to_lowercase()).collect());
            start = end;
        }
    }
    words
}

fn side_of(word: &str) -> Option<Side> {
    match word {
        "l" | "left" => Some(Side::Left),
        "r" | "right" => Some(Side::Right),
        _ => None,
    }
}

fn kind_of(word: &str) -> Option<Kind> {
    Some(match word {
        "root" | "armature" | "rig" => Kind::Root,
        "hips" | "hip" | "pelvis" | "lowerbody" | "bodylow" => Kind::Hips,
        "spine" | "chest" | "upperchest" | "torso" | "abdomen" | "waist" | "upperbody" | "bodyup" => Kind::Spine,
        "abdomenlower" | "abdomenupper" | "chestlower" | "chestupper" => Kind::Spine,
        "neck" | "necklower" | "neckupper" => Kind::Neck,
        "head" => Kind::Head,
        "shoulder" | "clavicle" | "collar" | "collarbone" => Kind::Shoulder,
        "arm" => Kind::Arm,
        "upperarm" | "shldr" | "uparm" | "armupper" => Kind::UpperArm,
        "lowerarm" | "forearm" | "armlower" | "elbow" => Kind::LowerArm,
        "wrist" => Kind::Wrist,
        "hand" => Kind::Hand,
        "palm" | "carpal" | "metacarpal" => Kind::Palm,
        "thumb" | "thumbfinger" | "thumbmetacarpal" => Kind::Digit(0),
        "index" | "indexfinger" => Kind::Digit(1),
        "middle" | "mid" | "middlefinger" => Kind::Digit(2),
        "ring" | "ringfinger" => Kind::Digit(3),
        "pinky" | "little" | "pinkyfinger" | "littlefinger" => Kind::Digit(4),
        "finger" | "fingers" => Kind::Finger,
        "leg" => Kind::Leg,
        "upperleg" | "upleg" | "legupper" | "thigh" => Kind::UpperLeg,
        "lowerleg" | "leglower" | "calf" | "shin" | "knee" => Kind::LowerLeg,
        "foot" | "ankle" => Kind::Foot,
        "toe" | "toes" | "toebase" | "ball" => Kind::Toes,
        _ => return None,
    })
}
