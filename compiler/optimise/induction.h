/* What can be told of a loop's rounds before it runs. */
#ifndef COMPILER_OPTIMISE_INDUCTION_H
#define COMPILER_OPTIMISE_INDUCTION_H

#include "compiler/optimise/rewrite.h"

enum {
    MAX_FACTS = 24,
    MAX_UNCERTAIN_ROUNDS = 32, /* each nests the rest one deeper when it is unrolled */
};

/* Conditions of the source, each known not to be 0 or to be 0. */
struct induction_facts {
    uint32_t count;
    ir_value values[MAX_FACTS];
    bool holds[MAX_FACTS];
};

/* What is true of a round after which `loop` goes round again. */
void induction_going_on(struct induction_facts *facts, const struct outline *source, ir_value loop);

bool induction_decide(const struct induction_facts *facts, ir_value condition, bool *holds);

/* What `value` is, behind the phis and selections that the facts decide. That may be made in an inner arm. */
ir_value induction_resolve(const struct induction_facts *facts, const struct outline *source, ir_value value);

/* Whether the value is made before the loop, or in a few pure steps from such values. */
bool induction_is_invariant(const struct outline *source, ir_value value, ir_value loop);

/* Emits afresh a value that follows in a few pure steps from the loop's phis and from invariants. */
ir_value induction_recompute(struct rewriter *rewriter, ir_value value, ir_value loop);

/* A range that holds for the source's loop phi in every round. The values before its loop have been mapped. */
struct ir_range induction_range(struct rewriter *rewriter, const struct induction_facts *going_on, ir_value phi);

struct trip_count {
    uint32_t least, most; /* rounds; `most` is 0 if it is not known */
    /* The count rests on float arithmetic, and so holds only while the builder folds each round as it was followed.
     * Code that is left to run may round otherwise: its factors are joined, and the special functions are inexact. */
    bool needs_folding;
};

/* Follows the loop's test for up to `limit` rounds. With `is_mapped`, the values before the loop are read from the new
 * program, where unrolling may have made them constant. */
struct trip_count induction_trip_count(struct rewriter *rewriter, ir_value loop, uint32_t limit, bool is_mapped);

#endif
