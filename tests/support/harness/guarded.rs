//! A host's own allocator, straight on `vkAllocateMemory`.
//!
//! Validation does not see a write through a device address. So wherever the CPU can reach the memory, as on a
//! software driver, this puts a margin on each side of an allocation and checks it on release. It also hands memory
//! out dirty, so that nothing can rely on zeros.

use std::{
    error::Error,
    ptr::NonNull,
    slice,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use throng::{
    ash::{self, vk},
    gpu::{Allocation, Allocator, MemoryLocation, MemoryRequest},
};

use super::host::Host;

const MARGIN: u64 = 4096;
const DIRT: u8 = 0xa5;

struct Guarded {
    device: ash::Device,
    types: vk::PhysicalDeviceMemoryProperties,
    allocated: AtomicUsize,
    freed: AtomicUsize,
    overrun: Mutex<Vec<&'static str>>,
}

/// Runs a test that allocates through it. It fails on a leak, or a write into a margin.
pub fn with_guarded_memory(host: &Host, test: impl FnOnce(Arc<dyn Allocator>)) {
    let guarded = Arc::new(Guarded {
        device: host.device.clone(),
        // SAFETY: the physical device is the instance's.
        types: unsafe { host.instance.raw.get_physical_device_memory_properties(host.physical) },
        allocated: AtomicUsize::new(0),
        freed: AtomicUsize::new(0),
        overrun: Mutex::default(),
    });
    test(guarded.clone());
    let [allocated, freed] = [&guarded.allocated, &guarded.freed].map(|count| count.load(Relaxed));
    assert!(allocated > 0 && freed == allocated, "{freed} of {allocated} allocations were freed");
    assert_eq!(*guarded.overrun.lock().unwrap(), [""; 0], "these were written out of bounds");
}

// SAFETY: each allocation has a memory object of its own, with device addresses. What must be mapped is coherent, and
// stays mapped until it is freed.
unsafe impl Allocator for Guarded {
    fn allocate(&self, request: &MemoryRequest) -> Result<Allocation, Box<dyn Error + Send + Sync>> {
        use vk::MemoryPropertyFlags as Flags;
        let vk::MemoryRequirements { size, alignment, memory_type_bits } = request.requirements;
        let type_with = |flags| {
            let mut types = (0..).zip(self.types.memory_types_as_slice());
            types.find(|(index, kind)| memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(flags))
        };
        let reachable = type_with(Flags::HOST_VISIBLE | Flags::HOST_COHERENT);
        let fallback = type_with(Flags::empty()).filter(|_| request.location == MemoryLocation::Device);
        let (type_index, _) = reachable.or(fallback).ok_or("no memory type suits")?;
        let offset = MARGIN.next_multiple_of(alignment);
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(offset + size + MARGIN).memory_type_index(type_index);
        // SAFETY: the type is the device's, and only the mapping's own bytes are written.
        unsafe {
            let memory = self.device.allocate_memory(&info.push_next(&mut flags), None)?;
            self.allocated.fetch_add(1, Relaxed);
            let mut mapped = None;
            if reachable.is_some() {
                let start = self.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast::<u8>();
                start.write_bytes(DIRT, info.allocation_size as usize);
                mapped = NonNull::new(start.add(offset as usize));
            }
            Ok(Allocation::new(memory, offset, mapped, *request))
        }
    }

    unsafe fn free(&self, allocation: Allocation) {
        let (memory, mapped) = (allocation.memory(), allocation.mapped());
        let request: MemoryRequest = allocation.into_token().expect("it came from `allocate`");
        // SAFETY: both margins are inside the mapping, and by the caller's promise the device has finished with it.
        unsafe {
            let margins = mapped
                .into_iter()
                .flat_map(|start| [start.sub(MARGIN as usize), start.add(request.requirements.size as usize)]);
            if margins
                .flat_map(|start| slice::from_raw_parts(start.as_ptr(), MARGIN as usize))
                .any(|&byte| byte != DIRT)
            {
                self.overrun.lock().unwrap().push(request.purpose);
            }
            self.device.free_memory(memory, None);
        }
        self.freed.fetch_add(1, Relaxed);
    }
}
