/* --check: listens to a kernel's probes (compiler/debug.h), and stops the job at the first race or wrong index.
 *
 * The probes stand where the source has its accesses, and the optimiser keeps them. So what it does with the accesses
 * themselves, such as dropping a load or keeping an array in registers, can neither hide a fault nor make one up. */
#include "harness/debug/debug.h"
#include "model/observe/observer.h"
#include "model/observe/races.h"

#include <stdio.h>

/* Where a probe's offsets count from. */
struct check_target {
    bool is_watched;  /* the kernel can write to it */
    uint32_t base;    /* an address, or a place in shared memory */
    uint32_t bytes;   /* that there are from there on */
    const char *name; /* of a buffer, in the script */
};

struct thread_state {
    uint32_t batch; /* 1 + that of the thread that this is about */
    struct model_race_lanes who;
    uint32_t values[QPU_LANES];
};

struct checker {
    struct model_observer observer;
    struct debug_program *program;
    const struct kernel *kernel;
    uint32_t probe_address;
    struct check_target *targets; /* by probe */
    struct model_races *races;
    struct error finding;
    struct thread_state threads[MODEL_MAX_QPUS * THREAD_SLOTS];
};

static bool is_access(const struct kernel_probe *probe)
{
    return probe->kind >= PROBE_READ && probe->kind <= PROBE_ATOMIC_WRITE;
}

static struct check_target buffer_target(const struct debug_program *program, uint32_t descriptor)
{
    const struct binding_set *source = &program->execution->bound;
    const struct test_binding *binding =
        binding_find(source->pipeline, &program->compiled->kernel.descriptors[descriptor]);
    if (!binding || !test_binds_buffer(binding))
        return (struct check_target){ .name = "that is not bound" };
    return (struct check_target){ .base = source->buffers[binding->buffer].address + binding->offset,
                                  .bytes = binding->bytes,
                                  .name = source->test->buffers.items[binding->buffer].name };
}

/* Gives the size of the smallest access. */
static uint32_t find_targets(struct checker *checker)
{
    const struct kernel *kernel = checker->kernel;
    const struct kernel_probe *probes = kernel->debug.probes.items;
    const uint32_t count = kernel->debug.probes.count;
    struct arena *arena = checker->program->arena;
    bool *is_written = ARENA_ARRAY(arena, bool, kernel->descriptor_count);
    uint32_t last_object = 0, shared_bytes = 0, grain = 4;
    for (uint32_t i = 0; i < count; i++) {
        last_object = max_u32(last_object, probes[i].object);
        if (probes[i].place == PLACE_BUFFER && (probes[i].kind == PROBE_WRITE || probes[i].kind == PROBE_ATOMIC_WRITE))
            is_written[probes[i].object] = true;
    }
    struct check_target *shared = ARENA_ARRAY(arena, struct check_target, last_object + 1);
    checker->targets = ARENA_ARRAY(arena, struct check_target, count);
    for (uint32_t i = 0; i < count; i++) {
        struct check_target *target = &checker->targets[i];
        if (probes[i].place == PLACE_BUFFER) {
            *target = buffer_target(checker->program, probes[i].object);
            for (uint32_t other = 0; other < kernel->descriptor_count && !target->is_watched; other++)
                target->is_watched = is_written[other] && buffer_target(checker->program, other).name == target->name;
        } else if (probes[i].place == PLACE_SHARED && is_access(&probes[i])) {
            shared[probes[i].object].bytes = max_u32(shared[probes[i].object].bytes, probes[i].length);
        }
        if (is_access(&probes[i]))
            grain = min_u32(grain, 1u << lowest_bit(probes[i].offset | probes[i].bytes | probes[i].alignment));
    }
    for (uint32_t object = 0; object <= last_object; shared_bytes += shared[object++].bytes) {
        shared[object].base = shared_bytes;
        shared[object].is_watched = shared_bytes + shared[object].bytes <= RACES_MAX_SHARED_BYTES;
    }
    for (uint32_t i = 0; i < count; i++)
        if (probes[i].place == PLACE_SHARED)
            checker->targets[i] = shared[probes[i].object];
    return grain;
}

static struct thread_state *state_of(struct checker *checker, const struct model_run *run,
                                     const struct model_thread *thread)
{
    struct thread_state *state = &checker->threads[thread->index];
    if (state->batch == thread->batch + 1)
        return state;
    state->batch = thread->batch + 1;
    EACH_LANE(lane) {
        const struct model_invocation invocation = model_invocation_of(run, thread, lane);
        state->who.workgroups[lane] = invocation.workgroup_number;
        state->who.indices[lane] = invocation.local_index;
    }
    return state;
}

/* One probe, as some lanes of a thread run it. */
struct signal {
    struct checker *checker;
    struct model_run *run;
    const struct model_thread *thread;
    const struct kernel_probe *probe;
    const struct check_target *target;
    uint32_t lanes;
    const uint32_t *words;
};

static const char *array_words(const struct signal *signal, char words[2 * MODEL_NAME_BYTES])
{
    const struct kernel_probe *probe = signal->probe;
    const char *name = probe->place == PLACE_BUFFER ? signal->target->name : probe->name;
    const char *kind = probe->place == PLACE_BUFFER   ? "buffer"
                       : probe->place == PLACE_SHARED ? "shared variable"
                                                      : "variable";
    snprintf(words, 2 * MODEL_NAME_BYTES, name && *name ? "%s %s" : "a %s", kind, name);
    return words;
}

static const char *lane_words(const struct signal *signal, uint32_t lane, char words[MODEL_NAME_BYTES])
{
    struct model_invocation invocation = model_invocation_of(signal->run, signal->thread, lane);
    invocation.local_index = signal->checker->threads[signal->thread->index].who.indices[lane];
    debug_name_invocation(signal->checker->kernel, &invocation, words);
    return words;
}

static void stop(const struct signal *signal)
{
    struct checker *checker = signal->checker;
    checker->program->finding = checker->finding.message;
    checker->program->finding_line = signal->probe->line;
    model_object(signal->run->model, RULE_FIRM, "%s", checker->finding.message);
}

static void report_index(const struct signal *signal, uint32_t lane)
{
    const struct kernel_probe *probe = signal->probe;
    const uint32_t bytes = signal->target->bytes,
                   length =
                       probe->length ? probe->length : divide_up(bytes - min_u32(bytes, probe->offset), probe->bytes);
    char who[MODEL_NAME_BYTES], array[2 * MODEL_NAME_BYTES];
    error_set(&signal->checker->finding, ERROR_RULE,
              "index out of range: %s uses index %d in %s, where the array has %u elements",
              lane_words(signal, lane, who), (int)signal->words[lane], array_words(signal, array), length);
    stop(signal);
}

static void report_race(const struct signal *signal, const struct model_race *race)
{
    static const char *const verbs[RACE_KIND_COUNT] = { "reads", "writes", "reads atomically", "changes atomically" };
    struct checker *checker = signal->checker;
    const uint32_t *counts = checker->program->workgroups;
    const struct model_invocation other = {
        .workgroup = { race->workgroup % counts[0], race->workgroup / counts[0] % counts[1],
                       race->workgroup / counts[0] / counts[1] },
        .local_index = race->index,
    };
    const bool same_workgroup = race->workgroup == checker->threads[signal->thread->index].who.workgroups[race->lane];
    char who[MODEL_NAME_BYTES], whom[MODEL_NAME_BYTES], array[2 * MODEL_NAME_BYTES], where[32] = "";
    debug_name_invocation(checker->kernel, &other, whom);
    if (checker->kernel->debug.probes.items[race->site].line)
        snprintf(where, sizeof where, " at line %u", checker->kernel->debug.probes.items[race->site].line);
    error_set(&checker->finding, ERROR_RULE, "race: %s %s byte %u of %s, which %s %s%s, %s",
              lane_words(signal, race->lane, who), verbs[signal->probe->kind - PROBE_READ],
              race->place - signal->target->base, array_words(signal, array), whom, verbs[race->kind], where,
              same_workgroup ? "with no barrier between them" : "in another workgroup");
    stop(signal);
}

/* The lanes whose access lies within its variable. An array may be longer than the buffer that is bound to it. */
static uint32_t lanes_within(const struct signal *signal)
{
    const uint32_t bytes = signal->target->bytes, offset = signal->probe->offset, size = signal->probe->bytes;
    model_quad within = { 0 };
    EACH_QUAD(quad)
        within |= CONST_QUADS(model_lane_bits)[quad] &
                  (model_quad)(CONST_QUADS(signal->words)[quad] + offset <= bytes - size);
    return size <= bytes ? signal->lanes & model_quad_or(within) : 0;
}

static void check_access(const struct signal *signal, const struct thread_state *state)
{
    struct checker *checker = signal->checker;
    const struct kernel_probe *probe = signal->probe;
    const uint32_t lanes = lanes_within(signal);
    if (lanes != signal->lanes && !checker->program->execution->options->compile.robust) {
        const uint32_t lane = lowest_bit(signal->lanes & ~lanes);
        char who[MODEL_NAME_BYTES], array[2 * MODEL_NAME_BYTES];
        error_set(&checker->finding, ERROR_RULE, "out of range: %s %s byte %u of %s, which has %u bytes",
                  lane_words(signal, lane, who), probe->kind == PROBE_READ ? "reads" : "writes",
                  signal->words[lane] + probe->offset, array_words(signal, array), signal->target->bytes);
        stop(signal);
        return;
    }
    const struct model_race_access access = { .kind = (enum model_race_kind)(probe->kind - PROBE_READ),
                                              .site = (uint16_t)(probe - checker->kernel->debug.probes.items),
                                              .is_shared = probe->place == PLACE_SHARED,
                                              .lanes = lanes,
                                              .offsets = signal->words,
                                              .base = signal->target->base + probe->offset,
                                              .bytes = probe->bytes,
                                              .values = state->values };
    struct model_race race;
    if (signal->target->is_watched && model_races_access(checker->races, &state->who, &access, &race))
        report_race(signal, &race);
}

static void memory_accessed(struct model_observer *self, struct model_run *run, struct model_thread *thread,
                            const struct model_access *access)
{
    struct checker *checker = (struct checker *)self;
    if (access->reads || !access->lanes || !model_run_goes_on(run))
        return;
    const uint32_t word = (access->addresses[lowest_bit(access->lanes)] - checker->probe_address) / 4;
    if (word >= PROBE_FIRST_WORD + checker->kernel->debug.probes.count)
        return;
    struct thread_state *state = state_of(checker, run, thread);
    const struct model_value *stored = &thread->data[0];
    if (word == PROBE_VALUE_WORD) {
        model_copy_lanes(state->values, stored->bits);
        return;
    }
    if (word == PROBE_WHO_WORD) {
        for (uint32_t lanes = access->lanes; lanes; lanes &= lanes - 1)
            state->who.indices[lowest_bit(lanes)] = stored->bits[lowest_bit(lanes)] % RACES_MAX_INVOCATIONS;
        return;
    }
    /* An undefined index is reported by the model itself, where it is used. */
    const struct signal signal = { .checker = checker,
                                   .run = run,
                                   .thread = thread,
                                   .probe = &checker->kernel->debug.probes.items[word - PROBE_FIRST_WORD],
                                   .target = &checker->targets[word - PROBE_FIRST_WORD],
                                   .lanes = access->lanes & ~model_value_undefined_lanes(stored, UINT32_MAX),
                                   .words = stored->bits };
    if (is_access(signal.probe))
        check_access(&signal, state);
    else if (signal.probe->kind != PROBE_INDEX)
        model_races_note(checker->races, &state->who, signal.lanes,
                         (enum model_race_event)(signal.probe->kind - PROBE_BARRIER));
    else if (signal.lanes)
        report_index(&signal, lowest_bit(signal.lanes));
}

static void thread_ended(struct model_observer *self, struct model_run *run, struct model_thread *thread)
{
    struct checker *checker = (struct checker *)self;
    if (checker->kernel->stage == STAGE_COMPUTE)
        model_races_note(checker->races, &state_of(checker, run, thread)->who, thread->live, RACE_END);
}

_Static_assert((int)KERNEL_MAX_INVOCATIONS <= RACES_MAX_INVOCATIONS, "every local index can be recorded");
_Static_assert(PROBE_ATOMIC_WRITE - PROBE_READ == (int)RACE_ATOMIC_WRITE &&
                   PROBE_FENCE - PROBE_BARRIER == (int)RACE_FENCE,
               "probes are in the order of what they tell of");

struct model_observer *debug_checker(struct debug_program *program)
{
    struct checker *checker = ARENA_NEW(program->arena, struct checker);
    const struct kernel *kernel = &program->compiled->kernel;
    checker->observer = (struct model_observer){ .memory_accessed = memory_accessed, .thread_ended = thread_ended };
    checker->program = program;
    checker->kernel = kernel;
    checker->probe_address = debug_buffer(program, DEBUG_BINDING_PROBES)->address;
    checker->races = model_races_create(program->arena, kernel->lanes, find_targets(checker));
    return &checker->observer;
}
