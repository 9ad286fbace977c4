#include "host_tools/formats/amber/parser.h"

static const struct amber_statement {
    const char *keyword;
    bool (*read)(struct amber_parser *parser);
    const char *need; /* if there is no `read` */
    bool repeatable;
} statements[] = {
    { "EXPECT", .read = amber_read_expect, .repeatable = true },
    { "BUFFER", .read = amber_read_buffer },
    { "RUN", .read = amber_read_run, .repeatable = true },
    { "SHADER", .read = amber_read_shader },
    { "PIPELINE", .read = amber_read_pipeline },
    { "DERIVE_PIPELINE", .read = amber_read_derived_pipeline },
    { "STRUCT", .read = amber_read_struct },
    { "ADDRESS", .read = amber_read_address, .repeatable = true },
    { "COPY", .read = amber_read_copy, .repeatable = true },
    { "REPEAT", .read = amber_read_repeat },
    { "VIRTUAL_FILE", .read = amber_read_virtual_file },
    { "SET", .read = amber_read_set },
    { "DEVICE_FEATURE", .read = amber_read_device_feature },
    { "DEVICE_PROPERTY", .read = amber_read_device_property },
    { "DEVICE_EXTENSION", .read = amber_read_device_extension },
    { "INSTANCE_EXTENSION", .read = amber_read_instance_extension },
    { "IMAGE", .read = amber_read_image },
    { "SAMPLER", .read = amber_read_sampler },
    { "CLEAR", .read = amber_read_clear, .repeatable = true },
    { "CLEAR_COLOR", .read = amber_read_clear_colour, .repeatable = true },
    { "CLEAR_DEPTH", .read = amber_read_clear_depth, .repeatable = true },
    { "CLEAR_STENCIL", .read = amber_read_clear_stencil, .repeatable = true },
    { "ACCELERATION_STRUCTURE", .need = "ray tracing" },
    { "DEBUG", .need = "a shader debugger" },
};

bool amber_read_statement(struct amber_parser *parser, bool repeated)
{
    const struct word keyword = scan_word(&parser->scanner);
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        if (!word_is(keyword, statements[i].keyword) || (repeated && !statements[i].repeatable))
            continue;
        if (!statements[i].read)
            return amber_lacking(parser, keyword, statements[i].need);
        return statements[i].read(parser) && scan_end_of_line(&parser->scanner);
    }
    return scan_fail_wanting(&parser->scanner,
                             repeated ? "RUN, EXPECT, COPY, CLEAR or END inside a REPEAT"
                                      : "a command such as SHADER, BUFFER, PIPELINE, RUN or EXPECT",
                             keyword);
}

bool amber_parse(const struct amber_input *input, struct arena *arena, struct test *test, shader_source_list *sources,
                 struct error *error)
{
    struct amber_parser parser = { .scanner = { .path = test->path, .next = input->text, .line = 1, .error = error },
                                   .arena = arena,
                                   .test = test,
                                   .sources = sources,
                                   .reads_files = input->reads_files,
                                   .shader_names.kind = "shader",
                                   .buffer_names.kind = "buffer",
                                   .pipeline_names.kind = "pipeline",
                                   .sampler_names.kind = "sampler",
                                   .struct_names.kind = "struct",
                                   .file_names.kind = "virtual file" };
    *sources = (shader_source_list){ 0 };
    if (strncmp(input->text, "#!amber", strlen("#!amber")) != 0)
        return scan_fail(&parser.scanner, ERROR_INVALID, "%s; an AmberScript starts with #!amber",
                         input->text[0] ? "wrong first line" : "the file is empty");
    while (scan_to_word(&parser.scanner))
        if (!amber_read_statement(&parser, false))
            return false;
    return amber_finish_pipelines(&parser);
}
