/* What the files of the lowering share. */
#ifndef COMPILER_LOWER_LOWERING_H
#define COMPILER_LOWER_LOWERING_H

#include "compiler/ir/builder.h"
#include "compiler/lower/lower.h"

/* How an IF is lowered. */
enum lower_shape {
    SHAPE_BRANCH = 1,    /* it stays as it is */
    SHAPE_SKIP_THEN = 2, /* it is flattened, with a branch round this arm for when no lane takes it */
    SHAPE_SKIP_ELSE = 4,
};

struct lower_construct {
    ir_value end;  /* the END_IF or END_LOOP */
    uint8_t shape; /* enum lower_shape */
};

struct lowering {
    const struct ir_program *program;
    const struct target *target;
    struct arena *scratch;
    const bool *varying;
    const bool *with_helpers; /* by value; NULL if the program has no derivative */
    struct ir_builder builder;
    ir_value *lowered; /* by value of `program` */
    ir_value mask;     /* the active lanes; IR_NONE when all are */

    uint32_t *placements;   /* by object: its first byte within its space */
    uint8_t *offset_spaces; /* by value: a bit for each ir_space in which it is an offset that needs a base */
    ir_value shared_base;   /* of this workgroup's slot */
    ir_value scratch_base;  /* of this lane's first word */
};

/* shapes.c: the construct of each IF and LOOP, by its value. */
const struct lower_construct *lower_choose_shapes(const struct lowering *lowering);

/* helpers.c: for each load, store, IF and END_LOOP, whether helper lanes take part in it. NULL if none ever does. */
const bool *lower_find_places_of_helpers(const struct ir_program *program, const bool *varying,
                                         const struct lower_construct *constructs, struct arena *scratch);

static inline uint8_t lower_helper_flag(const struct lowering *lowering, ir_value value)
{
    return lowering->with_helpers && lowering->with_helpers[value] ? LOWERED_FOR_HELPERS : 0;
}

/* memory.c */
bool lower_needs_whole_workgroups(const struct ir_program *program);
void lower_place_objects(struct lowering *lowering, struct kernel *kernel);
/* Whether the access stays inside its object whatever its lane's values are. */
bool lower_is_always_in_range(const struct ir_program *program, const struct ir_instruction *access);
/* Whether the second uniform stream can serve the load, if all lanes have one offset. */
bool lower_is_streamable(const struct ir_program *program, const struct ir_instruction *load);
/* Adds the bases to an offset where it is made, so that a loop that it is invariant in does not. */
void lower_prepare_offset(struct lowering *lowering, ir_value value);
ir_value lower_access(struct lowering *lowering, ir_value value);

/* subgroups.c */
ir_value lower_cross_lane(struct lowering *lowering, ir_value value);

static inline ir_value lower_unary(struct lowering *lowering, enum ir_op op, ir_value a)
{
    return ir_emit(&lowering->builder, op, a, IR_NONE, IR_NONE);
}

static inline ir_value lower_binary(struct lowering *lowering, enum ir_op op, ir_value a, ir_value b)
{
    return ir_emit(&lowering->builder, op, a, b, IR_NONE);
}

static inline ir_value lower_with_constant(struct lowering *lowering, enum ir_op op, ir_value a, uint32_t bits)
{
    return lower_binary(lowering, op, a, ir_constant(&lowering->builder, bits));
}

/* The Boolean for "is not 0". */
static inline ir_value lower_truth(struct lowering *lowering, ir_value word)
{
    if (ir_at(&lowering->builder.program, word)->maximum <= 1)
        return word;
    return lower_with_constant(lowering, IR_XOR, lower_with_constant(lowering, IR_EQUAL, word, 0), 1);
}

/* `mask` may be IR_NONE. */
static inline ir_value lower_within(struct lowering *lowering, ir_value mask, ir_value condition)
{
    return mask ? lower_binary(lowering, IR_AND, mask, condition) : condition;
}

#endif
