/* From the dispatch words to the payload of each batch (docs/hardware/v3d.md, section 6).
 *
 * Workgroups are laid end to end, `packing` at a time, and each such pack is cut into batches of 16 lanes. With 24
 * invocations and a packing of 2, batch 1 has the last 8 invocations of workgroup 0 and the first 8 of workgroup 1.
 * A pack is meant to be a supergroup, and the packs to fill the grid. But programs that run on boards show that neither
 * is needed: batches come for as long as CFG4 says, and past the grid the workgroups' z goes on counting. */
#include "model/compute/dispatch.h"

enum {
    INDEX_REGISTER = 2,
    CFG3_KNOWN_BITS = 0x03ffffff,
};

/* A field in which 0 stands for the value that does not fit. */
static uint32_t wrapping_field(uint32_t word, uint32_t shift, uint32_t width)
{
    return (((word >> shift) - 1) & ((1u << width) - 1)) + 1;
}

static uint64_t batches_in_grid(const struct model_dispatch *dispatch)
{
    const uint32_t rest = (uint32_t)(dispatch->workgroups % dispatch->packing);
    return dispatch->pack_batches * (dispatch->workgroups / dispatch->packing) +
           divide_up(rest * dispatch->invocations, QPU_LANES);
}

static bool check_batches(const struct model_run *run, const struct model_dispatch *dispatch)
{
    const uint32_t full = dispatch->pack_batches;
    const uint64_t needed = batches_in_grid(dispatch);
    if (dispatch->supergroup_batches != full &&
        !model_object(run->model, RULE_FORGIVEN, "dispatch: CFG3 gives a supergroup %u batches, and it fills %u",
                      dispatch->supergroup_batches, full))
        return false;
    return dispatch->batches == needed ||
           model_object(run->model, RULE_FORGIVEN, "dispatch: CFG4 asks for %llu batches, and the workgroups fill %llu",
                        (unsigned long long)dispatch->batches, (unsigned long long)needed);
}

static bool check_flags(const struct model_run *run, const uint32_t *words)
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

bool model_dispatch_read(const struct model_run *run, struct model_dispatch *dispatch)
{
    const struct model *model = run->model;
    const uint32_t *words = model->gpu.current;
    const uint32_t revision = (model->stepping->hub_identity[2] >> 8) & 0xff;
    dispatch->workgroups = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        dispatch->counts[axis] = wrapping_field(words[axis], 16, 16);
        dispatch->first_ids[axis] = words[axis] & 0xffff;
        dispatch->workgroups *= dispatch->counts[axis];
    }
    dispatch->invocations = wrapping_field(words[3], 0, 8);
    dispatch->packing = wrapping_field(words[3], 8, 4);
    dispatch->supergroup_batches = ((words[3] >> 12) & 0xff) + 1;
    dispatch->batches = (uint64_t)words[4] + (revision < model->chip->whole_batches_since);
    dispatch->pack_batches = divide_up(dispatch->packing * dispatch->invocations, QPU_LANES);
    dispatch->live_workgroups = dispatch->batches > batches_in_grid(dispatch) ? UINT64_MAX : dispatch->workgroups;
    dispatch->slot_bits = 16 - (highest_bit(max_u32(dispatch->invocations, 64) - 1) + 1);
    dispatch->code.threads = words[5] & CFG5_FOUR_THREADS ? 4 : 2;
    dispatch->code.single_segment = words[5] & CFG5_SINGLE_SEGMENT;
    dispatch->code.code_address = words[5] & ~CFG5_FLAGS;
    dispatch->uniform_address = words[6];
    return check_batches(run, dispatch) && check_flags(run, words);
}

/* The low bits of the workgroup's number; or, by the other guess, the same slots from the last down. */
static uint32_t shared_slot(const struct model_run *run, const struct model_dispatch *dispatch, uint64_t workgroup)
{
    const uint32_t slots = 1u << dispatch->slot_bits, slot = (uint32_t)workgroup & (slots - 1);
    return run->other_guesses
               ? ((dispatch->workgroups < slots ? (uint32_t)dispatch->workgroups : slots) - 1 - slot) % slots
               : slot;
}

/* Mesa lets a workgroup write into its neighbour's shared memory, so for foreign code all workgroups are one owner
 * until the slots are used again. */
static uint32_t shared_owner(const struct model_run *run, const struct model_dispatch *dispatch, uint64_t workgroup)
{
    return ((uint32_t)workgroup >> (run->model->strictness == MODEL_OWN_CODE ? 0 : dispatch->slot_bits)) + 1;
}

void model_dispatch_write_payload(const struct model_run *run, const struct model_dispatch *dispatch,
                                  struct model_thread *thread)
{
    const uint64_t first_workgroup = dispatch->batches_started / dispatch->pack_batches * dispatch->packing;
    const uint32_t first_invocation = QPU_LANES * (uint32_t)(dispatch->batches_started % dispatch->pack_batches);
    struct model_value *ids = &thread->registers[run->model->stepping->group_id_register];
    struct model_value *indices = &thread->registers[INDEX_REGISTER];
    uint32_t member = first_invocation / dispatch->invocations;
    uint32_t index = first_invocation % dispatch->invocations;
    uint32_t x = 0, y = 0, z = 0;
    EACH_LANE(lane) {
        const uint64_t workgroup = first_workgroup + member;
        if (lane == 0 || index == 0) {
            x = ((uint32_t)(workgroup % dispatch->counts[0]) + dispatch->first_ids[0]) & 0xffff;
            y = ((uint32_t)(workgroup / dispatch->counts[0] % dispatch->counts[1]) + dispatch->first_ids[1]) & 0xffff;
            z = ((uint32_t)(workgroup / dispatch->counts[0] / dispatch->counts[1]) + dispatch->first_ids[2]) & 0xffff;
        }
        const bool live = member < dispatch->packing && workgroup < dispatch->live_workgroups;
        const uint32_t junk = live || run->other_guesses ? 0 : UINT32_MAX;
        thread->live |= live ? model_lane_bits[lane] : 0;
        thread->owners[lane] = shared_owner(run, dispatch, workgroup);
        ids->bits[lane] = x | y << 16 | junk;
        indices->bits[lane] =
            z | shared_slot(run, dispatch, workgroup) << 16 | index << (16 + dispatch->slot_bits) | junk;
        if (++index == dispatch->invocations) {
            index = 0;
            member++;
        }
    }
    ids->state = indices->state = VALUE_DEFINED;
    model_value_spoil(ids, ALL_LANES & ~thread->live, UINT32_MAX, origin_of(CAUSE_PADDING, 0, 0));
    model_value_spoil(indices, ALL_LANES & ~thread->live, UINT32_MAX, origin_of(CAUSE_PADDING, 0, 0));

    uint32_t *current = run->model->gpu.current_ids;
    current[0] = ids->bits[0] << 16 | indices->bits[0] >> (16 + dispatch->slot_bits);
    current[1] = ids->bits[0] >> 16 | indices->bits[0] << 16;
}

struct model_invocation model_dispatch_invocation(const struct model_dispatch *dispatch, uint32_t batch, uint32_t lane)
{
    const uint32_t position = QPU_LANES * (batch % dispatch->pack_batches) + lane, *counts = dispatch->counts;
    const uint32_t number = batch / dispatch->pack_batches * dispatch->packing + position / dispatch->invocations;
    return (struct model_invocation){
        .workgroup = { number % counts[0] + dispatch->first_ids[0],
                       number / counts[0] % counts[1] + dispatch->first_ids[1],
                       number / counts[0] / counts[1] + dispatch->first_ids[2] },
        .local_index = position % dispatch->invocations,
        .workgroup_number = number,
    };
}
