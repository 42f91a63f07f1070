use glam::Vec3;

use crate::{
    Result,
    asset::{Color, Image, Texture},
    error::ensure,
};

/// Moving air, for fur. Start from the default, which is still, and change its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wind {
    /// Where it blows to, in world space. Its length is how far hair tips are pushed, in hair lengths.
    pub push: Vec3,
    /// From 0 (steady) to 1 (gusts that die away completely).
    pub gusts: f32,
    /// Gusts a second.
    pub frequency: f32,
}

impl Wind {
    /// A gusty wind with this [`push`](Self::push).
    pub fn new(push: Vec3) -> Self {
        Self { push, gusts: 0.6, frequency: 0.7 }
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure!(self.push.length() <= 100.0, "wind push", "{} is not finite, or is longer than 100", self.push);
        ensure!((0.0..=1.0).contains(&self.gusts), "wind gusts", "{} is not from 0 to 1", self.gusts);
        ensure!((0.0..=100.0).contains(&self.frequency), "wind frequency", "{} is not from 0 to 100", self.frequency);
        Ok(())
    }
}

impl Default for Wind {
    fn default() -> Self {
        Self::new(Vec3::ZERO)
    }
}

/// A coat of hair, drawn as shells. Start from [`Fur::for_size`] and change its fields.
///
/// Lengths are in the model's units, except for the draw distance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fur {
    /// Shells drawn up close, at most [`MAX_SHELLS`](Self::MAX_SHELLS). Zero draws the bare surface.
    pub shells: u32,
    /// How far the tips stand out.
    pub length: f32,
    /// Hairs along one unit of the surface.
    pub density: f32,
    /// A tile whose red channel is the height of the hair at each point, in place of the built-in round hairs. It
    /// covers 16 hairs each way, and needs no UVs.
    pub pattern: Option<Image>,
    /// The colour at the skin.
    pub root_color: Color,
    /// The colour at the tips.
    pub tip_color: Color,
    /// Whether those two multiply the surface's own colour. Dyes, tints and outfits apply either way.
    pub uses_surface_color: bool,
    /// A hair's width at the skin, as a share of the distance between hairs. Up to 2.
    pub root_thickness: f32,
    /// A hair's width at its tip.
    pub tip_thickness: f32,
    /// The curve between the two widths: 1 is straight, and more keeps a hair thick for longer.
    pub taper: f32,
    /// Where hair grows: the red channel scales its length.
    pub distribution: Option<Texture>,
    /// From -1 to 1: shrinks or spreads the areas of the distribution map.
    pub spread: f32,
    /// How far tips lean off the normal, in hair lengths.
    pub chaos: f32,
    /// Which way they lean, in place of the built-in noise: red, green and blue are X, Y and Z in the mesh's space,
    /// with mid grey for none.
    pub chaos_map: Option<Texture>,
    /// How far tips droop, in hair lengths.
    pub gravity: f32,
    /// The fur's own wind, or `None` for the scene's.
    pub wind: Option<Wind>,
    /// How far the scene's wind sways the surface beneath, as a share of each point's height above the model's
    /// origin. The hair goes with it.
    pub sway: f32,
    /// Whether the hair casts shadows. It always receives them.
    pub casts_shadows: bool,
    /// Only the outermost shell is left at this distance, and beyond it none. The one that [`for_size`](Self::for_size)
    /// gives grows and shrinks with the character's scale. One that you set is in world units.
    pub draw_distance: f32,
    /// The draw distance for as long as nobody has set another.
    pub(crate) default_distance: Option<f32>,
}

impl Fur {
    /// The most shells that a coat may have.
    pub const MAX_SHELLS: u32 = 128;

    /// A short, soft coat in the surface's own colours, for a model that is about `size` units long.
    pub fn for_size(size: f32) -> Self {
        Self {
            shells: 24,
            length: 0.028 * size,
            density: 230.0 / size,
            pattern: None,
            root_color: Color::linear(0.85, 0.85, 0.85),
            tip_color: Color::linear(1.15, 1.15, 1.15),
            uses_surface_color: true,
            root_thickness: 1.3,
            tip_thickness: 0.1,
            taper: 1.0,
            distribution: None,
            spread: 0.0,
            chaos: 0.4,
            chaos_map: None,
            gravity: 0.3,
            wind: None,
            sway: 0.0,
            casts_shadows: false,
            draw_distance: 20.0 * size,
            default_distance: Some(20.0 * size),
        }
    }

    /// Whether the draw distance is in the model's units.
    pub(crate) fn distance_scales(&self) -> bool {
        self.default_distance == Some(self.draw_distance)
    }

    pub(crate) fn set_distance_scales(&mut self, scales: bool) {
        self.default_distance = scales.then_some(self.draw_distance);
    }

    pub(crate) fn check(&self) -> Result<()> {
        let most = Self::MAX_SHELLS;
        ensure!(self.shells <= most, "shells", "{} is over the limit of {most}", self.shells);
        let ranges = [
            ("length", self.length, 0.0, 1e9),
            ("density", self.density, 0.0, 1e9),
            ("root_thickness", self.root_thickness, 0.0, 2.0),
            ("tip_thickness", self.tip_thickness, 0.0, 2.0),
            ("taper", self.taper, 0.0, 16.0),
            ("spread", self.spread, -1.0, 1.0),
            ("chaos", self.chaos, 0.0, 16.0),
            ("gravity", self.gravity, 0.0, 16.0),
            ("sway", self.sway, 0.0, 1.0),
            ("draw_distance", self.draw_distance, 0.0, 1e12),
        ];
        for (field, value, least, most) in ranges {
            ensure!((least..=most).contains(&value), field, "{value} is not from {least} to {most}");
        }
        self.root_color.validated("root_color")?;
        self.tip_color.validated("tip_color")?;
        for (field, map) in [("distribution", &self.distribution), ("chaos_map", &self.chaos_map)] {
            ensure!(map.as_ref().is_none_or(|map| map.transform.is_finite()), field, "its transform is not finite");
        }
        self.wind.as_ref().map_or(Ok(()), Wind::check)
    }
}

impl Default for Fur {
    /// A coat for something about a metre long.
    fn default() -> Self {
        Self::for_size(1.0)
    }
}
