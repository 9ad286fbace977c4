#include "gpu.h"

#include <stdlib.h>
#include <string.h>

void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

struct gpu open_gpu(const char *extension, void *features)
{
    VkInstance instance;
    CHECK(vkCreateInstance(
        INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO,
             .pApplicationInfo = INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2)),
        NULL, &instance));
    struct gpu gpu;
    uint32_t count = 1;
    require(vkEnumeratePhysicalDevices(instance, &count, &gpu.physical) >= 0 && count == 1, "finding a device");
    VkPhysicalDeviceFeatures2 all = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = features };
    vkGetPhysicalDeviceFeatures2(gpu.physical, &all);
    all.features.robustBufferAccess = VK_FALSE;
    const VkDeviceQueueCreateInfo *queue =
        INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){ 1 });
    CHECK(vkCreateDevice(gpu.physical,
                         INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = &all, .queueCreateInfoCount = 1,
                              .pQueueCreateInfos = queue, .enabledExtensionCount = 1,
                              .ppEnabledExtensionNames = &extension),
                         NULL, &gpu.device));
    CHECK(vkCreateCommandPool(
        gpu.device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = 0), NULL, &gpu.pool));
    return gpu;
}

/* Both drivers have one type of memory, which the CPU can map. */
static VkDeviceMemory allocate(const struct gpu *gpu, const VkMemoryRequirements *needs)
{
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(gpu->device, INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = needs->size),
                           NULL, &memory));
    return memory;
}

struct buffer make_buffer(const struct gpu *gpu, uint32_t size)
{
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                     VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                     VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
    struct buffer buffer;
    VkMemoryRequirements needs;
    CHECK(vkCreateBuffer(gpu->device, INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = size, .usage = usage), NULL,
                         &buffer.handle));
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &needs);
    VkDeviceMemory memory = allocate(gpu, &needs);
    CHECK(vkBindBufferMemory(gpu->device, buffer.handle, memory, 0));
    CHECK(vkMapMemory(gpu->device, memory, 0, size, 0, &buffer.bytes));
    memset(buffer.bytes, 0, size);
    return buffer;
}

VkImage make_image(const struct gpu *gpu, const VkImageCreateInfo *info)
{
    VkImage image;
    VkMemoryRequirements needs;
    CHECK(vkCreateImage(gpu->device, info, NULL, &image));
    vkGetImageMemoryRequirements(gpu->device, image, &needs);
    CHECK(vkBindImageMemory(gpu->device, image, allocate(gpu, &needs), 0));
    return image;
}

VkShaderModule read_shader(const struct gpu *gpu, uint32_t size)
{
    uint32_t *code = malloc(size);
    VkShaderModule module;
    require(code && fread(code, size, 1, stdin) == 1, "reading the shader");
    CHECK(vkCreateShaderModule(
        gpu->device, INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code), NULL,
        &module));
    free(code);
    return module;
}

VkCommandBuffer begin_commands(const struct gpu *gpu)
{
    VkCommandBuffer commands;
    CHECK(vkAllocateCommandBuffers(gpu->device,
                                   INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = gpu->pool, .commandBufferCount = 1),
                                   &commands));
    CHECK(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = 0)));
    return commands;
}

void run_commands(const struct gpu *gpu, VkCommandBuffer commands)
{
    CHECK(vkEndCommandBuffer(commands));

    VkQueue queue;
    vkGetDeviceQueue(gpu->device, 0, 0, &queue);
    CHECK(vkQueueSubmit(queue, 1,
                        INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands), NULL));
    CHECK(vkQueueWaitIdle(queue));
    vkFreeCommandBuffers(gpu->device, gpu->pool, 1, &commands);
}

void add_barrier(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspects, VkImageLayout earlier)
{
    const VkAccessFlags all = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    vkCmdPipelineBarrier(
        commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1,
        INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = all, .dstAccessMask = all), 0, NULL, 1,
        INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER, .srcAccessMask = all, .dstAccessMask = all,
             .oldLayout = earlier, .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = image,
             .subresourceRange = { aspects, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS }));
}
