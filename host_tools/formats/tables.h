/* The results of a run as files for other programs. The caller guards the text's arena. */
#ifndef HOST_TOOLS_FORMATS_TABLES_H
#define HOST_TOOLS_FORMATS_TABLES_H

#include "host_tools/formats/results.h"

/* Adds a user's text as one cell of a TSV file. Tabs, line ends, whatever else cannot be printed, and a quote at the
 * start become \xNN. */
void tsv_add_cell(struct text *text, const char *cell);

void results_as_tsv(const struct results *results, struct text *text);
void results_as_junit(const struct results *results, struct text *text);

/* Adds the text with \xNN for each byte that cannot be printed. */
void tables_add_printable(struct text *text, const char *plain);

#endif
