//! What an engine already has: an instance, a device, a queue and an allocator.

use std::{
    error::Error,
    ffi::c_void,
    mem::ManuallyDrop,
    path::PathBuf,
    sync::{Arc, Mutex},
};

use ash::{ext::debug_utils, vk};
use throng::gpu::{Allocator, Device, Features};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Clone, Copy, Debug)]
pub enum AllocatorKind {
    GpuAllocator,
    #[cfg(feature = "vk-mem")]
    VkMem,
}

impl AllocatorKind {
    pub const ALL: &[Self] = &[
        Self::GpuAllocator,
        #[cfg(feature = "vk-mem")]
        Self::VkMem,
    ];
}

pub struct Host {
    pub allocator: ManuallyDrop<Arc<dyn Allocator>>,
    pub device: ash::Device,
    pub queue: vk::Queue,
    pub family: u32,
    /// What validation has said.
    pub messages: Arc<Mutex<Vec<String>>>,
    features: Features,
    physical: vk::PhysicalDevice,
    messenger: (debug_utils::Instance, vk::DebugUtilsMessengerEXT),
    instance: ash::Instance,
    _entry: ash::Entry,
}

impl Host {
    /// Validation is always on. It tries the system's loader, then the one that `scripts/vulkan` installs.
    pub fn new(kind: AllocatorKind) -> Result<Self> {
        let home_cache = std::env::home_dir().unwrap_or_default().join(".cache");
        let cache = std::env::var_os("XDG_CACHE_HOME").map_or(home_cache, PathBuf::from);
        // SAFETY: both are Vulkan loaders.
        let entries =
            unsafe { [ash::Entry::load(), ash::Entry::load_from(cache.join("throng/vulkan/lib/libvulkan.so.1"))] };
        let host = entries.into_iter().flatten().find_map(|entry| Self::open(entry, kind).ok());
        Ok(host.ok_or("no usable Vulkan device with the validation layer; run `scripts/vulkan --validate`")?)
    }

    fn open(entry: ash::Entry, kind: AllocatorKind) -> Result<Self> {
        let messages = Arc::new(Mutex::new(Vec::new()));
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let (layers, extensions) = (
            [c"VK_LAYER_KHRONOS_validation".as_ptr()],
            [debug_utils::NAME.as_ptr(), ash::ext::validation_features::NAME.as_ptr()],
        );
        let mut checks = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        let info = vk::InstanceCreateInfo::default().application_info(&application).enabled_layer_names(&layers);
        let listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(
                vk::DebugUtilsMessageSeverityFlagsEXT::WARNING | vk::DebugUtilsMessageSeverityFlagsEXT::ERROR,
            )
            .message_type(
                vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION | vk::DebugUtilsMessageTypeFlagsEXT::PERFORMANCE,
            )
            .pfn_user_callback(Some(record_message))
            .user_data(Arc::as_ptr(&messages).cast_mut().cast());
        // SAFETY: each object is made from the one before it, with features and a queue family found on the device,
        // and `messages` outlives the messenger.
        unsafe {
            let instance =
                entry.create_instance(&info.enabled_extension_names(&extensions).push_next(&mut checks), None)?;

            // throng: find a device that will do, and turn on what it needs beside the engine's own features.
            let usable = |physical| Some((physical, Features::query(&instance, physical).ok()?));
            let Some((physical, features)) = instance.enumerate_physical_devices()?.into_iter().find_map(usable) else {
                instance.destroy_instance(None);
                return Err("no usable device".into());
            };
            let (mut core, mut v12, mut v13) = Default::default();
            features.enable(&mut core, &mut v12, &mut v13);

            let debug = debug_utils::Instance::new(&entry, &instance);
            let messenger = (debug.clone(), debug.create_debug_utils_messenger(&listener, None)?);
            let can_draw = |family: &vk::QueueFamilyProperties| {
                family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
            };
            let family = instance
                .get_physical_device_queue_family_properties(physical)
                .iter()
                .position(can_draw)
                .ok_or("no queue")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&core);
            let device = instance.create_device(physical, &info.push_next(&mut v12).push_next(&mut v13), None)?;
            let allocator: Arc<dyn Allocator> = match kind {
                AllocatorKind::GpuAllocator => Arc::new(Mutex::new(gpu_allocator::vulkan::Allocator::new(
                    &gpu_allocator::vulkan::AllocatorCreateDesc {
                        instance: instance.clone(),
                        device: device.clone(),
                        physical_device: physical,
                        debug_settings: Default::default(),
                        buffer_device_address: true,
                        allocation_sizes: Default::default(),
                    },
                )?)),
                #[cfg(feature = "vk-mem")]
                AllocatorKind::VkMem => {
                    let mut info = vk_mem::AllocatorCreateInfo::new(&instance, &device, physical);
                    (info.flags, info.vulkan_api_version) =
                        (vk_mem::AllocatorCreateFlags::BUFFER_DEVICE_ADDRESS, vk::API_VERSION_1_3);
                    Arc::new(vk_mem::Allocator::new(info)?)
                }
            };
            let (allocator, queue) = (ManuallyDrop::new(allocator), device.get_device_queue(family, 0));
            Ok(Self {
                allocator,
                device,
                queue,
                family,
                messages,
                features,
                physical,
                messenger,
                instance,
                _entry: entry,
            })
        }
    }

    /// throng: lend the device and an allocator.
    ///
    /// # Safety
    /// The result, and every renderer made from it, is dropped before the host.
    pub unsafe fn lend(&self, allocator: Arc<dyn Allocator>) -> throng::Result<Device> {
        // SAFETY: the device has the features, the instance has debug utils, and the caller keeps both alive.
        unsafe {
            Ok(Device::borrow(&self.instance, self.physical, &self.device, self.family, self.features, allocator)?
                .with_debug_labels())
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: everything made from the device borrows the host, or was promised to go first.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.device.destroy_device(None);
            self.messenger.0.destroy_debug_utils_messenger(self.messenger.1, None);
            self.instance.destroy_instance(None);
        }
    }
}

unsafe extern "system" fn record_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the user data is the host's list.
    let (text, messages) =
        unsafe { ((*data).message_as_c_str().unwrap_or_default(), &*messages.cast::<Mutex<Vec<String>>>()) };
    if let Ok(mut messages) = messages.lock() {
        messages.push(text.to_string_lossy().into());
    }
    vk::FALSE
}
