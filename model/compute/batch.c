/* From the dispatch words to the state of a new thread (docs/hardware/v3d.md, section 6). */
#include "model/core/machine.h"

enum {
    INDEX_REGISTER = 2,
    CFG3_KNOWN_BITS = 0x03ffffff,
};

/* A field in which 0 stands for the value that does not fit. */
static uint32_t wrapping_field(uint32_t word, uint32_t shift, uint32_t width)
{
    return (((word >> shift) - 1) & ((1u << width) - 1)) + 1;
}

/* Hand-written programs that break these are known to run. */
static bool check_batches(const struct run *run)
{
    const uint32_t full = divide_up(run->packing * run->invocations, QPU_LANES);
    const uint64_t needed = full * (run->workgroups / run->packing) +
                            divide_up((uint32_t)(run->workgroups % run->packing) * run->invocations, QPU_LANES);
    if (run->supergroup_batches != full &&
        !model_object(run->model, RULE_FORGIVEN, "dispatch: CFG3 gives a supergroup %u batches, and it fills %u",
                      run->supergroup_batches, full))
        return false;
    return run->batches == needed ||
           model_object(run->model, RULE_FORGIVEN, "dispatch: CFG4 asks for %llu batches, and the workgroups fill %llu",
                        (unsigned long long)run->batches, (unsigned long long)needed);
}

static bool check_flags(const struct run *run, const uint32_t *words)
{
    struct model *model = run->model;
    if (words[3] & ~(uint32_t)CFG3_KNOWN_BITS || words[MODEL_LAST_CFG] != 0)
        return model_object(model, RULE_OPEN, "dispatch: CFG3 or CFG7 has a bit whose effect is unknown");
    if ((words[5] & CFG5_PROPAGATE_NANS) == model->chip->propagate_nans)
        return true;
    return model->chip->propagate_nans
               ? model_object(model, RULE_FORGIVEN, "dispatch: CFG5 does not ask for NaNs to be propagated")
               : model_object(model, RULE_FIRM, "dispatch: bit 2 of CFG5 is reserved on V3D %u",
                              (uint32_t)run->version);
}

bool batch_read_dispatch(struct run *run)
{
    const struct model *model = run->model;
    const uint32_t *words = model->gpu.current;
    const uint32_t revision = (model->stepping->hub_identity[2] >> 8) & 0xff;
    run->workgroups = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        run->counts[axis] = wrapping_field(words[axis], 16, 16);
        run->first_ids[axis] = words[axis] & 0xffff;
        run->workgroups *= run->counts[axis];
    }
    run->invocations = wrapping_field(words[3], 0, 8);
    run->packing = wrapping_field(words[3], 8, 4);
    run->supergroup_batches = ((words[3] >> 12) & 0xff) + 1;
    run->batches = (uint64_t)words[4] + (revision < model->chip->whole_batches_since);
    run->slot_bits = 16 - (highest_bit(max_u32(run->invocations, 64) - 1) + 1);
    run->threads = words[5] & CFG5_FOUR_THREADS ? 4 : 2;
    run->single_segment = words[5] & CFG5_SINGLE_SEGMENT;
    run->code_address = words[5] & ~CFG5_FLAGS;
    run->uniform_address = words[6];
    return check_batches(run) && check_flags(run, words);
}

/* The low bits of the workgroup's number; or, by the other guess, the same slots from the last down. */
static uint32_t shared_slot(const struct run *run, uint64_t workgroup)
{
    const uint32_t slots = 1u << run->slot_bits, slot = (uint32_t)workgroup & (slots - 1);
    return run->other_guesses ? ((run->workgroups < slots ? (uint32_t)run->workgroups : slots) - 1 - slot) % slots
                              : slot;
}

static void write_payload(const struct run *run, struct thread *thread)
{
    const struct supergroup *supergroup = thread->supergroup;
    struct value *ids = &thread->registers[run->model->stepping->group_id_register];
    struct value *indices = &thread->registers[INDEX_REGISTER];
    uint32_t member = QPU_LANES * supergroup->started / run->invocations;
    uint32_t index = QPU_LANES * supergroup->started % run->invocations;
    uint32_t x = 0, y = 0, z = 0;
    EACH_LANE(lane) {
        const uint64_t workgroup = supergroup->first_workgroup + member;
        if (lane == 0 || index == 0) {
            x = ((uint32_t)(workgroup % run->counts[0]) + run->first_ids[0]) & 0xffff;
            y = ((uint32_t)(workgroup / run->counts[0] % run->counts[1]) + run->first_ids[1]) & 0xffff;
            z = ((uint32_t)(workgroup / run->counts[0] / run->counts[1]) + run->first_ids[2]) & 0xffff;
        }
        const bool live = member < supergroup->workgroups;
        const uint32_t junk = live || run->other_guesses ? 0 : UINT32_MAX;
        thread->live |= live ? lane_bits[lane] : 0;
        thread->workgroups[lane] = (uint32_t)workgroup;
        ids->bits[lane] = x | y << 16 | junk;
        indices->bits[lane] = z | shared_slot(run, workgroup) << 16 | index << (16 + run->slot_bits) | junk;
        if (++index == run->invocations) {
            index = 0;
            member++;
        }
    }
    ids->state = indices->state = VALUE_DEFINED;
    value_spoil(ids, ALL_LANES & ~thread->live, UINT32_MAX, origin_of(CAUSE_PADDING, 0, 0));
    value_spoil(indices, ALL_LANES & ~thread->live, UINT32_MAX, origin_of(CAUSE_PADDING, 0, 0));

    uint32_t *current = run->model->gpu.current_ids;
    current[0] = ids->bits[0] << 16 | indices->bits[0] >> (16 + run->slot_bits);
    current[1] = ids->bits[0] >> 16 | indices->bits[0] << 16;
}

void batch_start(struct run *run, struct qpu *qpu, struct thread *thread)
{
    const uint32_t never_written = origin_of(CAUSE_FLAG_NEVER_WRITTEN, 0, 0);
    memset(thread, 0, offsetof(struct thread, registers));
    thread->state = THREAD_READY;
    thread->qpu = qpu;
    thread->supergroup = run->starting;
    thread->index = (uint32_t)(thread - run->model->threads);
    thread->batch = (uint32_t)run->batches_started;
    thread->last_section = run->single_segment;
    thread->a = thread->b = (struct flag){ .undefined = ALL_LANES, .origin = never_written };
    thread->uniforms.address = run->uniform_address;
    thread->tmu.config = run->other_guesses ? qpu->leftover_config : UINT32_MAX;
    value_blank(&thread->link, never_written);
    for (uint32_t number = 0; number < QPU_REGISTER_COUNT; number++)
        value_blank(&thread->registers[number], origin_of(CAUSE_NEVER_WRITTEN, number, 0));
    write_payload(run, thread);
}
