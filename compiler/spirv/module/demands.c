#include "compiler/spirv/module/demands.h"

#include "compiler/spirv/module/capabilities.h"

#define KIND(kind) (1u << DESCRIPTOR_##kind)

enum {
    UNLIMITED = 0
};

struct demand {
    const char *noun;
    uint64_t needed;
    uint32_t ours, of_v3dv; /* the limits; those of v3dv are from Mesa 25.0 */
};

uint64_t spirv_count_invocations(const struct ir_module *module)
{
    uint64_t product;
    const uint64_t plane = (uint64_t)module->workgroup_size[0] * module->workgroup_size[1];
    return __builtin_mul_overflow(plane, module->workgroup_size[2], &product) ? UINT64_MAX : product;
}

static uint32_t count_descriptors(const struct ir_module *module, uint32_t kinds)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->descriptors.count; i++)
        count += kinds >> module->descriptors.items[i].kind & 1;
    return count;
}

static void add_if_beyond(struct text *needs, const struct demand *demand, uint32_t limit, const char *owner)
{
    if (limit != UNLIMITED && demand->needed > limit)
        text_printf(needs, "%s%llu %s (%s limit is %u)", needs->bytes.count ? " and " : "",
                    (unsigned long long)demand->needed, demand->noun, owner, limit);
}

void spirv_check_demands(struct spirv_reader *reader)
{
    struct ir_module *module = reader->module;
    const struct demand demands[] = {
        { "invocations in a workgroup", spirv_count_invocations(module), KERNEL_MAX_INVOCATIONS, KERNEL_MAX_LANES },
        { "bytes of shared memory", reader->shared_bytes, KERNEL_MAX_SHARED_BYTES, KERNEL_V3DV_SHARED_BYTES },
        { "bytes of push constants", reader->push_bytes, KERNEL_MAX_PUSH_BYTES, 128 },
        { "storage buffers", reader->storage_buffers, KERNEL_MAX_STORAGE_BUFFERS, 8 },
        { "uniform buffers", count_descriptors(module, KIND(UNIFORM_BUFFER)), UNLIMITED, 16 },
        { "samplers", count_descriptors(module, KIND(SAMPLER) | KIND(COMBINED_IMAGE_SAMPLER)), UNLIMITED, 24 },
        { "sampled images",
          count_descriptors(module, KIND(SAMPLED_IMAGE) | KIND(COMBINED_IMAGE_SAMPLER) | KIND(UNIFORM_TEXEL_BUFFER)),
          UNLIMITED, 16 },
        { "storage images", count_descriptors(module, KIND(STORAGE_IMAGE) | KIND(STORAGE_TEXEL_BUFFER)), UNLIMITED, 4 },
    };
    struct text beyond_ours = { .arena = reader->scratch }, beyond_v3dv = { .arena = reader->arena };
    for (const struct demand *demand = demands; demand < demands + COUNT_OF(demands); demand++) {
        add_if_beyond(&beyond_ours, demand, demand->ours, "the GPU's");
        add_if_beyond(&beyond_v3dv, demand, demand->of_v3dv, "v3dv's");
    }
    spirv_list_capabilities_beyond_v3dv(reader, &beyond_v3dv);
    module->beyond_v3dv = beyond_v3dv.bytes.items;
    reader->offset = 0;
    if (module->beyond_v3dv && reader->input->options->v3dv_limits)
        spirv_fail(reader, ERROR_GPU_LIMIT, KERNEL_BEYOND_V3DV "%s", module->beyond_v3dv);
    if (beyond_ours.bytes.count)
        spirv_fail(reader, ERROR_GPU_LIMIT, "the kernel needs %s", text_string(&beyond_ours));
}
