/* No one heuristic suits all code, so a few orders are tried and the one that would spill least is kept.
 *
 * Each comes from the same walk. It takes some instructions as roots, in source order, and puts before each whatever
 * it needs and has not had. Meanwhile any instruction that is ready, and frees as many registers as it takes, runs at
 * once. With only the effects as roots that is a depth-first order, which finishes one half of a butterfly network
 * before it starts the other. With most instructions as roots it is the source order with loads sunk to their uses.
 * Where both would spill, another lets all arithmetic run as soon as it can, which suits a network whose halves come
 * first and are joined last. One more finishes one `strand` before it starts the next, which suits code on vectors
 * whose components never meet. */
#include "compiler/schedule/order.h"

#include "compiler/schedule/accesses.h"
#include "compiler/schedule/order_graph.h"
#include "compiler/tuning.h"

static uint32_t local_of(struct order_graph *graph, const struct plan_orderer *orderer, ir_value value, uint32_t end)
{
    if (!orderer->local_names[value]) {
        LIST_PUSH(
            graph->arena, &graph->locals,
            (struct order_value){ .value = value, .maker = NO_NODE, .live_out = orderer->last_use[value] >= end });
        orderer->local_names[value] = graph->locals.count;
    }
    return orderer->local_names[value] - 1;
}

/* The accesses of one alias class so far: its last write, and a chain of the reads since. */
struct access_history {
    uint32_t class, last_write, last_read;
};

struct access_histories {
    LIST_OF(struct access_history) classes;
    uint32_t *earlier_read; /* by node */
    uint32_t last_fence;
};

static void follow(struct order_graph *graph, uint32_t predecessor)
{
    if (predecessor != NO_NODE)
        LIST_PUSH(graph->arena, &graph->predecessors, predecessor);
}

static void follow_all(struct order_graph *graph, const struct access_histories *histories,
                       const struct access_history *history)
{
    follow(graph, history->last_write);
    for (uint32_t read = history->last_read; read != NO_NODE; read = histories->earlier_read[read])
        follow(graph, read);
}

static void add_memory_edges(struct order_graph *graph, struct access_histories *histories,
                             const struct ir_program *program, uint32_t node)
{
    enum {
        MAX_CLASSES = 32
    }; /* an access to one more counts as a fence, which bounds the search */
    const struct ir_instruction *instruction = ir_at(program, graph->nodes[node].value);
    const bool ordinary =
        (ir_op_is(instruction->op, IR_IS_MEMORY) || instruction->op == IR_TEXEL) && !(instruction->flags & IR_VOLATILE);
    const uint32_t class = ordinary ? plan_alias_class(program, instruction) : IR_ALIAS_CONSTANT;
    if (ordinary && class == IR_ALIAS_CONSTANT)
        return;
    follow(graph, histories->last_fence);
    uint32_t index = 0;
    while (index < histories->classes.count && histories->classes.items[index].class != class)
        index++;
    if (!ordinary || index == MAX_CLASSES) {
        for (uint32_t i = 0; i < histories->classes.count; i++)
            follow_all(graph, histories, &histories->classes.items[i]);
        histories->classes.count = 0;
        histories->last_fence = node;
        return;
    }
    if (index == histories->classes.count)
        LIST_PUSH(graph->arena, &histories->classes, (struct access_history){ class, NO_NODE, NO_NODE });
    struct access_history *history = &histories->classes.items[index];
    if (plan_only_reads(instruction)) {
        follow(graph, history->last_write);
        histories->earlier_read[node] = history->last_read;
        history->last_read = node;
    } else {
        follow_all(graph, histories, history);
        *history = (struct access_history){ class, node, NO_NODE };
    }
}

static struct order_inverse invert(const struct order_graph *graph, const index_list *keys, uint32_t key_count,
                                   bool by_input)
{
    const struct order_inverse inverse = { ARENA_ARRAY(graph->arena, uint32_t, key_count + 1),
                                           ARENA_UNINITIALISED(graph->arena, uint32_t, keys->count) };
    for (uint32_t i = 0; i < keys->count; i++)
        inverse.starts[keys->items[i]]++;
    for (uint32_t key = 0; key < key_count; key++)
        inverse.starts[key + 1] += inverse.starts[key];
    for (uint32_t node = graph->count, i = keys->count; node-- > 0;)
        while (i > (by_input ? graph->nodes[node].first_input : graph->nodes[node].first_predecessor))
            inverse.nodes[--inverse.starts[keys->items[--i]]] = node;
    return inverse;
}

static void build_graph(struct order_graph *graph, const struct plan_orderer *orderer, struct plan_block block)
{
    const struct plan *plan = orderer->plan;
    struct access_histories histories = { .earlier_read = ARENA_UNINITIALISED(graph->arena, uint32_t, graph->count),
                                          .last_fence = NO_NODE };
    graph->nodes = ARENA_UNINITIALISED(graph->arena, struct order_node, graph->count + 1);
    LIST_RESERVE(graph->arena, &graph->locals, graph->count + block.live_in);
    LIST_RESERVE(graph->arena, &graph->inputs, 2 * graph->count);
    LIST_RESERVE(graph->arena, &graph->predecessors, 2 * graph->count);
    for (uint32_t index = 0; index < graph->count; index++) {
        const ir_value value = plan->order.items[block.begin + index];
        const struct ir_instruction *instruction = ir_at(plan->program, value);
        struct order_node *node = &graph->nodes[index];
        *node = (struct order_node){ .value = value,
                                     .first_input = graph->inputs.count,
                                     .first_predecessor = graph->predecessors.count,
                                     .computes = ir_op_is(instruction->op, IR_IS_PURE) };
        if (plan_touches_memory(instruction))
            add_memory_edges(graph, &histories, plan->program, index);
        ir_value operands[MAX_PLAN_OPERANDS];
        for (uint32_t i = 0, count = plan_operands(plan, value, operands); i < count; i++) {
            const uint32_t local = local_of(graph, orderer, operands[i], block.end);
            graph->locals.items[local].use_count++;
            LIST_PUSH(graph->arena, &graph->inputs, local);
            follow(graph, graph->locals.items[local].maker);
        }
        node->first_result = graph->locals.count;
        for (ir_value word = value; word && ir_has_result(instruction->op); word = plan->next_word[word]) {
            const uint32_t local = local_of(graph, orderer, word, block.end);
            graph->locals.items[local].maker = index;
            node->result_count += graph->locals.items[local].live_out || instruction->op != IR_ATOMIC;
        }
    }
    graph->nodes[graph->count] =
        (struct order_node){ .first_input = graph->inputs.count, .first_predecessor = graph->predecessors.count };
    for (uint32_t local = 0; local < graph->locals.count; local++) {
        const struct order_value *entry = &graph->locals.items[local];
        orderer->local_names[entry->value] = 0;
        if (entry->maker != NO_NODE && entry->use_count && !graph->nodes[entry->maker].result_count)
            graph->nodes[entry->maker].result_count = 1;
    }
    graph->users = invert(graph, &graph->inputs, graph->locals.count, true);
    graph->successors = invert(graph, &graph->predecessors, graph->count, false);
}

static bool is_last_use(const struct order_value *local)
{
    return local->uses_left == 1 && !local->live_out;
}

static uint32_t registers_freed(const struct order_graph *graph, uint32_t node)
{
    uint32_t freed = 0;
    for (uint32_t i = graph->nodes[node].first_input; i < graph->nodes[node + 1].first_input; i++)
        freed += is_last_use(&graph->locals.items[graph->inputs.items[i]]);
    return freed;
}

static void restart(struct order_graph *graph, struct order_outcome *outcome)
{
    for (uint32_t node = 0; node < graph->count; node++) {
        graph->nodes[node].done = false;
        graph->nodes[node].waiting = graph->nodes[node + 1].first_predecessor - graph->nodes[node].first_predecessor;
    }
    for (uint32_t local = 0; local < graph->locals.count; local++)
        graph->locals.items[local].uses_left = graph->locals.items[local].use_count;
    outcome->count = outcome->peak = 0;
}

/* Runs a node, and lists those that this may have made ready or cheap. */
static void run(struct order_graph *graph, uint32_t node, struct order_outcome *outcome, index_list *candidates)
{
    uint32_t pressure = outcome->count ? outcome->pressures[outcome->count - 1] : graph->live_in;
    graph->nodes[node].done = true;
    for (uint32_t i = graph->successors.starts[node + 1]; i-- > graph->successors.starts[node];)
        if (--graph->nodes[graph->successors.nodes[i]].waiting <= graph->looks_ahead)
            LIST_PUSH(graph->arena, candidates, graph->successors.nodes[i]);
    for (uint32_t i = graph->nodes[node].first_input; i < graph->nodes[node + 1].first_input; i++) {
        const uint32_t index = graph->inputs.items[i];
        struct order_value *local = &graph->locals.items[index];
        pressure -= is_last_use(local);
        local->uses_left--;
        for (uint32_t k = graph->users.starts[index]; is_last_use(local) && k < graph->users.starts[index + 1]; k++)
            if (!graph->nodes[graph->users.nodes[k]].done)
                LIST_PUSH(graph->arena, candidates, graph->users.nodes[k]);
    }
    pressure += graph->nodes[node].result_count;
    outcome->nodes[outcome->count] = node;
    outcome->pressures[outcome->count++] = pressure;
    outcome->peak = max_u32(outcome->peak, pressure);
}

/* The one operation that the node still waits for, if that is ready and the two together take no register; or else
 * NO_NODE. So a sum is begun once its first term is there, and the further terms need not wait for it. */
static uint32_t find_enabler(const struct order_graph *graph, uint32_t node)
{
    uint32_t i = graph->nodes[node].first_predecessor;
    while (graph->nodes[graph->predecessors.items[i]].done)
        i++;
    const uint32_t enabler = graph->predecessors.items[i];
    const struct order_node *entry = &graph->nodes[enabler];
    const bool pays = entry->computes && !entry->waiting &&
                      registers_freed(graph, node) + registers_freed(graph, enabler) >=
                          graph->nodes[node].result_count + entry->result_count;
    return pays ? enabler : NO_NODE;
}

static void run_with_followers(struct order_graph *graph, uint32_t node, struct order_outcome *outcome,
                               index_list *candidates)
{
    run(graph, node, outcome, candidates);
    while (candidates->count) {
        const uint32_t candidate = candidates->items[--candidates->count];
        const struct order_node *entry = &graph->nodes[candidate];
        const uint32_t enabler =
            graph->looks_ahead && entry->computes && entry->waiting == 1 ? find_enabler(graph, candidate) : NO_NODE;
        if (enabler != NO_NODE)
            run(graph, enabler, outcome, candidates);
        else if (!entry->done && !entry->waiting &&
                 ((graph->eager && entry->computes) || registers_freed(graph, candidate) >= entry->result_count))
            run(graph, candidate, outcome, candidates);
    }
}

/* The first predecessor, in source order, that has not run. `cursor` skips those that are known to have. */
static uint32_t first_needed(const struct order_graph *graph, uint32_t node, uint32_t *cursor)
{
    const uint32_t end = graph->nodes[node + 1].first_predecessor;
    while (graph->nodes[graph->predecessors.items[*cursor]].done)
        ++*cursor;
    uint32_t first = graph->predecessors.items[*cursor];
    for (uint32_t i = *cursor + 1; i < min_u32(end, *cursor + MAX_PLAN_OPERANDS); i++)
        if (!graph->nodes[graph->predecessors.items[i]].done)
            first = min_u32(first, graph->predecessors.items[i]);
    return first;
}

static void walk(struct order_graph *graph, struct order_outcome *outcome)
{
    struct visit {
        uint32_t node, cursor;
    } *stack = ARENA_UNINITIALISED(graph->arena, struct visit, graph->count);
    index_list candidates = { 0 };
    restart(graph, outcome);
    for (uint32_t turn = 0; turn < graph->roots.count + graph->count; turn++) {
        const uint32_t root = turn < graph->roots.count ? graph->roots.items[turn] : turn - graph->roots.count;
        uint32_t depth = 0;
        stack[depth++] = (struct visit){ root, graph->nodes[root].first_predecessor };
        while (depth) {
            struct visit *top = &stack[depth - 1];
            if (graph->nodes[top->node].done) {
                depth--;
            } else if (graph->nodes[top->node].waiting) {
                const uint32_t needed = first_needed(graph, top->node, &top->cursor);
                stack[depth++] = (struct visit){ needed, graph->nodes[needed].first_predecessor };
            } else {
                run_with_followers(graph, top->node, outcome, &candidates);
            }
        }
    }
}

static bool is_final(const struct order_graph *graph, const struct ir_program *program, uint32_t node)
{
    return ir_op_is(ir_at(program, graph->nodes[node].value)->op, IR_IS_EFFECT) ||
           graph->successors.starts[node] == graph->successors.starts[node + 1];
}

/* Keeps the source order, and makes a root of all but the chains that would only start a life by running. */
static void walk_in_source_order(struct order_graph *graph, const struct ir_program *program,
                                 struct order_outcome *outcome)
{
    index_list unused = { 0 };
    restart(graph, outcome);
    for (uint32_t node = 0; node < graph->count; node++) {
        bool root = is_final(graph, program, node) || registers_freed(graph, node) > 1;
        for (uint32_t i = graph->nodes[node].first_input; i < graph->nodes[node + 1].first_input; i++) {
            const struct order_value *local = &graph->locals.items[graph->inputs.items[i]];
            root |= is_last_use(local) && (local->maker == NO_NODE || graph->nodes[local->maker].root);
        }
        graph->nodes[node].root = root;
        if (root)
            LIST_PUSH(graph->arena, &graph->roots, node);
        run(graph, node, outcome, &unused);
        unused.count = 0;
    }
}

static uint32_t strand_of(uint32_t *strands, uint32_t node)
{
    while (strands[node] != node)
        node = strands[node] = strands[strands[node]];
    return node;
}

/* A strand is arithmetic that hangs together by its values. Loads join nothing, and neither does an operation that
 * would tie two long strands. Gives each node the first of its strand, or NO_NODE for such a tie and all after it. */
static uint32_t *find_strands(const struct order_graph *graph)
{
    uint32_t *strands = ARENA_UNINITIALISED(graph->arena, uint32_t, graph->count);
    uint32_t *lengths = ARENA_UNINITIALISED(graph->arena, uint32_t, graph->count);
    for (uint32_t node = 0; node < graph->count; node++) {
        strands[node] = node;
        lengths[node] = 1;
        for (uint32_t i = graph->nodes[node].first_predecessor;
             i < graph->nodes[node + 1].first_predecessor && strands[node] != NO_NODE; i++) {
            const uint32_t maker = graph->predecessors.items[i];
            const uint32_t a = strand_of(strands, node),
                           b = strands[maker] == NO_NODE ? NO_NODE : strand_of(strands, maker);
            if (b != NO_NODE && (a == b || !graph->nodes[maker].computes || !graph->nodes[node].computes))
                continue;
            if (b == NO_NODE || min_u32(lengths[a], lengths[b]) >= ORDER_LONG_STRAND) {
                strands[node] = NO_NODE;
            } else {
                strands[max_u32(a, b)] = min_u32(a, b);
                lengths[min_u32(a, b)] += lengths[max_u32(a, b)];
            }
        }
    }
    for (uint32_t node = 0; node < graph->count; node++)
        if (strands[node] != NO_NODE)
            strands[node] = strand_of(strands, node);
    for (uint32_t node = 0; node < graph->count; node++)
        if (strands[node] != NO_NODE && lengths[strands[node]] < ORDER_LONG_STRAND)
            strands[node] = NO_NODE;
    return strands;
}

/* Takes the roots of the source order, strand by strand. Returns the number of strands. */
static uint32_t root_by_strands(struct order_graph *graph)
{
    const uint32_t *strands = find_strands(graph);
    uint32_t count = 0;
    graph->roots.count = 0;
    for (uint32_t first = 0; first < graph->count && count < ORDER_MAX_STRANDS; first++) {
        count += strands[first] == first;
        for (uint32_t node = first; strands[first] == first && node < graph->count; node++)
            if (strands[node] == first && graph->nodes[node].root)
                LIST_PUSH(graph->arena, &graph->roots, node);
    }
    return count;
}

/* Walks the graph as its roots now say, and makes that the best order if it costs less than `to_beat`. */
static void try_walk(struct order_graph *graph, uint32_t registers, uint64_t to_beat, struct order_outcome *best,
                     struct order_outcome *other)
{
    walk(graph, other);
    other->cost = order_cost(graph, other, registers);
    if (other->cost >= to_beat)
        return;
    const struct order_outcome worse = *best;
    *best = *other;
    *other = worse;
}

void plan_order_block(const struct plan_orderer *orderer, struct plan_block block, struct arena *scratch)
{
    struct plan *plan = orderer->plan;
    const struct plan_options *options = orderer->options;
    const uint32_t registers = options->registers;
    struct order_graph graph = { .arena = scratch, .count = block.end - block.begin, .live_in = block.live_in };
    struct order_outcome outcomes[2];
    for (size_t i = 0; i < COUNT_OF(outcomes); i++)
        outcomes[i] = (struct order_outcome){ .nodes = ARENA_UNINITIALISED(scratch, uint32_t, graph.count),
                                              .pressures = ARENA_UNINITIALISED(scratch, uint32_t, graph.count) };
    struct order_outcome *best = &outcomes[0], *other = &outcomes[1];
    build_graph(&graph, orderer, block);
    walk_in_source_order(&graph, plan->program, best);
    best->cost = order_cost(&graph, best, registers);
    /* This one wins a tie, since it spreads the accesses among the arithmetic that they can pair with. */
    try_walk(&graph, registers, options->allowed & PLAN_EARLY_LOADS ? best->cost + 1 : UINT64_MAX, best, other);
    if (best->peak > registers && root_by_strands(&graph) > 1)
        try_walk(&graph, registers, best->cost, best, other);
    graph.roots.count = 0;
    graph.looks_ahead = best->peak > registers;
    for (uint32_t node = 0; node < graph.count; node++)
        if (is_final(&graph, plan->program, node))
            LIST_PUSH(scratch, &graph.roots, node);
    try_walk(&graph, registers, options->allowed & PLAN_SOURCE_ORDER ? best->cost : UINT64_MAX, best, other);
    if (best->peak > registers) {
        graph.eager = true;
        try_walk(&graph, registers, best->cost, best, other);
    }

    for (uint32_t i = 0; i < graph.count; i++) {
        plan->order.items[block.begin + i] = graph.nodes[best->nodes[i]].value;
        plan->pressures[block.begin + i] = best->pressures[i];
    }
}
