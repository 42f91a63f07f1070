//! Fur with its textures named by path, and the one list of its fields that every stored form follows.

use glam::Vec3;

use super::{Fur, Wind, asset_path, list};
use crate::{Result, asset::Color, error::ensure};

/// [`Fur`] for a [`Recipe`](super::Recipe). Each path names an image file, or is like `Models/hero.glb#image2`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FurRecipe {
    /// Everything but the textures, which must be `None` here.
    pub settings: Fur,
    /// The path of [`Fur::pattern`].
    pub pattern: Option<String>,
    /// The path of [`Fur::distribution`].
    pub distribution: Option<String>,
    /// The path of [`Fur::chaos_map`].
    pub chaos_map: Option<String>,
}

pub(crate) enum FurField<'a> {
    Count(&'a mut u32),
    Number(&'a mut f32),
    Flag(&'a mut bool),
    Color(&'a mut Color),
    Path(&'a mut Option<String>),
    Wind(&'a mut Option<Wind>),
}

impl From<Fur> for FurRecipe {
    fn from(settings: Fur) -> Self {
        Self { settings, ..Self::default() }
    }
}

impl FurRecipe {
    /// The order is that of the text form, so it must never change.
    pub(crate) fn fields(&mut self) -> Vec<(&'static str, FurField<'_>)> {
        use FurField::{Color, Count, Flag, Number, Path, Wind};
        // No `..`, so that a new setting cannot be left out of the stored forms.
        let Fur {
            shells,
            length,
            density,
            pattern: _,
            root_color,
            tip_color,
            uses_surface_color,
            root_thickness,
            tip_thickness,
            taper,
            distribution: _,
            spread,
            chaos,
            chaos_map: _,
            gravity,
            wind,
            sway,
            casts_shadows,
            draw_distance,
            default_distance: _,
        } = &mut self.settings;
        vec![
            ("shells", Count(shells)),
            ("length", Number(length)),
            ("density", Number(density)),
            ("pattern", Path(&mut self.pattern)),
            ("root_color", Color(root_color)),
            ("tip_color", Color(tip_color)),
            ("uses_surface_color", Flag(uses_surface_color)),
            ("root_thickness", Number(root_thickness)),
            ("tip_thickness", Number(tip_thickness)),
            ("taper", Number(taper)),
            ("distribution", Path(&mut self.distribution)),
            ("spread", Number(spread)),
            ("chaos", Number(chaos)),
            ("chaos_map", Path(&mut self.chaos_map)),
            ("gravity", Number(gravity)),
            ("wind", Wind(wind)),
            ("sway", Number(sway)),
            ("casts_shadows", Flag(casts_shadows)),
            ("draw_distance", Number(draw_distance)),
        ]
    }

    pub(crate) fn validated(mut self) -> Result<Self> {
        let Fur { pattern, distribution, chaos_map, .. } = &self.settings;
        let holds_images = pattern.is_some() || distribution.is_some() || chaos_map.is_some();
        ensure!(!holds_images, "settings", "a recipe holds no images; name them by path");
        self.settings.check()?;
        // Equal settings must be equal however they came about.
        self.settings.set_distance_scales(self.settings.distance_scales());
        for path in [&mut self.pattern, &mut self.distribution, &mut self.chaos_map].into_iter().flatten() {
            *path = asset_path::file(path)?;
        }
        Ok(self)
    }

    /// Every field is written, so that a stored look does not depend on the defaults.
    pub(super) fn to_text(&self) -> String {
        let text = |(_, field): (_, FurField<'_>)| match field {
            FurField::Count(count) => count.to_string(),
            FurField::Number(number) => number.to_string(),
            FurField::Flag(flag) => u8::from(*flag).to_string(),
            FurField::Color(color) => color.to_string(),
            FurField::Path(path) => path.as_deref().map(list::escape).unwrap_or_default(),
            FurField::Wind(None) => String::new(),
            FurField::Wind(Some(Wind { push, gusts, frequency })) => {
                list::spaced(&[push.x, push.y, push.z, *gusts, *frequency])
            }
        };
        let mut texts: Vec<String> = self.clone().fields().into_iter().map(text).collect();
        // A sign marks a draw distance that scales. Every release reads the number past it.
        if let Some(distance) = texts.last_mut().filter(|_| self.settings.distance_scales()) {
            *distance = format!("+{}", self.settings.draw_distance.abs());
        }
        list::join(texts, ",")
    }

    pub(super) fn from_text(text: &str) -> Result<Self> {
        let mut fur = Self::default();
        let (fields, count) = (fur.fields(), text.split(',').count());
        ensure!(count == fields.len(), "settings", "there are {count}, not {}", fields.len());
        for ((key, field), text) in fields.into_iter().zip(text.split(',')) {
            let read = match field {
                FurField::Count(count) => list::number(text).map(|read| *count = read),
                FurField::Number(number) => list::number(text).map(|read| *number = read),
                FurField::Flag(flag) => list::flag(text).map(|read| *flag = read),
                FurField::Color(color) => text.parse().map(|read| *color = read),
                FurField::Path(path) => list::optional(text).map(|read| *path = read),
                FurField::Wind(_) if text.trim().is_empty() => Ok(()),
                FurField::Wind(wind) => list::numbers(text).map(|[x, y, z, gusts, frequency]| {
                    *wind = Some(Wind { push: Vec3::new(x, y, z), gusts, frequency });
                }),
            };
            read.map_err(|error| error.within(key))?;
        }
        fur.settings
            .set_distance_scales(text.rsplit(',').next().is_some_and(|last| last.trim_start().starts_with('+')));
        Ok(fur)
    }
}
