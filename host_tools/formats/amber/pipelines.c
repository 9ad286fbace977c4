/* PIPELINE and DERIVE_PIPELINE. */
#include "host_tools/formats/amber/parser.h"

static bool read_specialization(struct amber_parser *parser, struct test_shader *shader)
{
    struct scanner *scanner = &parser->scanner;
    struct specialization added = { 0 };
    if (!scan_number(scanner, "the id of a constant", &added.id) || !scan_needed_keyword(scanner, "AS"))
        return false;
    const struct word type = scan_word(scanner);
    if (!word_is_among(type, "uint32 int32 float"))
        return scan_fail_wanting(scanner, "uint32, int32 or float", type);
    const struct scalar scalar = { .kind = word_is(type, "float")   ? SCALAR_FLOAT
                                           : word_is(type, "int32") ? SCALAR_SIGNED
                                                                    : SCALAR_UNSIGNED,
                                   .bytes = 4 };
    struct amber_number number;
    uint64_t bits = 0;
    if (!amber_parse_number(parser, scan_word(scanner), &number) || !amber_number_bits(parser, &number, scalar, &bits))
        return false;
    added.bits = (uint32_t)bits;

    /* Kept in the order of their ids, so that equal sets are equal lists. */
    uint32_t at = 0;
    while (at < shader->specializations.count && shader->specializations.items[at].id < added.id)
        at++;
    if (at == shader->specializations.count || shader->specializations.items[at].id != added.id) {
        if (shader->specializations.count == AMBER_MAX_NAMES)
            return scan_fail(scanner, ERROR_TOO_LARGE, "the limit is %u constants", AMBER_MAX_NAMES);
        LIST_PUSH(parser->arena, &shader->specializations, added);
        struct specialization *place = &shader->specializations.items[at];
        memmove(place + 1, place, (shader->specializations.count - 1 - at) * sizeof *place);
    }
    shader->specializations.items[at] = added;
    return true;
}

/* Where the pipeline keeps its shader of that stage, or NULL if it can have none. */
static struct test_shader *place_of_stage(struct amber_pipeline *pipeline, enum kernel_stage stage)
{
    if (!pipeline->graphics)
        return stage == STAGE_COMPUTE || stage == STAGE_COUNT ? &pipeline->compute : NULL;
    return stage == STAGE_VERTEX     ? &pipeline->shaders[TEST_VERTEX]
           : stage == STAGE_GEOMETRY ? &pipeline->shaders[TEST_GEOMETRY]
           : stage == STAGE_FRAGMENT ? &pipeline->shaders[TEST_FRAGMENT]
                                     : NULL;
}

static bool read_attach(struct amber_parser *parser, struct amber_pipeline *pipeline)
{
    struct scanner *scanner = &parser->scanner;
    uint32_t module;
    if (!amber_read_known_name(parser, &parser->shader_names, &module))
        return false;
    enum kernel_stage stage = (enum kernel_stage)parser->shader_stages.items[module];
    if (scan_keyword(scanner, "TYPE") && !amber_read_stage(parser, &stage))
        return false;
    struct test_shader *shader = place_of_stage(pipeline, stage);
    if (!shader && stage == STAGE_COUNT)
        return scan_fail(scanner, ERROR_INVALID, "a multi shader needs a TYPE here");
    if (!shader)
        return scan_fail(scanner, ERROR_INVALID, "a %s pipeline cannot have a %s shader",
                         pipeline->graphics ? "graphics" : "compute", kernel_stage_names[stage]);
    if (!shader->entry || shader->module != module)
        *shader = (struct test_shader){ .module = module, .entry = "" };
    if (scan_keyword(scanner, "ENTRY_POINT")) {
        struct word entry;
        if (!scan_needed_word(scanner, "the name of an entry point", &entry))
            return false;
        shader->entry = word_string(entry, parser->arena);
    }
    while (scan_keyword(scanner, "SPECIALIZE"))
        if (!read_specialization(parser, shader))
            return false;
    return true;
}

static bool read_subgroup_line(struct amber_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    const struct word keyword = scan_word(scanner);
    if (word_is_among(keyword, "FULLY_POPULATED VARYING_SIZE")) {
        const struct word state = scan_word(scanner);
        return word_is_among(state, "on off") || scan_fail_wanting(scanner, "on or off", state);
    }
    if (!word_is(keyword, "REQUIRED_SIZE"))
        return scan_fail_wanting(scanner, "FULLY_POPULATED, VARYING_SIZE, REQUIRED_SIZE or END", keyword);
    uint32_t size = QPU_LANES;
    return (scan_keyword(scanner, "MIN") || scan_keyword(scanner, "MAX") ||
            scan_number(scanner, "a size, MIN or MAX", &size)) &&
           (size == QPU_LANES || scan_fail(scanner, ERROR_GPU_LIMIT,
                                           "the script needs subgroups of %u, and the GPU's have %u", size, QPU_LANES));
}

/* The passes of spirv-opt are not run, which matters only for those that change what a shader does. */
static bool read_optimisation(struct amber_parser *parser)
{
    const struct word pass = scan_word(&parser->scanner);
    return !word_is_among(pass, "--graphics-robust-access --freeze-spec-const --set-spec-const-default-value") ||
           scan_fail(&parser->scanner, ERROR_UNSUPPORTED,
                     "the script needs spirv-opt's " WORD_FORMAT ", which is not supported", WORD_ARGUMENTS(pass));
}

/* A block about one shader. */
static bool read_inner_block(struct amber_parser *parser, const char *block,
                             bool (*read_part)(struct amber_parser *parser))
{
    const struct scanner opening = parser->scanner;
    uint32_t shader;
    bool failed = !amber_read_known_name(parser, &parser->shader_names, &shader);
    while (!failed && amber_block_goes_on(parser, &opening, block, &failed))
        failed = !read_part(parser);
    return !failed;
}

static bool read_pipeline_line(struct amber_parser *parser, struct amber_pipeline *pipeline)
{
    const struct word keyword = scan_word(&parser->scanner);
    if (word_is(keyword, "BIND"))
        return amber_read_bind(parser, pipeline);
    if (word_is(keyword, "ATTACH"))
        return read_attach(parser, pipeline);
    if (word_is(keyword, "SUBGROUP"))
        return read_inner_block(parser, "SUBGROUP", read_subgroup_line);
    if (word_is_among(keyword, "SHADER_OPTIMIZATION COMPILE_OPTIONS")) {
        amber_warn(parser, WORD_FORMAT " is ignored: the module reaches the GPU's compiler as it is",
                   WORD_ARGUMENTS(keyword));
        return read_inner_block(parser, word_string(keyword, parser->arena), read_optimisation);
    }
    /* Google's Amber takes these in a compute pipeline too, where they only give the attachments a size. */
    return amber_read_graphics_line(parser, keyword, pipeline);
}

static bool read_pipeline_body(struct amber_parser *parser, struct amber_pipeline *pipeline)
{
    const struct scanner opening = parser->scanner;
    pipeline->line = opening.line;
    bool failed = !scan_end_of_line(&parser->scanner);
    while (!failed && amber_block_goes_on(parser, &opening, "PIPELINE", &failed))
        failed = !read_pipeline_line(parser, pipeline) || !scan_end_of_line(&parser->scanner);
    if (failed)
        return false;
    if (pipeline->graphics ? pipeline->shaders[TEST_VERTEX].module == TEST_NO_MODULE : !pipeline->compute.entry)
        return scan_fail(&opening, ERROR_INVALID, "pipeline %s has no %sshader; it needs an ATTACH",
                         pipeline->bound.name, pipeline->graphics ? "vertex " : "");
    if (!amber_close_graphics(parser, pipeline))
        return false;
    LIST_PUSH(parser->arena, &parser->pipelines, *pipeline);
    return true;
}

bool amber_read_pipeline(struct amber_parser *parser)
{
    const struct word type = scan_word(&parser->scanner);
    if (word_is_among(type, "ray_tracing raytracing"))
        return scan_fail(&parser->scanner, ERROR_UNSUPPORTED, "a " WORD_FORMAT " pipeline is not supported",
                         WORD_ARGUMENTS(type));
    if (!word_is_among(type, "compute graphics"))
        return scan_fail_wanting(&parser->scanner, "a type of pipeline, such as compute", type);
    struct amber_pipeline pipeline = { .bound.push_buffer = TEST_NO_BUFFER };
    pipeline.graphics = word_is(type, "graphics");
    amber_start_graphics(&pipeline);
    return amber_read_new_name(parser, &parser->pipeline_names, &pipeline.bound.name) &&
           read_pipeline_body(parser, &pipeline);
}

#define UNSHARE(arena, list)                                                                                           \
    ((list)->items = arena_copy((arena), (list)->items, (list)->count, sizeof *(list)->items),                         \
     (list)->capacity = (list)->count)

bool amber_read_derived_pipeline(struct amber_parser *parser)
{
    const char *name;
    uint32_t parent;
    if (!amber_read_new_name(parser, &parser->pipeline_names, &name) ||
        !scan_needed_keyword(&parser->scanner, "FROM") ||
        !amber_read_known_name(parser, &parser->pipeline_names, &parent))
        return false;
    if (parent == parser->pipelines.count)
        return scan_fail(&parser->scanner, ERROR_INVALID, "a pipeline cannot derive from itself");
    struct amber_pipeline pipeline = parser->pipelines.items[parent];
    pipeline.bound.name = name;
    pipeline.inherited_bindings = pipeline.bound.bindings.count;
    UNSHARE(parser->arena, &pipeline.bound.bindings);
    UNSHARE(parser->arena, &pipeline.compute.specializations);
    for (uint32_t i = 0; i < TEST_STAGES; i++)
        UNSHARE(parser->arena, &pipeline.shaders[i].specializations);
    return read_pipeline_body(parser, &pipeline);
}
