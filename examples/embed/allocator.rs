//! The engine's allocator, which it shares with the crowd.

use std::{
    error::Error,
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use ash::vk;
use throng::gpu::{Allocation, Allocator, MemoryRequest};

use super::host::Result;

#[derive(Clone, Copy, Debug)]
pub enum AllocatorKind {
    GpuAllocator,
    #[cfg(feature = "vk-mem")]
    VkMem,
}

impl AllocatorKind {
    /// Those that are built, by name.
    pub const ALL: &[(&str, Self)] = &[
        ("gpu-allocator", Self::GpuAllocator),
        #[cfg(feature = "vk-mem")]
        ("vk-mem", Self::VkMem),
    ];
}

/// Counts what is live. Validation sees only whole blocks of memory, so it would miss a leak inside one.
pub struct Counted {
    inner: Box<dyn Allocator>,
    live: AtomicUsize,
}

impl Counted {
    /// # Safety
    /// The device was made from `physical` with buffer device addresses, and outlives the result.
    pub unsafe fn new(
        kind: AllocatorKind,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        device: &ash::Device,
    ) -> Result<Self> {
        // throng: either allocator must have buffer device addresses turned on.
        let inner: Box<dyn Allocator> = match kind {
            AllocatorKind::GpuAllocator => {
                let description = gpu_allocator::vulkan::AllocatorCreateDesc {
                    instance: instance.clone(),
                    device: device.clone(),
                    physical_device: physical,
                    debug_settings: Default::default(),
                    buffer_device_address: true,
                    allocation_sizes: Default::default(),
                };
                Box::new(Mutex::new(gpu_allocator::vulkan::Allocator::new(&description)?))
            }
            #[cfg(feature = "vk-mem")]
            AllocatorKind::VkMem => {
                let mut info = vk_mem::AllocatorCreateInfo::new(instance, device, physical);
                info.flags = vk_mem::AllocatorCreateFlags::BUFFER_DEVICE_ADDRESS;
                info.vulkan_api_version = vk::API_VERSION_1_3;
                // SAFETY: the caller's promise is the call's.
                Box::new(unsafe { vk_mem::Allocator::new(info) }?)
            }
        };
        Ok(Self { inner, live: AtomicUsize::new(0) })
    }

    pub fn live(&self) -> usize {
        self.live.load(Relaxed)
    }
}

// SAFETY: it only passes on what the inner allocator gives.
unsafe impl Allocator for Counted {
    fn allocate(&self, request: &MemoryRequest) -> std::result::Result<Allocation, Box<dyn Error + Send + Sync>> {
        self.inner.allocate(request).inspect(|_| _ = self.live.fetch_add(1, Relaxed))
    }

    unsafe fn free(&self, allocation: Allocation) {
        self.live.fetch_sub(1, Relaxed);
        // SAFETY: the caller's promise is the same.
        unsafe { self.inner.free(allocation) }
    }
}
