/* Splits a function into blocks, and finds the edges between them. */
#include "compiler/spirv/flow/graph.h"
#include "compiler/spirv/values/constants.h"

uint32_t spirv_node_of(struct spirv_reader *reader, const struct spirv_function *function, uint32_t label)
{
    const struct spirv_definition *found = definition(reader, label);
    if (found->kind != DEFINED_LABEL || found->function != function)
        INVALID(reader, "%%%u is not a block of this function", label);
    return found->node;
}

static bool is_terminator(SpvOp op)
{
    return op == SpvOpBranch || op == SpvOpBranchConditional || op == SpvOpSwitch || op == SpvOpReturn ||
           op == SpvOpReturnValue || op == SpvOpUnreachable || op == SpvOpKill || op == SpvOpTerminateInvocation;
}

/* Reads the block whose OpLabel is in hand into one node, or two, and leaves its terminator in hand. */
static void split_block(struct spirv_reader *reader, struct spirv_function *function)
{
    struct spirv_node *node = &function->nodes[function->node_count];
    struct spirv_definition *label = define(reader, word(reader, 1), DEFINED_LABEL);
    label->function = function;
    label->node = function->node_count++;
    node->label = word(reader, 1);
    node->start = reader->offset + reader->length;
    for (;;) {
        const SpvOp op = seek(reader, reader->offset + reader->length);
        if (is_terminator(op))
            break;
        if (op == SpvOpLabel || op == SpvOpFunctionEnd)
            INVALID(reader, "the block %%%u before it has no terminator", node->label);
        node->has_phis |= op == SpvOpPhi;
        if (op == SpvOpLoopMerge)
            node->loop_merge = reader->offset;
    }
    node->end = reader->offset;
    if (node->loop_merge) {
        node[1] = node[0];
        node[1].loop_merge = 0;
        node[1].is_header = true;
        function->node_count++;
    }
}

static void link_switch(struct spirv_reader *reader, const struct spirv_function *function, struct spirv_node *node,
                        uint32_t *slots)
{
    const uint32_t fallback = spirv_node_of(reader, function, word(reader, 2));
    const struct spirv_definition *selector = definition(reader, word(reader, 1));
    const uint32_t width =
        selector->kind == DEFINED_CONSTANT ? words_per_scalar(selector->type) : 1u + selector->is_wide;
    for (uint32_t i = 3; i < reader->length; i += width + 1) {
        const uint32_t target = spirv_node_of(reader, function, word(reader, i + width));
        if (target == fallback)
            continue;
        if (slots[target] >= node->edge_count || node->edges[slots[target]].target != target) {
            slots[target] = node->edge_count++;
            node->edges[slots[target]].target = target;
        }
        struct spirv_edge *edge = &node->edges[slots[target]];
        struct spirv_case_literal *added = ARENA_NEW(reader->scratch, struct spirv_case_literal);
        *added = (struct spirv_case_literal){ .literal = word(reader, i),
                                              .high = width == 2 ? reader->instruction[i + 1] : 0,
                                              .next = edge->cases };
        edge->cases = added;
    }
    node->edges[node->edge_count++].target = fallback;
}

static void link_conditional(struct spirv_reader *reader, const struct spirv_function *function,
                             struct spirv_node *node)
{
    const struct spirv_definition *condition = definition(reader, word(reader, 1));
    const uint32_t if_true = spirv_node_of(reader, function, word(reader, 2));
    const uint32_t if_false = spirv_node_of(reader, function, word(reader, 3));
    if (condition->kind == DEFINED_CONSTANT && condition->type->kind == TYPE_BOOL) {
        node->edges[node->edge_count++].target = constant_word(condition, 0) ? if_true : if_false;
        return;
    }
    node->edges[node->edge_count++].target = if_true;
    if (if_false != if_true)
        node->edges[node->edge_count++].target = if_false;
}

/* `slots` is room for the place of each target among the edges of a switch. */
static void link_block(struct spirv_reader *reader, const struct spirv_function *function, uint32_t index,
                       uint32_t *slots)
{
    struct spirv_node *node = &function->nodes[index];
    const SpvOp op = seek(reader, node->end);
    node->edges = ARENA_ARRAY(reader->scratch, struct spirv_edge, max_u32(reader->length / 2, 1));
    if (node->loop_merge)
        node->edges[node->edge_count++].target = index + 1;
    else if (op == SpvOpBranch)
        node->edges[node->edge_count++].target = spirv_node_of(reader, function, word(reader, 1));
    else if (op == SpvOpBranchConditional)
        link_conditional(reader, function, node);
    else if (op == SpvOpSwitch)
        link_switch(reader, function, node, slots);
    else if (op != SpvOpUnreachable)
        node->edges[node->edge_count++].target = NODE_EXIT;
}

void spirv_find_blocks(struct spirv_reader *reader, struct spirv_function *function)
{
    /* The scan has counted the labels and the loops. */
    function->nodes = ARENA_ARRAY(reader->scratch, struct spirv_node, function->node_count + NODE_ENTRY);
    function->node_count = NODE_ENTRY;
    seek(reader, function->offset);
    for (SpvOp op; (op = seek(reader, reader->offset + reader->length)) != SpvOpFunctionEnd;) {
        if (op == SpvOpLabel)
            split_block(reader, function);
        else if (op != SpvOpLine && op != SpvOpNoLine && !is_extended(op) && op != SpvOpFunctionParameter)
            INVALID(reader, "it stands outside any block");
    }
    if (function->node_count == NODE_ENTRY)
        INVALID(reader, "a function that is called has no body");
    uint32_t *slots = ARENA_ARRAY(reader->scratch, uint32_t, function->node_count);
    for (uint32_t index = NODE_ENTRY; index < function->node_count; index++)
        link_block(reader, function, index, slots);
}
