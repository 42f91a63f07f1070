//! A look, and the calls that change it.

use super::{Fur, LookData, Outfit, TeamMask, Visibility, Worn, list};
use crate::{
    Error, Result,
    asset::{Bounds, Color, Material, Model, Part, Shared, Skeleton, current_expression_name},
    error::{ensure, quoted},
    rig::{BodyZone, Rig},
};

/// A morph weight this large is a mistake, and would blow up the culling bounds.
const MAX_MORPH_WEIGHT: f32 = 100.0;

/// The parts that a character wears, with their colours and materials.
///
/// A clone is cheap and shares its data until either is changed. Characters with clones of one look share one record
/// on the GPU. Two looks are equal only if one is an unchanged clone of the other.
///
/// Wherever a method takes a name, it means every worn part with that name or that material name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Look(pub(crate) Shared<LookData>);

impl Look {
    /// Wears every part of a model.
    pub fn new(model: &Model) -> Self {
        let mut look = Self::bare(model.skeleton());
        look.0.make_mut().worn = model.parts().iter().map(Worn::new).collect();
        look
    }

    /// Wears nothing yet. This detects the skeleton's [`Rig`], so to make many looks, clone one.
    pub fn bare(skeleton: &Skeleton) -> Self {
        let rig = Rig::detect(skeleton);
        let (worn, morphs) = Default::default();
        Self(Shared::new(LookData {
            rig,
            worn,
            material: None,
            tint: Color::WHITE,
            outfit: None,
            morphs,
            variant: None,
        }))
    }

    /// The skeleton that carries the parts.
    pub fn skeleton(&self) -> &Skeleton {
        self.0.rig.skeleton()
    }

    /// The bone map that outfits, zones and retargeting use.
    pub fn rig(&self) -> &Rig {
        &self.0.rig
    }

    /// Replaces the detected bone map with a corrected one.
    pub fn set_rig(&mut self, rig: &Rig) -> Result<()> {
        ensure!(rig.skeleton() == self.skeleton(), "rig", "it was made for another skeleton");
        self.0.make_mut().rig = rig.clone();
        Ok(())
    }

    /// The worn parts, hidden ones too, in the order they were put on.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = &Part> {
        self.0.worn.iter().map(|worn| &worn.part)
    }

    /// Puts parts on. One that is already worn stays as it is.
    ///
    /// A part from another file must first be bound with [`Model::parts_bound_to`] or [`Model::parts_fixed_to`].
    pub fn wear<'a>(&mut self, parts: impl IntoIterator<Item = &'a Part>) -> Result<()> {
        let parts: Vec<_> = parts.into_iter().collect();
        for part in &parts {
            let element = format_args!("part {}", quoted(part.name()));
            ensure!(
                part.skeleton() == self.skeleton(),
                element,
                "it is bound to another skeleton; bind it to this one"
            );
        }
        let worn = &mut self.0.make_mut().worn;
        for part in parts {
            if worn.iter().all(|worn| worn.part != *part) {
                worn.push(Worn::new(part));
            }
        }
        Ok(())
    }

    /// Takes parts off, and forgets their settings.
    pub fn take_off(&mut self, name: &str) -> Result<()> {
        self.check_name(name)?;
        self.0.make_mut().worn.retain(|worn| !worn.part.answers_to(name));
        Ok(())
    }

    /// Shows parts, hides them, or leaves only their shadows.
    pub fn set_visibility(&mut self, name: &str, visibility: Visibility) -> Result<()> {
        self.edit(name, |worn| worn.visibility = visibility)
    }

    /// How a part is shown. One that is not worn counts as hidden.
    pub fn visibility(&self, part: &Part) -> Visibility {
        self.0.worn.iter().find(|worn| worn.part == *part).map_or(Visibility::Hidden, |worn| worn.visibility)
    }

    /// Dyes parts: the colour multiplies their material. White clears it.
    pub fn set_color(&mut self, name: &str, color: Color) -> Result<()> {
        let color = color.validated("colour")?;
        self.edit(name, |worn| worn.color = color)
    }

    /// A part's dye. It is white if there is none, or if the part is not worn.
    pub fn color(&self, part: &Part) -> Color {
        self.0.worn.iter().find(|worn| worn.part == *part).map_or(Color::WHITE, |worn| worn.color)
    }

    /// Sets the visibility of each part in a list such as `Hat;Cape`.
    ///
    /// In a list, write `;` in a name as `%3B`, `=` as `%3D` and `%` as `%25`.
    pub fn set_visibilities(&mut self, names: &str, visibility: Visibility) -> Result<()> {
        self.all_or_nothing(|look| {
            list::names(names)?.iter().try_for_each(|name| look.set_visibility(name, visibility))
        })
    }

    /// Dyes each part in a list such as `Coat=0.56 0.14 0.16;Hair=#35241c;Hat=Navy`.
    pub fn set_colors(&mut self, colors: &str) -> Result<()> {
        self.all_or_nothing(|look| {
            list::pairs(colors)?.iter().try_for_each(|(name, color)| look.set_color(name, color.parse()?))
        })
    }

    /// Replaces the material of parts. This wins over the outfit and over [`set_all_materials`](Self::set_all_materials).
    pub fn set_material(&mut self, name: &str, material: Option<&Material>) -> Result<()> {
        self.edit(name, |worn| worn.material = material.cloned())
    }

    /// Replaces the material of every part that has neither its own replacement nor the outfit.
    pub fn set_all_materials(&mut self, material: Option<&Material>) {
        self.0.make_mut().material = material.cloned();
    }

    /// Gives each part its material in one of its file's [variants](Model::variants), or with `None` its usual one.
    pub fn set_variant(&mut self, name: Option<&str>) -> Result<()> {
        let names = || self.parts().flat_map(Part::variant_names);
        if let Some(name) = name.filter(|name| names().all(|known| known != *name)) {
            return Err(Error::unknown("variant", name, names()));
        }
        self.0.make_mut().variant = name.map(Into::into);
        Ok(())
    }

    /// Multiplies the colour of every part. White clears it.
    pub fn set_tint(&mut self, tint: Color) -> Result<()> {
        self.0.make_mut().tint = tint.validated("tint")?;
        Ok(())
    }

    /// Hides the triangles of parts that lie in these zones, so that skin does not poke through clothes.
    pub fn set_hidden_zones(&mut self, name: &str, zones: &[BodyZone]) -> Result<()> {
        ensure!(zones.is_empty() || self.rig().is_humanoid(), "zones", "the skeleton is not a humanoid");
        self.edit(name, |worn| worn.hidden_zones = zones.iter().fold(0, |bits, &zone| bits | 1 << zone as u8))
    }

    /// Paints a humanoid in four colours, in place of its textures.
    pub fn set_outfit(&mut self, outfit: Option<Outfit>) -> Result<()> {
        if let Some(outfit) = &outfit {
            ensure!(self.rig().is_humanoid(), "outfit", "the skeleton is not a humanoid");
            outfit.check()?;
        }
        self.0.make_mut().outfit = outfit;
        Ok(())
    }

    /// Whether the outfit covers parts. By default it covers the model's own skinned parts.
    pub fn set_outfitted(&mut self, name: &str, outfitted: bool) -> Result<()> {
        self.edit(name, |worn| worn.is_outfitted = outfitted)
    }

    /// Says where parts take each wearer's [team colour](crate::Crowd::set_team_color). By default none does.
    pub fn set_team_mask(&mut self, name: &str, mask: Option<TeamMask>) -> Result<()> {
        let needs_regions = matches!(mask, Some(TeamMask::Region(_)));
        ensure!(!needs_regions || self.rig().is_humanoid(), "team mask", "the skeleton is not a humanoid");
        let is_finite = mask.as_ref().and_then(TeamMask::texture).is_none_or(|texture| texture.transform.is_finite());
        ensure!(is_finite, "texture transform", "it is not finite");
        let mask = mask.map(std::sync::Arc::new);
        self.edit(name, |worn| worn.team_mask = mask.clone())
    }

    /// Skins parts with dual quaternions, which keep a twisted or bent limb from thinning. Any others that share a
    /// mesh with them follow.
    pub fn set_dual_quaternions(&mut self, name: &str, is_on: bool) -> Result<()> {
        self.edit(name, |worn| worn.uses_dual_quaternions = is_on)
    }

    pub(crate) fn keeps_volume(&self, skin: &crate::asset::Skin) -> bool {
        skin.joints.len() > 1 && self.0.worn.iter().any(|worn| worn.uses_dual_quaternions && worn.part.skin() == skin)
    }

    /// Grows fur on parts, or shaves them with `None`.
    pub fn set_fur(&mut self, name: &str, fur: Option<&Fur>) -> Result<()> {
        fur.map_or(Ok(()), Fur::check).map_err(|error| error.within("fur"))?;
        let fur = fur.cloned().map(std::sync::Arc::new);
        self.edit(name, |worn| worn.fur = fur.clone())
    }

    /// Sets a morph on every worn part that has it, over what clips do. `None` gives it back to the clips.
    ///
    /// A VRM's expressions are morphs, with the preset names of either version: `happy` or `joy`, `aa` or `a`.
    pub fn set_morph(&mut self, name: &str, weight: Option<f32>) -> Result<()> {
        let names = || self.parts().flat_map(|part| part.mesh().morph_names());
        let current = current_expression_name(name);
        let name =
            if names().all(|known| known != name) && names().any(|known| known == current) { current } else { name };
        let clears_earlier = weight.is_none() && self.morph(name).is_some();
        if !clears_earlier && names().all(|known| known != name) {
            return Err(Error::unknown("morph", name, names()));
        }
        check_morph_weight(name, weight)?;
        let morphs = &mut self.0.make_mut().morphs;
        morphs.retain(|(known, _)| known != name);
        morphs.extend(weight.map(|weight| (name.into(), weight)));
        Ok(())
    }

    /// In model space.
    pub(crate) fn rest_bounds(&self) -> Bounds {
        let rest = self.skeleton().rest_matrices();
        let shown = self
            .0
            .worn
            .iter()
            .filter(|worn| worn.visibility != Visibility::Hidden || !worn.part.is_hidden_by_default());
        Bounds::of(shown.map(|worn| &worn.part).flat_map(|part| part.skin().default_positions(rest)))
    }

    pub(crate) fn morph(&self, name: &str) -> Option<f32> {
        self.0.morphs.iter().find(|(known, _)| known == name).map(|(_, weight)| *weight)
    }

    pub(crate) fn all_or_nothing(&mut self, edit: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mut edited = self.clone();
        edit(&mut edited).map(|()| *self = edited)
    }

    fn edit(&mut self, name: &str, change: impl FnMut(&mut Worn)) -> Result<()> {
        self.check_name(name)?;
        self.0.make_mut().worn.iter_mut().filter(|worn| worn.part.answers_to(name)).for_each(change);
        Ok(())
    }

    fn check_name(&self, name: &str) -> Result<()> {
        if self.parts().any(|part| part.answers_to(name)) {
            return Ok(());
        }
        Err(Error::unknown("part", name, self.parts().flat_map(|part| [part.name(), part.material().name()])))
    }
}

pub(super) fn check_morph_weight(name: &str, weight: Option<f32>) -> Result<()> {
    let (weight, element) = (weight.unwrap_or(0.0), format_args!("morph {}", quoted(name)));
    ensure!(weight.abs() <= MAX_MORPH_WEIGHT, element, "{weight} is not within {MAX_MORPH_WEIGHT} of zero");
    Ok(())
}
