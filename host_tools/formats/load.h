/* Makes tests of the user's files, by their extension: scripts, jobs, shaders and suites. */
#ifndef HOST_TOOLS_FORMATS_LOAD_H
#define HOST_TOOLS_FORMATS_LOAD_H

#include "compiler/spirv/entry_points.h"
#include "harness/suite/test.h"
#include "host_tools/formats/shader.h"

typedef LIST_OF(struct test) test_list;

/* Adds the file's test to `tests`, or all the tests of a suite. It adds a test even for a file that cannot be read
 * (ERROR_IO), is malformed or is not for this GPU: that test's `problem` gives file, place and cause. A GLSL or .spv
 * file gives a test with a kernel for each of its stages and nothing else. The tests live in the builder's arena, which
 * the caller guards.
 */
void load_tests(const char *path, struct shader_builder *builder, test_list *tests);

/* The same for a file that is to run: a bare kernel is a problem here. */
void load_runnable_test(const char *path, struct shader_builder *builder, test_list *tests);

/* That for each of the files, or for the built-in suite if there are none. */
test_list load_runnable_tests(const string_list *paths, struct shader_builder *builder);

/* The extensions of the files that a folder stands for: as tests to run, and as shaders to compile. A suite is not
 * among them, since it mostly holds the files beside it once more. */
extern const char *const load_runnable_extensions[], *const load_compilable_extensions[];

/* Adds one at the test's end. */
void load_add_expectation(struct test *test, struct test_command command, struct arena *arena);

/* Empties the test, and has it report the error instead. */
void load_make_problem(struct test *test, const struct error *error, struct arena *arena);

/* Fails with the test's problem, or if there is nothing in it to compile. */
MUST_USE bool load_has_kernels(const struct test *test, struct error *error);

/* The entry points that one kernel of a shader alone can choose from. */
spirv_name_list load_entry_points(const struct test *test, uint32_t index, struct arena *arena);

/* Of a module alone, keeps the stages that have this entry point, if any has. `entry` may be NULL. */
void load_keep_entry(struct test *test, const char *entry, struct arena *arena);

/* The options under which to compile the test on the host: its own, then `settings`; V3D 4.2 unless they say. */
MUST_USE bool load_options(const struct test *test, const setting_list *settings, struct arena *arena,
                           struct options *options, struct error *error);

#endif
