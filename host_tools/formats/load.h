/* Makes tests of the user's files, by their extension: .amber, .job, .comp, .spv and .suite. */
#ifndef HOST_TOOLS_FORMATS_LOAD_H
#define HOST_TOOLS_FORMATS_LOAD_H

#include "harness/suite/test.h"
#include "host_tools/formats/shader.h"

typedef LIST_OF(struct test) test_list;

/* Adds the file's test to `tests`, or all the tests of a suite. It adds a test even for a file that cannot be read
 * (ERROR_IO), is malformed or is not for this GPU: that test's `problem` gives file, place and cause. A .comp or .spv
 * file gives a test with one kernel and nothing else. The tests live in the builder's arena, which the caller guards.
 */
void load_tests(const char *path, struct shader_builder *builder, test_list *tests);

/* Modules get their source lines only where a message needs them, since they make a suite larger. */
struct shader_builder builder_for(const struct options *options, struct arena *arena);

/* The tests of all the files, or the built-in suite if there are none, ready to run: a bare kernel is a problem here.
 */
test_list load_runnable_tests(const string_list *paths, const struct options *options, struct arena *arena);

/* Fails with the test's problem, or if there is nothing in it to compile. */
MUST_USE bool test_has_kernels(const struct test *test, struct error *error);

/* The options under which to compile the test on the host: its own, then `settings`; V3D 4.2 unless they say. */
MUST_USE bool test_options(const struct test *test, const setting_list *settings, struct arena *arena,
                           struct options *options, struct error *error);

#endif
