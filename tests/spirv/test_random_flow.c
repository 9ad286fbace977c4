/* Random control-flow graphs, walked directly and through the reader's IR. They are reducible but otherwise wilder than
 * SPIR-V allows: any block may leave any number of loops, and switches jump anywhere. Each block mixes into a hash the
 * hash of the block before it, by a phi, and that of its immediate dominator, which often lies in a closed construct.
 */
#include "base/random.h"
#include "tests/optimise/interpreter.h"
#include "tests/spirv/modules.h"

enum {
    MAX_BLOCKS = 240,
    MAX_TARGETS = 14,
    FUEL = 60, /* blocks run, after which no loop goes round again */
    MULTIPLIER = 0x2545f491,
    NUMBERS = MAX_BLOCKS + 1,
    NONE = -1,
};

struct block {
    int loop, loop_end; /* the innermost header around it; of a header, its merge block */
    int targets[MAX_TARGETS], target_count;
    bool repeats; /* the first target is a header, taken while there is fuel */
    bool reached;
    int dominator;
    uint32_t label, hash;
};

struct graph {
    struct block blocks[MAX_BLOCKS];
    int count;
    uint32_t numbers, multiplier; /* ids */
};

static bool is_inside(const struct graph *graph, int block, int header)
{
    return header == NONE || (block >= header && block < graph->blocks[header].loop_end);
}

/* A later block, but the header of any loop that would be entered. */
static int forward_target(const struct graph *graph, struct random *random, int from, uint32_t reach)
{
    int target = from + 1 + (int)random_below(random, min_u32(reach, (uint32_t)(graph->count - from - 1)));
    for (int loop = graph->blocks[target].loop; !is_inside(graph, from, loop); loop = graph->blocks[loop - 1].loop)
        target = loop > from ? loop : target;
    return target;
}

static void place_loops(struct graph *graph, struct random *random)
{
    int open[MAX_BLOCKS];
    int depth = 0;
    for (int i = 0; i < graph->count; i++) {
        while (depth && graph->blocks[open[depth - 1]].loop_end <= i)
            depth--;
        const int limit = depth ? graph->blocks[open[depth - 1]].loop_end - 1 : graph->count - 1;
        /* The block before a header lies in the same outer loop. */
        if (i > 0 && limit > i && graph->blocks[i - 1].loop == (depth ? open[depth - 1] : NONE) &&
            random_below(random, 6) == 0) {
            graph->blocks[i].loop_end = i + 1 + (int)random_below(random, (uint32_t)(limit - i));
            open[depth++] = i;
        }
        graph->blocks[i].loop = depth ? open[depth - 1] : NONE;
    }
}

/* In a `ladder`, each block either goes on or leaves, which nests deeply. */
static void generate(struct graph *graph, struct random *random, int count, bool ladder)
{
    *graph = (struct graph){ .count = count };
    place_loops(graph, random);
    for (int i = 0; i < count - 1; i++) {
        struct block *block = &graph->blocks[i];
        const uint32_t kind = random_below(random, 20);
        if (kind == 0 && i > 2 && !ladder)
            continue;
        block->target_count = kind < 5 ? 1 : kind < 19 ? 2 : 3 + (int)random_below(random, MAX_TARGETS - 2);
        for (int k = 0; k < block->target_count; k++)
            block->targets[k] = forward_target(graph, random, i, random_below(random, 4) ? 4 : 20);
        if (ladder) {
            block->targets[0] = random_below(random, 8) ? count - 1 : block->targets[0];
            block->targets[block->target_count - 1] = i + 1;
        }
        if (block->target_count == 2 && block->loop != NONE && random_below(random, 3) == 0) {
            const int outer = graph->blocks[block->loop - 1].loop;
            block->targets[0] = outer != NONE && random_below(random, 4) == 0 ? outer : block->loop;
            block->repeats = true;
        }
    }
}

static void find_dominators(struct graph *graph)
{
    graph->blocks[0].reached = true;
    for (int i = 0; i < graph->count; i++) {
        const struct block *block = &graph->blocks[i];
        for (int k = block->repeats; block->reached && k < block->target_count; k++) {
            struct block *target = &graph->blocks[block->targets[k]];
            int a = i;
            int b = target->reached ? target->dominator : i;
            while (a != b)
                *(a > b ? &a : &b) = graph->blocks[a > b ? a : b].dominator;
            target->dominator = a;
            target->reached = true;
        }
    }
}

static uint32_t walk(const struct graph *graph, uint32_t hash)
{
    uint32_t hashes[MAX_BLOCKS] = { hash };
    for (uint32_t at = 0, run = 1;; run++) {
        const struct block *block = &graph->blocks[at];
        hashes[at] = hash = (hash + at) * MULTIPLIER + hashes[block->dominator];
        const uint32_t pick = hash >> 28;
        if (block->target_count == 0)
            return hash;
        if (block->target_count > 2)
            at = (uint32_t)block->targets[min_u32(pick, (uint32_t)block->target_count - 1)];
        else if (block->target_count == 2)
            at = (uint32_t)block->targets[block->repeats ? !(pick < 10 && run < FUEL) : pick >= 2 + at % 5];
        else
            at = (uint32_t)block->targets[0];
    }
}

static uint32_t compute(struct module *module, SpvOp op, uint32_t type, uint32_t a, uint32_t b)
{
    const uint32_t id = module_new_id(module);
    ADD(module, op, type, id, a, b);
    return id;
}

static uint32_t write_phi(struct module *module, const struct graph *graph, int index)
{
    uint32_t words[2 + 2 * MAX_BLOCKS] = { ID_UINT, module_new_id(module) };
    size_t count = 2;
    for (int i = 0; i < graph->count; i++) {
        bool leads = false;
        for (int k = 0; k < graph->blocks[i].target_count; k++)
            leads |= graph->blocks[i].targets[k] == index;
        if (leads) {
            words[count++] = graph->blocks[i].hash;
            words[count++] = graph->blocks[i].label;
        }
    }
    module_add(module, SpvOpPhi, words, count);
    return words[1];
}

static void write_branch(struct module *module, const struct graph *graph, int index, uint32_t run)
{
    const struct block *block = &graph->blocks[index];
    const uint32_t pick = compute(module, SpvOpShiftRightLogical, ID_UINT, block->hash, graph->numbers + 28);
    uint32_t condition =
        compute(module, SpvOpULessThan, ID_BOOL, pick, graph->numbers + (block->repeats ? 10 : 2 + index % 5));
    if (block->repeats)
        condition = compute(module, SpvOpLogicalAnd, ID_BOOL, condition,
                            compute(module, SpvOpULessThan, ID_BOOL, run, graph->numbers + FUEL));
    if (block->loop_end)
        ADD(module, SpvOpLoopMerge, graph->blocks[block->loop_end].label, block->label, 0);
    const uint32_t last = graph->blocks[block->targets[block->target_count ? block->target_count - 1 : 0]].label;
    if (block->target_count == 0) {
        ADD(module, SpvOpReturnValue, block->hash);
    } else if (block->target_count == 1) {
        ADD(module, SpvOpBranch, last);
    } else if (block->target_count == 2) {
        ADD(module, SpvOpBranchConditional, condition, graph->blocks[block->targets[0]].label, last);
    } else {
        uint32_t words[2 * MAX_TARGETS] = { pick, last };
        for (int k = 0; k < block->target_count - 1; k++) {
            words[2 + 2 * k] = (uint32_t)k;
            words[3 + 2 * k] = graph->blocks[block->targets[k]].label;
        }
        module_add(module, SpvOpSwitch, words, 2 * (size_t)block->target_count);
    }
}

static void write_blocks(struct module *module, struct graph *graph, uint32_t seed, uint32_t local_pointer)
{
    const uint32_t counter = module_new_id(module);
    for (int i = 0; i < graph->count; i++) {
        graph->blocks[i].label = module_new_id(module);
        graph->blocks[i].hash = module_new_id(module);
    }
    for (int i = 0; i < graph->count; i++) {
        const struct block *block = &graph->blocks[i];
        ADD(module, SpvOpLabel, block->label);
        if (i == 0)
            ADD(module, SpvOpVariable, local_pointer, counter, SpvStorageClassFunction, ID_ZERO);
        const uint32_t before = i ? write_phi(module, graph, i) : seed;
        const uint32_t sum = compute(module, SpvOpIAdd, ID_UINT, before, graph->numbers + (uint32_t)i);
        const uint32_t product = compute(module, SpvOpIMul, ID_UINT, sum, graph->multiplier);
        ADD(module, SpvOpIAdd, ID_UINT, block->hash, product, i ? graph->blocks[block->dominator].hash : seed);
        const uint32_t loaded = module_new_id(module);
        ADD(module, SpvOpLoad, ID_UINT, loaded, counter);
        const uint32_t run = compute(module, SpvOpIAdd, ID_UINT, loaded, graph->numbers + 1);
        ADD(module, SpvOpStore, counter, run);
        write_branch(module, graph, i, run);
    }
}

/* The kernel replaces word 0 of its buffer by walk(walk(word 0)). */
static void write_module(struct module *module, struct graph *graph)
{
    module_begin(module);
    uint32_t ids[9];
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        ids[i] = module_new_id(module);
    const uint32_t type = ids[0], local_pointer = ids[1], function = ids[2], seed = ids[3], pointer = ids[4];
    graph->multiplier = module_new_id(module);
    graph->numbers = graph->multiplier + 1;
    ADD(module, SpvOpConstant, ID_UINT, graph->multiplier, MULTIPLIER);
    for (uint32_t i = 0; i < NUMBERS; i++) {
        const uint32_t id = module_new_id(module);
        ADD(module, SpvOpConstant, ID_UINT, id, i);
    }
    ADD(module, SpvOpTypeFunction, type, ID_UINT, ID_UINT);
    ADD(module, SpvOpTypePointer, local_pointer, SpvStorageClassFunction, ID_UINT);
    ADD(module, SpvOpFunction, ID_VOID, ID_MAIN, 0, ID_MAIN_TYPE);
    ADD(module, SpvOpLabel, ids[5]);
    ADD(module, SpvOpAccessChain, ID_WORD_POINTER, pointer, ID_BUFFER, ID_ZERO, ID_ZERO);
    ADD(module, SpvOpLoad, ID_UINT, ids[6], pointer);
    ADD(module, SpvOpFunctionCall, ID_UINT, ids[7], function, ids[6]);
    ADD(module, SpvOpFunctionCall, ID_UINT, ids[8], function, ids[7]);
    ADD(module, SpvOpStore, pointer, ids[8]);
    module_add(module, SpvOpReturn, NULL, 0);
    module_add(module, SpvOpFunctionEnd, NULL, 0);
    ADD(module, SpvOpFunction, ID_UINT, function, 0, type);
    ADD(module, SpvOpFunctionParameter, ID_UINT, seed);
    write_blocks(module, graph, seed, local_pointer);
    module_add(module, SpvOpFunctionEnd, NULL, 0);
}

static void check_graphs(uint32_t rounds, uint32_t most_blocks, bool ladder)
{
    static struct graph graph;
    for (uint32_t round = 0; round < rounds; round++) {
        struct random random = { round };
        void *state;
        assert_int_equal(module_create(&state), 0);
        struct module *module = state;
        generate(&graph, &random, 2 + (int)random_below(&random, most_blocks - 1), ladder);
        find_dominators(&graph);
        write_module(module, &graph);
        if (!module_read(module))
            fail_msg("graph %u: %s", round, module->error.message);
        for (int run = 0; run < 8; run++) {
            struct machine machine = { .buffer = { random_next(&random) } };
            const uint32_t wanted = walk(&graph, walk(&graph, machine.buffer[0]));
            interpret(&module->program, &machine, module->arena);
            if (machine.buffer[0] != wanted)
                fail_msg("graph %u gives %#x, wanted %#x", round, machine.buffer[0], wanted);
        }
        module_destroy(&state);
    }
}

static void small_graphs(void **state)
{
    (void)state;
    check_graphs(3000, 14, false);
}

static void large_graphs(void **state)
{
    (void)state;
    check_graphs(300, MAX_BLOCKS, false);
}

static void graphs_that_must_be_flattened(void **state)
{
    (void)state;
    check_graphs(200, MAX_BLOCKS, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_graphs),
        cmocka_unit_test(large_graphs),
        cmocka_unit_test(graphs_that_must_be_flattened),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
