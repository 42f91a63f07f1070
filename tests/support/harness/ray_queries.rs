//! A host whose device can build acceleration structures and query them.

use throng::ash::{khr, vk};

use super::{
    allocator::{AllocatorKind, Counted},
    host::Host,
};

/// As [`with_host`](super::with_host). It fails on a device that has no ray queries.
pub fn with_ray_queries(test: impl FnOnce(&Host)) {
    let mut host = Host::new(AllocatorKind::GpuAllocator, true, &[]).unwrap_or_else(|error| panic!("{error}"));
    let (mut core, mut v12, mut v13) = Default::default();
    host.features.enable(&mut core, &mut v12, &mut v13);
    let mut structures = vk::PhysicalDeviceAccelerationStructureFeaturesKHR::default().acceleration_structure(true);
    let mut rays = vk::PhysicalDeviceRayQueryFeaturesKHR::default().ray_query(true);
    let names = [khr::acceleration_structure::NAME, khr::deferred_host_operations::NAME, khr::ray_query::NAME];
    let names = names.map(|name| name.as_ptr());
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(host.family).queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
    let info = info.enabled_features(&core).push_next(&mut v12).push_next(&mut v13);
    // SAFETY: nothing has used the host's first device, and all that was made from it is replaced.
    unsafe {
        let instance = &host.instance.raw;
        let device = instance.create_device(host.physical, &info.push_next(&mut structures).push_next(&mut rays), None);
        let device = device.expect("the device has no ray queries");
        *host.allocator = Counted::new(AllocatorKind::GpuAllocator, instance, host.physical, &device).unwrap().into();
        host.device.destroy_pipeline_cache(std::mem::take(&mut host.pipeline_cache), None);
        host.queue = device.get_device_queue(host.family, 0);
        std::mem::replace(&mut host.device, device).destroy_device(None);
    }
    test(&host);
    host.close().unwrap_or_else(|error| panic!("{error}"));
}
