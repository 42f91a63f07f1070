//! The two ways to divide a body: zones to hide and regions to dress.

use std::{fmt, str::FromStr};

use super::HumanBone;
use crate::{Error, Result};

/// A zone of the body, which a character can hide under its clothes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum BodyZone {
    /// The head and the neck.
    Head,
    /// The spine and the clavicles.
    Torso,
    /// The upper arms and the forearms.
    Arms,
    /// The hands and the fingers.
    Hands,
    /// The pelvis, the thighs and the shins.
    Legs,
    /// The feet and the toes.
    Feet,
}

impl BodyZone {
    /// Every zone, from the head down.
    pub const ALL: &[Self] = &[Self::Head, Self::Torso, Self::Arms, Self::Hands, Self::Legs, Self::Feet];

    fn name(self) -> &'static str {
        ["head", "torso", "arms", "hands", "legs", "feet"][self as usize]
    }

    pub(super) fn of(bone: HumanBone) -> Self {
        use HumanBone::*;
        match bone {
            Neck | Head => Self::Head,
            Spine | Chest | UpperChest | LeftShoulder | RightShoulder => Self::Torso,
            LeftUpperArm | LeftLowerArm | RightUpperArm | RightLowerArm => Self::Arms,
            Hips | LeftUpperLeg | LeftLowerLeg | RightUpperLeg | RightLowerLeg => Self::Legs,
            LeftFoot | LeftToes | RightFoot | RightToes => Self::Feet,
            _ => Self::Hands,
        }
    }
}

impl fmt::Display for BodyZone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for BodyZone {
    type Err = Error;

    /// Ignores case.
    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.iter().copied().find(|zone| zone.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::unknown("body zone", name, Self::ALL.iter().map(|zone| zone.name())))
    }
}

/// A region of the body that takes one of an outfit's colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Region {
    /// The head, the neck and the hands, and the forearms without sleeves.
    Skin,
    /// The spine, the clavicles and the upper arms, and the forearms with sleeves.
    Top,
    /// The pelvis and the legs.
    Bottom,
    /// The feet and the toes.
    Shoes,
}

impl Region {
    /// Every region, in order.
    pub const ALL: &[Self] = &[Self::Skin, Self::Top, Self::Bottom, Self::Shoes];

    pub(super) fn of(bone: HumanBone, sleeves: bool) -> Self {
        let is_bare_forearm = !sleeves && matches!(bone, HumanBone::LeftLowerArm | HumanBone::RightLowerArm);
        match BodyZone::of(bone) {
            BodyZone::Head | BodyZone::Hands => Self::Skin,
            BodyZone::Arms if is_bare_forearm => Self::Skin,
            BodyZone::Torso | BodyZone::Arms => Self::Top,
            BodyZone::Legs => Self::Bottom,
            BodyZone::Feet => Self::Shoes,
        }
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["skin", "top", "bottom", "shoes"][*self as usize])
    }
}
