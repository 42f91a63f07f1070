//! The calls that make looks from a library's files.

use super::{Library, assets};
use crate::{
    Result,
    asset::Warning,
    error::quoted,
    look::{Look, Recipe, asset_path, list},
};

impl Library {
    /// Loads the model to use for a recipe with no body, or with one that is absent, in place of `builtin:person`.
    pub fn with_mannequin(mut self, path: &str) -> Result<Self> {
        self.model(path)?;
        self.mannequin = asset_path::model(path)?;
        self.looks.clear();
        Ok(self)
    }

    /// Makes the look. Equal recipes give the same handle, and all looks share their meshes.
    ///
    /// If this machine lacks the body, the mannequin stands in with whatever of the recipe fits it, and there is a
    /// warning. Any other unknown name or unreadable file is an error.
    pub fn look(&mut self, recipe: &Recipe) -> Result<(Look, Vec<Warning>)> {
        let absent = match &recipe.body {
            Some(body) => self
                .model(body)
                .map(|_| None)
                .or_else(|error| if assets::is_absent(&error) { Ok(Some(body)) } else { Err(error) })?,
            None => None,
        };
        let look = self.dress(recipe, absent.is_some()).map_err(|fault| fault.error)?;
        let warn = |body: &String| {
            Warning(format!("this machine lacks the body {}, so the mannequin stands in", quoted(body)))
        };
        Ok((look, absent.map(warn).into_iter().collect()))
    }

    /// Replaces the material of each part in a list such as `Skin=skin.toml;Armour=damaged.toml`. `Skin=` clears one.
    pub fn set_materials(&mut self, look: &mut Look, materials: &str) -> Result<()> {
        look.all_or_nothing(|look| {
            list::pairs(materials)?.iter().try_for_each(|(name, path)| {
                let material = list::optional(path)?.map(|path| self.material(&path)).transpose()?;
                look.set_material(name, material.as_ref())
            })
        })
    }
}
