/* What the Vulkan programs of this folder share. Any failure ends the program. */
#ifndef TESTS_SHIM_VULKAN_GPU_H
#define TESTS_SHIM_VULKAN_GPU_H

#include <stdbool.h>
#include <stdio.h>
#include <vulkan/vulkan.h>

#define CHECK(call) require((call) == VK_SUCCESS, #call)
#define INFO(type, name, ...) (&(const type){ .sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__ })

struct gpu {
    VkPhysicalDevice physical;
    VkDevice device;
    VkCommandPool pool;
};

struct buffer {
    VkBuffer handle;
    void *bytes;
};

void require(bool holds, const char *what);

/* With the first driver that the environment names, and all its core features. `features` is the extension's. */
struct gpu open_gpu(const char *extension, void *features);

/* Zeroed, mapped, and fit for any use. */
struct buffer make_buffer(const struct gpu *gpu, uint32_t size);
VkImage make_image(const struct gpu *gpu, const VkImageCreateInfo *info);
VkShaderModule read_shader(const struct gpu *gpu, uint32_t size);

VkCommandBuffer begin_commands(const struct gpu *gpu);
void run_commands(const struct gpu *gpu, VkCommandBuffer commands);

/* Everything before it ends before anything after it starts, and the image is then in the general layout. */
void add_barrier(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspects, VkImageLayout earlier);

static inline uint32_t side_at(uint32_t side, uint32_t level)
{
    return side >> level ? side >> level : 1;
}

#endif
