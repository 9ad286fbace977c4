/* Optimistic colouring (Briggs, 1994), with degrees that mind the classes (Runeson and Nystrom, 2003). */
#include "ra/graph/graph.h"
#include "ra/sort.h"
#include "ra/tuning.h"

enum {
    FIRST_IN_FILE = 3, /* the registers below it bring the payload */
    GROUP = 64,        /* nodes that share one cached minimum */
    REMOVED = INT32_MAX,
};

/* The nodes that have yet to be pushed, from the longest life to the shortest. */
struct simplifier {
    struct graph *graph;
    uint64_t *order; /* the low half is the node */
    uint32_t count;
    uint32_t *rank;  /* by node; RA_NONE if it is not in `order` */
    int32_t *excess; /* by rank: how many of its places its neighbours can block, less how many it has */
    int32_t *least;  /* by group */
    index_list stack;
};

/* The most places of `node` that `neighbour` can block. */
static int32_t blocked(const struct graph_node *node, const struct graph_node *neighbour)
{
    if (!set_meets(node->domain, neighbour->domain))
        return 0;
    const uint32_t reach = (uint32_t)node->shape->size + neighbour->shape->size - 1;
    return (int32_t)(node->shape->alignment == 1 ? reach : divide_up(reach, node->shape->alignment));
}

static void find_neighbours(struct graph *graph, uint32_t node)
{
    graph_find(graph, graph->nodes.items[node].start, graph->nodes.items[node].end, node);
}

static void refresh_group(struct simplifier *simplifier, uint32_t group)
{
    int32_t least = REMOVED;
    for (uint32_t r = group * GROUP; r < min_u32((group + 1) * GROUP, simplifier->count); r++)
        least = simplifier->excess[r] < least ? simplifier->excess[r] : least;
    simplifier->least[group] = least;
}

static void push(struct simplifier *simplifier, uint32_t rank)
{
    struct graph *graph = simplifier->graph;
    const uint32_t node = (uint32_t)simplifier->order[rank];
    simplifier->excess[rank] = REMOVED;
    simplifier->rank[node] = RA_NONE;
    simplifier->stack.items[simplifier->stack.count++] = node;
    find_neighbours(graph, node);
    for (uint32_t n = 0; n < graph->neighbours.count; n++) {
        const uint32_t other = simplifier->rank[graph->neighbours.items[n]];
        if (other == RA_NONE)
            continue;
        simplifier->excess[other] -=
            blocked(&graph->nodes.items[graph->neighbours.items[n]], &graph->nodes.items[node]);
        if (simplifier->excess[other] < simplifier->least[other / GROUP])
            simplifier->least[other / GROUP] = simplifier->excess[other];
    }
}

/* Pushes the nodes that are sure of a colour; if there is none, the one that comes nearest. */
static void sweep(struct simplifier *simplifier)
{
    const uint32_t before = simplifier->stack.count;
    uint32_t nearest = 0;
    for (uint32_t group = 0; group < divide_up(simplifier->count, GROUP); group++) {
        if (simplifier->least[group] < 0) {
            for (uint32_t r = group * GROUP; r < min_u32((group + 1) * GROUP, simplifier->count); r++)
                if (simplifier->excess[r] < 0)
                    push(simplifier, r);
            refresh_group(simplifier, group);
        }
        nearest = simplifier->least[group] < simplifier->least[nearest] ? group : nearest;
    }
    if (simplifier->stack.count > before)
        return;
    uint32_t rank = nearest * GROUP;
    while (simplifier->excess[rank] != simplifier->least[nearest])
        rank++;
    push(simplifier, rank);
    refresh_group(simplifier, nearest);
}

static void simplify(struct simplifier *simplifier, struct arena *arena)
{
    struct graph *graph = simplifier->graph;
    simplifier->rank = ra_array_of_none(arena, graph->nodes.count, sizeof(uint32_t));
    simplifier->excess = ARENA_UNINITIALISED(arena, int32_t, simplifier->count);
    simplifier->least = ARENA_UNINITIALISED(arena, int32_t, divide_up(simplifier->count, GROUP));
    LIST_RESERVE(arena, &simplifier->stack, simplifier->count);
    for (uint32_t r = 0; r < simplifier->count; r++) {
        const uint32_t index = (uint32_t)simplifier->order[r];
        const struct graph_node *node = &graph->nodes.items[index];
        int32_t excess = -(int32_t)set_count(set_starts(node->domain, node->shape));
        find_neighbours(graph, index);
        for (uint32_t n = 0; n < graph->neighbours.count; n++)
            excess += blocked(node, &graph->nodes.items[graph->neighbours.items[n]]);
        simplifier->rank[index] = r;
        simplifier->excess[r] = excess;
    }
    for (uint32_t group = 0; group < divide_up(simplifier->count, GROUP); group++)
        refresh_group(simplifier, group);
    while (simplifier->stack.count < simplifier->count)
        sweep(simplifier);
}

static struct ra_set free_places(struct graph *graph, uint32_t index)
{
    struct ra_set room = graph->nodes.items[index].domain;
    find_neighbours(graph, index);
    for (uint32_t n = 0; n < graph->neighbours.count; n++) {
        const struct graph_node *neighbour = &graph->nodes.items[graph->neighbours.items[n]];
        if (neighbour->colour != RA_NO_REGISTER)
            room = set_minus(room, set_range(neighbour->colour, neighbour->shape->size));
    }
    return set_starts(room, graph->nodes.items[index].shape);
}

struct cursors {
    uint32_t accumulator, file;
};

static uint32_t choose_colour(const struct ra_target *target, const struct graph_node *node, struct ra_set places,
                              struct cursors *cursors)
{
    if (set_meets(places, target->special))
        return set_first(set_and(places, target->special));
    const struct ra_set file = set_minus(places, target->accumulators);
    const bool accumulator =
        set_meets(places, target->accumulators) &&
        ((node->end - node->start) / PHASE_COUNT <= GRAPH_SHORT_LIFE || set_count(file) < GRAPH_FEW_FREE);
    uint32_t *cursor = accumulator ? &cursors->accumulator : &cursors->file;
    const uint32_t colour =
        set_next_round(accumulator ? set_and(places, target->accumulators) : set_shun(file, target->avoided), *cursor);
    *cursor = colour == RA_NO_REGISTER ? 0 : colour + 1;
    return colour;
}

/* Clears the colours but for those of the pre-coloured nodes, and sorts the others. */
static uint32_t list_nodes(struct graph *graph, uint64_t *order, bool by_start)
{
    uint32_t count = 0;
    for (uint32_t n = 0; n < graph->nodes.count; n++) {
        struct graph_node *node = &graph->nodes.items[n];
        const bool precoloured = !by_start && node->fixed != RA_NO_REGISTER &&
                                 set_within(set_range(node->fixed, node->shape->size), node->domain);
        node->colour = precoloured ? node->fixed : RA_NO_REGISTER;
        if (!node->spilled && !precoloured)
            order[count++] = (uint64_t)(by_start ? node->start : ~(node->end - node->start)) << 32 | n;
    }
    ra_sort(order, count);
    return count;
}

uint32_t graph_colour(struct graph *graph)
{
    struct arena *arena = arena_child(graph->analysis->arena);
    struct simplifier simplifier = { .graph = graph,
                                     .order = ARENA_UNINITIALISED(arena, uint64_t, graph->nodes.count) };
    simplifier.count = list_nodes(graph, simplifier.order, false);
    simplify(&simplifier, arena);
    struct cursors cursors = { .file = FIRST_IN_FILE };
    uint32_t failed = RA_NONE;
    while (simplifier.stack.count && failed == RA_NONE) {
        const uint32_t index = simplifier.stack.items[--simplifier.stack.count];
        struct graph_node *node = &graph->nodes.items[index];
        node->colour = (uint8_t)choose_colour(graph->analysis->target, node, free_places(graph, index), &cursors);
        failed = node->colour == RA_NO_REGISTER ? index : RA_NONE;
    }
    arena_destroy(arena);
    return failed;
}

uint32_t graph_colour_tightly(struct graph *graph)
{
    struct arena *arena = arena_child(graph->analysis->arena);
    uint64_t *order = ARENA_UNINITIALISED(arena, uint64_t, graph->nodes.count);
    const uint32_t count = list_nodes(graph, order, true);
    uint32_t failed = RA_NONE;
    for (uint32_t r = 0; r < count && failed == RA_NONE; r++) {
        const uint32_t index = (uint32_t)order[r];
        struct ra_set places = free_places(graph, index);
        /* It leaves to the neighbours that are still to come what they could use. */
        for (uint32_t n = 0; n < graph->neighbours.count; n++)
            if (graph->nodes.items[graph->neighbours.items[n]].colour == RA_NO_REGISTER)
                places = set_shun(places, graph->nodes.items[graph->neighbours.items[n]].domain);
        graph->nodes.items[index].colour = (uint8_t)set_first(places);
        failed = set_any(places) ? RA_NONE : index;
    }
    arena_destroy(arena);
    return failed;
}
