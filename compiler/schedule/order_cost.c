/* What an order would cost in spills. Pressure alone cannot tell: of two orders that both keep 80 values live, one may
 * touch each value once and the other twice. So the allocator's rule is rehearsed: when the registers are full, the
 * value whose next use is furthest away goes to memory. */
#include "compiler/schedule/order_graph.h"

#include "compiler/tuning.h"
#include "ra/ra.h"

#define NO_USE UINT32_MAX

struct cost_value {
    uint32_t next_use; /* a position in the order, or NO_USE */
    uint8_t held;      /* its index in `held`, + 1 */
    bool is_stored;
};

struct cost_rehearsal {
    const struct order_graph *graph;
    struct cost_value *values; /* by local */
    uint32_t held[RA_MAX_REGISTERS], held_count, registers;
    uint32_t traffic;
};

/* Gives each input the position of its value's next use, and each value that of its first. */
static uint32_t *find_next_uses(struct cost_rehearsal *rehearsal, const struct order_outcome *outcome)
{
    const struct order_graph *graph = rehearsal->graph;
    uint32_t *next_uses = ARENA_UNINITIALISED(graph->arena, uint32_t, graph->inputs.count);
    for (uint32_t local = 0; local < graph->locals.count; local++) {
        const struct order_value *value = &graph->locals.items[local];
        rehearsal->values[local] = (struct cost_value){ .next_use = value->live_out ? outcome->count : NO_USE,
                                                        .is_stored = value->maker == NO_NODE };
    }
    for (uint32_t position = outcome->count; position-- > 0;) {
        const struct order_node *node = &graph->nodes[outcome->nodes[position]];
        for (uint32_t i = node[1].first_input; i-- > node->first_input;) {
            struct cost_value *value = &rehearsal->values[graph->inputs.items[i]];
            next_uses[i] = value->next_use;
            value->next_use = position;
        }
    }
    return next_uses;
}

static void release(struct cost_rehearsal *rehearsal, uint32_t local)
{
    const uint8_t held = rehearsal->values[local].held;
    const uint32_t last = rehearsal->held[--rehearsal->held_count];
    rehearsal->held[held - 1] = last;
    rehearsal->values[last].held = held;
    rehearsal->values[local].held = 0;
}

static void hold(struct cost_rehearsal *rehearsal, uint32_t local)
{
    struct cost_value *values = rehearsal->values;
    if (rehearsal->held_count == rehearsal->registers) {
        uint32_t victim = rehearsal->held[0], furthest = 0;
        for (uint32_t i = 0; i < rehearsal->held_count; i++) {
            const uint32_t next_use = values[rehearsal->held[i]].next_use;
            victim = next_use > furthest ? rehearsal->held[i] : victim;
            furthest = max_u32(furthest, next_use);
        }
        rehearsal->traffic += !values[victim].is_stored;
        values[victim].is_stored = true;
        release(rehearsal, victim);
    }
    rehearsal->held[rehearsal->held_count++] = local;
    values[local].held = (uint8_t)rehearsal->held_count;
}

/* The block starts with those of its inputs in registers that it reads first. */
static void hold_first_inputs(struct cost_rehearsal *rehearsal, const struct order_outcome *outcome)
{
    const struct order_graph *graph = rehearsal->graph;
    for (uint32_t position = 0; position < outcome->count; position++) {
        const struct order_node *node = &graph->nodes[outcome->nodes[position]];
        for (uint32_t i = node->first_input; i < node[1].first_input; i++) {
            const uint32_t local = graph->inputs.items[i];
            if (rehearsal->held_count == rehearsal->registers)
                return;
            if (graph->locals.items[local].maker == NO_NODE && !rehearsal->values[local].held)
                hold(rehearsal, local);
        }
    }
}

static uint32_t count_traffic(const struct order_graph *graph, const struct order_outcome *outcome, uint32_t registers)
{
    struct cost_rehearsal rehearsal = { .graph = graph,
                                        .values =
                                            ARENA_UNINITIALISED(graph->arena, struct cost_value, graph->locals.count),
                                        .registers = registers };
    const uint32_t *next_uses = find_next_uses(&rehearsal, outcome);
    hold_first_inputs(&rehearsal, outcome);
    for (uint32_t position = 0; position < outcome->count; position++) {
        const struct order_node *node = &graph->nodes[outcome->nodes[position]];
        for (uint32_t i = node->first_input; i < node[1].first_input; i++) {
            const uint32_t local = graph->inputs.items[i];
            if (!rehearsal.values[local].held) {
                rehearsal.traffic++;
                hold(&rehearsal, local);
            }
            rehearsal.values[local].next_use = next_uses[i];
            if (next_uses[i] == NO_USE)
                release(&rehearsal, local);
        }
        for (uint32_t local = node->first_result; local < node->first_result + node->result_count; local++)
            if (rehearsal.values[local].next_use != NO_USE)
                hold(&rehearsal, local);
    }
    return rehearsal.traffic;
}

uint64_t order_cost(const struct order_graph *graph, const struct order_outcome *outcome, uint32_t registers)
{
    if (outcome->peak <= registers)
        return outcome->peak;
    uint64_t excess = 0;
    for (uint32_t i = 0; i < outcome->count; i++)
        excess += outcome->pressures[i] - min_u32(outcome->pressures[i], registers);
    return registers + excess + (uint64_t)count_traffic(graph, outcome, registers) * ORDER_WEIGHT_OF_TRAFFIC;
}
