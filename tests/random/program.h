/* A random kernel as a tree, from which come both its GLSL (glsl/) and its results (reference/).
 *
 * Nothing here uses the compiler. Any tree that `program_interpret` accepts is a kernel with defined results: indices
 * wrap, loops end, what may be unset is never let through to a result, and invocations share memory only across
 * barriers or by atomics that commute. That is what lets the shrinker cut anywhere. */
#ifndef TESTS_RANDOM_PROGRAM_H
#define TESTS_RANDOM_PROGRAM_H

#include "base/random.h"
#include "base/text.h"
#include "tests/random/language/images.h"
#include "tests/random/language/memories.h"
#include "tests/random/language/operations.h"
#include "tests/random/language/records.h"
#include "tests/random/language/subgroups.h"

enum {
    MAX_VARIABLES = 300,
    MAX_INVOCATIONS = 1024,
    MAX_LOOP_DEPTH = 4,
    MAX_ARRAY_LENGTH = 40,
    ARRAYS = 3,
    PARTLY_SET_VARIABLES = 3,
    STAGE_INPUT_VECTORS = 8,
};

#define ARRAY_STEP 2654435761u

enum node_kind {
    /* Expressions */
    NODE_CONSTANT,   /* `a` */
    NODE_VARIABLE,   /* number `a` */
    NODE_COUNTER,    /* of the loops at depth `a`; there is one for each of TYPE_UINT and TYPE_FLOAT */
    NODE_BUILT_IN,   /* enum built_in `a` */
    NODE_ARGUMENT,   /* of the function; 0 in main */
    NODE_LOAD,       /* memory `a`, enum detour `c` by way of the constant `d`; child: index */
    NODE_OPERATION,  /* row `a` of `operations`; children: operands */
    NODE_PARTLY_SET, /* such a variable `a`, read in the enum harmless_read `b`; child: the other operand */
    NODE_FIELD,      /* path `b` into the record in home `a`; children: its indices */

    NODE_TEXEL,       /* image `a`, `lookup_of(b, d)`; children: x, y, z, level */
    NODE_STAGE_INPUT, /* word `a` of a vertex's attributes or a fragment's varyings */

    /* Statements */
    NODE_BLOCK,
    NODE_ASSIGN,       /* variable `a`; child: value */
    NODE_SET_PARTLY,   /* variable `a` of those that start unset; child: value */
    NODE_CHECKSUM,     /* child: what to mix in */
    NODE_STORE,        /* as a load; children: index, components */
    NODE_ATOMIC,       /* as a load, enum atomic `b`, result to `variable` unless a tally; index, value, comparand */
    NODE_STORE_FIELD,  /* as NODE_FIELD; children: indices, value */
    NODE_COPY_FIELD,   /* to home `a` from home `c`; children: the indices of each */
    NODE_STORE_TEXEL,  /* children: which of the invocation's texels, value */
    NODE_TEXEL_ATOMIC, /* enum atomic `b`, result to `variable`; the same children, and a comparand */
    NODE_FENCE,
    NODE_DERIVATIVE, /* variable `a`, along axis `b`; child: value */
    NODE_EXCHANGE,   /* an assignment between two barriers, which may read all of shared memory */
    NODE_SUBGROUP,   /* variable `a`, row `b` of `subgroup_operations`; child: value */
    NODE_IF,         /* children: condition, two blocks */
    NODE_SWITCH,     /* bit i of `a`: case i falls through; children: selector, blocks, of which the last is default */
    NODE_LOOP,       /* counter `a`, enum loop_form `b`, enum loop_hint `c`; children: enum loop_part */
    NODE_DRIFTING_LOOP, /* counter `a`, `b` rounds, by a float that is multiplied by the bits `c` from `d`; child: body
                         */
    NODE_CALL,          /* variable `a`; children: argument, body, result */
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN, /* child: the result, unused in main */
    NODE_KINDS,
};

/* clang-format off */
enum built_in { BUILT_IN_ID, BUILT_IN_LOCAL, BUILT_IN_LOCAL_Y, BUILT_IN_GROUP, BUILT_IN_GROUPS, BUILT_IN_COUNT };

/* The test stands before each round, after it, or after the counter's step at its start. */
enum loop_form { LOOP_FOR, LOOP_DO, LOOP_FOREVER, LOOP_FORMS };
enum loop_hint { HINT_NONE, HINT_UNROLL, HINT_KEEP, HINT_COUNT };
enum loop_part { LOOP_TEST, LOOP_BODY, LOOP_FIRST, LOOP_NEXT };

/* Those before ATOMIC_EXCHANGE commute, and each has two words of the tallies. */
enum atomic { ATOMIC_ADD, ATOMIC_MIN, ATOMIC_MAX, ATOMIC_AND, ATOMIC_OR, ATOMIC_XOR, ATOMIC_EXCHANGE,
              ATOMIC_COMPARE_SWAP, ATOMIC_COUNT };

/* Ways to read a variable that may be unset. The first two give it if it is set, and else the other operand. The last
 * puts its low byte under that operand's low 24 bits and shifts the byte out again, by a count that the compiler does
 * not know. */
enum harmless_read { READ_IN_BRANCH, READ_BY_SELECTION, READ_AND_SHIFT_OUT, HARMLESS_READS };

/* Arithmetic that leads away from an index and, mostly by wrapping, back to it. The compiler cannot see that. */
enum detour { DETOUR_NONE, DETOUR_ADD, DETOUR_SUBTRACT, DETOUR_SCALED, DETOUR_MULTIPLY, DETOUR_ROWS, DETOUR_COLUMNS,
              DETOUR_COUNT };
/* clang-format on */

struct node {
    enum node_kind kind;
    enum type type; /* of an expression */
    uint32_t a, b, c, d;
    uint32_t variable;
    LIST_OF(struct node *) children;
};

/* What only some kernels have. */
enum feature {
    FEATURE_IMAGES,
    FEATURE_WIDE,  /* types of 8, 16 and 64 bits, float atomics and buffer addresses */
    FEATURE_LARGE, /* more invocations, shared memory, push constants and buffers than Mesa allows */
    FEATURE_VERTEX,
    FEATURE_FRAGMENT,
    FEATURE_COUNT,
};

extern const char *const feature_names[FEATURE_COUNT];

/* The invocations of a vertex or fragment shader count as one workgroup. glsl/stages.c says how they are drawn. */
enum program_stage {
    PROGRAM_COMPUTE,
    PROGRAM_VERTEX,
    PROGRAM_FRAGMENT,
};

struct program {
    enum program_stage stage;
    uint32_t output_vectors; /* of a vertex or fragment shader: some variables' last values, and then the checksum */
    bool has_effects;        /* it may write to buffers and images */
    bool discards;           /* in place of returning from main */
    bool is_wide, is_large;
    uint32_t width, height, groups;
    uint32_t variable_count;
    enum type types[MAX_VARIABLES];
    uint32_t array_lengths[ARRAYS];
    uint32_t input[INPUT_WORDS];
    bool robust;            /* accesses outside a buffer are defined */
    bool aliases;           /* the slots are bound three times */
    const char *qualifiers; /* of the last writable binding of the slots */
    struct record record;   /* it has no paths if the kernel has none */
    struct image images[IMAGE_COUNT];
    struct node *body;
};

enum buffer {
    BUFFER_SLOTS,
    BUFFER_TALLIES,
    BUFFER_SOURCE,
    BUFFER_CONSTANTS,
    BUFFER_PUSH,
    BUFFER_SUMS,
    BUFFER_ADDRESSES, /* holds that of the slots */
    BUFFER_OUTPUTS,
    BUFFER_ATTRIBUTES,
    BUFFER_RECORDS, /* one for each home before HOME_LOCAL */
    BUFFER_IMAGES = BUFFER_RECORDS + HOME_LOCAL,
    BUFFER_COUNT = BUFFER_IMAGES + IMAGE_COUNT,
};

/* What a buffer holds before the run and after it. The count is 0 if the kernel lacks the buffer. */
struct contents {
    uint32_t count;
    uint32_t *before, *after;
};

struct results {
    struct contents buffers[BUFFER_COUNT];
};

struct binding {
    enum buffer buffer;
    bool is_uniform, is_alias;
    uint32_t offset;
    uint32_t elements; /* of an array of descriptors, each 16 bytes on from the last; else 0 */
};

enum {
    SLOTS_ADDRESS = 0x100000, /* until the script puts the real one in its place */
    OUTPUTS_BINDING = 12,
    FIRST_IMAGE_BINDING,
    FIRST_SAMPLER_BINDING = FIRST_IMAGE_BINDING + IMAGE_COUNT,
};

/* By the number of the binding. */
extern const struct binding bindings[FIRST_IMAGE_BINDING];
extern const char *const buffer_names[BUFFER_COUNT];

static inline bool node_is_expression(const struct node *node)
{
    return node->kind < NODE_BLOCK;
}

static inline uint32_t program_invocations(const struct program *program)
{
    return program->width * program->height;
}

static inline bool program_has_images(const struct program *program)
{
    return program->images[0].format != NULL;
}

/* By how much an interpolated input grows from pixel to pixel along an axis. */
static inline uint32_t stage_input_slope(uint32_t word, uint32_t axis)
{
    return axis == 0 ? 1 + word % 3 : word % 5;
}

/* The variable whose last value is that word of the outputs. */
uint32_t program_output_variable(const struct program *program, uint32_t word);

/* The number at which an index into the memory wraps. */
uint32_t memory_length(const struct program *program, const struct memory *memory);

/* A program that `program_interpret` accepts, and its results. `features` has a bit for each that it must have. */
void program_generate(struct random *random, uint32_t features, struct arena *arena, struct program *program,
                      struct results *results);

/* Gives each buffer its first contents, both as `before` and as `after`. */
void program_fill_buffers(const struct program *program, struct arena *arena, struct results *results);

/* Fails if the tree is no valid kernel, or takes too long. */
MUST_USE bool program_interpret(const struct program *program, struct arena *arena, struct results *results);

void program_write_glsl(const struct program *program, struct text *text);

/* The other shader of a vertex or fragment shader's pipeline. */
void program_write_partner(const struct program *program, struct text *text);

/* The features and extensions that a script must ask for. */
void program_write_requirements(const struct program *program, struct text *text);

/* What follows the shaders in a script: buffers, pipeline, run and expectations. */
void program_write_commands(const struct program *program, const struct results *results, struct text *text);

#endif
