/* Control flow. Each function is given the crowd that reaches a statement, and returns those who reach its end. */
#include "tests/random/reference/workgroup.h"

enum {
    MAX_WORK = 600000
};

/* A bit for each invocation of a workgroup. */
struct crowd {
    uint64_t words[MAX_INVOCATIONS / 64];
};

static const struct crowd nobody;

/* Those who have left early, and wait at the end of a loop, an iteration or a function. */
struct exits {
    struct crowd broke, continued, returned;
};

static bool crowd_has(const struct crowd *crowd, uint32_t index)
{
    return crowd->words[index / 64] >> index % 64 & 1;
}

static void crowd_add(struct crowd *crowd, uint32_t index)
{
    crowd->words[index / 64] |= UINT64_C(1) << index % 64;
}

static uint32_t crowd_size(struct crowd crowd)
{
    uint32_t size = 0;
    for (size_t i = 0; i < COUNT_OF(crowd.words); i++)
        size += crowd.words[i] ? count_bits(crowd.words[i]) : 0;
    return size;
}

static struct crowd joined(struct crowd a, struct crowd b)
{
    for (size_t i = 0; i < COUNT_OF(a.words); i++)
        a.words[i] |= b.words[i];
    return a;
}

static struct crowd without(struct crowd a, struct crowd b)
{
    for (size_t i = 0; i < COUNT_OF(a.words); i++)
        a.words[i] &= ~b.words[i];
    return a;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a name */
#define FOR_EACH_LANE(invocation, group, crowd)                                                                        \
    for (struct invocation *invocation = (group)->invocations;                                                         \
         invocation < (group)->invocations + program_invocations((group)->program); invocation++)                      \
        if (crowd_has(&(crowd), invocation->local_index))
/* NOLINTEND(bugprone-macro-parentheses) */

static struct crowd execute(struct workgroup *group, const struct node *node, struct crowd active, struct exits *exits);

static void execute_subgroup(struct workgroup *group, const struct node *node, struct crowd active)
{
    uint32_t values[MAX_INVOCATIONS];
    FOR_EACH_LANE(invocation, group, active)
        values[invocation->local_index] = child_word(group, node, 0, invocation);
    FOR_EACH_LANE(invocation, group, active) {
        const uint32_t lane = invocation->local_index % SUBGROUP_SIZE, first = invocation->local_index - lane;
        const uint32_t lanes = active.words[first / 64] >> first % 64 & 0xffff;
        invocation->variables[node->a] = subgroup_evaluate(&subgroup_operations[node->b], values + first, lanes, lane);
    }
}

/* The difference between the two pixels of the invocation's row or column in its quad. */
static void execute_derivative(struct workgroup *group, const struct node *node, struct crowd active)
{
    const uint32_t step = node->b == 0 ? 1 : group->program->width;
    uint32_t values[MAX_INVOCATIONS];
    FOR_EACH_LANE(invocation, group, active)
        values[invocation->local_index] = child_word(group, node, 0, invocation) & 1023;
    FOR_EACH_LANE(invocation, group, active) {
        const uint32_t first = invocation->local_index - invocation->local_index / step % 2 * step;
        invocation->variables[node->a] = values[first + step] - values[first];
    }
}

/* Those for whom the node's first child is true. */
static struct crowd passing(struct workgroup *group, const struct node *node, struct crowd active)
{
    struct crowd passed = nobody;
    FOR_EACH_LANE(invocation, group, active)
        if (child_word(group, node, 0, invocation))
            crowd_add(&passed, invocation->local_index);
    return passed;
}

static struct crowd execute_if(struct workgroup *group, const struct node *node, struct crowd active,
                               struct exits *exits)
{
    const struct crowd taken = passing(group, node, active);
    const struct crowd after_first = execute(group, node->children.items[1], taken, exits);
    return joined(after_first, execute(group, node->children.items[2], without(active, taken), exits));
}

static struct crowd execute_switch(struct workgroup *group, const struct node *node, struct crowd active,
                                   struct exits *outer)
{
    const uint32_t cases = node->children.count - 1;
    struct crowd entering[8] = { 0 }, running = nobody;
    struct exits exits = { 0 };
    FOR_EACH_LANE(invocation, group, active)
        crowd_add(&entering[min_u32(child_word(group, node, 0, invocation) & 7, cases - 1)], invocation->local_index);
    for (uint32_t i = 0; i < cases; i++) {
        running = execute(group, node->children.items[1 + i], joined(running, entering[i]), &exits);
        if (!((node->a >> i) & 1)) {
            exits.broke = joined(exits.broke, running);
            running = nobody;
        }
    }
    outer->continued = joined(outer->continued, exits.continued);
    outer->returned = joined(outer->returned, exits.returned);
    return joined(running, exits.broke);
}

static void set_counter(struct workgroup *group, const struct node *loop, enum loop_part part, struct crowd active)
{
    const bool is_float = loop->children.items[part]->type == TYPE_FLOAT;
    FOR_EACH_LANE(invocation, group, active)
        (is_float ? invocation->float_counters : invocation->counters)[loop->a] =
            child_word(group, loop, part, invocation);
}

static struct crowd execute_loop(struct workgroup *group, const struct node *node, struct crowd active,
                                 struct exits *outer)
{
    struct exits exits = { 0 };
    set_counter(group, node, LOOP_FIRST, active);
    for (bool first = true; crowd_size(active); first = false) {
        if (!first || node->b == LOOP_FOREVER)
            set_counter(group, node, LOOP_NEXT, active);
        if (!first || node->b != LOOP_DO)
            exits.broke = joined(exits.broke, without(active, passing(group, node, active)));
        exits.continued = nobody;
        active = execute(group, node->children.items[LOOP_BODY], without(active, exits.broke), &exits);
        active = joined(active, exits.continued);
    }
    outer->returned = joined(outer->returned, exits.returned);
    return exits.broke;
}

static struct crowd execute_drifting_loop(struct workgroup *group, const struct node *node, struct crowd active,
                                          struct exits *exits)
{
    for (uint32_t round = 0;; round++) {
        FOR_EACH_LANE(invocation, group, active)
            invocation->counters[node->a] = round;
        if (round == node->b)
            return active;
        active = execute(group, node->children.items[0], active, exits);
    }
}

static void execute_call(struct workgroup *group, const struct node *node, struct crowd active)
{
    uint32_t outer_arguments[MAX_INVOCATIONS];
    struct exits exits = { 0 };
    FOR_EACH_LANE(invocation, group, active) {
        outer_arguments[invocation->local_index] = invocation->argument;
        invocation->argument = child_word(group, node, 0, invocation);
    }
    const struct crowd at_end = execute(group, node->children.items[1], active, &exits);
    FOR_EACH_LANE(invocation, group, at_end)
        invocation->result = child_word(group, node, 2, invocation);
    FOR_EACH_LANE(invocation, group, active) {
        invocation->variables[node->a] = invocation->result;
        invocation->argument = outer_arguments[invocation->local_index];
    }
}

static void execute_alone(struct workgroup *group, const struct node *node, struct invocation *invocation)
{
    switch (node->kind) {
    case NODE_ASSIGN:
    case NODE_EXCHANGE:
        invocation->variables[node->a] = reference_evaluate(group, node->children.items[0], invocation);
        break;
    case NODE_SET_PARTLY:
        invocation->partly_set[node->a] = child_word(group, node, 0, invocation);
        invocation->is_set[node->a] = true;
        break;
    case NODE_CHECKSUM:
        invocation->checksum = invocation->checksum * 33 + child_word(group, node, 0, invocation);
        break;
    case NODE_RETURN:
        invocation->result = child_word(group, node, 0, invocation);
        break;
    case NODE_FENCE:
        break;
    default:
        reference_write(group, node, invocation);
    }
}

static bool needs_everyone(const struct node *node)
{
    return node->kind == NODE_EXCHANGE || node->kind == NODE_DERIVATIVE ||
           (node->kind == NODE_SUBGROUP && subgroup_operations[node->b].reach >= REACH_SCATTERED);
}

static struct crowd execute(struct workgroup *group, const struct node *node, struct crowd active, struct exits *exits)
{
    const uint32_t size = crowd_size(active);
    group->is_invalid |= ++group->work > MAX_WORK;
    group->is_invalid |= size && needs_everyone(node) && size != program_invocations(group->program);
    if (size == 0 || group->is_invalid)
        return nobody;
    switch (node->kind) {
    case NODE_BLOCK:
        for (uint32_t i = 0; i < node->children.count; i++)
            active = execute(group, node->children.items[i], active, exits);
        return active;
    case NODE_IF:
        return execute_if(group, node, active, exits);
    case NODE_SWITCH:
        return execute_switch(group, node, active, exits);
    case NODE_LOOP:
        return execute_loop(group, node, active, exits);
    case NODE_DRIFTING_LOOP:
        return execute_drifting_loop(group, node, active, exits);
    case NODE_CALL:
        execute_call(group, node, active);
        return active;
    case NODE_SUBGROUP:
        execute_subgroup(group, node, active);
        return active;
    case NODE_DERIVATIVE:
        group->is_invalid |= group->program->width % 2 || group->program->height % 2;
        if (!group->is_invalid)
            execute_derivative(group, node, active);
        return active;
    case NODE_BREAK:
        exits->broke = joined(exits->broke, active);
        return nobody;
    case NODE_CONTINUE:
        exits->continued = joined(exits->continued, active);
        return nobody;
    default:
        FOR_EACH_LANE(invocation, group, active)
            execute_alone(group, node, invocation);
        if (node->kind != NODE_RETURN)
            return active;
        exits->returned = joined(exits->returned, active);
        return nobody;
    }
}

static bool exits_have_targets(const struct node *node, bool may_break, bool may_continue)
{
    if (node->kind == NODE_BREAK || node->kind == NODE_CONTINUE)
        return node->kind == NODE_BREAK ? may_break : may_continue;
    if (node->kind == NODE_LOOP || node->kind == NODE_DRIFTING_LOOP || node->kind == NODE_CALL)
        may_break = may_continue = node->kind == NODE_LOOP;
    for (uint32_t i = 0; i < node->children.count; i++) {
        if (!exits_have_targets(node->children.items[i], may_break || node->kind == NODE_SWITCH, may_continue))
            return false;
    }
    return true;
}

static void write_outputs(struct workgroup *group, const struct invocation *invocation)
{
    const uint32_t words = 4 * group->program->output_vectors;
    uint32_t *outputs = group->results->buffers[BUFFER_OUTPUTS].after + invocation->id * words;
    for (uint32_t i = 0; i + 1 < words; i++)
        outputs[i] = (uint32_t)invocation->variables[program_output_variable(group->program, i)];
    outputs[words - 1] = invocation->checksum;
}

static void run_workgroup(struct workgroup *group)
{
    const uint32_t size = program_invocations(group->program);
    struct crowd everyone = nobody;
    struct exits exits = { 0 };
    for (uint32_t i = 0; i < size; i++) {
        group->invocations[i] = (struct invocation){ .local_index = i, .id = group->number * size + i };
        reference_start_memory(group, &group->invocations[i]);
        crowd_add(&everyone, i);
    }
    const struct crowd at_end = execute(group, group->program->body, everyone, &exits);
    const bool is_compute = group->program->stage == PROGRAM_COMPUTE;
    const struct crowd finishing = is_compute || group->program->discards ? at_end : everyone;
    FOR_EACH_LANE(invocation, group, finishing) {
        if (is_compute)
            group->results->buffers[BUFFER_SLOTS].after[(invocation->id + 1) * SLOT_WORDS - 1] = invocation->checksum;
        else
            write_outputs(group, invocation);
    }
}

bool program_interpret(const struct program *program, struct arena *arena, struct results *results)
{
    if (!exits_have_targets(program->body, false, false))
        return false;
    program_fill_buffers(program, arena, results);
    const uint32_t size = program_invocations(program);
    struct arena *scratch = arena_child(arena);
    struct workgroup group = { .program = program,
                               .results = results,
                               .invocations = ARENA_UNINITIALISED(scratch, struct invocation, size) };
    for (size_t i = 0; i < COUNT_OF(group.shared); i++)
        group.shared[i] = ARENA_UNINITIALISED(scratch, uint32_t, size * OWN_SHARED_WORDS);
    for (; group.number < program->groups; group.number++)
        run_workgroup(&group);
    arena_destroy(scratch);
    return !group.is_invalid;
}
