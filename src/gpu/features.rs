use std::ffi::CStr;

use ash::{khr::portability_subset, vk};

use crate::{Error, Result, asset::BlockFamily};

/// The device features that a renderer will use. Query them, then enable them when you create the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features {
    pub(crate) draw_indirect_count: bool,
    pub(crate) atomics_64: bool,
    pub(crate) subgroup_operations: bool,
    pub(crate) anisotropy: bool,
    pub(crate) block_family: Option<BlockFamily>,
    pub(crate) multiview: bool,
    is_portability_subset: bool,
}

#[derive(Default)]
struct Sets<'a> {
    core: vk::PhysicalDeviceFeatures,
    v12: vk::PhysicalDeviceVulkan12Features<'a>,
    v13: vk::PhysicalDeviceVulkan13Features<'a>,
}

fn required<'a>(
    core: &'a mut vk::PhysicalDeviceFeatures,
    v12: &'a mut vk::PhysicalDeviceVulkan12Features<'_>,
    v13: &'a mut vk::PhysicalDeviceVulkan13Features<'_>,
) -> [(&'static str, &'a mut vk::Bool32); 12] {
    [
        ("multiDrawIndirect", &mut core.multi_draw_indirect),
        ("drawIndirectFirstInstance", &mut core.draw_indirect_first_instance),
        ("independentBlend", &mut core.independent_blend),
        ("bufferDeviceAddress", &mut v12.buffer_device_address),
        ("runtimeDescriptorArray", &mut v12.runtime_descriptor_array),
        ("shaderSampledImageArrayNonUniformIndexing", &mut v12.shader_sampled_image_array_non_uniform_indexing),
        ("descriptorBindingPartiallyBound", &mut v12.descriptor_binding_partially_bound),
        ("descriptorBindingSampledImageUpdateAfterBind", &mut v12.descriptor_binding_sampled_image_update_after_bind),
        ("descriptorBindingUpdateUnusedWhilePending", &mut v12.descriptor_binding_update_unused_while_pending),
        ("synchronization2", &mut v13.synchronization2),
        ("dynamicRendering", &mut v13.dynamic_rendering),
        ("shaderDemoteToHelperInvocation", &mut v13.shader_demote_to_helper_invocation),
    ]
}

/// Best first.
fn block_families(core: &mut vk::PhysicalDeviceFeatures) -> [(BlockFamily, &mut vk::Bool32); 3] {
    [
        (BlockFamily::Bc, &mut core.texture_compression_bc),
        (BlockFamily::Astc, &mut core.texture_compression_astc_ldr),
        (BlockFamily::Etc2, &mut core.texture_compression_etc2),
    ]
}

impl Features {
    /// Checks a physical device. If it cannot run the renderer, the error names everything that it lacks.
    ///
    /// # Safety
    /// `physical_device` belongs to `instance`, which was created for Vulkan 1.3 or later.
    pub unsafe fn query(instance: &ash::Instance, physical_device: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: the caller vouches for the handles.
        let version = unsafe { instance.get_physical_device_properties(physical_device) }.api_version;
        if version < vk::API_VERSION_1_3 {
            let (major, minor) = (vk::api_version_major(version), vk::api_version_minor(version));
            return Err(Error::Unsupported(format!("it lacks Vulkan 1.3 (it has {major}.{minor})")));
        }
        let mut has = Sets::default();
        let mut chain = vk::PhysicalDeviceFeatures2::default().push_next(&mut has.v12).push_next(&mut has.v13);
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        // SAFETY: as above, and a 1.3 device knows the chained structs.
        let extensions = unsafe {
            instance.get_physical_device_features2(physical_device, &mut chain);
            let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
            instance.get_physical_device_properties2(physical_device, &mut properties);
            instance.enumerate_device_extension_properties(physical_device).unwrap_or_default()
        };
        has.core = chain.features;
        let flags = required(&mut has.core, &mut has.v12, &mut has.v13);
        let missing: Vec<_> = flags.iter().filter(|(_, flag)| **flag == vk::FALSE).map(|(name, _)| *name).collect();
        if !missing.is_empty() {
            return Err(Error::Unsupported(format!("it lacks {}", missing.join(", "))));
        }
        let block_family = block_families(&mut has.core).into_iter().find(|(_, flag)| **flag != vk::FALSE);
        Ok(Self {
            block_family: block_family.map(|(format, _)| format),
            atomics_64: has.core.shader_int64 != 0 && has.v12.shader_buffer_int64_atomics != 0,
            draw_indirect_count: has.v12.draw_indirect_count != 0,
            subgroup_operations: subgroups
                .supported_operations
                .contains(vk::SubgroupFeatureFlags::ARITHMETIC | vk::SubgroupFeatureFlags::BALLOT),
            multiview: false,
            anisotropy: has.core.sampler_anisotropy != 0,
            is_portability_subset: extensions
                .iter()
                .any(|one| one.extension_name_as_c_str() == Ok(portability_subset::NAME)),
        })
    }

    /// Leaves out what is used only where it exists: `drawIndirectCount`, `samplerAnisotropy`, `shaderInt64` with
    /// `shaderBufferInt64Atomics`, subgroup arithmetic and ballots, and the first of `textureCompressionBC`,
    /// `textureCompressionASTC_LDR` and `textureCompressionETC2`.
    #[must_use]
    pub fn required_only(self) -> Self {
        Self {
            atomics_64: false,
            draw_indirect_count: false,
            subgroup_operations: false,
            anisotropy: false,
            block_family: None,
            ..self
        }
    }

    /// Adds `multiview`, which every device has and a [stereo](crate::Target::stereo) target needs, and turns it on in your
    /// struct.
    #[must_use]
    pub fn with_multiview(self, vulkan_1_1: &mut vk::PhysicalDeviceVulkan11Features<'_>) -> Self {
        vulkan_1_1.multiview = vk::TRUE;
        Self { multiview: true, ..self }
    }

    /// The device extensions to enable. With `VK_KHR_portability_subset`, also enable `mutableComparisonSamplers`.
    pub fn extensions(self) -> impl Iterator<Item = &'static CStr> {
        self.is_portability_subset.then_some(portability_subset::NAME).into_iter()
    }

    /// Turns the features on in your own structs. It turns nothing off.
    pub fn enable(
        self,
        core: &mut vk::PhysicalDeviceFeatures,
        vulkan_1_2: &mut vk::PhysicalDeviceVulkan12Features<'_>,
        vulkan_1_3: &mut vk::PhysicalDeviceVulkan13Features<'_>,
    ) {
        core.sampler_anisotropy |= vk::Bool32::from(self.anisotropy);
        core.shader_int64 |= vk::Bool32::from(self.atomics_64);
        vulkan_1_2.shader_buffer_int64_atomics |= vk::Bool32::from(self.atomics_64);
        vulkan_1_2.draw_indirect_count |= vk::Bool32::from(self.draw_indirect_count);
        for (format, flag) in block_families(core) {
            *flag |= vk::Bool32::from(self.block_family == Some(format));
        }
        required(core, vulkan_1_2, vulkan_1_3).into_iter().for_each(|(_, flag)| *flag = vk::TRUE);
    }
}
