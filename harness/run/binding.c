#include "harness/run/binding.h"

#include "runtime/compute.h"

const struct test_binding *binding_find(const struct test_pipeline *pipeline,
                                        const struct kernel_descriptor *descriptor)
{
    for (uint32_t i = 0; i < pipeline->bindings.count; i++) {
        const struct test_binding *binding = &pipeline->bindings.items[i];
        if (binding->set == descriptor->set && binding->binding == descriptor->binding &&
            binding->element == descriptor->element)
            return binding;
    }
    return NULL;
}

static bool resolve_descriptor(const void *context, uint32_t index, struct runtime_descriptor *descriptor,
                               struct error *error)
{
    const struct binding_source *source = context;
    const struct test_pipeline *pipeline = source->pipeline;
    const struct kernel_descriptor *wanted = &source->kernel->descriptors[index];
    const struct test_binding *binding = binding_find(pipeline, wanted);
    if (!binding) {
        error_set(error, ERROR_INVALID, "the kernel uses descriptor set %u binding %u, where pipeline %s has no buffer",
                  wanted->set, wanted->binding, pipeline->name);
        return wanted->element ? error_prefix(error, "array element %u", wanted->element) : false;
    }
    if (binding->offset % KERNEL_ADDRESS_ALIGNMENT != 0)
        return error_set(error, ERROR_GPU_LIMIT, "buffer %s is bound at offset %u; the GPU needs a multiple of %u",
                         source->test->buffers.items[binding->buffer].name, binding->offset, KERNEL_ADDRESS_ALIGNMENT);
    *descriptor = (struct runtime_descriptor){ .address = source->buffers[binding->buffer].address + binding->offset,
                                               .bytes = binding->bytes };
    return true;
}

bool binding_resolve(const struct binding_source *source, struct runtime_bindings *bindings, struct error *error)
{
    *bindings = (struct runtime_bindings){ .descriptor = resolve_descriptor, .context = source };
    const uint32_t pushed = source->pipeline->push_buffer;
    if (pushed == TEST_NO_BUFFER)
        return true;
    const struct test_buffer *buffer = &source->test->buffers.items[pushed];
    if (buffer->bytes > KERNEL_MAX_PUSH_BYTES)
        return error_set(error, ERROR_GPU_LIMIT, "buffer %s has %u bytes of push constants; the limit is %u",
                         buffer->name, buffer->bytes, KERNEL_MAX_PUSH_BYTES);
    bindings->push_constants = source->buffers[pushed].data;
    bindings->push_bytes = buffer->bytes;
    return true;
}

bool binding_compute_job(const struct binding_source *source, const struct test_run *run, struct runtime_pool *pool,
                         struct runtime_placement *placement, struct runtime_job *job, struct error *error)
{
    struct runtime_bindings bindings;
    if (!binding_resolve(source, &bindings, error))
        return false;
    memcpy(bindings.workgroups, run->workgroups, sizeof bindings.workgroups);
    return runtime_load_program(pool, source->kernel, &bindings, placement, error) &&
           runtime_compute_job(pool->device->identity, source->kernel, run->workgroups, placement, job, error);
}
