/* Moves what does not change in a loop to just before it, inner loops first. Each value that the loop then takes from
 * outside holds a register throughout, so the most valuable go first, for as long as registers are to spare. */
#include "compiler/ir/aliasing.h"
#include "compiler/optimise/motion.h"
#include "compiler/tuning.h"

struct candidate {
    bool is_invariant, is_wanted_inside, is_chosen;
    uint8_t gain;
};

struct hoister {
    const struct outline *source;
    const struct ir_module *module;
    const ir_value *live_ends;
    ir_value *anchors;
    uint32_t *pressure; /* by place */
    uint32_t least_limit;
    struct candidate *candidates;
    ir_value *written_in; /* by alias class: the last loop that was seen to write to it */
    ir_value *kept_in;    /* by value from outside: the last loop that was seen to need it whatever is hoisted */
    index_list invariants;
    struct arena *scratch;
};

static uint32_t *find_pressure(const struct outline *source, const ir_value *live_ends, struct arena *arena)
{
    uint32_t *pressure = ARENA_ARRAY(arena, uint32_t, source->count);
    for (ir_value at = 1, live = 0; at < source->count; at++) {
        if (live_ends[at] > at && source->code[at].op > IR_UNIFORM) {
            live++;
            pressure[live_ends[at]]--;
        }
        pressure[at] = live += pressure[at];
    }
    return pressure;
}

/* Notes what the loop writes, and returns whether it holds a barrier or the like. */
static bool find_writes(struct hoister *hoister, ir_value loop)
{
    bool ordered = false;
    for (ir_value at = loop; at < outline_partner(hoister->source, loop); at++) {
        const struct ir_instruction *instruction = &hoister->source->code[at];
        if (instruction->op < IR_LOAD || instruction->op > IR_IMAGE_ATOMIC)
            continue;
        ordered |= ir_orders_memory(instruction);
        if (ir_writes_memory(instruction))
            hoister->written_in[ir_alias_class(hoister->module, instruction->object)] = loop;
    }
    return ordered;
}

/* A load moves only if each round makes it: elsewhere its offset may be wild. */
static bool may_move(const struct hoister *hoister, ir_value at, ir_value loop, bool ordered)
{
    const struct ir_instruction *instruction = &hoister->source->code[at];
    const ir_value stands_at = hoister->anchors[at] ? hoister->anchors[at] : at;
    if (instruction->op != IR_LOAD)
        return ir_op_is(instruction->op, IR_IS_PURE);
    return hoister->source->places[stands_at].scope == loop && !ir_orders_memory(instruction) &&
           hoister->written_in[ir_alias_class(hoister->module, instruction->object)] != loop &&
           !(ordered && ir_is_written_by_others(hoister->module, instruction->object));
}

/* A Boolean must be tested into the flags wherever it is used, and these ops ride on a float op's input. */
static bool is_free_in_place(const struct ir_instruction *instruction)
{
    const unsigned op = instruction->op;
    return instruction->maximum <= 1 || op == IR_FLOAT_ABSOLUTE || op == IR_UNPACK_LOW_HALF ||
           op == IR_UNPACK_HIGH_HALF;
}

static void find_invariants(struct hoister *hoister, ir_value loop)
{
    const struct outline *source = hoister->source;
    const ir_value end = outline_partner(source, loop);
    const bool ordered = find_writes(hoister, loop);
    hoister->invariants.count = 0;
    for (ir_value at = loop + 1; at <= end; at++) {
        const struct ir_instruction *instruction = &source->code[at];
        if (!outline_is_work(source, at))
            continue;
        bool is_invariant = may_move(hoister, at, loop, ordered);
        uint32_t gain = operation_cost(instruction->op);
        for (unsigned i = 0; i < IR_PREDICATE && is_invariant; i++) {
            const ir_value operand = instruction->operands[i];
            if (!outline_precedes(source, operand, loop)) {
                is_invariant = hoister->candidates[operand].is_invariant;
                gain += hoister->candidates[operand].gain / source->places[operand].uses;
            }
        }
        hoister->candidates[at] =
            (struct candidate){ .is_invariant = is_invariant, .gain = (uint8_t)min_u32(gain, HOIST_BEST_GAIN) };
        if (is_invariant)
            LIST_PUSH(hoister->scratch, &hoister->invariants, at);
    }
}

static void want_operands(struct hoister *hoister, ir_value at, ir_value loop)
{
    for (unsigned i = 0; i < IR_PREDICATE; i++) {
        const ir_value operand = hoister->source->code[at].operands[i];
        hoister->candidates[operand].is_wanted_inside = true;
        hoister->kept_in[operand] = loop;
    }
}

/* Marks the invariants that the rest of the loop uses. Gives the loop's peak pressure, less the values from outside
 * that only invariants use. */
static uint32_t find_wanted(struct hoister *hoister, ir_value loop)
{
    const struct outline *source = hoister->source;
    const ir_value end = outline_partner(source, loop), after = outline_after_phis(source, end);
    uint32_t peak = 0, freed = 0;
    for (ir_value at = after - 1; at > loop; at--) {
        struct candidate *candidate = &hoister->candidates[at];
        peak = max_u32(peak, at <= end ? hoister->pressure[at] : 0);
        if (!outline_is_work(source, at))
            continue;
        if (at > end || !candidate->is_invariant)
            want_operands(hoister, at, loop);
    }
    for (uint32_t i = hoister->invariants.count; i-- > 0;) {
        const ir_value at = hoister->invariants.items[i];
        struct candidate *candidate = &hoister->candidates[at];
        if (candidate->is_wanted_inside && is_free_in_place(&source->code[at]) && candidate->gain < 3) {
            candidate->is_wanted_inside = false;
            want_operands(hoister, at, loop);
        }
    }
    for (uint32_t i = 0; i < hoister->invariants.count; i++) {
        for (unsigned k = 0; k < IR_PREDICATE; k++) {
            const ir_value operand = source->code[hoister->invariants.items[i]].operands[k];
            if (operand < loop && source->code[operand].op > IR_UNIFORM && hoister->kept_in[operand] != loop &&
                hoister->live_ends[operand] <= end) {
                hoister->kept_in[operand] = loop;
                freed++;
            }
        }
    }
    return peak - min_u32(peak, freed);
}

/* Returns how many values the loop now takes from outside. */
static uint32_t choose(struct hoister *hoister, uint32_t peak)
{
    uint32_t wanted[HOIST_BEST_GAIN + 1] = { 0 }, chosen = 0;
    const uint32_t limit = peak <= HOIST_FOUR_THREAD_VALUES ? hoister->least_limit : HOIST_TWO_THREAD_VALUES;
    for (uint32_t i = 0; i < hoister->invariants.count; i++) {
        const struct candidate *candidate = &hoister->candidates[hoister->invariants.items[i]];
        wanted[candidate->gain] += candidate->is_wanted_inside;
    }
    for (uint32_t gain = HOIST_BEST_GAIN; gain > 0; gain--) {
        if (gain < HOIST_BEST_GAIN)
            wanted[gain] = min_u32(wanted[gain], limit - min_u32(limit, peak + chosen));
        chosen += wanted[gain];
    }
    for (uint32_t i = 0; i < hoister->invariants.count; i++) {
        struct candidate *candidate = &hoister->candidates[hoister->invariants.items[i]];
        candidate->is_chosen = candidate->is_wanted_inside && wanted[candidate->gain] > 0;
        wanted[candidate->gain] -= candidate->is_chosen;
    }
    return chosen;
}

static bool hoist_from(struct hoister *hoister, ir_value loop)
{
    const struct outline *source = hoister->source;
    find_invariants(hoister, loop);
    if (hoister->invariants.count == 0)
        return false;
    const uint32_t chosen = choose(hoister, find_wanted(hoister, loop));
    for (uint32_t i = hoister->invariants.count; i-- > 0;) {
        const ir_value at = hoister->invariants.items[i];
        if (!hoister->candidates[at].is_chosen)
            continue;
        hoister->anchors[at] = loop;
        for (unsigned k = 0; k < IR_PREDICATE; k++)
            hoister->candidates[source->code[at].operands[k]].is_chosen = true;
    }
    for (ir_value at = loop; at <= outline_partner(source, loop); at++)
        hoister->pressure[at] += chosen;
    return chosen > 0;
}

bool motion_plan_hoisting(const struct optimise_pass *pass, const ir_value *live_ends, ir_value *anchors)
{
    const struct outline *source = &pass->source;
    if (source->loop_count == 0)
        return false;
    struct hoister hoister = {
        .source = source,
        .module = pass->module,
        .live_ends = live_ends,
        .anchors = anchors,
        .scratch = pass->scratch,
    };
    hoister.pressure = find_pressure(source, live_ends, pass->scratch);
    hoister.least_limit = HOIST_FOUR_THREAD_VALUES;
    for (ir_value at = 1; at < source->count; at++)
        if (hoister.pressure[at] > HOIST_BEYOND_FOUR_THREADS)
            hoister.least_limit = HOIST_TWO_THREAD_VALUES;
    hoister.candidates = ARENA_ARRAY(pass->scratch, struct candidate, source->count);
    hoister.written_in = ARENA_ARRAY(pass->scratch, ir_value, ir_alias_class_count(pass->module));
    hoister.kept_in = ARENA_ARRAY(pass->scratch, ir_value, source->count);
    bool moved = false;
    for (ir_value at = 1; at < source->count; at++)
        if (source->code[at].op == IR_END_LOOP && source->places[at].uses)
            moved |= hoist_from(&hoister, outline_partner(source, at));
    return moved;
}
