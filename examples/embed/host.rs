//! What an engine already has: a device, a queue, an allocator and a pipeline cache.

use std::{error::Error, ffi::c_char, mem::ManuallyDrop, sync::Arc};

use ash::{khr::swapchain, vk};
use throng::gpu::{Allocator, Device, Features};

use super::{
    allocator::{AllocatorKind, Counted},
    instance::{Instance, loaders},
};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub struct Host {
    pub allocator: ManuallyDrop<Arc<Counted>>,
    pub pipeline_cache: vk::PipelineCache,
    pub device: ash::Device,
    pub queue: vk::Queue,
    pub family: u32,
    pub features: Features,
    pub physical: vk::PhysicalDevice,
    pub instance: Instance,
}

impl Host {
    /// With `surface_extensions`, the device can also make swapchains.
    pub fn new(kind: AllocatorKind, validate: bool, surface_extensions: &[*const c_char]) -> Result<Self> {
        let mut problem = "there is no Vulkan loader".into();
        for entry in loaders() {
            let instance = Instance::new(entry, validate, surface_extensions);
            match instance.and_then(|instance| Self::open(instance, kind, !surface_extensions.is_empty())) {
                Ok(host) => return Ok(host),
                Err(error) => problem = error,
            }
        }
        Err(format!("{problem}; `scripts/vulkan --validate` installs a driver and the validation layer").into())
    }

    fn open(instance: Instance, kind: AllocatorKind, presents: bool) -> Result<Self> {
        let raw = &instance.raw;
        let can_draw = |family: &vk::QueueFamilyProperties| {
            family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
        };
        // SAFETY: the device is made with features and a queue family that were found on it, and is destroyed after
        // the allocator.
        unsafe {
            // throng: find a device that will do, and turn on what it needs beside the engine's own features.
            let usable = |physical| Some((physical, Features::query(raw, physical).ok()?));
            let (physical, features) =
                raw.enumerate_physical_devices()?.into_iter().find_map(usable).ok_or("no device is usable")?;
            let (mut core, mut v12, mut v13) = Default::default();
            features.enable(&mut core, &mut v12, &mut v13);

            let families = raw.get_physical_device_queue_family_properties(physical);
            let family = families.iter().position(can_draw).ok_or("no queue can draw")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let extensions = features.extensions().chain(presents.then_some(swapchain::NAME));
            let extensions: Vec<_> = extensions.map(|name| name.as_ptr()).collect();
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions)
                .enabled_features(&core);
            let device = raw.create_device(physical, &info.push_next(&mut v12).push_next(&mut v13), None)?;
            let allocator =
                Counted::new(kind, raw, physical, &device).inspect_err(|_| device.destroy_device(None))?.into();
            let mut host = Self {
                allocator: ManuallyDrop::new(allocator),
                pipeline_cache: vk::PipelineCache::null(),
                queue: device.get_device_queue(family, 0),
                device,
                family,
                features,
                physical,
                instance,
            };
            host.pipeline_cache = host.device.create_pipeline_cache(&Default::default(), None)?;
            Ok(host)
        }
    }

    /// throng: lend the device, an allocator and the pipeline cache.
    ///
    /// # Safety
    /// The allocator is this device's. The result, and every renderer made from it, is dropped before the host.
    pub unsafe fn lend(&self, allocator: Arc<dyn Allocator>) -> throng::Result<Device> {
        let Self { instance, physical, device, family, features, .. } = self;
        // SAFETY: the device has the features, the instance has debug utils, and the caller keeps both alive.
        unsafe {
            let device = Device::borrow(&instance.raw, *physical, device, *family, *features, allocator)?;
            Ok(device.with_pipeline_cache(self.pipeline_cache).with_debug_labels())
        }
    }

    /// Destroys the device. It fails if anything leaked, or if validation has said anything.
    pub fn close(self) -> Result<()> {
        let (leaked, messages) = (self.allocator.live(), Arc::clone(&self.instance.messages));
        // Validation reports leaked objects as the device goes.
        drop(self);
        match messages.lock().map_err(|_| "a thread panicked")?.as_slice() {
            [] if leaked == 0 => Ok(()),
            [] => Err(format!("{leaked} allocations leaked").into()),
            all @ [first, ..] => Err(format!("validation gave {} messages; the first: {first}", all.len()).into()),
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: everything made from the device borrows the host, or was promised to go first.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.device.destroy_pipeline_cache(self.pipeline_cache, None);
            self.device.destroy_device(None);
        }
    }
}
