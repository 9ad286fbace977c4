/* SHADER and VIRTUAL_FILE. */
#include "host_tools/formats/amber/parser.h"

#include <ctype.h>

static const struct shader_type {
    const char *names;
    enum kernel_stage stage;
    const char *glslang_name; /* as `struct shader_source` wants it */
    const char *need;         /* unless NULL, the GPU lacks this */
} shader_types[] = {
    { "compute", .stage = STAGE_COMPUTE },
    { "vertex", .stage = STAGE_VERTEX, .glslang_name = "vert" },
    { "geometry", .stage = STAGE_GEOMETRY, .glslang_name = "geom" },
    { "fragment", .stage = STAGE_FRAGMENT, .glslang_name = "frag" },
    { "multi", .stage = STAGE_COUNT },
    { "tessellation_evaluation tessellation_control", .need = "tessellation" },
    { "task mesh", .need = "mesh shading" },
    { "ray_generation any_hit closest_hit miss intersection callable", .need = "ray tracing" },
};

static const char passthrough[] =
    "#version 430\nlayout(location = 0) in vec4 position; void main() { gl_Position = position; }\n";

/* Where the END that closes a source stands in the line, or NULL. It is the line's last word, before any `#` comment,
 * and not part of a comment or a preprocessor line of the source. */
static const char *closing_end(const char *line, const char *line_end, const char *comment)
{
    const char *first = line + strspn(line, " \t");
    const char *hash = memchr(first, '#', (size_t)(line_end - first));
    const char *last = hash ? hash : line_end;
    while (last > first && isspace((unsigned char)last[-1]))
        last--;
    if (last - first < 3 || memcmp(last - 3, "END", 3) != 0)
        return NULL;
    const char *end = last - 3;
    const bool in_word = end > first && (isalnum((unsigned char)end[-1]) || end[-1] == '_');
    return in_word || memmem(first, (size_t)(end - first), comment, strlen(comment)) ? NULL : end;
}

/* The lines from the next one up to END. `comment` starts a comment in their language. */
static bool read_source(struct amber_parser *parser, const char *comment, struct amber_virtual_file *source)
{
    struct scanner *scanner = &parser->scanner;
    if (!scan_end_of_line(scanner))
        return false;
    const struct scanner opening = *scanner;
    scan_past_line(scanner);
    const char *start = scanner->next;
    source->first_line = scanner->line;
    for (bool warned = false; *scanner->next; scan_past_line(scanner)) {
        const char *line_end = strchrnul(scanner->next, '\n');
        const char *end = closing_end(scanner->next, line_end, comment);
        if (end) {
            source->text = arena_string(parser->arena, start, (size_t)(end - start));
            scanner->next = end + strlen("END");
            return true;
        }
        if (!warned && memmem(scanner->next, (size_t)(line_end - scanner->next), "END", strlen("END"))) {
            amber_warn(parser, "Google's Amber would end the source at the letters END in this line");
            warned = true;
        }
    }
    return scan_fail(&opening, ERROR_INVALID, "this source has no END");
}

bool amber_read_virtual_file(struct amber_parser *parser)
{
    const char *name;
    struct amber_virtual_file file;
    if (!amber_read_new_name(parser, &parser->file_names, &name) || !read_source(parser, "//", &file))
        return false;
    LIST_PUSH(parser->arena, &parser->files, file);
    return true;
}

static bool read_text(struct amber_parser *parser, struct shader_source *source)
{
    struct scanner *scanner = &parser->scanner;
    struct amber_virtual_file file = { .first_line = 1 };
    source->path = scanner->path;
    if (scan_keyword(scanner, "FILE")) {
        struct file_contents contents;
        if (!amber_read_named_file(parser, &source->path, &contents) ||
            !file_make_text(source->path, &contents, scanner->error))
            return false;
        file.text = contents.bytes;
    } else if (scan_keyword(scanner, "VIRTUAL_FILE")) {
        uint32_t index;
        if (!amber_read_known_name(parser, &parser->file_names, &index))
            return false;
        file = parser->files.items[index];
    } else if (!read_source(parser, source->language == SHADER_ASSEMBLY ? ";" : "//", &file)) {
        return false;
    }
    source->text = file.text;
    source->first_line = file.first_line;
    return true;
}

/* Bytes in the order of a file, each with or without 0x. */
static bool decode_hexadecimal(struct amber_parser *parser, const struct shader_source *source, struct test_blob *spirv)
{
    struct scanner scanner = {
        .path = source->path, .next = source->text, .line = source->first_line, .error = parser->scanner.error
    };
    LIST_OF(uint8_t) bytes = { 0 };
    while (scan_to_word(&scanner)) {
        const struct word word = scan_word(&scanner);
        struct word digits = word;
        uint64_t byte = 0;
        word_take_prefix(&digits, "0x");
        if (!word_digits(digits, 16, &byte) || byte > UINT8_MAX)
            return scan_fail_wanting(&scanner, "a byte in hexadecimal, such as 0x03", word);
        LIST_PUSH(parser->arena, &bytes, (uint8_t)byte);
    }
    return shader_take_binary(bytes.items, bytes.count, spirv, scanner.error) ||
           error_prefix(scanner.error, "%s:%u", scanner.path, scanner.line);
}

static bool read_binary(struct amber_parser *parser, struct test_blob *spirv)
{
    const char *path;
    struct file_contents contents;
    return scan_needed_keyword(&parser->scanner, "FILE") && amber_read_named_file(parser, &path, &contents) &&
           (shader_take_binary(contents.bytes, contents.size, spirv, parser->scanner.error) ||
            error_prefix(parser->scanner.error, "%s", path));
}

static const struct shader_type *read_shader_type(struct amber_parser *parser)
{
    const struct word word = scan_word(&parser->scanner);
    for (const struct shader_type *type = shader_types; type < shader_types + COUNT_OF(shader_types); type++) {
        if (!word_is_among(word, type->names))
            continue;
        if (!type->need)
            return type;
        scan_fail(&parser->scanner, ERROR_UNSUPPORTED, "a " WORD_FORMAT " shader needs %s, which the GPU does not have",
                  WORD_ARGUMENTS(word), type->need);
        return NULL;
    }
    scan_fail_wanting(&parser->scanner, "a type of shader, such as compute", word);
    return NULL;
}

bool amber_read_stage(struct amber_parser *parser, enum kernel_stage *stage)
{
    const struct shader_type *type = read_shader_type(parser);
    *stage = type ? type->stage : STAGE_COUNT;
    return type;
}

static bool add_passthrough(struct amber_parser *parser, const struct shader_type *type)
{
    if (type->stage != STAGE_VERTEX)
        return scan_fail(&parser->scanner, ERROR_INVALID, "only a vertex shader can be PASSTHROUGH");
    /* Its statements are on its second line, which is to count as the line of the SHADER. */
    LIST_PUSH(parser->arena, parser->sources,
              (struct shader_source){ .language = SHADER_GLSL,
                                      .stage = type->glslang_name,
                                      .target = "spv1.0",
                                      .text = passthrough,
                                      .path = parser->scanner.path,
                                      .first_line = parser->scanner.line - 1 });
    LIST_PUSH(parser->arena, &parser->test->modules, (struct test_module){ .source_path = parser->scanner.path });
    return true;
}

static bool read_target(struct amber_parser *parser, const char **target)
{
    *target = "spv1.0";
    if (!scan_keyword(&parser->scanner, "TARGET_ENV"))
        return true;
    const struct word word = scan_word(&parser->scanner);
    *target = word_string(word, parser->arena);
    return shader_target_is_known(*target) ||
           scan_fail_wanting(&parser->scanner, "a target from spv1.0 to spv1.6 or vulkan1.0 to vulkan1.3", word);
}

bool amber_read_shader(struct amber_parser *parser)
{
    const char *name;
    const struct shader_type *type = read_shader_type(parser);
    if (!type || !amber_read_new_name(parser, &parser->shader_names, &name))
        return false;
    LIST_PUSH(parser->arena, &parser->shader_stages, type->stage);
    const struct word format = scan_word(&parser->scanner);
    if (word_is(format, "PASSTHROUGH"))
        return add_passthrough(parser, type);
    if (word_is_among(format, "HLSL OPENCL-C"))
        return amber_lacking(parser, format, "another compiler than glslang's for GLSL");
    if (!word_is_among(format, "GLSL SPIRV-ASM SPIRV-HEX SPIRV-BIN"))
        return scan_fail_wanting(&parser->scanner, "GLSL, SPIRV-ASM, SPIRV-HEX or SPIRV-BIN", format);

    struct shader_source source = { .language = word_is(format, "GLSL") ? SHADER_GLSL : SHADER_ASSEMBLY,
                                    .stage = type->glslang_name };
    struct test_module module = { 0 };
    if (!read_target(parser, &source.target) ||
        !(word_is(format, "SPIRV-BIN") ? read_binary(parser, &module.spirv) : read_text(parser, &source)))
        return false;
    if (word_is(format, "SPIRV-HEX")) {
        if (!decode_hexadecimal(parser, &source, &module.spirv))
            return false;
        source.text = NULL;
    }
    module.source_path = source.text ? source.path : NULL;
    LIST_PUSH(parser->arena, parser->sources, source);
    LIST_PUSH(parser->arena, &parser->test->modules, module);
    return true;
}
