/* Belady's rule (1966) within blocks, as Braun and Hack (2009) apply it to SSA form,
 * and the one store of each evicted value.
 *
 * An eviction itself costs no instruction. The value is stored once, where that runs least often among the points
 * that dominate all its evictions, and it leaves its register right after its last use before the eviction. */
#include "ra/ssa/spiller.h"
#include "ra/tuning.h"

/* Sets OPERAND_LAST on the operand, and on the instruction's earlier uses of the same value. */
static void mark_last(struct spiller *spiller, uint32_t value, bool last)
{
    const struct ra_analysis *analysis = spiller->analysis;
    const struct spiller_value *state = &spiller->values[value];
    const uint32_t index = state->touched - analysis->blocks[spiller->block].start - 1;
    const struct ra_instruction *instruction = &analysis->program->blocks[spiller->block].instructions.items[index];
    uint8_t *flags = spiller->operand_flags + state->operand;
    for (uint32_t o = 0; o < ra_operand_count(instruction); o++)
        if (instruction->operands[o].value == value)
            flags[o] = (uint8_t)((flags[o] & ~OPERAND_LAST) | (last ? OPERAND_LAST : 0));
}

/* A loop's next value that is made while the old one is still live is in another web than its phi. Once the old one
 * has died, it can still be stored straight into the phi's slot, which saves a copy from memory to memory. */
static bool take_over_slot(struct spiller *spiller, uint32_t value)
{
    const struct ra_life *lives = spiller->analysis->lives;
    const uint32_t phi = spiller_waiting_phi(spiller, value);
    if (phi == RA_NO_VALUE || spiller->in_sequence)
        return false;
    const uint32_t web = spiller->web[phi];
    if (spiller->values[web].slot_taken >= spiller->position)
        return false;
    for (uint32_t member = web; member != RA_NONE; member = spiller->webs->next[member])
        if (lives[member].end >= spiller->position && lives[member].position <= lives[value].end)
            return false;
    spiller->web[value] = web;
    spiller->values[web].slot_taken = lives[value].end;
    spiller->values[value].in_its_slot = true;
    return true;
}

static void evict(struct spiller *spiller, uint32_t value)
{
    const struct ra_analysis *analysis = spiller->analysis;
    const struct spiller_value *state = &spiller->values[value];
    struct ra_plan *plan = spiller->plan;
    const uint32_t start = analysis->blocks[spiller->block].start;
    const bool stored_here = take_over_slot(spiller, value);
    spiller_release(spiller, value);
    spiller_note_eviction(spiller, value, spiller->block);
    if (stored_here) {
        LIST_PUSH(analysis->arena, &plan->events, { EVENT_STORE_AND_LEAVE, spiller->position, value, 0 });
        plan->until[value] = spiller->position;
        return;
    }
    if (state->touched > start && state->operand != RA_NONE)
        mark_last(spiller, value, true);
    else
        LIST_PUSH(analysis->arena, &plan->events, { EVENT_LEAVE, spiller->position, value, 0 });
    if (state->fill && plan->events.items[state->fill - 1].position > start)
        plan->events.items[state->fill - 1].until = state->touched;
    else if (!state->fill && analysis->lives[value].block == spiller->block)
        plan->until[value] = state->touched;
}

/* Evicts until `more` fits beside what is held, in the room that outlasts a fill. */
static bool narrow_down(struct spiller *spiller, uint32_t more)
{
    while (spiller->weight + more > spiller->limit) {
        const uint32_t victim = spiller_victim(spiller, 2 * spiller->position);
        if (victim == RA_NO_VALUE)
            break;
        evict(spiller, victim);
    }
    return spiller->weight + more <= spiller->room->count;
}

/* Brings in what the instructions from `first` to `last` read and do not make themselves. */
static bool fill_for_sequence(struct spiller *spiller, const struct ra_block *block, uint32_t first, uint32_t last)
{
    const struct ra_analysis *analysis = spiller->analysis;
    uint32_t missing = 0;
    const uint32_t mark = ++spiller->mark;
    for (uint32_t i = first; i <= last; i++) {
        const struct ra_instruction *instruction = &block->instructions.items[i];
        const struct ra_operand *uses = instruction->operands + instruction->result_count;
        for (uint32_t u = 0; u < instruction->use_count; u++) {
            const uint32_t value = uses[u].value;
            struct spiller_value *state = &spiller->values[value];
            state->pinned_until = 2 * (spiller->position + i - first);
            if (state->held || state->mark == mark || analysis->lives[value].position >= spiller->position)
                continue;
            state->mark = mark;
            missing += ra_size(analysis, value);
            LIST_PUSH(analysis->arena, &spiller->ranking, value);
        }
    }
    if (missing && !narrow_down(spiller, missing))
        return false;
    for (uint32_t m = 0; m < spiller->ranking.count; m++) {
        const uint32_t value = (uint32_t)spiller->ranking.items[m];
        spiller_hold(spiller, value);
        LIST_PUSH(analysis->arena, &spiller->plan->events,
                  { EVENT_ENTER, spiller->position, value, analysis->lives[value].end });
        spiller->values[value].fill = spiller->plan->events.count;
    }
    spiller->ranking.count = 0;
    return true;
}

/* Evicts until the instruction fits. Its dying uses are no longer held. */
static bool make_room(struct spiller *spiller, const struct ra_instruction *instruction, const uint8_t *flags)
{
    const struct ra_analysis *analysis = spiller->analysis;
    const uint32_t moment = 2 * spiller->position + 1;
    uint32_t overhead = ra_overhead(analysis, spiller->wide_room, instruction, flags);
    while (spiller->weight + overhead > spiller->wide_limit) {
        const uint32_t victim = spiller_victim(spiller, moment);
        if (victim == RA_NO_VALUE)
            break;
        if (spiller->values[victim].touched == spiller->position) {
            /* A use still needs its register while it is read, so evicting it may gain nothing. */
            mark_last(spiller, victim, true);
            const uint32_t without = ra_overhead(analysis, spiller->wide_room, instruction, flags);
            if (without >= overhead + ra_size(analysis, victim) && spiller->wide_limit == spiller->wide_room->count) {
                mark_last(spiller, victim, false);
                spiller->values[victim].pinned_until = moment;
                continue;
            }
            overhead = without;
        }
        evict(spiller, victim);
    }
    return spiller->weight + overhead <= spiller->wide_room->count;
}

static void touch(struct spiller *spiller, uint32_t value, uint32_t first_operand)
{
    struct spiller_value *state = &spiller->values[value];
    state->touched = spiller->position;
    state->operand = first_operand;
    spiller->outlooks[state->held - 1].key = 0;
}

/* The instruction's sequence covers the positions from `start` to `end`. What is defined in it is stored after it, so
 * stays in a register until then. */
static bool pass_instruction(struct spiller *spiller, const struct ra_instruction *instruction, uint32_t first_operand,
                             uint32_t start, uint32_t end)
{
    const struct ra_analysis *analysis = spiller->analysis;
    const struct ra_operand *operands = instruction->operands;
    const uint8_t *flags = spiller->operand_flags + first_operand;
    const uint32_t count = ra_operand_count(instruction);
    for (uint32_t u = instruction->result_count; u < count; u++) {
        touch(spiller, operands[u].value,
              analysis->lives[operands[u].value].position < start ? first_operand : RA_NONE);
        if (flags[u] == OPERAND_LAST)
            spiller_release(spiller, operands[u].value);
    }
    const bool roomy =
        !analysis->has_vectors &&
        spiller->weight + spiller->wide_room->in_set[instruction->clobbers] + count <= spiller->wide_limit;
    if (!roomy && !make_room(spiller, instruction, flags))
        return false;
    for (uint32_t r = 0; r < instruction->result_count; r++) {
        if (flags[r] & OPERAND_LAST)
            continue;
        spiller_hold(spiller, operands[r].value);
        touch(spiller, operands[r].value, spiller->position == end ? first_operand : RA_NONE);
        spiller->values[operands[r].value].pinned_until = 2 * end + 1;
    }
    return true;
}

static void evict_forced(struct spiller *spiller)
{
    for (uint32_t h = spiller->held_count; h-- > 0;) {
        const uint32_t value = spiller->held[h];
        if (spiller->forced[value] && !spiller->values[value].evicted_in)
            evict(spiller, value);
    }
}

static bool pass_block(struct spiller *spiller, uint32_t b)
{
    const struct ra_block *block = &spiller->analysis->program->blocks[b];
    const struct ra_block_facts *facts = &spiller->analysis->blocks[b];
    spiller->block = b;
    spiller->position = facts->start;
    if (!spiller_enter_block(spiller))
        return false;
    spiller->position++;
    uint32_t operand = facts->first_operand;
    for (uint32_t i = 0; i < block->instructions.count;) {
        const uint32_t last = ra_sequence_end(block, i), start = spiller->position;
        if (!fill_for_sequence(spiller, block, i, last))
            return false;
        for (; i <= last; i++, spiller->position++) {
            const struct ra_instruction *instruction = &block->instructions.items[i];
            if (!pass_instruction(spiller, instruction, operand, start, facts->start + 1 + last))
                return false;
            spiller->in_sequence = i < last;
            operand += ra_operand_count(instruction);
        }
        if (spiller->forced)
            evict_forced(spiller);
    }
    if (spiller->options.between_fills && !narrow_down(spiller, 0))
        return false;
    spiller_leave_block(spiller);
    return true;
}

static bool pass_program(struct spiller *spiller)
{
    const struct ra_analysis *analysis = spiller->analysis;
    const struct ra_program *program = analysis->program;
    memset(spiller->values, 0, program->value_count * sizeof *spiller->values);
    memcpy(spiller->web, spiller->webs->web, program->value_count * sizeof *spiller->web);
    memcpy(spiller->operand_flags, analysis->operand_flags, analysis->operand_count);
    for (uint32_t v = 0; v < program->value_count; v++)
        spiller->plan->until[v] = analysis->lives[v].end;
    spiller->plan->events.count = spiller->held_count = spiller->weight = 0;
    spiller->learned = false;
    for (uint32_t b = 0; b < program->block_count; b++)
        if (!pass_block(spiller, b))
            return false;
    return true;
}

static void place_stores(struct spiller *spiller)
{
    const struct ra_analysis *analysis = spiller->analysis;
    const struct ra_program *program = analysis->program;
    struct ra_plan *plan = spiller->plan;
    plan->in_memory = ARENA_ARRAY(analysis->arena, bool, program->value_count);
    plan->stored_at_once = ARENA_ARRAY(analysis->arena, bool, program->value_count);
    plan->stores = ARENA_ARRAY(analysis->arena, index_list, program->block_count);
    for (uint32_t v = 0; v < program->value_count; v++) {
        const struct spiller_value *state = &spiller->values[v];
        const struct ra_life *life = &analysis->lives[v];
        plan->in_memory[v] = state->in_its_slot || state->evicted_in;
        if (state->in_its_slot || !state->evicted_in)
            continue;
        const uint32_t loop = ra_loop_without(analysis, state->evicted_in - 1, life->block);
        const uint32_t block = loop == RA_NONE ? state->evicted_in - 1 : analysis->blocks[loop].dominator;
        if (life->position > analysis->blocks[block].start)
            plan->stored_at_once[v] = true;
        else
            LIST_PUSH(analysis->arena, &plan->stores[block], v);
    }
    plan->slots = ra_assign_slots(analysis, spiller->web, plan->in_memory);
}

/* The longest lives that outlast the sequence in which they begin. */
static void choose_forced(struct spiller *spiller)
{
    const struct ra_analysis *analysis = spiller->analysis;
    for (uint32_t v = 0; v < analysis->program->value_count; v++) {
        const struct ra_life *life = &analysis->lives[v];
        const uint32_t start = analysis->blocks[life->block].start;
        if (life->position == start || life->recomputable || life->unspillable ||
            life->end <=
                start + 1 + ra_sequence_end(&analysis->program->blocks[life->block], life->position - start - 1))
            continue;
        LIST_PUSH(analysis->arena, &spiller->ranking, (uint64_t) ~(life->end - life->position) << 32 | v);
    }
    ra_sort(spiller->ranking.items, spiller->ranking.count);
    spiller->forced = ARENA_ARRAY(analysis->arena, bool, analysis->program->value_count);
    for (uint32_t r = 0; r < min_u32(spiller->ranking.count, spiller->options.forced); r++)
        spiller->forced[(uint32_t)spiller->ranking.items[r]] = true;
    spiller->ranking.count = 0;
}

static uint32_t *find_loop_demands(const struct ra_analysis *analysis, const struct ra_room *room)
{
    uint32_t *demand = ARENA_ARRAY(analysis->arena, uint32_t, analysis->program->block_count);
    for (uint32_t b = analysis->program->block_count; b-- > 0;) {
        const uint32_t loop = analysis->blocks[b].loop;
        if (loop == RA_NONE)
            continue;
        demand[loop] = max_u32(demand[loop], ra_block_demand(analysis, room, b, demand[loop]));
        const uint32_t outer = analysis->blocks[loop].outer;
        if (b == loop && outer != RA_NONE)
            demand[outer] = max_u32(demand[outer], demand[loop]);
    }
    return demand;
}

bool ra_plan_spills(const struct ra_analysis *analysis, const struct ra_webs *webs, const struct ra_room *room,
                    struct ra_spill_options options, struct ra_plan *plan)
{
    const struct ra_program *program = analysis->program;
    struct arena *arena = analysis->arena;
    const struct ra_room *wide_room = options.between_fills ? options.between_fills : room;
    struct spiller spiller = {
        .analysis = analysis,
        .room = room,
        .webs = webs,
        .options = options,
        .plan = plan,
        .limit = room->count - options.margin,
        .wide_room = wide_room,
        .wide_limit = wide_room->count - options.margin,
        .loop_demand = find_loop_demands(analysis, room),
        .banned = ARENA_ARRAY(arena, index_list, program->block_count),
        .values = ARENA_UNINITIALISED(arena, struct spiller_value, program->value_count),
        .web = ARENA_UNINITIALISED(arena, uint32_t, program->value_count),
        .operand_flags = ARENA_UNINITIALISED(arena, uint8_t, analysis->operand_count),
        .exits = ARENA_ARRAY(arena, index_list, program->block_count),
    };
    *plan = (struct ra_plan){
        .operand_flags = spiller.operand_flags,
        .web = spiller.web,
        .entries = ARENA_ARRAY(arena, index_list, program->block_count),
        .until = ARENA_UNINITIALISED(arena, uint32_t, program->value_count),
    };
    if (options.forced)
        choose_forced(&spiller);
    for (uint32_t pass = 0; pass == 0 || (pass < SSA_MAX_PASSES && spiller.learned); pass++)
        if (!pass_program(&spiller))
            return false;
    place_stores(&spiller);
    return true;
}
