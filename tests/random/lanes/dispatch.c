/* Divides a dispatch into batches, and compares what they leave with what is wanted. */
#include "tests/random/lanes/batch.h"

#include "tests/optimise/jumps.h"

static struct region unwritten_region(struct dispatch *dispatch, uint32_t size, struct arena *arena)
{
    uint32_t *words = ARENA_UNINITIALISED(arena, uint32_t, size / 4 + 1);
    for (uint32_t i = 0; i < size / 4; i++)
        words[i] = random_next(&dispatch->garbage);
    return (struct region){ .bytes = (uint8_t *)words, .size = size };
}

/* The batches of `count` invocations take turns, from barrier to barrier. */
static bool run_together(struct dispatch *dispatch, uint32_t first, uint32_t count, struct arena *arena)
{
    const uint32_t batch_count = divide_up(count, LANES), length = dispatch->program->instructions.count;
    struct batch *batches = ARENA_ARRAY(arena, struct batch, batch_count);
    dispatch->scratch = unwritten_region(dispatch, batch_count * dispatch->job->kernel->statistics.array_bytes, arena);
    for (uint32_t i = 0; i < batch_count; i++) {
        batches[i] = (struct batch){ .dispatch = dispatch,
                                     .thread = i,
                                     .first_invocation = first + i * LANES,
                                     .live = min_u32(count - i * LANES, LANES),
                                     .values = ARENA_UNINITIALISED(arena, struct vector, length) };
        if (!batch_start(&batches[i]))
            return false;
    }
    for (bool unfinished = true; unfinished;) {
        unfinished = false;
        for (uint32_t i = 0; i < batch_count; i++) {
            if (!batch_run_to_barrier(&batches[i]))
                return false;
            unfinished |= batches[i].next < length;
        }
    }
    return true;
}

static bool compare_buffers(const struct dispatch *dispatch)
{
    for (enum buffer which = 0; which < BUFFER_COUNT; which++) {
        const struct contents *wanted = &dispatch->job->results->buffers[which];
        const uint32_t *found = (const void *)dispatch->buffers[which].bytes;
        for (uint32_t i = 0; i < wanted->count; i++)
            if (found[i] != wanted->after[i])
                return error_set(dispatch->error, ERROR_INTERNAL,
                                 "the result is wrong before any code is selected: word %u of %s is %u, wanted %u", i,
                                 buffer_names[which], found[i], wanted->after[i]);
    }
    return true;
}

bool lanes_check(const struct lanes_job *job, struct arena *arena, struct error *error)
{
    const struct ir_program *program = job->lowered;
    struct dispatch dispatch = { .job = job,
                                 .program = program,
                                 .error = error,
                                 .garbage = { job->seed },
                                 .jumps = find_jumps(program, arena),
                                 .pending = ARENA_UNINITIALISED(arena, struct vector, program->instructions.count) };
    for (enum buffer which = 0; which < BUFFER_COUNT; which++) {
        const struct contents *buffer = &job->results->buffers[which];
        if (buffer->count)
            dispatch.buffers[which] = (struct region){ arena_copy(arena, buffer->before, buffer->count, 4),
                                                       (const uint8_t *)buffer->before, 4 * buffer->count };
    }
    dispatch.shared = unwritten_region(&dispatch, job->groups * job->kernel->shared_bytes, arena);

    const uint32_t size = ir_invocations(program->module), total = size * job->groups;
    const uint32_t together = job->kernel->packs_workgroups ? total : size;
    for (uint32_t first = 0; first < total; first += together) {
        struct arena *scratch = arena_child(arena);
        const bool ran = run_together(&dispatch, first, together, scratch);
        arena_destroy(scratch);
        if (!ran)
            return false;
    }
    return job->has_images || compare_buffers(&dispatch);
}
