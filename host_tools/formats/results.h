/* Reads a TAP report back, line by line, wherever it came from. */
#ifndef HOST_TOOLS_FORMATS_RESULTS_H
#define HOST_TOOLS_FORMATS_RESULTS_H

#include "harness/report/tap.h"
#include "harness/suite/options.h"

struct result {
    enum tap_verdict verdict;
    const char *name;
    const char *label;    /* the name, made unique */
    setting_list figures; /* the outermost keys of its YAML block, with their text unescaped */
    const char *log;      /* the lines about it */
    uint64_t elapsed_us;  /* on the host's clock, since the result before it */
};

/* Start one as `{ .arena = arena }`, with `labels` if they are known; the caller guards the arena. */
struct results {
    struct arena *arena;
    string_list labels; /* of the tests, which come last in the plan */
    uint32_t plan;
    uint32_t next_test; /* the index of the first that the report has not come to */
    LIST_OF(struct result) list;
    uint32_t totals[VERDICT_COUNT];
    bool in_block;
    struct text log;
    bool log_is_owned; /* by the latest result */
    uint64_t latest_us;
};

void results_add_line(struct results *results, const char *line, uint64_t now_us);

/* Adds a failure for each test that the report never came to. */
void results_add_missing(struct results *results, const char *message);

/* The text under an outermost key of the result's block, or "". */
const char *result_figure(const struct result *result, const char *key);

/* Whether it is a test's, and not that of a rung of the bring-up ladder. */
bool result_is_test(const struct result *result);

#endif
