/* Builds the graph: a node for each web, and a carrier where an operand cannot be in its web's register. */
#include "ra/graph/graph.h"

struct graph_builder {
    struct graph *graph;
    LIST_OF(struct graph_occurrence) occurrences; /* in order */
};

void graph_bind(struct graph *graph, const struct graph_occurrence *occurrence, uint32_t index)
{
    const struct ra_target *target = graph->analysis->target;
    const struct ra_instruction *instruction = graph_instruction(graph, occurrence);
    const struct ra_operand *operand = &instruction->operands[occurrence->index];
    struct graph_operand *bound = &graph->operands[occurrence->operand];
    struct graph_node *node = &graph->nodes.items[index];
    const bool is_result = occurrence->index < instruction->result_count;
    bound->holder = index;
    if (bound->carrier != RA_NONE) {
        node->domain = set_and(node->domain, target->general);
        graph_extend(node, graph_time(occurrence->position, is_result ? PHASE_MOVE_OUT : PHASE_MOVE_IN));
        return;
    }
    node->domain = set_and(node->domain, target->sets[operand->allowed]);
    graph_extend(node, graph_time(occurrence->position, is_result ? PHASE_WRITE : PHASE_READ));
    if (is_result && operand->tie != RA_NO_TIE) {
        const uint32_t use = (uint32_t)instruction->result_count + operand->tie;
        node->domain =
            set_and(node->domain, set_and(target->general, target->sets[instruction->operands[use].allowed]));
        graph_extend(node, graph_time(occurrence->position, PHASE_MOVE_IN));
    } else if (is_result && (instruction->flags & RA_SEPARATE)) {
        graph_extend(node, graph_time(occurrence->position, PHASE_READ));
    }
}

/* Such a class would tie a long life to a few registers, or leave it none. */
static bool is_narrow(const struct ra_target *target, uint32_t set)
{
    const struct ra_set file = set_minus(target->general, set_or(target->accumulators, target->spill_clobbers));
    return 2 * set_count(set_and(file, target->sets[set])) < set_count(file);
}

static uint32_t add_carrier(struct graph *graph, uint32_t value, struct ra_set allowed, uint32_t start, uint32_t end)
{
    const uint32_t node = graph_new_node(graph, &graph->analysis->program->values[value],
                                         set_and(allowed, graph->analysis->target->general));
    graph_extend(&graph->nodes.items[node], start);
    graph_extend(&graph->nodes.items[node], end);
    return node;
}

/* Whether a use other than `except` is in the web of the result. */
static bool reads_own_web(const struct graph *graph, const struct ra_instruction *instruction, uint32_t result,
                          uint32_t except)
{
    for (uint32_t u = instruction->result_count; u < ra_operand_count(instruction); u++)
        if (u != except &&
            graph->web[instruction->operands[u].value] == graph->web[instruction->operands[result].value])
            return true;
    return false;
}

static void carry_result(struct graph *graph, const struct ra_instruction *instruction, uint32_t position, uint32_t r,
                         struct graph_operand *bound)
{
    const struct ra_target *target = graph->analysis->target;
    const struct ra_operand *result = &instruction->operands[r];
    const uint32_t end = graph_time(position, PHASE_MOVE_OUT);
    if (result->tie == RA_NO_TIE) {
        const bool separate = instruction->flags & RA_SEPARATE;
        if (is_narrow(target, result->allowed) || (separate && reads_own_web(graph, instruction, r, RA_NONE)))
            bound[r].carrier = add_carrier(graph, result->value, target->sets[result->allowed],
                                           graph_time(position, separate ? PHASE_READ : PHASE_WRITE), end);
        return;
    }
    const uint32_t u = (uint32_t)instruction->result_count + result->tie;
    const struct ra_operand *use = &instruction->operands[u];
    const bool in_place = graph->web[use->value] == graph->web[result->value];
    if (is_narrow(target, result->allowed) || is_narrow(target, use->allowed) ||
        (!in_place && reads_own_web(graph, instruction, r, u)))
        bound[r].carrier = bound[u].carrier =
            add_carrier(graph, result->value, set_and(target->sets[result->allowed], target->sets[use->allowed]),
                        graph_time(position, PHASE_MOVE_IN), end);
    else if (!in_place)
        bound[u].carrier = GRAPH_INTO_RESULT;
}

static void note_instruction(struct graph_builder *builder, const struct ra_instruction *instruction, uint32_t block,
                             uint32_t position, uint32_t first_operand)
{
    struct graph *graph = builder->graph;
    const struct ra_target *target = graph->analysis->target;
    struct graph_operand *bound = graph->operands + first_operand;
    const uint32_t count = ra_operand_count(instruction);
    for (uint32_t o = 0; o < count; o++)
        bound[o] = (struct graph_operand){ .carrier = RA_NONE };
    for (uint32_t r = 0; r < instruction->result_count; r++)
        carry_result(graph, instruction, position, r, bound);
    for (uint32_t step = 0; step < count; step++) {
        const uint32_t o = (step + instruction->result_count) % count; /* the uses come first */
        const struct ra_operand *operand = &instruction->operands[o];
        if (bound[o].carrier == RA_NONE && is_narrow(target, operand->allowed))
            bound[o].carrier = add_carrier(graph, operand->value, target->sets[operand->allowed],
                                           graph_time(position, PHASE_MOVE_IN), graph_time(position, PHASE_READ));
        LIST_PUSH(graph->analysis->arena, &builder->occurrences,
                  { operand->value, block, position, first_operand + o, (uint16_t)o, ROLE_OPERAND });
    }
}

static struct graph_node *node_of_value(struct graph *graph, uint32_t value)
{
    const uint32_t web = graph->web[value];
    if (graph->node_of[web] == RA_NONE) {
        graph->node_of[web] = graph_new_node(graph, &graph->analysis->program->values[value], graph->usable);
        graph->nodes.items[graph->node_of[web]].web = web;
    }
    return &graph->nodes.items[graph->node_of[web]];
}

static void touch_by_move(struct graph *graph, uint32_t value, uint32_t time)
{
    struct graph_node *node = node_of_value(graph, value);
    node->domain = set_and(node->domain, graph->analysis->target->general);
    graph_extend(node, time);
}

static void note_edge(struct graph_builder *builder, uint32_t from, uint32_t to)
{
    struct graph *graph = builder->graph;
    const struct ra_analysis *analysis = graph->analysis;
    const struct ra_block *block = &analysis->program->blocks[to];
    const uint32_t position = analysis->blocks[from].end;
    for (uint32_t p = 0; p < block->phis.count; p++) {
        const uint32_t phi = block->phis.items[p].result;
        const uint32_t source = block->phis.items[p].sources[ra_edge_index(block, from)];
        if (analysis->lives[phi].use_count)
            touch_by_move(graph, phi, graph_time(position, PHASE_WRITE));
        if (source == RA_NO_VALUE)
            continue;
        const bool lives_on = ra_live_after(analysis, from, position, source);
        touch_by_move(graph, source, graph_time(position, lives_on ? PHASE_STORE : PHASE_READ));
        if (graph->web[phi] != graph->web[source] && analysis->lives[phi].use_count) {
            LIST_PUSH(analysis->arena, &builder->occurrences, { source, from, position, phi, 0, ROLE_EDGE });
            LIST_PUSH(analysis->arena, &builder->occurrences, { phi, from, position, source, 1, ROLE_EDGE });
        }
    }
}

static void note_program(struct graph_builder *builder)
{
    struct graph *graph = builder->graph;
    const struct ra_analysis *analysis = graph->analysis;
    for (uint32_t f = 0; f < analysis->fixed.count; f++) {
        const uint32_t value = analysis->fixed.items[f];
        touch_by_move(graph, value, graph_time(0, PHASE_WRITE));
        node_of_value(graph, value)->fixed = analysis->program->values[value].fixed;
        graph->arrival_holder[value] = graph->node_of[graph->web[value]];
        LIST_PUSH(analysis->arena, &builder->occurrences, { .value = value, .role = ROLE_ARRIVAL });
    }
    for (uint32_t b = 0; b < analysis->program->block_count; b++) {
        const struct ra_block *block = &analysis->program->blocks[b];
        uint32_t operand = analysis->blocks[b].first_operand;
        for (uint32_t i = 0; i < block->instructions.count; i++) {
            note_instruction(builder, &block->instructions.items[i], b, analysis->blocks[b].start + 1 + i, operand);
            operand += ra_operand_count(&block->instructions.items[i]);
        }
        for (uint32_t s = 0; s < block->successor_count; s++)
            note_edge(builder, b, block->successors[s]);
    }
}

static void sort_occurrences(struct graph_builder *builder)
{
    struct graph *graph = builder->graph;
    const uint32_t value_count = graph->analysis->program->value_count;
    uint32_t *first = ARENA_ARRAY(graph->analysis->arena, uint32_t, value_count + 1);
    for (uint32_t o = 0; o < builder->occurrences.count; o++)
        first[graph->web[builder->occurrences.items[o].value]]++;
    for (uint32_t v = 0; v < value_count; v++)
        first[v + 1] += first[v];
    graph->occurrences =
        ARENA_UNINITIALISED(graph->analysis->arena, struct graph_occurrence, builder->occurrences.count);
    for (uint32_t o = builder->occurrences.count; o-- > 0;)
        graph->occurrences[--first[graph->web[builder->occurrences.items[o].value]]] = builder->occurrences.items[o];
    graph->first_occurrence = first;
}

/* A carrier is not in the graph yet at this point, and lives through no instruction but its own. */
static void apply_clobbers(struct graph *graph)
{
    const struct ra_analysis *analysis = graph->analysis;
    for (uint32_t b = 0; b < analysis->program->block_count; b++) {
        const struct ra_block *block = &analysis->program->blocks[b];
        for (uint32_t i = 0, position = analysis->blocks[b].start + 1; i < block->instructions.count; i++, position++)
            if (block->instructions.items[i].clobbers)
                graph_destroy(graph, graph_time(position, PHASE_READ), graph_time(position, PHASE_WRITE),
                              analysis->target->sets[block->instructions.items[i].clobbers]);
    }
}

struct graph *graph_build(const struct ra_analysis *analysis, const uint32_t *web, bool shares_fills)
{
    const struct ra_program *program = analysis->program;
    struct arena *arena = analysis->arena;
    struct graph *graph = ARENA_NEW(arena, struct graph);
    graph->analysis = analysis;
    graph->web = web;
    graph->usable = set_or(analysis->target->general, analysis->target->special);
    graph->shares_fills = shares_fills;
    graph->stretches = arena_zeroed(arena, graph_time(analysis->position_count, PHASE_FILL) / GRAPH_STRETCH + 1,
                                    sizeof *graph->stretches);
    graph->node_of = ra_array_of_none(arena, program->value_count, sizeof(uint32_t));
    graph->arrival_holder = ra_array_of_none(arena, program->value_count, sizeof(uint32_t));
    graph->edge_temporary = ra_array_of_none(arena, program->block_count, sizeof(uint32_t));
    graph->operands = ARENA_UNINITIALISED(arena, struct graph_operand, analysis->operand_count);

    struct graph_builder builder = { .graph = graph };
    note_program(&builder);
    sort_occurrences(&builder);
    for (uint32_t o = 0; o < builder.occurrences.count; o++) {
        const struct graph_occurrence *occurrence = &builder.occurrences.items[o];
        node_of_value(graph, occurrence->value);
        if (occurrence->role == ROLE_OPERAND)
            graph_bind(graph, occurrence, graph->node_of[web[occurrence->value]]);
    }
    for (uint32_t v = 0; v < program->value_count; v++) {
        const struct ra_life *life = &analysis->lives[v];
        if (life->use_count && analysis->uses[life->first_use + life->use_count - 1].position < life->end)
            graph_extend(node_of_value(graph, v), graph_time(life->end, PHASE_STORE)); /* it lives round a loop */
    }
    for (uint32_t n = 0; n < graph->nodes.count; n++)
        if (graph->nodes.items[n].web != RA_NONE)
            graph_insert(graph, n);
    apply_clobbers(graph);
    for (uint32_t n = 0; n < graph->nodes.count; n++)
        if (graph->nodes.items[n].web == RA_NONE)
            graph_insert(graph, n);
    graph_find_costs(graph);
    return graph;
}
