/* What is in registers at the start of each block, and what that asks of the edges into it. */
#include "ra/ssa/spiller.h"

static void ban(struct spiller *spiller, uint32_t value, uint32_t header)
{
    LIST_PUSH(spiller->analysis->arena, &spiller->banned[header], value);
    spiller->values[value].residence &= ~spiller_depth_bit(spiller, header);
    spiller->learned = true;
}

static void need_store(struct spiller *spiller, uint32_t value, uint32_t block)
{
    const struct ra_analysis *analysis = spiller->analysis;
    struct spiller_value *state = &spiller->values[value];
    if (analysis->lives[value].recomputable)
        return;
    uint32_t above = state->evicted_in ? state->evicted_in - 1 : block;
    while (!ra_dominates(analysis, above, block))
        above = analysis->blocks[above].dominator;
    if (!state->evicted_in)
        state->evicted_at = spiller->position;
    state->evicted_in = above + 1;
}

void spiller_note_eviction(struct spiller *spiller, uint32_t value, uint32_t block)
{
    const struct ra_block_facts *blocks = spiller->analysis->blocks;
    const struct spiller_value *state = &spiller->values[value];
    need_store(spiller, value, block);
    for (uint32_t loop = blocks[block].loop; loop != RA_NONE && state->touched <= blocks[loop].start;
         loop = blocks[loop].outer)
        if (state->residence & spiller_depth_bit(spiller, loop))
            ban(spiller, value, loop);
}

/* Marks are unique to one use of them. */
static uint32_t mark_all(struct spiller *spiller, const index_list *values)
{
    spiller->mark++;
    for (uint32_t i = 0; i < values->count; i++)
        spiller->values[values->items[i]].mark = spiller->mark;
    return spiller->mark;
}

static void nominate(struct spiller *spiller, uint32_t value)
{
    LIST_PUSH(spiller->analysis->arena, &spiller->ranking, value);
}

/* Holds the nominees with the lowest scores until the weight reaches `limit`, and all that cannot be evicted. */
static bool admit(struct spiller *spiller, uint32_t limit)
{
    const struct ra_analysis *analysis = spiller->analysis;
    uint64_t *ranking = spiller->ranking.items;
    uint32_t total = spiller->weight;
    for (uint32_t r = 0; r < spiller->ranking.count; r++)
        total += ra_size(analysis, (uint32_t)ranking[r]);
    if (total > limit) {
        for (uint32_t r = 0; r < spiller->ranking.count; r++)
            if (spiller_can_evict(spiller, (uint32_t)ranking[r]))
                ranking[r] |= ((uint64_t)spiller_score(spiller, (uint32_t)ranking[r]) + 1) << 32;
        ra_sort(ranking, spiller->ranking.count);
    }
    for (uint32_t r = 0; r < spiller->ranking.count; r++) {
        const uint32_t value = (uint32_t)ranking[r], weight = spiller->weight + ra_size(analysis, value);
        if (weight > limit && spiller_can_evict(spiller, value))
            continue;
        if (weight > spiller->room->count)
            return false;
        spiller_hold(spiller, value);
    }
    spiller->ranking.count = 0;
    return true;
}

static bool is_at_hand(const struct spiller *spiller, uint32_t source, uint32_t mark)
{
    return source == RA_NO_VALUE || spiller->values[source].mark == mark ||
           spiller->analysis->lives[source].recomputable;
}

static bool is_needed_soon(const struct spiller *spiller, uint32_t value)
{
    const struct ra_use *use = ra_use_from(spiller->analysis, value, spiller->position);
    return use && use->position < spiller->analysis->blocks[spiller->block].end;
}

/* Keeps what every predecessor has in a register, then what some have and the block itself reads. */
static bool enter_after_branch(struct spiller *spiller)
{
    const struct ra_analysis *analysis = spiller->analysis;
    const struct ra_block *block = &analysis->program->blocks[spiller->block];
    const uint32_t count = block->predecessor_count;
    uint8_t *at_hand = ARENA_ARRAY(analysis->arena, uint8_t, block->phis.count);
    index_list partly = { 0 };
    for (uint32_t p = 0; p < count; p++) {
        const uint32_t other = count - 1 - p;
        const index_list *exit = &spiller->exits[block->predecessors[p]];
        const uint32_t mark = mark_all(spiller, &spiller->exits[block->predecessors[other]]);
        for (uint32_t e = 0; e < exit->count; e++) {
            const uint32_t value = exit->items[e];
            const bool in_both = spiller->values[value].mark == mark;
            if ((in_both && p > 0) || !ra_live_in(analysis, spiller->block, value))
                continue;
            if (in_both)
                nominate(spiller, value);
            else if (is_needed_soon(spiller, value))
                LIST_PUSH(analysis->arena, &partly, value);
        }
        for (uint32_t i = 0; i < block->phis.count; i++)
            at_hand[i] = (uint8_t)(at_hand[i] + is_at_hand(spiller, block->phis.items[i].sources[other], mark));
    }
    for (uint32_t i = 0; i < block->phis.count; i++) {
        const struct ra_phi *phi = &block->phis.items[i];
        if (analysis->lives[phi->result].use_count == 0)
            continue;
        bool shares_slot = true;
        for (uint32_t p = 0; p < count; p++)
            shares_slot &= phi->sources[p] == RA_NO_VALUE || spiller->web[phi->sources[p]] == spiller->web[phi->result];
        if (at_hand[i] == count || !spiller_can_evict(spiller, phi->result))
            nominate(spiller, phi->result);
        else if (!shares_slot || (at_hand[i] && is_needed_soon(spiller, phi->result)))
            LIST_PUSH(analysis->arena, &partly, phi->result);
    }
    if (!admit(spiller, spiller->limit))
        return false;
    for (uint32_t i = 0; i < partly.count; i++)
        nominate(spiller, partly.items[i]);
    return admit(spiller, spiller->limit);
}

/* Returns the value's weight if it comes from outside the loop and is new to `seen`. */
static uint32_t nominate_outsider(struct spiller *spiller, uint32_t value, uint32_t banned, uint32_t seen)
{
    if (value == RA_NO_VALUE || spiller->analysis->lives[value].block >= spiller->block ||
        spiller->values[value].mark == seen)
        return 0;
    if (spiller->values[value].mark != banned)
        nominate(spiller, value);
    spiller->values[value].mark = seen;
    return ra_size(spiller->analysis, value);
}

/* Nominates the values from outside that the loop reads, and returns their weight. */
static uint32_t nominate_outsiders(struct spiller *spiller, uint32_t banned, uint32_t seen)
{
    const struct ra_analysis *analysis = spiller->analysis;
    const uint32_t header = spiller->block;
    uint32_t weight = 0;
    for (uint32_t b = header; b <= analysis->blocks[header].latch; b++) {
        const struct ra_block *block = &analysis->program->blocks[b];
        for (uint32_t p = 0; p < block->phis.count; p++)
            for (uint32_t s = b == header; s < block->predecessor_count; s++)
                weight += nominate_outsider(spiller, block->phis.items[p].sources[s], banned, seen);
        for (uint32_t i = 0; i < block->instructions.count; i++) {
            const struct ra_instruction *instruction = &block->instructions.items[i];
            const struct ra_operand *uses = instruction->operands + instruction->result_count;
            for (uint32_t u = 0; u < instruction->use_count; u++)
                weight += nominate_outsider(spiller, uses[u].value, banned, seen);
        }
    }
    return weight;
}

/* Takes in what the loop reads. What only passes through stays if there is room for it at the loop's peak. */
static bool enter_loop(struct spiller *spiller)
{
    const struct ra_analysis *analysis = spiller->analysis;
    const uint32_t header = spiller->block;
    const struct ra_block *block = &analysis->program->blocks[header];
    const uint32_t banned = mark_all(spiller, &spiller->banned[header]), seen = ++spiller->mark;
    const uint32_t passing = analysis->blocks[header].through - nominate_outsiders(spiller, banned, seen);
    for (uint32_t p = 0; p < block->phis.count; p++) {
        const uint32_t phi = block->phis.items[p].result;
        if (analysis->lives[phi].use_count && spiller->values[phi].mark != banned)
            nominate(spiller, phi);
    }
    const index_list *before = &spiller->exits[block->predecessors[0]];
    uint32_t needed = spiller->loop_demand[header] - passing;
    for (uint32_t e = 0; e < before->count; e++) {
        const uint32_t value = before->items[e];
        if (spiller->values[value].mark != seen && !spiller_can_evict(spiller, value) &&
            ra_live_in(analysis, header, value)) {
            nominate(spiller, value);
            needed += ra_size(analysis, value);
        }
    }
    if (!admit(spiller, spiller->limit))
        return false;
    for (uint32_t e = 0; e < before->count && needed < spiller->limit; e++) {
        const uint32_t value = before->items[e], mark = spiller->values[value].mark;
        if (mark != seen && mark != banned && spiller_can_evict(spiller, value) && ra_live_in(analysis, header, value))
            nominate(spiller, value);
    }
    if (!admit(spiller, min_u32(spiller->limit, spiller->weight + spiller->limit - min_u32(needed, spiller->limit))))
        return false;
    for (uint32_t h = 0; h < spiller->held_count; h++)
        spiller->values[spiller->held[h]].residence |= spiller_depth_bit(spiller, header);
    return true;
}

/* Sends to memory what the successor expects there. */
static void cross_edge(struct spiller *spiller, uint32_t from, uint32_t to)
{
    const struct ra_analysis *analysis = spiller->analysis;
    const struct ra_block *block = &analysis->program->blocks[to];
    const uint32_t entering = mark_all(spiller, &spiller->plan->entries[to]);
    const index_list *exit = &spiller->exits[from];
    for (uint32_t e = 0; e < exit->count; e++)
        if (spiller->values[exit->items[e]].mark != entering && ra_live_in(analysis, to, exit->items[e]))
            spiller_note_eviction(spiller, exit->items[e], from);
    for (uint32_t p = 0; p < block->phis.count; p++) {
        const uint32_t phi = block->phis.items[p].result;
        const uint32_t source = block->phis.items[p].sources[ra_edge_index(block, from)];
        if (spiller->values[phi].mark == entering || analysis->lives[phi].use_count == 0)
            continue;
        spiller->values[phi].in_its_slot = true;
        if (source != RA_NO_VALUE && spiller->web[source] == spiller->web[phi])
            spiller_note_eviction(spiller, source, from);
    }
}

static index_list held_values(const struct spiller *spiller)
{
    const uint32_t count = spiller->held_count;
    return (index_list){ arena_copy(spiller->analysis->arena, spiller->held, count, sizeof(uint32_t)), count, count };
}

bool spiller_enter_block(struct spiller *spiller)
{
    const struct ra_analysis *analysis = spiller->analysis;
    const uint32_t b = spiller->block;
    const struct ra_block *block = &analysis->program->blocks[b];
    for (uint32_t h = 0; h < spiller->held_count; h++)
        spiller->values[spiller->held[h]].held = 0;
    spiller->held_count = spiller->weight = 0;
    if (ra_continues(analysis, b)) {
        const index_list *entry = &spiller->exits[block->predecessors[0]];
        for (uint32_t e = 0; e < entry->count; e++)
            spiller_hold(spiller, entry->items[e]);
        spiller->plan->entries[b] = *entry;
        return true;
    }
    if (b == 0) {
        for (uint32_t f = 0; f < analysis->fixed.count; f++)
            spiller_hold(spiller, analysis->fixed.items[f]);
    } else if (!(ra_is_header(analysis, b) ? enter_loop(spiller) : enter_after_branch(spiller))) {
        return false;
    }
    spiller->plan->entries[b] = held_values(spiller);
    for (uint32_t p = 0; p < block->predecessor_count; p++)
        if (block->predecessors[p] < b)
            cross_edge(spiller, block->predecessors[p], b);
    return spiller->weight <= spiller->room->count;
}

static bool could_share_slot(const struct spiller *spiller, uint32_t phi, uint32_t source)
{
    const struct ra_life *lives = spiller->analysis->lives;
    const struct spiller_value *state = &spiller->values[source];
    if (spiller->web[source] == spiller->web[phi])
        return !lives[source].recomputable;
    return state->evicted_in == lives[source].block + 1 && !state->in_its_slot && state->evicted_at > lives[phi].end;
}

static void leave_loop(struct spiller *spiller, uint32_t header)
{
    const struct ra_analysis *analysis = spiller->analysis;
    const struct ra_block *block = &analysis->program->blocks[header];
    const uint32_t bit = spiller_depth_bit(spiller, header);
    cross_edge(spiller, spiller->block, header);
    for (uint32_t p = 0; p < block->phis.count; p++) {
        const uint32_t phi = block->phis.items[p].result, source = block->phis.items[p].sources[1];
        if ((spiller->values[phi].residence & bit) && source != RA_NO_VALUE && !spiller->values[source].held &&
            could_share_slot(spiller, phi, source) && spiller_can_evict(spiller, phi))
            ban(spiller, phi, header);
    }
    const index_list *residents = &spiller->plan->entries[header];
    for (uint32_t r = 0; r < residents->count; r++) {
        const uint32_t value = residents->items[r];
        struct spiller_value *state = &spiller->values[value];
        if ((state->residence & bit) && analysis->lives[value].block < header && !state->held)
            ban(spiller, value, header);
        state->residence &= ~bit;
    }
}

void spiller_leave_block(struct spiller *spiller)
{
    const struct ra_block_facts *blocks = spiller->analysis->blocks;
    const uint32_t loop = blocks[spiller->block].loop;
    const bool empty = spiller->analysis->program->blocks[spiller->block].instructions.count == 0;
    spiller->exits[spiller->block] = empty ? spiller->plan->entries[spiller->block] : held_values(spiller);
    if (loop != RA_NONE && blocks[loop].latch == spiller->block)
        leave_loop(spiller, loop);
}
