/* Runs one compute shader on one image, with whatever Vulkan driver the environment names. It makes the images that
 * Amber cannot: arrays, cubes, views of some levels, swizzles and compressed formats. compare.py drives it.
 *
 * Standard input has a struct order, then the SPIR-V, the shader's buffer, and the image's levels. The shader gets the
 * image at binding 0 and the buffer at binding 1. Standard output gets the buffer, and then a storage image's levels.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

enum {
    MOST_LEVELS = 13,
    STATUS_UNSUPPORTED = 77,
};

struct order {
    uint32_t view_type, format, is_depth, is_storage;
    VkExtent3D extent;
    uint32_t levels, layers, first_level, first_layer;
    VkComponentMapping swizzle;
    uint32_t magnification, minification, mip_mode, wrap, comparison, border; /* a comparison of 0 is none */
    float bias, least_lod, greatest_lod, border_colour[4];
    uint32_t workgroups, code_bytes, buffer_bytes, level_offsets[MOST_LEVELS + 1];
};

struct gpu {
    VkPhysicalDevice physical;
    VkDevice device;
};

struct buffer {
    VkBuffer handle;
    void *bytes;
};

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "images: failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

#define CHECK(call) require((call) == VK_SUCCESS, #call)
#define INFO(type, name, ...) (&(const type){ .sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__ })

static struct gpu open_gpu(void)
{
    VkInstance instance;
    CHECK(vkCreateInstance(
        INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO,
             .pApplicationInfo = INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2)),
        NULL, &instance));
    struct gpu gpu;
    uint32_t count = 1;
    require(vkEnumeratePhysicalDevices(instance, &count, &gpu.physical) >= 0 && count == 1, "finding a device");
    VkPhysicalDeviceCustomBorderColorFeaturesEXT borders = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CUSTOM_BORDER_COLOR_FEATURES_EXT
    };
    VkPhysicalDeviceFeatures2 features = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &borders };
    vkGetPhysicalDeviceFeatures2(gpu.physical, &features);
    features.features.robustBufferAccess = VK_FALSE;
    const char *extension = VK_EXT_CUSTOM_BORDER_COLOR_EXTENSION_NAME;
    const VkDeviceQueueCreateInfo *queue =
        INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){ 1 });
    CHECK(vkCreateDevice(gpu.physical,
                         INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = &features, .queueCreateInfoCount = 1,
                              .pQueueCreateInfos = queue, .enabledExtensionCount = 1,
                              .ppEnabledExtensionNames = &extension),
                         NULL, &gpu.device));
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

static struct buffer read_buffer(const struct gpu *gpu, uint32_t size)
{
    const VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    struct buffer buffer;
    VkMemoryRequirements needs;
    CHECK(vkCreateBuffer(gpu->device, INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = size, .usage = usage), NULL,
                         &buffer.handle));
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &needs);
    VkDeviceMemory memory = allocate(gpu, &needs);
    CHECK(vkBindBufferMemory(gpu->device, buffer.handle, memory, 0));
    CHECK(vkMapMemory(gpu->device, memory, 0, size, 0, &buffer.bytes));
    require(fread(buffer.bytes, size, 1, stdin) == 1, "reading a buffer");
    return buffer;
}

static VkImageAspectFlags aspect_of(const struct order *order)
{
    return order->is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

static VkImage make_image(const struct gpu *gpu, const struct order *order)
{
    const VkImageViewType view = order->view_type;
    const bool is_cube = view == VK_IMAGE_VIEW_TYPE_CUBE || view == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    const bool is_1d = view == VK_IMAGE_VIEW_TYPE_1D || view == VK_IMAGE_VIEW_TYPE_1D_ARRAY;
    const VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                    (order->is_storage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT);
    VkFormatProperties offered;
    vkGetPhysicalDeviceFormatProperties(gpu->physical, order->format, &offered);
    if (!(offered.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT))
        exit(STATUS_UNSUPPORTED);
    VkImage image;
    VkMemoryRequirements needs;
    CHECK(vkCreateImage(gpu->device,
                        INFO(VkImageCreateInfo, IMAGE_CREATE_INFO,
                             .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                             .imageType = is_1d                           ? VK_IMAGE_TYPE_1D
                                          : view == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D
                                                                          : VK_IMAGE_TYPE_2D,
                             .format = order->format, .extent = order->extent, .mipLevels = order->levels,
                             .arrayLayers = order->layers, .samples = VK_SAMPLE_COUNT_1_BIT, .usage = usage),
                        NULL, &image));
    vkGetImageMemoryRequirements(gpu->device, image, &needs);
    CHECK(vkBindImageMemory(gpu->device, image, allocate(gpu, &needs), 0));
    return image;
}

static VkDescriptorImageInfo describe_image(const struct gpu *gpu, const struct order *order, VkImage image)
{
    VkDescriptorImageInfo info = { .imageLayout = VK_IMAGE_LAYOUT_GENERAL };
    const VkImageSubresourceRange range = { aspect_of(order), order->first_level,
                                            order->is_storage ? 1 : VK_REMAINING_MIP_LEVELS, order->first_layer,
                                            VK_REMAINING_ARRAY_LAYERS };
    CHECK(vkCreateImageView(gpu->device,
                            INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = image,
                                 .viewType = order->view_type, .format = order->format, .components = order->swizzle,
                                 .subresourceRange = range),
                            NULL, &info.imageView));
    VkSamplerCustomBorderColorCreateInfoEXT border = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT, .format = order->format
    };
    memcpy(&border.customBorderColor, order->border_colour, sizeof order->border_colour);
    CHECK(vkCreateSampler(gpu->device,
                          INFO(VkSamplerCreateInfo, SAMPLER_CREATE_INFO,
                               .pNext = order->border == VK_BORDER_COLOR_FLOAT_CUSTOM_EXT ? &border : NULL,
                               .magFilter = order->magnification, .minFilter = order->minification,
                               .mipmapMode = order->mip_mode, .addressModeU = order->wrap, .addressModeV = order->wrap,
                               .addressModeW = order->wrap, .mipLodBias = order->bias,
                               .compareEnable = order->comparison != 0, .compareOp = order->comparison,
                               .minLod = order->least_lod, .maxLod = order->greatest_lod, .borderColor = order->border),
                          NULL, &info.sampler));
    return info;
}

static VkShaderModule read_shader(const struct gpu *gpu, uint32_t size)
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

static void bind_all(const struct gpu *gpu, const struct order *order, VkCommandBuffer commands, VkShaderModule module,
                     const VkDescriptorImageInfo *image, VkBuffer buffer)
{
    const VkDescriptorType type =
        order->is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    const VkDescriptorSetLayoutBinding bindings[] = { { 0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL },
                                                      { 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                        VK_SHADER_STAGE_COMPUTE_BIT, NULL } };
    const VkDescriptorPoolSize sizes[] = { { type, 1 }, { VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1 } };
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipeline pipeline;
    CHECK(vkCreateDescriptorSetLayout(gpu->device,
                                      INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = 2, .pBindings = bindings),
                                      NULL, &set_layout));
    CHECK(vkCreatePipelineLayout(
        gpu->device,
        INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set_layout),
        NULL, &layout));
    CHECK(vkCreateDescriptorPool(gpu->device,
                                 INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                      .poolSizeCount = 2, .pPoolSizes = sizes),
                                 NULL, &pool));
    CHECK(vkAllocateDescriptorSets(gpu->device,
                                   INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = pool, .descriptorSetCount = 1, .pSetLayouts = &set_layout),
                                   &set));
    const VkDescriptorBufferInfo whole = { buffer, 0, VK_WHOLE_SIZE };
    for (uint32_t i = 0; i < 2; i++)
        vkUpdateDescriptorSets(gpu->device, 1,
                               INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = i,
                                    .descriptorCount = 1, .descriptorType = sizes[i].type, .pImageInfo = image,
                                    .pBufferInfo = &whole),
                               0, NULL);
    const VkPipelineShaderStageCreateInfo *stage =
        INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
             .module = module, .pName = "main");
    CHECK(vkCreateComputePipelines(
        gpu->device, NULL, 1,
        INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .stage = *stage, .layout = layout), NULL,
        &pipeline));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
}

/* Everything before it ends before anything after it starts. */
static void add_barrier(const struct order *order, VkCommandBuffer commands, VkImage image, VkImageLayout earlier)
{
    const VkAccessFlags all = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL,
                         0, NULL, 1,
                         INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER, .srcAccessMask = all, .dstAccessMask = all,
                              .oldLayout = earlier, .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = image,
                              .subresourceRange = { aspect_of(order), 0, order->levels, 0, order->layers }));
}

static uint32_t side_at(uint32_t side, uint32_t level)
{
    return side >> level ? side >> level : 1;
}

static VkCommandBuffer begin_commands(const struct gpu *gpu)
{
    VkCommandPool pool;
    VkCommandBuffer commands;
    CHECK(vkCreateCommandPool(
        gpu->device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = 0), NULL, &pool));
    CHECK(vkAllocateCommandBuffers(
        gpu->device,
        INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1),
        &commands));
    CHECK(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = 0)));
    return commands;
}

int main(void)
{
    struct order order;
    require(fread(&order, sizeof order, 1, stdin) == 1 && order.levels <= MOST_LEVELS, "reading the order");
    const struct gpu gpu = open_gpu();
    VkShaderModule module = read_shader(&gpu, order.code_bytes);
    const struct buffer data = read_buffer(&gpu, order.buffer_bytes);
    const struct buffer texels = read_buffer(&gpu, order.level_offsets[order.levels]);
    VkImage image = make_image(&gpu, &order);
    const VkDescriptorImageInfo descriptor = describe_image(&gpu, &order, image);
    VkBufferImageCopy copies[MOST_LEVELS];
    for (uint32_t level = 0; level < order.levels; level++)
        copies[level] = (VkBufferImageCopy){ .bufferOffset = order.level_offsets[level],
                                             .imageSubresource = { aspect_of(&order), level, 0, order.layers },
                                             .imageExtent = { side_at(order.extent.width, level),
                                                              side_at(order.extent.height, level),
                                                              side_at(order.extent.depth, level) } };

    VkCommandBuffer commands = begin_commands(&gpu);
    add_barrier(&order, commands, image, VK_IMAGE_LAYOUT_UNDEFINED);
    vkCmdCopyBufferToImage(commands, texels.handle, image, VK_IMAGE_LAYOUT_GENERAL, order.levels, copies);
    add_barrier(&order, commands, image, VK_IMAGE_LAYOUT_GENERAL);
    bind_all(&gpu, &order, commands, module, &descriptor, data.handle);
    vkCmdDispatch(commands, order.workgroups, 1, 1);
    add_barrier(&order, commands, image, VK_IMAGE_LAYOUT_GENERAL);
    if (order.is_storage)
        vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_GENERAL, texels.handle, order.levels, copies);
    CHECK(vkEndCommandBuffer(commands));

    VkQueue queue;
    vkGetDeviceQueue(gpu.device, 0, 0, &queue);
    CHECK(vkQueueSubmit(queue, 1,
                        INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands), NULL));
    CHECK(vkQueueWaitIdle(queue));
    fwrite(data.bytes, order.buffer_bytes, 1, stdout);
    fwrite(texels.bytes, order.level_offsets[order.levels], order.is_storage, stdout);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
