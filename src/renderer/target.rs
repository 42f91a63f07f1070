use ash::vk;

use crate::{Result, error::ensure, gpu::Device};

/// The attachments that a view is drawn into. It decides the pipelines, so views with equal targets share them.
///
/// By default there is one sample, depth is standard (near is 0), and drawing is inside `vkCmdBeginRendering`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub(crate) color: Option<vk::Format>,
    pub(crate) depth: vk::Format,
    pub(crate) has_stencil: bool,
    pub(crate) samples: vk::SampleCountFlags,
    pub(crate) reversed_depth: bool,
    pub(crate) encodes_srgb: bool,
    pub(crate) casts_shadows: bool,
    pub(crate) render_pass: vk::RenderPass,
    pub(crate) subpass: u32,
}

impl Target {
    /// A colour attachment and a depth attachment. Shaders write linear light, which an `_SRGB` format encodes.
    pub fn color(color: vk::Format, depth: vk::Format) -> Self {
        Self { color: Some(color), ..Self::depth_only(depth) }
    }

    /// Only a depth attachment, as in a depth pre-pass. Blended parts are left out.
    pub fn depth_only(depth: vk::Format) -> Self {
        Self {
            color: None,
            depth,
            has_stencil: false,
            samples: vk::SampleCountFlags::TYPE_1,
            reversed_depth: false,
            encodes_srgb: false,
            casts_shadows: false,
            render_pass: vk::RenderPass::null(),
            subpass: 0,
        }
    }

    /// A shadow map: depth only, with a slope bias, and with shadow-only and blended parts.
    pub fn shadow(depth: vk::Format) -> Self {
        Self { casts_shadows: true, ..Self::depth_only(depth) }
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
    pub fn with_stencil(self) -> Self {
        Self { has_stencil: true, ..self }
    }

    /// Draws inside a classic render pass, or one compatible with it.
    ///
    /// # Safety
    /// The subpass exists and has this target's attachments and samples. The render pass lives until every view with
    /// this target has been removed.
    #[must_use]
    pub unsafe fn render_pass(self, render_pass: vk::RenderPass, subpass: u32) -> Self {
        Self { render_pass, subpass, ..self }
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
        let mut counts = info.limits.framebuffer_depth_sample_counts;
        if let Some(color) = self.color {
            ensure!(
                can(color).contains(Can::COLOR_ATTACHMENT_BLEND),
                "colour format",
                "this device cannot blend into {color:?}"
            );
            counts &= info.limits.framebuffer_color_sample_counts;
        }
        let asked = self.samples.as_raw();
        let offered: Vec<u32> = (0..7).map(|bit| 1 << bit).filter(|count| counts.as_raw() & count != 0).collect();
        ensure!(offered.contains(&asked), "samples", "this device offers {offered:?}, not {asked}");
        Ok(())
    }
}
