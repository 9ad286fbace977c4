/* Puts a test's outcome into the report (docs/formats.md). */
#ifndef HARNESS_REPORT_REPORT_H
#define HARNESS_REPORT_REPORT_H

#include "harness/run/outcome.h"

enum {
    STATISTICS_LINE_BYTES = 768
};

/* The line that the tools of Mesa's shader-db read. */
void report_format_statistics(const char *name, const struct kernel *kernel, char line[STATISTICS_LINE_BYTES]);

/* That line, as a comment. */
void report_statistics(struct tap *tap, const struct outcome_kernel *kernel);

/* The result line and its YAML block; before them, the curve of a sweep. */
void report_outcome(struct tap *tap, const char *name, const struct outcome *outcome);

#endif
