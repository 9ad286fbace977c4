/* Spilling everywhere: what it would cost, and the temporaries that it leaves. */
#include "ra/graph/graph.h"
#include "ra/tuning.h"

enum {
    MAX_COUNTED_DEPTH = 9,
    WIDEST_SPILL = 2,
};

/* The positions of the sequence around an operand. */
struct graph_extent {
    uint32_t first, last;
};

static struct graph_extent sequence_around(const struct graph *graph, const struct graph_occurrence *occurrence)
{
    const struct ra_block *block = &graph->analysis->program->blocks[occurrence->block];
    const uint32_t base = graph->analysis->blocks[occurrence->block].start + 1, index = occurrence->position - base;
    return (struct graph_extent){ base + ra_sequence_start(block, index), base + ra_sequence_end(block, index) };
}

static bool is_definition(const struct graph *graph, const struct graph_occurrence *occurrence)
{
    return occurrence->role == ROLE_OPERAND && occurrence->index < graph_instruction(graph, occurrence)->result_count;
}

/* Whether a use finds its value still in the temporary of the web's occurrence before it. */
static bool follows_on(const struct graph *graph, const struct graph_occurrence *previous,
                       const struct graph_occurrence *use)
{
    if (!previous || previous->role != ROLE_OPERAND || previous->value != use->value || previous->block != use->block)
        return false;
    if (graph->analysis->lives[use->value].recomputable)
        return previous->position == use->position;
    return previous->position + graph->shares_fills >= sequence_around(graph, use).first;
}

static uint64_t cost_of_occurrence(const struct graph *graph, const struct graph_occurrence *previous,
                                   const struct graph_occurrence *occurrence)
{
    const bool uniform = graph->analysis->lives[graph->web[occurrence->value]].recomputable;
    uint64_t cost = uniform ? GRAPH_COST_OF_UNIFORM : GRAPH_COST_OF_MEMORY;
    if (is_definition(graph, occurrence)) {
        cost = uniform ? 0 : cost;
    } else if (occurrence->role == ROLE_OPERAND) {
        if (follows_on(graph, previous, occurrence))
            return 0;
        if (!uniform && sequence_around(graph, occurrence).first < occurrence->position)
            cost *= GRAPH_SEQUENCE_FACTOR;
    }
    for (uint32_t d = 0; d < min_u32(graph->analysis->blocks[occurrence->block].depth, MAX_COUNTED_DEPTH); d++)
        cost *= GRAPH_LOOP_FACTOR;
    /* A pair costs 2.25 times as much, as a 64-bit value does in the vec4 allocator of Mesa's Intel driver. */
    return ra_size(graph->analysis, occurrence->value) == 2 ? cost * 9 / 4 : cost;
}

void graph_find_costs(struct graph *graph)
{
    const struct ra_analysis *analysis = graph->analysis;
    for (uint32_t n = 0; n < graph->nodes.count; n++) {
        struct graph_node *node = &graph->nodes.items[n];
        if (node->web == RA_NONE || node->shape->size > WIDEST_SPILL)
            continue;
        const struct graph_occurrence *previous = NULL;
        for (uint32_t o = graph->first_occurrence[node->web]; o < graph->first_occurrence[node->web + 1]; o++) {
            node->cost += cost_of_occurrence(graph, previous, &graph->occurrences[o]);
            previous = &graph->occurrences[o];
        }
        /* A result that nothing reads gains nothing by a spill. */
        node->cost = node->end / PHASE_COUNT > node->start / PHASE_COUNT ? node->cost + !node->cost : 0;
    }
    for (uint32_t v = 0; v < analysis->program->value_count; v++)
        if (analysis->lives[v].unspillable && !analysis->lives[v].recomputable &&
            graph->node_of[graph->web[v]] != RA_NONE)
            graph->nodes.items[graph->node_of[graph->web[v]]].cost = 0;
}

static void start_using_memory(struct graph *graph)
{
    graph->uses_memory = true;
    graph->usable = set_minus(graph->usable, graph->analysis->target->spill_reserves);
    for (uint32_t n = 0; n < graph->nodes.count; n++)
        graph->nodes.items[n].domain = set_and(graph->nodes.items[n].domain, graph->usable);
}

static uint32_t new_memory_temporary(struct graph *graph, const struct ra_value *shape)
{
    const struct ra_target *target = graph->analysis->target;
    return graph_new_node(graph, shape, set_minus(target->general, target->spill_clobbers));
}

static void store_at(struct graph *graph, uint32_t temporary, uint32_t position)
{
    const uint32_t time = graph_time(position, PHASE_STORE);
    graph_extend(&graph->nodes.items[temporary], time);
    graph_destroy(graph, time, time, graph->analysis->target->spill_clobbers);
}

static bool is_in_memory(const struct graph *graph, uint32_t value)
{
    return graph->nodes.items[graph->node_of[graph->web[value]]].spilled && !graph->analysis->lives[value].recomputable;
}

/* A copy that touches memory needs a register to pass through, and a rematerialisation one that it may write. */
static void spill_on_edge(struct graph *graph, const struct graph_occurrence *occurrence)
{
    static const struct ra_value scalar = { .size = 1, .alignment = 1 };
    const struct ra_analysis *analysis = graph->analysis;
    const uint32_t source = occurrence->index ? occurrence->operand : occurrence->value;
    const uint32_t phi = occurrence->index ? occurrence->value : occurrence->operand;
    uint32_t destination = graph->node_of[graph->web[phi]];
    if (is_in_memory(graph, phi) || is_in_memory(graph, source)) {
        uint32_t *temporary = &graph->edge_temporary[occurrence->block];
        if (*temporary == RA_NONE) {
            *temporary = new_memory_temporary(graph, &scalar);
            for (enum graph_phase phase = PHASE_READ; phase <= PHASE_WRITE; phase++) {
                const uint32_t time = graph_time(occurrence->position, phase);
                graph_extend(&graph->nodes.items[*temporary], time);
                graph_destroy(graph, time, time, analysis->target->spill_clobbers);
            }
        }
        destination = *temporary;
    }
    struct graph_node *node = &graph->nodes.items[destination];
    if (analysis->lives[source].recomputable)
        node->domain = set_and(node->domain, ra_recompute_targets(analysis, source));
}

static uint32_t temporary_for_use(struct graph *graph, const struct graph_occurrence *use)
{
    const struct ra_analysis *analysis = graph->analysis;
    const struct ra_value *shape = &analysis->program->values[use->value];
    const bool uniform = analysis->lives[use->value].recomputable;
    const uint32_t time = graph_time(uniform ? use->position : sequence_around(graph, use).first, PHASE_FILL);
    const uint32_t temporary = uniform ? graph_new_node(graph, shape, ra_recompute_targets(analysis, use->value))
                                       : new_memory_temporary(graph, shape);
    graph_extend(&graph->nodes.items[temporary], time);
    if (!uniform)
        graph_destroy(graph, time - 1, time, analysis->target->spill_clobbers);
    graph->operands[use->operand].loads = true;
    return temporary;
}

static uint32_t temporary_for_result(struct graph *graph, const struct graph_occurrence *result)
{
    const struct ra_analysis *analysis = graph->analysis;
    const struct ra_value *shape = &analysis->program->values[result->value];
    if (analysis->lives[result->value].recomputable)
        return graph_new_node(graph, shape, graph->usable);
    const struct ra_instruction *instruction = graph_instruction(graph, result);
    const uint32_t tie = instruction->operands[result->index].tie;
    const struct graph_operand *uses = &graph->operands[result->operand - result->index + instruction->result_count];
    const uint32_t temporary =
        tie != RA_NO_TIE && uses[tie].carrier == RA_NONE ? uses[tie].holder : new_memory_temporary(graph, shape);
    const uint32_t last = sequence_around(graph, result).last;
    if (ra_live_after(analysis, result->block, last, result->value))
        store_at(graph, temporary, last);
    return temporary;
}

/* Takes from a temporary what the instructions that it lives across destroy. */
static void avoid_clobbers(struct graph *graph, uint32_t temporary, const struct graph_occurrence *occurrence)
{
    struct graph_node *node = &graph->nodes.items[temporary];
    const struct ra_instruction *instruction = graph_instruction(graph, occurrence);
    for (uint32_t position = node->start / PHASE_COUNT; graph_time(position, PHASE_WRITE) <= node->end; position++)
        if (graph_time(position, PHASE_READ) >= node->start) {
            const uint8_t clobbers = instruction[(int32_t)(position - occurrence->position)].clobbers;
            node->domain = set_minus(node->domain, graph->analysis->target->sets[clobbers]);
        }
}

void graph_spill(struct graph *graph, uint32_t node)
{
    const struct ra_analysis *analysis = graph->analysis;
    const uint32_t web = graph->nodes.items[node].web, first_temporary = graph->nodes.count;
    if (!graph->uses_memory && !analysis->lives[web].recomputable)
        start_using_memory(graph);
    graph_remove(graph, node);
    const struct graph_occurrence *previous = NULL;
    for (uint32_t o = graph->first_occurrence[web]; o < graph->first_occurrence[web + 1]; o++) {
        const struct graph_occurrence *occurrence = &graph->occurrences[o];
        if (occurrence->role == ROLE_EDGE) {
            spill_on_edge(graph, occurrence);
        } else if (occurrence->role == ROLE_ARRIVAL) {
            const struct ra_value *shape = &analysis->program->values[occurrence->value];
            const uint32_t temporary = graph->arrival_holder[occurrence->value] = new_memory_temporary(graph, shape);
            graph->nodes.items[temporary].fixed = shape->fixed;
            graph_extend(&graph->nodes.items[temporary], graph_time(0, PHASE_WRITE));
            store_at(graph, temporary, 0);
        } else {
            const uint32_t temporary = is_definition(graph, occurrence) ? temporary_for_result(graph, occurrence)
                                       : follows_on(graph, previous, occurrence)
                                           ? graph->operands[previous->operand].holder
                                           : temporary_for_use(graph, occurrence);
            graph_bind(graph, occurrence, temporary);
            avoid_clobbers(graph, temporary, occurrence);
        }
        previous = occurrence;
    }
    for (uint32_t temporary = first_temporary; temporary < graph->nodes.count; temporary++)
        graph_insert(graph, temporary);
}
