use std::collections::{BTreeMap, BTreeSet};

use super::{
    Attachment, FurRecipe, Outfit, Visibility, appearance::check_morph_weight, asset_path, attachment::Mount, list,
};
use crate::{
    Result,
    asset::Color,
    error::ensure,
    rig::{BodyZone, HumanBone},
};

/// A look told by names and paths alone, to be stored or sent. A `scene::Library` makes a [`Look`](super::Look) of it.
///
/// Values and paths are checked as they are set, and part names when the look is made. Paths are relative to the
/// asset folder, with `/` between folders, and cannot leave it. The order of calls does not matter: a setting for a
/// part's own name wins over one for its material's name.
///
/// [`Display`](std::fmt::Display) and [`FromStr`](std::str::FromStr) give the one-line text form.
///
/// ```
/// # use throng::Recipe;
/// let mut recipe = Recipe::new();
/// recipe.set_body(Some("builtin:brute"))?;
/// recipe.set_colors("Top=Navy;Hair=0.2 0.15 0.1")?;
/// assert_eq!(recipe.to_string(), "look1|builtin:brute|||Hair=0.2 0.15 0.1;Top=Navy");
/// assert_eq!(recipe.to_string().parse::<Recipe>()?, recipe);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recipe {
    pub(crate) body: Option<String>,
    pub(crate) parts: Option<BTreeSet<String>>,
    pub(crate) attachments: Vec<Attachment>,
    pub(crate) visibilities: BTreeMap<String, Visibility>,
    pub(crate) colors: BTreeMap<String, Color>,
    pub(crate) materials: BTreeMap<String, String>,
    pub(crate) material: Option<String>,
    pub(crate) tint: Option<Color>,
    pub(crate) outfit: Option<Outfit>,
    pub(crate) outfitted: BTreeMap<String, bool>,
    pub(crate) hidden_zones: BTreeMap<String, Vec<BodyZone>>,
    pub(crate) morphs: BTreeMap<String, f32>,
    pub(crate) bones: BTreeMap<HumanBone, Option<String>>,
    pub(crate) fur: BTreeMap<String, FurRecipe>,
    pub(crate) variant: Option<String>,
    /// The end of a text form from a later release, as it was read.
    pub(crate) newer_fields: String,
}

impl Recipe {
    /// The most attachments that a recipe holds.
    pub const MAX_ATTACHMENTS: usize = 1024;

    /// The library's mannequin, as it comes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the body: a model's path, a name such as `builtin:person`, or `None` for the library's mannequin.
    pub fn set_body(&mut self, model: Option<&str>) -> Result<()> {
        self.body = model.map(asset_path::model).transpose()?;
        Ok(())
    }

    /// Which of the body's parts are worn. `None` means all, or for `builtin:person` the five that it always wears.
    pub fn set_parts(&mut self, names: Option<&[&str]>) {
        self.parts = names.map(|names| names.iter().map(|&name| name.into()).collect());
    }

    /// Wears parts from another file. An attachment that is already there stays as it is.
    pub fn attach(&mut self, attachment: Attachment) -> Result<()> {
        let (attachment, most) = (attachment.validated()?, Self::MAX_ATTACHMENTS);
        if let Mount::Fixed { offset, .. } = &attachment.mount {
            // A scene file holds no more, and every recipe must be fit to save in one.
            const LARGEST: f32 = 1e9;
            for (field, vector) in [("translation", offset.translation), ("scale", offset.scale)] {
                ensure!(vector.abs().max_element() <= LARGEST, field, "each number must be within {LARGEST} of zero");
            }
        }
        if !self.attachments.contains(&attachment) {
            ensure!(self.attachments.len() < most, "attachments", "there are more than the limit of {most}");
            self.attachments.push(attachment);
        }
        Ok(())
    }

    /// Removes every attachment from this model, and says whether there was one.
    pub fn detach(&mut self, model: &str) -> bool {
        let (before, model) = (self.attachments.len(), asset_path::model(model).unwrap_or_default());
        self.attachments.retain(|attachment| attachment.model != model);
        self.attachments.len() < before
    }

    /// Shows parts, hides them, or leaves only their shadows.
    pub fn set_visibility(&mut self, name: &str, visibility: Visibility) {
        store(&mut self.visibilities, name, (visibility != Visibility::Shown).then_some(visibility));
    }

    /// Sets the visibility of each part in a list such as `Hat;Cape`.
    pub fn set_visibilities(&mut self, names: &str, visibility: Visibility) -> Result<()> {
        list::names(names)?.iter().for_each(|name| self.set_visibility(name, visibility));
        Ok(())
    }

    /// Dyes parts. White clears it.
    pub fn set_color(&mut self, name: &str, color: Color) -> Result<()> {
        store(&mut self.colors, name, unless_white(color.validated("colour")?));
        Ok(())
    }

    /// Dyes each part in a list such as `Coat=0.56 0.14 0.16;Hair=#35241c;Hat=Navy`.
    pub fn set_colors(&mut self, colors: &str) -> Result<()> {
        self.set_each(colors, |recipe, name, color| recipe.set_color(name, color.parse()?))
    }

    /// Replaces the material of parts with a material file.
    pub fn set_material(&mut self, name: &str, path: Option<&str>) -> Result<()> {
        store(&mut self.materials, name, path.map(asset_path::file).transpose()?);
        Ok(())
    }

    /// Replaces the material of each part in a list such as `Skin=skin.toml;Armour=damaged.toml`. `Skin=` clears one.
    pub fn set_materials(&mut self, materials: &str) -> Result<()> {
        self.set_each(materials, |recipe, name, path| recipe.set_material(name, list::optional(path)?.as_deref()))
    }

    /// Replaces the material of every part that has neither its own replacement nor the outfit.
    pub fn set_all_materials(&mut self, path: Option<&str>) -> Result<()> {
        self.material = path.map(asset_path::file).transpose()?;
        Ok(())
    }

    /// Chooses among the material variants of the worn parts' files.
    pub fn set_variant(&mut self, name: Option<&str>) {
        self.variant = name.map(Into::into);
    }

    /// Multiplies the colour of every part. White clears it.
    pub fn set_tint(&mut self, tint: Color) -> Result<()> {
        self.tint = unless_white(tint.validated("tint")?);
        Ok(())
    }

    /// Paints a humanoid in four colours, in place of its textures.
    pub fn set_outfit(&mut self, outfit: Option<Outfit>) -> Result<()> {
        outfit.as_ref().map_or(Ok(()), Outfit::check)?;
        self.outfit = outfit;
        Ok(())
    }

    /// Whether the outfit covers parts. `None` leaves that to the body.
    pub fn set_outfitted(&mut self, name: &str, outfitted: Option<bool>) {
        store(&mut self.outfitted, name, outfitted);
    }

    /// Hides the triangles of parts that lie in these zones.
    pub fn set_hidden_zones(&mut self, name: &str, zones: &[BodyZone]) {
        let zones: Vec<_> = BodyZone::ALL.iter().copied().filter(|zone| zones.contains(zone)).collect();
        store(&mut self.hidden_zones, name, (!zones.is_empty()).then_some(zones));
    }

    /// Sets a morph on every worn part that has it. `None` gives it back to the clips.
    pub fn set_morph(&mut self, name: &str, weight: Option<f32>) -> Result<()> {
        check_morph_weight(name, weight)?;
        store(&mut self.morphs, name, weight);
        Ok(())
    }

    /// Corrects the body's bone map: the bone called `name` plays `role`, or with `None` no bone does.
    pub fn set_bone(&mut self, role: HumanBone, name: Option<&str>) {
        self.bones.insert(role, name.map(Into::into));
    }

    /// Goes back to the detected bone map.
    pub fn clear_bones(&mut self) {
        self.bones.clear();
    }

    /// Grows fur on parts, or shaves them with `None`.
    pub fn set_fur(&mut self, name: &str, fur: Option<&FurRecipe>) -> Result<()> {
        let fur = fur.cloned().map(FurRecipe::validated).transpose().map_err(|error| error.within("fur"))?;
        store(&mut self.fur, name, fur);
        Ok(())
    }

    /// The chosen body, whether or not this machine has it.
    pub fn body(&self) -> Option<&str> {
        self.body.as_deref()
    }

    /// The names given to [`set_parts`](Self::set_parts), sorted.
    pub fn parts(&self) -> Option<impl Iterator<Item = &str>> {
        self.parts.as_ref().map(|names| names.iter().map(String::as_str))
    }

    /// The attachments, in the order they were added.
    pub fn attachments(&self) -> &[Attachment] {
        &self.attachments
    }

    /// The visibility that was set for this name.
    pub fn visibility(&self, name: &str) -> Visibility {
        self.visibilities.get(name).copied().unwrap_or_default()
    }

    /// The dye that was set for this name, or white.
    pub fn color(&self, name: &str) -> Color {
        self.colors.get(name).copied().unwrap_or(Color::WHITE)
    }

    /// The material file that was set for this name.
    pub fn material(&self, name: &str) -> Option<&str> {
        self.materials.get(name).map(String::as_str)
    }

    /// The material variant.
    pub fn variant(&self) -> Option<&str> {
        self.variant.as_deref()
    }

    /// The tint, or white.
    pub fn tint(&self) -> Color {
        self.tint.unwrap_or(Color::WHITE)
    }

    /// The outfit.
    pub fn outfit(&self) -> Option<Outfit> {
        self.outfit
    }

    /// The weight that was set for a morph.
    pub fn morph(&self, name: &str) -> Option<f32> {
        self.morphs.get(name).copied()
    }

    /// The fur that was set for this name.
    pub fn fur(&self, name: &str) -> Option<&FurRecipe> {
        self.fur.get(name)
    }

    /// Calls `set` for each `NAME=VALUE`, and keeps the changes only if every call succeeds.
    pub(super) fn set_each(&mut self, pairs: &str, set: impl Fn(&mut Self, &str, &str) -> Result<()>) -> Result<()> {
        let mut edited = self.clone();
        list::pairs(pairs)?.iter().try_for_each(|(name, value)| set(&mut edited, name, value))?;
        *self = edited;
        Ok(())
    }

    pub(crate) fn names_with(&self, wanted: Visibility) -> impl Iterator<Item = &String> {
        self.visibilities.iter().filter(move |(_, visibility)| **visibility == wanted).map(|(name, _)| name)
    }
}

fn store<T>(settings: &mut BTreeMap<String, T>, name: &str, value: Option<T>) {
    match value {
        Some(value) => settings.insert(name.into(), value),
        None => settings.remove(name),
    };
}

fn unless_white(color: Color) -> Option<Color> {
    (color != Color::WHITE).then_some(color)
}
