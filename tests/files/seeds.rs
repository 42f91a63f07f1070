//! Users store seeds, names and keys, so these values may never change.

use throng::{Outfit, builtin};

#[test]
fn seeds_give_the_same_outfits_and_keys() {
    for (seed, text, key) in [
        (0, "Espresso,Teal,Forest,Brown", 0x0dfa_ae59_1982_378e),
        (1, "Bronze,Orange,Mustard,Charcoal", 0xba04_c4ac_bba9_4f7e),
        (2, "Bronze,Orange,Navy,Brown", 0x2256_c84e_8ee8_9d26),
        (42, "Chestnut,Slate,Teal,Charcoal", 0x23e2_7797_72a9_227f),
        (1_000_003, "Honey,Brown,Slate,Brown,sleeves", 0xd7f7_277b_3173_7718),
        (u64::MAX, "Ebony,Plum,Slate,Charcoal,sleeves", 0xdda0_f032_85ac_b9cf),
    ] {
        let outfit = Outfit::from_seed(seed);
        assert_eq!((outfit.to_string().as_str(), outfit.key()), (text, key), "seed {seed}");
    }
}

#[test]
fn a_thousand_seeds_give_the_same_keys() {
    let sum = (0..1000).map(|seed| Outfit::from_seed(seed).key()).fold(0, u64::wrapping_add);
    assert_eq!(sum, 0xa559_d39f_30d6_e449);
}

#[test]
fn names_give_the_same_outfits() {
    for (name, text) in [
        ("", "Chestnut,White,Sky,White"),
        ("Ada", "Ivory,Charcoal,White,Brown,sleeves"),
        ("ada", "Honey,Mustard,Brown,Brown"),
        ("Zoë 🦊", "Porcelain,Forest,Teal,Brown"),
    ] {
        assert_eq!(Outfit::from_name(name).to_string(), text, "{name}");
    }
}

#[test]
fn seeds_give_the_same_parts() {
    for (seed, extras) in [
        (0, "Hair_Curly"),
        (1, "Hair_Curly Coat_Winter Trim_Winter"),
        (2, "Hair_Curly Coat_Vest Prop_Briefcase"),
        (3, "Hair_Bun"),
        (4, "Hair_Short Prop_Umbrella"),
        (5, "Hair_Curly Coat_Winter Trim_Winter"),
        (6, "Hair_Long Hat_Beanie"),
        (7, "Hair_Ponytail Hat_Top Coat_Dress"),
        (42, "Hair_Short Hat_Fedora Coat_Vest Prop_Umbrella"),
        (u64::MAX, "Hair_Curly Coat_Jacket Prop_Glasses"),
    ] {
        let look = builtin::look(seed);
        let mut names: Vec<_> = look.parts().map(|part| part.name()).collect();
        names.dedup();
        assert_eq!(names.join(" "), format!("Skin Top Bottom Shoes Face {extras}"), "seed {seed}");
    }
}
