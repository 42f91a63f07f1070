//! The allocator that a host lends, and adapters for the two common ones.

use std::{any::Any, error::Error, fmt, ptr::NonNull};

use ash::vk;

/// Who reads and writes a piece of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryLocation {
    /// Only the device.
    Device,
    /// The CPU writes and the device reads. It must be mapped and host-coherent.
    Upload,
    /// The device writes and the CPU reads. It must be mapped and host-coherent.
    Readback,
}

/// What an [`Allocator`] is asked for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MemoryRequest {
    /// What the memory is for, as a name for debugging.
    pub purpose: &'static str,
    /// Size, alignment and memory types.
    pub requirements: vk::MemoryRequirements,
    /// Who uses it.
    pub location: MemoryLocation,
    /// True for a buffer, and false for an image with optimal tiling.
    pub is_linear: bool,
}

impl MemoryRequest {
    /// A request, for a host that takes its own memory through the same trait.
    pub fn new(
        purpose: &'static str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        is_linear: bool,
    ) -> Self {
        Self { purpose, requirements, location, is_linear }
    }
}

/// A range of device memory from an [`Allocator`].
pub struct Allocation {
    memory: vk::DeviceMemory,
    offset: u64,
    mapped: Option<NonNull<u8>>,
    token: Box<dyn Any + Send + Sync>,
}

// SAFETY: the pointer is to mapped device memory, which belongs to no thread, and this type never reads or writes it.
unsafe impl Send for Allocation {}
// SAFETY: as for `Send`.
unsafe impl Sync for Allocation {}

impl Allocation {
    /// `mapped` points at the byte at `offset`. `token` is whatever the allocator needs in order to free the range.
    pub fn new(
        memory: vk::DeviceMemory,
        offset: u64,
        mapped: Option<NonNull<u8>>,
        token: impl Any + Send + Sync,
    ) -> Self {
        Self { memory, offset, mapped, token: Box::new(token) }
    }

    /// The memory object that holds the range.
    pub fn memory(&self) -> vk::DeviceMemory {
        self.memory
    }

    /// Where the range starts in it.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The range's first byte, if it is mapped.
    pub fn mapped(&self) -> Option<NonNull<u8>> {
        self.mapped
    }

    /// Gives back the token, if it has this type.
    pub fn into_token<T: Any>(self) -> Option<T> {
        self.token.downcast().ok().map(|token| *token)
    }
}

impl fmt::Debug for Allocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Allocation").field("memory", &self.memory).field("offset", &self.offset).finish_non_exhaustive()
    }
}

/// A source of device memory.
///
/// It is implemented for `Mutex<gpu_allocator::vulkan::Allocator>` and for `vk_mem::Allocator`, under the features of
/// those names. Create either with buffer device addresses turned on.
///
/// # Safety
/// An allocation meets its request and overlaps no other. Memory for a buffer was allocated with
/// `VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT`. A mapping stays valid until the allocation is freed.
pub unsafe trait Allocator: Send + Sync {
    /// Finds memory. After an error, the renderer's call fails and the renderer stays usable.
    fn allocate(&self, request: &MemoryRequest) -> Result<Allocation, Box<dyn Error + Send + Sync>>;

    /// Takes memory back.
    ///
    /// # Safety
    /// The allocation came from this allocator, and the device has finished with it.
    unsafe fn free(&self, allocation: Allocation);
}

#[cfg(feature = "gpu-allocator")]
// SAFETY: gpu-allocator keeps host-visible memory coherent and mapped, and its allocations do not overlap.
unsafe impl Allocator for std::sync::Mutex<gpu_allocator::vulkan::Allocator> {
    fn allocate(&self, request: &MemoryRequest) -> Result<Allocation, Box<dyn Error + Send + Sync>> {
        use gpu_allocator::{MemoryLocation as Location, vulkan};
        let description = vulkan::AllocationCreateDesc {
            name: request.purpose,
            requirements: request.requirements,
            location: match request.location {
                MemoryLocation::Device => Location::GpuOnly,
                MemoryLocation::Upload => Location::CpuToGpu,
                MemoryLocation::Readback => Location::GpuToCpu,
            },
            linear: request.is_linear,
            allocation_scheme: vulkan::AllocationScheme::GpuAllocatorManaged,
        };
        let own = self.lock().unwrap_or_else(std::sync::PoisonError::into_inner).allocate(&description)?;
        // SAFETY: the memory is only bound to, never freed or mapped again.
        let memory = unsafe { own.memory() };
        Ok(Allocation::new(memory, own.offset(), own.mapped_ptr().map(NonNull::cast), own))
    }

    unsafe fn free(&self, allocation: Allocation) {
        if let Some(own) = allocation.into_token() {
            // It fails only for an allocation that it does not know, and then there is nothing to free.
            let _ = self.lock().unwrap_or_else(std::sync::PoisonError::into_inner).free(own);
        }
    }
}

#[cfg(feature = "vk-mem")]
// SAFETY: coherence and a lasting mapping are requested below, and VMA's allocations do not overlap.
unsafe impl Allocator for vk_mem::Allocator {
    fn allocate(&self, request: &MemoryRequest) -> Result<Allocation, Box<dyn Error + Send + Sync>> {
        use vk::MemoryPropertyFlags as Flags;
        use vk_mem::{Alloc, AllocationCreateFlags};
        let host = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
        let (flags, required_flags, preferred_flags) = match request.location {
            MemoryLocation::Device => (AllocationCreateFlags::empty(), Flags::empty(), Flags::DEVICE_LOCAL),
            MemoryLocation::Upload => (AllocationCreateFlags::MAPPED, host, Flags::empty()),
            MemoryLocation::Readback => (AllocationCreateFlags::MAPPED, host, Flags::HOST_CACHED),
        };
        let wanted = vk_mem::AllocationCreateInfo { flags, required_flags, preferred_flags, ..Default::default() };
        // SAFETY: the call only reads the two descriptions.
        let own = unsafe { self.allocate_memory(&request.requirements, &wanted) }?;
        let info = self.get_allocation_info(&own);
        Ok(Allocation::new(info.device_memory, info.offset, NonNull::new(info.mapped_data.cast()), own))
    }

    unsafe fn free(&self, allocation: Allocation) {
        if let Some(mut own) = allocation.into_token() {
            // SAFETY: the caller vouches that it is this allocator's and idle, and the token is consumed here.
            unsafe { self.free_memory(&mut own) };
        }
    }
}
