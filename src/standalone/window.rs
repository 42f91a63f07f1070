use std::{fmt, sync::Arc};

use ash::{
    khr::{surface, swapchain},
    vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stages},
};
use winit::{
    raw_window_handle::{HasDisplayHandle, HasWindowHandle},
    window::Window,
};

use super::{
    Gpu, GpuOptions, Offscreen, Stage,
    check::checked,
    frames::FRAMES_IN_FLIGHT,
    gpu::Needs,
    instance::Instance,
    offscreen::Purpose,
    overlay,
    resources::{Attachment, Resources, Use},
    targets::COLOR_FORMAT,
};
use crate::{Crowd, Error, Result};

/// Shows a crowd in a winit window, following its size.
pub struct Presenter {
    offscreen: Offscreen,
    chain: Option<Chain>,
    acquired: [vk::Semaphore; FRAMES_IN_FLIGHT],
    surface: vk::SurfaceKHR,
    surfaces: surface::Instance,
    swapchains: swapchain::Device,
    vsync: bool,
    resources: Resources,
    // Declared last, since the surface must go before its window.
    window: Arc<Window>,
}

struct Chain {
    raw: vk::SwapchainKHR,
    window_size: [u32; 2],
    /// Each image with the semaphore that its presentation waits on, which is free again only when it is acquired.
    images: Vec<(vk::Image, vk::Semaphore)>,
    _resources: Resources,
}

impl Presenter {
    /// The format of the image that an overlay draws into. It has one sample, and there is no depth.
    pub const OVERLAY_FORMAT: vk::Format = COLOR_FORMAT;
    /// When an overlay is recorded, the one from this many frames before has completed.
    pub const FRAMES_IN_FLIGHT: usize = FRAMES_IN_FLIGHT;

    /// Opens a device that can show on the window. `samples` is as for [`Offscreen::new`]. For temporal
    /// antialiasing, put an [`Offscreen::temporal`] of the same size in [`offscreen_mut`](Self::offscreen_mut).
    pub fn new(window: Arc<Window>, options: &GpuOptions, samples: u32, vsync: bool) -> Result<Self> {
        let lost = |cause| Error::Unsupported(format!("the window cannot be drawn to: {cause}"));
        let (display, handle) =
            (window.display_handle().map_err(lost)?.as_raw(), window.window_handle().map_err(lost)?.as_raw());
        let extensions = checked("finding the surface extensions", ash_window::enumerate_required_extensions(display))?;
        let create_surface = |Instance { entry, raw, .. }: &Instance| {
            // SAFETY: the extensions are enabled, and the window is kept until after each surface has been destroyed.
            checked("vkCreateSurfaceKHR", unsafe { ash_window::create_surface(entry, raw, display, handle, None) })
        };
        let can_present = |instance: &Instance, physical, family| {
            let (surfaces, surface) =
                (surface::Instance::new(&instance.entry, &instance.raw), create_surface(instance)?);
            // SAFETY: the device and the surface are the instance's, and nothing else has the surface.
            let answer = unsafe {
                let answer = surfaces.get_physical_device_surface_support(physical, family, surface);
                surfaces.destroy_surface(surface, None);
                answer
            };
            (answer == Ok(true))
                .then_some(())
                .ok_or_else(|| Error::Unsupported("it cannot show on this display".into()))
        };
        let needs =
            Needs { instance_extensions: extensions, device_extensions: &[swapchain::NAME], check: Some(&can_present) };
        let gpu = Gpu::open(options, &needs)?;
        let (mut resources, instance) = (Resources::new(&gpu), &gpu.0.instance);
        let (surfaces, swapchains) =
            (surface::Instance::new(&instance.entry, &instance.raw), swapchain::Device::new(&instance.raw, gpu.raw()));
        let mut acquired = [vk::Semaphore::null(); FRAMES_IN_FLIGHT];
        let (surface, owner) = (create_surface(instance)?, surfaces.clone());
        // SAFETY: the swapchain goes before `resources` does.
        resources.on_drop(move |_| unsafe { owner.destroy_surface(surface, None) });
        for semaphore in &mut acquired {
            *semaphore = new_semaphore(&mut resources)?;
        }
        let offscreen = Offscreen::new(&gpu, [1, 1], samples)?;
        Ok(Self { offscreen, chain: None, acquired, surface, surfaces, swapchains, vsync, resources, window })
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        &self.resources.gpu
    }

    /// What draws the frames, for its statistics.
    pub fn offscreen(&self) -> &Offscreen {
        &self.offscreen
    }

    /// What draws the frames, for its settings and for screenshots.
    pub fn offscreen_mut(&mut self) -> &mut Offscreen {
        &mut self.offscreen
    }

    /// Draws a frame and shows it. Returns false, having done nothing, while the window is minimised or has no area.
    pub fn present(&mut self, crowd: &Crowd, stage: &Stage) -> Result<bool> {
        self.show(crowd, stage, None::<fn(_, _)>)
    }

    /// Like [`present`](Self::present), with a user interface on top.
    ///
    /// `overlay` is given the command buffer, inside dynamic rendering to an image of
    /// [`OVERLAY_FORMAT`](Self::OVERLAY_FORMAT), and that image's size.
    pub fn present_with_overlay(
        &mut self,
        crowd: &Crowd,
        stage: &Stage,
        overlay: impl FnOnce(vk::CommandBuffer, vk::Extent2D),
    ) -> Result<bool> {
        self.show(crowd, stage, Some(overlay))
    }

    fn show(
        &mut self,
        crowd: &Crowd,
        stage: &Stage,
        overlay: Option<impl FnOnce(vk::CommandBuffer, vk::Extent2D)>,
    ) -> Result<bool> {
        let window_size: [u32; 2] = self.window.inner_size().into();
        if window_size.contains(&0) || self.window.is_minimized() == Some(true) {
            return Ok(false);
        }
        if self.chain.as_ref().is_none_or(|chain| chain.window_size != window_size) {
            // A surface takes one swapchain at a time.
            self.chain = None;
            self.chain = self.create_chain(window_size)?;
        }
        let Some(chain) = &self.chain else { return Ok(false) };
        let (gpu, acquired, [width, height]) =
            (&self.resources.gpu, self.acquired[self.offscreen.free_slot()?], self.offscreen.size());
        let mut shown = None;
        self.offscreen.submit(crowd, stage, Purpose::Picture, |commands, targets| {
            // Of a stereo picture, the first eye.
            let drawn = &Attachment { view: targets.color.each[0], ..targets.color.all };
            // SAFETY: the slot's last frame has completed, so its semaphore is free.
            let index =
                match unsafe { self.swapchains.acquire_next_image(chain.raw, u64::MAX, acquired, vk::Fence::null()) } {
                    Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(None),
                    result => checked("vkAcquireNextImageKHR", result)?.0,
                };
            if let Some(draw) = overlay {
                // SAFETY: the frame's passes have ended, and have left the image ready to be copied from.
                unsafe { overlay::record(gpu, commands, drawn, vk::Extent2D { width, height }, draw) };
            }
            let (image, ready) = chain.images[index as usize];
            let corners = [vk::Offset3D::default(), vk::Offset3D { x: width as i32, y: height as i32, z: 1 }];
            let blit = vk::ImageBlit {
                src_subresource: drawn.first_layer(),
                src_offsets: corners,
                dst_subresource: drawn.first_layer(),
                dst_offsets: corners,
            };
            let (screen, written) = (
                Attachment { image, range: drawn.range.layer_count(1), ..*drawn },
                Use(Stages::BLIT, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL),
            );
            // SAFETY: both images have this size, and the submission waits for the acquired one before any blit.
            unsafe {
                screen.transition(gpu, commands, written.discarded(), written);
                gpu.raw().cmd_blit_image(
                    commands,
                    drawn.image,
                    Use::COPIED_FROM.2,
                    image,
                    written.2,
                    &[blit],
                    vk::Filter::NEAREST,
                );
                screen.transition(
                    gpu,
                    commands,
                    written,
                    Use(Stages::ALL_COMMANDS, Access::NONE, Layout::PRESENT_SRC_KHR),
                );
            }
            shown = Some(([index], [ready]));
            Ok(Some((acquired, ready)))
        })?;
        let presented = shown.map_or(Err(vk::Result::ERROR_OUT_OF_DATE_KHR), |(indices, waits)| {
            let info = vk::PresentInfoKHR::default()
                .swapchains(std::slice::from_ref(&chain.raw))
                .image_indices(&indices)
                .wait_semaphores(&waits);
            self.window.pre_present_notify();
            // SAFETY: the image was acquired, and the submitted frame leaves it ready to present.
            unsafe { self.swapchains.queue_present(*gpu.queue(), &info) }
        });
        if matches!(presented, Ok(true) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR)) {
            self.chain = None;
            return Ok(true);
        }
        checked("vkQueuePresentKHR", presented).map(|_| true)
    }

    fn create_chain(&mut self, window_size: [u32; 2]) -> Result<Option<Chain>> {
        let (physical, surface) = (self.resources.gpu.0.physical, self.surface);
        // SAFETY: the device supports the surface.
        let (abilities, formats, modes) = unsafe {
            (
                checked(
                    "reading the surface's abilities",
                    self.surfaces.get_physical_device_surface_capabilities(physical, surface),
                )?,
                checked(
                    "reading the surface's formats",
                    self.surfaces.get_physical_device_surface_formats(physical, surface),
                )?,
                checked(
                    "reading the surface's modes",
                    self.surfaces.get_physical_device_surface_present_modes(physical, surface),
                )?,
            )
        };
        let (least, most) = (abilities.min_image_extent, abilities.max_image_extent);
        let size = [window_size[0].max(least.width).min(most.width), window_size[1].max(least.height).min(most.height)];
        if size.contains(&0) {
            return Ok(None);
        }
        let is_srgb = |offer: &&vk::SurfaceFormatKHR| {
            [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_SRGB].contains(&offer.format)
        };
        let format = formats
            .iter()
            .find(is_srgb)
            .filter(|_| abilities.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST));
        let format =
            format.ok_or_else(|| Error::Unsupported("the display has no 8-bit sRGB format to copy into".into()))?;
        let unsynced = [vk::PresentModeKHR::IMMEDIATE, vk::PresentModeKHR::MAILBOX]
            .into_iter()
            .find(|mode| !self.vsync && modes.contains(mode));
        let alphas = abilities.supported_composite_alpha.as_raw();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface)
            .min_image_count((abilities.min_image_count + 1).min(if abilities.max_image_count == 0 {
                u32::MAX
            } else {
                abilities.max_image_count
            }))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(vk::Extent2D { width: size[0], height: size[1] })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(abilities.current_transform)
            // The lowest bit on offer, which is opaque wherever that exists.
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alphas & alphas.wrapping_neg()))
            .present_mode(unsynced.unwrap_or(vk::PresentModeKHR::FIFO))
            .clipped(true);
        self.offscreen.resize(size)?;
        let (mut resources, owner) = (Resources::new(&self.resources.gpu), self.swapchains.clone());
        // SAFETY: every setting is one that the surface offers, and the queue is idle when the chain is destroyed.
        let (raw, images) = unsafe {
            let raw = checked("vkCreateSwapchainKHR", owner.create_swapchain(&info, None))?;
            resources.on_drop(move |_| owner.destroy_swapchain(raw, None));
            (raw, checked("vkGetSwapchainImagesKHR", self.swapchains.get_swapchain_images(raw))?)
        };
        let images =
            images.into_iter().map(|image| Ok((image, new_semaphore(&mut resources)?))).collect::<Result<_>>()?;
        Ok(Some(Chain { raw, window_size, images, _resources: resources }))
    }
}

impl fmt::Debug for Presenter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Presenter").field("offscreen", &self.offscreen).finish_non_exhaustive()
    }
}

fn new_semaphore(resources: &mut Resources) -> Result<vk::Semaphore> {
    // SAFETY: it is kept with the function that destroys it.
    unsafe {
        resources.keep(
            "vkCreateSemaphore",
            resources.gpu.raw().create_semaphore(&Default::default(), None),
            ash::Device::destroy_semaphore,
        )
    }
}
