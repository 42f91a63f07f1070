//! The canonical names of a humanoid's bones.

use std::{fmt, str::FromStr};

use crate::{Error, Result};

macro_rules! human_bones {
    ($($variant:ident $name:literal,)+) => {
        /// A bone of a humanoid, whatever its file calls it. Left and right are the character's own.
        ///
        /// A shoulder is the clavicle. Finger bones count from the hand, leaving out those inside the palm. `Spine` is
        /// the lowest bone of the spine, `UpperChest` the highest of three or more, and `Neck` the lowest of the neck.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum HumanBone {
            $(#[doc = concat!("Written `", $name, "`.")] $variant,)+
        }

        impl HumanBone {
            /// Every bone, each after the one that carries it.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }
    };
}

human_bones! {
    Hips "hips",
    Spine "spine",
    Chest "chest",
    UpperChest "upper_chest",
    Neck "neck",
    Head "head",
    LeftShoulder "left_shoulder", LeftUpperArm "left_upper_arm",
    LeftLowerArm "left_lower_arm", LeftHand "left_hand",
    LeftUpperLeg "left_upper_leg", LeftLowerLeg "left_lower_leg",
    LeftFoot "left_foot", LeftToes "left_toes",
    RightShoulder "right_shoulder", RightUpperArm "right_upper_arm",
    RightLowerArm "right_lower_arm", RightHand "right_hand",
    RightUpperLeg "right_upper_leg", RightLowerLeg "right_lower_leg",
    RightFoot "right_foot", RightToes "right_toes",
    LeftThumb1 "left_thumb_1", LeftThumb2 "left_thumb_2", LeftThumb3 "left_thumb_3",
    LeftIndex1 "left_index_1", LeftIndex2 "left_index_2", LeftIndex3 "left_index_3",
    LeftMiddle1 "left_middle_1", LeftMiddle2 "left_middle_2", LeftMiddle3 "left_middle_3",
    LeftRing1 "left_ring_1", LeftRing2 "left_ring_2", LeftRing3 "left_ring_3",
    LeftLittle1 "left_little_1", LeftLittle2 "left_little_2", LeftLittle3 "left_little_3",
    RightThumb1 "right_thumb_1", RightThumb2 "right_thumb_2", RightThumb3 "right_thumb_3",
    RightIndex1 "right_index_1", RightIndex2 "right_index_2", RightIndex3 "right_index_3",
    RightMiddle1 "right_middle_1", RightMiddle2 "right_middle_2", RightMiddle3 "right_middle_3",
    RightRing1 "right_ring_1", RightRing2 "right_ring_2", RightRing3 "right_ring_3",
    RightLittle1 "right_little_1", RightLittle2 "right_little_2", RightLittle3 "right_little_3",
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// Shoulder, upper arm, lower arm and hand.
    pub fn arm(self) -> [HumanBone; 4] {
        run([HumanBone::LeftShoulder, HumanBone::RightShoulder][self as usize], 0)
    }

    /// Upper leg, lower leg, foot and toes.
    pub fn leg(self) -> [HumanBone; 4] {
        run([HumanBone::LeftUpperLeg, HumanBone::RightUpperLeg][self as usize], 0)
    }

    /// From the thumb to the little finger.
    pub fn fingers(self) -> [[HumanBone; 3]; 5] {
        std::array::from_fn(|finger| run([HumanBone::LeftThumb1, HumanBone::RightThumb1][self as usize], 3 * finger))
    }
}

fn run<const N: usize>(first: HumanBone, skip: usize) -> [HumanBone; N] {
    std::array::from_fn(|step| HumanBone::ALL[first as usize + skip + step])
}

impl HumanBone {
    /// The bone that carries this one in a body that has them all.
    pub(super) fn parent(self) -> Option<Self> {
        let starts_finger = |side: Side| side.fingers().iter().any(|finger| finger[0] == self);
        Some(match self {
            Self::Hips => return None,
            Self::LeftShoulder | Self::RightShoulder => Self::UpperChest,
            Self::LeftUpperLeg | Self::RightUpperLeg => Self::Hips,
            _ if starts_finger(Side::Left) => Self::LeftHand,
            _ if starts_finger(Side::Right) => Self::RightHand,
            _ => Self::ALL[self as usize - 1],
        })
    }
}

impl fmt::Display for HumanBone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for HumanBone {
    type Err = Error;

    /// Ignores case and underscores, so `left_hand` and `LeftHand` are the same.
    fn from_str(name: &str) -> Result<Self> {
        let plain = |name: &str| name.replace('_', "").to_ascii_lowercase();
        let wanted = plain(name);
        let found = Self::ALL.iter().copied().find(|bone| plain(bone.name()) == wanted);
        found.ok_or_else(|| Error::unknown("humanoid bone", name, Self::ALL.iter().map(|bone| bone.name())))
    }
}
