/* Works out a random kernel's results. A workgroup runs in lock step, under a mask of its active invocations. */
#include "tests/random/program.h"

enum {
    MAX_WORK = 600000, /* nodes evaluated, over all invocations */
    OWN_SHARED_WORDS = 4,
};

struct invocation {
    uint32_t variables[MAX_VARIABLES];
    uint32_t counters[MAX_LOOP_DEPTH];
    uint32_t arrays[ARRAYS][MAX_ARRAY_LENGTH * 3];
    uint32_t argument, result, checksum;
};

struct workgroup {
    const struct program *program;
    struct results *results;
    uint32_t number, work;
    uint64_t everyone;
    bool diverged_at_barrier;
    struct invocation invocations[MAX_INVOCATIONS];
    uint32_t shared[2][MAX_INVOCATIONS * OWN_SHARED_WORDS];
    uint32_t shared_tallies[TALLY_WORDS];
};

/* Those who have left early, and wait at the end of a loop, an iteration or a function. */
struct exits {
    uint64_t broke, continued, returned;
};

#define FOR_EACH_LANE(lane, mask)                                                                                      \
    for (uint64_t rest = (mask), lane; rest && ((lane) = lowest_bit(rest), 1);                                         \
         rest &= rest - 1) /* NOLINT(bugprone-macro-parentheses): a name */

static uint32_t evaluate(struct workgroup *group, const struct node *node, uint32_t lane);

static uint32_t child_value(struct workgroup *group, const struct node *node, uint32_t child, uint32_t lane)
{
    return child < node->children.count ? evaluate(group, node->children.items[child], lane) : 0;
}

static uint32_t global_id(const struct workgroup *group, uint32_t lane)
{
    return group->number * program_invocations(group->program) + lane;
}

static uint32_t element_bytes(enum element element)
{
    return element == ELEMENT_WORD ? 4 : element == ELEMENT_U8 || element == ELEMENT_I8 ? 1 : 2;
}

static uint8_t *address_of(struct workgroup *group, const struct memory *memory, uint32_t index, uint32_t lane)
{
    const uint32_t offset =
        index % memory_length(group->program, memory) * memory->components * element_bytes(memory->element);
    switch (memory->scope) {
    case SCOPE_INPUT:
    case SCOPE_PUSH:
        return (uint8_t *)group->program->input + memory->offset + offset;
    case SCOPE_SLOT:
        return (uint8_t *)&group->results->slots[global_id(group, lane) * SLOT_WORDS] + memory->offset + offset;
    case SCOPE_ARRAY:
        return (uint8_t *)group->invocations[lane].arrays[memory->offset] + offset;
    case SCOPE_OWN_SHARED:
        return (uint8_t *)&group->shared[memory->offset][lane * OWN_SHARED_WORDS] + offset;
    case SCOPE_ALL_SHARED:
        return (uint8_t *)group->shared[memory->offset] + offset;
    case SCOPE_SHARED_TALLY:
        return (uint8_t *)group->shared_tallies + offset;
    default:
        return (uint8_t *)group->results->tallies + offset;
    }
}

static uint32_t read_element(enum element element, const uint8_t *address)
{
    uint32_t bits = 0;
    memcpy(&bits, address, element_bytes(element));
    switch (element) {
    case ELEMENT_I8:
        return (bits ^ 0x80) - 0x80;
    case ELEMENT_I16:
        return (bits ^ 0x8000) - 0x8000;
    case ELEMENT_HALF_FLOAT: /* a whole number below 2048 */
        return bits ? (0x400 | (bits & 0x3ff)) >> (25 - (bits >> 10)) : 0;
    default:
        return bits;
    }
}

static void write_element(enum element element, uint8_t *address, uint32_t value)
{
    if (element == ELEMENT_HALF_FLOAT && (value &= 2047))
        value = (highest_bit(value) + 15) << 10 | ((value << (10 - highest_bit(value))) & 0x3ff);
    memcpy(address, &value, element_bytes(element));
}

/* The components of a vector are summed with the weights 1, 3, 5 and 7. */
static uint32_t load(struct workgroup *group, const struct node *node, uint32_t lane)
{
    const struct memory *memory = &memories[node->a];
    const uint8_t *address = address_of(group, memory, child_value(group, node, 0, lane), lane);
    uint32_t sum = 0;
    for (uint32_t i = 0; i < memory->components; i++)
        sum += (2 * i + 1) * read_element(memory->element, address + 4 * i);
    return sum;
}

static uint32_t built_in(const struct workgroup *group, enum built_in which, uint32_t lane)
{
    const uint32_t values[BUILT_IN_COUNT] = { global_id(group, lane), lane, lane / group->program->width, group->number,
                                              group->program->groups };
    return values[which];
}

static uint32_t evaluate(struct workgroup *group, const struct node *node, uint32_t lane)
{
    const struct invocation *invocation = &group->invocations[lane];
    group->work++;
    switch (node->kind) {
    case NODE_CONSTANT:
        return node->a;
    case NODE_VARIABLE:
        return invocation->variables[node->a];
    case NODE_COUNTER:
        return invocation->counters[node->a];
    case NODE_BUILT_IN:
        return built_in(group, node->a, lane);
    case NODE_ARGUMENT:
        return invocation->argument;
    case NODE_LOAD:
        return load(group, node, lane);
    default:
        return operations[node->a].evaluate(child_value(group, node, 0, lane), child_value(group, node, 1, lane),
                                            child_value(group, node, 2, lane));
    }
}

static void store(struct workgroup *group, const struct node *node, uint32_t lane)
{
    const struct memory *memory = &memories[node->a];
    uint8_t *address = address_of(group, memory, child_value(group, node, 0, lane), lane);
    uint32_t values[4];
    for (uint32_t i = 0; i < memory->components; i++)
        values[i] = child_value(group, node, 1 + i, lane);
    for (uint32_t i = 0; i < memory->components; i++)
        write_element(memory->element, address + 4 * i, values[i]);
}

static void atomic(struct workgroup *group, const struct node *node, uint32_t lane)
{
    const bool tally = memories[node->a].scope >= SCOPE_SHARED_TALLY;
    const uint32_t index = child_value(group, node, 0, lane), value = child_value(group, node, 1, lane);
    uint8_t *address = address_of(group, &memories[node->a], tally ? 2 * node->b + index % 2 : index, lane);
    const uint32_t old = read_element(ELEMENT_WORD, address);
    const uint32_t outcomes[ATOMIC_COUNT] = { old + value,
                                              min_u32(old, value),
                                              max_u32(old, value),
                                              old & value,
                                              old | value,
                                              old ^ value,
                                              value,
                                              old == child_value(group, node, 2, lane) ? value : old };
    write_element(ELEMENT_WORD, address, outcomes[node->b]);
    if (!tally)
        group->invocations[lane].variables[node->c] = old;
}

static uint32_t across_subgroup(enum subgroup which, const uint32_t *values, uint32_t count, uint32_t lane)
{
    uint32_t results[SUBGROUP_COUNT] = { [SUBGROUP_FIRST] = values[0] };
    results[SUBGROUP_SHUFFLE] = values[(lane * 5 + 3) % count];
    for (uint32_t i = 0; i < count; i++) {
        results[SUBGROUP_ADD] += values[i];
        results[SUBGROUP_INCLUSIVE_ADD] += i <= lane ? values[i] : 0;
        results[SUBGROUP_EXCLUSIVE_XOR] ^= i < lane ? values[i] : 0;
        results[SUBGROUP_MAX] = max_u32(results[SUBGROUP_MAX], values[i]);
        results[SUBGROUP_BALLOT] |= (values[i] & 1) << i;
        results[SUBGROUP_ANY] |= (values[i] & 15) == 0;
    }
    return results[which];
}

static void subgroup(struct workgroup *group, const struct node *node)
{
    const uint32_t count = program_invocations(group->program);
    uint32_t values[MAX_INVOCATIONS];
    for (uint32_t lane = 0; lane < count; lane++)
        values[lane] = child_value(group, node, 0, lane);
    for (uint32_t lane = 0; lane < count; lane++) {
        const uint32_t first = lane - lane % SUBGROUP_SIZE;
        group->invocations[lane].variables[node->a] =
            across_subgroup(node->b, values + first, min_u32(SUBGROUP_SIZE, count - first), lane - first);
    }
}

static uint64_t execute(struct workgroup *group, const struct node *node, uint64_t active, struct exits *exits);

static uint64_t execute_if(struct workgroup *group, const struct node *node, uint64_t active, struct exits *exits)
{
    uint64_t taken = 0;
    FOR_EACH_LANE(lane, active)
        taken |= (uint64_t)child_value(group, node, 0, lane) << lane;
    const uint64_t after_first = execute(group, node->children.items[1], taken, exits);
    return after_first | execute(group, node->children.items[2], active & ~taken, exits);
}

static uint64_t execute_switch(struct workgroup *group, const struct node *node, uint64_t active, struct exits *outer)
{
    const uint32_t cases = node->children.count - 1;
    uint64_t entering[8] = { 0 }, running = 0;
    struct exits exits = { 0 };
    FOR_EACH_LANE(lane, active)
        entering[min_u32(child_value(group, node, 0, lane) & 7, cases - 1)] |= UINT64_C(1) << lane;
    for (uint32_t i = 0; i < cases; i++) {
        running = execute(group, node->children.items[1 + i], running | entering[i], &exits);
        if (!((node->a >> i) & 1)) {
            exits.broke |= running;
            running = 0;
        }
    }
    outer->continued |= exits.continued;
    outer->returned |= exits.returned;
    return running | exits.broke;
}

/* Moves the counter as the loop's form does before a round, and says whether the round happens. */
static bool next_round(struct workgroup *group, const struct node *node, uint32_t lane, bool first)
{
    uint32_t *counter = &group->invocations[lane].counters[node->a];
    if (node->b == LOOP_DOWN) {
        *counter = first ? child_value(group, node, 0, lane) & 15 : *counter - 1;
        return *counter > 0;
    }
    *counter = first ? 0 : *counter + node->c;
    if (node->b == LOOP_FOREVER && first)
        *counter = node->c;
    return (first && node->b == LOOP_DO) || *counter < (child_value(group, node, 0, lane) & 15);
}

static uint64_t execute_loop(struct workgroup *group, const struct node *node, uint64_t active, struct exits *outer)
{
    struct exits exits = { 0 };
    for (bool first = true; active; first = false) {
        FOR_EACH_LANE(lane, active)
            exits.broke |= (uint64_t)!next_round(group, node, lane, first) << lane;
        exits.continued = 0;
        active = execute(group, node->children.items[1], active & ~exits.broke, &exits);
        active |= exits.continued;
    }
    outer->returned |= exits.returned;
    return exits.broke;
}

static void execute_call(struct workgroup *group, const struct node *node, uint64_t active)
{
    uint32_t outer_arguments[MAX_INVOCATIONS];
    struct exits exits = { 0 };
    FOR_EACH_LANE(lane, active) {
        outer_arguments[lane] = group->invocations[lane].argument;
        group->invocations[lane].argument = child_value(group, node, 0, lane);
    }
    FOR_EACH_LANE(lane, execute(group, node->children.items[1], active, &exits))
        group->invocations[lane].result = child_value(group, node, 2, lane);
    FOR_EACH_LANE(lane, active) {
        group->invocations[lane].variables[node->a] = group->invocations[lane].result;
        group->invocations[lane].argument = outer_arguments[lane];
    }
}

static void execute_in_lane(struct workgroup *group, const struct node *node, uint32_t lane)
{
    struct invocation *invocation = &group->invocations[lane];
    if (node->kind == NODE_STORE)
        store(group, node, lane);
    else if (node->kind == NODE_ATOMIC)
        atomic(group, node, lane);
    else if (node->kind == NODE_CHECKSUM)
        invocation->checksum = invocation->checksum * 33 + child_value(group, node, 0, lane);
    else if (node->kind == NODE_RETURN)
        invocation->result = child_value(group, node, 0, lane);
    else
        invocation->variables[node->a] = child_value(group, node, 0, lane);
}

/* Returns those who reach the statement's end. */
static uint64_t execute(struct workgroup *group, const struct node *node, uint64_t active, struct exits *exits)
{
    if (!active || group->work > MAX_WORK)
        return 0;
    if ((node->kind == NODE_EXCHANGE || node->kind == NODE_SUBGROUP) && active != group->everyone)
        group->diverged_at_barrier = true;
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
    case NODE_CALL:
        execute_call(group, node, active);
        return active;
    case NODE_SUBGROUP:
        subgroup(group, node);
        return active;
    case NODE_BREAK:
        exits->broke |= active;
        return 0;
    case NODE_CONTINUE:
        exits->continued |= active;
        return 0;
    default:
        FOR_EACH_LANE(lane, active)
            execute_in_lane(group, node, lane);
        if (node->kind != NODE_RETURN)
            return active;
        exits->returned |= active;
        return 0;
    }
}

static bool exits_have_targets(const struct node *node, bool may_break, bool may_continue)
{
    if (node->kind == NODE_BREAK || node->kind == NODE_CONTINUE)
        return node->kind == NODE_BREAK ? may_break : may_continue;
    if (node->kind == NODE_LOOP || node->kind == NODE_CALL)
        may_break = may_continue = node->kind == NODE_LOOP;
    for (uint32_t i = 0; i < node->children.count; i++) {
        if (!exits_have_targets(node->children.items[i], may_break || node->kind == NODE_SWITCH, may_continue))
            return false;
    }
    return true;
}

static void fill(uint32_t *words, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        words[i] = FILL_WORD;
}

static void run_workgroup(struct workgroup *group)
{
    struct exits exits = { 0 };
    fill(group->shared[0], COUNT_OF(group->shared[0]));
    fill(group->shared[1], COUNT_OF(group->shared[1]));
    fill(group->shared_tallies, TALLY_WORDS);
    FOR_EACH_LANE(lane, group->everyone) {
        struct invocation *invocation = &group->invocations[lane];
        memset(invocation, 0, sizeof *invocation);
        for (uint32_t i = 0; i < MAX_ARRAY_LENGTH; i++) {
            const uint32_t value = i * ARRAY_STEP + global_id(group, lane);
            invocation->arrays[0][i] = invocation->arrays[1][i] = value;
            invocation->arrays[2][3 * i] = invocation->arrays[2][3 * i + 1] = invocation->arrays[2][3 * i + 2] = value;
        }
    }
    FOR_EACH_LANE(lane, execute(group, group->program->body, group->everyone, &exits))
        group->results->slots[(global_id(group, lane) + 1) * SLOT_WORDS - 1] = group->invocations[lane].checksum;
}

bool program_interpret(const struct program *program, struct arena *arena, struct results *results)
{
    if (!exits_have_targets(program->body, false, false))
        return false;
    const uint32_t words = program->groups * program_invocations(program) * SLOT_WORDS;
    results->slots = ARENA_UNINITIALISED(arena, uint32_t, words);
    fill(results->slots, words);
    fill(results->tallies, TALLY_WORDS);

    struct workgroup *group = ARENA_NEW(arena, struct workgroup);
    group->program = program;
    group->results = results;
    group->everyone = UINT64_MAX >> (64 - program_invocations(program));
    for (; group->number < program->groups; group->number++)
        run_workgroup(group);
    return !group->diverged_at_barrier && group->work <= MAX_WORK;
}
