/* The walk that turns divergent control flow into masks: its state, and what ifs.c, loops.c and merges.c share. */
#ifndef COMPILER_LOWER_WALK_H
#define COMPILER_LOWER_WALK_H

#include "compiler/lower/lowering.h"

/* An IF or LOOP that the walk is inside. */
struct lower_frame {
    ir_value start; /* the IF or LOOP, in the source */
    ir_value outer_mask;
    ir_value condition;     /* of a flattened IF, as a Boolean */
    ir_value first_lowered; /* the first value that was made under the current mask */
    uint32_t first_held;    /* a loop's entries in `held` */
};

/* A result that a divergent loop keeps for the lanes that have left. */
struct lower_held {
    ir_value exit; /* in the source */
    ir_value phi;  /* the lowered one that holds it */
};

/* A phi of a flattened IF, before and after one arm. */
struct lower_arm_result {
    ir_value phi; /* in the source */
    ir_value before, after;
};

struct lower_walk {
    struct lowering lowering;
    const struct lower_construct *constructs;
    struct lower_frame *frame; /* the innermost, in a stack */
    LIST_OF(struct lower_held) held;
    LIST_OF(struct lower_arm_result) arm_results;
    index_list kept;   /* by lowered value: see merges.c */
    ir_value *carrier; /* by source value: a varying LOOP_PHI whose `next` it is */
    ir_value undefined;
};

/* ifs.c and loops.c. Each takes the source's control instruction. */
void lower_begin_if(struct lower_walk *walk, ir_value value);
void lower_begin_else(struct lower_walk *walk);
void lower_end_if(struct lower_walk *walk, ir_value end);
void lower_begin_loop(struct lower_walk *walk, ir_value loop);
void lower_end_loop(struct lower_walk *walk, ir_value end);

/* merges.c. `value` in the active lanes and `old` in the others. The current mask has held since `first`. */
ir_value lower_merge(struct lower_walk *walk, ir_value value, ir_value old, ir_value first);

/* Notes that `value` equals `old` in every lane that is inactive now. */
void lower_note_kept(struct lower_walk *walk, ir_value value, ir_value old);

/* Follows those notes back from `value`, for as long as it was made at `first` or later and is not `wanted`. */
ir_value lower_origin(const struct lower_walk *walk, ir_value value, ir_value first, ir_value wanted);

static inline ir_value walk_next_value(const struct lower_walk *walk)
{
    return walk->lowering.builder.program.instructions.count;
}

/* The first `op` after `value` in the run of phis that `value` begins or continues; IR_NONE at the end. */
static inline ir_value walk_next_phi(const struct ir_program *program, ir_value value, enum ir_op op)
{
    while (++value < program->instructions.count && ir_op_is(ir_at(program, value)->op, IR_IS_FLOATING))
        continue;
    return value < program->instructions.count && ir_at(program, value)->op == op ? value : IR_NONE;
}

static inline ir_value walk_add_control(struct lower_walk *walk, enum ir_op op, ir_value a, ir_value b)
{
    return ir_add(&walk->lowering.builder, &(struct ir_instruction){ .op = (uint8_t)op, .operands = { a, b } });
}

static inline void walk_push(struct lower_walk *walk, ir_value start)
{
    *++walk->frame = (struct lower_frame){ .start = start,
                                           .outer_mask = walk->lowering.mask,
                                           .first_lowered = walk_next_value(walk),
                                           .first_held = walk->held.count };
}

static inline void walk_pop(struct lower_walk *walk)
{
    walk->lowering.mask = walk->frame->outer_mask;
    walk->frame--;
}

static inline const struct lower_construct *walk_construct(const struct lower_walk *walk)
{
    return &walk->constructs[walk->frame->start];
}

static inline bool walk_is_from_outside(const struct lower_walk *walk, ir_value value)
{
    return value < walk->frame->start || ir_op_is(ir_at(walk->lowering.program, value)->op, IR_IS_FLOATING);
}

#endif
