/* One block as a graph, and an order of its nodes: what order.c and order_cost.c share. */
#ifndef COMPILER_SCHEDULE_ORDER_GRAPH_H
#define COMPILER_SCHEDULE_ORDER_GRAPH_H

#include "compiler/ir/ir.h"

#define NO_NODE UINT32_MAX

struct order_node {
    ir_value value;
    uint32_t first_input, first_predecessor; /* its lists end where the next node's begin */
    uint32_t first_result, result_count;
    uint32_t waiting; /* predecessors that have not run */
    bool done, root, computes;
};

/* A value that the block makes or reads. */
struct order_value {
    ir_value value;
    uint32_t maker; /* a node, or NO_NODE */
    uint32_t use_count, uses_left;
    bool live_out;
};

/* For each key, a list of nodes. */
struct order_inverse {
    uint32_t *starts, *nodes;
};

struct order_graph {
    struct arena *arena;
    struct order_node *nodes;
    uint32_t count, live_in;
    LIST_OF(struct order_value) locals;
    index_list inputs, predecessors;
    struct order_inverse users, successors;
    index_list roots; /* in the order in which the walk takes them */
    bool looks_ahead; /* an operation also runs if that lets another free a register */
    bool eager;       /* all arithmetic runs as soon as it is ready */
};

struct order_outcome {
    uint32_t *nodes, *pressures;
    uint32_t count, peak;
    uint64_t cost;
};

/* Grows with the spills and fills that the order would need; if there would be none, with its peak. */
uint64_t order_cost(const struct order_graph *graph, const struct order_outcome *outcome, uint32_t registers);

#endif
