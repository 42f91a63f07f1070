use std::{
    any::Any,
    collections::{BTreeMap, VecDeque},
    ffi::CStr,
    fmt,
    ops::Deref,
    sync::{Arc, Mutex, PoisonError},
};

use ash::{ext::debug_utils, prelude::VkResult, vk};

use super::{Allocation, Allocator, Capabilities, Commons, Features, MemoryRequest};
use crate::{Error, Result, error::ensure};

/// A host's device and allocator, borrowed. It owns no Vulkan object, and a clone is cheap.
///
/// Renderers that are made from it or from its clones share their pipelines.
#[derive(Clone)]
pub struct Device(Arc<Borrowed>);

#[derive(Clone)]
pub(crate) struct Borrowed {
    pub raw: ash::Device,
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub features: Features,
    pub capabilities: Capabilities,
    pub limits: vk::PhysicalDeviceLimits,
    pub max_textures: u32,
    pub max_samplers: u32,
    pub integer_samples: vk::SampleCountFlags,
    pub timestamp_bits: u32,
    pub driver: vk::DriverId,
    pub pipeline_cache: vk::PipelineCache,
    pub commons: Arc<Commons>,
    /// The one that draws, and then the one that prepares if that is another.
    pub queue_families: Vec<u32>,
    pub prepares_apart: bool,
    pub has_acceleration_structures: bool,
    max_allocation: u64,
    labels: Option<debug_utils::Device>,
    allocator: Arc<dyn Allocator>,
    bytes_by_purpose: Arc<Mutex<BTreeMap<&'static str, u64>>>,
}

impl Device {
    /// Borrows a device. `queue_family` is the family of the command buffers that will be recorded into.
    ///
    /// # Safety
    /// - `device` was created from `physical_device` of `instance`, with `features` enabled.
    /// - `allocator` allocates from `device`.
    /// - The instance and the device outlive this value, its clones and every renderer made from it.
    pub unsafe fn borrow(
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &ash::Device,
        queue_family: u32,
        features: Features,
        allocator: Arc<dyn Allocator>,
    ) -> Result<Self> {
        let (mut v11, mut v12) =
            (vk::PhysicalDeviceVulkan11Properties::default(), vk::PhysicalDeviceVulkan12Properties::default());
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut v11).push_next(&mut v12);
        // SAFETY: the caller vouches for the handles, and `Features` exists only for a Vulkan 1.3 device.
        let (families, memory) = unsafe {
            instance.get_physical_device_properties2(physical_device, &mut properties);
            (
                instance.get_physical_device_queue_family_properties(physical_device),
                instance.get_physical_device_memory_properties(physical_device),
            )
        };
        let properties = properties.properties;
        let family = families.get(queue_family as usize).copied().unwrap_or_default();
        let can_draw = family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE);
        ensure!(can_draw, format_args!("queue family {queue_family}"), "it must do both graphics and compute");
        let texture_limits = [
            v12.max_per_stage_descriptor_update_after_bind_sampled_images,
            v12.max_per_stage_update_after_bind_resources,
        ];
        Ok(Self(Arc::new(Borrowed {
            raw: device.clone(),
            instance: instance.clone(),
            physical: physical_device,
            features,
            capabilities: Capabilities::new(&properties, &memory, v11.subgroup_size, features),
            limits: properties.limits,
            // A few are left for the other set and the attachments.
            max_textures: texture_limits.into_iter().min().unwrap_or(0).saturating_sub(16),
            max_samplers: v12.max_per_stage_descriptor_update_after_bind_samplers.saturating_sub(8),
            integer_samples: v12.framebuffer_integer_color_sample_counts,
            timestamp_bits: family.timestamp_valid_bits,
            driver: v12.driver_id,
            pipeline_cache: vk::PipelineCache::null(),
            commons: Arc::default(),
            queue_families: vec![queue_family],
            prepares_apart: false,
            has_acceleration_structures: false,
            // Shaders add 32-bit offsets to an address, and some drivers treat those as signed.
            max_allocation: v11.max_memory_allocation_size.min(i32::MAX as u64),
            labels: None,
            allocator,
            bytes_by_purpose: Arc::default(),
        })))
    }

    /// Builds pipelines through the host's cache.
    ///
    /// # Safety
    /// The cache belongs to the device, is not externally synchronized, and outlives every renderer made from this.
    #[must_use]
    pub unsafe fn with_pipeline_cache(mut self, cache: vk::PipelineCache) -> Self {
        let own = Arc::make_mut(&mut self.0);
        (own.pipeline_cache, own.commons) = (cache, Arc::default());
        self
    }

    /// Names objects and labels passes, for tools such as RenderDoc.
    ///
    /// # Safety
    /// The instance was created with `VK_EXT_debug_utils`.
    #[must_use]
    pub unsafe fn with_debug_labels(mut self) -> Self {
        Arc::make_mut(&mut self.0).labels = Some(debug_utils::Device::new(&self.0.instance, &self.0.raw));
        self
    }

    /// Has [`Renderer::prepare`](crate::Renderer::prepare) recorded for a second queue, of this family, which need not do
    /// graphics. The renderer's buffers and images are then shared between the two families, so no ownership is
    /// transferred. `docs/embedding.md` says what must wait for what.
    pub fn with_compute_family(mut self, family: u32) -> Result<Self> {
        // SAFETY: the physical device belongs to the instance.
        let families = unsafe { self.0.instance.get_physical_device_queue_family_properties(self.0.physical) };
        let found = families.get(family as usize).copied().unwrap_or_default();
        ensure!(
            found.queue_flags.contains(vk::QueueFlags::COMPUTE),
            format_args!("queue family {family}"),
            "it must do compute"
        );
        let own = Arc::make_mut(&mut self.0);
        own.queue_families = vec![own.queue_families[0], family];
        own.queue_families.dedup();
        (own.prepares_apart, own.timestamp_bits) = (true, own.timestamp_bits.min(found.timestamp_valid_bits));
        Ok(self)
    }

    /// Makes [exported geometry](crate::Frame::export) fit to build acceleration structures from.
    ///
    /// # Safety
    /// The device was created with `VK_KHR_acceleration_structure`.
    #[must_use]
    pub unsafe fn with_acceleration_structures(mut self) -> Self {
        Arc::make_mut(&mut self.0).has_acceleration_structures = true;
        self
    }

    /// Overrides [`Capabilities::gpu_shaders`], to test or time the other way. The picture is the same.
    #[must_use]
    pub fn with_gpu_shaders(mut self, is_used: bool) -> Self {
        let own = Arc::make_mut(&mut self.0);
        (own.capabilities.gpu_shaders, own.commons) = (is_used, Arc::default());
        self
    }

    /// A clone with its own record of memory, so that each renderer reports only what it holds.
    pub(crate) fn with_own_ledger(&self) -> Self {
        Self(Arc::new(Borrowed { bytes_by_purpose: Arc::default(), ..Borrowed::clone(&self.0) }))
    }

    pub(crate) fn info(&self) -> &Borrowed {
        &self.0
    }

    pub(super) fn sharing_mode(&self) -> vk::SharingMode {
        if self.0.queue_families.len() > 1 { vk::SharingMode::CONCURRENT } else { vk::SharingMode::EXCLUSIVE }
    }

    /// Those that the barriers of `prepare` may name. On a second queue, semaphores stand for the rest.
    pub(crate) fn preparing_stages(&self) -> vk::PipelineStageFlags2 {
        use vk::PipelineStageFlags2 as Stages;
        let of_graphics = Stages::VERTEX_INPUT | Stages::VERTEX_SHADER | Stages::FRAGMENT_SHADER;
        if self.0.prepares_apart { !of_graphics } else { !Stages::empty() }
    }

    pub(crate) fn raw(&self) -> &ash::Device {
        &self.0.raw
    }

    pub(crate) fn ledger(&self) -> std::sync::MutexGuard<'_, BTreeMap<&'static str, u64>> {
        self.0.bytes_by_purpose.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn check_size(&self, purpose: &'static str, bytes: u64) -> Result<()> {
        let limit = self.0.max_allocation;
        if bytes <= limit {
            return Ok(());
        }
        Err(Error::Allocation { purpose, bytes, cause: format!("one buffer may hold at most {limit} bytes") })
    }

    pub(super) fn max_allocation(&self) -> u64 {
        self.0.max_allocation
    }

    pub(super) fn allocate(&self, request: MemoryRequest) -> Result<Memory> {
        let (purpose, bytes) = (request.purpose, request.requirements.size);
        let refused = |cause: Box<_>| Error::Allocation { purpose, bytes, cause: format!("{cause}") };
        let allocation = self.0.allocator.allocate(&request).map_err(refused)?;
        *self.ledger().entry(purpose).or_default() += bytes;
        Ok(Memory { device: self.clone(), allocation: Some(allocation), request })
    }

    /// Takes ownership of a newly created object.
    pub(crate) fn own<T: Destroy>(&self, call: &'static str, created: VkResult<T>) -> Result<Owned<T>> {
        Ok(Owned { device: self.clone(), handle: created.or_fail(call)? })
    }

    pub(crate) fn name(&self, object: impl vk::Handle, name: &str) {
        if let (Some(labels), Ok(name)) = (&self.0.labels, std::ffi::CString::new(format!("throng {name}"))) {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&name);
            // SAFETY: the extension is enabled, and callers name only live objects that they have just made.
            let _ = unsafe { labels.set_debug_utils_object_name(&info) };
        }
    }

    /// Runs `record` inside a debug label.
    ///
    /// # Safety
    /// `commands` is recording.
    pub(crate) unsafe fn labelled(&self, commands: vk::CommandBuffer, label: &CStr, record: impl FnOnce()) {
        let Some(labels) = &self.0.labels else { return record() };
        // SAFETY: the extension is enabled and the buffer is recording.
        unsafe { labels.cmd_begin_debug_utils_label(commands, &vk::DebugUtilsLabelEXT::default().label_name(label)) };
        record();
        // SAFETY: as above; this closes the label that was just opened.
        unsafe { labels.cmd_end_debug_utils_label(commands) };
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Device").field("handle", &self.0.raw.handle()).finish_non_exhaustive()
    }
}

/// Adds the name of the call to a Vulkan result.
pub(crate) trait Vulkan<T> {
    fn or_fail(self, call: &'static str) -> Result<T>;
}

impl<T> Vulkan<T> for VkResult<T> {
    fn or_fail(self, call: &'static str) -> Result<T> {
        self.map_err(|result| Error::Vulkan { call, result })
    }
}

pub(super) struct Memory {
    device: Device,
    allocation: Option<Allocation>,
    request: MemoryRequest,
}

impl Deref for Memory {
    type Target = Allocation;

    fn deref(&self) -> &Allocation {
        self.allocation.as_ref().expect("it is taken only on drop")
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.device.ledger().entry(self.request.purpose).and_modify(|bytes| *bytes -= self.request.requirements.size);
        if let Some(allocation) = self.allocation.take() {
            // SAFETY: it came from this allocator, and is idle for the reason given on `Owned`.
            unsafe { self.device.0.allocator.free(allocation) };
        }
    }
}

pub(crate) trait Destroy: Copy {
    /// # Safety
    /// The object belongs to `device`, and is neither in use nor used again.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! destroyed_by {
    ($($handle:ident => $call:ident,)*) => {$(
        impl Destroy for vk::$handle {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise is the call's.
                unsafe { device.$call(self, None) }
            }
        }
    )*};
}

destroyed_by! {
    Buffer => destroy_buffer,
    DescriptorPool => destroy_descriptor_pool,
    DescriptorSetLayout => destroy_descriptor_set_layout,
    Image => destroy_image,
    ImageView => destroy_image_view,
    Pipeline => destroy_pipeline,
    PipelineLayout => destroy_pipeline_layout,
    QueryPool => destroy_query_pool,
    Sampler => destroy_sampler,
    ShaderModule => destroy_shader_module,
}

/// A Vulkan object that is destroyed on drop.
///
/// Once a frame has used it, it is dropped only through [`Retired`] or with the whole renderer, which the host does
/// after the last frame has completed.
pub(crate) struct Owned<T: Destroy> {
    device: Device,
    handle: T,
}

impl<T: Destroy> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.handle
    }
}

impl<T: Destroy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: this is the only owner, the device outlives it, and the type's rule keeps it until it is idle.
        unsafe { self.handle.destroy(self.device.raw()) }
    }
}

/// Things that frames in flight may still use.
#[derive(Default)]
pub(crate) struct Retired {
    /// The newest frame that has been recorded.
    pub frame: u64,
    waiting: VecDeque<(u64, Box<dyn Any + Send + Sync>)>,
}

impl Retired {
    pub fn push(&mut self, thing: impl Any + Send + Sync) {
        self.waiting.push_back((self.frame, Box::new(thing)));
    }

    pub fn release(&mut self, completed: u64) {
        while self.waiting.pop_front_if(|(frame, _)| *frame <= completed).is_some() {}
    }
}
