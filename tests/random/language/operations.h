/* The types of a random kernel's values, and the operations on them. */
#ifndef TESTS_RANDOM_LANGUAGE_OPERATIONS_H
#define TESTS_RANDOM_LANGUAGE_OPERATIONS_H

#include "base/common.h"
#include "tests/random/language/operation_rows.h"
#include "tests/random/language/wide_rows.h"

/* A float is always a multiple of 1/4 between -512 and 512, so that no order of evaluation can round. The interpreter
 * keeps it as a count of quarters. */
enum type {
    TYPE_UINT,
    TYPE_BOOL,
    TYPE_FLOAT,
    /* Those of wide_rows.h */
    TYPE_BYTE,
    TYPE_SHORT,
    TYPE_LONG,
    TYPE_HALF,
    TYPE_HALVES,
    TYPE_DOUBLE,
    TYPE_COUNT
};

enum {
    MAX_QUARTERS = 2048
};

#define OPERATION_NAME(name, ...) OPERATION_##name,
enum operation_name {
    OPERATIONS(OPERATION_NAME) WIDE_OPERATIONS(OPERATION_NAME) OPERATION_COUNT,
    FIRST_WIDE_OPERATION = OPERATION_TO_BYTE,
};

struct type_description {
    char letter;
    const char *name, *zero, *least; /* in GLSL; the last is what the interpreter keeps as 1 */
    enum operation_name to_word, from_word;
};

struct operation {
    const char *signature; /* the letter of the result's type, then that of each operand's */
    const char *text;      /* with $0, $1 and $2 for the operands */
    uint64_t (*evaluate)(uint64_t first, uint64_t second, uint64_t third);
    uint32_t weight;
    const char *helper; /* GLSL that `text` needs, or NULL */
};

extern const struct type_description types[TYPE_COUNT];
extern const struct operation operations[OPERATION_COUNT];

enum type type_of_letter(char letter);

#endif
