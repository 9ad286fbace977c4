/* Once the script is read: the test's pipelines, and the kernels that they come to.
 *
 * Pipelines that use the same shaders in the same way share a kernel. The code of graphics shaders also depends on
 * what is drawn, so a pipeline that draws both triangles and points becomes two pipelines, with a kernel each. */
#include "host_tools/formats/amber/parser.h"

static bool same_shader(const struct test_shader *a, const struct test_shader *b)
{
    const uint32_t count = a->specializations.count;
    return a->module == b->module && !strcmp(a->entry[0] ? a->entry : "main", b->entry[0] ? b->entry : "main") &&
           count == b->specializations.count &&
           (count == 0 ||
            !memcmp(a->specializations.items, b->specializations.items, count * sizeof *a->specializations.items));
}

static bool same_kernel(const struct test_kernel *a, const struct test_kernel *b)
{
    if (!a->linkage || !b->linkage)
        return a->linkage == b->linkage &&
               same_shader(&(struct test_shader){ a->module, a->entry, a->specializations },
                           &(struct test_shader){ b->module, b->entry, b->specializations });
    const struct test_linkage *x = a->linkage, *y = b->linkage;
    for (uint32_t i = 0; i < TEST_STAGES; i++)
        if (!same_shader(&x->shaders[i], &y->shaders[i]))
            return false;
    return x->primitive == y->primitive && x->bgra_attributes == y->bgra_attributes &&
           x->multisampled == y->multisampled && !memcmp(x->targets, y->targets, sizeof x->targets);
}

/* `draw` is NULL for a pipeline that nothing has drawn with. */
static struct test_linkage linkage_for(const struct test *test, const struct amber_pipeline *pipeline,
                                       const struct test_draw *draw)
{
    struct test_linkage linkage = { .primitive = draw ? runtime_primitive_of(draw->topology) : GRAPHICS_TRIANGLES,
                                    .multisampled = pipeline->multisampled };
    memcpy(linkage.shaders, pipeline->shaders, sizeof linkage.shaders);
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS; i++) {
        const uint32_t buffer = pipeline->drawing.targets[i].buffer;
        linkage.targets[i] =
            runtime_target_kind(buffer == TEST_NO_BUFFER ? NULL : test->buffers.items[buffer].image.format);
    }
    for (uint32_t i = 0; i < GRAPHICS_MAX_ATTRIBUTES && (!draw || draw->shape == TEST_DRAW_ARRAY); i++) {
        const struct runtime_format *format = pipeline->drawing.attributes[i].format;
        linkage.bgra_attributes |= (uint32_t)(format && format->channels->swap_red_blue) << i;
    }
    return linkage;
}

/* The index of the kernel, which is added if it is new. Until `name_kernels`, it has its first pipeline's name. */
static uint32_t kernel_for(struct amber_parser *parser, const struct amber_pipeline *pipeline,
                           const struct test_draw *draw)
{
    struct test *test = parser->test;
    const struct test_shader *shader = &pipeline->compute;
    struct test_linkage linkage;
    struct test_kernel wanted = { .name = pipeline->bound.name, .entry = "" };
    if (pipeline->graphics) {
        linkage = linkage_for(test, pipeline, draw);
        wanted.linkage = &linkage;
    } else {
        wanted = (struct test_kernel){ wanted.name, shader->module, shader->entry, shader->specializations, NULL };
    }
    for (uint32_t i = 0; i < test->kernels.count; i++)
        if (same_kernel(&test->kernels.items[i], &wanted))
            return i;
    if (wanted.linkage)
        wanted.linkage = arena_copy(parser->arena, &linkage, 1, sizeof linkage);
    LIST_PUSH(parser->arena, &test->kernels, wanted);
    return test->kernels.count - 1;
}

/* Points the draw at a copy of its pipeline that has the kernel it needs. */
static void choose_variant(struct amber_parser *parser, struct test_draw *draw)
{
    struct test *test = parser->test;
    struct test_pipeline variant = test->pipelines.items[draw->pipeline];
    variant.kernel = kernel_for(parser, &parser->pipelines.items[draw->pipeline], draw);
    while (draw->pipeline < test->pipelines.count &&
           (test->pipelines.items[draw->pipeline].drawing != variant.drawing ||
            test->pipelines.items[draw->pipeline].kernel != variant.kernel))
        draw->pipeline++;
    if (draw->pipeline == test->pipelines.count)
        LIST_PUSH(parser->arena, &test->pipelines, variant);
}

/* A compute kernel gets the stem, with ":SHADER" if the script has several, and "@PIPELINE" if the shader is
 * specialized in several ways. The first graphics kernel gets the stem, and later ones add their pipeline and
 * primitive. */
static void name_kernels(struct amber_parser *parser)
{
    static const char *const primitives[] = { [GRAPHICS_POINTS] = "/points", [GRAPHICS_LINES] = "/lines", "" };
    struct test *test = parser->test;
    uint32_t *uses = ARENA_ARRAY(parser->arena, uint32_t, test->modules.count), graphics = 0;
    for (uint32_t i = 0; i < test->kernels.count; i++)
        uses[test->kernels.items[i].module] += !test->kernels.items[i].linkage;
    for (uint32_t i = 0; i < test->kernels.count; i++) {
        struct test_kernel *kernel = &test->kernels.items[i];
        const struct test_linkage *linkage = kernel->linkage;
        struct text name = { .arena = parser->arena };
        text_printf(&name, "%s", test->name);
        if ((!linkage || linkage->unlinked) && test->modules.count > 1)
            text_printf(&name, ":%s", parser->shader_names.list.items[kernel->module]);
        if (!linkage && uses[kernel->module] > 1)
            text_printf(&name, "@%s", kernel->name);
        if (linkage && !linkage->unlinked && graphics++)
            text_printf(&name, "@%s%s", kernel->name, primitives[linkage->primitive]);
        kernel->name = text_string(&name);
    }
}

/* An attachment gets its size from a pipeline, which may come after one that reads it. */
static bool settle_bindings(struct amber_parser *parser, struct amber_pipeline *pipeline)
{
    for (uint32_t i = 0; i < pipeline->bound.bindings.count; i++) {
        struct test_binding *binding = &pipeline->bound.bindings.items[i];
        if (binding->kind == DESCRIPTOR_SAMPLER)
            continue;
        const struct test_buffer *buffer = &parser->test->buffers.items[binding->buffer];
        if (test_binds_image(binding) && buffer->image.dimension == DIMENSION_NONE)
            return scan_fail(&parser->scanner, ERROR_INVALID,
                             "pipeline %s binds buffer %s as an image, and it has no width and height",
                             pipeline->bound.name, buffer->name);
        if (!test_binds_buffer(binding) || (binding->bytes == 0 && parser->is_attachment[binding->buffer]))
            binding->bytes = buffer->bytes;
    }
    return true;
}

bool amber_finish_pipelines(struct amber_parser *parser)
{
    struct test *test = parser->test;
    const struct test_draw **first_draws =
        ARENA_ARRAY(parser->arena, const struct test_draw *, parser->pipelines.count);
    for (uint32_t i = test->commands.count; i-- > 0;)
        if (test->commands.items[i].kind == COMMAND_DRAW)
            first_draws[test->commands.items[i].draw.pipeline] = &test->commands.items[i].draw;
    for (uint32_t i = 0; i < parser->pipelines.count; i++) {
        struct amber_pipeline *pipeline = &parser->pipelines.items[i];
        parser->scanner.line = pipeline->line;
        if ((pipeline->graphics && !amber_add_default_attachment(parser, pipeline)) ||
            !settle_bindings(parser, pipeline))
            return false;
        pipeline->bound.kernel = kernel_for(parser, pipeline, first_draws[i]);
        pipeline->bound.drawing = pipeline->graphics ? &pipeline->drawing : NULL;
        LIST_PUSH(parser->arena, &test->pipelines, pipeline->bound);
    }
    for (uint32_t i = 0; i < test->commands.count; i++)
        if (test->commands.items[i].kind == COMMAND_DRAW)
            choose_variant(parser, &test->commands.items[i].draw);
    for (uint32_t i = 0; i < test->modules.count && parser->pipelines.count == 0; i++)
        LIST_PUSH(parser->arena, &test->kernels,
                  test_kernel_alone(i, (enum kernel_stage)parser->shader_stages.items[i], parser->arena));
    name_kernels(parser);
    return true;
}
