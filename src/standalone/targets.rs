//! The images that a picture is drawn in, and the passes that draw it.

use ash::vk::{self, ImageUsageFlags as Usage};

use super::{
    Gpu,
    check::require,
    resources::{Attachment, Eyes, Resources, Use},
};
use crate::{Color, DepthBuffer, Result, Target, ViewId};

pub(super) const COLOR_FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;
pub(super) const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

/// What a second colour attachment holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Output {
    Motion,
    Ids,
}

/// All about a picture's attachments that decides the pipelines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Format {
    pub samples: vk::SampleCountFlags,
    pub output: Option<Output>,
    pub eyes: usize,
}

impl Output {
    pub fn format(self) -> vk::Format {
        if self == Self::Motion { vk::Format::R16G16_SFLOAT } else { vk::Format::R32G32_UINT }
    }
}

impl Format {
    /// Scenery hides characters from the ids, but has none.
    pub fn target(self, is_scenery: bool) -> Target {
        let target = Target::color(COLOR_FORMAT, DEPTH_FORMAT).samples(self.samples).reversed_depth();
        let target = match self.output {
            Some(Output::Motion) => target.motion_vectors(Output::Motion.format()),
            Some(Output::Ids) if is_scenery => target.attachment(Output::Ids.format()),
            Some(Output::Ids) => target.ids(),
            None => target,
        };
        if self.eyes > 1 { target.stereo() } else { target }
    }

    pub fn view_mask(self) -> u32 {
        if self.eyes > 1 { 0b11 } else { 0 }
    }
}

pub(super) struct Targets {
    pub format: Format,
    pub size: [u32; 2],
    /// The finished picture.
    pub color: Eyes,
    multisampled: Option<Attachment>,
    pub output: Option<Eyes>,
    pub depth: Eyes,
    pub can_sample_depth: bool,
    pub resources: Resources,
}

/// What goes into a picture: before the depth is tested against, between its two passes, and after.
pub(super) trait Draws {
    /// # Safety
    /// `commands` is recording inside a pass over the targets.
    unsafe fn early(&self, commands: vk::CommandBuffer) -> Result<()>;
    /// # Safety
    /// `commands` is recording outside a pass, and compute shaders can sample the depth.
    unsafe fn cull(&self, commands: vk::CommandBuffer) -> Result<()>;
    /// # Safety
    /// As for [`early`](Self::early).
    unsafe fn late(&self, commands: vk::CommandBuffer) -> Result<()>;
}

impl Targets {
    pub fn new(gpu: &Gpu, size: [u32; 2], format @ Format { samples, eyes, .. }: Format) -> Result<Self> {
        // SAFETY: the physical device belongs to the instance.
        let limits = unsafe { gpu.0.instance.raw.get_physical_device_properties(gpu.0.physical) }.limits;
        let most = limits.max_framebuffer_width.min(limits.max_framebuffer_height).min(limits.max_image_dimension2_d);
        let fits = size.iter().all(|side| (1..=most).contains(side));
        require(fits, "size", format_args!("it is {}x{}; each side must be from 1 to {most}", size[0], size[1]))?;
        let (mut resources, one, copied) = (Resources::new(gpu), vk::SampleCountFlags::TYPE_1, Usage::TRANSFER_SRC);
        let mut image = |format, samples, usage| resources.for_eyes(eyes, (format, samples), size, usage);
        let color = image(COLOR_FORMAT, one, Usage::COLOR_ATTACHMENT | copied)?;
        let multisampled = (samples != one)
            .then(|| image(COLOR_FORMAT, samples, Usage::COLOR_ATTACHMENT))
            .transpose()?
            .map(|image| image.all);
        let read = |output| Usage::COLOR_ATTACHMENT | if output == Output::Ids { copied } else { Usage::SAMPLED };
        let output = format.output.map(|output| image(output.format(), one, read(output))).transpose()?;
        let can_sample_depth = limits.sampled_image_depth_sample_counts.contains(samples);
        let usage = Usage::DEPTH_STENCIL_ATTACHMENT | if can_sample_depth { Usage::SAMPLED } else { Usage::empty() };
        let depth = image(DEPTH_FORMAT, samples, usage)?;
        Ok(Self { format, size, color, multisampled, output, depth, can_sample_depth, resources })
    }

    pub fn depth_buffer(&self, view: ViewId) -> Option<DepthBuffer> {
        let layout = Use::SAMPLED_IN_COMPUTE.2;
        self.can_sample_depth.then(|| match self.format.eyes {
            1 => DepthBuffer::new(view, self.depth.all.view, layout),
            _ => DepthBuffer::stereo(view, self.depth.each, layout),
        })
    }

    /// It leaves `drawn` and the output as attachments. With `keeps_depth`, fragment shaders can then sample the depth.
    ///
    /// # Safety
    /// `commands` is recording outside a pass, and the frame has been prepared in it. `drawn` is like `color`.
    pub unsafe fn record(
        &self,
        commands: vk::CommandBuffer,
        (drawn, background): (Attachment, Color),
        keeps_depth: bool,
        draws: &impl Draws,
    ) -> Result<()> {
        let (gpu, [width, height], depth) = (&self.resources.gpu, self.size, self.depth.all);
        let (first, output) = (self.multisampled.unwrap_or(drawn), self.output.map(|output| output.all));
        let (images, count) = ([first, output.unwrap_or(first)], 1 + usize::from(output.is_some()));
        // Zero is no motion, nobody's id, and the farthest depth.
        let mut early = images.map(|image| image.drawn_to().load_op(vk::AttachmentLoadOp::CLEAR));
        early[0].clear_value.color.float32 = background.to_linear();
        let (mut late, early_depth) =
            (images.map(|image| image.drawn_to()), depth.drawn_to().load_op(vk::AttachmentLoadOp::CLEAR));
        let late_depth = depth.drawn_to().store_op(if keeps_depth {
            vk::AttachmentStoreOp::STORE
        } else {
            vk::AttachmentStoreOp::DONT_CARE
        });
        if self.multisampled.is_some() {
            late[0] = late[0]
                .store_op(vk::AttachmentStoreOp::DONT_CARE)
                .resolve_mode(vk::ResolveModeFlags::AVERAGE)
                .resolve_image_view(drawn.view)
                .resolve_image_layout(vk::ImageLayout::ATTACHMENT_OPTIMAL);
        }
        let pass = vk::RenderingInfo::default().render_area(vk::Extent2D { width, height }.into()).layer_count(1);
        let pass = pass.view_mask(self.format.view_mask());
        // SAFETY: each transition covers the image's use in the frame before, and each pass matches the format.
        unsafe {
            for image in [drawn].into_iter().chain(self.multisampled).chain(output) {
                image.transition(gpu, commands, Use::OLD_COLOR, Use::COLOR);
            }
            depth.transition(
                gpu,
                commands,
                Use(Use::DEPTH.0 | Use::SAMPLED.0, Use::DEPTH.1, vk::ImageLayout::UNDEFINED),
                Use::DEPTH,
            );
            gpu.raw()
                .cmd_begin_rendering(commands, &pass.color_attachments(&early[..count]).depth_attachment(&early_depth));
            draws.early(commands)?;
            gpu.raw().cmd_end_rendering(commands);
            let between = if self.can_sample_depth { Use::SAMPLED_IN_COMPUTE } else { Use::DEPTH };
            depth.transition(gpu, commands, Use::DEPTH, between);
            if self.can_sample_depth {
                draws.cull(commands)?;
            }
            depth.transition(gpu, commands, between, Use::DEPTH);
            images[..count].iter().for_each(|image| image.transition(gpu, commands, Use::COLOR, Use::COLOR));
            gpu.raw()
                .cmd_begin_rendering(commands, &pass.color_attachments(&late[..count]).depth_attachment(&late_depth));
            draws.late(commands)?;
            gpu.raw().cmd_end_rendering(commands);
            if keeps_depth {
                depth.transition(gpu, commands, Use::DEPTH, Use::SAMPLED);
            }
        }
        Ok(())
    }
}
