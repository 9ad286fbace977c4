/* Runs tests in the place that `--on` names, and gives their report. */
#ifndef HOST_TOOLS_RUN_PLACE_H
#define HOST_TOOLS_RUN_PLACE_H

#include "harness/suite/suite.h"
#include "host_tools/formats/load.h"
#include "host_tools/link/link.h"

struct place_order {
    struct link_options link; /* its `on` may also be "host" */
    test_list tests;
    setting_list settings; /* without `only`: every test is to be reported */
    uint32_t resume_after; /* as the settings have it */
};

/* Succeeds when each test has been reported, whatever its verdict. Otherwise a report that has started ends with
 * `Bail out!`. The caller guards the arena. */
MUST_USE bool place_run(const struct place_order *order, const struct report_reader *reader, struct arena *arena,
                        struct error *error);

/* The suite that `place_run` sends. */
MUST_USE bool place_pack(const struct place_order *order, struct arena *arena, struct suite *suite,
                         struct error *error);

#endif
