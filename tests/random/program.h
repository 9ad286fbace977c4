/* A random kernel as a tree, from which come both its GLSL and, by interpretation, its results.
 *
 * Nothing here uses the compiler. Any tree that `program_interpret` accepts is a kernel with defined results: every
 * variable starts as zero, indices wrap, loops are bounded, and invocations share memory only across barriers or by
 * atomics that commute. That is what lets the shrinker cut anywhere. */
#ifndef TESTS_RANDOM_PROGRAM_H
#define TESTS_RANDOM_PROGRAM_H

#include "base/random.h"
#include "base/text.h"

enum {
    MAX_VARIABLES = 300,
    MAX_INVOCATIONS = 64,
    MAX_LOOP_DEPTH = 4,
    MAX_ARRAY_LENGTH = 40,
    ARRAYS = 3,
    INPUT_WORDS = 128,
    SLOT_WORDS = 24, /* each invocation's own part of the output; the last is its checksum */
    TALLY_WORDS = 12,
    SUBGROUP_SIZE = 16,
};

/* What writable memory starts as. Each half is a whole number when read as a half float. */
#define FILL_WORD 0x65436789u
#define ARRAY_STEP 2654435761u

/* A float is always a multiple of 1/4 between -512 and 512, so that no order of evaluation can round. The interpreter
 * keeps it as a count of quarters. */
enum type {
    TYPE_UINT,
    TYPE_BOOL,
    TYPE_FLOAT,
    TYPE_COUNT
};

enum node_kind {
    /* Expressions */
    NODE_CONSTANT,  /* `a` */
    NODE_VARIABLE,  /* number `a` */
    NODE_COUNTER,   /* of the loops at depth `a` */
    NODE_BUILT_IN,  /* enum built_in `a` */
    NODE_ARGUMENT,  /* of the function; 0 in main */
    NODE_LOAD,      /* memory `a`; child: index */
    NODE_OPERATION, /* row `a` of `operations`; children: operands */

    /* Statements */
    NODE_BLOCK,
    NODE_ASSIGN,   /* variable `a`; child: value */
    NODE_CHECKSUM, /* child: what to mix in */
    NODE_STORE,    /* memory `a`; children: index, components */
    NODE_ATOMIC,   /* memory `a`, enum atomic `b`, result to variable `c` unless a tally; index, value, comparand */
    NODE_EXCHANGE, /* an assignment between two barriers, which may read all of shared memory */
    NODE_SUBGROUP, /* variable `a`, enum subgroup `b`; child: value */
    NODE_IF,       /* children: condition, two blocks */
    NODE_SWITCH,   /* bit i of `a`: case i falls through; children: selector, blocks, of which the last is default */
    NODE_LOOP,     /* counter `a`, enum loop_form `b`, step `c`; children: bound, body */
    NODE_CALL,     /* variable `a`; children: argument, body, result */
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN, /* child: the result, unused in main */
};

/* clang-format off */
enum built_in { BUILT_IN_ID, BUILT_IN_LOCAL, BUILT_IN_LOCAL_Y, BUILT_IN_GROUP, BUILT_IN_GROUPS, BUILT_IN_COUNT };
enum loop_form { LOOP_UP, LOOP_DOWN, LOOP_DO, LOOP_FOREVER, LOOP_FORMS };

/* Those before ATOMIC_EXCHANGE commute, and each has two words of the tallies. */
enum atomic { ATOMIC_ADD, ATOMIC_MIN, ATOMIC_MAX, ATOMIC_AND, ATOMIC_OR, ATOMIC_XOR, ATOMIC_EXCHANGE,
              ATOMIC_COMPARE_SWAP, ATOMIC_COUNT };

enum subgroup { SUBGROUP_ADD, SUBGROUP_INCLUSIVE_ADD, SUBGROUP_EXCLUSIVE_XOR, SUBGROUP_MAX, SUBGROUP_BALLOT,
                SUBGROUP_FIRST, SUBGROUP_ANY, SUBGROUP_SHUFFLE, SUBGROUP_COUNT };

enum scope {
    SCOPE_INPUT,      /* read-only */
    SCOPE_PUSH,       /* the same, and the index must be uniform */
    SCOPE_SLOT,       /* the invocation's part of the output */
    SCOPE_ARRAY,      /* local; `offset` is its number */
    SCOPE_OWN_SHARED, /* 16 bytes an invocation; `offset` picks one of two arrays */
    SCOPE_ALL_SHARED, /* the same arrays whole; `count` is for each invocation */
    SCOPE_SHARED_TALLY,
    SCOPE_TALLY,
};

enum element { ELEMENT_WORD, ELEMENT_U16, ELEMENT_I16, ELEMENT_U8, ELEMENT_I8, ELEMENT_HALF_FLOAT };
/* clang-format on */

struct memory {
    const char *text; /* with $ for the index */
    enum scope scope;
    enum element element;
    uint32_t components, offset, count;
    bool takes_atomics;
};

extern const struct memory memories[];
extern const uint32_t memory_count;

struct operation {
    const char *signature; /* a letter for the result's type, then one for each operand's: u, b or f */
    const char *text;      /* with $0, $1 and $2 for the operands */
    uint32_t (*evaluate)(uint32_t a, uint32_t b, uint32_t c);
    uint32_t weight;
    const char *helper; /* GLSL that `text` needs, or NULL */
};

extern const struct operation operations[];
extern const uint32_t operation_count;

/* The first rows of `operations`, which the generator also places itself. */
enum {
    OPERATION_ADD,
    OPERATION_XOR,
    OPERATION_AND,
    OPERATION_LESS,
    OPERATION_FROM_BOOL,
    OPERATION_FROM_FLOAT,
    OPERATION_TO_BOOL,
    OPERATION_TO_FLOAT,
};

static inline enum type type_of_letter(char letter)
{
    return letter == 'u' ? TYPE_UINT : letter == 'b' ? TYPE_BOOL : TYPE_FLOAT;
}

struct node {
    enum node_kind kind;
    enum type type; /* of an expression */
    uint32_t a, b, c;
    LIST_OF(struct node *) children;
};

struct program {
    uint32_t width, height, groups;
    uint32_t variable_count;
    enum type types[MAX_VARIABLES];
    uint32_t array_lengths[ARRAYS];
    uint32_t input[INPUT_WORDS];
    struct node *body;
};

struct results {
    uint32_t *slots;
    uint32_t tallies[TALLY_WORDS];
};

static inline bool node_is_expression(const struct node *node)
{
    return node->kind < NODE_BLOCK;
}

static inline uint32_t program_invocations(const struct program *program)
{
    return program->width * program->height;
}

/* The number at which an index into the memory wraps. */
uint32_t memory_length(const struct program *program, const struct memory *memory);

/* A program that `program_interpret` accepts, and its results. */
void program_generate(struct random *random, struct arena *arena, struct program *program, struct results *results);

/* Fails if the tree is no valid kernel, or takes too long. */
MUST_USE bool program_interpret(const struct program *program, struct arena *arena, struct results *results);

void program_write_glsl(const struct program *program, struct text *text);

/* What follows the shader in a script: buffers, pipeline, run and expectations. */
void program_write_commands(const struct program *program, const struct results *results, struct text *text);

#endif
