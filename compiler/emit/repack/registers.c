/* Gives out registers while the tasks find their slots.
 *
 * Each value has a standing claim on its home, the register that it had in the old code. Another value may take that
 * register only if, in the old order, it is dead before the claimant is made. So the oldest task that is left always
 * finds its home free, and the schedule cannot run out of registers however far other tasks move up. */
#include "compiler/emit/repack/stretch.h"

static bool is_made(const struct repack_value *value)
{
    return value->number != QPU_NO_REGISTER;
}

static void occupy(struct repack_stretch *stretch, uint32_t number, uint32_t value)
{
    stretch->values.items[value].number = (uint8_t)number;
    stretch->registers[number].occupant = value;
    stretch->registers[number].uniform = NO_UNIFORM;
    if (number < QPU_RF_REGISTERS)
        stretch->free_file &= ~(UINT64_C(1) << number);
}

static void vacate(struct repack_stretch *stretch, uint32_t number, uint32_t free_since)
{
    stretch->registers[number].occupant = REPACK_NONE;
    stretch->registers[number].free_since = free_since;
    if (number < stretch->options->file_registers && number != stretch->target->uniform_register)
        stretch->free_file |= UINT64_C(1) << number;
}

void repack_start_registers(struct repack_stretch *stretch)
{
    stretch->free_file = 0;
    for (uint32_t number = 0; number < QPU_REGISTER_COUNT; number++) {
        stretch->registers[number] = (struct repack_register){ .wanted_by = REPACK_NONE, .uniform = NO_UNIFORM };
        vacate(stretch, number, 0);
    }
    for (uint32_t index = stretch->values.count; index-- > 0;) {
        struct repack_value *value = &stretch->values.items[index];
        if (is_made(value)) {
            occupy(stretch, value->home, index);
        } else if (value->uniform == NO_UNIFORM) {
            value->next_at_home = stretch->registers[value->home].wanted_by;
            stretch->registers[value->home].wanted_by = index;
        }
    }
}

/* Whether the value would be in the way of a claim, or of a switch, if it lived in this register. */
static bool may_live_in(const struct repack_stretch *stretch, uint32_t index, uint32_t number)
{
    const struct repack_value *values = stretch->values.items, *value = &values[index];
    if (number >= QPU_REGISTER_R0 &&
        (value->needs_file || (stretch->switch_position != REPACK_NONE && value->last >= stretch->switch_position)))
        return false;
    const uint32_t claimant = stretch->registers[number].wanted_by;
    return claimant == REPACK_NONE || claimant == index || values[claimant].first >= value->last;
}

static bool dies_with(const struct repack_stretch *stretch, const struct repack_task *task, uint32_t index)
{
    const struct repack_value *value = &stretch->values.items[index];
    const uint32_t uses = (uint32_t)(task->values[0] == index) + (task->values[1] == index);
    return uses && value->uses_left == uses && value->last != REPACK_NONE;
}

static bool can_take(const struct repack_stretch *stretch, const struct repack_task *task, uint32_t number)
{
    const struct repack_register *state = &stretch->registers[number];
    const bool is_free = state->occupant == REPACK_NONE ? state->free_since <= repack_now(stretch)
                                                        : dies_with(stretch, task, state->occupant);
    return is_free && may_live_in(stretch, task->result, number);
}

/* Spares, if it can, the registers that hold a uniform which is still to be read. */
static uint32_t choose_in_file(const struct repack_stretch *stretch, const struct repack_task *task)
{
    uint32_t fallback = QPU_NO_REGISTER;
    for (uint64_t free = stretch->free_file; free; free &= free - 1) {
        const uint32_t number = lowest_bit(free), uniform = stretch->registers[number].uniform;
        if (!can_take(stretch, task, number))
            continue;
        if (uniform == NO_UNIFORM || stretch->uniform_uses[uniform] == 0)
            return number;
        fallback = number;
    }
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t number =
            task->values[i] == REPACK_NONE ? QPU_NO_REGISTER : stretch->values.items[task->values[i]].number;
        if (number < QPU_RF_REGISTERS && number != stretch->target->uniform_register && can_take(stretch, task, number))
            return number;
    }
    return fallback;
}

uint32_t repack_choose_register(const struct repack_stretch *stretch, const struct repack_task *task)
{
    const struct repack_value *value = &stretch->values.items[task->result];
    if (task->amends)
        return value->number;
    const bool may_go_home = can_take(stretch, task, value->home);
    if (value->last == REPACK_NONE)
        return may_go_home ? value->home : QPU_NO_REGISTER;
    if (may_go_home && value->home < QPU_RF_REGISTERS && value->home != stretch->target->uniform_register &&
        stretch->registers[value->home].uniform == NO_UNIFORM)
        return value->home;
    /* The accumulators are kept for when a pair needs one. */
    const uint32_t in_file = choose_in_file(stretch, task);
    if (in_file != QPU_NO_REGISTER || may_go_home)
        return in_file != QPU_NO_REGISTER ? in_file : value->home;
    for (uint32_t number = QPU_REGISTER_R0; number < QPU_REGISTER_R0 + (uint32_t)stretch->target->accumulators;
         number++)
        if (can_take(stretch, task, number))
            return number;
    return QPU_NO_REGISTER;
}

/* Takes the one that has been free for the shortest time, which leaves the others for older values. */
uint32_t repack_find_accumulator(const struct repack_stretch *stretch, uint32_t index, uint32_t except,
                                 uint32_t also_except)
{
    const struct repack_value *value = &stretch->values.items[index];
    if (value->last == REPACK_NONE || value->is_inherited || value->made < stretch->section)
        return QPU_NO_REGISTER;
    uint32_t best = QPU_NO_REGISTER;
    for (uint32_t number = QPU_REGISTER_R0; number < QPU_REGISTER_R0 + (uint32_t)stretch->target->accumulators;
         number++) {
        const struct repack_register *state = &stretch->registers[number];
        if (number != except && number != also_except && number != stretch->spoken_for &&
            state->occupant == REPACK_NONE && state->free_since <= value->made &&
            (best == QPU_NO_REGISTER || state->free_since > stretch->registers[best].free_since) &&
            may_live_in(stretch, index, number))
            best = number;
    }
    return best;
}

void repack_move_to_accumulator(struct repack_stretch *stretch, uint32_t index, uint32_t number)
{
    const struct repack_value *value = &stretch->values.items[index];
    if (value->uses_left == 0) { /* its last read is in the open slot */
        stretch->values.items[index].number = (uint8_t)number;
        stretch->registers[number].uniform = NO_UNIFORM;
        vacate(stretch, number, repack_now(stretch));
        return;
    }
    vacate(stretch, value->number, value->made);
    occupy(stretch, number, index);
}

static void release(struct repack_stretch *stretch, uint32_t index, uint32_t free_since)
{
    const struct repack_value *value = &stretch->values.items[index];
    if (value->uses_left == 0 && value->last != REPACK_NONE)
        vacate(stretch, value->number, free_since);
}

/* A variable that starts as a constant can give it to others, as when many sums are cleared. */
static void offer_constant(struct repack_stretch *stretch, const struct repack_task *task, uint32_t number)
{
    const uint32_t uniform = repack_copied_uniform(task);
    if (uniform == NO_UNIFORM || repack_holder(stretch, uniform) != QPU_NO_REGISTER)
        return;
    stretch->registers[number].uniform = uniform;
    stretch->registers[number].loaded_at = repack_now(stretch);
    stretch->uniform_holders[uniform] = (uint8_t)number;
}

void repack_use_registers(struct repack_stretch *stretch, const struct repack_task *task, uint32_t result_register)
{
    struct repack_value *values = stretch->values.items;
    const uint32_t now = repack_now(stretch);
    for (uint32_t i = 0; i < 2; i++) {
        if (task->values[i] != REPACK_NONE) {
            values[task->values[i]].uses_left--;
            release(stretch, task->values[i], now);
        }
    }
    if (task->result == REPACK_NONE)
        return;
    struct repack_value *value = &values[task->result];
    const bool is_late = task->peripheral == PERIPHERAL_SFU;
    value->ready = now + 1 + is_late;
    if (task->amends) {
        value->uses_left--;
        stretch->registers[value->number].uniform = NO_UNIFORM;
    } else {
        value->made = now;
        occupy(stretch, result_register, task->result);
        if (value->last == REPACK_NONE)
            offer_constant(stretch, task, result_register);
        uint32_t *claimant = &stretch->registers[value->home].wanted_by;
        while (*claimant != REPACK_NONE && is_made(&values[*claimant]))
            *claimant = values[*claimant].next_at_home;
    }
    release(stretch, task->result, value->ready);
}
