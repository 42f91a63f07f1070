//! The attachments that a camera draws into, and the pass over them.

use ash::vk::{self, AttachmentLoadOp as Load, SampleCountFlags as Samples};
use throng::Target;

use super::{
    host::{Host, Result},
    image::{DEPTH_FORMAT, Image, Use, area, depth_value},
    objects::Objects,
};

#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub size: [u32; 2],
    /// A format for each colour attachment. With none, there is only depth.
    pub colors: &'static [vk::Format],
    pub samples: Samples,
    pub reversed_depth: bool,
    /// Whether it uses a `VkRenderPass` in place of dynamic rendering.
    pub classic_pass: bool,
}

/// Two compatible render passes, and their framebuffer.
struct Classic {
    clearing: vk::RenderPass,
    loading: vk::RenderPass,
    framebuffer: vk::Framebuffer,
}

pub struct Canvas<'a> {
    pub setup: Setup,
    classic: Option<Classic>,
    objects: Objects<'a>,
    colors: Vec<Image<'a>>,
    /// With multisampling, one for each of `colors`.
    resolved: Vec<Image<'a>>,
    pub depth: Image<'a>,
}

impl<'a> Canvas<'a> {
    pub fn new(host: &'a Host, setup: Setup) -> Result<Self> {
        let image = |format, samples| Image::new(host, format, setup.size, samples, 1);
        let colors = |samples| setup.colors.iter().map(|&format| image(format, samples)).collect::<Result<_>>();
        let mut canvas = Self {
            setup,
            classic: None,
            objects: Objects::new(host),
            colors: colors(setup.samples)?,
            resolved: if setup.samples == Samples::TYPE_1 { Vec::new() } else { colors(Samples::TYPE_1)? },
            depth: image(DEPTH_FORMAT, setup.samples)?,
        };
        if setup.classic_pass {
            let (clearing, loading) = (canvas.create_pass(Load::CLEAR)?, canvas.create_pass(Load::LOAD)?);
            let views: Vec<_> = canvas.attachments().map(|(image, _)| image.view).collect();
            let info = vk::FramebufferCreateInfo::default().render_pass(clearing).attachments(&views);
            // SAFETY: the views are the pass's attachments, in its order, and the framebuffer goes before them.
            let framebuffer = unsafe {
                let raw =
                    host.device.create_framebuffer(&info.width(setup.size[0]).height(setup.size[1]).layers(1), None)?;
                canvas.objects.keep(raw, ash::Device::destroy_framebuffer)
            };
            canvas.classic = Some(Classic { clearing, loading, framebuffer });
        }
        Ok(canvas)
    }

    /// throng: describe the attachments.
    pub fn target(&self) -> Target {
        let mut target = match self.setup.colors.first() {
            None => Target::depth_only(DEPTH_FORMAT),
            Some(&format @ vk::Format::R8G8B8A8_UNORM) => Target::color(format, DEPTH_FORMAT).encode_srgb(),
            Some(&format) => Target::color(format, DEPTH_FORMAT),
        };
        if self.setup.reversed_depth {
            target = target.reversed_depth();
        }
        if let Some(pass) = self.render_pass() {
            // SAFETY: the pass has exactly these attachments, and callers move their views on before the canvas goes.
            target = unsafe { target.render_pass(pass, 0) };
        }
        target.samples(self.setup.samples)
    }

    pub fn render_pass(&self) -> Option<vk::RenderPass> {
        self.classic.as_ref().map(|classic| classic.clearing)
    }

    /// What a pass leaves in a colour attachment, with one sample.
    pub fn output(&self, index: usize) -> &Image<'a> {
        self.resolved.get(index).unwrap_or(&self.colors[index])
    }

    /// Runs `draw` inside a pass. `CLEAR` starts from zeros at the far depth, and `LOAD` goes on from the last pass.
    ///
    /// # Safety
    /// `commands` is recording outside a render pass, and runs after the canvas's earlier uses.
    pub unsafe fn pass<T>(&self, commands: vk::CommandBuffer, load: Load, draw: impl FnOnce() -> T) -> T {
        let device = &self.objects.host.device;
        // SAFETY: the buffer is recording, and each attachment is moved to the layout that the pass names.
        unsafe {
            for (image, usage) in self.attachments() {
                if load == Load::CLEAR {
                    image.discard();
                }
                image.begin_use(commands, usage);
            }
            match &self.classic {
                Some(classic) => self.begin_classic(commands, load, classic),
                None => self.begin_dynamic(commands, load),
            }
            let drawn = draw();
            match self.classic {
                Some(_) => device.cmd_end_render_pass(commands),
                None => device.cmd_end_rendering(commands),
            }
            drawn
        }
    }

    /// In a classic pass's order.
    fn attachments(&self) -> impl Iterator<Item = (&Image<'a>, Use)> {
        let colors = self.colors.iter().chain(&self.resolved);
        colors.map(|image| (image, Use::COLOR)).chain([(&self.depth, Use::DEPTH)])
    }

    fn far(&self) -> vk::ClearValue {
        depth_value(if self.setup.reversed_depth { 0.0 } else { 1.0 })
    }

    /// # Safety
    /// As for [`pass`](Self::pass), with the attachments in their layouts.
    unsafe fn begin_dynamic(&self, commands: vk::CommandBuffer, load: Load) {
        let attachment = |image: &Image<'_>, Use(_, _, layout)| {
            vk::RenderingAttachmentInfo::default().image_view(image.view).image_layout(layout).load_op(load)
        };
        let mut colors: Vec<_> = self.colors.iter().map(|image| attachment(image, Use::COLOR)).collect();
        for (color, image) in colors.iter_mut().zip(&self.resolved) {
            let is_integer = matches!(image.format, vk::Format::R32_UINT | vk::Format::R32G32_UINT);
            let mode = if is_integer { vk::ResolveModeFlags::SAMPLE_ZERO } else { vk::ResolveModeFlags::AVERAGE };
            *color = color.resolve_mode(mode).resolve_image_view(image.view).resolve_image_layout(Use::COLOR.2);
        }
        let depth = attachment(&self.depth, Use::DEPTH).clear_value(self.far());
        let info = vk::RenderingInfo::default().render_area(area(self.setup.size)).layer_count(1);
        // SAFETY: the caller's promise is the call's.
        unsafe {
            self.objects
                .host
                .device
                .cmd_begin_rendering(commands, &info.color_attachments(&colors).depth_attachment(&depth))
        };
    }

    /// # Safety
    /// As for [`pass`](Self::pass), with the attachments in their layouts.
    unsafe fn begin_classic(&self, commands: vk::CommandBuffer, load: Load, classic: &Classic) {
        let mut clears = vec![vk::ClearValue::default(); self.colors.len() + self.resolved.len()];
        clears.push(self.far());
        let info =
            vk::RenderPassBeginInfo::default().framebuffer(classic.framebuffer).render_area(area(self.setup.size));
        let info = match load {
            Load::CLEAR => info.render_pass(classic.clearing).clear_values(&clears),
            _ => info.render_pass(classic.loading),
        };
        // SAFETY: the caller's promise is the call's.
        unsafe { self.objects.host.device.cmd_begin_render_pass(commands, &info, vk::SubpassContents::INLINE) };
    }

    fn create_pass(&mut self, load: Load) -> Result<vk::RenderPass> {
        let resolves = self.colors.len()..self.colors.len() + self.resolved.len();
        let describe = |(index, (image, Use(_, _, layout))): (usize, (&Image<'_>, Use))| {
            let description = vk::AttachmentDescription::default()
                .format(image.format)
                .samples(if resolves.contains(&index) { Samples::TYPE_1 } else { self.setup.samples })
                .load_op(load)
                .stencil_load_op(Load::DONT_CARE)
                .stencil_store_op(vk::AttachmentStoreOp::DONT_CARE)
                .initial_layout(layout)
                .final_layout(layout);
            (description, vk::AttachmentReference { attachment: index as u32, layout })
        };
        let (attachments, references): (Vec<_>, Vec<_>) = self.attachments().enumerate().map(describe).unzip();
        let mut subpass = vk::SubpassDescription::default()
            .color_attachments(&references[..resolves.start])
            .depth_stencil_attachment(&references[resolves.end]);
        if !resolves.is_empty() {
            subpass = subpass.resolve_attachments(&references[resolves]);
        }
        let subpasses = [subpass];
        let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
        // SAFETY: each reference is to one of the attachments, and the pass is new.
        unsafe {
            let pass = self.objects.host.device.create_render_pass(&info, None)?;
            Ok(self.objects.keep(pass, ash::Device::destroy_render_pass))
        }
    }
}
