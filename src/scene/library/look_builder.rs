//! Follows a recipe, step by step.

use std::collections::BTreeMap;

use super::{Library, state::PERSON};
use crate::{
    Error, Result,
    asset::{Model, Part, Skeleton, Texture, current_expression_name},
    error::ensure,
    look::{Attachment, Fur, FurRecipe, Look, Mount, Recipe, Visibility, asset_path::BUILTIN_PREFIX},
    rig::HumanBone,
};

/// On the built-in humanoids, what an outfit is for.
const PLAIN_PARTS: [&str; 4] = ["Skin", "Top", "Bottom", "Shoes"];
/// Stops one short message from making a look that takes seconds to build and draw.
const MAX_PARTS: usize = 4096;

/// An error, and the setting that caused it, by which a scene file finds the line.
pub(in crate::scene) struct RecipeError {
    pub field: &'static str,
    pub name: String,
    pub error: Error,
}

struct LookBuilder<'a> {
    library: &'a mut Library,
    look: Look,
    /// Every part that the recipe could wear. Settings for those that it does not wear are allowed.
    wardrobe: Vec<Part>,
    /// The mannequin stands in for an absent body, so what does not fit is left out.
    stands_in: bool,
}

fn blame<T>(field: &'static str, name: impl ToString, result: Result<T>) -> Result<T, RecipeError> {
    result.map_err(|error| RecipeError { field, name: name.to_string(), error })
}

impl Library {
    pub(in crate::scene) fn dress(&mut self, recipe: &Recipe, stands_in: bool) -> Result<Look, RecipeError> {
        let chosen = recipe.body.as_ref().filter(|_| !stands_in);
        let path = self.true_name(chosen.unwrap_or(&self.mannequin)).to_owned();
        let body = blame("body", "", self.model(&path))?;
        let key = (body.clone(), recipe.to_string());
        if let Some(look) = self.looks.get(&key) {
            return Ok(look);
        }
        let is_below = |folder: &String| path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
        let keeps_textures = chosen.is_some() && self.body_folder.as_ref().is_some_and(is_below);
        // Bone names belong to the body that the recipe chose.
        let look =
            self.bare_look(body.skeleton(), recipe.bones.clone().into_iter().filter(|_| !stands_in).collect())?;
        let mut builder = LookBuilder { library: self, look, wardrobe: body.parts().to_vec(), stands_in };
        builder.wear_body(recipe, &body, path == PERSON)?;
        for worn in &mut builder.look.0.make_mut().worn {
            let is_extra = path.starts_with(BUILTIN_PREFIX) && !PLAIN_PARTS.contains(&worn.part.name());
            worn.is_outfitted &= !keeps_textures && !is_extra;
        }
        for (index, attachment) in recipe.attachments.iter().enumerate() {
            builder.step("attach", index, |builder| builder.attach(attachment))?;
        }
        builder.apply_settings(recipe)?;
        let look = builder.look;
        Ok(self.looks.insert(key, look))
    }

    pub(in crate::scene) fn body_path<'a>(&'a self, recipe: &'a Recipe) -> &'a str {
        self.true_name(recipe.body.as_ref().unwrap_or(&self.mannequin))
    }

    fn bare_look(&mut self, skeleton: &Skeleton, bones: Vec<(HumanBone, Option<String>)>) -> Result<Look, RecipeError> {
        let key = (skeleton.clone(), bones);
        if let Some(look) = self.bare_looks.get(&key) {
            return Ok(look);
        }
        let mut look = Look::bare(skeleton);
        for &(role, ref bone) in &key.1 {
            look.0.make_mut().rig = match bone {
                Some(bone) => blame("bones", role, look.rig().with_bone(role, bone))?,
                None => look.rig().without_bone(role),
            };
        }
        Ok(self.bare_looks.insert(key, look))
    }

    fn fur(&mut self, recipe: &FurRecipe) -> Result<Fur> {
        let mut image = |path: &Option<String>| path.as_ref().map(|path| self.image(path)).transpose();
        Ok(Fur {
            pattern: image(&recipe.pattern)?,
            distribution: image(&recipe.distribution)?.as_ref().map(Texture::new),
            chaos_map: image(&recipe.chaos_map)?.as_ref().map(Texture::new),
            ..recipe.settings.clone()
        })
    }
}

impl LookBuilder<'_> {
    fn step(
        &mut self,
        field: &'static str,
        name: impl ToString,
        step: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<(), RecipeError> {
        let outcome = step(self);
        if self.stands_in { Ok(()) } else { blame(field, name, outcome) }
    }

    fn wear_body(&mut self, recipe: &Recipe, body: &Model, is_person: bool) -> Result<(), RecipeError> {
        let is_usual = |part: &Part| !is_person || part.name() == "Face" || PLAIN_PARTS.contains(&part.name());
        let names = || recipe.parts.iter().flatten();
        for name in names().filter(|_| !self.stands_in) {
            blame("parts", name, body.parts_named(name))?;
        }
        let wears_usual = recipe.parts.is_none() || self.stands_in;
        let is_worn = |part: &&Part| wears_usual && is_usual(part) || names().any(|name| part.answers_to(name));
        blame("parts", "", self.look.wear(body.parts().iter().filter(is_worn)))?;
        self.show_named(0, |part| names().any(|name| part.answers_to(name)));
        Ok(())
    }

    /// A part that its file hides is shown if it is asked for by name.
    fn show_named(&mut self, first: usize, is_named: impl Fn(&Part) -> bool) {
        let hidden = self.look.0.make_mut().worn[first..].iter_mut().filter(|worn| worn.part.is_hidden_by_default());
        hidden.filter(|worn| is_named(&worn.part)).for_each(|worn| worn.visibility = Visibility::Shown);
    }

    fn attach(&mut self, attachment: &Attachment) -> Result<()> {
        let (model, skeleton) = (self.library.model(&attachment.model)?, self.look.skeleton().clone());
        self.wardrobe.extend_from_slice(model.parts());
        let key = (skeleton.clone(), attachment.to_text());
        let (_, parts) = match self.library.attached.get(&key) {
            Some(mounted) => mounted,
            None => self.library.attached.insert(key, (model.clone(), mount(attachment, &model, &skeleton)?)),
        };
        let first = self.look.parts().len();
        ensure!(first + parts.len() <= MAX_PARTS, "attachments", "they take the look over {MAX_PARTS} parts");
        self.look.wear(&parts)?;
        self.show_named(first, |_| !attachment.parts.is_empty());
        // Even those from the body's own file keep their materials.
        self.look.0.make_mut().worn[first..].iter_mut().for_each(|worn| worn.is_outfitted = false);
        Ok(())
    }

    fn apply_settings(&mut self, recipe: &Recipe) -> Result<(), RecipeError> {
        self.each_part("hidden", &recipe.visibilities, |this, name, shown| this.look.set_visibility(name, *shown))?;
        self.each_part("colors", &recipe.colors, |this, name, color| this.look.set_color(name, *color))?;
        self.each_part("materials", &recipe.materials, |this, name, path| {
            this.look.set_material(name, Some(&this.library.material(path)?))
        })?;
        self.each_part("outfitted", &recipe.outfitted, |this, name, covered| this.look.set_outfitted(name, *covered))?;
        self.each_part("hidden_zones", &recipe.hidden_zones, |this, name, zones| {
            this.look.set_hidden_zones(name, zones)
        })?;
        self.each_part("fur", &recipe.fur, |this, name, fur| this.look.set_fur(name, Some(&this.library.fur(fur)?)))?;
        self.step("material", "", |this| {
            let material = recipe.material.as_ref().map(|path| this.library.material(path)).transpose()?;
            this.look.set_all_materials(material.as_ref());
            Ok(())
        })?;
        let is_only_unworn = |name: &&str| {
            let has_it = |part: &Part| part.variant_names().any(|known| known == *name);
            !self.look.parts().any(has_it) && self.wardrobe.iter().any(has_it)
        };
        let variant = recipe.variant().filter(|name| !is_only_unworn(name));
        self.step("variant", "", |this| this.look.set_variant(variant))?;
        self.step("tint", "", |this| this.look.set_tint(recipe.tint()))?;
        self.step("outfit", "", |this| this.look.set_outfit(recipe.outfit))?;
        for (name, &weight) in &recipe.morphs {
            let has_it = |part: &Part| {
                part.mesh().morph_names().any(|known| known == name || known == current_expression_name(name))
            };
            if self.look.parts().any(has_it) {
                self.step("morphs", name, |this| this.look.set_morph(name, Some(weight)))?;
            } else if !self.stands_in && !self.wardrobe.iter().any(has_it) {
                let known = self.wardrobe.iter().flat_map(|part| part.mesh().morph_names());
                return blame("morphs", name, Err(Error::unknown("morph", name, known)));
            }
        }
        Ok(())
    }

    fn each_part<T>(
        &mut self,
        field: &'static str,
        settings: &BTreeMap<String, T>,
        set: impl Fn(&mut Self, &str, &T) -> Result<()>,
    ) -> Result<(), RecipeError> {
        let mut settings: Vec<_> = settings.iter().collect();
        // Material names go first, so that a part's own name wins.
        settings.sort_by_cached_key(|(name, _)| self.look.parts().any(|part| part.name() == *name));
        for (name, value) in settings {
            if self.look.parts().any(|part| part.answers_to(name)) {
                self.step(field, name, |this| set(this, name, value))?;
            } else if !self.stands_in && !self.wardrobe.iter().any(|part| part.answers_to(name)) {
                let known = self.wardrobe.iter().flat_map(|part| [part.name(), part.material().name()]);
                return blame(field, name, Err(Error::unknown("part", name, known)));
            }
        }
        Ok(())
    }
}

fn mount(attachment: &Attachment, model: &Model, skeleton: &Skeleton) -> Result<Vec<Part>> {
    let names = &attachment.parts;
    names.iter().try_for_each(|name| model.parts_named(name).map(drop))?;
    let is_taken = |part: &&Part| names.is_empty() || names.iter().any(|name| part.answers_to(name));
    let taken = Model::new(model.skeleton(), model.parts().iter().filter(is_taken).cloned().collect(), Vec::new())?;
    match &attachment.mount {
        Mount::Bound(missing) => taken.parts_bound_to(skeleton, *missing),
        Mount::Fixed { bone, offset } => {
            taken.parts_fixed_to(skeleton, skeleton.bone(bone)?, offset.validated()?.matrix())
        }
    }
}
