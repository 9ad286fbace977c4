/* Finds the rows of two files of figures that belong together. */
#ifndef HOST_TOOLS_COMPARE_PAIRS_H
#define HOST_TOOLS_COMPARE_PAIRS_H

#include "host_tools/formats/tsv.h"

enum {
    PAIRS_BEFORE,
    PAIRS_AFTER,
    PAIRS_SIDES,
};

struct pairs_row {
    const char *name; /* with its stage and its GPU, where the name alone would not tell */
    const struct tsv_row *rows[PAIRS_SIDES];
};

struct pairs {
    struct tsv files[PAIRS_SIDES];
    LIST_OF(struct pairs_row) good; /* in both files */
    uint32_t broken, vanished;      /* rows that were good, and now are not or are missing */
    const char *gpus[PAIRS_SIDES];  /* in words; NULL if a file does not say */
    bool other_gpu;                 /* the files have no GPU in common, so their rows are paired by name alone */
};

/* Prints a line for each row that finds no good partner. The caller guards the arena. */
MUST_USE bool pairs_read(const char *before, const char *after, struct arena *arena, struct pairs *pairs,
                         struct error *error);

#endif
