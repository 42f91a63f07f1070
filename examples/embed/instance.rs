//! The engine's Vulkan instance, with validation if it is asked for.

use std::{
    ffi::{CStr, c_char, c_void},
    path::PathBuf,
    sync::{Arc, Mutex},
};

use ash::{
    ext::{debug_utils, layer_settings},
    vk::{self, DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind},
};

use super::host::Result;

const VALIDATION: &CStr = c"VK_LAYER_KHRONOS_validation";

/// The system's loader, then the one that `scripts/vulkan` installs.
pub fn loaders() -> impl Iterator<Item = ash::Entry> {
    let home_cache = std::env::home_dir().unwrap_or_default().join(".cache");
    let cache = std::env::var_os("XDG_CACHE_HOME").map_or(home_cache, PathBuf::from);
    // SAFETY: both are Vulkan loaders, and an instance keeps its own loaded.
    unsafe { [ash::Entry::load(), ash::Entry::load_from(cache.join("throng/vulkan/lib/libvulkan.so.1"))] }
        .into_iter()
        .flatten()
}

pub struct Instance {
    pub raw: ash::Instance,
    pub entry: ash::Entry,
    /// What validation has said.
    pub messages: Arc<Mutex<Vec<String>>>,
    messenger: vk::DebugUtilsMessengerEXT,
}

impl Instance {
    pub fn new(entry: ash::Entry, validate: bool, extensions: &[*const c_char]) -> Result<Self> {
        let on = vk::TRUE;
        let checks = [c"validate_sync", c"syncval_shader_accesses_heuristic"].map(|name| {
            let setting = vk::LayerSettingEXT::default().layer_name(VALIDATION).setting_name(name);
            vk::LayerSettingEXT {
                ty: vk::LayerSettingTypeEXT::BOOL32,
                value_count: 1,
                p_values: (&raw const on).cast(),
                ..setting
            }
        });
        let mut checks = vk::LayerSettingsCreateInfoEXT::default().settings(&checks);
        let (layers, mut extensions) = ([VALIDATION.as_ptr()], [extensions, &[debug_utils::NAME.as_ptr()]].concat());
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if validate {
            extensions.push(layer_settings::NAME.as_ptr());
            info = info.enabled_layer_names(&layers).push_next(&mut checks);
        }
        // SAFETY: everything that the description points to lives until the call returns.
        let raw = unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) }?;
        let mut instance = Self { raw, entry, messages: Arc::default(), messenger: vk::DebugUtilsMessengerEXT::null() };
        let listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(record_message))
            .user_data(Arc::as_ptr(&instance.messages).cast_mut().cast());
        // SAFETY: the extension is enabled, and the messenger is destroyed before the list.
        instance.messenger = unsafe { instance.debug_utils().create_debug_utils_messenger(&listener, None) }?;
        Ok(instance)
    }

    fn debug_utils(&self) -> debug_utils::Instance {
        debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the host destroys its device first, and a null messenger is allowed.
        unsafe {
            self.debug_utils().destroy_debug_utils_messenger(self.messenger, None);
            self.raw.destroy_instance(None);
        }
    }
}

unsafe extern "system" fn record_message(
    _: Severity,
    _: Kind,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the user data is the instance's list.
    let (text, messages) =
        unsafe { ((*data).message_as_c_str().unwrap_or_default(), &*messages.cast::<Mutex<Vec<String>>>()) };
    if let Ok(mut messages) = messages.lock() {
        messages.push(text.to_string_lossy().into());
    }
    vk::FALSE
}
