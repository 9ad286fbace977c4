/* Runs one compute shader on one image, with whatever Vulkan driver the environment names. It makes the images that
 * Amber cannot: arrays, cubes, views of some levels, swizzles and compressed formats. compare.py drives it.
 *
 * Standard input has a struct order, then the SPIR-V, the shader's buffer, and the image's levels. The shader gets the
 * image at binding 0 and the buffer at binding 1. Standard output gets the buffer, and then a storage image's levels.
 */
#include "gpu.h"

#include <stdlib.h>
#include <string.h>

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

static struct buffer read_buffer(const struct gpu *gpu, uint32_t size)
{
    const struct buffer buffer = make_buffer(gpu, size);
    require(fread(buffer.bytes, size, 1, stdin) == 1, "reading a buffer");
    return buffer;
}

static VkImageAspectFlags aspect_of(const struct order *order)
{
    return order->is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

static VkImage make_ordered_image(const struct gpu *gpu, const struct order *order)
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
    return make_image(gpu, INFO(VkImageCreateInfo, IMAGE_CREATE_INFO,
                                .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                                .imageType = is_1d                           ? VK_IMAGE_TYPE_1D
                                             : view == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D
                                                                             : VK_IMAGE_TYPE_2D,
                                .format = order->format, .extent = order->extent, .mipLevels = order->levels,
                                .arrayLayers = order->layers, .samples = VK_SAMPLE_COUNT_1_BIT, .usage = usage));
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

int main(void)
{
    struct order order;
    require(fread(&order, sizeof order, 1, stdin) == 1 && order.levels <= MOST_LEVELS, "reading the order");
    VkPhysicalDeviceCustomBorderColorFeaturesEXT borders = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CUSTOM_BORDER_COLOR_FEATURES_EXT
    };
    const struct gpu gpu = open_gpu(VK_EXT_CUSTOM_BORDER_COLOR_EXTENSION_NAME, &borders);
    VkShaderModule module = read_shader(&gpu, order.code_bytes);
    const struct buffer data = read_buffer(&gpu, order.buffer_bytes);
    const struct buffer texels = read_buffer(&gpu, order.level_offsets[order.levels]);
    VkImage image = make_ordered_image(&gpu, &order);
    const VkDescriptorImageInfo descriptor = describe_image(&gpu, &order, image);
    VkBufferImageCopy copies[MOST_LEVELS];
    for (uint32_t level = 0; level < order.levels; level++)
        copies[level] = (VkBufferImageCopy){ .bufferOffset = order.level_offsets[level],
                                             .imageSubresource = { aspect_of(&order), level, 0, order.layers },
                                             .imageExtent = { side_at(order.extent.width, level),
                                                              side_at(order.extent.height, level),
                                                              side_at(order.extent.depth, level) } };

    VkCommandBuffer commands = begin_commands(&gpu);
    add_barrier(commands, image, aspect_of(&order), VK_IMAGE_LAYOUT_UNDEFINED);
    vkCmdCopyBufferToImage(commands, texels.handle, image, VK_IMAGE_LAYOUT_GENERAL, order.levels, copies);
    add_barrier(commands, image, aspect_of(&order), VK_IMAGE_LAYOUT_GENERAL);
    bind_all(&gpu, &order, commands, module, &descriptor, data.handle);
    vkCmdDispatch(commands, order.workgroups, 1, 1);
    add_barrier(commands, image, aspect_of(&order), VK_IMAGE_LAYOUT_GENERAL);
    if (order.is_storage)
        vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_GENERAL, texels.handle, order.levels, copies);
    run_commands(&gpu, commands);
    fwrite(data.bytes, order.buffer_bytes, 1, stdout);
    fwrite(texels.bytes, order.level_offsets[order.levels], order.is_storage, stdout);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
