/* Reads a file of tab-separated values with a header line. */
#ifndef HOST_TOOLS_FORMATS_TSV_H
#define HOST_TOOLS_FORMATS_TSV_H

#include "harness/suite/options.h"

struct tsv_row {
    uint32_t line;
    string_list cells; /* without the spaces and quotes around them */
};

struct tsv {
    const char *path;
    string_list columns;
    LIST_OF(struct tsv_row) rows; /* but for blank ones */
};

enum {
    TSV_MAX_COLUMNS = 1000
};

/* The caller guards the arena. */
MUST_USE bool tsv_read(const char *path, struct arena *arena, struct tsv *tsv, struct error *error);

/* The column's index, or the number of columns. Case does not count, and a space may stand for an underscore. */
uint32_t tsv_column(const struct tsv *tsv, const char *name);

/* "" where the row or the file has no such column. */
const char *tsv_cell(const struct tsv_row *row, uint32_t column);

#endif
