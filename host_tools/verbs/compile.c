#include "harness/report/report.h"
#include "host_tools/formats/job/job.h"
#include "host_tools/formats/load.h"
#include "host_tools/formats/tables.h"
#include "host_tools/support/files.h"
#include "host_tools/verbs/verb.h"

#include <stdio.h>
#include <strings.h>

enum {
    BLANK_BUFFER_BYTES = 4092
};

static const char *const dump_names[] = { [DUMP_IR] = "ir", [DUMP_VIR] = "vir", [DUMP_ASSEMBLY] = "asm" };

static enum exit_status refuse(const struct error *error)
{
    if (error->kind == ERROR_IO)
        return complain_of(error);
    complain("%s: %s", refusal_word(error->kind), error->message);
    return STATUS_FAILED;
}

/* Prints the statistics line, or the dump under that line as a comment. A dump shows as much as was compiled. */
static bool compile_and_print(const struct test *test, uint32_t index, struct compile_options options,
                              struct arena *arena, struct kernel *kernel, struct error *error)
{
    struct text listing = { .arena = arena }, heading = { .arena = arena };
    options.listing = &listing;
    const bool compiled = test_compile(test, index, &options, arena, kernel, error);
    if (compiled) {
        char line[STATISTICS_LINE_BYTES];
        report_format_statistics(test->kernels.items[index].name, kernel, line);
        tsv_add_cell(&heading, line);
        printf("%s%s\n", options.dump == DUMP_NOTHING && !options.dump_after ? "" : "# ", text_string(&heading));
    }
    fputs(text_string(&listing), stdout);
    if (compiled && kernel->beyond_v3dv)
        complain("note: %s: " KERNEL_BEYOND_V3DV "%s", test->kernels.items[index].name, kernel->beyond_v3dv);
    return compiled || error_prefix(error, "%s: kernel %s", test->path, test->kernels.items[index].name);
}

/* Makes a script of a kernel alone: one workgroup, over a page of zeros at each descriptor. */
static void add_blank_run(struct test *test, const struct kernel *kernel, struct arena *arena)
{
    struct test_pipeline pipeline = { .name = test->name, .push_buffer = TEST_NO_BUFFER };
    for (uint32_t i = 0; i < kernel->descriptor_count; i++) {
        const struct kernel_descriptor *wanted = &kernel->descriptors[i];
        struct text name = { .arena = arena };
        text_printf(&name, "set%u_binding%u_%u", wanted->set, wanted->binding, wanted->element);
        LIST_PUSH(arena, &pipeline.bindings,
                  (struct test_binding){ .set = wanted->set,
                                         .binding = wanted->binding,
                                         .element = wanted->element,
                                         .buffer = test->buffers.count,
                                         .bytes = BLANK_BUFFER_BYTES });
        LIST_PUSH(arena, &test->buffers,
                  (struct test_buffer){ .name = text_string(&name), .bytes = BLANK_BUFFER_BYTES });
    }
    LIST_PUSH(arena, &test->pipelines, pipeline);
    LIST_PUSH(arena, &test->commands, (struct test_command){ .kind = COMMAND_RUN, .run.workgroups = { 1, 1, 1 } });
}

static enum job_style style_of(const char *output)
{
    const char *extension = path_extension(output);
    return !strcasecmp(extension, ".s") || !strcasecmp(extension, ".asm") ? JOB_AS_ASSEMBLY : JOB_AS_WORDS;
}

static enum exit_status compile_test(const struct invocation *invocation, struct test *test, enum compile_dump dump,
                                     enum pass_id dump_after)
{
    struct arena *arena = invocation->arena;
    struct options options;
    struct error error;
    complain_of_warnings(test);
    if (!test_has_kernels(test, &error) || !test_options(test, &invocation->settings, arena, &options, &error))
        return refuse(&error);
    options.compile.check = true;
    options.compile.dump = dump;
    options.compile.dump_after = dump_after;
    struct kernel *kernels = ARENA_ARRAY(arena, struct kernel, test->kernels.count);
    enum exit_status status = STATUS_PASSED;
    for (uint32_t i = 0; i < test->kernels.count; i++)
        if (!compile_and_print(test, i, options.compile, arena, &kernels[i], &error))
            status = refuse(&error);

    const char *output = flag_value(invocation, "output");
    if (!output || status != STATUS_PASSED)
        return status;
    if (test->pipelines.count == 0 && test->commands.count == 0)
        add_blank_run(test, &kernels[0], arena);
    struct text job = { .arena = arena };
    if (!job_write(test, kernels, options.compile.version, style_of(output), &job, &error) ||
        !file_write(output, text_string(&job), job.bytes.count, &error))
        return refuse(&error);
    return STATUS_PASSED;
}

static enum exit_status compile_file(const struct invocation *invocation)
{
    const char *name = flag_value(invocation, "dump");
    enum compile_dump dump = DUMP_NOTHING;
    for (uint32_t i = DUMP_IR; name && i < COUNT_OF(dump_names); i++)
        if (!strcmp(name, dump_names[i]))
            dump = (enum compile_dump)i;
    if (name && dump == DUMP_NOTHING)
        return complain_of_usage(&verb_compile, "--dump takes ir, vir or asm, not '%s'", name);
    const char *pass_name = flag_value(invocation, "dump-after");
    const enum pass_id dump_after = pass_name ? pass_named(pass_name, strlen(pass_name)) : PASS_NONE;
    if (pass_name && dump_after == PASS_NONE) {
        struct text names = { .arena = invocation->arena };
        pass_list_names(false, &names);
        return complain_of_usage(&verb_compile, "--dump-after takes one of %s, not '%s'", text_string(&names),
                                 pass_name);
    }
    if (!output_is_safe(invocation, "output"))
        return STATUS_TROUBLE;

    struct shader_builder builder = invocation_builder(invocation, invocation->arena);
    builder.line_information |= dump != DUMP_NOTHING || flag_value(invocation, "output");
    test_list tests = { 0 };
    load_tests(invocation->operands.items[0], &builder, &tests);
    if (tests.count != 1)
        return complain_of_usage(&verb_compile, "compile takes one test, and the suite has %u", tests.count);
    return compile_test(invocation, &tests.items[0], dump, dump_after);
}

static const struct flag flags[] = {
    { "dump", 0, "ir|vir|asm", "print each kernel's optimised IR, its machine IR or its assembly" },
    { "dump-after", 0, "PASS", "print the program each time that this pass has run" },
    { "output", 'o', "X.job|X.s",
      "write a job with the script's buffers and checks; X.s has assembly, to edit and run" },
    { 0 },
};

const struct verb verb_compile = {
    .name = "compile",
    .usage = "[--dump ir|vir|asm] [--dump-after PASS] [OPTIONS] FILE [-o X.job|X.s]",
    .summary = "compile one file; show its code, or write it as a job",
    .description = "Compiles the kernels of an .amber, .comp or .spv file, and prints the statistics line of each.\n"
                   "The job of a .comp or .spv file runs one workgroup over buffers of zeros, and expects nothing.\n",
    .flags = flags,
    .option_groups = OPTIONS_VERSION | OPTIONS_COMPILE,
    .min_operands = 1,
    .max_operands = 1,
    .run = compile_file,
};
