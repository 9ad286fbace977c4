#include "harness/run/launch.h"

enum {
    MOST_QPUS = 16,
    THREAD_SLOTS = 4,
    REGIONS = 6, /* code, uniforms, and the four of `struct preparation` */
};

struct preparation {
    const struct launch *launch;
    const struct launch_memory *memory;
    const struct test_pipeline *pipeline;
    uint32_t push_words[KERNEL_MAX_PUSH_BYTES / 4];
    struct v3d_region push, shared, scratch, table; /* each is mapped when a uniform first names it */
};

bool launch_is_empty(const struct test_command *run)
{
    return !run->workgroups[0] || !run->workgroups[1] || !run->workgroups[2];
}

static uint64_t shared_bytes(const struct kernel *kernel, const struct test_command *run)
{
    uint32_t slots = 1;
    for (size_t axis = 0; axis < COUNT_OF(run->workgroups); axis++)
        slots = min_u32(slots * min_u32(run->workgroups[axis], KERNEL_MAX_SHARED_SLOTS), KERNEL_MAX_SHARED_SLOTS);
    return (uint64_t)kernel->shared_bytes * slots;
}

static uint64_t scratch_bytes(const struct kernel *kernel, uint32_t qpus)
{
    return (uint64_t)kernel->scratch_bytes * THREAD_SLOTS * qpus;
}

uint64_t launch_bytes(const struct kernel *kernel, const struct test_command *run)
{
    return shared_bytes(kernel, run) + scratch_bytes(kernel, MOST_QPUS) + UINT64_C(8) * kernel->code_count +
           UINT64_C(4) * kernel->uniform_count + UINT64_C(4) * kernel->table_count + REGIONS * 4 * V3D_PAGE_BYTES;
}

const struct test_binding *pipeline_binding(const struct test_pipeline *pipeline,
                                            const struct kernel_descriptor *buffer)
{
    for (uint32_t i = 0; i < pipeline->bindings.count; i++) {
        const struct test_binding *binding = &pipeline->bindings.items[i];
        if (binding->set == buffer->set && binding->binding == buffer->binding && binding->element == buffer->element)
            return binding;
    }
    return NULL;
}

static bool descriptor_value(const struct preparation *preparation, const struct kernel_uniform *uniform,
                             uint32_t *value, struct error *error)
{
    const struct launch *launch = preparation->launch;
    const struct kernel_descriptor *wanted = &launch->kernel->descriptors[uniform->index];
    const struct test_binding *binding = pipeline_binding(preparation->pipeline, wanted);
    if (!binding) {
        error_set(error, ERROR_INVALID, "the kernel uses descriptor set %u binding %u, where pipeline %s has no buffer",
                  wanted->set, wanted->binding, preparation->pipeline->name);
        return wanted->element ? error_prefix(error, "array element %u", wanted->element) : false;
    }
    if (binding->offset % KERNEL_ADDRESS_ALIGNMENT != 0)
        return error_set(error, ERROR_GPU_LIMIT, "buffer %s is bound at offset %u; the GPU needs a multiple of %u",
                         launch->test->buffers.items[binding->buffer].name, binding->offset, KERNEL_ADDRESS_ALIGNMENT);
    *value = uniform->kind == UNIFORM_BUFFER_BYTES ? binding->bytes
                                                   : launch->buffers[binding->buffer].address + binding->offset;
    return true;
}

struct region_request {
    const char *label;
    enum model_region_kind kind;
    uint64_t bytes;
    const void *contents; /* or NULL */
};

static bool region_address(const struct preparation *preparation, struct region_request request,
                           struct v3d_region *region, uint32_t *address, struct error *error)
{
    const struct launch_memory *memory = preparation->memory;
    if (!region->address) {
        if (request.bytes > TEST_MAX_MEMORY_BYTES)
            return error_set(error, ERROR_TOO_LARGE, "the kernel needs %llu bytes of %s memory; the limit is %u",
                             (unsigned long long)request.bytes, request.label, TEST_MAX_MEMORY_BYTES);
        if (!memory->map(memory->context, (uint32_t)request.bytes, request.kind, request.label, region, error))
            return false;
        if (request.contents)
            memcpy(region->data, request.contents, (size_t)request.bytes);
    }
    *address = region->address;
    return true;
}

static bool uniform_value(struct preparation *preparation, const struct kernel_uniform *uniform, uint32_t *value,
                          struct error *error)
{
    const struct launch *launch = preparation->launch;
    const struct kernel *kernel = launch->kernel;
    struct region_request request;
    switch (uniform->kind) {
    case UNIFORM_CONSTANT:
        *value = 0;
        return true;
    case UNIFORM_BUFFER_ADDRESS:
    case UNIFORM_BUFFER_BYTES:
        return descriptor_value(preparation, uniform, value, error);
    case UNIFORM_PUSH_WORD:
        *value = uniform->index < COUNT_OF(preparation->push_words) ? preparation->push_words[uniform->index] : 0;
        return true;
    case UNIFORM_GROUP_COUNT:
        *value = launch->run->workgroups[uniform->index];
        return true;
    case UNIFORM_PUSH_ADDRESS:
        request =
            (struct region_request){ "push", MODEL_REGION_READ_ONLY, KERNEL_MAX_PUSH_BYTES, preparation->push_words };
        return region_address(preparation, request, &preparation->push, value, error);
    case UNIFORM_SHARED_ADDRESS:
        request = (struct region_request){ "shared", MODEL_REGION_SHARED, shared_bytes(kernel, launch->run), NULL };
        return region_address(preparation, request, &preparation->shared, value, error);
    case UNIFORM_SCRATCH_ADDRESS:
        request = (struct region_request){ "spill", MODEL_REGION_SCRATCH,
                                           scratch_bytes(kernel, max_u32(launch->identity->qpus, launch->scratch_qpus)),
                                           NULL };
        return region_address(preparation, request, &preparation->scratch, value, error);
    case UNIFORM_TABLE_ADDRESS:
        request = (struct region_request){ "other", MODEL_REGION_READ_ONLY, UINT64_C(4) * kernel->table_count,
                                           kernel->table };
        return region_address(preparation, request, &preparation->table, value, error);
    default:
        break;
    }
    return error_set(error, ERROR_INTERNAL, "the kernel has a uniform of the unknown kind %u", (uint32_t)uniform->kind);
}

static bool take_push_constants(struct preparation *preparation, struct error *error)
{
    const struct launch *launch = preparation->launch;
    const uint32_t index = preparation->pipeline->push_buffer;
    if (index == TEST_NO_BUFFER)
        return true;
    const struct test_buffer *buffer = &launch->test->buffers.items[index];
    if (buffer->bytes > KERNEL_MAX_PUSH_BYTES)
        return error_set(error, ERROR_GPU_LIMIT, "buffer %s has %u bytes of push constants; the limit is %u",
                         buffer->name, buffer->bytes, KERNEL_MAX_PUSH_BYTES);
    memcpy(preparation->push_words, launch->buffers[index].data, buffer->bytes);
    return true;
}

bool launch_prepare(const struct launch *launch, const struct launch_memory *memory, struct v3d_dispatch *dispatch,
                    struct error *error)
{
    const struct kernel *kernel = launch->kernel;
    struct preparation preparation = { .launch = launch,
                                       .memory = memory,
                                       .pipeline = &launch->test->pipelines.items[launch->run->pipeline] };
    struct v3d_region code, uniforms;
    if (!take_push_constants(&preparation, error) ||
        !memory->map_code(memory->context, kernel->code, kernel->code_count, &code, error) ||
        !memory->map(memory->context, 4 * kernel->uniform_count, MODEL_REGION_READ_ONLY, "uniforms", &uniforms, error))
        return false;
    for (uint32_t i = 0; i < kernel->uniform_count; i++) {
        uint32_t value = 0;
        if (!uniform_value(&preparation, &kernel->uniforms[i], &value, error))
            return false;
        value += kernel->uniforms[i].addend;
        memcpy(uniforms.data + 4 * i, &value, 4);
    }
    struct v3d_launch words = { .threads = kernel->threads,
                                .single_segment = kernel->single_segment,
                                .uses_barrier = kernel->uses_barrier,
                                .packs_workgroups = kernel->packs_workgroups,
                                .code = code.address,
                                .uniforms = uniforms.address };
    memcpy(words.workgroup_size, kernel->workgroup_size, sizeof words.workgroup_size);
    memcpy(words.workgroups, launch->run->workgroups, sizeof words.workgroups);
    return v3d_build_dispatch(launch->identity, &words, dispatch, error);
}
