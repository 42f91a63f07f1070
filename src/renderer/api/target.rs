use ash::vk;

use super::Shader;
use crate::{Result, error::ensure, gpu::Device};

/// The attachments that a view is drawn into. It decides the pipelines, so views with equal targets share them.
///
/// By default there is one sample, depth is standard (near is 0), and drawing is inside `vkCmdBeginRendering`.
/// Colour attachments are numbered in the order of the calls that add them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub(crate) attachments: Vec<(Output, vk::Format)>,
    pub(crate) shader: Option<Shader>,
    blended: Option<Box<Self>>,
    pub(crate) depth: vk::Format,
    pub(crate) has_stencil: bool,
    pub(crate) samples: vk::SampleCountFlags,
    pub(crate) reversed_depth: bool,
    pub(crate) encodes_srgb: bool,
    pub(crate) casts_shadows: bool,
    pub(crate) render_pass: vk::RenderPass,
    pub(crate) subpass: u32,
    pub(crate) stencil_value: Option<u8>,
    pub(crate) has_opaque_fur: bool,
    pub(crate) is_stereo: bool,
}

/// What a colour attachment holds. Each is numbered as its location in `shaders/passes/drawing/crowd.frag`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Output {
    Color,
    Motion,
    Normal,
    Ids,
    Other,
}

impl Target {
    /// A colour attachment and a depth attachment. Shaders write linear light, which an `_SRGB` format encodes.
    pub fn color(color: vk::Format, depth: vk::Format) -> Self {
        Self::depth_only(depth).with(Output::Color, color)
    }

    /// Only a depth attachment, as in a depth pre-pass. Blended parts are left out.
    pub fn depth_only(depth: vk::Format) -> Self {
        Self {
            attachments: Vec::new(),
            shader: None,
            blended: None,
            depth,
            has_stencil: false,
            samples: vk::SampleCountFlags::TYPE_1,
            reversed_depth: false,
            encodes_srgb: false,
            casts_shadows: false,
            render_pass: vk::RenderPass::null(),
            subpass: 0,
            stencil_value: None,
            has_opaque_fur: false,
            is_stereo: false,
        }
    }

    /// A shadow map: depth only, with a slope bias, and with shadow-only and blended parts.
    pub fn shadow(depth: vk::Format) -> Self {
        Self { casts_shadows: true, ..Self::depth_only(depth) }
    }

    /// Adds an attachment for motion vectors, of floats. Its first two channels get the way from each pixel to where
    /// that point was in the frame before, in shares of the viewport, rightward and downward.
    #[must_use]
    pub fn motion_vectors(self, format: vk::Format) -> Self {
        self.with(Output::Motion, format)
    }

    /// Adds an attachment for unit normals in world space, of floats or signed normalised numbers.
    #[must_use]
    pub fn normals(self, format: vk::Format) -> Self {
        self.with(Output::Normal, format)
    }

    /// Adds an `R32G32_UINT` attachment for picking. It gets one more than the character's
    /// [`index`](crate::CharacterId::index), and the part's place among the [`parts`](crate::Look::parts) of its look.
    #[must_use]
    pub fn ids(self) -> Self {
        self.with(Output::Ids, vk::Format::R32G32_UINT)
    }

    /// Adds an attachment that only your own [`shader`](Self::shader) writes.
    #[must_use]
    pub fn attachment(self, format: vk::Format) -> Self {
        self.with(Output::Other, format)
    }

    /// Your own fragment shader writes the attachments, in place of the crowd's.
    #[must_use]
    pub fn shader(self, shader: &Shader) -> Self {
        Self { shader: Some(shader.clone()), ..self }
    }

    /// The blended phase is drawn into another target, such as the lit picture of a deferred engine. It needs a
    /// colour, and the same depth convention.
    #[must_use]
    pub fn blended_in(self, target: Self) -> Self {
        Self { blended: Some(Box::new(Self { blended: None, ..target })), ..self }
    }

    /// The samples of every attachment.
    #[must_use]
    pub fn samples(self, samples: vk::SampleCountFlags) -> Self {
        Self { samples, ..self }
    }

    /// Near is 1 and far is 0, so the greater depth wins.
    #[must_use]
    pub fn reversed_depth(self) -> Self {
        Self { reversed_depth: true, ..self }
    }

    /// The shader encodes sRGB itself, for a `_UNORM` attachment that is shown as it is.
    #[must_use]
    pub fn encode_srgb(self) -> Self {
        Self { encodes_srgb: true, ..self }
    }

    /// The depth attachment is also bound as the stencil attachment. The stencil is neither tested nor written.
    #[must_use]
    pub fn stencil(self) -> Self {
        Self { has_stencil: true, ..self }
    }

    /// Binds the stencil attachment too, and writes this value to it wherever the crowd writes depth.
    #[must_use]
    pub fn stencil_value(self, value: u8) -> Self {
        Self { stencil_value: Some(value), ..self.stencil() }
    }

    /// Fur is drawn with what is opaque, and writes depth and every attachment. Its hairs are dithered in place of being
    /// blended, so it wants temporal antialiasing.
    #[must_use]
    pub fn opaque_fur(self) -> Self {
        Self { has_opaque_fur: true, ..self }
    }

    /// Two eyes in one multiview pass, with a view mask of 3. Its view takes a [`Camera::stereo`](super::Camera::stereo),
    /// and the device needs [`Features::with_multiview`](crate::gpu::Features::with_multiview).
    #[must_use]
    pub fn stereo(self) -> Self {
        Self { is_stereo: true, ..self }
    }

    /// Draws inside a classic render pass, or one compatible with it.
    ///
    /// # Safety
    /// The subpass exists and has this target's attachments, samples and views. The render pass lives until every view with
    /// this target has been removed.
    #[must_use]
    pub unsafe fn render_pass(self, render_pass: vk::RenderPass, subpass: u32) -> Self {
        Self { render_pass, subpass, ..self }
    }

    fn with(mut self, output: Output, format: vk::Format) -> Self {
        self.attachments.push((output, format));
        self
    }

    pub(crate) fn has(&self, output: Output) -> bool {
        self.attachments.iter().any(|(known, _)| *known == output)
    }

    /// The target of the blended phase.
    pub(crate) fn blended(&self) -> &Self {
        self.blended.as_deref().unwrap_or(self)
    }

    /// The most that storing a depth changes it.
    pub(crate) fn depth_step(&self) -> f32 {
        match self.depth {
            vk::Format::D32_SFLOAT | vk::Format::D32_SFLOAT_S8_UINT => 0.0,
            vk::Format::D16_UNORM | vk::Format::D16_UNORM_S8_UINT => 1.0 / 65_535.0,
            _ => 1.0 / 16_777_215.0,
        }
    }

    pub(crate) fn check(&self, device: &Device) -> Result<()> {
        use vk::FormatFeatureFlags as Can;
        let info = device.info();
        // SAFETY: the physical device belongs to the instance.
        let can = |format| unsafe { info.instance.get_physical_device_format_properties(info.physical, format) }.optimal_tiling_features;
        let holds_depth = self.depth != vk::Format::S8_UINT && can(self.depth).contains(Can::DEPTH_STENCIL_ATTACHMENT);
        ensure!(holds_depth, "depth format", "this device cannot keep depth in {:?}", self.depth);
        let with_stencil =
            [vk::Format::D16_UNORM_S8_UINT, vk::Format::D24_UNORM_S8_UINT, vk::Format::D32_SFLOAT_S8_UINT];
        ensure!(
            !self.has_stencil || with_stencil.contains(&self.depth),
            "depth format",
            "{:?} has no stencil",
            self.depth
        );
        ensure!(!self.is_stereo || info.features.multiview, "target", "stereo needs `Features::with_multiview`");
        ensure!(!self.is_stereo || !self.casts_shadows, "target", "a shadow map cannot be stereo");
        let mut counts = info.limits.framebuffer_depth_sample_counts;
        let (count, most) = (self.attachments.len(), info.limits.max_color_attachments as usize);
        ensure!(count <= most, "target", "it has {count} colour attachments; this device allows {most}");
        ensure!(count == 0 || !self.casts_shadows, "target", "a shadow map has no colour attachment");
        ensure!(count > 0 || self.shader.is_none(), "target", "it has a shader, but no colour attachment to write");
        for (index, &(output, format)) in self.attachments.iter().enumerate() {
            let is_repeat =
                output != Output::Other && self.attachments[..index].iter().any(|(known, _)| *known == output);
            ensure!(!is_repeat, "target", "it has two {output:?} attachments");
            // Integers cannot be blended, so this also keeps them from the shader's floats.
            let holds_floats = !matches!(output, Output::Ids | Output::Other);
            let (needed, verb) =
                if holds_floats { (Can::COLOR_ATTACHMENT_BLEND, "blend") } else { (Can::COLOR_ATTACHMENT, "draw") };
            ensure!(can(format).contains(needed), "colour format", "this device cannot {verb} into {format:?}");
            counts &= if can(format).contains(Can::COLOR_ATTACHMENT_BLEND) {
                info.limits.framebuffer_color_sample_counts
            } else {
                info.integer_samples
            };
        }
        if let Some(blended) = &self.blended {
            let fits =
                blended.has(Output::Color) && blended.reversed_depth == self.reversed_depth && !self.casts_shadows;
            ensure!(
                fits,
                "blended target",
                "it needs a colour and the same depth convention, and a shadow map has none"
            );
            ensure!(blended.is_stereo == self.is_stereo, "blended target", "both must be stereo, or neither");
            blended.check(device)?;
        }
        let asked = self.samples.as_raw();
        let offered: Vec<u32> = (0..7).map(|bit| 1 << bit).filter(|count| counts.as_raw() & count != 0).collect();
        ensure!(offered.contains(&asked), "samples", "this device offers {offered:?}, not {asked}");
        Ok(())
    }
}
