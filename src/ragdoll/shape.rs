use super::{
    Limb,
    anatomy::Anatomy,
    fitting::{self, RagdollData},
};
use crate::{
    Error, Result,
    asset::{BoneId, Shared},
    look::Look,
    rig::HumanBone,
};

/// The capsules, masses and joint limits of a character. It is a cheap handle.
///
/// [`Ragdolls`](super::Ragdolls) makes one for each look by itself. Make your own to read or adjust it.
#[derive(Clone, Debug)]
pub struct Ragdoll(pub(super) Shared<RagdollData>);

impl Ragdoll {
    /// Fits limbs to a look's skeleton and skin. They weigh 70 kg in all.
    pub fn new(look: &Look) -> Result<Self> {
        let anatomy =
            if look.rig().is_humanoid() { Anatomy::of_humanoid(look.rig()) } else { Anatomy::of_creature(look) };
        let data = fitting::fit(anatomy?, look);
        data.limbs.iter().try_for_each(Limb::check).map_err(|error| error.within("ragdoll"))?;
        Ok(Self(Shared::new(data)))
    }

    /// Each limb with the bone that it turns, the hips first. Any other bone keeps its pose and goes with a limb.
    pub fn bones(&self) -> impl ExactSizeIterator<Item = (BoneId, &Limb)> {
        self.0.anatomy.segments.iter().map(|segment| segment.bone).zip(&self.0.limbs)
    }

    /// The same, by a humanoid's roles. Any other rig has none.
    pub fn limbs(&self) -> impl ExactSizeIterator<Item = (HumanBone, &Limb)> {
        self.0.anatomy.roles.iter().copied().zip(&self.0.limbs)
    }

    /// Changes one limb. If the result is not valid, nothing changes.
    pub fn edit_limb(&mut self, bone: HumanBone, edit: impl FnOnce(&mut Limb)) -> Result<()> {
        let Some(index) = self.limbs().position(|(role, _)| role == bone) else {
            let names: Vec<_> = self.limbs().map(|(role, _)| role.to_string()).collect();
            return Err(Error::unknown("limb", &bone.to_string(), names.iter().map(String::as_str)));
        };
        self.edit(index, edit).map_err(|error| error.within(format_args!("limb {bone}")))
    }

    /// The same, for the limb that turns a bone of any rig.
    pub fn edit_bone(&mut self, bone: BoneId, edit: impl FnOnce(&mut Limb)) -> Result<()> {
        let index = self.bones().position(|(own, _)| own == bone);
        self.edit(index.ok_or_else(|| Error::invalid("bone", "no limb turns it; see `Ragdoll::bones`"))?, edit)
    }

    fn edit(&mut self, index: usize, edit: impl FnOnce(&mut Limb)) -> Result<()> {
        let mut limb = self.0.limbs[index];
        edit(&mut limb);
        limb.check()?;
        self.0.make_mut().limbs[index] = limb;
        Ok(())
    }

    /// The height of the figure at rest, in model units.
    pub fn height(&self) -> f32 {
        self.0.height
    }
}
