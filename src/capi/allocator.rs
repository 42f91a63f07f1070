//! The host's allocator, as two callbacks.

use std::{
    error::Error,
    ffi::c_void,
    ptr::{NonNull, null_mut},
};

use ash::vk::Handle;

use super::vulkan::{VkDeviceMemory, VkMemoryRequirements};
use crate::gpu::{Allocation, Allocator, MemoryLocation, MemoryRequest};

/// Only the device uses it.
pub const THRONG_MEMORY_DEVICE: u32 = 0;
/// The CPU writes it. It must be mapped and host-coherent.
pub const THRONG_MEMORY_UPLOAD: u32 = 1;
/// The CPU reads it. It must be mapped and host-coherent.
pub const THRONG_MEMORY_READBACK: u32 = 2;

/// A request to your allocator, and its answer.
#[repr(C)]
pub struct ThrongMemory {
    pub size: usize,
    pub requirements: VkMemoryRequirements,
    /// A `THRONG_MEMORY_` constant.
    pub location: u32,
    /// For a buffer, whose memory needs `VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT`, or else for an image with optimal tiling.
    pub is_linear: bool,
    /// You set this and the rest. Leave it null to refuse.
    pub memory: VkDeviceMemory,
    pub offset: u64,
    /// The byte at `offset`, if it is mapped.
    pub mapped: *mut c_void,
    /// Whatever you need in order to free it.
    pub token: *mut c_void,
}

/// Both callbacks may be called on any thread that calls the library, and must not throw.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongAllocator {
    pub size: usize,
    pub user: *mut c_void,
    pub allocate: Option<unsafe extern "C" fn(user: *mut c_void, memory: *mut ThrongMemory)>,
    pub free: Option<unsafe extern "C" fn(user: *mut c_void, token: *mut c_void)>,
}

// SAFETY: the header says that the callbacks are called on any thread, and `user` is only passed to them.
unsafe impl Send for ThrongAllocator {}
// SAFETY: as for `Send`.
unsafe impl Sync for ThrongAllocator {}

// SAFETY: the header asks of the callbacks what the trait does.
unsafe impl Allocator for ThrongAllocator {
    fn allocate(&self, request: &MemoryRequest) -> Result<Allocation, Box<dyn Error + Send + Sync>> {
        let mut answer = ThrongMemory {
            size: size_of::<ThrongMemory>(),
            requirements: request.requirements,
            location: match request.location {
                MemoryLocation::Device => THRONG_MEMORY_DEVICE,
                MemoryLocation::Upload => THRONG_MEMORY_UPLOAD,
                MemoryLocation::Readback => THRONG_MEMORY_READBACK,
            },
            is_linear: request.is_linear,
            memory: VkDeviceMemory::null(),
            offset: 0,
            mapped: null_mut(),
            token: null_mut(),
        };
        // SAFETY: the callback gets its own pointer, and one to a whole struct.
        self.allocate.inspect(|allocate| unsafe { allocate(self.user, &mut answer) });
        if answer.memory.is_null() {
            return Err("the host's allocator refused".into());
        }
        let (mapped, token) = (NonNull::new(answer.mapped.cast()), answer.token.expose_provenance());
        let allocation = Allocation::new(answer.memory, answer.offset, mapped, token);
        if mapped.is_none() && request.location != MemoryLocation::Device {
            // SAFETY: it has just come from here, and is unused.
            unsafe { self.free(allocation) };
            return Err("the host's allocator did not map it".into());
        }
        Ok(allocation)
    }

    unsafe fn free(&self, allocation: Allocation) {
        if let Some((free, token)) = self.free.zip(allocation.into_token()) {
            // SAFETY: the token came from the other callback, and is given back once.
            unsafe { free(self.user, std::ptr::with_exposed_provenance_mut(token)) };
        }
    }
}
