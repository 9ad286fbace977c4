/* Walks the tree of graph.h and writes it out as IF and LOOP, once for each call of the function.
 *
 * The IR has no jumps, so a jump that skips code becomes a flag in a local object, and the skipped code stands under
 * an IF. The optimiser later turns the flags into values, and most of them vanish.
 *
 *     loop {                      LOOP
 *         a();                        again = 0;  a()
 *         if (c) break;               again = !c
 *         b();                        IF c  ELSE  b()  END_IF
 *     }                           END_LOOP again
 *     d();                        d()
 */
#include "compiler/spirv/flow/flow.h"

#include "compiler/spirv/core/strings.h"
#include "compiler/spirv/flow/graph.h"
#include "compiler/spirv/instructions/translate.h"
#include "compiler/spirv/memory/objects.h"
#include "compiler/spirv/memory/pointer_values.h"
#include "compiler/spirv/memory/pointers.h"
#include "compiler/spirv/values/halves.h"
#include "compiler/spirv/values/scopes.h"

static void write_subtree(struct spirv_reader *reader, struct spirv_function *function, uint32_t index);

static void load_result(struct spirv_reader *reader, uint32_t object)
{
    const struct spirv_type *type = result_type(reader);
    set_result(reader, spirv_unpack_pairs(reader, type, spirv_load_locals(reader, object, type->words)));
}

/* Calls */

static void write_function(struct spirv_reader *reader, struct spirv_function *function)
{
    if (function->running)
        INVALID(reader, "the call is recursive");
    if (!function->nodes) {
        spirv_find_blocks(reader, function);
        spirv_arrange_blocks(reader, function);
    }
    spend(reader, function->node_count);
    for (uint32_t i = 0; i < function->node_count; i++)
        function->nodes[i].state = (struct spirv_node_state){ 0 };
    const uint32_t words = function->return_type->words;
    function->result = words ? spirv_add_local(reader, words, NULL) : 0;
    function->running = true;
    write_subtree(reader, function, NODE_ENTRY);
    function->running = false;
}

static void bind_parameter(struct spirv_reader *reader, uint32_t argument)
{
    const struct spirv_type *type = result_type(reader);
    const uint32_t id = word(reader, 2);
    if (type->kind != TYPE_POINTER) {
        const struct spirv_value value = spirv_value(reader, argument);
        spirv_require_alike(reader, value.type, type);
        set_result(reader, value.words);
        return;
    }
    const struct spirv_pointer *pointer = spirv_pointer(reader, argument);
    spirv_define_pointer(reader, id, pointer);
    /* glslang copies each argument into a variable called "param"; the user knows it by the parameter's name. */
    if (pointer->variable->kind == VARIABLE_LOCAL && reader->ids[id].name) {
        const uint32_t object = spirv_object_of(reader, pointer->variable);
        const char **name = &reader->module->objects.items[object].name;
        if (*name && strcmp(*name, "param") == 0)
            *name = spirv_source_name(reader, id);
    }
}

static void write_call(struct spirv_reader *reader)
{
    struct spirv_function *callee = defined_as(reader, word(reader, 3), DEFINED_FUNCTION, "a function")->function;
    const uint32_t call = reader->offset;
    const uint32_t line = reader->builder.line;
    const uint32_t *arguments = reader->instruction + 4;
    const uint32_t argument_count = reader->length - 4;
    uint32_t parameter_count = 0;
    spirv_require_alike(reader, result_type(reader), callee->return_type);
    seek(reader, callee->offset);
    for (SpvOp op; (op = seek(reader, reader->offset + reader->length)) != SpvOpLabel && op != SpvOpFunctionEnd;) {
        spend(reader, 1);
        if (op == SpvOpFunctionParameter && parameter_count++ < argument_count)
            bind_parameter(reader, arguments[parameter_count - 1]);
    }
    seek(reader, call);
    if (parameter_count != argument_count)
        INVALID(reader, "it passes %u arguments to a function of %u", argument_count, parameter_count);
    write_function(reader, callee);
    seek(reader, call);
    reader->builder.line = line;
    load_result(reader, callee->result);
}

/* Phis: each is a local object, which the edges store to. Only the start of its block reads it, so the phis of a
 * block act at once, and an edge may store before it is known to be taken. */

static struct spirv_node *outer_node(struct spirv_node *node)
{
    return node->is_header ? node - 1 : node;
}

/* Takes in hand the next OpPhi of the block from `*offset` on. */
static bool next_phi(struct spirv_reader *reader, uint32_t *offset)
{
    for (;;) {
        const SpvOp op = seek(reader, *offset);
        if (op != SpvOpPhi && op != SpvOpLine && op != SpvOpNoLine && !is_extended(op))
            return false;
        spend(reader, 1);
        *offset += reader->length;
        if (op == SpvOpPhi)
            return true;
    }
}

/* The number of the pair for `label` in the OpPhi in hand. Edges come roughly in the order of the pairs, or its
 * reverse, so a search outwards from the last one keeps a long switch linear. */
static uint32_t find_pair(struct spirv_reader *reader, uint32_t label, uint32_t last)
{
    const uint32_t count = (reader->length - FIRST_OPERAND) / 2;
    for (uint32_t step = 0; step <= 2 * max_u32(count, last); step++) {
        const uint32_t pair = step % 2 ? last + step / 2 + 1 : last - step / 2;
        spend(reader, 1);
        if (pair < count && word(reader, FIRST_OPERAND + 2 * pair + 1) == label)
            return pair;
    }
    INVALID(reader, "it has no value for the edge from %%%u", label);
}

static void store_phis(struct spirv_reader *reader, const struct spirv_node *source, struct spirv_node *target)
{
    if (!target->has_phis || source->loop_merge)
        return;
    struct spirv_node_state *state = &outer_node(target)->state;
    if (!state->first_phi) {
        state->first_phi = reader->module->objects.count;
        for (uint32_t offset = target->start; next_phi(reader, &offset);) {
            const uint32_t words = result_type(reader)->words;
            definition(reader, word(reader, 2));
            spirv_add_local(reader, words, spirv_source_name(reader, word(reader, 2)));
        }
    }
    uint32_t object = state->first_phi;
    for (uint32_t offset = target->start; next_phi(reader, &offset); object++) {
        state->last_pair = find_pair(reader, source->label, state->last_pair);
        const struct spirv_value value = spirv_any_operand(reader, FIRST_OPERAND + 2 * state->last_pair);
        spirv_require_alike(reader, value.type, result_type(reader));
        spirv_store_locals(reader, object, value.type->words, spirv_pack_pairs(reader, value));
    }
}

static void load_phis(struct spirv_reader *reader, struct spirv_node *node)
{
    uint32_t object = outer_node(node)->state.first_phi;
    for (uint32_t offset = node->start; next_phi(reader, &offset); object++) {
        if (!object)
            INVALID(reader, "no edge leads to its block");
        load_result(reader, object);
    }
}

/* Blocks and branches */

static void write_block(struct spirv_reader *reader, struct spirv_function *function, struct spirv_node *node)
{
    if (node->has_phis)
        load_phis(reader, node);
    for (uint32_t offset = node->start; offset < node->end;) {
        const SpvOp op = seek(reader, offset);
        offset += reader->length;
        spend(reader, 1 + reader->length / 8);
        if (op == SpvOpFunctionCall)
            write_call(reader);
        else if (op != SpvOpPhi)
            spirv_translate(reader);
        if (reader->builder.program.instructions.count > IR_MAX_INSTRUCTIONS)
            spirv_fail(reader, ERROR_TOO_LARGE, "with its calls inlined, the kernel has more than %u instructions",
                       IR_MAX_INSTRUCTIONS);
    }
    reader->builder.flags = 0;
    node->state.line = reader->builder.line;
    const SpvOp op = seek(reader, node->end);
    if (op == SpvOpKill || op == SpvOpTerminateInvocation)
        spirv_translate(reader); /* the lane then leaves its function, and runs on as a helper */
    if (op == SpvOpReturnValue) {
        const struct spirv_value value = spirv_any_operand(reader, 1);
        spirv_require_alike(reader, value.type, function->return_type);
        spirv_store_locals(reader, function->result, value.type->words, spirv_pack_pairs(reader, value));
    }
}

static void set_flag(struct spirv_reader *reader, const struct spirv_node *source, struct spirv_node *target,
                     ir_value value)
{
    if (target->is_header ? !target->state.running : !target->state.flag) {
        seek(reader, source->end);
        INVALID(reader, "the loop or construct of %%%u is entered other than through its header", target->label);
    }
    spirv_store_local(reader, target->state.flag, 0, value);
}

/* The edge's phis have been stored. */
static void take_edge(struct spirv_reader *reader, struct spirv_function *function, const struct spirv_node *source,
                      uint32_t index)
{
    struct spirv_node *target = &function->nodes[index];
    if (is_inlined(source, target)) {
        write_subtree(reader, function, index);
        return;
    }
    target->state.reached = true;
    if (target->flagged && !target->state.preset)
        set_flag(reader, source, target, integer(reader, 1));
}

static uint32_t destination_of(const struct spirv_function *function, const struct spirv_node *source, uint32_t index)
{
    const struct spirv_node *target = &function->nodes[index];
    if (is_inlined(source, target))
        return target->destination;
    return target->flagged ? index : NODE_EXIT;
}

/* When all of an arm goes to one flagged node, the branch's condition is that flag. So a `for` loop goes round again
 * on its own test. */
static void write_selection(struct spirv_reader *reader, struct spirv_function *function, struct spirv_node *node,
                            ir_value condition)
{
    struct spirv_node *destinations[2];
    bool any_inlined = false;
    for (uint32_t arm = 0; arm < 2; arm++) {
        struct spirv_node *target = &function->nodes[node->edges[arm].target];
        destinations[arm] = &function->nodes[destination_of(function, node, node->edges[arm].target)];
        any_inlined |= is_inlined(node, target);
        store_phis(reader, node, target);
    }
    bool presets[2];
    for (uint32_t arm = 0; arm < 2; arm++) {
        presets[arm] = destinations[arm]->flagged && !destinations[arm]->state.preset &&
                       (destinations[0] != destinations[1] || arm == 0);
        if (!presets[arm])
            continue;
        const ir_value taken = destinations[0] == destinations[1] ? integer(reader, 1)
                               : arm == 0                         ? condition
                                                                  : negation(reader, condition);
        set_flag(reader, node, destinations[arm], taken);
    }
    if (any_inlined)
        spirv_if(reader, condition);
    for (uint32_t arm = 0; arm < 2; arm++) {
        const bool before = destinations[arm]->state.preset;
        destinations[arm]->state.preset = true;
        take_edge(reader, function, node, node->edges[arm].target);
        destinations[arm]->state.preset = before;
        if (any_inlined && arm == 0)
            spirv_else(reader);
    }
    if (any_inlined)
        spirv_end_if(reader);
}

static ir_value case_condition(struct spirv_reader *reader, const struct spirv_edge *edge, struct spirv_value selector)
{
    ir_value condition = reader->zero;
    for (const struct spirv_case_literal *literal = edge->cases; literal; literal = literal->next) {
        spend(reader, 1);
        ir_value equal =
            with_integer(reader, IR_EQUAL, selector.words[0], literal->literal & scalar_mask(selector.type->bytes));
        if (selector.type->bytes == WIDE_BYTES)
            equal = binary(reader, IR_AND, equal, with_integer(reader, IR_EQUAL, selector.words[1], literal->high));
        condition = binary(reader, IR_OR, condition, equal);
    }
    return condition;
}

static void write_case(struct spirv_reader *reader, struct spirv_function *function, const struct spirv_node *node,
                       uint32_t edge)
{
    store_phis(reader, node, &function->nodes[node->edges[edge].target]);
    take_edge(reader, function, node, node->edges[edge].target);
}

/* A short switch is one chain of IFs; a long one is a row of them. */
static void write_switch(struct spirv_reader *reader, struct spirv_function *function, const struct spirv_node *node,
                         struct spirv_value selector)
{
    const uint32_t last = node->edge_count - 1;
    const bool chained = last <= MAX_CHAINED_CASES;
    const uint32_t depth = reader->scope.depth;
    ir_value matched = reader->zero;
    for (uint32_t edge = 0; edge <= last; edge++) {
        const ir_value condition =
            edge < last ? case_condition(reader, &node->edges[edge], selector) : negation(reader, matched);
        uint32_t taken;
        if (is_constant(reader, condition, &taken)) {
            if (!taken)
                continue;
            write_case(reader, function, node, edge);
            break;
        }
        spirv_if(reader, condition);
        write_case(reader, function, node, edge);
        spirv_else(reader);
        if (!chained) {
            spirv_end_if(reader);
            matched = binary(reader, IR_OR, matched, condition);
        }
    }
    while (reader->scope.depth > depth)
        spirv_end_if(reader);
}

static void clear_flags(struct spirv_reader *reader, struct spirv_function *function, const struct spirv_node *node)
{
    for (uint32_t index = node->first_follower; index; index = function->nodes[index].next_follower) {
        struct spirv_node *follower = &function->nodes[index];
        if (follower->flagged) {
            follower->state.flag = spirv_add_local(reader, 1, NULL);
            spirv_store_local(reader, follower->state.flag, 0, reader->zero);
        }
    }
}

static enum ir_loop_hint loop_hint(struct spirv_reader *reader, const struct spirv_node *node)
{
    seek(reader, node->loop_merge);
    const uint32_t control = word(reader, 3);
    if (control & SpvLoopControlDontUnrollMask)
        return IR_LOOP_KEEP;
    return control & SpvLoopControlUnrollMask ? IR_LOOP_UNROLL : IR_LOOP_ANY;
}

static void write_loop(struct spirv_reader *reader, struct spirv_function *function, uint32_t index)
{
    const struct spirv_node *node = &function->nodes[index];
    struct spirv_node_state *inner = &function->nodes[index + 1].state;
    const uint32_t outer = spirv_loop(reader, loop_hint(reader, node));
    clear_flags(reader, function, node); /* inside, so that no flag is carried round the loop */
    inner->flag = spirv_add_local(reader, 1, NULL);
    spirv_store_local(reader, inner->flag, 0, reader->zero);
    inner->running = true;
    write_subtree(reader, function, index + 1);
    inner->running = false;
    reader->builder.line = inner->line; /* going round again is the work of the loop's own statement */
    spirv_end_loop(reader, spirv_load_local(reader, inner->flag, 0), outer);
}

/* Writes a node and its branch. If that has only one way to go, it gives the edge's number for the caller to take;
 * else `edge_count`. */
static uint32_t write_node(struct spirv_reader *reader, struct spirv_function *function, uint32_t index)
{
    struct spirv_node *node = &function->nodes[index];
    if (node->loop_merge && node[1].flagged) {
        write_loop(reader, function, index);
        return node->edge_count;
    }
    if (!node->loop_merge)
        write_block(reader, function, node);
    clear_flags(reader, function, node);
    if (node->edge_count <= 1)
        return 0;
    if (seek(reader, node->end) == SpvOpSwitch) {
        write_switch(reader, function, node, spirv_numbers_operand(reader, 1, TYPE_INTEGER, 1));
        return node->edge_count;
    }
    const ir_value condition = scalar_operand(reader, 1, TYPE_BOOL);
    uint32_t taken;
    if (is_constant(reader, condition, &taken))
        return taken ? 0 : 1;
    write_selection(reader, function, node, condition);
    return node->edge_count;
}

/* Gives the last follower instead of writing it, if it needs no IF. */
static uint32_t write_followers(struct spirv_reader *reader, struct spirv_function *function,
                                const struct spirv_node *node)
{
    for (uint32_t index = node->first_follower; index; index = function->nodes[index].next_follower) {
        const struct spirv_node *follower = &function->nodes[index];
        if (!follower->state.reached)
            continue;
        const ir_value flag = follower->flagged ? spirv_load_local(reader, follower->state.flag, 0) : IR_NONE;
        uint32_t set = 1;
        if (flag && !(is_constant(reader, flag, &set) && set)) {
            spirv_if(reader, flag);
            write_subtree(reader, function, index);
            spirv_else(reader);
            spirv_end_if(reader);
        } else if (follower->next_follower) {
            write_subtree(reader, function, index);
        } else {
            return index;
        }
    }
    return NODE_EXIT;
}

/* Goes along a straight run of nodes in a loop, so that the stack grows only with the nesting. */
static void write_subtree(struct spirv_reader *reader, struct spirv_function *function, uint32_t index)
{
    if (++reader->recursion > SPIRV_MAX_NESTING)
        spirv_fail(reader, ERROR_TOO_LARGE, "branches, loops and calls are nested more than %u deep",
                   SPIRV_MAX_NESTING);
    while (index != NODE_EXIT) {
        const struct spirv_node *node = &function->nodes[index];
        const uint32_t edge = write_node(reader, function, index);
        if (edge < node->edge_count) {
            index = node->edges[edge].target;
            store_phis(reader, node, &function->nodes[index]);
            if (is_inlined(node, &function->nodes[index]) && !node->first_follower)
                continue;
            take_edge(reader, function, node, index);
        }
        index = write_followers(reader, function, node);
    }
    reader->recursion--;
}

void spirv_inline_entry(struct spirv_reader *reader)
{
    write_function(reader, reader->entry);
}
