/* Gets a uniform to the task that reads it.
 *
 * It may be a small immediate, or still lie in a register that nothing has taken since. Otherwise an earlier slot with
 * a free signal loads it, into a register that has been idle from then on: the uniform register by ldunif, or any other
 * by ldunifrf. Such a register has no occupant, so the word is in nobody's way. */
#include "compiler/emit/repack/stretch.h"
#include "compiler/tuning.h"
#include "qpu/encoding.h"

static bool can_load(const struct repack_stretch *stretch, const struct repack_slot *slot, enum qpu_signal signal)
{
    if (slot->reads_stream || slot->has_immediate)
        return false;
    if (signal == QPU_SIGNAL_LDUNIFRF && slot->has_condition)
        return false;
    return !slot->signals || qpu_signals_encode(stretch->target->version, slot->signals | signal, false);
}

/* The earliest slot that can load the register, or REPACK_NONE. Early, because none may be in a branch's delay slots.
 * A switch destroys the accumulators, and may destroy what ldunif wrote (R27, R28). */
static uint32_t find_load_slot(const struct repack_stretch *stretch, uint32_t number)
{
    const bool is_implicit = number == stretch->target->uniform_register;
    const uint32_t now = repack_now(stretch);
    if (stretch->registers[number].occupant != REPACK_NONE)
        return REPACK_NONE;
    uint32_t slot = max_u32(stretch->registers[number].free_since, now - min_u32(now, REPACK_LOAD_REACH));
    if (is_implicit || number >= QPU_REGISTER_R0)
        slot = max_u32(slot, stretch->section);
    for (; slot < now; slot++)
        if (can_load(stretch, &stretch->slots.items[slot], is_implicit ? QPU_SIGNAL_LDUNIF : QPU_SIGNAL_LDUNIFRF))
            return slot;
    return REPACK_NONE;
}

static bool holds_wanted_word(const struct repack_stretch *stretch, uint32_t number)
{
    const uint32_t uniform = stretch->registers[number].uniform;
    return uniform != NO_UNIFORM && stretch->uniform_uses[uniform] != 0;
}

/* Of the free registers from `first` on that `mask` has, the one that has been idle longest. */
static uint32_t idlest(const struct repack_stretch *stretch, uint64_t mask, uint32_t first)
{
    uint32_t best = QPU_NO_REGISTER;
    uint64_t least = UINT64_MAX;
    for (; mask; mask &= mask - 1) {
        const uint32_t number = first + lowest_bit(mask);
        const uint64_t rank =
            (uint64_t)holds_wanted_word(stretch, number) << 32 | stretch->registers[number].free_since;
        if (stretch->registers[number].occupant == REPACK_NONE && rank <= least) {
            best = number;
            least = rank;
        }
    }
    return best;
}

static uint32_t add_load(const struct repack_stretch *stretch, uint32_t number, struct repack_supply *supplies,
                         uint32_t count)
{
    const uint32_t slot = number == QPU_NO_REGISTER ? REPACK_NONE : find_load_slot(stretch, number);
    if (slot == REPACK_NONE)
        return count;
    supplies[count] = (struct repack_supply){ repack_input(number, QPU_UNPACK_NONE), slot };
    return count + 1;
}

uint32_t repack_list_supplies(const struct repack_stretch *stretch, const struct repack_task *task, uint32_t uniform,
                              struct repack_supply supplies[REPACK_MAX_SUPPLIES])
{
    const struct target *target = stretch->target;
    const int small = vir_small_immediate(stretch->program, (struct vir_operand){ VIR_UNIFORM, 0, uniform });
    const struct repack_supply immediate = { qpu_immediate_input((uint32_t)small), REPACK_NONE };
    /* An immediate would keep a thrsw out of its slot. */
    const bool is_near_switch = stretch->switch_position - task->position <= REPACK_SWITCH_SHADOW;
    uint32_t count = 0;
    const uint32_t holder = repack_holder(stretch, uniform);
    const bool is_held = holder != QPU_NO_REGISTER && stretch->registers[holder].loaded_at < repack_now(stretch);
    if (is_held)
        supplies[count++] = (struct repack_supply){ repack_input(holder, QPU_UNPACK_NONE), REPACK_NONE };
    if (small >= 0 && !is_near_switch)
        supplies[count++] = immediate;

    const uint32_t first_load = count;
    count = add_load(stretch, target->uniform_register, supplies, count);
    const bool is_last_chance = stretch->branch && stretch->tasks_left <= REPACK_BRANCH_SHADOW;
    const bool is_worth_keeping = !target->accumulators && stretch->uniform_uses[uniform] > 1 && !is_held;
    if (count == first_load || is_last_chance || is_worth_keeping) {
        count = add_load(stretch, idlest(stretch, (UINT64_C(1) << target->accumulators) - 1, QPU_REGISTER_R0), supplies,
                         count);
        count = add_load(stretch, idlest(stretch, stretch->free_file, 0), supplies, count);
    }
    const struct repack_supply best = supplies[count > first_load ? first_load : 0];
    if (count > first_load + 1 &&
        (is_worth_keeping || (is_last_chance && supplies[count - 1].load_slot < best.load_slot))) {
        supplies[first_load] = supplies[count - 1];
        supplies[count - 1] = best;
    }
    if (small >= 0 && is_near_switch)
        supplies[count++] = immediate;
    return count;
}

void repack_load_uniform(struct repack_stretch *stretch, uint32_t uniform, struct repack_supply supply)
{
    if (supply.load_slot == REPACK_NONE)
        return;
    const uint32_t number = qpu_read_register(supply.input);
    struct repack_slot *slot = &stretch->slots.items[supply.load_slot];
    slot->signals |= number == stretch->target->uniform_register ? QPU_SIGNAL_LDUNIF : QPU_SIGNAL_LDUNIFRF;
    slot->loaded_register = (uint8_t)number;
    slot->taken = uniform;
    slot->reads_stream = slot->is_load_unread = true;
    struct repack_register *state = &stretch->registers[number];
    state->uniform = uniform;
    state->loaded_at = supply.load_slot;
    state->free_since = repack_now(stretch);
    stretch->uniform_holders[uniform] = (uint8_t)number;
}

void repack_read_uniform(struct repack_stretch *stretch, uint32_t uniform, struct qpu_input input)
{
    stretch->uniform_uses[uniform]--;
    if (input.kind == QPU_INPUT_IMMEDIATE) {
        stretch->slots.items[repack_now(stretch)].has_immediate = true;
        return;
    }
    struct repack_register *state = &stretch->registers[qpu_read_register(input)];
    state->free_since = repack_now(stretch);
    if (state->occupant == REPACK_NONE)
        stretch->slots.items[state->loaded_at].is_load_unread = false;
}
