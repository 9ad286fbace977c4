/* Works out a random kernel's results. A workgroup runs in lock step, each statement for a crowd of its invocations. */
#ifndef TESTS_RANDOM_REFERENCE_WORKGROUP_H
#define TESTS_RANDOM_REFERENCE_WORKGROUP_H

#include "tests/random/program.h"

enum {
    OWN_SHARED_WORDS = 4
};

struct invocation {
    uint32_t local_index, id;
    uint64_t variables[MAX_VARIABLES];
    uint32_t counters[MAX_LOOP_DEPTH], float_counters[MAX_LOOP_DEPTH];
    uint32_t partly_set[PARTLY_SET_VARIABLES];
    bool is_set[PARTLY_SET_VARIABLES];
    uint32_t arrays[ARRAYS][MAX_ARRAY_LENGTH * 3];
    uint32_t records[HOME_COUNT - HOME_LOCAL][MAX_LEAVES];
    uint32_t argument, result, checksum;
};

struct workgroup {
    const struct program *program;
    struct results *results;
    uint32_t number;
    uint32_t work; /* nodes evaluated, over all invocations */
    bool is_invalid;
    struct invocation *invocations;
    uint32_t *shared[SHARED_ARRAYS];
    uint32_t shared_tallies[TALLY_WORDS];
    uint32_t nowhere[4]; /* stands for all that is outside a buffer */
};

/* expressions.c */
uint64_t reference_evaluate(struct workgroup *group, const struct node *node, struct invocation *invocation);

/* accesses.c. The first gives a NODE_LOAD, NODE_FIELD or NODE_TEXEL; the second runs a statement that writes to memory.
 */
uint32_t reference_load(struct workgroup *group, const struct node *node, struct invocation *invocation);
void reference_write(struct workgroup *group, const struct node *node, struct invocation *invocation);
void reference_start_memory(struct workgroup *group, struct invocation *invocation);

/* 0 if there is no such child. */
static inline uint32_t child_word(struct workgroup *group, const struct node *node, uint32_t child,
                                  struct invocation *invocation)
{
    return child < node->children.count ? (uint32_t)reference_evaluate(group, node->children.items[child], invocation)
                                        : 0;
}

#endif
