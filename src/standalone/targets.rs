//! The images that a picture is drawn in, and the passes that draw it.

use ash::vk::{self, ImageUsageFlags as Usage};

use super::{
    Backdrop, Gpu,
    backdrop::BackdropPass,
    check::require,
    resources::{Attachment, Resources, Use},
    temporal::{History, TemporalPass},
};
use crate::{Color, Phase, Renderer, Result, ViewId};

pub(super) const COLOR_FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;
pub(super) const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

pub(super) struct Targets {
    pub size: [u32; 2],
    pub color: Attachment,
    multisampled: Option<Attachment>,
    pub history: Option<History>,
    pub depth: Attachment,
    pub can_sample_depth: bool,
    pub resources: Resources,
}

impl Targets {
    pub fn new(
        gpu: &Gpu,
        size: [u32; 2],
        samples: vk::SampleCountFlags,
        temporal: Option<&TemporalPass>,
    ) -> Result<Self> {
        // SAFETY: the physical device belongs to the instance.
        let limits = unsafe { gpu.0.instance.raw.get_physical_device_properties(gpu.0.physical) }.limits;
        let most = limits.max_framebuffer_width.min(limits.max_framebuffer_height).min(limits.max_image_dimension2_d);
        let fits = size.iter().all(|side| (1..=most).contains(side));
        require(fits, "size", format_args!("it is {}x{}; each side must be from 1 to {most}", size[0], size[1]))?;
        let (mut resources, one) = (Resources::new(gpu), vk::SampleCountFlags::TYPE_1);
        let color =
            resources.attachment(COLOR_FORMAT, size, one, None, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC)?;
        let multisampled = (samples != one)
            .then(|| resources.attachment(COLOR_FORMAT, size, samples, None, Usage::COLOR_ATTACHMENT))
            .transpose()?;
        let can_sample_depth = limits.sampled_image_depth_sample_counts.contains(samples);
        let usage = Usage::DEPTH_STENCIL_ATTACHMENT | if can_sample_depth { Usage::SAMPLED } else { Usage::empty() };
        let depth = resources.attachment(DEPTH_FORMAT, size, samples, None, usage)?;
        let history = temporal.map(|pass| pass.history(&mut resources, COLOR_FORMAT, size)).transpose()?;
        Ok(Self { size, color, multisampled, history, depth, can_sample_depth, resources })
    }

    /// Draws a view in its three phases. It leaves `color` as an attachment, which with a history is not yet written.
    ///
    /// # Safety
    /// `commands` is recording outside a pass, and a frame with this view has been prepared in it.
    pub unsafe fn record(
        &self,
        commands: vk::CommandBuffer,
        (renderer, view): (&Renderer, ViewId),
        (backdrop, outdoors): (Backdrop, &BackdropPass),
    ) -> Result<()> {
        let (gpu, [width, height]) = (&self.resources.gpu, self.size);
        let background = if let Backdrop::Flat(color) = backdrop { color } else { Color::BLACK };
        let jittered = self.history.as_ref().map(|history| history.jittered);
        let (drawn, motion) =
            (jittered.or(self.multisampled).unwrap_or(self.color), self.history.as_ref().map(|history| history.motion));
        let (images, count) = ([drawn, motion.unwrap_or(drawn)], 1 + usize::from(motion.is_some()));
        // Zero is no motion, and the farthest depth.
        let mut early = images.map(|image| image.drawn_to().load_op(vk::AttachmentLoadOp::CLEAR));
        early[0].clear_value.color.float32 = background.to_linear();
        let (mut late, early_depth) =
            (images.map(|image| image.drawn_to()), self.depth.drawn_to().load_op(vk::AttachmentLoadOp::CLEAR));
        let late_depth = self.depth.drawn_to().store_op(vk::AttachmentStoreOp::DONT_CARE);
        if self.multisampled.is_some() {
            late[0] = late[0]
                .store_op(vk::AttachmentStoreOp::DONT_CARE)
                .resolve_mode(vk::ResolveModeFlags::AVERAGE)
                .resolve_image_view(self.color.view)
                .resolve_image_layout(vk::ImageLayout::ATTACHMENT_OPTIMAL);
        }
        let pass = vk::RenderingInfo::default().render_area(vk::Extent2D { width, height }.into()).layer_count(1);
        // SAFETY: each transition names the image's use in the frame before, and each pass matches the view's target.
        unsafe {
            self.color.transition(gpu, commands, Use::COPIED_FROM.discarded(), Use::COLOR);
            self.multisampled.inspect(|image| image.transition(gpu, commands, Use::COLOR.discarded(), Use::COLOR));
            jittered
                .iter()
                .chain(&motion)
                .for_each(|image| image.transition(gpu, commands, Use::SAMPLED.discarded(), Use::COLOR));
            self.depth.transition(gpu, commands, Use::DEPTH.discarded(), Use::DEPTH);
            gpu.raw()
                .cmd_begin_rendering(commands, &pass.color_attachments(&early[..count]).depth_attachment(&early_depth));
            if backdrop == Backdrop::Outdoors {
                outdoors.draw(gpu, commands, renderer, view)?;
            }
            renderer.draw(commands, view, Phase::Opaque)?;
            gpu.raw().cmd_end_rendering(commands);
            let between = if self.can_sample_depth { Use::SAMPLED_IN_COMPUTE } else { Use::DEPTH };
            self.depth.transition(gpu, commands, Use::DEPTH, between);
            if self.can_sample_depth {
                renderer.cull_hidden(commands, view)?;
            }
            self.depth.transition(gpu, commands, between, Use::DEPTH);
            images[..count].iter().for_each(|image| image.transition(gpu, commands, Use::COLOR, Use::COLOR));
            gpu.raw()
                .cmd_begin_rendering(commands, &pass.color_attachments(&late[..count]).depth_attachment(&late_depth));
            renderer.draw(commands, view, Phase::Late)?;
            renderer.draw(commands, view, Phase::Blended)?;
            gpu.raw().cmd_end_rendering(commands);
        }
        Ok(())
    }
}
