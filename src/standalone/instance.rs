//! Finds a Vulkan loader and makes an instance, with validation if it is asked for.

use std::{
    env,
    ffi::{CStr, c_char, c_void},
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use ash::{ext::debug_utils, vk};

use super::check::checked;
use crate::{Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// What the validation layer has said. It can be read after the [`Gpu`](super::Gpu) is gone, to see any leaks.
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<Mutex<Vec<String>>>);

impl ValidationLog {
    /// Every warning and error so far.
    pub fn messages(&self) -> Vec<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// Where Homebrew and the Vulkan SDK put the loader on macOS, which does not look there itself.
const MAC_FOLDERS: [&str; 2] = ["/opt/homebrew", "/usr/local"];

/// The system's loader, then the one that `scripts/demo` and `scripts/test` install. That one finds the driver and
/// the layer beside it, as well as the system's, so no environment variable is needed.
pub(super) fn loaders() -> impl Iterator<Item = ash::Entry> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    let (file, mut prefixes) = match cfg!(target_os = "macos") {
        true => {
            ("libvulkan.1.dylib", variable("VULKAN_SDK").into_iter().chain(MAC_FOLDERS.map(PathBuf::from)).collect())
        }
        false => ("libvulkan.so.1", Vec::new()),
    };
    prefixes.extend(cache.map(|cache| cache.join("throng/vulkan")));
    // SAFETY: all are Vulkan loaders, which are made to be loaded at run time. They are never unloaded while in use,
    // since each instance keeps its entry.
    unsafe {
        let others = prefixes.into_iter().map(move |prefix| ash::Entry::load_from(prefix.join("lib").join(file)));
        std::iter::once_with(|| ash::Entry::load()).chain(others).flatten()
    }
}

pub(super) struct Instance {
    pub raw: ash::Instance,
    pub entry: ash::Entry,
    pub log: ValidationLog,
    pub has_labels: bool,
    messenger: vk::DebugUtilsMessengerEXT,
}

impl Instance {
    pub fn new(entry: ash::Entry, validate: bool, extensions: &[*const c_char]) -> Result<Self> {
        // SAFETY: these only list what the loader has.
        let (layers, offered) = unsafe {
            (entry.enumerate_instance_layer_properties(), entry.enumerate_instance_extension_properties(None))
        };
        if validate
            && !layers.unwrap_or_default().iter().any(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER))
        {
            return Err(Error::Unsupported("the Vulkan validation layer is not installed".into()));
        }
        let offered = offered.unwrap_or_default();
        let has = |name| offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
        let (has_labels, is_portable) =
            (validate || has(debug_utils::NAME), has(ash::khr::portability_enumeration::NAME));
        let mut extensions = extensions.to_vec();
        extensions.extend(has_labels.then_some(debug_utils::NAME.as_ptr()));
        extensions.extend(is_portable.then_some(ash::khr::portability_enumeration::NAME.as_ptr()));
        extensions.extend(validate.then_some(ash::ext::layer_settings::NAME.as_ptr()));

        let log = ValidationLog::default();
        let mut listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(
                vk::DebugUtilsMessageSeverityFlagsEXT::WARNING | vk::DebugUtilsMessageSeverityFlagsEXT::ERROR,
            )
            .message_type(
                vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION | vk::DebugUtilsMessageTypeFlagsEXT::PERFORMANCE,
            )
            .pfn_user_callback(Some(hear))
            .user_data(Arc::as_ptr(&log.0).cast_mut().cast());
        let lasting_listener = listener;
        let on = vk::TRUE;
        let settings = [c"validate_sync", c"syncval_shader_accesses_heuristic"].map(|name| vk::LayerSettingEXT {
            value_count: 1,
            p_values: (&raw const on).cast(),
            ..vk::LayerSettingEXT::default()
                .layer_name(VALIDATION_LAYER)
                .setting_name(name)
                .ty(vk::LayerSettingTypeEXT::BOOL32)
        });
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        let application = vk::ApplicationInfo::default().engine_name(c"throng").api_version(vk::API_VERSION_1_3);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let mut info =
            vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&extensions);
        if is_portable {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        if validate {
            info = info.enabled_layer_names(&layers).push_next(&mut listener).push_next(&mut settings);
        }
        // SAFETY: everything that `info` points to lives until the call returns, and the log as long as the instance.
        let raw = match unsafe { entry.create_instance(&info, None) } {
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => {
                return Err(Error::Unsupported("no Vulkan driver is installed".into()));
            }
            created => checked("vkCreateInstance", created)?,
        };
        let mut instance = Self { raw, entry, log, has_labels, messenger: vk::DebugUtilsMessengerEXT::null() };
        if validate {
            // SAFETY: the extension is enabled, and the messenger is destroyed before the log.
            let created = unsafe { instance.debug_utils().create_debug_utils_messenger(&lasting_listener, None) };
            instance.messenger = checked("vkCreateDebugUtilsMessengerEXT", created)?;
        }
        Ok(instance)
    }

    fn debug_utils(&self) -> debug_utils::Instance {
        debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: whatever was made from the instance holds it, so nothing is left.
        unsafe {
            if self.messenger != vk::DebugUtilsMessengerEXT::null() {
                self.debug_utils().destroy_debug_utils_messenger(self.messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

unsafe extern "system" fn hear(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the user data is the log, which outlives the instance.
    let (message, log) = unsafe { ((*data).message_as_c_str(), &*log.cast::<Mutex<Vec<String>>>()) };
    log.lock().unwrap_or_else(PoisonError::into_inner).push(message.unwrap_or_default().to_string_lossy().into());
    vk::FALSE
}
