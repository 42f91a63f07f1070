// What an engine already has: a device, two attachments and a command buffer. It knows nothing of throng.
#pragma once

#include <vulkan/vulkan.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

[[noreturn]] inline void fail(const char* message) {
    std::fprintf(stderr, "%s\n", message);
    std::_Exit(1);
}

inline void check(VkResult result) {
    if (result < 0) fail("a Vulkan call failed; a Vulkan 1.3 driver and the validation layer are needed");
}

struct Features {
    VkPhysicalDeviceVulkan13Features v13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceVulkan12Features v12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &v13};
    VkPhysicalDeviceVulkan11Features v11{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &v12};
    VkPhysicalDeviceFeatures core{};
};

class Engine {
public:
    static constexpr uint32_t WIDTH = 640, HEIGHT = 360;
    static constexpr VkFormat COLOR = VK_FORMAT_R8G8B8A8_SRGB, DEPTH = VK_FORMAT_D32_SFLOAT;

    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t family = 0;
    VkCommandBuffer commands;
    VkImageView depth_view;

    // Any message from the validation layer ends the program.
    Engine() {
        const char *layer = "VK_LAYER_KHRONOS_validation", *extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
        VkValidationFeatureEnableEXT hazards = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
        VkValidationFeaturesEXT validation{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1, &hazards};
        VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
        VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, &validation, 0, &application, 1, &layer, 1, &extension};
        check(vkCreateInstance(&info, nullptr, &instance));

        VkDebugUtilsMessengerCreateInfoEXT listening{
            .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
            .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
            .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
            .pfnUserCallback = [](auto, auto, auto* data, void*) -> VkBool32 { fail(data->pMessage); },
        };
        VkDebugUtilsMessengerEXT messenger;
        check(load<PFN_vkCreateDebugUtilsMessengerEXT>("vkCreateDebugUtilsMessengerEXT")(instance, &listening, nullptr, &messenger));
        undo.push_back([=, this] {
            load<PFN_vkDestroyDebugUtilsMessengerEXT>("vkDestroyDebugUtilsMessengerEXT")(instance, messenger, nullptr);
        });
    }

    bool choose_device(const std::function<bool(VkPhysicalDevice)>& will_do) {
        VkPhysicalDevice all[16];
        uint32_t count = 16;
        check(vkEnumeratePhysicalDevices(instance, &count, all));
        for (uint32_t index = 0; index < count; index++) {
            if (will_do(physical = all[index])) return true;
        }
        return false;
    }

    ~Engine() {
        for (; !undo.empty(); undo.pop_back()) undo.back()();
        vkDestroyInstance(instance, nullptr);
    }

    void create_device(const Features& features) {
        VkQueueFamilyProperties families[16];
        uint32_t count = 16;
        vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
        while (family + 1 < count && !(families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT)) family++;
        float priority = 1;
        VkDeviceQueueCreateInfo queues{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, &priority};
        VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features.v11, 0, 1, &queues};
        info.pEnabledFeatures = &features.core;
        check(vkCreateDevice(physical, &info, nullptr, &device));
        undo.push_back([this] { vkDestroyDevice(device, nullptr); });
        begin_frame();
    }

    void begin_frame() {
        VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family};
        VkCommandBufferAllocateInfo wanted{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandBufferCount = 1};
        wanted.commandPool = create(vkCreateCommandPool, pool, vkDestroyCommandPool);
        check(vkAllocateCommandBuffers(device, &wanted, &commands));
        VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        check(vkBeginCommandBuffer(commands, &begin));
    }

    // Clears to black, and to the far end of reversed depth.
    void begin_pass() {
        VkImage unused;
        auto color = attachment(picture, COLOR, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, VK_IMAGE_ASPECT_COLOR_BIT);
        auto depth = attachment(unused, DEPTH, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, VK_IMAGE_ASPECT_DEPTH_BIT);
        depth_view = depth.imageView;
        VkRenderingInfo pass{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, 0, {{}, {WIDTH, HEIGHT}}, 1, 0, 1, &color, &depth};
        vkCmdBeginRendering(commands, &pass);
    }

    // Ends the pass, runs the frame, and gives its pixels as RGBA.
    const unsigned char* finish() {
        vkCmdEndRendering(commands);
        VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, 4 * WIDTH * HEIGHT, VK_BUFFER_USAGE_TRANSFER_DST_BIT};
        VkBuffer buffer = create(vkCreateBuffer, info, vkDestroyBuffer);
        VkMemoryRequirements needs;
        vkGetBufferMemoryRequirements(device, buffer, &needs);
        VkDeviceMemory memory = keep(allocate(needs, true));
        check(vkBindBufferMemory(device, buffer, memory, 0));
        change_layout(picture, VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
        VkBufferImageCopy copy{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {WIDTH, HEIGHT, 1}};
        vkCmdCopyImageToBuffer(commands, picture, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, buffer, 1, &copy);
        VkMemoryBarrier to_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, nullptr, 0, nullptr);
        check(vkEndCommandBuffer(commands));

        VkQueue queue;
        vkGetDeviceQueue(device, family, 0, &queue);
        VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
        check(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
        check(vkQueueWaitIdle(queue));
        void* pixels;
        check(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &pixels));
        return static_cast<const unsigned char*>(pixels);
    }

    VkDeviceMemory allocate(VkMemoryRequirements needs, bool is_for_host) const {
        VkPhysicalDeviceMemoryProperties has;
        vkGetPhysicalDeviceMemoryProperties(physical, &has);
        VkMemoryPropertyFlags flags = is_for_host ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0;
        VkMemoryAllocateFlagsInfo addressed{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr, VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
        for (uint32_t type = 0; type < has.memoryTypeCount; type++) {
            if (!(needs.memoryTypeBits >> type & 1) || (has.memoryTypes[type].propertyFlags & flags) != flags) continue;
            VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &addressed, needs.size, type};
            VkDeviceMemory memory;
            check(vkAllocateMemory(device, &info, nullptr, &memory));
            return memory;
        }
        fail("no type of memory will do");
    }

private:
    std::vector<std::function<void()>> undo;
    VkImage picture;

    template <class Function> Function load(const char* name) const {
        return reinterpret_cast<Function>(vkGetInstanceProcAddr(instance, name));
    }

    template <class Info, class Object, class Destroy>
    Object create(VkResult (VKAPI_PTR* make)(VkDevice, const Info*, const VkAllocationCallbacks*, Object*), const Info& info, Destroy destroy) {
        Object object;
        check(make(device, &info, nullptr, &object));
        undo.push_back([=, this] { destroy(device, object, nullptr); });
        return object;
    }

    VkDeviceMemory keep(VkDeviceMemory memory) {
        undo.push_back([=, this] { vkFreeMemory(device, memory, nullptr); });
        return memory;
    }

    void change_layout(VkImage image, VkImageAspectFlags aspect, VkImageLayout from, VkImageLayout to) const {
        VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
        VkImageMemoryBarrier barrier{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, nullptr, any, any, from, to, 0, 0, image, {aspect, 0, 1, 0, 1}};
        VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
        vkCmdPipelineBarrier(commands, all, all, 0, 0, nullptr, 0, nullptr, 1, &barrier);
    }

    VkRenderingAttachmentInfo attachment(VkImage& image, VkFormat format, VkImageUsageFlags usage, VkImageAspectFlags aspect) {
        VkImageCreateInfo info{VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, nullptr, 0, VK_IMAGE_TYPE_2D, format, {WIDTH, HEIGHT, 1}, 1, 1, VK_SAMPLE_COUNT_1_BIT};
        info.usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
        image = create(vkCreateImage, info, vkDestroyImage);
        VkMemoryRequirements needs;
        vkGetImageMemoryRequirements(device, image, &needs);
        check(vkBindImageMemory(device, image, keep(allocate(needs, false)), 0));
        change_layout(image, aspect, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL);
        VkImageViewCreateInfo view{VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, nullptr, 0, image, VK_IMAGE_VIEW_TYPE_2D, format, {}, {aspect, 0, 1, 0, 1}};
        return {
            .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
            .imageView = create(vkCreateImageView, view, vkDestroyImageView),
            .imageLayout = VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL,
            .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        };
    }
};

inline void save_ppm(const char* path, const unsigned char* pixels) {
    std::FILE* file = std::fopen(path, "wb");
    if (!file) fail("the picture cannot be written");
    std::fprintf(file, "P6 %u %u 255\n", Engine::WIDTH, Engine::HEIGHT);
    for (uint32_t pixel = 0; pixel < Engine::WIDTH * Engine::HEIGHT; pixel++) std::fwrite(pixels + 4 * pixel, 1, 3, file);
    if (std::fclose(file) != 0) fail("the picture cannot be written");
}
