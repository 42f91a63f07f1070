use std::sync::atomic::{AtomicU32, Ordering};

use super::{Color, Image, Shared, Texture, Usage};
use crate::{
    Result,
    error::{ensure, quoted},
};

/// What a surface's alpha does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface has holes where alpha is below this cutoff.
    Cutout(f32),
    /// The surface is see-through. Such parts are drawn from far to near, and cast shadows where alpha is at least 0.5.
    Blended,
}

/// The job of a texture in a [`Material`], with the channels that glTF gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureSlot {
    /// sRGB colour and linear alpha.
    BaseColor,
    /// A tangent-space normal, with green pointing up the image.
    Normal,
    /// Roughness in green, metalness in blue.
    MetallicRoughness,
    /// Ambient occlusion in red.
    Occlusion,
    /// sRGB emitted light.
    Emissive,
    /// sRGB colour of the shaded side, with [`MaterialBuilder::toon`].
    Shade,
}

impl TextureSlot {
    /// Every slot.
    pub const ALL: &[Self] =
        &[Self::BaseColor, Self::Normal, Self::MetallicRoughness, Self::Occlusion, Self::Emissive, Self::Shade];
}

/// Cel shading, as in VRM's MToon: the base colour where the light falls, and a shade colour elsewhere.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Toon {
    /// The colour of the shaded side. It multiplies [`TextureSlot::Shade`].
    pub shade_color: Color,
    /// Added to the cosine of the angle to the light, so more of it leaves less in shade.
    pub shift: f32,
    /// From 0 for a gradient all the way round to 1 for a hard edge.
    pub sharpness: f32,
}

impl Toon {
    /// With MToon's defaults: no shift, and a sharpness of 0.9.
    pub fn new(shade_color: Color) -> Self {
        Self { shade_color, shift: 0.0, sharpness: 0.9 }
    }
}

/// A glTF metallic-roughness material, or an unlit or cel-shaded one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Material(pub(crate) Shared<MaterialBuilder>);

impl Material {
    /// Starts a white, fully rough, opaque material that is not metal.
    pub fn builder(name: impl Into<String>) -> MaterialBuilder {
        MaterialBuilder {
            name: name.into(),
            base_color: Color::WHITE,
            metallic: 0.0,
            roughness: 1.0,
            emissive: Color::BLACK,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            toon: None,
            textures: Default::default(),
            id: MaterialId::default(),
        }
    }

    /// Starts a new material from this one's settings.
    pub fn to_builder(&self) -> MaterialBuilder {
        self.settings().clone()
    }

    /// The name, which may be empty.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// A number that no other material of this process has. Your own shader gets it as `fragment.material`.
    pub fn id(&self) -> u32 {
        self.0.id.0
    }

    /// The surface colour and alpha.
    pub fn base_color(&self) -> Color {
        self.0.base_color
    }

    /// From 0 (not metal) to 1 (metal).
    pub fn metallic(&self) -> f32 {
        self.0.metallic
    }

    /// From 0 (polished) to 1 (matt).
    pub fn roughness(&self) -> f32 {
        self.0.roughness
    }

    /// Light that the surface gives off.
    pub fn emissive(&self) -> Color {
        self.0.emissive
    }

    /// How strongly the normal map tilts the surface.
    pub fn normal_scale(&self) -> f32 {
        self.0.normal_scale
    }

    /// How much of the occlusion map applies.
    pub fn occlusion_strength(&self) -> f32 {
        self.0.occlusion_strength
    }

    /// Whether the base colour is shown as it is.
    pub fn is_unlit(&self) -> bool {
        self.0.unlit
    }

    /// What alpha does.
    pub fn alpha_mode(&self) -> AlphaMode {
        self.0.alpha_mode
    }

    /// Whether back faces are drawn.
    pub fn is_double_sided(&self) -> bool {
        self.0.double_sided
    }

    /// Its cel shading, if it has any.
    pub fn toon(&self) -> Option<Toon> {
        self.0.toon
    }

    /// The texture in a slot.
    pub fn texture(&self, slot: TextureSlot) -> Option<&Texture> {
        self.0.textures[slot as usize].as_ref()
    }

    /// Each image that it is drawn with, and how that is read.
    pub(crate) fn images(&self) -> impl Iterator<Item = (&Image, Usage)> {
        TextureSlot::ALL.iter().filter_map(|&slot| Some((self.texture(slot)?.image(), self.usage(slot))))
    }

    pub(crate) fn usage(&self, slot: TextureSlot) -> Usage {
        match (slot, self.alpha_mode()) {
            (TextureSlot::BaseColor, AlphaMode::Cutout(cutoff)) if cutoff > 0.0 => Usage::Cutout,
            (TextureSlot::BaseColor, AlphaMode::Blended) => Usage::Blended,
            (TextureSlot::BaseColor | TextureSlot::Emissive | TextureSlot::Shade, _) => Usage::Color,
            (TextureSlot::Normal, _) => Usage::Normal,
            (TextureSlot::MetallicRoughness | TextureSlot::Occlusion, _) => Usage::Data,
        }
    }

    pub(crate) fn settings(&self) -> &MaterialBuilder {
        &self.0
    }
}

/// Collects the settings of a [`Material`]. Each factor multiplies its texture.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct MaterialBuilder {
    pub(crate) name: String,
    pub(crate) base_color: Color,
    pub(crate) metallic: f32,
    pub(crate) roughness: f32,
    pub(crate) emissive: Color,
    pub(crate) normal_scale: f32,
    pub(crate) occlusion_strength: f32,
    pub(crate) alpha_mode: AlphaMode,
    pub(crate) double_sided: bool,
    pub(crate) unlit: bool,
    pub(crate) toon: Option<Toon>,
    pub(crate) textures: [Option<Texture>; TextureSlot::ALL.len()],
    pub(crate) id: MaterialId,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MaterialId(u32);

/// It is no setting.
impl PartialEq for MaterialId {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl MaterialBuilder {
    /// The surface colour and alpha. It also multiplies the mesh's vertex colours.
    pub fn base_color(self, base_color: Color) -> Self {
        Self { base_color, ..self }
    }

    /// From 0 (not metal) to 1 (metal).
    pub fn metallic(self, metallic: f32) -> Self {
        Self { metallic, ..self }
    }

    /// From 0 (polished) to 1 (matt).
    pub fn roughness(self, roughness: f32) -> Self {
        Self { roughness, ..self }
    }

    /// Light that the surface gives off.
    pub fn emissive(self, emissive: Color) -> Self {
        Self { emissive, ..self }
    }

    /// How strongly the normal map tilts the surface.
    pub fn normal_scale(self, normal_scale: f32) -> Self {
        Self { normal_scale, ..self }
    }

    /// From 0 to 1: how much of the occlusion map applies.
    pub fn occlusion_strength(self, occlusion_strength: f32) -> Self {
        Self { occlusion_strength, ..self }
    }

    /// What alpha does.
    pub fn alpha_mode(self, alpha_mode: AlphaMode) -> Self {
        Self { alpha_mode, ..self }
    }

    /// Whether back faces are drawn.
    pub fn double_sided(self, double_sided: bool) -> Self {
        Self { double_sided, ..self }
    }

    /// Whether the base colour is shown as it is, with no lighting.
    pub fn unlit(self, unlit: bool) -> Self {
        Self { unlit, ..self }
    }

    /// Cel shading in place of the metallic-roughness model. [`unlit`](Self::unlit) wins over it.
    pub fn toon(self, toon: impl Into<Option<Toon>>) -> Self {
        Self { toon: toon.into(), ..self }
    }

    /// Fills a slot, or empties it with `None`.
    pub fn texture(mut self, slot: TextureSlot, texture: impl Into<Option<Texture>>) -> Self {
        self.textures[slot as usize] = texture.into();
        self
    }

    /// Checks that every number is in its range.
    pub fn build(self) -> Result<Material> {
        self.check().map_err(|error| error.within(format_args!("material {}", quoted(&self.name))))?;
        static NEXT: AtomicU32 = AtomicU32::new(1);
        Ok(Material(Shared::new(Self { id: MaterialId(NEXT.fetch_add(1, Ordering::Relaxed)), ..self })))
    }

    fn check(&self) -> Result<()> {
        self.base_color.validated("base colour")?;
        self.emissive.validated("emissive")?;
        let fractions = [
            ("metallic", self.metallic),
            ("roughness", self.roughness),
            ("occlusion strength", self.occlusion_strength),
        ];
        for (field, value) in fractions {
            ensure!((0.0..=1.0).contains(&value), field, "{value} is not from 0 to 1");
        }
        ensure!(self.normal_scale.is_finite(), "normal scale", "{} is not finite", self.normal_scale);
        if let Some(Toon { shade_color, shift, sharpness }) = self.toon {
            shade_color.validated("shade colour")?;
            ensure!(shift.is_finite(), "toon shift", "{shift} is not finite");
            ensure!((0.0..=1.0).contains(&sharpness), "toon sharpness", "{sharpness} is not from 0 to 1");
        }
        if let AlphaMode::Cutout(cutoff) = self.alpha_mode {
            ensure!(cutoff.is_finite() && cutoff >= 0.0, "alpha cutoff", "{cutoff} must be finite and not negative");
        }
        let finite = self.textures.iter().flatten().all(|texture| texture.transform.is_finite());
        ensure!(finite, "texture transform", "it is not finite");
        Ok(())
    }
}
