/* The SSA IR: scalar, untyped and structured.
 *
 * A program is one array of instructions in the order in which they run. A value is the index of the instruction
 * that makes it, and is a 32-bit word; a Boolean is the word 0 or 1. A pass reads one program and builds the next.
 *
 * Control flow has two forms, both with one entry and one exit, so there are no blocks and no jumps:
 *
 *     IF c                             LOOP
 *       ...                            LOOP_PHI first, next     any number, directly after LOOP
 *     ELSE                               ...
 *       ...                            END_LOOP c               goes round again while c is not 0
 *     END_IF                           EXIT value               any number, directly after END_LOOP: what
 *     PHI from_then, from_else                                  `value` was in this lane's last round
 *
 * ELSE is always present, and the PHIs come directly after END_IF. A value can be used only inside the arm or loop
 * body that makes it, and by that construct's PHI, LOOP_PHI or EXIT. Every operand precedes its user, except the
 * `next` of a LOOP_PHI. Constants, IR_UNDEFINED and IR_UNIFORM are `floating`: they cost nothing where they stand, so
 * they may be used anywhere later, and may stand among the phis. */
#ifndef COMPILER_IR_IR_H
#define COMPILER_IR_IR_H

#include "base/text.h"
#include "compiler/ir/images.h"
#include "compiler/ir/stages.h"
#include "compiler/kernel.h"

typedef uint32_t ir_value;

enum {
    IR_NONE = 0, /* an absent operand; instruction 0 is an IR_NOP */
    IR_MAX_OPERANDS = 4,
    IR_MAX_NESTING = 256,
    IR_MAX_INSTRUCTIONS = 1 << 20,
};

/* Operands are called a, b and c. */
enum ir_op {
    IR_NOP,
    IR_UNDEFINED, /* any word; only a phi, EXIT or SELECT takes it, and elsewhere the builder makes it 0 */
    IR_CONSTANT,  /* `immediate` */
    IR_UNIFORM,   /* the word that the driver supplies for the kernel_uniform_kind `detail` and index `immediate` */

    IR_INPUT,       /* slot `immediate`; `detail` is its ir_interpolation, or in a geometry shader its vertex */
    IR_STAGE_VALUE, /* the ir_stage_value `detail` */

    IR_LOCAL_INDEX, /* of the invocation in its workgroup */
    IR_GROUP_ID,    /* along axis `immediate` */
    IR_LANE,        /* 0 to 15; the subgroup's id is IR_LOCAL_INDEX / 16 */

    IR_ADD,
    IR_SUBTRACT,
    IR_MULTIPLY,
    IR_MULTIPLY_24, /* of the low 24 bits of each, unsigned: half the cost of IR_MULTIPLY */
    IR_AND,
    IR_OR,
    IR_XOR,        /* with 1, the negation of a Boolean */
    IR_SHIFT_LEFT, /* all counts are taken mod 32 */
    IR_SHIFT_RIGHT,
    IR_SHIFT_RIGHT_SIGNED,
    IR_ROTATE_RIGHT,
    IR_MIN_SIGNED,
    IR_MAX_SIGNED,
    IR_MIN_UNSIGNED,
    IR_MAX_UNSIGNED,
    IR_LEADING_ZEROS,

    /* The hardware lacks these six; the optimiser expands them once it knows their operands. A zero divisor gives
     * some defined word. */
    IR_MULTIPLY_HIGH,
    IR_MULTIPLY_HIGH_SIGNED,
    IR_DIVIDE,
    IR_REMAINDER,
    IR_DIVIDE_SIGNED,
    IR_REMAINDER_SIGNED, /* with the sign of a */

    IR_EQUAL,
    IR_LESS_SIGNED,
    IR_LESS_UNSIGNED,
    IR_FLOAT_EQUAL, /* all three are false on a NaN */
    IR_FLOAT_LESS,
    IR_FLOAT_LESS_EQUAL,
    IR_SELECT, /* a != 0 ? b : c */

    IR_FLOAT_ADD,
    IR_FLOAT_SUBTRACT,
    IR_FLOAT_MULTIPLY,
    IR_FLOAT_MIN, /* with one NaN, the other input */
    IR_FLOAT_MAX,
    IR_FLOAT_NEGATE,
    IR_FLOAT_ABSOLUTE,
    IR_FLOAT_ROUND, /* to nearest even */
    IR_FLOAT_TRUNCATE,
    IR_FLOAT_FLOOR,
    IR_FLOAT_CEILING,
    IR_FLOAT_TO_SIGNED, /* toward zero */
    IR_FLOAT_TO_UNSIGNED,
    IR_FLOAT_TO_SIGNED_NEAREST,
    IR_SIGNED_TO_FLOAT,
    IR_UNSIGNED_TO_FLOAT,
    IR_PACK_HALVES, /* f16(a) | f16(b) << 16, to nearest even */
    IR_UNPACK_LOW_HALF,
    IR_UNPACK_HIGH_HALF,
    IR_RECIPROCAL,
    IR_RECIPROCAL_ROOT,
    IR_EXP2,
    IR_LOG2,
    IR_SIN_PI, /* sin(pi a), for a in [-0.5, 0.5] only */

    /* Memory: at byte a + `immediate` (mod 2^32) of `object`. Loads zero-extend; `detail` is the size, 1, 2 or 4.
     * At a constant offset, a is the constant 0. */
    IR_LOAD,
    IR_STORE,   /* of b */
    IR_ATOMIC,  /* `detail` is an ir_atomic, b the operand, c the comparand; gives the old word */
    IR_FENCE,   /* earlier accesses complete before later ones start */
    IR_BARRIER, /* a fence, and a wait for the whole workgroup */

    /* Images, as images.h shows. Up to three IR_OPERANDS are the operands of each of the others. */
    IR_OPERANDS,
    IR_TEXEL, /* word `detail` of the result */
    IR_IMAGE_STORE,
    IR_IMAGE_ATOMIC, /* `detail` is an ir_atomic */

    /* Graphics. Linking turns the three that only the reader makes into the last two. */
    IR_FRAGMENT_OP,  /* the ir_fragment_op `detail` of a */
    IR_COVERAGE,     /* a bit for each sample that is covered; 0 in a helper lane */
    IR_SET_COVERAGE, /* to a. With 0 it discards, and the lane runs on as a helper */
    IR_OUTPUT,       /* a is slot `immediate` for the next IR_EMIT_VERTEX, or else for the program's end */
    IR_EMIT_VERTEX,
    IR_END_PRIMITIVE,
    IR_STORE_ROW,  /* a to row b of the VPM */
    IR_TILE_WRITE, /* of a, with the config byte `immediate` */

    /* Across the active lanes of the subgroup. */
    IR_ELECT,          /* true in the lowest one */
    IR_BALLOT,         /* bit i is set if lane i is active and its a is not 0 */
    IR_SHUFFLE,        /* a as lane b mod 16 holds it; undefined if that lane is not active */
    IR_REDUCE,         /* of a, by the ir_op `detail`, over each cluster of `immediate` lanes (16 for all) */
    IR_INCLUSIVE_SCAN, /* of a, by the ir_op `detail` */
    IR_EXCLUSIVE_SCAN,

    IR_IF,
    IR_ELSE,
    IR_END_IF,
    IR_PHI,
    IR_LOOP, /* `detail` is an ir_loop_hint */
    IR_LOOP_PHI,
    IR_END_LOOP,
    IR_EXIT,

    /* Only lowering makes these. */
    IR_THREAD_INDEX,
    IR_SHARED_SLOT,
    IR_LIVE,        /* false in padding lanes */
    IR_FIRST_LANE,  /* true in the lowest lane where a is not 0 */
    IR_LANE_ZERO,   /* a as lane 0 holds it */
    IR_LANE_ROTATE, /* a as lane (this lane + b) mod 16 holds it; b is the same in all lanes */

    IR_OP_COUNT,
};

enum ir_atomic {
    IR_ATOMIC_ADD,
    IR_ATOMIC_SUBTRACT,
    IR_ATOMIC_EXCHANGE,
    IR_ATOMIC_COMPARE_EXCHANGE,
    IR_ATOMIC_MIN_UNSIGNED,
    IR_ATOMIC_MAX_UNSIGNED,
    IR_ATOMIC_MIN_SIGNED,
    IR_ATOMIC_MAX_SIGNED,
    IR_ATOMIC_AND,
    IR_ATOMIC_OR,
    IR_ATOMIC_XOR,
};

enum ir_loop_hint {
    IR_LOOP_ANY,
    IR_LOOP_UNROLL,
    IR_LOOP_KEEP,
};

enum ir_flag {
    IR_EXACT = 1,    /* float: signed zeros, infinities, NaNs and the order of rounding must be kept */
    IR_VOLATILE = 2, /* memory: coherent, volatile or atomic, so never merged, dropped or moved past another access */
};

/* The operand that lowering gives to an access or an effect: only lanes where it is not 0 act. */
enum {
    IR_PREDICATE = 3
};

struct ir_instruction {
    uint8_t op; /* enum ir_op */
    uint8_t detail;
    uint8_t flags;     /* enum ir_flag */
    uint8_t low_zeros; /* the result is a multiple of 2 to this power; the builder works it out */
    uint32_t maximum;  /* the result, unsigned, is at most this; the builder works it out */
    ir_value operands[IR_MAX_OPERANDS];
    uint32_t immediate;
    uint32_t object;
    uint32_t line; /* in the user's source, or 0 */
    uint32_t name; /* the object, so the source variable, that the value was first stored to; or 0 */
};

enum ir_space {
    IR_SPACE_LOCAL, /* one invocation's variable; accessed in whole words only */
    IR_SPACE_SHARED,
    IR_SPACE_BUFFER,
    IR_SPACE_PUSH,      /* read at an offset that may vary; the optimiser makes the others IR_UNIFORM */
    IR_SPACE_TABLE,     /* constant `words` */
    IR_SPACE_IMAGE,     /* or a sampler or a texel buffer; only lookups name it */
    IR_SPACE_ADDRESSED, /* all memory, for buffer addresses: the offset is the address */
};

/* A piece of memory that starts on a multiple of 16. aliasing.h says which may overlap. */
struct ir_object {
    enum ir_space space;
    const char *name; /* or NULL */
    uint32_t line;
    uint32_t bytes;        /* 0 for a buffer */
    uint32_t buffer;       /* its index in `descriptors`; a buffer or an image is one object */
    bool read_only;        /* every variable that is bound to it says so, and no alias is known */
    bool restricted;       /* declared to overlap no other buffer */
    const uint32_t *words; /* of a table */
};

/* What all versions of one program share. */
struct ir_module {
    LIST_OF(struct ir_object) objects; /* object 0 is unused */
    LIST_OF(struct kernel_descriptor) descriptors;
    LIST_OF(struct ir_lookup) lookups;
    enum kernel_stage stage;
    struct ir_graphics graphics;
    uint32_t workgroup_size[3];
    uint32_t lanes; /* that run a larger workgroup, once optimise/guests.h has dealt it to them; else 0 */
    uint32_t push_bytes;
    const char *beyond_v3dv; /* as in struct kernel */
    struct kernel_debug debug;
    uint32_t distrusted_buffers; /* as in struct kernel */
    bool uses_subgroups;         /* any subgroup operation or built-in */
};

struct ir_program {
    struct ir_module *module;
    LIST_OF(struct ir_instruction) instructions;
};

enum ir_property {
    IR_IS_PURE = 1, /* depends on its operands alone, lane by lane: may be merged, moved or dropped */
    IR_IS_COMMUTATIVE = 2,
    IR_IS_FLOATING = 4,
    IR_IS_MEMORY = 8,      /* load, store or atomic */
    IR_IS_EFFECT = 16,     /* kept even when nothing uses its result */
    IR_IS_CROSS_LANE = 32, /* depends on which lanes are active: may be dropped, but stays in its arm */
    IR_IS_CONTROL = 64,    /* IR_IF to IR_EXIT */
    IR_HAS_WORD = 128,     /* gives a result, though it is none of the kinds that always do */
};

struct ir_op_description {
    const char *name;
    uint8_t operand_count; /* of an access, those that it may have, the predicate included */
    uint8_t properties;    /* enum ir_property */
};

extern const struct ir_op_description ir_ops[IR_OP_COUNT];

static inline bool ir_op_is(unsigned op, unsigned properties)
{
    return (ir_ops[op].properties & properties) != 0;
}

static inline const struct ir_instruction *ir_at(const struct ir_program *program, ir_value value)
{
    return &program->instructions.items[value];
}

/* Whether the op is a function of its operands and nothing else. */
static inline bool ir_is_computation(unsigned op)
{
    return op >= IR_ADD && op <= IR_SIN_PI;
}

static inline bool ir_is_phi(unsigned op)
{
    return op == IR_PHI || op == IR_LOOP_PHI || op == IR_EXIT;
}

static inline bool ir_is_comparison(unsigned op)
{
    return op >= IR_EQUAL && op <= IR_FLOAT_LESS_EQUAL;
}

static inline bool ir_is_lookup(unsigned op)
{
    return op >= IR_TEXEL && op <= IR_IMAGE_ATOMIC;
}

static inline bool ir_is_for_graphics(unsigned op)
{
    return op == IR_INPUT || op == IR_STAGE_VALUE || (op >= IR_FRAGMENT_OP && op <= IR_TILE_WRITE);
}

/* Whether lowering gives it an IR_PREDICATE in divergent code. */
static inline bool ir_takes_predicate(unsigned op)
{
    return ir_op_is(op, IR_IS_MEMORY) || op == IR_IMAGE_STORE || op == IR_IMAGE_ATOMIC || op == IR_SET_COVERAGE ||
           op == IR_STORE_ROW;
}

static inline bool ir_has_result(unsigned op)
{
    return ir_op_is(op, IR_IS_PURE | IR_IS_CROSS_LANE | IR_HAS_WORD) || op == IR_LOAD || op == IR_ATOMIC ||
           ir_is_phi(op);
}

static inline bool ir_is_constant(const struct ir_program *program, ir_value value, uint32_t bits)
{
    return ir_at(program, value)->op == IR_CONSTANT && ir_at(program, value)->immediate == bits;
}

/* How many IR_LOCAL_INDEX counts. */
static inline uint32_t ir_invocations(const struct ir_module *module)
{
    return module->lanes ? module->lanes
                         : module->workgroup_size[0] * module->workgroup_size[1] * module->workgroup_size[2];
}

/* Lists what the IR_OPERANDS of a lookup hold, in the order of its roles. Returns their number. */
uint32_t ir_lookup_operands(const struct ir_program *program, const struct ir_instruction *lookup,
                            ir_value operands[IR_MAX_LOOKUP_OPERANDS]);

void ir_print(const struct ir_program *program, struct text *text);

/* The same for just these instructions, in this order. */
void ir_print_in_order(const struct ir_program *program, index_list order, struct text *text);

/* Checks all that this header says of a program's form. Fails with ERROR_INTERNAL. */
MUST_USE bool ir_verify(const struct ir_program *program, struct arena *scratch, struct error *error);

#endif
