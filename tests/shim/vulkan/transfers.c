/* Clears and copies random parts of images and buffers, with whatever Vulkan driver the environment names. v3dv does
 * most of that with control lists. compare_frames.py drives it.
 *
 * Standard input has one struct order after another. Standard output gets, for each, every level of every aspect. */
#include "gpu.h"

#include "base/random.h"

#include <stdlib.h>

enum {
    STEPS = 8,
    BUFFER_BYTES = 4 << 20,
};

struct order {
    uint32_t seed, format, is_integer;
    uint32_t aspect_bytes[3]; /* of a texel's colour, depth and stencil in a buffer; 0 if it has none */
    uint32_t width, height, levels, layers;
};

struct work {
    struct order order;
    struct random random;
    VkCommandBuffer commands;
    VkImage images[2];
    VkImageAspectFlags aspects;
    struct buffer source, result;
};

static uint32_t below(struct work *work, uint32_t bound)
{
    return random_below(&work->random, bound);
}

static VkBufferImageCopy whole_level(const struct order *order, uint32_t aspect, uint32_t level, uint32_t offset)
{
    return (VkBufferImageCopy){ .bufferOffset = offset,
                                .imageSubresource = { 1u << aspect, level, 0, order->layers },
                                .imageExtent = { side_at(order->width, level), side_at(order->height, level), 1 } };
}

/* Between an image and a buffer; gives the bytes that it takes there. */
static uint32_t copy_all(struct work *work, VkImage image, bool to_buffer)
{
    const struct order *order = &work->order;
    uint32_t offset = 0;
    for (uint32_t aspect = 0; aspect < 3; aspect++) {
        for (uint32_t level = 0; level < order->levels && order->aspect_bytes[aspect]; level++) {
            const VkBufferImageCopy copy = whole_level(order, aspect, level, offset);
            if (to_buffer)
                vkCmdCopyImageToBuffer(work->commands, image, VK_IMAGE_LAYOUT_GENERAL, work->result.handle, 1, &copy);
            else
                vkCmdCopyBufferToImage(work->commands, work->source.handle, image, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
            add_barrier(work->commands, image, work->aspects, VK_IMAGE_LAYOUT_GENERAL);
            offset += round_up(
                copy.imageExtent.width * copy.imageExtent.height * order->layers * order->aspect_bytes[aspect], 16);
        }
    }
    return offset;
}

/* Half of the parts start at the corner, since v3dv then copies with the tile buffer alone. */
static VkBufferImageCopy random_part(struct work *work)
{
    const struct order *order = &work->order;
    uint32_t aspect = below(work, 3);
    while (!order->aspect_bytes[aspect])
        aspect = (aspect + 1) % 3;
    const uint32_t level = below(work, order->levels), at_corner = below(work, 2);
    VkBufferImageCopy part = whole_level(order, aspect, level, 16 * below(work, 64));
    part.imageOffset.x = at_corner ? 0 : (int32_t)below(work, part.imageExtent.width);
    part.imageOffset.y = at_corner ? 0 : (int32_t)below(work, part.imageExtent.height);
    part.imageExtent.width = 1 + below(work, part.imageExtent.width - (uint32_t)part.imageOffset.x);
    part.imageExtent.height = 1 + below(work, part.imageExtent.height - (uint32_t)part.imageOffset.y);
    /* Rows as long as the level's would make v3dv copy the whole level. */
    part.bufferRowLength = below(work, 2) * (side_at(order->width, level) + 1);
    part.imageSubresource.baseArrayLayer = below(work, order->layers);
    part.imageSubresource.layerCount -= part.imageSubresource.baseArrayLayer;
    return part;
}

/* To 0 or 1, which every driver converts alike. */
static void clear(struct work *work, VkImage image, const VkImageSubresourceLayers *part, bool is_integer)
{
    const VkImageSubresourceRange range = { part->aspectMask, part->mipLevel, 1, part->baseArrayLayer,
                                            part->layerCount };
    VkClearColorValue colour;
    for (uint32_t i = 0; i < 4; i++)
        colour.uint32[i] = below(work, 2) * (is_integer ? 1 : float_to_bits(1));
    const VkClearDepthStencilValue depth = { (float)below(work, 2), colour.uint32[0] ? 0x5a : 0xc3 };
    if (part->aspectMask == VK_IMAGE_ASPECT_COLOR_BIT)
        vkCmdClearColorImage(work->commands, image, VK_IMAGE_LAYOUT_GENERAL, &colour, 1, &range);
    else
        vkCmdClearDepthStencilImage(work->commands, image, VK_IMAGE_LAYOUT_GENERAL, &depth, 1, &range);
}

static void take_step(struct work *work)
{
    const VkBufferImageCopy part = random_part(work);
    VkImageSubresourceLayers layers = part.imageSubresource;
    layers.aspectMask = work->aspects; /* between images, lavapipe copies all aspects whatever is asked */
    const VkImageCopy between = { layers, part.imageOffset, layers, part.imageOffset, part.imageExtent };
    const uint32_t which = below(work, 2);
    VkImage image = work->images[which], other = work->images[!which];
    switch (below(work, 4)) {
    case 0:
        clear(work, image, &part.imageSubresource, work->order.is_integer);
        break;
    case 1:
        vkCmdCopyBufferToImage(work->commands, work->source.handle, image, VK_IMAGE_LAYOUT_GENERAL, 1, &part);
        break;
    default:
        vkCmdCopyImage(work->commands, other, VK_IMAGE_LAYOUT_GENERAL, image, VK_IMAGE_LAYOUT_GENERAL, 1, &between);
    }
    add_barrier(work->commands, image, work->aspects, VK_IMAGE_LAYOUT_GENERAL);
}

/* Behind the images' bytes: a fill, and a copy of any length from any byte. */
static uint32_t change_buffer(struct work *work, uint32_t offset)
{
    const uint32_t filled = 4 * (1 + below(work, 5000)), from = below(work, 100), copied = 1 + below(work, 20000);
    vkCmdFillBuffer(work->commands, work->result.handle, offset, filled, random_next(&work->random));
    vkCmdCopyBuffer(work->commands, work->source.handle, work->result.handle, 1,
                    &(VkBufferCopy){ from, offset + filled, copied });
    return offset + filled + copied;
}

static void run_order(const struct gpu *gpu, struct work *work)
{
    const struct order *order = &work->order;
    work->random.state = order->seed;
    work->aspects =
        (order->aspect_bytes[0] ? 1u : 0) | (order->aspect_bytes[1] ? 2u : 0) | (order->aspect_bytes[2] ? 4u : 0);
    work->commands = begin_commands(gpu);
    memset(work->result.bytes, 0, BUFFER_BYTES);
    for (uint32_t i = 0; i < 2; i++) {
        work->images[i] = make_image(
            gpu, INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = order->format,
                      .extent = { order->width, order->height, 1 }, .mipLevels = order->levels,
                      .arrayLayers = order->layers, .samples = VK_SAMPLE_COUNT_1_BIT,
                      .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT));
        add_barrier(work->commands, work->images[i], work->aspects, VK_IMAGE_LAYOUT_UNDEFINED);
        copy_all(work, work->images[i], false);
    }
    for (uint32_t step = 0; step < STEPS; step++)
        take_step(work);
    const uint32_t image_bytes = copy_all(work, work->images[0], true), bytes = change_buffer(work, image_bytes);
    run_commands(gpu, work->commands);
    fwrite((uint32_t[]){ bytes }, sizeof bytes, 1, stdout);
    fwrite(work->result.bytes, bytes, 1, stdout);
}

int main(void)
{
    const struct gpu gpu = open_gpu(VK_EXT_PROVOKING_VERTEX_EXTENSION_NAME, NULL);
    struct work work = { .source = make_buffer(&gpu, BUFFER_BYTES), .result = make_buffer(&gpu, BUFFER_BYTES) };

    /* No half or float among these bytes is a NaN or above 1, which a copy might change. */
    for (uint32_t i = 0; i < BUFFER_BYTES; i++)
        ((uint8_t *)work.source.bytes)[i] = (uint8_t)(4 + below(&work, 0x34));
    while (fread(&work.order, sizeof work.order, 1, stdin) == 1)
        run_order(&gpu, &work);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
