#include "host_tools/formats/amber/parser.h"

static const struct statement {
    const char *keyword;
    bool (*read)(struct parser *parser);
    const char *need; /* if there is no `read` */
} statements[] = {
    { "EXPECT", .read = read_expect },
    { "BUFFER", .read = read_buffer },
    { "RUN", .read = read_run },
    { "SHADER", .read = read_shader },
    { "PIPELINE", .read = read_pipeline },
    { "DERIVE_PIPELINE", .read = read_derived_pipeline },
    { "STRUCT", .read = read_struct },
    { "COPY", .read = read_copy },
    { "REPEAT", .read = read_repeat },
    { "VIRTUAL_FILE", .read = read_virtual_file },
    { "SET", .read = read_set },
    { "DEVICE_FEATURE", .read = read_device_feature },
    { "DEVICE_PROPERTY", .read = read_device_property },
    { "DEVICE_EXTENSION", .read = read_device_extension },
    { "INSTANCE_EXTENSION", .read = read_instance_extension },
    { "IMAGE", .need = "images" },
    { "SAMPLER", .need = "images" },
    { "CLEAR", .need = "graphics" },
    { "CLEAR_COLOR", .need = "graphics" },
    { "CLEAR_DEPTH", .need = "graphics" },
    { "CLEAR_STENCIL", .need = "graphics" },
    { "ACCELERATION_STRUCTURE", .need = "ray tracing" },
    { "DEBUG", .need = "a shader debugger" },
};

static bool read_statement(struct parser *parser)
{
    const struct word keyword = scan_word(&parser->scanner);
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        if (!word_is(keyword, statements[i].keyword))
            continue;
        if (!statements[i].read)
            return lacking(parser, keyword, statements[i].need);
        return statements[i].read(parser) && scan_end_of_line(&parser->scanner);
    }
    return scan_fail_wanting(&parser->scanner, "a command such as SHADER, BUFFER, PIPELINE, RUN or EXPECT", keyword);
}

bool amber_parse(const struct amber_input *input, struct arena *arena, struct test *test, shader_source_list *sources,
                 struct error *error)
{
    struct parser parser = { .scanner = { .path = test->path, .next = input->text, .line = 1, .error = error },
                             .arena = arena,
                             .test = test,
                             .sources = sources,
                             .reads_files = input->reads_files,
                             .shader_names.kind = "shader",
                             .buffer_names.kind = "buffer",
                             .pipeline_names.kind = "pipeline",
                             .struct_names.kind = "struct",
                             .file_names.kind = "virtual file" };
    *sources = (shader_source_list){ 0 };
    if (strncmp(input->text, "#!amber", strlen("#!amber")) != 0)
        return scan_fail(&parser.scanner, ERROR_INVALID, "%s; an AmberScript starts with #!amber",
                         input->text[0] ? "wrong first line" : "the file is empty");
    while (scan_to_word(&parser.scanner))
        if (!read_statement(&parser))
            return false;
    finish_pipelines(&parser);
    return true;
}
