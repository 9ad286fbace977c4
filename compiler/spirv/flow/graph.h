/* Arranges the blocks of a function as a tree that can be written with IF and LOOP alone, after Ramsey, "Beyond
 * Relooper" (2022).
 *
 * A block that one edge leads to is `inlined` on that edge. So when an arm of a selection leaves, the rest of the
 * region becomes the other arm. Any other block is a `follower` of its immediate dominator: it comes after that
 * block's branch and all that is inlined there. A follower that some paths pass by is `flagged`: the edges to it set a
 * flag, and it stands under an IF on that flag.
 *
 * A loop is two nodes. The outer one has the inner one, the header block, as its only successor, and the merge block
 * as a follower. The inner one's flag says whether to go round again.
 *
 * Where the tree would grow too deep it is flattened: every block below becomes a follower of the same ancestor. */
#ifndef COMPILER_SPIRV_FLOW_GRAPH_H
#define COMPILER_SPIRV_FLOW_GRAPH_H

#include "compiler/spirv/values/types.h"

enum {
    NODE_EXIT, /* where returns go; also stands for no node */
    NODE_ENTRY,
    MAX_CHAINED_CASES = 8, /* of a switch, that are nested in one another's ELSE */
};

struct spirv_case_literal {
    uint32_t literal, high; /* `high` for a selector of two words */
    const struct spirv_case_literal *next;
};

struct spirv_edge {
    uint32_t target;
    const struct spirv_case_literal *cases; /* of a switch */
};

struct spirv_node {
    uint32_t label;
    uint32_t start, end; /* the offsets of the block's first instruction and of its terminator */
    uint32_t loop_merge; /* of an outer node, the offset of the OpLoopMerge; else 0 */
    bool is_header;      /* the inner node of a loop */
    bool has_phis;

    /* All edges have different targets. The last is taken when the conditions of the others fail. */
    struct spirv_edge *edges;
    uint32_t edge_count;

    bool inlined, flagged;
    uint32_t first_follower, next_follower;
    uint32_t destination; /* where all paths go when they leave this node's subtree, if that is one flagged node */

    struct spirv_node_state {
        bool reached, preset;     /* preset: an enclosing branch has set the flag */
        bool running;             /* of an inner node: its LOOP is open */
        uint32_t flag, first_phi; /* local objects */
        uint32_t line;            /* where its block ends */
        uint32_t last_pair;       /* of its phis, that an edge has used */
    } state;                      /* in the present inlining of the function */
};

struct spirv_function {
    uint32_t offset; /* of its OpFunction */
    const struct spirv_type *return_type;
    uint32_t node_count;
    struct spirv_node *nodes; /* NULL until it is first called */
    bool running;
    uint32_t result; /* the local object for the present inlining's return value */
};

/* Whether `target` is inlined on the edge from `source`: an inner node is, but not on the edges that repeat it. */
static inline bool is_inlined(const struct spirv_node *source, const struct spirv_node *target)
{
    return target->inlined && (!target->is_header || source->loop_merge);
}

/* Finds the function's blocks and their edges. */
void spirv_find_blocks(struct spirv_reader *reader, struct spirv_function *function);

/* Then sets `inlined`, `flagged`, `destination` and the followers. */
void spirv_arrange_blocks(struct spirv_reader *reader, struct spirv_function *function);

/* The node of a label in this function; of a loop, the outer one. */
uint32_t spirv_node_of(struct spirv_reader *reader, const struct spirv_function *function, uint32_t label);

#endif
