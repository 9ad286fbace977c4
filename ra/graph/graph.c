/* The rounds of the `graph` allocator: colour, and if that fails, spill the node with the most benefit for its cost. */
#include "ra/graph/graph.h"

#include "ra/allocators.h"
#include "ra/tuning.h"

struct rounds {
    struct graph *graph;
    bool no_spills;
    uint32_t count, spilled;
    int32_t *loads[2];     /* by time: the weight of all nodes, and of those that only the file can take */
    index_list candidates; /* the nodes whose spilling could help */
};

static bool is_uniform(const struct graph *graph, uint32_t node)
{
    return graph->analysis->lives[graph->nodes.items[node].web].recomputable;
}

static void nominate(struct rounds *rounds, uint32_t index)
{
    const struct graph_node *node = &rounds->graph->nodes.items[index];
    if (node->cost && !node->spilled && (!rounds->no_spills || is_uniform(rounds->graph, index)))
        LIST_PUSH(rounds->graph->analysis->arena, &rounds->candidates, index);
}

/* Where more is alive than there are registers, colouring need not be tried. Returns whether there is such a time,
 * and nominates the nodes that are alive at one. */
static bool nominate_at_overloads(struct rounds *rounds)
{
    const struct graph *graph = rounds->graph;
    const struct ra_target *target = graph->analysis->target;
    const struct ra_set general = set_and(graph->usable, target->general);
    const struct ra_set rooms[2] = { general,
                                     set_minus(general, set_or(target->accumulators, target->spill_clobbers)) };
    const uint32_t time_count = graph_time(graph->analysis->position_count, PHASE_FILL) + 1;
    int32_t *all = rounds->loads[0], *confined = rounds->loads[1];
    memset(all, 0, time_count * sizeof *all);
    memset(confined, 0, time_count * sizeof *confined);
    for (uint32_t n = 0; n < graph->nodes.count; n++) {
        const struct graph_node *node = &graph->nodes.items[n];
        for (uint32_t r = 0; r < 2 && !node->spilled && set_within(node->domain, rooms[r]); r++) {
            rounds->loads[r][node->start] += node->shape->size;
            rounds->loads[r][node->end + 1] -= node->shape->size;
        }
    }
    /* `all` becomes the number of overloads before each time. */
    const int32_t all_room = (int32_t)set_count(rooms[0]), confined_room = (int32_t)set_count(rooms[1]);
    int32_t load = 0, confined_load = 0, overloads = 0;
    for (uint32_t time = 0; time < time_count; time++) {
        load += all[time];
        confined_load += confined[time];
        all[time] = overloads;
        overloads += load > all_room || confined_load > confined_room;
    }
    for (uint32_t n = 0; n < graph->nodes.count && overloads; n++)
        if (all[graph->nodes.items[n].end + 1] > all[graph->nodes.items[n].start])
            nominate(rounds, n);
    return overloads > 0;
}

static void nominate_around(struct rounds *rounds, uint32_t failed)
{
    struct graph *graph = rounds->graph;
    graph_find(graph, graph->nodes.items[failed].start, graph->nodes.items[failed].end, RA_NONE);
    for (uint32_t n = 0; n < graph->neighbours.count; n++)
        nominate(rounds, graph->neighbours.items[n]);
}

static uint32_t best_candidate(const struct rounds *rounds)
{
    uint32_t best = RA_NONE;
    double most = -1;
    for (uint32_t c = 0; c < rounds->candidates.count; c++) {
        const struct graph_node *node = &rounds->graph->nodes.items[rounds->candidates.items[c]];
        const double worth = (double)node->degree * node->shape->size / (double)node->cost;
        if (!node->spilled && worth > most) {
            most = worth;
            best = rounds->candidates.items[c];
        }
    }
    return best;
}

static void spill_round(struct rounds *rounds)
{
    const uint32_t most = rounds->spilled < GRAPH_SINGLE_SPILLS ? 1 : GRAPH_BATCH;
    rounds->count++;
    for (uint32_t taken = 0; taken < most; taken++) {
        const uint32_t node = best_candidate(rounds);
        if (node == RA_NONE || (taken && !is_uniform(rounds->graph, node)))
            break;
        graph_spill(rounds->graph, node);
        rounds->spilled++;
        if (!is_uniform(rounds->graph, node))
            break;
    }
}

static void force_spills(struct rounds *rounds, uint32_t count)
{
    for (uint32_t n = 0; n < rounds->graph->nodes.count; n++)
        if (rounds->graph->nodes.items[n].cost && !is_uniform(rounds->graph, n))
            nominate(rounds, n);
    for (uint32_t taken = 0; taken < min_u32(count, rounds->candidates.count); taken++)
        graph_spill(rounds->graph, best_candidate(rounds));
}

static bool colour_in_rounds(struct rounds *rounds)
{
    for (;;) {
        rounds->candidates.count = 0;
        if (!nominate_at_overloads(rounds)) {
            uint32_t failed = graph_colour(rounds->graph);
            if (failed != RA_NONE)
                nominate_around(rounds, failed);
            if (failed != RA_NONE && !rounds->candidates.count &&
                (failed = graph_colour_tightly(rounds->graph)) != RA_NONE)
                nominate_around(rounds, failed);
            if (failed == RA_NONE)
                return true;
        }
        if (!rounds->candidates.count)
            return false;
        spill_round(rounds);
    }
}

bool ra_allocate_graph(const struct ra_analysis *analysis, const struct ra_options *options, struct arena *arena,
                       struct ra_result *result, struct error *error)
{
    const uint32_t room = set_count(set_or(analysis->target->general, analysis->target->special));
    if (options->no_spills && analysis->peak.pressure > room + analysis->recomputable_count)
        return ra_fail_for_registers(analysis, true, error);
    const uint32_t *web = ra_find_webs(analysis, WEBS_OF_VARIABLES).web;
    struct rounds rounds = { .no_spills = options->no_spills };
    for (uint32_t l = 0; l < COUNT_OF(rounds.loads); l++)
        rounds.loads[l] =
            ARENA_UNINITIALISED(analysis->arena, int32_t, graph_time(analysis->position_count, PHASE_FILL) + 1);
    /* A shared fill lives longer and cannot be spilled, so the smallest files may have to do without. */
    for (uint32_t attempt = 0; attempt < (options->no_spills ? 1 : 2); attempt++) {
        rounds.graph = graph_build(analysis, web, attempt == 0);
        rounds.candidates.count = rounds.spilled = 0;
        force_spills(&rounds, options->force_spills);
        if (colour_in_rounds(&rounds)) {
            graph_write(rounds.graph, arena, result);
            result->rounds = rounds.count;
            return true;
        }
    }
    return ra_fail_for_registers(analysis, options->no_spills, error);
}
