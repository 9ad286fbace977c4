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

static bool descriptor_value(const struct kernel_uniform *uniform, const struct runtime_bindings *bindings,
                             uint32_t *value, struct error *error)
{
    struct runtime_descriptor descriptor = { 0 };
    if (!bindings->descriptor(bindings->context, uniform->index, &descriptor, error))
        return false;
    if (uniform->kind == UNIFORM_BUFFER_BYTES) {
        *value = descriptor.bytes;
        return true;
    }
    return take_address("its address", descriptor.address, value, error) ||
           error_prefix(error, "buffer %u", uniform->index);
}

static bool uniform_value(const struct kernel_uniform *uniform, const struct runtime_bindings *bindings,
                          const struct runtime_placement *placement, uint32_t *value, struct error *error)
{
    switch (uniform->kind) {
    case UNIFORM_CONSTANT:
        *value = 0;
        return true;
    case UNIFORM_BUFFER_ADDRESS:
    case UNIFORM_BUFFER_BYTES:
        return descriptor_value(uniform, bindings, value, error);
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
        if (!uniform_value(&kernel->uniforms[i], bindings, placement, &value, error))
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
