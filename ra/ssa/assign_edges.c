/* The map of registers at the start of each block, and the copies that make the edges agree with it. */
#include "ra/ssa/assigner.h"

static void clear_map(struct assigner *assigner)
{
    SET_FOR_EACH(number, assigner->firsts)
        assigner->where[assigner->occupant[number.at]] = RA_NO_REGISTER;
    assigner->firsts = assigner->occupied = (struct ra_set){ { 0 } };
}

static struct assigner_placements save_map(const struct assigner *assigner)
{
    struct assigner_placements map = {
        ARENA_UNINITIALISED(assigner->analysis->arena, struct assigner_placement, set_count(assigner->firsts)), 0
    };
    SET_FOR_EACH(number, assigner->firsts)
        map.items[map.count++] = (struct assigner_placement){ assigner->occupant[number.at], (uint8_t)number.at };
    return map;
}

static void load_map(struct assigner *assigner, struct assigner_placements map)
{
    clear_map(assigner);
    for (uint32_t i = 0; i < map.count; i++)
        assigner_occupy(assigner, map.items[i].value, map.items[i].number);
}

/* Between blocks: makes the map that at the end of `block`. */
static void show_exit(struct assigner *assigner, uint32_t block)
{
    if (block != assigner->mapped_block)
        load_map(assigner, assigner->exits[block]);
    assigner->mapped_block = block;
}

static uint32_t place_of(const struct assigner *assigner, uint32_t value)
{
    return assigner->where[value] != RA_NO_REGISTER ? assigner->where[value] : assigner_backing(assigner, value);
}

/* Writes the copies from the current map, which is that at the end of `from`, to `entry`. */
static void copy_along_edge(struct assigner *assigner, uint32_t from, uint32_t to, struct assigner_placements entry)
{
    const struct ra_analysis *analysis = assigner->analysis;
    const struct ra_block *block = &analysis->program->blocks[to];
    for (uint32_t i = 0; i < entry.count; i++) {
        const uint32_t value = entry.items[i].value;
        if (analysis->lives[value].block == to)
            assigner->phi_place[value] = entry.items[i].number;
        else
            ra_copier_add(assigner->copier, entry.items[i].number, place_of(assigner, value), value);
    }
    for (uint32_t p = 0; p < block->phis.count; p++) {
        const uint32_t phi = block->phis.items[p].result;
        const uint32_t source = block->phis.items[p].sources[ra_edge_index(block, from)];
        if (source == RA_NO_VALUE || analysis->lives[phi].use_count == 0)
            continue;
        if (assigner->phi_place[phi] != RA_NO_REGISTER)
            ra_copier_add(assigner->copier, assigner->phi_place[phi], place_of(assigner, source), source);
        else if (assigner->plan->web[source] != assigner->plan->web[phi] || analysis->lives[source].recomputable)
            ra_copier_add(assigner->copier, assigner_backing(assigner, phi), place_of(assigner, source), source);
    }
    ra_copier_flush(assigner->copier);
}

static void add_arrival(struct assigner *assigner, uint32_t value)
{
    LIST_PUSH(assigner->analysis->arena, &assigner->arrivals, { value, { RA_NO_REGISTER, RA_NO_REGISTER } });
}

static void list_arrivals(struct assigner *assigner, uint32_t b)
{
    const struct ra_analysis *analysis = assigner->analysis;
    const struct ra_block *block = &analysis->program->blocks[b];
    assigner->arrivals.count = 0;
    if (assigner->plan->entries) {
        for (uint32_t e = 0; e < assigner->plan->entries[b].count; e++)
            add_arrival(assigner, assigner->plan->entries[b].items[e]);
        return;
    }
    const struct assigner_placements *exit = &assigner->exits[block->predecessors[0]];
    for (uint32_t e = 0; e < exit->count; e++)
        if (ra_live_in(analysis, b, exit->items[e].value))
            add_arrival(assigner, exit->items[e].value);
    for (uint32_t p = 0; p < block->phis.count; p++)
        if (analysis->lives[block->phis.items[p].result].use_count)
            add_arrival(assigner, block->phis.items[p].result);
}

/* Notes, as each arrival's choice number `rank`, where the predecessor `edge` has it. */
static void locate_arrivals(struct assigner *assigner, uint32_t b, uint32_t edge, uint32_t rank)
{
    const struct ra_block *block = &assigner->analysis->program->blocks[b];
    show_exit(assigner, block->predecessors[edge]);
    for (uint32_t p = 0; p < block->phis.count; p++) {
        const uint32_t source = block->phis.items[p].sources[edge];
        assigner->phi_place[block->phis.items[p].result] =
            source == RA_NO_VALUE ? RA_NO_REGISTER : assigner->where[source];
    }
    for (uint32_t a = 0; a < assigner->arrivals.count; a++) {
        struct assigner_arrival *arrival = &assigner->arrivals.items[a];
        const bool is_phi = assigner->analysis->lives[arrival->value].block == b;
        arrival->choices[rank] = is_phi ? assigner->phi_place[arrival->value] : assigner->where[arrival->value];
    }
    for (uint32_t p = 0; p < block->phis.count; p++)
        assigner->phi_place[block->phis.items[p].result] = RA_NO_REGISTER;
}

static void try_register(struct assigner *assigner, uint32_t value, uint32_t number, struct ra_set shunned)
{
    if (number != RA_NO_REGISTER &&
        set_within(set_range(number, ra_size(assigner->analysis, value)),
                   set_minus(assigner_lasting(assigner), set_or(assigner->occupied, shunned))) &&
        (!assigner->analysis->has_vectors || number % assigner->analysis->program->values[value].alignment == 0))
        assigner_occupy(assigner, value, number);
}

/* For vectors that the gaps do not hold. */
static bool rearrange_arrivals(struct assigner *assigner)
{
    assigner->claims.count = 0;
    for (uint32_t a = 0; a < assigner->arrivals.count; a++) {
        const uint32_t value = assigner->arrivals.items[a].value;
        assigner_claim(assigner, value, assigner_lasting(assigner), SIDE_BOTH, 0)->number = assigner->where[value];
    }
    if (!ra_arrange(assigner->claims.items, assigner->claims.count))
        return false;
    clear_map(assigner);
    for (uint32_t c = 0; c < assigner->claims.count; c++)
        assigner_occupy(assigner, assigner->claims.items[c].value, assigner->claims.items[c].number);
    return true;
}

/* A phi stays in its family's home if a source is there already. */
static void prefer_home(const struct assigner *assigner, struct assigner_arrival *arrival)
{
    const uint32_t family = assigner->webs->family[arrival->value];
    if (family != RA_NONE && arrival->choices[1] != RA_NO_REGISTER &&
        arrival->choices[1] == assigner->preferences.home[family]) {
        arrival->choices[1] = arrival->choices[0];
        arrival->choices[0] = assigner->preferences.home[family];
    }
}

/* Values stay where they are, then phis take their sources' registers, then the rest choose. A loop starts with
 * nothing in the registers that it destroys, if there is room elsewhere. */
static bool place_arrivals(struct assigner *assigner, uint32_t b)
{
    const struct ra_analysis *analysis = assigner->analysis;
    const uint32_t loop_end = ra_is_header(analysis, b) ? ra_loop_end(analysis, b) : 0;
    const struct ra_set doomed = assigner_doomed(assigner, loop_end), nothing = { { 0 } };
    struct assigner_arrival *arrivals = assigner->arrivals.items;
    const uint32_t count = assigner->arrivals.count;
    clear_map(assigner);
    for (uint32_t a = 0; a < count; a++)
        if (analysis->lives[arrivals[a].value].block != b || b == 0)
            try_register(assigner, arrivals[a].value, arrivals[a].choices[0], doomed);
        else
            prefer_home(assigner, &arrivals[a]);
    for (uint32_t rank = 0; rank < 2; rank++)
        for (uint32_t a = 0; a < count; a++) {
            const uint32_t value = arrivals[a].value;
            if (assigner->where[value] == RA_NO_REGISTER)
                try_register(assigner, value, arrivals[a].choices[rank], doomed);
        }
    bool placed = true;
    for (uint32_t a = 0; a < count; a++) {
        const uint32_t value = arrivals[a].value;
        if (assigner->where[value] != RA_NO_REGISTER)
            continue;
        const uint32_t number =
            assigner_choose(assigner, value, set_minus(assigner_lasting(assigner), assigner->occupied),
                            max_u32(analysis->lives[value].end, loop_end), arrivals[a].choices[0]);
        try_register(assigner, value, number, nothing);
        placed &= number != RA_NO_REGISTER;
    }
    return placed || rearrange_arrivals(assigner);
}

static bool enter_program(struct assigner *assigner)
{
    const struct ra_analysis *analysis = assigner->analysis;
    for (uint32_t f = 0; f < analysis->fixed.count; f++) {
        add_arrival(assigner, analysis->fixed.items[f]);
        assigner->arrivals.items[f].choices[0] = analysis->program->values[analysis->fixed.items[f]].fixed;
    }
    if (!place_arrivals(assigner, 0))
        return false;
    for (uint32_t f = 0; f < analysis->fixed.count; f++) {
        const uint32_t value = analysis->fixed.items[f];
        ra_copier_add(assigner->copier, assigner->where[value], analysis->program->values[value].fixed, value);
        assigner_note_definition(assigner, value, assigner->where[value]);
    }
    ra_copier_flush(assigner->copier);
    return true;
}

/* What the back edge will bring should be made in the register where the header expects it. */
static void wish_for_back_edge(struct assigner *assigner, uint32_t header)
{
    const struct ra_block *block = &assigner->analysis->program->blocks[header];
    SET_FOR_EACH(number, assigner->firsts)
        assigner->preferences.wish[assigner->occupant[number.at]] = (uint8_t)number.at;
    for (uint32_t p = 0; p < block->phis.count; p++) {
        const struct ra_phi *phi = &block->phis.items[p];
        if (phi->sources[1] != RA_NO_VALUE && assigner->where[phi->sources[1]] == RA_NO_REGISTER)
            assigner->preferences.wish[phi->sources[1]] = assigner->where[phi->result];
    }
}

static uint32_t length_of(const struct assigner *assigner, uint32_t block)
{
    return assigner->output.result->program.blocks[block].instructions.count;
}

bool assigner_enter_block(struct assigner *assigner, uint32_t b)
{
    const struct ra_analysis *analysis = assigner->analysis;
    const struct ra_block *block = &analysis->program->blocks[b];
    if (b == 0)
        return enter_program(assigner);
    if (ra_continues(analysis, b)) {
        show_exit(assigner, block->predecessors[0]);
        return true;
    }
    list_arrivals(assigner, b);
    if (block->predecessor_count == 2 && !ra_is_header(analysis, b)) {
        /* The shorter way in sets the map: it has changed least, and if it is empty it should stay so. */
        const uint32_t first =
            length_of(assigner, block->predecessors[1]) < length_of(assigner, block->predecessors[0]);
        locate_arrivals(assigner, b, 1, 1 - first);
        locate_arrivals(assigner, b, 0, first);
    } else {
        locate_arrivals(assigner, b, 0, 0);
    }
    if (!place_arrivals(assigner, b))
        return false;
    for (uint32_t p = 0; p < block->phis.count; p++)
        assigner_note_definition(assigner, block->phis.items[p].result, assigner->where[block->phis.items[p].result]);
    if (ra_is_header(analysis, b))
        wish_for_back_edge(assigner, b);

    if (block->predecessor_count == 2) {
        assigner->entries[b] = save_map(assigner);
    } else if (block->phis.count) {
        const struct assigner_placements entry = save_map(assigner);
        load_map(assigner, assigner->exits[block->predecessors[0]]);
        copy_along_edge(assigner, block->predecessors[0], b, entry);
        load_map(assigner, entry);
    }
    return true;
}

void assigner_leave_block(struct assigner *assigner, uint32_t block)
{
    const struct ra_block *code = &assigner->analysis->program->blocks[block];
    const bool unchanged = code->instructions.count == 0 && ra_continues(assigner->analysis, block);
    assigner->exits[block] = unchanged ? assigner->exits[code->predecessors[0]] : save_map(assigner);
    assigner->mapped_block = block;
}

void assigner_connect_joins(struct assigner *assigner)
{
    const struct ra_program *program = assigner->analysis->program;
    for (uint32_t b = 0; b < program->block_count; b++)
        for (uint32_t p = 0; p < 2 && program->blocks[b].predecessor_count == 2; p++) {
            const uint32_t from = program->blocks[b].predecessors[p];
            ra_output_open(&assigner->output, from, 0);
            load_map(assigner, assigner->exits[from]);
            copy_along_edge(assigner, from, b, assigner->entries[b]);
        }
}
