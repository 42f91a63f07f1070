use std::{
    ffi::{CStr, c_char},
    fmt,
    mem::ManuallyDrop,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use ash::vk;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::{
    ValidationLog,
    check::checked,
    instance::{Instance, loaders},
};
use crate::{
    Error, Result,
    gpu::{Device, Features},
};

const ADVICE: &str = "Install your GPU's Vulkan driver, or run `scripts/vulkan` in the throng repository: it puts a \
    software driver, the loader and the validation layer from conda-forge into ~/.cache/throng.";

/// How to choose and set up a device. Start from the default and change its fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GpuOptions {
    /// An index from [`Gpu::devices`], or a part of a name. By default: discrete, then integrated, then software.
    pub device: Option<String>,
    /// Turns on the validation layer, with synchronization checks. See [`Gpu::validation_log`].
    pub validate: bool,
    /// Enables none of the optional device features, as on the least capable device that is supported.
    pub required_features_only: bool,
    /// For [`Device::with_gpu_shaders`].
    pub gpu_shaders: Option<bool>,
}

/// A Vulkan device that this machine has.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What the device calls itself.
    pub name: String,
    /// Discrete, integrated, software and so on.
    pub kind: vk::PhysicalDeviceType,
    /// The driver's name and version.
    pub driver: String,
    /// Why it cannot be used, or `None` if it can.
    pub problem: Option<String>,
}

/// Says why a device and its queue family will not do.
type Check<'a> = &'a dyn Fn(&Instance, vk::PhysicalDevice, u32) -> Result<()>;

/// What a window adds to the renderer's own requirements.
#[derive(Default)]
pub(super) struct Needs<'a> {
    pub instance_extensions: &'a [*const c_char],
    pub device_extensions: &'a [&'a CStr],
    pub check: Option<Check<'a>>,
}

struct Candidate {
    info: DeviceInfo,
    physical: vk::PhysicalDevice,
    usable: Option<(Features, u32)>,
}

/// An instance, a device, a queue and an allocator of its own. A clone shares them.
#[derive(Clone)]
pub struct Gpu(pub(super) Arc<Context>);

pub(super) struct Context {
    pub lent: ManuallyDrop<Device>,
    pub allocator: ManuallyDrop<Arc<Mutex<Allocator>>>,
    pub raw: ash::Device,
    pub physical: vk::PhysicalDevice,
    pub queue_family: u32,
    queue: Mutex<vk::Queue>,
    info: DeviceInfo,
    pub instance: Instance,
}

impl Gpu {
    /// Opens the best device, without validation.
    pub fn new() -> Result<Self> {
        Self::with_options(&GpuOptions::default())
    }

    /// Opens a device.
    pub fn with_options(options: &GpuOptions) -> Result<Self> {
        Self::open(options, &Needs::default())
    }

    /// Lists the devices, usable or not.
    pub fn devices(options: &GpuOptions) -> Result<Vec<DeviceInfo>> {
        Ok(survey(options, &Needs::default())?.1.into_iter().map(|candidate| candidate.info).collect())
    }

    /// The device in use.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// Where validation messages are kept. It stays empty without [`GpuOptions::validate`].
    pub fn validation_log(&self) -> ValidationLog {
        self.0.instance.log.clone()
    }

    pub(super) fn open(options: &GpuOptions, needs: &Needs<'_>) -> Result<Self> {
        let (instance, mut candidates) = survey(options, needs)?;
        let Candidate { info, physical, usable } =
            candidates.swap_remove(choose(&candidates, options.device.as_deref())?);
        let Some((mut features, queue_family)) = usable else { return Err(none_usable(&[info])) };
        if options.required_features_only {
            features = features.required_only();
        }
        let (mut core, mut v11, mut v12, mut v13) = Default::default();
        features = features.with_multiview(&mut v11);
        features.enable(&mut core, &mut v12, &mut v13);
        let extensions: Vec<_> = needs
            .device_extensions
            .iter()
            .map(|name| name.as_ptr())
            .chain(features.extensions().map(CStr::as_ptr))
            .collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
        let mut portable = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default().mutable_comparison_samplers(true);
        let mut description = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&core)
            .push_next(&mut v11)
            .push_next(&mut v12)
            .push_next(&mut v13);
        if features.extensions().any(|name| name == ash::khr::portability_subset::NAME) {
            description = description.push_next(&mut portable);
        }
        // SAFETY: the features were found on this device, and so was the queue family.
        let raw = checked("vkCreateDevice", unsafe { instance.raw.create_device(physical, &description, None) })?;
        let (lent, allocator) = lend(&instance, physical, &raw, queue_family, features).inspect_err(|_| {
            // SAFETY: nothing made from the device is left.
            unsafe { raw.destroy_device(None) }
        })?;
        // SAFETY: one queue of this family was asked for.
        let queue = Mutex::new(unsafe { raw.get_device_queue(queue_family, 0) });
        let lent = options.gpu_shaders.into_iter().fold(lent, Device::with_gpu_shaders);
        let (lent, allocator) = (ManuallyDrop::new(lent), ManuallyDrop::new(allocator));
        Ok(Self(Arc::new(Context { lent, allocator, raw, physical, queue_family, queue, info, instance })))
    }

    pub(super) fn raw(&self) -> &ash::Device {
        &self.0.raw
    }

    pub(super) fn queue(&self) -> MutexGuard<'_, vk::Queue> {
        self.0.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn wait_idle(&self) -> Result<()> {
        // SAFETY: the lock gives this thread the queue.
        checked("vkQueueWaitIdle", unsafe { self.raw().queue_wait_idle(*self.queue()) })
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Gpu").field(self.info()).finish()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: everything that uses the device holds this context, so only the allocator is left to go before it.
        unsafe {
            ManuallyDrop::drop(&mut self.lent);
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_device(None);
        }
    }
}

fn lend(
    instance: &Instance,
    physical: vk::PhysicalDevice,
    raw: &ash::Device,
    family: u32,
    features: Features,
) -> Result<(Device, Arc<Mutex<Allocator>>)> {
    let description = AllocatorCreateDesc {
        instance: instance.raw.clone(),
        device: raw.clone(),
        physical_device: physical,
        debug_settings: Default::default(),
        buffer_device_address: true,
        allocation_sizes: gpu_allocator::AllocationSizes::new(32 << 20, 16 << 20),
    };
    let allocator =
        Allocator::new(&description).map_err(|cause| Error::Unsupported(format!("no allocator: {cause}")))?;
    let allocator = Arc::new(Mutex::new(allocator));
    // SAFETY: the device has the features, and the context keeps it and the instance for as long as it is lent.
    let lent = unsafe { Device::borrow(&instance.raw, physical, raw, family, features, allocator.clone()) }?;
    // SAFETY: `has_labels` says that the extension is enabled.
    Ok((if instance.has_labels { unsafe { lent.with_debug_labels() } } else { lent }, allocator))
}

/// Takes the first loader that has a usable device, or else the last that has any.
fn survey(options: &GpuOptions, needs: &Needs<'_>) -> Result<(Instance, Vec<Candidate>)> {
    let mut best = Err(Error::Unsupported("no Vulkan loader is installed".into()));
    for entry in loaders() {
        let found = Instance::new(entry, options.validate, needs.instance_extensions).and_then(|instance| {
            // SAFETY: the instance is live.
            let devices = unsafe { instance.raw.enumerate_physical_devices() }.unwrap_or_default();
            let candidates: Vec<_> = devices.into_iter().map(|physical| examine(&instance, physical, needs)).collect();
            if candidates.is_empty() {
                Err(Error::Unsupported("no Vulkan device was found".into()))
            } else {
                Ok((instance, candidates))
            }
        });
        match found {
            Ok((_, ref candidates)) if candidates.iter().any(|candidate| candidate.usable.is_some()) => return found,
            Err(_) if best.is_ok() => {}
            other => best = other,
        }
    }
    best.map_err(|cause| Error::Unsupported(format!("{cause}. {ADVICE}")))
}

fn examine(owner: &Instance, physical: vk::PhysicalDevice, needs: &Needs<'_>) -> Candidate {
    let (instance, mut driver) = (&owner.raw, vk::PhysicalDeviceDriverProperties::default());
    // SAFETY: the device belongs to the instance, which is for Vulkan 1.3; driver properties came with 1.2.
    let (properties, families, features) = unsafe {
        let properties = instance.get_physical_device_properties(physical);
        if properties.api_version >= vk::API_VERSION_1_2 {
            instance.get_physical_device_properties2(
                physical,
                &mut vk::PhysicalDeviceProperties2::default().push_next(&mut driver),
            );
        }
        (
            properties,
            instance.get_physical_device_queue_family_properties(physical),
            Features::query(instance, physical),
        )
    };
    let family = families
        .iter()
        .position(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE));
    let no_queue = || Error::Unsupported("it lacks a queue for both graphics and compute".into());
    let usable = features.and_then(|features| {
        let family = family.ok_or_else(no_queue)? as u32;
        needs.check.map_or(Ok(()), |check| check(owner, physical, family)).map(|()| (features, family))
    });
    let text = |name: Result<&CStr, _>| name.unwrap_or_default().to_string_lossy().into_owned();
    let info = DeviceInfo {
        name: text(properties.device_name_as_c_str()),
        kind: properties.device_type,
        driver: format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str())),
        problem: usable.as_ref().err().map(Error::to_string),
    };
    Candidate { info, physical, usable: usable.ok() }
}

fn choose(candidates: &[Candidate], wanted: Option<&str>) -> Result<usize> {
    use vk::PhysicalDeviceType as Kind;
    let index = wanted.and_then(|wanted| wanted.parse::<usize>().ok()).filter(|&index| index < candidates.len());
    let is_named =
        |info: &DeviceInfo| wanted.is_none_or(|wanted| info.name.to_lowercase().contains(&wanted.to_lowercase()));
    let is_number = wanted.is_some_and(|wanted| wanted.len() < 3 && wanted.parse::<u8>().is_ok());
    let rank = |&index: &usize| {
        let kinds = [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU, Kind::VIRTUAL_GPU, Kind::OTHER, Kind::CPU];
        (candidates[index].usable.is_none(), kinds.iter().position(|kind| *kind == candidates[index].info.kind))
    };
    let named = (0..candidates.len()).filter(|&index| !is_number && is_named(&candidates[index].info));
    let infos = || candidates.iter().map(|candidate| &candidate.info);
    match index.or(named.min_by_key(rank)) {
        Some(chosen) if wanted.is_none() && candidates[chosen].usable.is_none() => {
            Err(none_usable(&infos().cloned().collect::<Vec<_>>()))
        }
        Some(chosen) => Ok(chosen),
        None => Err(Error::unknown("device", wanted.unwrap_or_default(), infos().map(|info| info.name.as_str()))),
    }
}

fn none_usable(devices: &[DeviceInfo]) -> Error {
    let line =
        |info: &DeviceInfo| format!("{} cannot be used: {}.\n", info.name, info.problem.as_deref().unwrap_or_default());
    Error::Unsupported(devices.iter().map(line).collect::<String>() + ADVICE)
}
