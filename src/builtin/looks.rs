//! Seeded looks for the built-in person.

use std::sync::LazyLock;

use super::person;
use crate::{Color, Look, NamedColor, Outfit, Region, Result, random::Random};

// Users keep seeds, so these lists and the order of the draws below must never change.
const HAIR_UNDER_HATS: usize = 4;
const HAIR: [&str; 6] = ["Hair_Short", "Hair_Bob", "Hair_Long", "Hair_Ponytail", "Hair_Bun", "Hair_Curly"];
const HAIR_COLORS: [u32; 7] = [0x1f1a19, 0x35241c, 0x5b3a24, 0x8a5a2e, 0xd3a559, 0xa8481f, 0xb9b7b4];
const BEARDS: [&str; 2] = ["Beard_Full", "Beard_Moustache"];
const HATS: [&str; 5] = ["Hat_Cap", "Hat_Beanie", "Hat_Fedora", "Hat_Sun", "Hat_Top"];
const COATS: [&str; 5] = ["Coat_Jacket", "Coat_Vest", "Coat_Long", "Coat_Dress", "Coat_Winter"];
const PROPS: [&str; 7] =
    ["Prop_Briefcase", "Prop_Lantern", "Prop_Umbrella", "Prop_Flag", "Prop_Balloon", "Prop_Glasses", "Prop_Backpack"];

/// Dresses [`person`] at random. A seed gives the same look on every platform and in every release.
pub fn look(seed: u64) -> Look {
    dress(seed).expect("every name is one of the person's parts")
}

fn dress(seed: u64) -> Result<Look> {
    static BARE: LazyLock<Look> = LazyLock::new(|| Look::bare(person().skeleton()));
    let (model, outfit, mut look) = (person(), Outfit::from_seed(seed), BARE.clone());
    let mut wear = |name: &str, color: Color| {
        look.wear(model.parts().iter().filter(|part| part.name() == name))?;
        look.set_color(name, color)?;
        // An outfit is for the body and its plain clothes.
        look.set_outfitted(name, ["Skin", "Top", "Bottom", "Shoes"].contains(&name))
    };
    for (name, region) in
        ["Skin", "Top", "Bottom", "Shoes"].into_iter().zip([Region::Skin, Region::Top, Region::Bottom, Region::Shoes])
    {
        wear(name, outfit.color(region))?;
    }
    wear("Face", Color::WHITE)?;

    let mut random = Random::new(!seed);
    let (hair, hair_color) = (random.below(HAIR.len()), Color::hex(HAIR_COLORS[random.below(HAIR_COLORS.len())]));
    wear(HAIR[hair], hair_color)?;
    // A draw past the end of a list means going without.
    let (beard, hat, coat, prop) = (
        BEARDS.get(random.below(4)),
        HATS.get(random.below(9)),
        COATS.get(random.below(9)),
        PROPS.get(random.below(16)),
    );
    let [hat_color, coat_color] = [(); 2].map(|()| NamedColor::CLOTH[random.below(12)].color());
    let is_winter = coat == Some(&"Coat_Winter");
    let has_room = |prop: &&&str| **prop != "Prop_Backpack" || !is_winter && HAIR[hair] != "Hair_Long";
    let extras = [
        (beard.filter(|_| hair == 0), hair_color),
        (hat.filter(|_| hair < HAIR_UNDER_HATS), hat_color),
        (coat, coat_color),
        (is_winter.then_some(&"Trim_Winter"), Color::WHITE),
        (prop.filter(has_room), Color::WHITE),
    ];
    for (name, color) in extras {
        name.map_or(Ok(()), |name| wear(name, color))?;
    }
    Ok(look)
}
