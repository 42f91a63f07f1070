//! What a program needs in order to do work of its own on the device, such as a user interface or a simulation.

use std::sync::{Arc, Mutex};

use ash::vk;
use gpu_allocator::vulkan::Allocator;

use super::{Gpu, resources::Resources};
use crate::Result;

impl Gpu {
    /// The device and its allocator, to make objects of your own with.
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

    /// Waits for the queue to be idle, then lends it with a command pool, for submissions and frees of your own.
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
