//! Ownership of the engine's Vulkan objects.

use std::ptr::NonNull;

use ash::vk;
use throng::gpu::{Allocator, MemoryLocation, MemoryRequest};

use super::host::{Host, Result};

/// Objects that go together. Dropping it waits for the queue, then destroys them, newest first.
pub struct Objects<'a> {
    pub host: &'a Host,
    destructors: Vec<Box<dyn FnOnce() + 'a>>,
}

impl<'a> Objects<'a> {
    pub fn new(host: &'a Host) -> Self {
        Self { host, destructors: Vec::new() }
    }

    pub fn on_drop(&mut self, destroy: impl FnOnce() + 'a) {
        self.destructors.push(Box::new(destroy));
    }

    /// # Safety
    /// The object is the device's, nothing else destroys it, and it is not used after this is dropped.
    pub unsafe fn keep<T: Copy + 'a>(
        &mut self,
        object: T,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>),
    ) -> T {
        let device = &self.host.device;
        // SAFETY: the caller's promise, and the queue is idle by then.
        self.on_drop(move || unsafe { destroy(device, object, None) });
        object
    }

    pub fn semaphore(&mut self) -> Result<vk::Semaphore> {
        // SAFETY: it is new.
        unsafe {
            Ok(self.keep(self.host.device.create_semaphore(&Default::default(), None)?, ash::Device::destroy_semaphore))
        }
    }

    pub fn command_buffers(&mut self, count: u32) -> Result<Vec<vk::CommandBuffer>> {
        let device = &self.host.device;
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(self.host.family);
        // SAFETY: the family is the device's, and the pool is new.
        unsafe {
            let pool = self.keep(device.create_command_pool(&info, None)?, ash::Device::destroy_command_pool);
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(count);
            Ok(device.allocate_command_buffers(&info)?)
        }
    }

    /// A buffer that the CPU can reach, and its bytes.
    pub fn mapped_buffer(
        &mut self,
        size: usize,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<(vk::Buffer, NonNull<[u8]>)> {
        let (device, info) = (&self.host.device, vk::BufferCreateInfo::default().size(size.max(1) as u64).usage(usage));
        // SAFETY: the buffer is new, and is bound to memory made for it.
        unsafe {
            let buffer = self.keep(device.create_buffer(&info, None)?, ash::Device::destroy_buffer);
            let request = MemoryRequest::new("engine", device.get_buffer_memory_requirements(buffer), location, true);
            let (memory, offset, mapped) = self.allocate(&request)?;
            device.bind_buffer_memory(buffer, memory, offset)?;
            Ok((buffer, NonNull::slice_from_raw_parts(mapped.ok_or("the memory is not mapped")?, size)))
        }
    }

    pub fn allocate(&mut self, request: &MemoryRequest) -> Result<(vk::DeviceMemory, u64, Option<NonNull<u8>>)> {
        let allocator = &self.host.allocator;
        let allocation = allocator.allocate(request).map_err(|error| error.to_string())?;
        let place = (allocation.memory(), allocation.offset(), allocation.mapped());
        // SAFETY: it is this allocator's, and the queue is idle by then.
        self.on_drop(move || unsafe { allocator.free(allocation) });
        Ok(place)
    }
}

impl Drop for Objects<'_> {
    fn drop(&mut self) {
        // SAFETY: only this thread has the queue. If the device is lost, nothing is in use either.
        let _ = unsafe { self.host.device.queue_wait_idle(self.host.queue) };
        self.destructors.drain(..).rev().for_each(|destroy| destroy());
    }
}
