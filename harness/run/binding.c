#include "harness/run/binding.h"

#include "runtime/compute.h"

enum {
    ROWS_BETWEEN_SIGNS_OF_LIFE = 4,
    BINDING_RECORD_BYTES = 2 * RUNTIME_RECORD_BYTES, /* its texture record, then its sampler record */
};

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

static uint64_t copy_bytes(const struct test *test, uint32_t buffer)
{
    struct runtime_image image;
    struct error reported_later;
    if (buffer == TEST_NO_BUFFER || !runtime_image_plan(&test->buffers.items[buffer].image, &image, &reported_later))
        return 0;
    return (uint64_t)image.bytes + 2 * V3D_PAGE_BYTES;
}

uint64_t binding_bytes(const struct test *test, const struct test_pipeline *pipeline)
{
    uint64_t bytes = (uint64_t)BINDING_RECORD_BYTES * pipeline->bindings.count + V3D_PAGE_BYTES;
    for (uint32_t i = 0; i < pipeline->bindings.count; i++)
        if (test_binds_image(&pipeline->bindings.items[i]))
            bytes += copy_bytes(test, pipeline->bindings.items[i].buffer);
    if (!pipeline->drawing)
        return bytes;
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS && test->kernels.items[pipeline->kernel].linkage->multisampled; i++)
        bytes += copy_bytes(test, pipeline->drawing->targets[i].buffer);
    return bytes + copy_bytes(test, pipeline->drawing->depth_buffer);
}

void binding_start(struct binding_set *set, const struct test_pipeline *pipeline)
{
    set->pipeline = pipeline;
    set->descriptors.count = set->images.count = 0;
    if (!set->debug)
        set->debug = ARENA_NEW(set->pool->arena, struct binding_debug);
    memset(set->debug, 0, sizeof *set->debug);
}

/* As in Google's Amber, every level has the first texels of the buffer. */
static void move_level(const struct binding_set *set, const struct binding_image *copy, uint32_t index, bool back)
{
    const struct runtime_level *level = &copy->image.levels[index];
    const uint32_t row_bytes = level->width * copy->image.shape.format->channels->bytes;
    for (uint32_t i = 0; i < level->height * level->depth; i++) {
        const struct runtime_row row = { .level = index, .slice = i / level->height, .y = i % level->height };
        uint8_t *texels = set->buffers[copy->buffer].data + i * row_bytes;
        if (back)
            runtime_image_read_row(&copy->image, copy->memory.data, row, texels);
        else
            runtime_image_write_row(&copy->image, copy->memory.data, row, texels);
        if (set->tap && i % ROWS_BETWEEN_SIGNS_OF_LIFE == 0)
            tap_keep_alive(set->tap);
    }
}

bool binding_copy_image(struct binding_set *set, uint32_t buffer, bool loaded, struct binding_image **copy,
                        struct error *error)
{
    for (uint32_t i = 0; i < set->images.count; i++) {
        *copy = &set->images.items[i];
        if ((*copy)->buffer == buffer)
            return true;
    }
    const struct test_buffer *source = &set->test->buffers.items[buffer];
    struct binding_image made = { .buffer = buffer };
    if (!runtime_image_plan(&source->image, &made.image, error))
        return error_prefix(error, "buffer %s", source->name);
    if (!runtime_pool_take(set->pool, source->name, RUNTIME_USE_BUFFER, made.image.bytes, &made.memory, error))
        return false;
    for (uint32_t level = 0; level < source->image.levels && loaded; level++)
        move_level(set, &made, level, false);
    *copy = LIST_ADD(set->pool->arena, &set->images);
    **copy = made;
    return true;
}

void binding_finish(struct binding_set *set)
{
    for (uint32_t i = 0; i < set->images.count; i++)
        if (set->images.items[i].written)
            move_level(set, &set->images.items[i], set->images.items[i].written_level, true);
}

static bool make_texture(struct binding_set *set, const struct test_binding *binding, struct runtime_texture *texture,
                         struct error *error)
{
    const enum qpu_version version = set->pool->device->identity->version;
    const struct test_buffer *buffer = &set->test->buffers.items[binding->buffer];
    if (test_binds_texel_buffer(binding))
        return runtime_texture_of_buffer(version, buffer->image.format, set->buffers[binding->buffer].address,
                                         buffer->bytes, texture, error) ||
               error_prefix(error, "buffer %s", buffer->name);
    const struct runtime_view view = { .first_level = binding->level,
                                       .storage = binding->kind == DESCRIPTOR_STORAGE_IMAGE };
    struct binding_image *copy;
    if (!binding_copy_image(set, binding->buffer, true, &copy, error))
        return false;
    if (view.storage) {
        copy->written = true;
        copy->written_level = binding->level;
    }
    return runtime_texture_of_image(version, &copy->image, copy->memory.address, &view, texture, error);
}

/* `records` is taken when the first binding needs it. */
static bool add_descriptor(struct binding_set *set, const struct test_binding *binding, struct runtime_memory *records,
                           struct error *error)
{
    const uint32_t offset = BINDING_RECORD_BYTES * set->descriptors.count;
    struct runtime_descriptor descriptor = { 0 };
    if (test_binds_buffer(binding)) {
        descriptor.address = set->buffers[binding->buffer].address + binding->offset;
        descriptor.bytes = binding->bytes;
    } else if (!records->address &&
               !runtime_pool_take(set->pool, "uniforms", RUNTIME_USE_READ_ONLY,
                                  BINDING_RECORD_BYTES * set->pipeline->bindings.count, records, error)) {
        return false;
    }
    if (test_binds_image(binding) || test_binds_texel_buffer(binding)) {
        struct runtime_texture texture;
        if (!make_texture(set, binding, &texture, error))
            return false;
        memcpy(records->data + offset, texture.record, sizeof texture.record);
        descriptor.texture_record = records->address + offset;
        descriptor.facts = texture.facts;
    }
    if (test_binds_sampler(binding)) {
        const struct runtime_sampler *sampler = &set->test->samplers.items[binding->sampler];
        uint32_t record[RUNTIME_RECORD_WORDS];
        runtime_sampler_record(sampler, record);
        memcpy(records->data + offset + RUNTIME_RECORD_BYTES, record, sizeof record);
        descriptor.sampler_record = records->address + offset + RUNTIME_RECORD_BYTES;
        descriptor.unnormalised = sampler->unnormalised;
    }
    LIST_PUSH(set->pool->arena, &set->descriptors, descriptor);
    return true;
}

/* The two kinds of buffer stand in for each other, with a warning from the runner. */
static bool serves(const struct test_binding *binding, enum kernel_descriptor_kind wanted)
{
    if (test_binds_buffer(binding))
        return wanted == DESCRIPTOR_UNIFORM_BUFFER || wanted == DESCRIPTOR_STORAGE_BUFFER;
    return binding->kind == wanted || (binding->kind == DESCRIPTOR_COMBINED_IMAGE_SAMPLER &&
                                       (wanted == DESCRIPTOR_SAMPLER || wanted == DESCRIPTOR_SAMPLED_IMAGE));
}

/* Probes may carry undefined words, which the model lets only working memory hold. The names are labels of a job. */
static bool find_debug_buffer(const struct binding_set *set, const struct kernel_descriptor *wanted,
                              struct runtime_descriptor *descriptor, struct error *error)
{
    struct runtime_memory *memory = &set->debug->buffers[wanted->element][wanted->binding];
    const bool prints = wanted->binding == DEBUG_BINDING_PRINTS;
    if (!memory->address &&
        !runtime_pool_take(set->pool, prints ? "other" : "shared", prints ? RUNTIME_USE_BUFFER : RUNTIME_USE_SHARED,
                           4 * DEBUG_BUFFER_WORDS, memory, error))
        return false;
    *descriptor = (struct runtime_descriptor){ .address = memory->address, .bytes = memory->bytes };
    return true;
}

static bool find_descriptor(const void *context, const struct kernel_descriptor *wanted, uint32_t index,
                            struct runtime_descriptor *descriptor, struct error *error)
{
    (void)index;
    const struct binding_set *set = context;
    const struct test_pipeline *pipeline = set->pipeline;
    if (wanted->set == KERNEL_DEBUG_SET && wanted->element < STAGE_COUNT && wanted->binding < DEBUG_BINDING_COUNT)
        return find_debug_buffer(set, wanted, descriptor, error);
    const struct test_binding *binding = binding_find(pipeline, wanted);
    if (!binding) {
        error_set(error, ERROR_INVALID, "the kernel uses descriptor set %u binding %u, where pipeline %s has no %s",
                  wanted->set, wanted->binding, pipeline->name,
                  wanted->kind <= DESCRIPTOR_STORAGE_BUFFER ? "buffer" : kernel_descriptor_names[wanted->kind]);
        return wanted->element ? error_prefix(error, "array element %u", wanted->element) : false;
    }
    if (!serves(binding, wanted->kind))
        return error_set(error, ERROR_INVALID,
                         "at descriptor set %u binding %u, pipeline %s has a %s, and its shader a %s", wanted->set,
                         wanted->binding, pipeline->name, kernel_descriptor_names[binding->kind],
                         kernel_descriptor_names[wanted->kind]);
    if (binding->offset % KERNEL_ADDRESS_ALIGNMENT != 0)
        return error_set(error, ERROR_GPU_LIMIT, "buffer %s is bound at offset %u; the GPU needs a multiple of %u",
                         set->test->buffers.items[binding->buffer].name, binding->offset, KERNEL_ADDRESS_ALIGNMENT);
    *descriptor = set->descriptors.items[binding - pipeline->bindings.items];
    return true;
}

bool binding_resolve(struct binding_set *set, struct runtime_bindings *bindings, struct error *error)
{
    *bindings = (struct runtime_bindings){ .descriptor = find_descriptor, .context = set };
    const uint32_t pushed = set->pipeline->push_buffer;
    if (pushed != TEST_NO_BUFFER) {
        const struct test_buffer *buffer = &set->test->buffers.items[pushed];
        if (buffer->bytes > KERNEL_MAX_PUSH_BYTES)
            return error_set(error, ERROR_GPU_LIMIT, "buffer %s has %u bytes of push constants; the limit is %u",
                             buffer->name, buffer->bytes, KERNEL_MAX_PUSH_BYTES);
        bindings->push_constants = set->buffers[pushed].data;
        bindings->push_bytes = buffer->bytes;
    }
    struct runtime_memory records = { 0 };
    for (uint32_t i = 0; i < set->pipeline->bindings.count; i++)
        if (!add_descriptor(set, &set->pipeline->bindings.items[i], &records, error))
            return false;
    return true;
}

bool binding_compute_job(struct binding_set *set, const struct kernel *kernel, const struct test_run *run,
                         struct runtime_placement *placement, struct runtime_job *job, struct error *error)
{
    struct runtime_bindings bindings;
    if (!binding_resolve(set, &bindings, error))
        return false;
    memcpy(bindings.workgroups, run->workgroups, sizeof bindings.workgroups);
    return runtime_load_program(set->pool, kernel, &bindings, placement, error) &&
           runtime_compute_job(set->pool->device->identity, kernel, run->workgroups, placement, job, error);
}
