/* What all copying passes share. A rewriter copies the live part of a program through the builder. On the way it
 * takes constant branches, knows a condition inside its arms, joins adjacent IFs on one condition, turns small pure
 * IFs into selections, reads constant memory at constant offsets and bounds the loop phis. A pass adds its own work
 * through the hooks. */
#ifndef COMPILER_OPTIMISE_REWRITE_H
#define COMPILER_OPTIMISE_REWRITE_H

#include "compiler/ir/match.h"
#include "compiler/optimise/outline.h"

/* A value that comes from one of two arms. */
struct rewrite_join {
    ir_value arms[2], result;
    uint32_t name;
};

struct rewriter {
    struct outline source;
    struct ir_builder builder;
    struct arena *scratch;
    ir_value *map;                      /* from the source to the new program */
    LIST_OF(uint8_t) known;             /* by new value: 0, or 1 + what that Boolean is in the open arm */
    index_list assumed;                 /* the values with an entry in `known`, innermost last */
    LIST_OF(struct rewrite_join) joins; /* a stack */
    index_list values;                  /* a stack, for whoever needs one */
    uint32_t depth;                     /* of the new program, here */
    bool keeps_loop_tests;              /* leaves the last IF of a loop for rotation to find */

    /* Each may be NULL. The first two do the copying themselves and return where the source goes on. */
    ir_value (*copy_loop)(struct rewriter *rewriter, ir_value loop);
    ir_value (*copy_if)(struct rewriter *rewriter, ir_value at);
    ir_value (*copy_instruction)(struct rewriter *rewriter, ir_value at); /* gives the new value */
};

/* The new program grows in `arena`; all else lives in `scratch`. */
void rewriter_start(struct rewriter *rewriter, const struct outline *source, struct ir_module *module,
                    struct arena *arena, struct arena *scratch);

/* Copies whole constructs from `from` up to `to`. Gives up once the new program is over IR_MAX_INSTRUCTIONS. */
void rewrite_range(struct rewriter *rewriter, ir_value from, ir_value to);

/* What the hooks fall back on. */
ir_value rewrite_instruction(struct rewriter *rewriter, ir_value at);
ir_value rewrite_if(struct rewriter *rewriter, ir_value at);
ir_value rewrite_loop(struct rewriter *rewriter, ir_value loop);

/* Adds an instruction whose operands are new values; a load of a constant gives that instead. */
ir_value rewrite_add(struct rewriter *rewriter, const struct ir_instruction *instruction);

/* An IF of the new program. */
struct rewrite_branch {
    ir_value condition, at_if, at_else;
    uint32_t assumed_before, first_join;
};

void rewrite_branch_open(struct rewriter *rewriter, struct rewrite_branch *branch, ir_value condition);
void rewrite_branch_else(struct rewriter *rewriter, struct rewrite_branch *branch);

/* Ends the IF, and gives a result to each join that was pushed since it opened. The caller pops them. */
void rewrite_branch_close(struct rewriter *rewriter, const struct rewrite_branch *branch, bool may_flatten);

/* Whether the source's IF is the last construct of a loop and must stay an IF. */
bool rewrite_keeps_if(const struct rewriter *rewriter, ir_value at);

/* The parts of `rewrite_loop`. `rewrite_loop_open` starts the new loop with its phis, and pushes them on `values`,
 * where `rewrite_loop_close` takes them from, at `first_phi`. `rewrite_loop_advance` maps each phi to its next value,
 * all at once. */
ir_value rewrite_loop_open(struct rewriter *rewriter, ir_value loop);
void rewrite_loop_advance(struct rewriter *rewriter, ir_value loop);
ir_value rewrite_loop_close(struct rewriter *rewriter, ir_value loop, ir_value new_loop, uint32_t first_phi);

/* For loops that a pass makes itself. `rewrite_loop_exit` follows `rewrite_loop_end`, and gives `value` as seen after
 * the loop. */
ir_value rewrite_loop_begin(struct rewriter *rewriter, ir_value loop);
ir_value rewrite_loop_add_phi(struct rewriter *rewriter, ir_value first, struct ir_range range, uint32_t name);
void rewrite_loop_end(struct rewriter *rewriter, ir_value loop, ir_value again);
ir_value rewrite_loop_exit(struct rewriter *rewriter, ir_value new_loop, ir_value value);

static inline uint32_t rewrite_count(const struct rewriter *rewriter)
{
    return rewriter->builder.program.instructions.count;
}

static inline ir_value rewrite_known(struct rewriter *rewriter, ir_value value)
{
    if (value < rewriter->known.count && rewriter->known.items[value])
        return ir_constant(&rewriter->builder, rewriter->known.items[value] - 1u);
    return value;
}

/* The new value for one of the source. Floating values are copied when they are first asked for. */
static inline ir_value mapped(struct rewriter *rewriter, ir_value value)
{
    if (rewriter->map[value] == IR_NONE && value != IR_NONE)
        rewriter->map[value] = ir_add(&rewriter->builder, &rewriter->source.code[value]);
    return rewrite_known(rewriter, rewriter->map[value]);
}

static inline ir_value mapped_operand(struct rewriter *rewriter, ir_value at, unsigned index)
{
    return mapped(rewriter, rewriter->source.code[at].operands[index]);
}

/* The source's instruction, with new operands. */
static inline struct ir_instruction rewrite_operands(struct rewriter *rewriter, ir_value at)
{
    struct ir_instruction copy = rewriter->source.code[at];
    for (unsigned i = 0; i < IR_PREDICATE && copy.operands[i] != IR_NONE; i++)
        copy.operands[i] = mapped(rewriter, copy.operands[i]);
    return copy;
}

#endif
