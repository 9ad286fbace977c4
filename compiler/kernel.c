/* The names of what compiler/kernel.h lists. */
#include "compiler/kernel.h"

const char *const kernel_stage_names[STAGE_COUNT] = {
    [STAGE_COMPUTE] = "compute",           [STAGE_VERTEX_BIN] = "vertex_bin", [STAGE_VERTEX] = "vertex",
    [STAGE_GEOMETRY_BIN] = "geometry_bin", [STAGE_GEOMETRY] = "geometry",     [STAGE_FRAGMENT] = "fragment",
};

const char *const kernel_descriptor_names[DESCRIPTOR_KIND_COUNT] = {
    [DESCRIPTOR_UNIFORM_BUFFER] = "uniform buffer",
    [DESCRIPTOR_STORAGE_BUFFER] = "storage buffer",
    [DESCRIPTOR_SAMPLER] = "sampler",
    [DESCRIPTOR_SAMPLED_IMAGE] = "sampled image",
    [DESCRIPTOR_COMBINED_IMAGE_SAMPLER] = "combined image sampler",
    [DESCRIPTOR_STORAGE_IMAGE] = "storage image",
    [DESCRIPTOR_UNIFORM_TEXEL_BUFFER] = "uniform texel buffer",
    [DESCRIPTOR_STORAGE_TEXEL_BUFFER] = "storage texel buffer",
};

const struct kernel_uniform_name kernel_uniform_names[UNIFORM_KIND_COUNT] = {
    [UNIFORM_CONSTANT] = { "zero", false },
    [UNIFORM_BUFFER_ADDRESS] = { "buffer", true },
    [UNIFORM_BUFFER_BYTES] = { "buffer_bytes", true },
    [UNIFORM_PUSH_WORD] = { "push_word", true },
    [UNIFORM_PUSH_ADDRESS] = { "push", false },
    [UNIFORM_GROUP_COUNT] = { "group_count", true },
    [UNIFORM_SHARED_ADDRESS] = { "shared", false },
    [UNIFORM_SCRATCH_ADDRESS] = { "scratch", false },
    [UNIFORM_TABLE_ADDRESS] = { "table", false },
    [UNIFORM_TEXTURE_RECORD] = { "texture", true },
    [UNIFORM_SAMPLER_RECORD] = { "sampler", true },
    [UNIFORM_IMAGE_WIDTH] = { "image_width", true },
    [UNIFORM_IMAGE_HEIGHT] = { "image_height", true },
    [UNIFORM_IMAGE_DEPTH] = { "image_depth", true },
    [UNIFORM_IMAGE_LAYERS] = { "image_layers", true },
    [UNIFORM_IMAGE_LEVELS] = { "image_levels", true },
    [UNIFORM_IMAGE_SAMPLES] = { "image_samples", true },
    [UNIFORM_VIEWPORT_SCALE] = { "viewport_scale", true },
    [UNIFORM_DEPTH_SCALE] = { "depth_scale", false },
    [UNIFORM_DEPTH_OFFSET] = { "depth_offset", false },
    [UNIFORM_FRAME_LAYERS] = { "frame_layers", false },
    [UNIFORM_BASE_VERTEX] = { "base_vertex", false },
};
