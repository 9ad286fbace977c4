/* Draws frames with whatever Vulkan driver the environment names, in the states that AmberScript cannot ask for:
 * culling, scissors, write masks, restart, wide lines, logic ops, layers, indirect draws. compare_frames.py drives it.
 *
 * Standard input has the shaders, each behind its length, and then one struct order after another, each followed by its
 * vertices and indices. Standard output gets, for each, the count of samples that passed, the colours and the stencil.
 */
#include "gpu.h"

#include <stdlib.h>

enum {
    VERTEX_SHADER,
    GEOMETRY_SHADER,
    FRAGMENT_SHADERS, /* smooth, flat, discarding, unsigned, signed */
    SHADERS = FRAGMENT_SHADERS + 5,
    VERTEX_BYTES = 32,
    DRAWS = 2,
    BUFFER_BYTES = 1 << 20,
};

struct draw {
    uint32_t fragment_shader, topology, restart, last_provokes, polygon_mode, cull, front_face, sample_mask;
    VkViewport viewport;
    VkRect2D scissor;
    float line_width, bias_units, bias_factor, blend_constant[4];
    uint32_t depth_comparison, depth_writes, stencil_test;
    VkStencilOpState stencils[2];
    VkPipelineColorBlendAttachmentState blend;
    uint32_t has_logic_op, logic_op;
    uint32_t is_indexed, is_indirect;
    VkDrawIndexedIndirectCommand counts; /* without indices, `vertexOffset` is the first instance */
};

struct order {
    uint32_t format, pixel_bytes, depth_format, has_stencil, width, height, layers, samples, is_secondary;
    VkClearValue clear;
    uint32_t vertex_count, index_count;
    struct draw draws[DRAWS];
};

struct scene {
    struct gpu gpu;
    VkShaderModule shaders[SHADERS];
    struct buffer vertices, indices, records, result;
    VkQueryPool queries;
    struct order order;
    VkRenderPass pass;
    VkImage images[3]; /* colour, depth and stencil, and with several samples the resolved colour */
};

static VkImageAspectFlags aspects_of(const struct order *order, uint32_t image)
{
    if (image != 1)
        return VK_IMAGE_ASPECT_COLOR_BIT;
    return VK_IMAGE_ASPECT_DEPTH_BIT | (order->has_stencil ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
}

static VkFramebuffer make_targets(struct scene *scene)
{
    const struct order *order = &scene->order;
    const uint32_t count = order->samples > 1 ? 3 : 2;
    VkAttachmentDescription attachments[3];
    VkAttachmentReference references[3];
    VkImageView views[3];
    for (uint32_t i = 0; i < count; i++) {
        const VkFormat format = i == 1 ? order->depth_format : order->format;
        const VkSampleCountFlagBits samples = i == 2 ? 1 : order->samples;
        const VkImageUsageFlags usage =
            i == 1 ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
        scene->images[i] =
            make_image(&scene->gpu,
                       INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = format,
                            .extent = { order->width, order->height, 1 }, .mipLevels = 1, .arrayLayers = order->layers,
                            .samples = samples, .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT));
        CHECK(vkCreateImageView(scene->gpu.device,
                                INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = scene->images[i],
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .format = format,
                                     .subresourceRange = { aspects_of(order, i), 0, 1, 0, order->layers }),
                                NULL, &views[i]));
        attachments[i] = (VkAttachmentDescription){ .format = format,
                                                    .samples = samples,
                                                    .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                                    .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                                    .finalLayout = VK_IMAGE_LAYOUT_GENERAL };
        references[i] = (VkAttachmentReference){ i, VK_IMAGE_LAYOUT_GENERAL };
    }
    const VkSubpassDescription subpass = { .colorAttachmentCount = 1,
                                           .pColorAttachments = &references[0],
                                           .pDepthStencilAttachment = &references[1],
                                           .pResolveAttachments = count == 3 ? &references[2] : NULL };
    VkFramebuffer framebuffer;
    CHECK(vkCreateRenderPass(scene->gpu.device,
                             INFO(VkRenderPassCreateInfo, RENDER_PASS_CREATE_INFO, .attachmentCount = count,
                                  .pAttachments = attachments, .subpassCount = 1, .pSubpasses = &subpass),
                             NULL, &scene->pass));
    CHECK(vkCreateFramebuffer(scene->gpu.device,
                              INFO(VkFramebufferCreateInfo, FRAMEBUFFER_CREATE_INFO, .renderPass = scene->pass,
                                   .attachmentCount = count, .pAttachments = views, .width = order->width,
                                   .height = order->height, .layers = order->layers),
                              NULL, &framebuffer));
    return framebuffer;
}

static VkPipelineShaderStageCreateInfo stage_of(VkShaderStageFlagBits stage, VkShaderModule module)
{
    return *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage, .module = module,
                 .pName = "main");
}

static VkPipeline make_pipeline(const struct scene *scene, const struct draw *draw)
{
    const VkPipelineShaderStageCreateInfo stages[] = {
        stage_of(VK_SHADER_STAGE_VERTEX_BIT, scene->shaders[VERTEX_SHADER]),
        stage_of(VK_SHADER_STAGE_FRAGMENT_BIT, scene->shaders[FRAGMENT_SHADERS + draw->fragment_shader]),
        stage_of(VK_SHADER_STAGE_GEOMETRY_BIT, scene->shaders[GEOMETRY_SHADER]),
    };
    const VkVertexInputAttributeDescription attributes[] = { { 0, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 0 },
                                                             { 1, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 16 } };
    const VkPipelineVertexInputStateCreateInfo *input =
        INFO(VkPipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
             .vertexBindingDescriptionCount = 1,
             .pVertexBindingDescriptions = &(VkVertexInputBindingDescription){ .stride = VERTEX_BYTES },
             .vertexAttributeDescriptionCount = 2, .pVertexAttributeDescriptions = attributes);
    const VkPipelineInputAssemblyStateCreateInfo *assembly =
        INFO(VkPipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
             .topology = draw->topology, .primitiveRestartEnable = draw->restart);
    const VkPipelineViewportStateCreateInfo *viewport =
        INFO(VkPipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
             .pViewports = &draw->viewport, .scissorCount = 1, .pScissors = &draw->scissor);
    const void *provoking =
        INFO(VkPipelineRasterizationProvokingVertexStateCreateInfoEXT,
             PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT, .provokingVertexMode = draw->last_provokes);
    const VkPipelineRasterizationStateCreateInfo *rasteriser =
        INFO(VkPipelineRasterizationStateCreateInfo, PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .pNext = provoking,
             .polygonMode = draw->polygon_mode, .cullMode = draw->cull, .frontFace = draw->front_face,
             .depthBiasEnable = draw->bias_units != 0, .depthBiasConstantFactor = draw->bias_units,
             .depthBiasSlopeFactor = draw->bias_factor, .lineWidth = draw->line_width);
    const VkPipelineMultisampleStateCreateInfo *samples =
        INFO(VkPipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
             .rasterizationSamples = scene->order.samples, .pSampleMask = &draw->sample_mask);
    const VkPipelineDepthStencilStateCreateInfo *depth = INFO(
        VkPipelineDepthStencilStateCreateInfo, PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO, .depthTestEnable = VK_TRUE,
        .depthWriteEnable = draw->depth_writes, .depthCompareOp = draw->depth_comparison,
        .stencilTestEnable = draw->stencil_test, .front = draw->stencils[0], .back = draw->stencils[1]);
    const float *constant = draw->blend_constant;
    const VkPipelineColorBlendStateCreateInfo *blend =
        INFO(VkPipelineColorBlendStateCreateInfo, PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
             .logicOpEnable = draw->has_logic_op, .logicOp = draw->logic_op, .attachmentCount = 1,
             .pAttachments = &draw->blend, .blendConstants = { constant[0], constant[1], constant[2], constant[3] });
    VkPipelineLayout layout;
    VkPipeline pipeline;
    CHECK(vkCreatePipelineLayout(
        scene->gpu.device, INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .flags = 0), NULL, &layout));
    CHECK(vkCreateGraphicsPipelines(
        scene->gpu.device, NULL, 1,
        INFO(VkGraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO, .stageCount = scene->order.layers > 1 ? 3 : 2,
             .pStages = stages, .pVertexInputState = input, .pInputAssemblyState = assembly, .pViewportState = viewport,
             .pRasterizationState = rasteriser, .pMultisampleState = samples, .pDepthStencilState = depth,
             .pColorBlendState = blend, .layout = layout, .renderPass = scene->pass),
        NULL, &pipeline));
    return pipeline;
}

static void add_draw(const struct scene *scene, VkCommandBuffer commands, uint32_t number)
{
    const struct draw *draw = &scene->order.draws[number];
    const VkDrawIndexedIndirectCommand *counts = &draw->counts;
    ((VkDrawIndexedIndirectCommand *)scene->records.bytes)[number] = *counts;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, make_pipeline(scene, draw));
    vkCmdBindVertexBuffers(commands, 0, 1, &scene->vertices.handle, &(VkDeviceSize){ 0 });
    vkCmdBindIndexBuffer(commands, scene->indices.handle, 0, VK_INDEX_TYPE_UINT16);
    if (draw->is_indirect)
        (draw->is_indexed ? vkCmdDrawIndexedIndirect : vkCmdDrawIndirect)(commands, scene->records.handle,
                                                                          number * sizeof *counts, 1, sizeof *counts);
    else if (draw->is_indexed)
        vkCmdDrawIndexed(commands, counts->indexCount, counts->instanceCount, counts->firstIndex, counts->vertexOffset,
                         counts->firstInstance);
    else
        vkCmdDraw(commands, counts->indexCount, counts->instanceCount, counts->firstIndex,
                  (uint32_t)counts->vertexOffset);
}

static void add_draws(const struct scene *scene, VkCommandBuffer commands)
{
    vkCmdBeginQuery(commands, scene->queries, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    for (uint32_t number = 0; number < DRAWS; number++)
        add_draw(scene, commands, number);
    vkCmdEndQuery(commands, scene->queries, 0);
}

/* v3dv makes a sub-list of a secondary command buffer. */
static void call_draws(const struct scene *scene, VkCommandBuffer commands)
{
    VkCommandBuffer secondary;
    CHECK(vkAllocateCommandBuffers(scene->gpu.device,
                                   INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = scene->gpu.pool, .level = VK_COMMAND_BUFFER_LEVEL_SECONDARY,
                                        .commandBufferCount = 1),
                                   &secondary));
    const VkCommandBufferInheritanceInfo *pass =
        INFO(VkCommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO, .renderPass = scene->pass);
    CHECK(vkBeginCommandBuffer(secondary, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO,
                                               .flags = VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
                                               .pInheritanceInfo = pass)));
    add_draws(scene, secondary);
    CHECK(vkEndCommandBuffer(secondary));
    vkCmdExecuteCommands(commands, 1, &secondary);
}

static void read_back(const struct scene *scene, VkCommandBuffer commands, uint32_t image, VkImageAspectFlags aspect,
                      uint32_t offset)
{
    const struct order *order = &scene->order;
    const VkBufferImageCopy copy = { .bufferOffset = offset,
                                     .imageSubresource = { aspect, 0, 0, order->layers },
                                     .imageExtent = { order->width, order->height, 1 } };
    add_barrier(commands, scene->images[image], aspects_of(order, image), VK_IMAGE_LAYOUT_GENERAL);
    vkCmdCopyImageToBuffer(commands, scene->images[image], VK_IMAGE_LAYOUT_GENERAL, scene->result.handle, 1, &copy);
}

static void run_order(struct scene *scene)
{
    const struct order *order = &scene->order;
    const uint32_t pixels = order->width * order->height * order->layers,
                   colour_bytes = (pixels * order->pixel_bytes + 3) & ~3u;
    const bool reads_stencil = order->has_stencil && order->samples == 1;
    const VkClearValue clears[] = { order->clear, { .depthStencil = { 0.625f, 3 } }, order->clear };
    VkFramebuffer framebuffer = make_targets(scene);
    VkCommandBuffer commands = begin_commands(&scene->gpu);
    vkCmdResetQueryPool(commands, scene->queries, 0, 1);
    vkCmdBeginRenderPass(
        commands,
        INFO(VkRenderPassBeginInfo, RENDER_PASS_BEGIN_INFO, .renderPass = scene->pass, .framebuffer = framebuffer,
             .renderArea.extent = { order->width, order->height }, .clearValueCount = 3, .pClearValues = clears),
        order->is_secondary ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS : VK_SUBPASS_CONTENTS_INLINE);
    (order->is_secondary ? call_draws : add_draws)(scene, commands);
    vkCmdEndRenderPass(commands);
    read_back(scene, commands, order->samples > 1 ? 2 : 0, VK_IMAGE_ASPECT_COLOR_BIT, 0);
    if (reads_stencil)
        read_back(scene, commands, 1, VK_IMAGE_ASPECT_STENCIL_BIT, colour_bytes);
    run_commands(&scene->gpu, commands);

    uint32_t head[2] = { (uint32_t)sizeof *head + colour_bytes + (reads_stencil ? pixels : 0) };
    CHECK(vkGetQueryPoolResults(scene->gpu.device, scene->queries, 0, 1, sizeof *head, &head[1], sizeof *head,
                                VK_QUERY_RESULT_WAIT_BIT));
    fwrite(head, sizeof head, 1, stdout);
    fwrite(scene->result.bytes, head[0] - sizeof *head, 1, stdout);
}

int main(void)
{
    VkPhysicalDeviceProvokingVertexFeaturesEXT provoking = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROVOKING_VERTEX_FEATURES_EXT
    };
    struct scene scene = { .gpu = open_gpu(VK_EXT_PROVOKING_VERTEX_EXTENSION_NAME, &provoking) };
    struct buffer *buffers[] = { &scene.vertices, &scene.indices, &scene.records, &scene.result };
    for (uint32_t i = 0; i < 4; i++)
        *buffers[i] = make_buffer(&scene.gpu, BUFFER_BYTES);
    CHECK(vkCreateQueryPool(scene.gpu.device, INFO(VkQueryPoolCreateInfo, QUERY_POOL_CREATE_INFO, .queryCount = 1),
                            NULL, &scene.queries));
    for (uint32_t i = 0, size; i < SHADERS; i++) {
        require(fread(&size, sizeof size, 1, stdin) == 1, "reading a shader's length");
        scene.shaders[i] = read_shader(&scene.gpu, size);
    }
    while (fread(&scene.order, sizeof scene.order, 1, stdin) == 1) {
        require(fread(scene.vertices.bytes, VERTEX_BYTES, scene.order.vertex_count, stdin) ==
                        scene.order.vertex_count &&
                    fread(scene.indices.bytes, 2, scene.order.index_count, stdin) == scene.order.index_count,
                "reading the vertices");
        run_order(&scene);
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
