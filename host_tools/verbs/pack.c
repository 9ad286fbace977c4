/* The verb `pack`. */
#include "harness/suite/suite.h"
#include "host_tools/formats/load.h"
#include "host_tools/support/files.h"
#include "host_tools/verbs/verb.h"

static enum exit_status pack(const struct invocation *invocation)
{
    const char *output = flag_value(invocation, "output");
    if (!output)
        return complain_of_usage(&verb_pack, "pack needs -o FILE");
    if (!output_is_safe(invocation, "output"))
        return STATUS_TROUBLE;
    struct shader_builder builder = invocation_builder(invocation, invocation->arena);
    const test_list tests = load_runnable_tests(&invocation->operands, &builder);
    enum exit_status status = STATUS_PASSED;
    for (uint32_t i = 0; i < tests.count; i++) {
        const struct test *test = &tests.items[i];
        if (test->problem_kind != ERROR_NONE && !error_skips_test(test->problem_kind)) {
            complain("%s", test->problem);
            status = worse_status(status, test->problem_kind == ERROR_IO ? STATUS_TROUBLE : STATUS_FAILED);
        }
    }
    struct test_blob suite;
    struct error error;
    if (status == STATUS_PASSED &&
        (!suite_pack(tests.items, tests.count, &invocation->settings, invocation->arena, &suite, &error) ||
         !file_write(output, suite.bytes, suite.size, &error)))
        return complain_of(&error);
    return status;
}

static const struct flag flags[] = {
    { "output", 'o', "FILE", "the suite to write" },
    { 0 },
};

const struct verb verb_pack = {
    .name = "pack",
    .usage = "-o X.suite [OPTIONS] FILE...",
    .summary = "pack tests and their options into a suite",
    .description =
        "Packs .amber, .job and .suite files into one suite, with the options given. The firmware takes a suite\n"
        "as its initramfs, and `qpurig run` takes one as a file. A malformed file leaves the output untouched.\n",
    .flags = flags,
    .option_groups = OPTIONS_VERSION | OPTIONS_COMPILE | OPTIONS_RUN,
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .folder_extensions = load_runnable_extensions,
    .run = pack,
};
