/* The `graph` allocator: optimistic colouring of an interference graph, with spills everywhere, as Mesa does it.
 *
 * A node is a web, or a temporary of the spill code, with one interval of time. Two nodes interfere if their intervals
 * overlap, so the graph keeps no edges: it keeps, for each stretch of time, the nodes that are alive in it. Spilling
 * takes one node out and puts temporaries in; the graph is never rebuilt. */
#ifndef RA_GRAPH_GRAPH_H
#define RA_GRAPH_GRAPH_H

#include "ra/webs.h"

/* What happens at one position, in order. */
enum graph_phase {
    PHASE_FILL,
    PHASE_MOVE_IN,
    PHASE_READ,
    PHASE_WRITE,
    PHASE_MOVE_OUT,
    PHASE_STORE,
    PHASE_COUNT,
};

static inline uint32_t graph_time(uint32_t position, enum graph_phase phase)
{
    return position * PHASE_COUNT + phase;
}

struct graph_node {
    struct ra_set domain; /* its class, less the registers that are implicitly written while it lives */
    uint32_t start, end;  /* times, both included */
    uint32_t degree;      /* the weight of its neighbours */
    uint32_t web;         /* that it stands for; RA_NONE for a temporary */
    uint64_t cost;        /* of spilling it; 0 if that may not be done */
    const struct ra_value *shape;
    uint8_t fixed, colour;
    bool in_graph, spilled;
};

enum {
    GRAPH_STRETCH = 32 * PHASE_COUNT
};

struct graph_span {
    uint32_t node, start, end;
};

enum graph_role {
    ROLE_OPERAND,
    ROLE_ARRIVAL, /* a fixed value at the entry */
    ROLE_EDGE,    /* a phi or its source at the end of a predecessor, where the two are in different webs */
};

struct graph_occurrence {
    uint32_t value, block, position;
    uint32_t operand; /* by the numbers of the analysis; of an edge: the value at the other end of the copy */
    uint16_t index;   /* of the operand in its instruction */
    uint8_t role;
};

#define GRAPH_INTO_RESULT (RA_NONE - 1)

struct graph_operand {
    uint32_t holder;  /* the node that has the value here */
    uint32_t carrier; /* the node that the instruction works on instead, by way of a move; GRAPH_INTO_RESULT if that is
                         the holder of the result tied to this use; or RA_NONE */
    bool loads;       /* the holder must first be filled or rematerialised */
};

struct graph {
    const struct ra_analysis *analysis;
    const uint32_t *web;
    struct ra_set usable; /* the general and special registers, less those that the spill code owns */
    bool shares_fills;    /* consecutive instructions read one temporary */
    bool uses_memory;
    LIST_OF(struct graph_node) nodes;
    LIST_OF(struct graph_span) * stretches;
    index_list neighbours;      /* the answer of the last query */
    uint32_t *node_of;          /* by web */
    uint32_t *arrival_holder;   /* by fixed value */
    uint32_t *edge_temporary;   /* by block: the node kept free for copies through memory at its end, or RA_NONE */
    uint32_t *first_occurrence; /* by web, and one more */
    struct graph_occurrence *occurrences; /* by web, then in order */
    struct graph_operand *operands;
};

static inline const struct ra_instruction *graph_instruction(const struct graph *graph,
                                                             const struct graph_occurrence *occurrence)
{
    const uint32_t index = occurrence->position - graph->analysis->blocks[occurrence->block].start - 1;
    return &graph->analysis->program->blocks[occurrence->block].instructions.items[index];
}

/* The graph of the program with nothing spilled. */
struct graph *graph_build(const struct ra_analysis *analysis, const uint32_t *web, bool shares_fills);

/* A node with no interval yet. It joins the graph with `graph_insert`. */
uint32_t graph_new_node(struct graph *graph, const struct ra_value *shape, struct ra_set domain);
void graph_extend(struct graph_node *node, uint32_t time);
void graph_insert(struct graph *graph, uint32_t index);
void graph_remove(struct graph *graph, uint32_t index);

/* Makes node `index` the holder of an operand: widens its interval and narrows its class. */
void graph_bind(struct graph *graph, const struct graph_occurrence *occurrence, uint32_t index);

/* Puts in `graph->neighbours` the nodes but `except` that are alive at some time from `start` to `end`. */
void graph_find(struct graph *graph, uint32_t start, uint32_t end, uint32_t except);

/* Takes `registers` from the nodes that are alive all the time from `start` to `end`. */
void graph_destroy(struct graph *graph, uint32_t start, uint32_t end, struct ra_set registers);

/* Colours every node and returns RA_NONE, or returns one that got no colour. */
uint32_t graph_colour(struct graph *graph);

/* The same, packing the nodes in the order of their starts: the last resort when nothing is left to spill. */
uint32_t graph_colour_tightly(struct graph *graph);

/* Sets the cost of each web's node. */
void graph_find_costs(struct graph *graph);

/* Replaces a web's node by temporaries around its occurrences. */
void graph_spill(struct graph *graph, uint32_t node);

/* Writes the program of a coloured graph. */
void graph_write(struct graph *graph, struct arena *arena, struct ra_result *result);

#endif
