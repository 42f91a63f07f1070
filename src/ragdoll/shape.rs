use super::{Capsule, anatomy::Anatomy, fitting};
use crate::{Error, Result, asset::Shared, error::ensure, look::Look, rig::HumanBone};

/// One rigid piece of a [`Ragdoll`], with the limits of the joint that it hangs by. Angles are in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limb {
    /// Where it is in the rest pose, in model space.
    pub capsule: Capsule,
    /// In kilograms, whatever the character's scale.
    pub mass: f32,
    /// The least and the most that it bends, from straight: forward, but backward for a knee and upward for a foot.
    pub bend: [f32; 2],
    /// How far it swings to either side. With no sway and no twist, the joint is a hinge.
    pub sway: f32,
    /// How far it turns either way about its length.
    pub twist: f32,
}

impl Limb {
    pub(super) fn is_hinge(&self) -> bool {
        self.sway == 0.0 && self.twist == 0.0
    }

    fn check(&self) -> Result<()> {
        use std::f32::consts::PI;
        let Self { capsule, mass, bend: [least, most], sway, twist } = *self;
        capsule.check()?;
        ensure!((1e-3..=1e6).contains(&mass), "mass", "{mass} is not from a gram to a thousand tonnes");
        ensure!(-PI <= least && least <= most && most <= PI, "bend", "{least} to {most} is not a range within -π to π");
        for (field, value) in [("sway", sway), ("twist", twist)] {
            ensure!((0.0..=PI).contains(&value), field, "{value} is not from 0 to π");
        }
        Ok(())
    }
}

/// The capsules, masses and joint limits of a humanoid. It is a cheap handle.
///
/// [`Ragdolls`](super::Ragdolls) makes one for each look by itself. Make your own to read or adjust it.
#[derive(Clone, Debug)]
pub struct Ragdoll(pub(super) Shared<RagdollData>);

#[derive(Clone)]
pub(super) struct RagdollData {
    pub anatomy: Anatomy,
    /// One for each of the anatomy's segments.
    pub limbs: Vec<Limb>,
    /// In model units.
    pub height: f32,
    /// How far above the model's origin the soles are.
    pub sole: f32,
}

impl Ragdoll {
    /// Fits limbs to a [humanoid](crate::Rig::is_humanoid) look's skeleton and skin. They weigh 70 kg in all.
    pub fn new(look: &Look) -> Result<Self> {
        let data = fitting::fit(Anatomy::of(look.rig())?, look);
        data.limbs.iter().try_for_each(Limb::check).map_err(|error| error.within("ragdoll"))?;
        Ok(Self(Shared::new(data)))
    }

    /// Each limb with the bone that it turns, the hips first. Any other bone keeps its pose and goes with a limb.
    pub fn limbs(&self) -> impl ExactSizeIterator<Item = (HumanBone, &Limb)> {
        self.0.anatomy.segments.iter().map(|segment| segment.role).zip(&self.0.limbs)
    }

    /// Changes one limb. If the result is not valid, nothing changes.
    pub fn edit_limb(&mut self, bone: HumanBone, edit: impl FnOnce(&mut Limb)) -> Result<()> {
        let Some(index) = self.limbs().position(|(role, _)| role == bone) else {
            let names: Vec<_> = self.limbs().map(|(role, _)| role.to_string()).collect();
            return Err(Error::unknown("limb", &bone.to_string(), names.iter().map(String::as_str)));
        };
        let mut limb = self.0.limbs[index];
        edit(&mut limb);
        limb.check().map_err(|error| error.within(format_args!("limb {bone}")))?;
        self.0.make_mut().limbs[index] = limb;
        Ok(())
    }

    /// The height of the figure at rest, in model units.
    pub fn height(&self) -> f32 {
        self.0.height
    }
}
