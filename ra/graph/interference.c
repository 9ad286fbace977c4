/* The graph itself: nodes, their intervals, and the search for neighbours. */
#include "ra/graph/graph.h"

uint32_t graph_new_node(struct graph *graph, const struct ra_value *shape, struct ra_set domain)
{
    LIST_PUSH(graph->analysis->arena, &graph->nodes,
              { .domain = set_and(domain, graph->usable),
                .start = RA_NONE,
                .web = RA_NONE,
                .shape = shape,
                .fixed = RA_NO_REGISTER });
    return graph->nodes.count - 1;
}

void graph_extend(struct graph_node *node, uint32_t time)
{
    node->start = min_u32(node->start, time);
    node->end = max_u32(node->end, time);
}

static void find_among_all(struct graph *graph, uint32_t start, uint32_t end, uint32_t except)
{
    for (uint32_t index = 0; index < graph->nodes.count; index++) {
        const struct graph_node *node = &graph->nodes.items[index];
        if (node->in_graph && node->start <= end && node->end >= start && index != except)
            graph->neighbours.items[graph->neighbours.count++] = index;
    }
}

/* Also drops the spans of the nodes that have been removed. */
static void find_by_stretches(struct graph *graph, uint32_t start, uint32_t end, uint32_t except)
{
    const uint32_t first = start / GRAPH_STRETCH;
    for (uint32_t s = first; s <= end / GRAPH_STRETCH; s++) {
        const uint32_t earliest = s == first ? 0 : s * GRAPH_STRETCH; /* the others were met in an earlier stretch */
        for (uint32_t i = graph->stretches[s].count; i-- > 0;) {
            struct graph_span *span = &graph->stretches[s].items[i];
            if (!graph->nodes.items[span->node].in_graph) {
                *span = graph->stretches[s].items[--graph->stretches[s].count];
                continue;
            }
            graph->neighbours.items[graph->neighbours.count] = span->node;
            graph->neighbours.count +=
                (span->start >= earliest) & (span->start <= end) & (span->end >= start) & (span->node != except);
        }
    }
}

/* A long life under high pressure would meet the same nodes in stretch after stretch. */
void graph_find(struct graph *graph, uint32_t start, uint32_t end, uint32_t except)
{
    graph->neighbours.count = 0;
    LIST_RESERVE(graph->analysis->arena, &graph->neighbours, graph->nodes.count);
    uint64_t spans = 0;
    for (uint32_t s = start / GRAPH_STRETCH; s <= end / GRAPH_STRETCH; s++)
        spans += graph->stretches[s].count;
    (spans > 2 * (uint64_t)graph->nodes.count ? find_among_all : find_by_stretches)(graph, start, end, except);
}

void graph_insert(struct graph *graph, uint32_t index)
{
    struct graph_node *node = &graph->nodes.items[index];
    graph_find(graph, node->start, node->end, index);
    for (uint32_t n = 0; n < graph->neighbours.count; n++) {
        struct graph_node *neighbour = &graph->nodes.items[graph->neighbours.items[n]];
        neighbour->degree += node->shape->size;
        node->degree += neighbour->shape->size;
    }
    for (uint32_t s = node->start / GRAPH_STRETCH; s <= node->end / GRAPH_STRETCH; s++)
        LIST_PUSH(graph->analysis->arena, &graph->stretches[s], { index, node->start, node->end });
    node->in_graph = true;
}

void graph_remove(struct graph *graph, uint32_t index)
{
    struct graph_node *node = &graph->nodes.items[index];
    graph_find(graph, node->start, node->end, index);
    for (uint32_t n = 0; n < graph->neighbours.count; n++)
        graph->nodes.items[graph->neighbours.items[n]].degree -= node->shape->size;
    node->in_graph = false;
    node->spilled = true;
}

void graph_destroy(struct graph *graph, uint32_t start, uint32_t end, struct ra_set registers)
{
    graph_find(graph, start, start, RA_NONE);
    for (uint32_t n = 0; n < graph->neighbours.count; n++) {
        struct graph_node *node = &graph->nodes.items[graph->neighbours.items[n]];
        if (node->end >= end)
            node->domain = set_minus(node->domain, registers);
    }
}
