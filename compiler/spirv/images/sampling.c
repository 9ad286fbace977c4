/* Sampling and gathering. The TMU filters, wraps and compares. The shader divides projective coordinates, scales a
 * cube's direction, and turns gradients into a level of detail. */
#include "compiler/spirv/images/images.h"
#include "compiler/spirv/images/lookups.h"

enum {
    LEAST_OFFSET = -8,
    GREATEST_OFFSET = 7,
};

static const struct sampling_form {
    SpvOp opcode;
    enum ir_lookup_kind kind;
    bool projects, compares;
} forms[] = {
    { SpvOpImageSampleImplicitLod, IR_LOOKUP_SAMPLE, false, false },
    { SpvOpImageSampleExplicitLod, IR_LOOKUP_SAMPLE, false, false },
    { SpvOpImageSampleDrefImplicitLod, IR_LOOKUP_SAMPLE, false, true },
    { SpvOpImageSampleDrefExplicitLod, IR_LOOKUP_SAMPLE, false, true },
    { SpvOpImageSampleProjImplicitLod, IR_LOOKUP_SAMPLE, true, false },
    { SpvOpImageSampleProjExplicitLod, IR_LOOKUP_SAMPLE, true, false },
    { SpvOpImageSampleProjDrefImplicitLod, IR_LOOKUP_SAMPLE, true, true },
    { SpvOpImageSampleProjDrefExplicitLod, IR_LOOKUP_SAMPLE, true, true },
    { SpvOpImageGather, IR_LOOKUP_GATHER, false, false },
    { SpvOpImageDrefGather, IR_LOOKUP_GATHER, false, true },
    { SpvOpImageQueryLod, IR_LOOKUP_QUERY_LOD, false, false },
};

static ir_value magnitude(struct spirv_reader *reader, ir_value value)
{
    return unary(reader, IR_FLOAT_ABSOLUTE, value);
}

static ir_value larger_magnitude(struct spirv_reader *reader, ir_value a, ir_value b)
{
    a = magnitude(reader, a);
    return binary(reader, IR_FLOAT_MAX, a, magnitude(reader, b));
}

static ir_value size_along(struct spirv_reader *reader, const struct spirv_image *image, uint32_t axis)
{
    const enum kernel_uniform_kind kind = (enum kernel_uniform_kind)(UNIFORM_IMAGE_WIDTH + axis);
    return unary(reader, IR_UNSIGNED_TO_FLOAT, spirv_image_property(reader, image, kind));
}

/* The square of the distance in texels that a step of `gradient` moves by. */
static ir_value squared_step(struct spirv_reader *reader, const struct spirv_image *image, const ir_value *gradient)
{
    ir_value sum = IR_NONE;
    for (uint32_t axis = 0; axis < spirv_image_axes(image); axis++) {
        const ir_value step = float_multiply(reader, gradient[axis], size_along(reader, image, axis));
        const ir_value square = float_multiply(reader, step, step);
        sum = sum ? float_add(reader, sum, square) : square;
    }
    return sum;
}

/* The same on a cube. With m the direction's major component, a face coordinate is p / m, and so moves by
 * (dp - p dm / m) / m. That is 0 for the major axis itself, so all three can be summed. */
static ir_value squared_step_on_face(struct spirv_reader *reader, const struct spirv_image *image,
                                     const ir_value *direction, const ir_value *gradient)
{
    ir_value major = direction[0], major_step = gradient[0], sum = IR_NONE;
    for (uint32_t axis = 1; axis < 3; axis++) {
        const ir_value so_far = magnitude(reader, major);
        const ir_value wins = binary(reader, IR_FLOAT_LESS_EQUAL, so_far, magnitude(reader, direction[axis]));
        major = choose(reader, wins, direction[axis], major);
        major_step = choose(reader, wins, gradient[axis], major_step);
    }
    const ir_value growth = float_divide(reader, major_step, major);
    for (uint32_t axis = 0; axis < 3; axis++) {
        const ir_value step = float_subtract(reader, gradient[axis], float_multiply(reader, direction[axis], growth));
        const ir_value square = float_multiply(reader, step, step);
        sum = sum ? float_add(reader, sum, square) : square;
    }
    const ir_value half_side = with_real(reader, IR_FLOAT_MULTIPLY, size_along(reader, image, 0), 0.5f);
    const ir_value scale = float_divide(reader, half_side, major);
    return float_multiply(reader, sum, float_multiply(reader, scale, scale));
}

static ir_value level_of_gradients(struct spirv_reader *reader, const struct spirv_image *image,
                                   const ir_value *coordinates, uint32_t index)
{
    ir_value squares[2];
    for (uint32_t i = 0; i < 2; i++) {
        const ir_value *gradient = spirv_vector_operand(reader, index + i, TYPE_FLOAT, spirv_image_axes(image));
        squares[i] = image->type.dimension == DIMENSION_CUBE
                         ? squared_step_on_face(reader, image, coordinates, gradient)
                         : squared_step(reader, image, gradient);
    }
    /* What the TMU makes of an infinite level is not known, so a step of 0 counts as a tiny one. */
    const ir_value longer =
        with_real(reader, IR_FLOAT_MAX, binary(reader, IR_FLOAT_MAX, squares[0], squares[1]), 0x1p-64f);
    return with_real(reader, IR_FLOAT_MULTIPLY, unary(reader, IR_LOG2, longer), 0.5f);
}

/* Gives the coordinates as the module has them. */
static const ir_value *add_coordinates(struct spirv_reader *reader, const struct spirv_image *image,
                                       const struct sampling_form *form, struct spirv_lookup *lookup)
{
    const uint32_t axes = spirv_image_axes(image);
    const bool layered = image->type.arrayed && form->kind != IR_LOOKUP_QUERY_LOD;
    if (form->projects && (image->type.arrayed || lookup->form.cube))
        INVALID(reader, "an array or a cube has no projective coordinates");
    const ir_value *given = spirv_leading_scalars(reader, word(reader, 4), TYPE_FLOAT, axes + layered + form->projects);
    ir_value coordinates[MAX_COMPONENTS], divisor = form->projects ? given[axes] : IR_NONE;
    if (lookup->form.cube) {
        divisor = larger_magnitude(reader, given[0], given[1]);
        divisor = binary(reader, IR_FLOAT_MAX, divisor, magnitude(reader, given[2]));
    }
    for (uint32_t i = 0; i < axes + layered; i++)
        coordinates[i] = divisor && i < axes ? float_divide(reader, given[i], divisor) : given[i];
    spirv_lookup_add_coordinates(reader, lookup, coordinates, axes, layered);
    if (form->compares) {
        const ir_value reference = scalar_operand(reader, 5, TYPE_FLOAT);
        spirv_lookup_add(reader, lookup, IR_ROLE_REFERENCE,
                         form->projects ? float_divide(reader, reference, divisor) : reference);
    }
    return given;
}

static void set_offsets(struct spirv_reader *reader, struct spirv_lookup *lookup, const ir_value *offsets,
                        uint32_t axes)
{
    bool constant = true;
    for (uint32_t axis = 0; axis < axes; axis++) {
        uint32_t bits;
        if (!is_constant(reader, offsets[axis], &bits))
            constant = false;
        else if ((int32_t)bits < LEAST_OFFSET || (int32_t)bits > GREATEST_OFFSET)
            spirv_fail(reader, ERROR_GPU_LIMIT,
                       "the kernel needs a texel offset of %d (the GPU's limits are %d and %d)", (int)bits,
                       LEAST_OFFSET, GREATEST_OFFSET);
        lookup->form.offsets[axis] = (int8_t)bits;
    }
    if (constant)
        return;
    if (lookup->form.kind != IR_LOOKUP_GATHER || axes != 2)
        spirv_fail(reader, ERROR_UNSUPPORTED, "only a gather can have an offset that is not constant");
    memset(lookup->form.offsets, 0, sizeof lookup->form.offsets);
    const ir_value s = with_integer(reader, IR_AND, offsets[0], 15), t = with_integer(reader, IR_AND, offsets[1], 15);
    spirv_lookup_add(reader, lookup, IR_ROLE_OFFSETS,
                     binary(reader, IR_OR, s, with_integer(reader, IR_SHIFT_LEFT, t, 4)));
}

static void sample(struct spirv_reader *reader, const struct spirv_image *image, struct spirv_lookup *lookup,
                   const struct spirv_image_operands *operands, const ir_value *coordinates)
{
    if (operands->lod)
        spirv_lookup_add(reader, lookup, IR_ROLE_LOD, scalar_operand(reader, operands->lod, TYPE_FLOAT));
    else if (operands->gradients)
        spirv_lookup_add(reader, lookup, IR_ROLE_LOD,
                         level_of_gradients(reader, image, coordinates, operands->gradients));
    else if (reader->module->stage != STAGE_FRAGMENT) /* only fragments come in quads */
        spirv_lookup_add(reader, lookup, IR_ROLE_LOD, reader->zero);
    else if (operands->bias)
        spirv_lookup_add(reader, lookup, IR_ROLE_BIAS, scalar_operand(reader, operands->bias, TYPE_FLOAT));
    reader->module->graphics.uses_quads |=
        reader->module->stage == STAGE_FRAGMENT && !operands->lod && !operands->gradients;
    spirv_look_up(reader, image, lookup);
    spirv_set_vector_result(reader, image->scalar, lookup->results, lookup->result_count);
}

static void gather(struct spirv_reader *reader, const struct spirv_image *image, struct spirv_lookup *lookup,
                   const struct spirv_image_operands *operands)
{
    static const uint8_t word_of_component[IR_TEXEL_WORDS] = { 2, 3, 1, 0 };
    ir_value components[IR_TEXEL_WORDS];
    lookup->result_count = operands->offsets ? 1 : IR_TEXEL_WORDS;
    if (!operands->offsets)
        spirv_look_up(reader, image, lookup);
    const struct spirv_value offsets =
        operands->offsets ? operand(reader, operands->offsets) : (struct spirv_value){ 0 };
    if (offsets.type && (offsets.type->words != 2 * IR_TEXEL_WORDS || operands->offset))
        INVALID(reader, "its offsets are not just four pairs");
    for (uint32_t i = 0; i < IR_TEXEL_WORDS; i++) {
        if (offsets.type) { /* each component is the first texel of a gather of its own */
            struct spirv_lookup own = *lookup;
            set_offsets(reader, &own, offsets.words + 2 * i, 2);
            spirv_look_up(reader, image, &own);
            components[i] = own.results[0];
        } else {
            components[i] = lookup->results[word_of_component[i]];
        }
    }
    spirv_set_vector_result(reader, image->scalar, components, IR_TEXEL_WORDS);
}

static void query_level(struct spirv_reader *reader, const struct spirv_image *image, struct spirv_lookup *lookup)
{
    lookup->result_count = 2;
    lookup->results[0] = lookup->results[1] = reader->zero;
    if (reader->module->stage == STAGE_FRAGMENT) {
        reader->module->graphics.uses_quads = true;
        spirv_look_up(reader, image, lookup);
    }
    spirv_set_vector_result(reader, TYPE_FLOAT, lookup->results, 2);
}

static void translate(struct spirv_reader *reader, const struct sampling_form *form)
{
    const struct spirv_image image = spirv_image_operand(reader, 3, TYPE_SAMPLED_IMAGE);
    if (image.type.dimension == DIMENSION_TEXEL_BUFFER || image.type.multisampled || image.type.storage)
        INVALID(reader, "a texel buffer, a multisampled image or a storage image cannot be sampled");
    struct spirv_lookup lookup = { .op = IR_TEXEL,
                                   .form = { .kind = (uint8_t)form->kind,
                                             .cube = image.type.dimension == DIMENSION_CUBE },
                                   .result_count = form->compares ? 1 : IR_TEXEL_WORDS };
    const ir_value *coordinates = add_coordinates(reader, &image, form, &lookup);
    if (form->kind == IR_LOOKUP_QUERY_LOD) {
        query_level(reader, &image, &lookup);
        return;
    }
    const bool gathers = form->kind == IR_LOOKUP_GATHER;
    const struct spirv_image_operands operands = spirv_read_image_operands(reader, gathers || form->compares ? 6 : 5);
    const uint32_t axes = spirv_image_axes(&image);
    if (operands.offset)
        set_offsets(reader, &lookup, spirv_vector_operand(reader, operands.offset, TYPE_INTEGER, axes), axes);
    if (!gathers) {
        sample(reader, &image, &lookup, &operands, coordinates);
        return;
    }
    uint32_t component = 0;
    if (!form->compares && (!is_constant(reader, scalar_operand(reader, 5, TYPE_INTEGER), &component) || component > 3))
        INVALID(reader, "its component is not a constant from 0 to 3");
    lookup.form.component = (uint8_t)component;
    gather(reader, &image, &lookup, &operands);
}

bool spirv_sampling(struct spirv_reader *reader)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (forms[i].opcode == opcode(reader)) {
            translate(reader, &forms[i]);
            return true;
        }
    }
    return false;
}
