/* A random struct of scalars, vectors, matrices, arrays and further structs, and where each layout puts its scalars.
 *
 * The scalars are the `leaves`, numbered in the order of their declaration, a matrix column by column. A `path` names
 * one part. In `struct { uint m0; vec2 m1[3]; }`, the path `.m1[i]` starts at leaf 1 + 2 i and has two leaves. The same
 * record has several `homes`, and each of those in a buffer has a layout of its own. */
#ifndef TESTS_RANDOM_LANGUAGE_RECORDS_H
#define TESTS_RANDOM_LANGUAGE_RECORDS_H

#include "base/random.h"
#include "base/text.h"

enum {
    MAX_LEAVES = 40,
    MAX_MEMBERS = 4,
    MAX_PATH_INDICES = 4,
};

/* clang-format off */
enum shape_kind { SHAPE_SCALAR, SHAPE_VECTOR, SHAPE_MATRIX, SHAPE_ARRAY, SHAPE_STRUCT };
enum layout { LAYOUT_STD140, LAYOUT_STD430, LAYOUT_SCALAR, LAYOUT_COUNT };

/* A uniform block with one record, two storage buffers with one for each invocation, a variable and a shared array. */
enum home { HOME_INPUT, HOME_FIRST, HOME_SECOND, HOME_LOCAL, HOME_SHARED, HOME_COUNT };
/* clang-format on */

struct shape {
    enum shape_kind kind;
    bool is_float; /* else of uint */
    uint32_t count, leaves;
    const char *name;                       /* of its type in GLSL, without an array's length */
    const struct shape *parts[MAX_MEMBERS]; /* a struct's members; or else the one element, column or component */
};

struct path {
    const char *text; /* with $0, $1 and so on for the indices */
    const struct shape *shape;
    uint32_t first_leaf, index_count;
    struct {
        uint32_t count, leaves;
    } indices[MAX_PATH_INDICES];
};

struct placement {
    enum layout layout;
    bool row_major;
    uint32_t words, offsets[MAX_LEAVES]; /* in words: of a whole record in an array, and of each leaf */
};

struct record {
    const char *declarations;   /* of the struct `Record` */
    LIST_OF(struct path) paths; /* the first is the whole record */
    bool is_float[MAX_LEAVES];
    struct placement homes[HOME_COUNT];
};

void record_generate(struct random *random, struct arena *arena, struct record *record);

/* What storing `word` puts in a leaf, and what loading those bits gives. A float keeps the top 12 bits, as quarters. */
uint32_t record_bits_of(const struct record *record, uint32_t leaf, uint32_t word);
uint32_t record_value_of(const struct record *record, uint32_t leaf, uint32_t bits);

/* Sets each leaf of one record in `home` to something that depends on `seed`. */
void record_fill(const struct record *record, enum home home, uint32_t seed, uint32_t *words);

#endif
