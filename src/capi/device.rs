//! Borrowing the host's device.

use std::sync::{Arc, Mutex};

use gpu_allocator::vulkan::AllocatorCreateDesc;

use super::{
    allocator::ThrongAllocator,
    arguments::{call, present},
    handles::{self, ThrongHandle},
    status::ThrongStatus,
    vulkan::*,
};
use crate::{
    Error, Result,
    error::ensure,
    gpu::{Allocator, Device, Features},
};

/// Your device, borrowed. Renderers that are made from one share their pipelines.
pub type ThrongDevice = ThrongHandle;

#[repr(C)]
pub struct ThrongDeviceInfo {
    pub size: usize,
    pub get_instance_proc_addr: PFN_vkGetInstanceProcAddr,
    /// Made for Vulkan 1.3 or later.
    pub instance: VkInstance,
    pub physical_device: VkPhysicalDevice,
    /// Made with what `throng_enable_features` turned on.
    pub device: VkDevice,
    /// Of the queue that draws. It must do compute too.
    pub queue_family: u32,
    /// Null for the library's own.
    pub allocator: *const ThrongAllocator,
    /// Whether `throng_prepare` is recorded for a second queue, of `compute_family`.
    pub has_compute_queue: bool,
    pub compute_family: u32,
    /// Whether the device has `VK_KHR_acceleration_structure`, and exported geometry should be fit for it.
    pub has_acceleration_structures: bool,
}

/// Turns on the features that the renderer will use, in the structs that you will pass to `vkCreateDevice`. It turns
/// nothing off. If the device will not do, the message names all that it lacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_enable_features(
    get_instance_proc_addr: PFN_vkGetInstanceProcAddr,
    instance: VkInstance,
    physical_device: VkPhysicalDevice,
    core: *mut VkPhysicalDeviceFeatures,
    vulkan_1_1: *mut VkPhysicalDeviceVulkan11Features,
    vulkan_1_2: *mut VkPhysicalDeviceVulkan12Features,
    vulkan_1_3: *mut VkPhysicalDeviceVulkan13Features,
) -> ThrongStatus {
    // SAFETY: the header's rule covers the pointers and the Vulkan handles.
    unsafe {
        call(|given| {
            let (core, v11) = (given.editable(core, "core")?, given.editable(vulkan_1_1, "vulkan_1_1")?);
            let (v12, v13) = (given.editable(vulkan_1_2, "vulkan_1_2")?, given.editable(vulkan_1_3, "vulkan_1_3")?);
            query(get_instance_proc_addr, instance, physical_device)?.1.with_multiview(v11).enable(core, v12, v13);
            Ok(())
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_device_create(
    info: *const ThrongDeviceInfo,
    device: *mut ThrongDevice,
) -> ThrongStatus {
    // SAFETY: the header's rule covers the pointers and the Vulkan handles, and the fields say what they must have.
    unsafe {
        call(|given| {
            let (info, result) = (given.sized(info, "info")?, given.result(device, "device")?);
            let (physical, callbacks) = (info.physical_device, given.optional(info.allocator, "allocator")?);
            ensure!(
                callbacks.is_none_or(|own| own.allocate.and(own.free).is_some()),
                "allocator",
                "a callback is null"
            );
            let (instance, features) = query(info.get_instance_proc_addr, info.instance, physical)?;
            let raw = ash::Device::load(instance.fp_v1_0(), present(info.device, "device")?);
            let allocator = match callbacks {
                Some(&callbacks) => Arc::new(callbacks),
                None => own_allocator(&instance, physical, &raw)?,
            };
            let features = features.with_multiview(&mut Default::default());
            let mut device = Device::borrow(&instance, physical, &raw, info.queue_family, features, allocator)?;
            if info.has_compute_queue {
                device = device.with_compute_family(info.compute_family)?;
            }
            if info.has_acceleration_structures {
                device = device.with_acceleration_structures();
            }
            result.write(handles::add(device));
            Ok(())
        })
    }
}

/// # Safety
/// Each is null or valid.
unsafe fn query(
    loader: PFN_vkGetInstanceProcAddr,
    instance: VkInstance,
    physical: VkPhysicalDevice,
) -> Result<(ash::Instance, Features)> {
    let get_instance_proc_addr = loader.ok_or_else(|| Error::invalid("get_instance_proc_addr", "it is null"))?;
    // SAFETY: none is null, and the caller vouches for the rest.
    unsafe {
        let instance = ash::Instance::load(&ash::StaticFn { get_instance_proc_addr }, present(instance, "instance")?);
        let features = Features::query(&instance, present(physical, "physical_device")?)?;
        Ok((instance, features))
    }
}

fn own_allocator(
    instance: &ash::Instance,
    physical: VkPhysicalDevice,
    raw: &ash::Device,
) -> Result<Arc<dyn Allocator>> {
    let allocator = gpu_allocator::vulkan::Allocator::new(&AllocatorCreateDesc {
        instance: instance.clone(),
        device: raw.clone(),
        physical_device: physical,
        debug_settings: Default::default(),
        buffer_device_address: true,
        allocation_sizes: gpu_allocator::AllocationSizes::new(32 << 20, 16 << 20),
    });
    Ok(Arc::new(Mutex::new(allocator.map_err(|cause| Error::Unsupported(format!("no allocator: {cause}")))?)))
}
