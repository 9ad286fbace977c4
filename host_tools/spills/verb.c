/* The verbs `spills` and `profile`. */
#include "host_tools/verbs/verb.h"

#include <stdio.h>

#include "host_tools/formats/load.h"
#include "host_tools/spills/render.h"
#include "host_tools/support/files.h"

static enum exit_status refuse(const struct error *error)
{
    if (error->kind == ERROR_IO)
        return complain_of(error);
    complain("%s: %s", refusal_word(error->kind), error->message);
    return STATUS_FAILED;
}

static enum exit_status report_on_file(const struct invocation *invocation)
{
    if (!output_is_safe(invocation, "html"))
        return STATUS_TROUBLE;
    struct arena *arena = invocation->arena;
    struct shader_builder builder = invocation_builder(invocation, arena);
    test_list tests = { 0 };
    load_tests(invocation->operands.items[0], &builder, &tests);
    if (tests.count != 1)
        return complain_of_usage(invocation->verb, "%s takes one test, and the suite has %u", invocation->verb->name,
                                 tests.count);
    struct test *test = &tests.items[0];
    complain_of_warnings(test);
    struct options options;
    struct error error;
    if (!load_has_kernels(test, &error) || !load_options(test, &invocation->settings, arena, &options, &error))
        return refuse(&error);
    load_keep_entry(test, options.compile.entry, arena);

    const bool profiles = invocation->verb == &verb_profile;
    if (profiles && test->commands.count == 0) {
        complain("%s: a profile needs a script that runs the kernel", test->path);
        return STATUS_FAILED;
    }
    const char *page_path = flag_value(invocation, "html");
    const study_list list = study_test(test, &options, page_path != NULL, arena);
    const struct study *studies = list.items;
    struct text summary = { .arena = arena };
    enum exit_status status = STATUS_PASSED;
    for (uint32_t k = 0; k < list.count; k++) {
        const struct study_trial *chosen = &studies[k].trials[0];
        if (chosen->compiled) {
            text_printf(&summary, "%s", summary.bytes.count ? "\n" : "");
            if (!profiles)
                render_for_terminal(&studies[k], &summary);
            else if (chosen->issued)
                render_profile_for_terminal(&studies[k], &summary);
        } else if (k == 0 || studies[k].kernel != studies[k - 1].kernel) {
            struct error cause = chosen->error;
            test_blame_kernel(test, studies[k].kernel, &cause);
            status = refuse(&cause);
        }
    }
    if (!page_path || strcmp(page_path, "-") != 0)
        fputs(text_string(&summary), stdout);
    if (status == STATUS_PASSED && (studies->failed || (profiles && studies->not_run))) {
        complain("the script fails: %s", studies->not_run);
        status = STATUS_FAILED;
    }
    if (!page_path || summary.bytes.count == 0)
        return status;
    struct text page = { .arena = arena };
    render_page(test->name, studies, list.count, &page);
    return file_write(page_path, text_string(&page), page.bytes.count, &error) ? status : complain_of(&error);
}

static const struct flag flags[] = {
    { "html", 0, "F", "also write a page with the pressure, the registers and the time, under all three allocators" },
    { 0 },
};

const struct verb verb_spills = {
    .name = "spills",
    .usage = "[--html F] [OPTIONS] FILE",
    .summary = "explain why a kernel spills, and what to change",
    .description = "Shows where the register pressure of each program in a script, a GLSL or a .spv file peaks, which\n"
                   "variables are live there, and which go to memory. A script is run on the model, to count what\n"
                   "each costs.\n",
    .flags = flags,
    .option_groups = OPTIONS_VERSION | OPTIONS_COMPILE,
    .min_operands = 1,
    .max_operands = 1,
    .run = report_on_file,
};

const struct verb verb_profile = {
    .name = "profile",
    .usage = "[--html F] [OPTIONS] FILE",
    .summary = "show where a kernel's time goes, and what bounds it",
    .description = "Runs an .amber script on the model, and gives the instructions, stalls and memory traffic of each\n"
                   "line of its kernels. Times are the model's estimates.\n",
    .flags = flags,
    .option_groups = OPTIONS_VERSION | OPTIONS_COMPILE,
    .min_operands = 1,
    .max_operands = 1,
    .run = report_on_file,
};
