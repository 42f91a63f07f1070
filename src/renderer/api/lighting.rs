use ash::vk;
use glam::{Mat4, Vec3};

use super::Camera;
use crate::{
    Result,
    asset::{Color, Environment},
    error::ensure,
    renderer::records,
};

/// The light of a frame. Start from the default, a sunny afternoon, and change its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lighting {
    /// The way that sunlight travels. Any length above zero.
    pub sun_direction: Vec3,
    /// The light that a white matt surface gives back when it faces the sun.
    pub sun_color: Color,
    /// Ambient light from above.
    pub sky_color: Color,
    /// Ambient light from below.
    pub ground_color: Color,
    /// What distant things fade to.
    pub fog_color: Color,
    /// The share of light lost in each world unit. Zero turns fog off.
    pub fog_density: f32,
    /// Multiplies all light.
    pub exposure: f32,
    /// Whether bright colours are bent toward white in place of clipping. Turn it off for an HDR target.
    pub tone_mapping: bool,
    /// Whether an opaque surface writes the share of its light that is ambient as its alpha, in place of 1. A pass of
    /// yours can then apply ambient occlusion to that share alone.
    pub ambient_in_alpha: bool,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            sun_direction: Vec3::new(-0.62, -0.66, -0.52),
            sun_color: Color::linear(1.25, 1.12, 0.92),
            sky_color: Color::linear(0.42, 0.50, 0.66),
            ground_color: Color::linear(0.30, 0.26, 0.21),
            fog_color: Color::linear(0.68, 0.77, 0.88),
            fog_density: 0.0,
            exposure: 1.0,
            tone_mapping: true,
            ambient_in_alpha: false,
        }
    }
}

/// A host's shadow map of the sun, lent for one frame.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ShadowMap<'a> {
    pub(crate) view: vk::ImageView,
    pub(crate) layout: vk::ImageLayout,
    pub(crate) reversed_depth: bool,
    cascades: &'a [Camera],
    is_soft: bool,
}

impl<'a> ShadowMap<'a> {
    /// `view` is a 2D array view of depth, which will be in `layout` whenever a colour target is drawn. Its layers
    /// hold up to four `cascades`, finest first: orthographic cameras that each fill a square layer.
    pub fn new(view: vk::ImageView, layout: vk::ImageLayout, cascades: &'a [Camera]) -> Self {
        Self { view, layout, reversed_depth: false, cascades, is_soft: false }
    }

    /// In this map, 1 is nearest to the sun.
    pub fn reversed_depth(self) -> Self {
        Self { reversed_depth: true, ..self }
    }

    /// Blurs shadows more, with up to nine taps in place of four. With [`Camera::only_for`], the blur also hides the
    /// seams between cascades.
    pub fn soft(self) -> Self {
        Self { is_soft: true, ..self }
    }
}

impl Lighting {
    /// The sun and the fog that go with an environment. If that has no sun, this has none.
    pub fn from_environment(environment: &Environment) -> Self {
        let usual = Self::default();
        let (sun_direction, sun_color) = environment.sun().unwrap_or((usual.sun_direction, Color::BLACK));
        Self { sun_direction, sun_color, fog_color: environment.horizon(), ..usual }
    }

    pub(crate) fn record(
        &self,
        environment: Option<&Environment>,
        shadow_map: Option<&ShadowMap<'_>>,
        limits: &vk::PhysicalDeviceLimits,
    ) -> Result<records::Light> {
        let direction = self.sun_direction;
        ensure!(direction.length().is_normal(), "sun direction", "{direction} is not a direction");
        for (field, value) in [("fog density", self.fog_density), ("exposure", self.exposure)] {
            ensure!(value.is_finite() && value >= 0.0, field, "{value} must be finite and not negative");
        }
        let rgb = |color: Color, field| color.validated(field).map(|color| color.vec4().truncate().into());
        let cameras = shadow_map.map_or(&[][..], |map| map.cascades);
        let most = records::MAX_CASCADES as usize;
        ensure!(cameras.len() <= most, "shadow map", "it has {} cascades; {most} are allowed", cameras.len());
        let mut light = records::Light {
            to_sun: (-direction.normalize()).into(),
            exposure: self.exposure,
            sun_color: rgb(self.sun_color, "sun colour")?,
            tone_maps: self.tone_mapping.into(),
            sky_color: rgb(self.sky_color, "sky colour")?,
            fog_density: self.fog_density,
            ground_color: rgb(self.ground_color, "ground colour")?,
            cascade_count: cameras.len() as u32,
            fog_color: rgb(self.fog_color, "fog colour")?,
            shadow_texel: cameras.first().map_or(0.0, |camera| 1.0 / camera.viewport().width.max(1.0)),
            has_soft_shadows: shadow_map.is_some_and(|map| map.is_soft).into(),
            writes_ambient_share: self.ambient_in_alpha.into(),
            environment: records::NONE,
            ..Default::default()
        };
        if let Some(Environment(data)) = environment {
            light.harmonics = data.harmonics.map(|term| term.extend(0.0).into());
            light.roughest_level = (data.level_count - 1) as f32;
        }
        for (cascade, camera) in light.cascades.iter_mut().zip(cameras) {
            camera.check(limits).map_err(|error| error.within("shadow map"))?;
            let half = Vec3::new(0.5, 0.5f32.copysign(camera.viewport().height), 1.0);
            let map_from_clip = Mat4::from_translation(Vec3::new(0.5, 0.5, 0.0)) * Mat4::from_scale(half);
            *cascade = records::Cascade {
                map_from_relative: (map_from_clip * camera.clip_from_relative()).to_cols_array_2d(),
                origin: camera.world_from_view().translation.into(),
                texel_size: camera.pixel_size(),
                far_plane: camera.far_plane().into(),
            };
        }
        Ok(light)
    }
}
