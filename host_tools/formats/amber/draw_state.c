/* The statements of a graphics pipeline that set its fixed functions. */
#include "host_tools/formats/amber/parser.h"

struct runtime_draw_state amber_default_draw_state(void)
{
    const struct runtime_stencil stencil = { .compare = V3D_ALWAYS,
                                             .on_fail = V3D_STENCIL_KEEP,
                                             .on_depth_fail = V3D_STENCIL_KEEP,
                                             .on_pass = V3D_STENCIL_KEEP,
                                             .test_mask = UINT8_MAX,
                                             .write_mask = UINT8_MAX };
    const struct v3d_blend_equation replace = { V3D_BLEND_ADD, V3D_FACTOR_ONE, V3D_FACTOR_ZERO };
    struct runtime_draw_state state = {
        .line_width = 1, .depth_compare = V3D_ALWAYS, .front = stencil, .back = stencil
    };
    for (uint32_t i = 0; i < GRAPHICS_MAX_TARGETS; i++)
        state.blend[i] = (struct runtime_blend){ .colour = replace, .alpha = replace };
    return state;
}

static bool read_labelled_real(struct amber_parser *parser, const char *label, float *real)
{
    return scan_needed_keyword(&parser->scanner, label) && amber_read_real(parser, real);
}

bool amber_read_viewport(struct amber_parser *parser, struct amber_pipeline *pipeline)
{
    struct runtime_viewport *viewport = &pipeline->drawing.state.viewport;
    *viewport = (struct runtime_viewport){ .most_depth = 1 };
    pipeline->has_viewport = true;
    if (!amber_read_real(parser, &viewport->x) || !amber_read_real(parser, &viewport->y) ||
        !read_labelled_real(parser, "SIZE", &viewport->width) || !amber_read_real(parser, &viewport->height))
        return false;
    for (struct word keyword; (keyword = scan_word(&parser->scanner)).length;) {
        if (!word_is_among(keyword, "MIN_DEPTH MAX_DEPTH"))
            return scan_fail_wanting(&parser->scanner, "MIN_DEPTH or MAX_DEPTH", keyword);
        if (!amber_read_real(parser, word_is(keyword, "MIN_DEPTH") ? &viewport->least_depth : &viewport->most_depth))
            return false;
    }
    return true;
}

bool amber_read_polygon_mode(struct amber_parser *parser, struct amber_pipeline *pipeline)
{
    static const char *const modes[] = { "fill", "line", "point", NULL };
    uint32_t mode = 0;
    const bool done = amber_read_choice(parser, modes, &mode);
    pipeline->drawing.state.polygon_mode = (enum runtime_polygon_mode)mode;
    return done;
}

typedef bool setting_reader(struct amber_parser *parser, struct word keyword, void *settings);

static bool read_settings(struct amber_parser *parser, const char *block, setting_reader *read_setting, void *settings)
{
    const struct scanner opening = parser->scanner;
    bool failed = false;
    while (!failed && amber_block_goes_on(parser, &opening, block, &failed))
        failed = !read_setting(parser, scan_word(&parser->scanner), settings);
    return !failed;
}

/* Google's Amber reads the bounds, and never turns their test on. */
static bool read_bounds(struct amber_parser *parser)
{
    float least = 0, most = 0;
    if (!read_labelled_real(parser, "min", &least) || !read_labelled_real(parser, "max", &most))
        return false;
    if (least > 0 || most < 1)
        amber_warn(parser, "BOUNDS has no effect, as in Google's Amber");
    return true;
}

static bool read_depth_setting(struct amber_parser *parser, struct word keyword, void *settings)
{
    struct runtime_draw_state *state = settings;
    if (word_is(keyword, "TEST"))
        return amber_read_switch(parser, &state->depth_test);
    if (word_is(keyword, "WRITE"))
        return amber_read_switch(parser, &state->depth_write);
    if (word_is(keyword, "CLAMP"))
        return amber_read_switch(parser, &state->depth_clamp);
    if (word_is(keyword, "COMPARE_OP"))
        return amber_read_comparison(parser, &state->depth_compare);
    if (word_is(keyword, "BOUNDS"))
        return read_bounds(parser);
    if (!word_is(keyword, "BIAS"))
        return scan_fail_wanting(&parser->scanner, "TEST, WRITE, COMPARE_OP, CLAMP, BOUNDS, BIAS or END", keyword);
    state->depth_bias = true;
    return read_labelled_real(parser, "constant", &state->bias.units) &&
           read_labelled_real(parser, "clamp", &state->bias.limit) &&
           read_labelled_real(parser, "slope", &state->bias.factor);
}

bool amber_read_depth(struct amber_parser *parser, struct amber_pipeline *pipeline)
{
    return read_settings(parser, "DEPTH", read_depth_setting, &pipeline->drawing.state);
}

struct stencil_block {
    bool *test;
    struct runtime_stencil *face;
};

static bool read_stencil_setting(struct amber_parser *parser, struct word keyword, void *settings)
{
    static const char *const operations[] = { "zero",
                                              "keep",
                                              "replace",
                                              "increment_and_clamp",
                                              "decrement_and_clamp",
                                              "invert",
                                              "increment_and_wrap",
                                              "decrement_and_wrap",
                                              NULL };
    const struct stencil_block *block = settings;
    struct runtime_stencil *face = block->face;
    if (word_is(keyword, "TEST"))
        return amber_read_switch(parser, block->test);
    if (word_is(keyword, "COMPARE_OP"))
        return amber_read_comparison(parser, &face->compare);
    if (word_is_among(keyword, "COMPARE_MASK WRITE_MASK REFERENCE"))
        return scan_number(&parser->scanner, "a number",
                           word_is(keyword, "REFERENCE")    ? &face->reference
                           : word_is(keyword, "WRITE_MASK") ? &face->write_mask
                                                            : &face->test_mask);
    if (!word_is_among(keyword, "FAIL_OP PASS_OP DEPTH_FAIL_OP"))
        return scan_fail_wanting(&parser->scanner, "a setting such as TEST, PASS_OP or REFERENCE, or END", keyword);
    uint32_t operation = 0;
    const bool done = amber_read_choice(parser, operations, &operation);
    *(word_is(keyword, "FAIL_OP")   ? &face->on_fail
      : word_is(keyword, "PASS_OP") ? &face->on_pass
                                    : &face->on_depth_fail) = (enum v3d_stencil_op)operation;
    return done;
}

bool amber_read_stencil(struct amber_parser *parser, struct amber_pipeline *pipeline)
{
    enum {
        FRONT,
        BACK
    };
    static const char *const faces[] = { [FRONT] = "front", [BACK] = "back", "front_and_back", NULL };
    struct runtime_draw_state *state = &pipeline->drawing.state;
    uint32_t choice = 0;
    if (!amber_read_choice(parser, faces, &choice))
        return false;
    /* The block is read once for each face that it sets. */
    const struct scanner start = parser->scanner;
    if (choice != BACK && !read_settings(parser, "STENCIL", read_stencil_setting,
                                         &(struct stencil_block){ &state->stencil_test, &state->front }))
        return false;
    if (choice == FRONT)
        return true;
    parser->scanner = start;
    return read_settings(parser, "STENCIL", read_stencil_setting,
                         &(struct stencil_block){ &state->stencil_test, &state->back });
}

static bool read_factor(struct amber_parser *parser, uint32_t *factor)
{
    static const char *const factors[] = { "zero",
                                           "one",
                                           "src_color",
                                           "one_minus_src_color",
                                           "dst_color",
                                           "one_minus_dst_color",
                                           "src_alpha",
                                           "one_minus_src_alpha",
                                           "dst_alpha",
                                           "one_minus_dst_alpha",
                                           "constant_color",
                                           "one_minus_constant_color",
                                           "constant_alpha",
                                           "one_minus_constant_alpha",
                                           "src_alpha_saturate",
                                           NULL };
    const struct word word = scan_peek_word(&parser->scanner);
    if (word_is_among(word, "src1_color one_minus_src1_color src1_alpha one_minus_src1_alpha"))
        return scan_fail(&parser->scanner, ERROR_GPU_LIMIT, "the GPU has no second source for blending");
    *factor = V3D_FACTOR_CONSTANT_ALPHA;
    return scan_keyword(&parser->scanner, "costant_alpha") || /* as Google's Amber spells it */
           amber_read_choice(parser, factors, factor);
}

static bool read_blend_mode(struct amber_parser *parser, uint32_t *mode)
{
    static const char *const modes[] = { "add", "substract", "reverse_substract", "min", "max", NULL };
    static const char advanced[] =
        "zero src dst src_over dst_over src_in dst_in src_out dst_out src_atop dst_atop xor multiply screen overlay "
        "darken lighten color_dodge color_burn hard_light soft_light difference exclusion invert invert_rgb "
        "linear_dodge linear_burn vivid_light linear_light pin_light hard_mix hsl_hue hsl_saturation hsl_color "
        "hsl_luminosity plus plus_clamped plus_clamped_alpha plus_darker minus minus_clamped contrast invert_ovg red "
        "green blue";
    const struct word word = scan_peek_word(&parser->scanner);
    if (word_is_among(word, advanced))
        return scan_fail(&parser->scanner, ERROR_GPU_LIMIT, "the GPU has no blend operation " WORD_FORMAT,
                         WORD_ARGUMENTS(word));
    return amber_read_choice(parser, modes, mode);
}

static bool read_blend_setting(struct amber_parser *parser, struct word keyword, void *settings)
{
    struct runtime_blend *blend = settings;
    struct v3d_blend_equation *equation =
        word_is_among(keyword, "SRC_ALPHA_FACTOR DST_ALPHA_FACTOR ALPHA_OP") ? &blend->alpha : &blend->colour;
    if (word_is_among(keyword, "SRC_COLOR_FACTOR SRC_ALPHA_FACTOR"))
        return read_factor(parser, &equation->source);
    if (word_is_among(keyword, "DST_COLOR_FACTOR DST_ALPHA_FACTOR"))
        return read_factor(parser, &equation->destination);
    if (word_is_among(keyword, "COLOR_OP ALPHA_OP"))
        return read_blend_mode(parser, &equation->mode);
    return scan_fail_wanting(&parser->scanner, "a setting such as SRC_COLOR_FACTOR or COLOR_OP, or END", keyword);
}

bool amber_read_blend(struct amber_parser *parser, struct amber_pipeline *pipeline)
{
    struct runtime_blend *blends = pipeline->drawing.state.blend;
    blends[0].enabled = true;
    if (!read_settings(parser, "BLEND", read_blend_setting, &blends[0]))
        return false;
    for (uint32_t i = 1; i < GRAPHICS_MAX_TARGETS; i++)
        blends[i] = blends[0];
    return true;
}
