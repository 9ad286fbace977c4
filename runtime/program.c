#include "runtime/program.h"

enum {
    THREAD_SLOTS = 4, /* of a QPU, however many threads the program has */
    MOST_QPUS = 16,
    REGIONS = sizeof(struct runtime_placement) / sizeof(uint32_t),
    PAGES_AROUND_A_REGION = 4,
};

uint64_t runtime_shared_bytes(const struct kernel *kernel, const uint32_t workgroups[3])
{
    uint32_t slots = 1;
    for (uint32_t axis = 0; axis < 3; axis++)
        slots = min_u32(slots * min_u32(workgroups[axis], KERNEL_MAX_SHARED_SLOTS), KERNEL_MAX_SHARED_SLOTS);
    return (uint64_t)kernel->shared_bytes * slots;
}

uint64_t runtime_scratch_bytes(const struct kernel *kernel, uint32_t qpus)
{
    return (uint64_t)kernel->scratch_bytes * THREAD_SLOTS * qpus;
}

uint64_t runtime_program_bytes(const struct kernel *kernel, const uint32_t workgroups[3])
{
    return runtime_shared_bytes(kernel, workgroups) + runtime_scratch_bytes(kernel, MOST_QPUS) +
           UINT64_C(8) * kernel->code_count + UINT64_C(4) * kernel->uniform_count + UINT64_C(4) * kernel->table_count +
           REGIONS * PAGES_AROUND_A_REGION * V3D_PAGE_BYTES;
}

bool runtime_check_address(const char *name, uint32_t address, struct error *error)
{
    return (address != 0 && address % KERNEL_ADDRESS_ALIGNMENT == 0) ||
           error_set(error, ERROR_INVALID, "%s is 0x%x; the kernel needs a multiple of %u other than 0", name, address,
                     KERNEL_ADDRESS_ALIGNMENT);
}

static bool take_address(const char *name, uint32_t address, uint32_t *value, struct error *error)
{
    *value = address;
    return runtime_check_address(name, address, error);
}

static uint32_t push_word(const struct runtime_bindings *bindings, uint32_t index)
{
    uint32_t word = 0;
    if (index < divide_up(bindings->push_bytes, 4))
        memcpy(&word, (const uint8_t *)bindings->push_constants + 4 * index,
               min_u32(4, bindings->push_bytes - 4 * index));
    return word;
}

/* No record says what shape an image has, so the GPU would misread one of another shape without a word. */
static bool check_texture(const struct kernel_descriptor *wanted, const struct runtime_texture_facts *facts,
                          struct error *error)
{
    static const char *const shapes[] = { "no", "a 1D", "a 2D", "a 3D", "a cube", "a buffer" };
    if (facts->dimension != wanted->dimension || facts->arrayed != wanted->arrayed ||
        (facts->samples > 1) != wanted->multisampled)
        return error_set(error, ERROR_INVALID, "the shader takes %s%s image%s, and %s%s image%s is bound",
                         shapes[wanted->dimension], wanted->multisampled ? " multisampled" : "",
                         wanted->arrayed ? " array" : "", shapes[facts->dimension],
                         facts->samples > 1 ? " multisampled" : "", facts->arrayed ? " array" : "");
    return !wanted->stored_bytes || wanted->stored_bytes == facts->texel_bytes ||
           error_set(error, ERROR_INVALID, "the shader stores texels of %u bytes, and the image's have %u",
                     wanted->stored_bytes, facts->texel_bytes);
}

static bool value_of_descriptor(enum kernel_uniform_kind kind, const struct kernel_descriptor *wanted,
                                const struct runtime_descriptor *bound, uint32_t *value, struct error *error)
{
    enum {
        UNNORMALISED_BIT = 2
    }; /* of a lookup's second config word */
    if (kind == UNIFORM_SAMPLER_RECORD) {
        *value = bound->sampler_record | (bound->unnormalised ? UNNORMALISED_BIT : 0);
        return runtime_check_address("the sampler record's address", bound->sampler_record, error);
    }
    const struct runtime_texture_facts *facts = &bound->facts;
    const uint32_t values[UNIFORM_KIND_COUNT] = {
        [UNIFORM_TEXTURE_RECORD] = bound->texture_record, [UNIFORM_IMAGE_WIDTH] = facts->width,
        [UNIFORM_IMAGE_HEIGHT] = facts->height,           [UNIFORM_IMAGE_DEPTH] = facts->depth,
        [UNIFORM_IMAGE_LAYERS] = facts->layers,           [UNIFORM_IMAGE_LEVELS] = facts->levels,
        [UNIFORM_IMAGE_SAMPLES] = facts->samples,
    };
    *value = values[kind];
    return runtime_check_address("the texture record's address", bound->texture_record, error) &&
           check_texture(wanted, facts, error);
}

static bool descriptor_value(const struct kernel *kernel, const struct kernel_uniform *uniform,
                             const struct runtime_bindings *bindings, uint32_t *value, struct error *error)
{
    const struct kernel_descriptor *wanted = &kernel->descriptors[uniform->index];
    struct runtime_descriptor bound = { 0 };
    if (!bindings->descriptor(bindings->context, wanted, uniform->index, &bound, error))
        return false;
    if (uniform->kind == UNIFORM_BUFFER_BYTES) {
        *value = bound.bytes;
        return true;
    }
    if (uniform->kind == UNIFORM_BUFFER_ADDRESS)
        return take_address("its address", bound.address, value, error) ||
               error_prefix(error, "buffer %u", uniform->index);
    return value_of_descriptor(uniform->kind, wanted, &bound, value, error) ||
           error_prefix(error, "descriptor set %u binding %u", wanted->set, wanted->binding);
}

static bool uniform_value(const struct kernel *kernel, const struct kernel_uniform *uniform,
                          const struct runtime_bindings *bindings, const struct runtime_placement *placement,
                          uint32_t *value, struct error *error)
{
    switch (uniform->kind) {
    case UNIFORM_CONSTANT:
        *value = 0;
        return true;
    case UNIFORM_BUFFER_ADDRESS:
    case UNIFORM_BUFFER_BYTES:
    case UNIFORM_TEXTURE_RECORD:
    case UNIFORM_SAMPLER_RECORD:
    case UNIFORM_IMAGE_WIDTH:
    case UNIFORM_IMAGE_HEIGHT:
    case UNIFORM_IMAGE_DEPTH:
    case UNIFORM_IMAGE_LAYERS:
    case UNIFORM_IMAGE_LEVELS:
    case UNIFORM_IMAGE_SAMPLES:
        return descriptor_value(kernel, uniform, bindings, value, error);
    case UNIFORM_VIEWPORT_SCALE:
        *value = float_to_bits(bindings->draw.scale[uniform->index]);
        return true;
    case UNIFORM_DEPTH_SCALE:
        *value = float_to_bits(bindings->draw.depth_scale);
        return true;
    case UNIFORM_DEPTH_OFFSET:
        *value = float_to_bits(bindings->draw.depth_offset);
        return true;
    case UNIFORM_FRAME_LAYERS:
        *value = bindings->draw.layers;
        return true;
    case UNIFORM_BASE_VERTEX:
        *value = bindings->draw.base_vertex;
        return true;
    case UNIFORM_PUSH_WORD:
        *value = push_word(bindings, uniform->index);
        return true;
    case UNIFORM_GROUP_COUNT:
        *value = bindings->workgroups[uniform->index];
        return true;
    case UNIFORM_PUSH_ADDRESS:
        return take_address("push_address", placement->push, value, error);
    case UNIFORM_SHARED_ADDRESS:
        return take_address("shared_address", placement->shared, value, error);
    case UNIFORM_SCRATCH_ADDRESS:
        return take_address("scratch_address", placement->scratch, value, error);
    case UNIFORM_TABLE_ADDRESS:
        return take_address("table_address", placement->table, value, error);
    default:
        return error_set(error, ERROR_INTERNAL, "the kernel has a uniform of the unknown kind %u",
                         (uint32_t)uniform->kind);
    }
}

bool runtime_write_uniforms(const struct kernel *kernel, const struct runtime_bindings *bindings,
                            const struct runtime_placement *placement, void *stream, struct error *error)
{
    uint32_t *words = stream;
    for (uint32_t i = 0; i < kernel->uniform_count; i++) {
        uint32_t value = 0;
        if (!uniform_value(kernel, &kernel->uniforms[i], bindings, placement, &value, error))
            return false;
        words[i] = value + kernel->uniforms[i].addend;
    }
    return true;
}

static bool take_working_memory(struct runtime_pool *pool, const char *name, enum runtime_use use, uint64_t bytes,
                                uint32_t *address, struct error *error)
{
    struct runtime_memory memory = { 0 };
    const bool taken = runtime_pool_take(pool, name, use, bytes, &memory, error);
    *address = memory.address;
    return taken;
}

static bool copy_push_constants(struct runtime_pool *pool, const struct runtime_bindings *bindings, uint32_t *address,
                                struct error *error)
{
    uint32_t words[KERNEL_MAX_PUSH_BYTES / 4];
    for (uint32_t i = 0; i < COUNT_OF(words); i++)
        words[i] = push_word(bindings, i);
    return runtime_pool_copy(pool, "push", words, sizeof words, address, error);
}

/* The names are the labels of a job file's regions. */
static bool place_region_of(const struct kernel_uniform *uniform, struct runtime_pool *pool,
                            const struct kernel *kernel, const struct runtime_bindings *bindings,
                            struct runtime_placement *placement, struct error *error)
{
    const uint32_t qpus = max_u32(pool->device->identity->qpus, pool->device->scratch_qpus);
    switch (uniform->kind) {
    case UNIFORM_PUSH_ADDRESS:
        return placement->push || copy_push_constants(pool, bindings, &placement->push, error);
    case UNIFORM_SHARED_ADDRESS:
        return placement->shared ||
               take_working_memory(pool, "shared", RUNTIME_USE_SHARED,
                                   runtime_shared_bytes(kernel, bindings->workgroups), &placement->shared, error);
    case UNIFORM_SCRATCH_ADDRESS:
        return placement->scratch ||
               take_working_memory(pool, "spill", RUNTIME_USE_SCRATCH, runtime_scratch_bytes(kernel, qpus),
                                   &placement->scratch, error);
    case UNIFORM_TABLE_ADDRESS:
        return placement->table ||
               runtime_pool_copy(pool, "other", kernel->table, 4 * kernel->table_count, &placement->table, error);
    default:
        return true;
    }
}

bool runtime_load_program(struct runtime_pool *pool, const struct kernel *kernel,
                          const struct runtime_bindings *bindings, struct runtime_placement *placement,
                          struct error *error)
{
    struct runtime_memory stream = { 0 };
    if ((!placement->code &&
         !runtime_pool_copy_code(pool, kernel->code, kernel->code_count, &placement->code, error)) ||
        !runtime_pool_take(pool, "uniforms", RUNTIME_USE_READ_ONLY, UINT64_C(4) * kernel->uniform_count, &stream,
                           error))
        return false;
    placement->uniforms = stream.address;
    for (uint32_t i = 0; i < kernel->uniform_count; i++)
        if (!place_region_of(&kernel->uniforms[i], pool, kernel, bindings, placement, error))
            return false;
    return runtime_write_uniforms(kernel, bindings, placement, stream.data, error);
}
