//! The humanoids, which are cut from the same patterns.

mod arms;
mod clothes;
mod coats;
mod face;
mod figure;
mod hair;
mod hats;
mod head;
mod limbs;
mod motion;
mod props;

use face::{Features, face};
use figure::{BRUTE, CHEST, Figure, HAND, HEAD, HIPS, PERSON};
pub use motion::{RUN, WALK};

use super::{
    armature::Side,
    shape::{Shape, Weights, material, rgb},
};
use crate::{Material, Model, Result};

pub fn person() -> Result<Model> {
    let figure = &PERSON;
    let armature = figure.mixamo_armature()?;
    let mut parts = vec![face(figure, &armature, Features { iris: 0x7a4a26, scowl: 0.0, has_tusks: false })?];
    let coats = [
        ("Coat_Jacket", 0.65, coats::jacket(figure)),
        ("Coat_Vest", 0.85, coats::vest(figure)),
        ("Coat_Long", 0.85, coats::long_coat(figure)),
        ("Coat_Dress", 0.8, coats::dress(figure)),
        ("Coat_Winter", 0.8, coats::winter_coat(figure)),
        ("Trim_Winter", 1.0, coats::winter_trim(figure)),
    ];
    for (name, roughness, shape) in body(figure).into_iter().chain(coats) {
        parts.push(shape.skinned(&material(name, roughness)?, &armature, &[])?);
    }
    let headwear = [
        ("Hair_Short", 0.6, hair::short()),
        ("Hair_Bob", 0.5, hair::bob()),
        ("Hair_Long", 0.5, hair::long()),
        ("Hair_Ponytail", 0.55, hair::ponytail()),
        ("Hair_Bun", 0.55, hair::bun()),
        ("Hair_Curly", 0.8, hair::curly()),
        ("Beard_Full", 0.8, hair::full_beard()),
        ("Beard_Moustache", 0.8, hair::moustache()),
        ("Hat_Cap", 0.85, hats::cap()),
        ("Hat_Beanie", 1.0, hats::beanie()),
        ("Hat_Fedora", 0.9, hats::fedora()),
        ("Hat_Sun", 0.9, hats::sun_hat()),
        ("Hat_Top", 0.55, hats::top_hat()),
    ];
    for (name, roughness, shape) in headwear {
        parts.push(shape.placed(figure.head_space()).rigid(&material(name, roughness)?, &armature, HEAD)?);
    }
    let hand = Side::Right.slot(HAND);
    let props = [
        ("Prop_Briefcase", 0.5, props::briefcase(figure), hand),
        ("Prop_Lantern", 0.4, props::lantern(figure), hand),
        ("Prop_Umbrella", 0.55, props::umbrella(figure), hand),
        ("Prop_Flag", 0.8, props::flag(figure), hand),
        ("Prop_Backpack", 0.9, props::backpack(figure), CHEST),
        ("Prop_Balloon", 0.25, props::balloon(figure), HIPS),
        ("Prop_Glasses", 0.35, props::glasses(figure), HEAD),
    ];
    for (name, roughness, shape, slot) in props {
        parts.push(shape.rigid(&material(name, roughness)?, &armature, slot)?);
    }
    Model::new(&armature.skeleton, parts, motion::clips(&armature)?)
}

pub fn soldier() -> Result<Model> {
    let (figure, steel) = (&PERSON, rgb(arms::STEEL));
    let armature = figure.mixamo_armature()?;
    let metal = |name: &str, roughness: f32| Material::builder(name).metallic(1.0).roughness(roughness).build();
    let mut parts = vec![face(figure, &armature, Features { iris: 0x4a3a26, scowl: 0.8, has_tusks: false })?];
    for ((name, roughness, shape), color) in body(figure).into_iter().zip([0xe0ac86, 0xffffff, 0x5b4d41, 0x3d2c20]) {
        parts.push(shape.tinted(rgb(color)).skinned(&material(name, roughness)?, &armature, &[])?);
    }
    parts.push(coats::vest(figure).tinted(steel).skinned(&metal("Armor", 0.35)?, &armature, &[])?);
    let (right, left, [shield, rim]) = (Side::Right.slot(HAND), Side::Left.slot(HAND), arms::shield(figure));
    let on_head = |shape: Shape| shape.placed(figure.head_space());
    let rigid = [
        (metal("Helmet", 0.25)?, on_head(arms::helmet()), HEAD),
        (material("Crest", 0.9)?, on_head(arms::crest()), HEAD),
        (material("Beard", 0.8)?, on_head(hair::full_beard()).tinted(rgb(0x5b3a24)), HEAD),
        (material("Shield", 0.6)?, shield, left),
        (metal("Sword", 0.25)?, arms::sword(figure), right),
        (material("Spear", 0.45)?, arms::spear(figure), right),
        (material("Banner", 0.9)?, arms::banner(figure), right),
    ];
    for (material, shape, slot) in rigid {
        parts.push(shape.rigid(&material, &armature, slot)?);
    }
    // A rigid one would be taken for a second thing that the hand might hold.
    parts.push(rim.bound(Weights::of(left)).skinned(&metal("Shield_Rim", 0.3)?, &armature, &[])?);
    Model::new(&armature.skeleton, parts, motion::soldier_clips(&armature)?)
}

pub fn brute() -> Result<Model> {
    let figure = &BRUTE;
    let armature = figure.unreal_armature()?;
    let hair = hair::mohawk().placed(figure.head_space()).tinted(rgb(0xc2452d));
    let mut parts = vec![
        face(figure, &armature, Features { iris: 0xd9a21b, scowl: 1.0, has_tusks: true })?,
        hair.rigid(&material("Hair", 0.7)?, &armature, HEAD)?,
    ];
    for ((name, roughness, shape), color) in body(figure).into_iter().zip([0x86b25c, 0x9a6238, 0x4a5068, 0x5a3d2a]) {
        parts.push(shape.tinted(rgb(color)).skinned(&material(name, roughness)?, &armature, &[])?);
    }
    Model::new(&armature.skeleton, parts, Vec::new())
}

/// The name, roughness and shape of each undyed part that is always worn.
fn body(figure: &Figure) -> [(&'static str, f32, Shape); 4] {
    [
        ("Skin", 0.6, head::head(figure).and(limbs::bare_arm(figure).symmetric())),
        ("Top", 0.9, clothes::shirt(figure)),
        ("Bottom", 0.9, clothes::trousers(figure)),
        ("Shoes", 0.5, limbs::shoe(figure).symmetric()),
    ]
}
