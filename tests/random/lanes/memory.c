/* Accesses, and the uniforms that a driver would supply. */
#include "compiler/lower/lower.h"
#include "tests/random/lanes/batch.h"

static struct region bound_region(const struct dispatch *dispatch, uint32_t descriptor)
{
    const struct kernel_descriptor *bound = &dispatch->program->module->descriptors.items[descriptor];
    const struct region *buffer = &dispatch->buffers[bindings[bound->binding].buffer];
    const uint32_t offset = bindings[bound->binding].offset + 16 * bound->element;
    return (struct region){ buffer->bytes + offset, buffer->at_start + offset, buffer->size - offset };
}

static struct region region_of(const struct dispatch *dispatch, const struct ir_object *object)
{
    const struct kernel *kernel = dispatch->job->kernel;
    switch (object->space) {
    case IR_SPACE_LOCAL:
        return dispatch->scratch;
    case IR_SPACE_SHARED:
        return dispatch->shared;
    case IR_SPACE_ADDRESSED:
        return dispatch->buffers[BUFFER_SLOTS];
    case IR_SPACE_PUSH:
        return dispatch->buffers[BUFFER_PUSH];
    case IR_SPACE_TABLE:
        return (struct region){ .bytes = (uint8_t *)kernel->table, .size = 4 * kernel->table_count };
    default:
        return bound_region(dispatch, object->buffer);
    }
}

uint32_t batch_uniform(const struct batch *batch, const struct ir_instruction *uniform)
{
    const struct lanes_job *job = batch->dispatch->job;
    switch (uniform->detail) {
    case UNIFORM_BUFFER_BYTES:
        return bound_region(batch->dispatch, uniform->immediate).size;
    case UNIFORM_PUSH_WORD:
        return job->results->buffers[BUFFER_PUSH].before[uniform->immediate];
    case UNIFORM_GROUP_COUNT:
        return uniform->immediate == 0 ? job->groups : 1;
    case UNIFORM_SCRATCH_WORDS:
        return job->kernel->statistics.array_bytes / 4;
    default:
        return 0;
    }
}

static uint32_t after_atomic(enum ir_atomic atomic, uint32_t old, uint32_t operand, uint32_t comparand)
{
    const bool is_less = (int32_t)operand < (int32_t)old;
    const uint32_t outcomes[] = {
        [IR_ATOMIC_ADD] = old + operand,
        [IR_ATOMIC_SUBTRACT] = old - operand,
        [IR_ATOMIC_EXCHANGE] = operand,
        [IR_ATOMIC_COMPARE_EXCHANGE] = old == comparand ? operand : old,
        [IR_ATOMIC_MIN_UNSIGNED] = min_u32(old, operand),
        [IR_ATOMIC_MAX_UNSIGNED] = max_u32(old, operand),
        [IR_ATOMIC_MIN_SIGNED] = is_less ? operand : old,
        [IR_ATOMIC_MAX_SIGNED] = is_less ? old : operand,
        [IR_ATOMIC_AND] = old & operand,
        [IR_ATOMIC_OR] = old | operand,
        [IR_ATOMIC_XOR] = old ^ operand,
    };
    return outcomes[atomic];
}

bool batch_access(struct batch *batch, ir_value at, struct vector *result)
{
    struct dispatch *dispatch = batch->dispatch;
    const struct ir_instruction *access = ir_at(dispatch->program, at);
    const struct ir_object *object = &dispatch->program->module->objects.items[access->object];
    const struct region region = region_of(dispatch, object);
    const uint32_t start = object->space == IR_SPACE_ADDRESSED ? SLOTS_ADDRESS : 0;
    const uint32_t size = access->op == IR_ATOMIC ? 4 : access->detail;
    const bool from_stream = access->flags & LOWERED_FROM_STREAM;
    if (from_stream && !batch_require_uniform(batch, at, 0))
        return false;
    for (uint32_t lane = 0; lane < batch->live; lane++) {
        if (access->operands[IR_PREDICATE] && !operand_lanes(batch, at, IR_PREDICATE)[lane]) {
            result->lanes[lane] = random_next(&dispatch->garbage) >> (32 - 8 * size);
            continue;
        }
        const uint32_t offset = operand_lanes(batch, at, 0)[lane] + access->immediate - start;
        if ((uint64_t)offset + size > region.size || offset % size)
            return batch_fail(batch, at, "an access is astray, with %u bytes at %u of %u in lane %u", size, offset,
                              region.size, lane);
        if (from_stream && region.at_start && memcmp(region.at_start + offset, region.bytes + offset, size) != 0)
            return batch_fail(batch, at, "the uniform stream reads a word that the kernel has changed, at %u", offset);
        uint32_t old = 0, word = operand_lanes(batch, at, 1)[lane];
        memcpy(&old, region.bytes + offset, size);
        if (access->op == IR_ATOMIC)
            word = after_atomic(access->detail, old, word, operand_lanes(batch, at, 2)[lane]);
        if (access->op != IR_LOAD)
            memcpy(region.bytes + offset, &word, size);
        result->lanes[lane] = old;
    }
    return true;
}
