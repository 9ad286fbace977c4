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

void graph_find(struct graph *graph, uint32_t start, uint32_t end, uint32_t except)
{
    graph->neighbours.count = 0;
    LIST_RESERVE(graph->analysis->arena, &graph->neighbours, graph->nodes.count);
    const uint32_t first = start / GRAPH_STRETCH;
    for (uint32_t s = first; s <= end / GRAPH_STRETCH; s++) {
        const uint32_t earliest = s == first ? 0 : s * GRAPH_STRETCH; /* the others were met in an earlier stretch */
        for (uint32_t i = 0; i < graph->stretches[s].count; i++) {
            const struct graph_span *span = &graph->stretches[s].items[i];
            graph->neighbours.items[graph->neighbours.count] = span->node;
            graph->neighbours.count +=
                (span->start >= earliest) & (span->start <= end) & (span->end >= start) & (span->node != except);
        }
    }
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
}

void graph_remove(struct graph *graph, uint32_t index)
{
    struct graph_node *node = &graph->nodes.items[index];
    graph_find(graph, node->start, node->end, index);
    for (uint32_t n = 0; n < graph->neighbours.count; n++)
        graph->nodes.items[graph->neighbours.items[n]].degree -= node->shape->size;
    for (uint32_t s = node->start / GRAPH_STRETCH; s <= node->end / GRAPH_STRETCH; s++) {
        struct graph_span *span = graph->stretches[s].items;
        while (span->node != index)
            span++;
        *span = graph->stretches[s].items[--graph->stretches[s].count];
    }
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
