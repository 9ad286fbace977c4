/* The roll call: holds a report against the suite that was sent, so that no other suite's report, and no part of one,
 * can pass for it. */
#ifndef HOST_TOOLS_RUN_ROLL_H
#define HOST_TOOLS_RUN_ROLL_H

#include "harness/suite/suite.h"
#include "host_tools/link/report_stream.h"

/* Fill in the first three fields and zero the rest. */
struct roll {
    const struct report_reader *reader; /* gets the report, up to a line that does not belong in it */
    const struct suite *suite;          /* all of whose tests are to run */
    uint32_t resume_after;

    bool started, planned, announced, in_block, has_totals, bailed_out;
    bool names_suite;      /* the images of the first release do not */
    bool refused;          /* the harness could not open the suite */
    uint32_t plan, latest; /* numbers of the report */
    uint32_t answered;
    struct error wrong; /* ERROR_NONE so far */
};

/* For a `report_reader` whose context is the roll. */
void roll_take_line(void *context, const char *line);

/* Call at the report's end, with what the link said of it: `ended`, or else `error`. Fails unless every test has been
 * reported, and then makes sure that a report which has started ends with `Bail out!`. */
MUST_USE bool roll_close(struct roll *roll, bool ended, struct error *error);

#endif
