//! What a user interface needs in order to draw over a presenter's frames.

use std::sync::{Arc, Mutex};

use ash::vk;
use gpu_allocator::vulkan::Allocator;

use super::{
    Gpu,
    resources::{Attachment, Resources, Use},
};
use crate::Result;

impl Gpu {
    /// The device and its allocator, to make an overlay's objects with.
    ///
    /// # Safety
    /// Whatever is made with them is destroyed, and both are dropped, before the last clone of this. The allocator is
    /// not replaced, and is given back only the memory that it gave you.
    ///
    /// ```compile_fail,E0133
    /// let (device, allocator) = throng::standalone::Gpu::new().unwrap().device_and_allocator();
    /// ```
    pub unsafe fn device_and_allocator(&self) -> (ash::Device, Arc<Mutex<Allocator>>) {
        (self.raw().clone(), Arc::clone(&self.0.allocator))
    }

    /// Waits for the queue to be idle, then lends it with a command pool, for an overlay's uploads and frees.
    ///
    /// The queue is locked meanwhile, so `work` must not draw with this device or drop anything that does.
    pub fn with_idle_queue<T>(&self, work: impl FnOnce(vk::Queue, vk::CommandPool) -> T) -> Result<T> {
        let mut resources = Resources::new(self);
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.0.queue_family);
        // SAFETY: the queue family is the device's, and the pool is kept with the function that destroys it.
        let pool = unsafe {
            let created = self.raw().create_command_pool(&info, None);
            resources.keep("vkCreateCommandPool", created, ash::Device::destroy_command_pool)?
        };
        self.wait_idle()?;
        let queue = self.queue();
        Ok(work(*queue, pool))
    }
}

/// Calls `draw` inside dynamic rendering that keeps what the image holds.
///
/// # Safety
/// `commands` is recording outside a render pass, and `image` has this size and is ready to be copied from, as it is
/// again afterwards.
pub(super) unsafe fn record(
    gpu: &Gpu,
    commands: vk::CommandBuffer,
    image: &Attachment,
    size: vk::Extent2D,
    draw: impl FnOnce(vk::CommandBuffer, vk::Extent2D),
) {
    let colors = [vk::RenderingAttachmentInfo::default().image_view(image.view).image_layout(Use::COLOR.2)];
    let pass = vk::RenderingInfo::default().render_area(size.into()).layer_count(1).color_attachments(&colors);
    // SAFETY: the caller vouches for the image, and each transition names the use before it.
    unsafe {
        image.transition(gpu, commands, Use::COPIED_FROM, Use::COLOR);
        gpu.raw().cmd_begin_rendering(commands, &pass);
        draw(commands, size);
        gpu.raw().cmd_end_rendering(commands);
        image.transition(gpu, commands, Use::COLOR, Use::COPIED_FROM);
    }
}
