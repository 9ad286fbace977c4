/* PIPELINE and DERIVE_PIPELINE, and the kernels that they come to. */
#include "host_tools/formats/amber/parser.h"

static const char graphics_statements[] = "FRAMEBUFFER_SIZE VIEWPORT POLYGON_MODE PATCH_CONTROL_POINTS DEPTH STENCIL "
                                          "BLEND VERTEX_DATA INDEX_DATA";
static const char image_uses[] = "storage_image sampled_image combined_image_sampler uniform_texel_buffer "
                                 "storage_texel_buffer color depth_stencil resolve";

static bool read_specialization(struct parser *parser, struct test_kernel *kernel)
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
    struct number number;
    uint64_t bits = 0;
    if (!parse_number(parser, scan_word(scanner), &number) || !number_bits(parser, &number, scalar, &bits))
        return false;
    added.bits = (uint32_t)bits;

    /* Kept in the order of their ids, so that equal sets are equal lists. */
    uint32_t at = 0;
    while (at < kernel->specializations.count && kernel->specializations.items[at].id < added.id)
        at++;
    if (at == kernel->specializations.count || kernel->specializations.items[at].id != added.id) {
        if (kernel->specializations.count == AMBER_MAX_NAMES)
            return scan_fail(scanner, ERROR_TOO_LARGE, "the limit is %u constants", AMBER_MAX_NAMES);
        LIST_PUSH(parser->arena, &kernel->specializations, added);
        struct specialization *place = &kernel->specializations.items[at];
        memmove(place + 1, place, (kernel->specializations.count - 1 - at) * sizeof *place);
    }
    kernel->specializations.items[at] = added;
    return true;
}

static bool read_attach(struct parser *parser, struct amber_pipeline *pipeline)
{
    struct scanner *scanner = &parser->scanner;
    struct test_kernel *kernel = &pipeline->attached;
    uint32_t module;
    if (!read_known_name(parser, &parser->shader_names, &module))
        return false;
    if (!kernel->entry || kernel->module != module)
        *kernel = (struct test_kernel){ .module = module, .entry = "" };
    if (scan_keyword(scanner, "TYPE") && !scan_needed_keyword(scanner, "compute"))
        return false;
    if (scan_keyword(scanner, "ENTRY_POINT")) {
        struct word entry;
        if (!scan_needed_word(scanner, "the name of an entry point", &entry))
            return false;
        kernel->entry = word_string(entry, parser->arena);
    }
    while (scan_keyword(scanner, "SPECIALIZE"))
        if (!read_specialization(parser, kernel))
            return false;
    return true;
}

/* One descriptor while its BIND is read. */
struct descriptor {
    uint32_t buffer;
    uint32_t dynamic_offset, offset, range;
};

#define WHOLE_RANGE UINT32_MAX

typedef LIST_OF(struct descriptor) descriptor_list;

static bool read_placement(struct parser *parser, descriptor_list *descriptors, bool dynamic)
{
    struct scanner *scanner = &parser->scanner;
    bool has_offsets = false;
    for (struct word keyword; (keyword = scan_word(scanner)).length;) {
        const bool offsets = dynamic && word_is(keyword, "OFFSET"), ranges = word_is(keyword, "DESCRIPTOR_RANGE");
        if (!offsets && !ranges && !word_is(keyword, "DESCRIPTOR_OFFSET"))
            return scan_fail_wanting(scanner, "DESCRIPTOR_OFFSET, DESCRIPTOR_RANGE, or OFFSET for a dynamic buffer",
                                     keyword);
        has_offsets |= offsets;
        for (uint32_t i = 0; i < descriptors->count; i++) {
            struct descriptor *descriptor = &descriptors->items[i];
            uint32_t *field = offsets ? &descriptor->dynamic_offset : ranges ? &descriptor->range : &descriptor->offset;
            if (!(ranges && scan_keyword(scanner, "-1")) &&
                !scan_number(scanner, "a number of bytes for each buffer", field))
                return false;
        }
    }
    return has_offsets == dynamic || scan_fail(scanner, ERROR_INVALID, "a dynamic buffer needs an OFFSET");
}

static void unbind(struct parser *parser, struct amber_pipeline *pipeline, const struct test_binding *slot)
{
    struct test_pipeline *bound = &pipeline->bound;
    const uint32_t inherited = pipeline->inherited_bindings;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < bound->bindings.count; i++) {
        const struct test_binding old = bound->bindings.items[i];
        if (old.set != slot->set || old.binding != slot->binding)
            bound->bindings.items[kept++] = old;
        else if (i < inherited)
            pipeline->inherited_bindings--;
        else
            warn(parser, "this replaces buffer %s at descriptor set %u binding %u",
                 parser->test->buffers.items[old.buffer].name, old.set, old.binding);
    }
    bound->bindings.count = kept;
}

static bool bind(struct parser *parser, struct amber_pipeline *pipeline, struct test_binding binding,
                 const struct descriptor *descriptor)
{
    const struct test_buffer *buffer = &parser->test->buffers.items[descriptor->buffer];
    const uint64_t offset = (uint64_t)descriptor->offset + descriptor->dynamic_offset;
    const uint64_t end = descriptor->range == WHOLE_RANGE ? buffer->bytes : offset + descriptor->range;
    if (offset > buffer->bytes || end > buffer->bytes)
        return scan_fail(&parser->scanner, ERROR_INVALID, "the binding reaches byte %llu, and buffer %s has %u",
                         (unsigned long long)(offset > end ? offset : end), buffer->name, buffer->bytes);
    if (pipeline->bound.bindings.count == AMBER_MAX_NAMES)
        return scan_fail(&parser->scanner, ERROR_TOO_LARGE, "the limit is %u bindings", AMBER_MAX_NAMES);
    binding.buffer = descriptor->buffer;
    binding.offset = (uint32_t)offset;
    binding.bytes = (uint32_t)(end - offset);
    LIST_PUSH(parser->arena, &pipeline->bound.bindings, binding);
    return true;
}

static bool read_bound_buffers(struct parser *parser, descriptor_list *descriptors)
{
    struct scanner *scanner = &parser->scanner;
    const struct word object = scan_word(scanner);
    if (word_is_among(object, "SAMPLER SAMPLER_ARRAY"))
        return lacking(parser, object, "images");
    if (!word_is_among(object, "BUFFER BUFFER_ARRAY"))
        return scan_fail_wanting(scanner, "BUFFER or BUFFER_ARRAY", object);
    do {
        struct descriptor descriptor = { .range = WHOLE_RANGE };
        if (!read_known_name(parser, &parser->buffer_names, &descriptor.buffer))
            return false;
        LIST_PUSH(parser->arena, descriptors, descriptor);
    } while (word_is(object, "BUFFER_ARRAY") && !word_is(peek_word(scanner), "AS"));
    return scan_needed_keyword(scanner, "AS");
}

static bool read_bind(struct parser *parser, struct amber_pipeline *pipeline)
{
    struct scanner *scanner = &parser->scanner;
    descriptor_list descriptors = { 0 };
    if (!read_bound_buffers(parser, &descriptors))
        return false;
    const struct word use = scan_word(scanner);
    if (word_is(use, "push_constant") && descriptors.count == 1) {
        pipeline->bound.push_buffer = descriptors.items[0].buffer;
        return true;
    }
    if (word_is_among(use, image_uses))
        return lacking(parser, use, "images");
    if (!word_is_among(use, "storage uniform storage_dynamic uniform_dynamic"))
        return scan_fail_wanting(scanner, "storage, uniform, storage_dynamic, uniform_dynamic or push_constant", use);
    struct test_binding binding = { .storage = word_is_among(use, "storage storage_dynamic") };
    if (!scan_needed_keyword(scanner, "DESCRIPTOR_SET") || !scan_number(scanner, "the number of a set", &binding.set) ||
        !scan_needed_keyword(scanner, "BINDING") ||
        !scan_number(scanner, "the number of a binding", &binding.binding) ||
        !read_placement(parser, &descriptors, !word_is_among(use, "storage uniform")))
        return false;
    unbind(parser, pipeline, &binding);
    for (; binding.element < descriptors.count; binding.element++)
        if (!bind(parser, pipeline, binding, &descriptors.items[binding.element]))
            return false;
    return true;
}

static bool read_subgroup_line(struct parser *parser)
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

static bool read_ignored_word(struct parser *parser)
{
    scan_word(&parser->scanner);
    return true;
}

/* A block about one shader. */
static bool read_inner_block(struct parser *parser, const char *block, bool (*read_part)(struct parser *parser))
{
    const struct scanner opening = parser->scanner;
    uint32_t shader;
    bool failed = !read_known_name(parser, &parser->shader_names, &shader);
    while (!failed && block_goes_on(parser, &opening, block, &failed))
        failed = !read_part(parser);
    return !failed;
}

static bool read_pipeline_line(struct parser *parser, struct amber_pipeline *pipeline)
{
    const struct word keyword = scan_word(&parser->scanner);
    if (word_is(keyword, "BIND"))
        return read_bind(parser, pipeline);
    if (word_is(keyword, "ATTACH"))
        return read_attach(parser, pipeline);
    if (word_is(keyword, "SUBGROUP"))
        return read_inner_block(parser, "SUBGROUP", read_subgroup_line);
    if (word_is_among(keyword, "SHADER_OPTIMIZATION COMPILE_OPTIONS")) {
        warn(parser, WORD_FORMAT " is ignored: the module reaches the GPU's compiler as it is",
             WORD_ARGUMENTS(keyword));
        return read_inner_block(parser, word_string(keyword, parser->arena), read_ignored_word);
    }
    if (word_is_among(keyword, graphics_statements))
        return lacking(parser, keyword, "graphics");
    return scan_fail_wanting(&parser->scanner, "ATTACH, BIND or END", keyword);
}

static bool read_pipeline_body(struct parser *parser, struct amber_pipeline *pipeline)
{
    const struct scanner opening = parser->scanner;
    bool failed = !scan_end_of_line(&parser->scanner);
    while (!failed && block_goes_on(parser, &opening, "PIPELINE", &failed))
        failed = !read_pipeline_line(parser, pipeline) || !scan_end_of_line(&parser->scanner);
    if (failed)
        return false;
    if (!pipeline->attached.entry)
        return scan_fail(&opening, ERROR_INVALID, "pipeline %s has no shader; it needs an ATTACH",
                         pipeline->bound.name);
    LIST_PUSH(parser->arena, &parser->pipelines, *pipeline);
    return true;
}

bool read_pipeline(struct parser *parser)
{
    const struct word type = scan_word(&parser->scanner);
    if (word_is_among(type, "graphics ray_tracing"))
        return scan_fail(&parser->scanner, ERROR_UNSUPPORTED, "a " WORD_FORMAT " pipeline is not supported",
                         WORD_ARGUMENTS(type));
    if (!word_is(type, "compute"))
        return scan_fail_wanting(&parser->scanner, "a type of pipeline, such as compute", type);
    struct amber_pipeline pipeline = { .bound.push_buffer = TEST_NO_BUFFER };
    return read_new_name(parser, &parser->pipeline_names, &pipeline.bound.name) &&
           read_pipeline_body(parser, &pipeline);
}

#define UNSHARE(arena, list)                                                                                           \
    ((list)->items = arena_copy((arena), (list)->items, (list)->count, sizeof *(list)->items),                         \
     (list)->capacity = (list)->count)

bool read_derived_pipeline(struct parser *parser)
{
    const char *name;
    uint32_t parent;
    if (!read_new_name(parser, &parser->pipeline_names, &name) || !scan_needed_keyword(&parser->scanner, "FROM") ||
        !read_known_name(parser, &parser->pipeline_names, &parent))
        return false;
    if (parent == parser->pipelines.count)
        return scan_fail(&parser->scanner, ERROR_INVALID, "a pipeline cannot derive from itself");
    struct amber_pipeline pipeline = parser->pipelines.items[parent];
    pipeline.bound.name = name;
    pipeline.inherited_bindings = pipeline.bound.bindings.count;
    UNSHARE(parser->arena, &pipeline.bound.bindings);
    UNSHARE(parser->arena, &pipeline.attached.specializations);
    return read_pipeline_body(parser, &pipeline);
}

static bool same_kernel(const struct test_kernel *a, const struct test_kernel *b)
{
    const uint32_t count = a->specializations.count;
    return a->module == b->module && !strcmp(a->entry[0] ? a->entry : "main", b->entry[0] ? b->entry : "main") &&
           count == b->specializations.count &&
           (count == 0 ||
            !memcmp(a->specializations.items, b->specializations.items, count * sizeof *a->specializations.items));
}

/* The stem, with ":SHADER" if the script has several, and "@PIPELINE" if the shader is specialized in several ways. */
static void name_kernels(struct parser *parser)
{
    struct test *test = parser->test;
    uint32_t *uses = ARENA_ARRAY(parser->arena, uint32_t, test->modules.count);
    for (uint32_t i = 0; i < test->kernels.count; i++)
        uses[test->kernels.items[i].module]++;
    for (uint32_t i = 0; i < test->kernels.count; i++) {
        struct test_kernel *kernel = &test->kernels.items[i];
        struct text name = { .arena = parser->arena };
        text_printf(&name, "%s", test->name);
        if (test->modules.count > 1)
            text_printf(&name, ":%s", parser->shader_names.list.items[kernel->module]);
        if (uses[kernel->module] > 1)
            text_printf(&name, "@%s", kernel->name);
        kernel->name = text_string(&name);
    }
}

void finish_pipelines(struct parser *parser)
{
    struct test *test = parser->test;
    for (uint32_t i = 0; i < parser->pipelines.count; i++) {
        struct amber_pipeline *pipeline = &parser->pipelines.items[i];
        uint32_t kernel = 0;
        while (kernel < test->kernels.count && !same_kernel(&test->kernels.items[kernel], &pipeline->attached))
            kernel++;
        pipeline->attached.name = pipeline->bound.name;
        if (kernel == test->kernels.count)
            LIST_PUSH(parser->arena, &test->kernels, pipeline->attached);
        pipeline->bound.kernel = kernel;
        LIST_PUSH(parser->arena, &test->pipelines, pipeline->bound);
    }
    for (uint32_t i = 0; i < test->modules.count && parser->pipelines.count == 0; i++)
        LIST_PUSH(parser->arena, &test->kernels, (struct test_kernel){ .module = i, .entry = "" });
    name_kernels(parser);
}
