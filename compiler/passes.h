/* The compiler's passes, in their order, and the switches for looking into them. */
#ifndef COMPILER_PASSES_H
#define COMPILER_PASSES_H

#include "base/text.h"

enum pass_id {
    PASS_NONE,
    PASS_READ,
    /* optimise/optimise.c runs these, */
    PASS_GUESTS, /* only for a workgroup above KERNEL_MAX_LANES, after a first promotion */
    PASS_PROMOTE,
    PASS_ROTATE,
    PASS_UNROLL,
    PASS_PROMOTE_UNROLLED,
    PASS_PROMOTE_INDEXED,
    PASS_SHAPE,
    PASS_SPLIT,
    PASS_STRENGTH,
    PASS_MOVE,
    /* pipeline/attempt.c these, */
    PASS_LOWER,
    PASS_DOUBLE,
    PASS_VECTORS,
    PASS_ORDER,
    PASS_RECOMPUTE,
    PASS_BATCH,
    PASS_SELECT,
    PASS_BALANCE,
    PASS_HOLD_CONSTANTS,
    PASS_PAIR,
    /* and pipeline/program.c ends with these. */
    PASS_ALLOCATE,
    PASS_EMIT,
    PASS_REPACK,
    PASS_COUNT,
};

#define PASS_BIT(pass) (UINT32_C(1) << (pass))

struct pass_description {
    const char *name;
    bool is_needed; /* there would be no code without it */
};

extern const struct pass_description pass_descriptions[PASS_COUNT];

/* The pass whose name is the `length` characters at `name`, or PASS_NONE. */
enum pass_id pass_named(const char *name, size_t length);

/* Appends the names of all passes, or of those that can be disabled, with commas between them. */
void pass_list_names(bool only_optional, struct text *text);

/* Zero runs every pass and dumps nothing. */
struct pass_switches {
    uint32_t disabled; /* a PASS_BIT for each; one that is needed runs all the same */
    enum pass_id dump_after;
    struct text *listing; /* receives the program each time that pass has run */
};

static inline bool pass_is_on(const struct pass_switches *switches, enum pass_id pass)
{
    return pass_descriptions[pass].is_needed || !(switches->disabled & PASS_BIT(pass));
}

/* If the program is to be dumped after this pass, writes a heading and returns the text for it; otherwise NULL. */
struct text *pass_open_dump(const struct pass_switches *switches, enum pass_id pass);

#endif
