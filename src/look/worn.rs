//! What a look holds: its worn parts, and the settings that cover them all.

use std::sync::{Arc, LazyLock};

use super::{Fur, Outfit, TeamMask};
use crate::{
    asset::{Color, Material, Part},
    rig::Rig,
};

/// Where a worn part shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Visibility {
    /// It is drawn and casts a shadow.
    #[default]
    Shown,
    /// It costs nothing.
    Hidden,
    /// It only casts a shadow, like the head of a first-person player.
    ShadowOnly,
}

#[derive(Clone)]
pub(crate) struct LookData {
    pub rig: Rig,
    pub worn: Vec<Worn>,
    pub material: Option<Material>,
    pub tint: Color,
    pub outfit: Option<Outfit>,
    pub morphs: Vec<(String, f32)>,
    pub variant: Option<String>,
}

/// A part with one character's settings for it.
#[derive(Clone)]
pub(crate) struct Worn {
    pub part: Part,
    pub visibility: Visibility,
    pub color: Color,
    pub material: Option<Material>,
    /// A bit for each `BodyZone`.
    pub hidden_zones: u8,
    pub is_outfitted: bool,
    pub uses_dual_quaternions: bool,
    pub fur: Option<Arc<Fur>>,
    pub team_mask: Option<Arc<TeamMask>>,
}

/// What an outfit's colours are painted on: single-sided, then double-sided.
static CLOTH: LazyLock<[Material; 2]> = LazyLock::new(|| {
    [false, true].map(|double_sided| {
        Material::builder("outfit").roughness(0.8).double_sided(double_sided).build().expect("the settings are valid")
    })
});

impl Worn {
    pub fn new(part: &Part) -> Self {
        Self {
            part: part.clone(),
            visibility: if part.is_hidden_by_default() { Visibility::Hidden } else { Visibility::Shown },
            color: Color::WHITE,
            material: None,
            hidden_zones: 0,
            fur: None,
            team_mask: None,
            uses_dual_quaternions: false,
            is_outfitted: !part.skin().is_rigid && !part.skin().is_attached,
        }
    }

    pub fn shows_outfit(&self, look: &LookData) -> bool {
        self.is_outfitted && look.outfit.is_some() && self.material.is_none()
    }

    /// The material that wins.
    pub fn drawn_material<'a>(&'a self, look: &'a LookData) -> &'a Material {
        let own = self.part.material_in(look.variant.as_deref());
        if self.shows_outfit(look) {
            return &CLOTH[usize::from(own.is_double_sided())];
        }
        self.material.as_ref().or(look.material.as_ref()).unwrap_or(own)
    }
}
