/* Writes programs as the SPIR-V reader would, with variables in local objects, but without any simplification. */
#ifndef TESTS_OPTIMISE_AUTHOR_H
#define TESTS_OPTIMISE_AUTHOR_H

#include "compiler/optimise/optimise.h"

enum {
    AUTHOR_INVOCATIONS = 64,
    ALL_OPTIMISATIONS = OPTIMISE_CODE_MOTION | OPTIMISE_UNROLLING,
};

struct author {
    struct arena *arena;
    struct ir_program program;
    uint32_t buffer, other_buffer, push; /* objects */
    uint8_t flags;
};

/* The caller destroys `author->arena`. */
void author_start(struct author *author);
uint32_t author_object(struct author *author, enum ir_space space, uint32_t words);

ir_value put(struct author *author, struct ir_instruction instruction);
ir_value put_op(struct author *author, enum ir_op op, ir_value a, ir_value b);
ir_value put_constant(struct author *author, uint32_t bits);
ir_value put_with(struct author *author, enum ir_op op, ir_value a, uint32_t bits);
ir_value put_parameter(struct author *author, uint32_t index);

/* Of the word at `index`, or of the first one if that is IR_NONE. */
ir_value put_load(struct author *author, uint32_t object, ir_value index);
void put_store(struct author *author, uint32_t object, ir_value index, ir_value value);

/* for (counter = first; counter < bound; counter += step), whose body comes between the two. */
struct for_loop {
    uint32_t counter;
    ir_value test, value;
};

struct for_loop put_for(struct author *author, ir_value first, ir_value bound);
void put_end_for(struct author *author, struct for_loop loop, uint32_t step);
void put_end_if(struct author *author); /* with an empty ELSE */

/* Fails the test if the optimiser, or the verifier after any pass, does. */
struct ir_program optimised(struct author *author, unsigned allowed);

uint32_t count_op(const struct ir_program *program, enum ir_op op);

#endif
