//! Shows finished frames in a window.

use ash::{
    khr::{surface, swapchain},
    vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stages},
};
use winit::{
    raw_window_handle::{HasDisplayHandle, HasWindowHandle},
    window::Window,
};

use super::{
    frames::{Frames, IN_FLIGHT},
    host::{Host, Result},
    image::{Image, Use, area},
    objects::Objects,
};

/// A window with its surface.
pub struct Surface<'a> {
    raw: vk::SurfaceKHR,
    calls: surface::Instance,
    objects: Objects<'a>,
    /// Last, since the surface must go before it.
    pub window: Window,
}

impl<'a> Surface<'a> {
    /// The host has the surface extensions for the window's display.
    pub fn new(host: &'a Host, window: Window) -> Result<Self> {
        let (entry, instance, mut objects) = (&host.instance.entry, &host.instance.raw, Objects::new(host));
        let (display, handle) = (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
        let calls = surface::Instance::new(entry, instance);
        // SAFETY: the extensions are enabled, and the window is kept until the surface has been destroyed.
        unsafe {
            let (raw, owner) = (ash_window::create_surface(entry, instance, display, handle, None)?, calls.clone());
            objects.on_drop(move || owner.destroy_surface(raw, None));
            if !calls.get_physical_device_surface_support(host.physical, host.family, raw)? {
                return Err("the device cannot show on this display".into());
            }
            Ok(Self { raw, calls, objects, window })
        }
    }
}

pub struct Swapchain<'a> {
    pub size: [u32; 2],
    /// The window has changed, so a new swapchain is needed.
    pub is_stale: bool,
    raw: vk::SwapchainKHR,
    calls: swapchain::Device,
    /// One for each frame in flight, free again when that frame's fence has signalled.
    acquired: Vec<vk::Semaphore>,
    /// Each with the semaphore that its presentation waits on. No fence covers that wait, so the semaphore is known
    /// to be free only when the same image is acquired again.
    images: Vec<(vk::Image, vk::Semaphore)>,
    objects: Objects<'a>,
}

impl<'a> Swapchain<'a> {
    /// `None` while the window has no area.
    ///
    /// # Safety
    /// The surface has no other swapchain, and outlives this one.
    pub unsafe fn new(surface: &Surface<'a>) -> Result<Option<Self>> {
        let host = surface.objects.host;
        // SAFETY: the device supports the surface.
        let (limits, formats) = unsafe {
            (
                surface.calls.get_physical_device_surface_capabilities(host.physical, surface.raw)?,
                surface.calls.get_physical_device_surface_formats(host.physical, surface.raw)?,
            )
        };
        let (wanted, least, most) = (surface.window.inner_size(), limits.min_image_extent, limits.max_image_extent);
        let size = [wanted.width.max(least.width).min(most.width), wanted.height.max(least.height).min(most.height)];
        if size.contains(&0) || wanted.width == 0 || wanted.height == 0 {
            return Ok(None);
        }
        let format = formats
            .iter()
            .find(|offer| matches!(offer.format, vk::Format::B8G8R8A8_SRGB | vk::Format::R8G8B8A8_SRGB))
            .filter(|_| limits.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST))
            .ok_or("the display has no sRGB format to copy into")?;
        let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        // Opaque is the lowest bit, where it is offered.
        let alpha = 1 << limits.supported_composite_alpha.as_raw().trailing_zeros();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count((limits.min_image_count + 1).min(most_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(area(size).extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(limits.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true);
        let (calls, mut objects) = (swapchain::Device::new(&host.instance.raw, &host.device), Objects::new(host));
        // SAFETY: every setting is one that the surface offers, and the queue is idle when the swapchain goes.
        let (raw, images) = unsafe {
            let (raw, owner) = (calls.create_swapchain(&info, None)?, calls.clone());
            objects.on_drop(move || owner.destroy_swapchain(raw, None));
            (raw, calls.get_swapchain_images(raw)?)
        };
        let images = images.into_iter().map(|image| Ok((image, objects.semaphore()?))).collect::<Result<_>>()?;
        let acquired = (0..IN_FLIGHT).map(|_| objects.semaphore()).collect::<Result<_>>()?;
        Ok(Some(Self { size, is_stale: false, raw, calls, acquired, images, objects }))
    }

    /// Finds an image for the frame that has just begun, or `None` if the window has changed.
    ///
    /// # Safety
    /// It is called once in a frame, and an image that it gives is passed to [`present`](Self::present).
    pub unsafe fn acquire(&mut self, frames: &Frames<'_>) -> Result<Option<u32>> {
        let semaphore = self.acquired[frames.slot()];
        // SAFETY: the slot's last frame has completed, so its wait on the semaphore has too.
        let image = match unsafe { self.calls.acquire_next_image(self.raw, u64::MAX, semaphore, vk::Fence::null()) } {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => None,
            acquired => Some(acquired?.0),
        };
        self.is_stale |= image.is_none();
        Ok(image)
    }

    /// Copies `picture` into the acquired image, submits the frame, and shows it.
    ///
    /// # Safety
    /// `commands` is the frame's, outside a render pass. `picture` has this size and one sample.
    pub unsafe fn present(
        &mut self,
        frames: &mut Frames<'_>,
        commands: vk::CommandBuffer,
        picture: &Image<'_>,
        index: u32,
    ) -> Result<()> {
        let (host, (image, copied)) = (self.objects.host, self.images[index as usize]);
        let acquired = Use(Stages::BLIT, Access::NONE, Layout::UNDEFINED);
        let written = Use(Stages::BLIT, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL);
        let shown = Use(Stages::BLIT, Access::NONE, Layout::PRESENT_SRC_KHR);
        let [before, after] = [(acquired, written), (written, shown)]
            .map(|(from, to)| [from.then(to, image, vk::ImageAspectFlags::COLOR)]);
        let corners = [vk::Offset3D::default(), vk::Offset3D { x: self.size[0] as i32, y: self.size[1] as i32, z: 1 }];
        let layer = picture.first_layer();
        let blit = vk::ImageBlit {
            src_subresource: layer,
            src_offsets: corners,
            dst_subresource: layer,
            dst_offsets: corners,
        };
        // Only the copy waits for the display, so the rest of the frame can start at once.
        let [waits, signals] = [(self.acquired[frames.slot()], Stages::BLIT), (copied, Stages::ALL_COMMANDS)]
            .map(|(semaphore, stages)| [vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stages)]);
        let (device, dependency) = (&host.device, vk::DependencyInfo::default());
        // SAFETY: the image was acquired for this frame, and each step waits for the one before.
        let presented = unsafe {
            picture.begin_use(commands, Use::COPIED_FROM);
            device.cmd_pipeline_barrier2(commands, &dependency.image_memory_barriers(&before));
            device.cmd_blit_image(
                commands,
                picture.raw,
                Use::COPIED_FROM.2,
                image,
                written.2,
                &[blit],
                vk::Filter::NEAREST,
            );
            device.cmd_pipeline_barrier2(commands, &dependency.image_memory_barriers(&after));
            frames.submit(&waits, &signals)?;
            self.calls.queue_present(
                host.queue,
                &vk::PresentInfoKHR::default()
                    .wait_semaphores(&[copied])
                    .swapchains(&[self.raw])
                    .image_indices(&[index]),
            )
        };
        self.is_stale |= presented == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) || presented?;
        Ok(())
    }
}
