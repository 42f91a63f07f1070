//! A cast of characters made by code, so that nothing needs downloading.
//!
//! All are in metres with +Y up. They face +Z, stand on `y = 0`, and have their left at +X. Each model is built on
//! first use, and later calls return the same handles.
#![forbid(unsafe_code)]

mod armature;
mod curve;
mod fox;
mod human;
mod looks;
mod primitives;
mod scenery;
mod shape;
mod stride;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

pub use looks::look;

use crate::{Clip, Model};

static PERSON: LazyLock<Model> = LazyLock::new(|| human::person().expect("the built-in person is valid"));
static BRUTE: LazyLock<Model> = LazyLock::new(|| human::brute().expect("the built-in brute is valid"));
static SOLDIER: LazyLock<Model> = LazyLock::new(|| human::soldier().expect("the built-in soldier is valid"));
static HOUSE: LazyLock<Model> = LazyLock::new(|| scenery::house().expect("the built-in house is valid"));
static TREE: LazyLock<Model> = LazyLock::new(|| scenery::tree().expect("the built-in tree is valid"));
static ANIMAL: LazyLock<Model> = LazyLock::new(|| fox::fox().expect("the built-in fox is valid"));

/// A person about 1.75 m tall with a wardrobe, resting in an A pose, with Mixamo's bone names.
///
/// | Parts | Names |
/// |---|---|
/// | Always worn | `Skin`, `Face`, `Top`, `Bottom`, `Shoes` |
/// | Hair that fits under hats | `Hair_Short`, `Hair_Bob`, `Hair_Long`, `Hair_Ponytail` |
/// | Hair that does not | `Hair_Bun`, `Hair_Curly` |
/// | Beards | `Beard_Full`, `Beard_Moustache` |
/// | Hats | `Hat_Cap`, `Hat_Beanie`, `Hat_Fedora`, `Hat_Sun`, `Hat_Top` |
/// | Coats | `Coat_Jacket`, `Coat_Vest`, `Coat_Long`, `Coat_Dress`, `Coat_Winter` |
/// | Bands for fur, worn with `Coat_Winter` | `Trim_Winter` |
/// | Props in the right hand | `Prop_Briefcase`, `Prop_Lantern`, `Prop_Umbrella`, `Prop_Flag` |
/// | Worn props | `Prop_Backpack`, `Prop_Balloon`, `Prop_Glasses` |
///
/// `Face`, `Trim_Winter` and the props have their own colours. The rest are nearly white, to be dyed. `Face` has the
/// morphs `blink` and `smile`.
///
/// The clips `idle`, `walk`, `run`, `wave` and `cheer` loop in place; `walk` and `run` both start as the left heel
/// lands. `get_up_front` and `get_up_back` start lying face down and face up, and end in the first pose of `idle`.
pub fn person() -> Model {
    PERSON.clone()
}

/// A broad humanoid with short legs and long arms, and no clips: a body to retarget those of [`person`] to.
///
/// It rests in a T pose, has Unreal's bone names, and each bone's X axis lies along the bone. Its parts are `Skin`,
/// `Face`, `Hair`, `Top`, `Bottom` and `Shoes`, all in their own colours.
pub fn brute() -> Model {
    BRUTE.clone()
}

/// A fox about 0.6 m tall in its own colours, with the looping clips `idle`, `walk`, `run`, `wave` and `cheer`.
///
/// The part `Body` is made for growing fur on. `Face` holds the eyes and nose.
pub fn animal() -> Model {
    ANIMAL.clone()
}

/// The figure of [`person`] in arms, with the same bones.
///
/// It has `Skin`, `Face`, `Top`, `Bottom`, `Shoes`, `Beard`, `Armor`, `Helmet`, `Crest`, `Shield` and `Shield_Rim`, and for
/// the right hand `Sword`, `Spear` and `Banner`. `Top`, `Crest`, `Shield` and `Banner` are white, for a team's colour.
///
/// The clips `idle`, `walk`, `run`, `cheer` and `attack` loop in place. `fall` ends where `get_up_back` starts.
pub fn soldier() -> Model {
    SOLDIER.clone()
}

/// A house 6.6 m wide and 8 m deep, with a gable toward +Z. Its parts are `Walls`, which are white, `Roof` and `Trim`.
pub fn house() -> Model {
    HOUSE.clone()
}

/// A tree about 8 m tall, with the parts `Trunk` and `Leaves`.
pub fn tree() -> Model {
    TREE.clone()
}

/// The speed in metres a second at which a character must travel along its +Z for its feet not to slide.
///
/// It is 0 for every clip but the built-in `walk` and `run` clips.
pub(crate) fn stride_speed(clip: &Clip) -> f32 {
    let gaits = [
        (&PERSON, "walk", human::WALK),
        (&PERSON, "run", human::RUN),
        (&ANIMAL, "walk", fox::WALK),
        (&ANIMAL, "run", fox::RUN),
    ];
    // Names are compared first so that most other clips do not cause a model to be built.
    let found = gaits.iter().find(|(model, name, _)| clip.name() == *name && model.clips().contains(clip));
    found.map_or(0.0, |(_, _, stride)| stride.speed)
}
