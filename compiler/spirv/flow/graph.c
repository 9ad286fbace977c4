/* Builds the tree that graph.h describes, in four steps: order the nodes so that all edges but those of loops go
 * forward; give each node its immediate dominator as parent; find which followers some path passes by; and flatten
 * what is nested too deep.
 *
 *       A           B and C each have one edge to them, so they are inlined in the arms of A's IF. D and E have two,
 *      / \          so they follow A. The edge from C to E passes D by, so D is flagged:
 *     B   C
 *     |  /|             A;  IF .. B; flag = 1  ELSE  C; flag = C's condition  END_IF
 *     D   |             IF flag  D  END_IF
 *      \  |             E
 *        E
 */
#include "compiler/spirv/flow/graph.h"

enum {
    FLATTEN_DEPTH = 40
};

#define ANYWHERE UINT32_MAX       /* paths leave a subtree for different nodes */
#define NOWHERE (UINT32_MAX - 1u) /* no path leaves it */

/* What the arranging knows of a node. */
struct spirv_place {
    bool seen, on_path, repeats;
    uint32_t edges_done;
    uint32_t rank; /* in reverse postorder */
    uint32_t parent, level;
    uint32_t jump;   /* a far ancestor, so that a common one is found in logarithmic time (Myers, 1983) */
    uint32_t depth;  /* of nesting */
    uint32_t anchor; /* the ancestor that takes all followers in a flattened part */
    uint32_t exit;
    uint64_t reach; /* the latest `position` that an edge of its subtree goes to */
};

struct spirv_tree {
    struct spirv_reader *reader;
    const struct spirv_function *function;
    struct spirv_node *nodes;
    struct spirv_place *places;
    uint32_t *order; /* the reachable nodes, in reverse postorder */
    uint32_t count;
};

/* An edge to a node on the path goes round a loop, and is turned from the outer node to the inner one. */
static void note_back_edge(struct spirv_tree *tree, const struct spirv_node *source, struct spirv_edge *edge)
{
    if (!tree->nodes[edge->target].loop_merge) {
        seek(tree->reader, source->end);
        INVALID(tree->reader, "it branches back to %%%u, which has no OpLoopMerge", tree->nodes[edge->target].label);
    }
    tree->places[edge->target++].repeats = true;
}

static void find_order(struct spirv_tree *tree)
{
    const uint32_t total = tree->function->node_count;
    uint32_t *path = ARENA_UNINITIALISED(tree->reader->scratch, uint32_t, total);
    uint32_t *order = ARENA_UNINITIALISED(tree->reader->scratch, uint32_t, total);
    uint32_t length = 1;
    path[0] = NODE_ENTRY;
    tree->places[NODE_EXIT].seen = tree->places[NODE_ENTRY].seen = tree->places[NODE_ENTRY].on_path = true;
    while (length) {
        const struct spirv_node *node = &tree->nodes[path[length - 1]];
        struct spirv_place *place = &tree->places[path[length - 1]];
        if (place->edges_done == node->edge_count) {
            place->on_path = false;
            place->rank = total - ++tree->count;
            order[place->rank] = path[--length];
            continue;
        }
        struct spirv_edge *edge = &node->edges[node->edge_count - ++place->edges_done];
        struct spirv_place *target = &tree->places[edge->target];
        if (target->on_path) {
            note_back_edge(tree, node, edge);
        } else if (!target->seen) {
            target->seen = target->on_path = true;
            path[length++] = edge->target;
        }
    }
    tree->order = order + total - tree->count;
}

static uint32_t common_ancestor(const struct spirv_place *places, uint32_t a, uint32_t b)
{
    while (places[a].level != places[b].level) {
        uint32_t *deeper = places[a].level > places[b].level ? &a : &b;
        const uint32_t level = min_u32(places[a].level, places[b].level);
        const struct spirv_place *place = &places[*deeper];
        *deeper = places[place->jump].level >= level ? place->jump : place->parent;
    }
    while (a != b) {
        const bool far = places[a].jump != places[b].jump;
        a = far ? places[a].jump : places[a].parent;
        b = far ? places[b].jump : places[b].parent;
    }
    return a;
}

static void add_predecessor(struct spirv_tree *tree, uint32_t target, uint32_t source)
{
    struct spirv_place *place = &tree->places[target];
    if (place->rank <= tree->places[source].rank)
        return;
    tree->nodes[target].inlined = !place->parent;
    place->parent = place->parent ? common_ancestor(tree->places, place->parent, source) : source;
}

static void find_parents(struct spirv_tree *tree)
{
    struct spirv_place *places = tree->places;
    for (uint32_t i = 0; i < tree->count; i++) {
        const uint32_t index = tree->order[i];
        const struct spirv_node *node = &tree->nodes[index];
        const struct spirv_place *parent = &places[places[index].parent];
        const struct spirv_place *far = &places[parent->jump];
        places[index].level = parent->level + 1;
        places[index].jump =
            parent->level - far->level == far->level - places[far->jump].level ? far->jump : places[index].parent;
        if (places[index].repeats) { /* as if by an edge of its own, the merge block stays outside the loop */
            seek(tree->reader, node->loop_merge);
            const uint32_t merge = spirv_node_of(tree->reader, tree->function, word(tree->reader, 1));
            add_predecessor(tree, merge, index);
            tree->nodes[index + 1].flagged = true;
        }
        for (uint32_t k = 0; k < node->edge_count; k++)
            add_predecessor(tree, node->edges[k].target, index);
    }
}

/* Orders the places that an edge can go to as they come in the program, seen from the edge: followers of a nearer
 * ancestor come first, and the end of a loop after the followers of its inner node. */
static uint64_t position(const struct spirv_tree *tree, uint32_t index)
{
    const struct spirv_place *place = &tree->places[index];
    if (index == NODE_EXIT)
        return UINT64_MAX;
    if (tree->nodes[index].is_header)
        return (uint64_t)(UINT32_MAX - place->level) << 32 | UINT32_MAX;
    return (uint64_t)(UINT32_MAX - tree->places[place->parent].level) << 32 | place->rank;
}

static void reach_to(struct spirv_place *place, uint64_t reach)
{
    if (reach > place->reach)
        place->reach = reach;
}

static void find_exits(struct spirv_tree *tree, uint32_t index)
{
    struct spirv_node *node = &tree->nodes[index];
    struct spirv_place *place = &tree->places[index];
    place->reach = 0;
    place->exit = NOWHERE;
    for (uint32_t k = 0; k < node->edge_count; k++) {
        const uint32_t target = node->edges[k].target;
        const bool inlined = is_inlined(node, &tree->nodes[target]);
        const uint32_t exit = inlined ? tree->places[target].exit : target;
        reach_to(place, inlined ? tree->places[target].reach : position(tree, target));
        if (exit != NOWHERE)
            place->exit = place->exit == NOWHERE || place->exit == exit ? exit : ANYWHERE;
    }
    if (place->repeats)
        place->exit = ANYWHERE;
    for (uint32_t follower = node->first_follower; follower; follower = tree->nodes[follower].next_follower) {
        tree->nodes[follower].flagged = place->reach > position(tree, follower);
        place->exit = tree->nodes[follower].flagged ? ANYWHERE : tree->places[follower].exit;
        reach_to(place, tree->places[follower].reach);
    }
}

/* Children come before their parents here, so each list of followers is built back to front. */
static void find_followers(struct spirv_tree *tree)
{
    for (uint32_t i = 0; i < tree->count; i++)
        tree->nodes[tree->order[i]].first_follower = NODE_EXIT;
    for (uint32_t i = tree->count; i-- > 0;) {
        const uint32_t index = tree->order[i];
        find_exits(tree, index);
        if (i > 0 && !tree->nodes[index].inlined) {
            struct spirv_node *parent = &tree->nodes[tree->places[index].parent];
            tree->nodes[index].next_follower = parent->first_follower;
            parent->first_follower = index;
        }
    }
}

static uint32_t nesting_added(const struct spirv_node *parent, const struct spirv_node *child)
{
    if (!child->inlined)
        return child->flagged || child->next_follower;
    return child->is_header ? 1 : min_u32(parent->edge_count - 1, MAX_CHAINED_CASES);
}

/* Says whether any node moved. */
static bool flatten(struct spirv_tree *tree)
{
    bool moved = false;
    for (uint32_t i = 1; i < tree->count; i++) {
        const uint32_t index = tree->order[i];
        struct spirv_node *node = &tree->nodes[index];
        struct spirv_place *place = &tree->places[index];
        const struct spirv_place *parent = &tree->places[place->parent];
        place->depth = parent->depth + nesting_added(&tree->nodes[place->parent], node);
        if (parent->anchor && !node->is_header) {
            place->parent = place->anchor = parent->anchor;
            node->inlined = false;
            moved = true;
        } else if (place->depth >= FLATTEN_DEPTH) {
            place->anchor = index;
        }
        place->level = tree->places[place->parent].level + 1;
    }
    return moved;
}

void spirv_arrange_blocks(struct spirv_reader *reader, struct spirv_function *function)
{
    struct spirv_tree tree = { .reader = reader, .function = function, .nodes = function->nodes };
    tree.places = ARENA_ARRAY(reader->scratch, struct spirv_place, function->node_count);
    find_order(&tree);
    find_parents(&tree);
    find_followers(&tree);
    if (flatten(&tree))
        find_followers(&tree);
    for (uint32_t i = 0; i < tree.count; i++) {
        const uint32_t exit = tree.places[tree.order[i]].exit;
        tree.nodes[tree.order[i]].destination = exit < NOWHERE && tree.nodes[exit].flagged ? exit : NODE_EXIT;
    }
}
