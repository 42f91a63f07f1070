//! Going back from a look to its recipe, so that a character who was dressed by hand can be saved.

use std::collections::BTreeSet;

use crate::{
    Result,
    look::{Fur, FurRecipe, Look, Recipe, Worn},
    rig::BodyZone,
};

impl Recipe {
    /// This recipe with the worn parts, visibility, dyes, tint, outfit, variant, hidden zones, morphs and fur of a look.
    ///
    /// A look does not know its files, so the body, attachments, materials and fur images stay as they are here.
    /// Parts that share a name all get the settings of the last.
    pub fn matching(&self, look: &Look) -> Result<Self> {
        let is_lent = |name: &str| {
            self.attachments.iter().any(|attachment| attachment.parts.iter().any(|part| part == name))
                && self.parts.as_ref().is_some_and(|parts| !parts.contains(name))
        };
        let own = look.parts().filter(|part| !part.skin().is_attached && !is_lent(part.name()));
        let is_not_worn = |(name, _): &(&String, _)| !look.parts().any(|part| part.answers_to(name));
        let mut recipe = Self {
            body: self.body.clone(),
            parts: Some(own.map(|part| part.name().into()).collect::<BTreeSet<_>>()),
            attachments: self.attachments.clone(),
            // An attachment's parts cannot be left off, so those that were hidden stay so.
            visibilities: self
                .visibilities
                .iter()
                .filter(is_not_worn)
                .map(|(name, shown)| (name.clone(), *shown))
                .collect(),
            materials: self.materials.clone(),
            material: self.material.clone(),
            outfit: look.0.outfit,
            variant: look.0.variant.clone(),
            morphs: look.0.morphs.iter().cloned().collect(),
            bones: self.bones.clone(),
            newer_fields: self.newer_fields.clone(),
            ..Self::default()
        };
        recipe.set_tint(look.0.tint)?;
        for worn in &look.0.worn {
            let (name, is_hidden) = (worn.part.name(), |zone: &BodyZone| worn.hidden_zones & 1 << *zone as u8 != 0);
            recipe.set_visibility(name, worn.visibility);
            recipe.set_color(name, worn.color)?;
            recipe.set_outfitted(name, look.0.outfit.map(|_| worn.is_outfitted));
            recipe.set_hidden_zones(name, &BodyZone::ALL.iter().copied().filter(is_hidden).collect::<Vec<_>>());
            recipe.set_fur(name, self.fur_matching(worn).as_ref())?;
        }
        Ok(recipe)
    }

    fn fur_matching(&self, worn: &Worn) -> Option<FurRecipe> {
        let settings = Fur { pattern: None, distribution: None, chaos_map: None, ..Fur::clone(worn.fur.as_ref()?) };
        let images = self.fur(worn.part.name()).or_else(|| self.fur(worn.part.material().name()));
        Some(FurRecipe { settings, ..images.cloned().unwrap_or_default() })
    }
}
