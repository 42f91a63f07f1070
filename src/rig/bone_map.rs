//! Which bone plays each humanoid role.

use std::ops::{Index, IndexMut};

use super::HumanBone;
use crate::asset::BoneId;

/// The bone that plays each role. No bone plays two.
#[derive(Clone)]
pub(super) struct BoneMap([Option<BoneId>; HumanBone::ALL.len()]);

impl BoneMap {
    pub const EMPTY: Self = Self([None; HumanBone::ALL.len()]);

    pub fn role(&self, bone: BoneId) -> Option<HumanBone> {
        self.0.iter().position(|&mapped| mapped == Some(bone)).map(|index| HumanBone::ALL[index])
    }

    /// The bones that play a role.
    pub fn bones(&self) -> impl Iterator<Item = BoneId> {
        self.0.iter().flatten().copied()
    }

    /// The roles that a humanoid must have and this map lacks.
    pub fn missing_essentials(&self) -> impl Iterator<Item = HumanBone> {
        use HumanBone::*;
        let arms = [LeftUpperArm, LeftLowerArm, RightUpperArm, RightLowerArm];
        let legs = [LeftUpperLeg, LeftLowerLeg, RightUpperLeg, RightLowerLeg];
        [Hips].into_iter().chain(arms).chain(legs).filter(|&role| self[role].is_none())
    }
}

impl Index<HumanBone> for BoneMap {
    type Output = Option<BoneId>;

    fn index(&self, role: HumanBone) -> &Option<BoneId> {
        &self.0[role as usize]
    }
}

impl IndexMut<HumanBone> for BoneMap {
    fn index_mut(&mut self, role: HumanBone) -> &mut Option<BoneId> {
        &mut self.0[role as usize]
    }
}
