//! Vulkan's types by the names that they have in `vulkan_core.h`, so that the header uses those.
#![allow(non_camel_case_types)]

use ash::vk;

pub type PFN_vkGetInstanceProcAddr = Option<vk::PFN_vkGetInstanceProcAddr>;
pub type VkCommandBuffer = vk::CommandBuffer;
pub type VkDevice = vk::Device;
pub type VkDeviceMemory = vk::DeviceMemory;
pub type VkFormat = vk::Format;
pub type VkImageLayout = vk::ImageLayout;
pub type VkImageView = vk::ImageView;
pub type VkInstance = vk::Instance;
pub type VkMemoryRequirements = vk::MemoryRequirements;
pub type VkPhysicalDevice = vk::PhysicalDevice;
pub type VkPhysicalDeviceFeatures = vk::PhysicalDeviceFeatures;
pub type VkPhysicalDeviceVulkan11Features = vk::PhysicalDeviceVulkan11Features<'static>;
pub type VkPhysicalDeviceVulkan12Features = vk::PhysicalDeviceVulkan12Features<'static>;
pub type VkPhysicalDeviceVulkan13Features = vk::PhysicalDeviceVulkan13Features<'static>;
pub type VkRenderPass = vk::RenderPass;
pub type VkViewport = vk::Viewport;
