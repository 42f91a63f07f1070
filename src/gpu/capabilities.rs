use ash::vk;

use super::Features;

/// What a renderer knows of its device. It decides which shaders are used, and their specialization constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// The PCI or Khronos number of its maker.
    pub vendor_id: u32,
    /// The size of its largest device-local heap.
    pub memory_bytes: u64,
    /// How many invocations run in step.
    pub subgroup_size: u32,
    /// Whether a subgroup shares its atomics.
    pub subgroup_operations: bool,
    /// Whether shaders are specialised for a GPU, with shared memory, and not for a software driver.
    pub gpu_shaders: bool,
    /// Whether it has 64-bit buffer atomics, which the compute rasteriser needs.
    pub atomics_64: bool,
    /// Whether the device says how many draws a list holds.
    pub draw_indirect_count: bool,
}

impl Capabilities {
    pub(super) fn new(
        properties: &vk::PhysicalDeviceProperties,
        memory: &vk::PhysicalDeviceMemoryProperties,
        subgroup_size: u32,
        features: Features,
    ) -> Self {
        let heaps = memory.memory_heaps_as_slice().iter();
        let local = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        Self {
            vendor_id: properties.vendor_id,
            gpu_shaders: properties.device_type != vk::PhysicalDeviceType::CPU,
            memory_bytes: local.map(|heap| heap.size).max().unwrap_or(0),
            subgroup_size,
            subgroup_operations: features.subgroup_operations,
            atomics_64: features.atomics_64,
            draw_indirect_count: features.draw_indirect_count,
        }
    }
}
