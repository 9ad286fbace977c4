/* The verb `compile`. */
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

static void print_statistics(const char *name, const struct kernel *program, bool as_comment, struct arena *arena)
{
    char line[STATISTICS_LINE_BYTES];
    struct text heading = { .arena = arena };
    report_format_statistics(name, program, line);
    tsv_add_cell(&heading, line);
    printf("%s%s\n", as_comment ? "# " : "", text_string(&heading));
    if (program->beyond_v3dv)
        complain("note: %s: " KERNEL_BEYOND_V3DV "%s", name, program->beyond_v3dv);
}

/* Prints each program's statistics line, or the dump under those lines as comments. A dump shows as much as was
 * compiled. Sets `kernel` if it is one of compute. */
static bool compile_and_print(const struct test *test, uint32_t index, struct compile_options options,
                              struct arena *arena, struct kernel *kernel, struct error *error)
{
    const char *name = test->kernels.items[index].name;
    struct text listing = { .arena = arena };
    struct graphics_pipeline made;
    options.listing = &listing;
    const bool compiled = test_compile_programs(test, index, &options, arena, &made, error);
    for (enum kernel_stage stage = 0; compiled && stage < STAGE_COUNT; stage++)
        if (made.programs[stage])
            print_statistics(name, made.programs[stage], options.dump != DUMP_NOTHING || options.dump_after, arena);
    fputs(text_string(&listing), stdout);
    if (compiled && made.programs[STAGE_COMPUTE])
        *kernel = *made.programs[STAGE_COMPUTE];
    return compiled || test_blame_kernel(test, index, error);
}

static bool is_compute_only(const struct test *test, struct error *error)
{
    for (uint32_t i = 0; i < test->kernels.count; i++)
        if (test->kernels.items[i].linkage)
            return error_set(error, ERROR_UNSUPPORTED, "%s: a job can hold only compute kernels, and %s is graphics",
                             test->path, test->kernels.items[i].name);
    return true;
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
                                         .kind = wanted->kind,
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
    if (!load_has_kernels(test, &error) || !load_options(test, &invocation->settings, arena, &options, &error))
        return refuse(&error);
    load_keep_entry(test, options.compile.entry, arena);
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
    if (!is_compute_only(test, &error))
        return refuse(&error);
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
    .description =
        "Compiles the shaders of a script, a GLSL or a .spv file, and prints each program's statistics line.\n"
        "The job of a .comp or .spv file runs one workgroup over buffers of zeros, and expects nothing.\n",
    .flags = flags,
    .option_groups = OPTIONS_VERSION | OPTIONS_COMPILE,
    .min_operands = 1,
    .max_operands = 1,
    .run = compile_file,
};
