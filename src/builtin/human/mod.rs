//! The two humanoids, which are cut from the same patterns.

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
    shape::{Shape, material, rgb},
};
use crate::{Model, Result};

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
