/* Chooses the tests of a run from the user's files, and loads only those. */
#ifndef HOST_TOOLS_RUN_SELECTION_H
#define HOST_TOOLS_RUN_SELECTION_H

#include "host_tools/formats/load.h"

struct selection_request {
    const string_list *paths;    /* none for the built-in suite */
    const string_list *only;     /* names or patterns; none for all */
    uint32_t shard, shard_count; /* the tests that `only` leaves are dealt to the shards in turn; counted from 0 */
};

struct selection_result {
    test_list tests;
    string_list labels;    /* of each: its name, and its file if another test has that name too */
    const char *unmatched; /* an item of `only` that fits no test, or NULL; then there are no tests */
};

/* A file that cannot be loaded gives a test with a problem, as in `load_tests`. The caller guards the builder's arena.
 */
struct selection_result selection_load(const struct selection_request *request, struct shader_builder *builder);

#endif
