#include "compiler/spirv/stages/operations.h"

#include "compiler/spirv/memory/access.h"
#include "compiler/spirv/memory/objects.h"
#include "compiler/spirv/stages/interface.h"
#include "compiler/spirv/values/scopes.h"

#include <spirv/unified1/GLSL.std.450.h>

/* Where the four samples lie in their pixel, in eighths: a hexadecimal digit each, from the right. */
static const uint32_t sample_eighths[2] = { 0x5173, 0x7531 };

static void require_stage(struct spirv_reader *reader, enum kernel_stage stage)
{
    if (reader->module->stage != stage)
        INVALID(reader, "only a %s shader can %s", kernel_stage_names[stage],
                opcode(reader) == SpvOpKill || opcode(reader) == SpvOpTerminateInvocation ? "discard" : "do that");
}

static ir_value derivative(struct spirv_reader *reader, ir_value value, uint32_t axis)
{
    reader->module->graphics.uses_quads = true;
    return detailed(reader, IR_FRAGMENT_OP, value, IR_DERIVATIVE_X + axis, 0);
}

/* The plain, fine and coarse forms are three runs of x, y and width. The hardware's are fine, which serves for all. */
static void differentiate(struct spirv_reader *reader)
{
    const uint32_t form = (uint32_t)(opcode(reader) - SpvOpDPdx) % 3;
    const struct spirv_type *type = result_type(reader);
    spirv_require_vector(reader, type, TYPE_FLOAT, type->words);
    const ir_value *values = spirv_vector_operand(reader, 3, TYPE_FLOAT, type->words);
    ir_value *words = spirv_new_words(reader, type);
    for (uint32_t i = 0; i < type->words; i++) {
        words[i] = derivative(reader, values[i], form == 1);
        if (form == 2) {
            const ir_value across = unary(reader, IR_FLOAT_ABSOLUTE, words[i]);
            words[i] = float_add(reader, across, unary(reader, IR_FLOAT_ABSOLUTE, derivative(reader, values[i], 1)));
        }
    }
    set_result(reader, words);
}

bool spirv_stage_operation(struct spirv_reader *reader)
{
    const SpvOp op = opcode(reader);
    if (op >= SpvOpDPdx && op <= SpvOpFwidthCoarse) {
        require_stage(reader, STAGE_FRAGMENT);
        differentiate(reader);
    } else if (op == SpvOpKill || op == SpvOpTerminateInvocation || op == SpvOpDemoteToHelperInvocation) {
        require_stage(reader, STAGE_FRAGMENT);
        unary(reader, IR_SET_COVERAGE, reader->zero);
    } else if (op == SpvOpIsHelperInvocationEXT) {
        require_stage(reader, STAGE_FRAGMENT);
        spirv_set_scalar_result(reader, TYPE_BOOL, with_integer(reader, IR_EQUAL, nullary(reader, IR_COVERAGE), 0));
    } else if (op == SpvOpEmitVertex) {
        require_stage(reader, STAGE_GEOMETRY);
        spirv_give_outputs(reader);
        nullary(reader, IR_EMIT_VERTEX);
    } else if (op == SpvOpEndPrimitive) {
        require_stage(reader, STAGE_GEOMETRY);
        nullary(reader, IR_END_PRIMITIVE);
    } else {
        return false;
    }
    return true;
}

/* A quantity that is linear on the screen, `steps` pixels from where the lane has it. */
static ir_value moved(struct spirv_reader *reader, ir_value value, const ir_value steps[2])
{
    ir_value sum = value;
    for (uint32_t axis = 0; axis < 2; axis++)
        sum = float_add(reader, sum, float_multiply(reader, derivative(reader, value, axis), steps[axis]));
    return sum;
}

/* A varying is not linear on the screen, but 1 / w is, and so is the varying over w. */
static ir_value interpolate(struct spirv_reader *reader, struct spirv_interface_word input, const ir_value *steps)
{
    if (input.interpolation == IR_CENTROID || input.interpolation == IR_SMOOTH)
        input.interpolation = steps || !reader->input->target.multisampled ? IR_SMOOTH : IR_CENTROID;
    const ir_value value = spirv_input(reader, &input);
    if (!steps || input.interpolation == IR_FLAT)
        return value;
    if (input.interpolation == IR_NOPERSPECTIVE)
        return moved(reader, value, steps);
    const ir_value over_w = unary(reader, IR_RECIPROCAL, detailed(reader, IR_STAGE_VALUE, IR_NONE, IR_STAGE_W, 0));
    const ir_value numerator = moved(reader, float_multiply(reader, value, over_w), steps);
    return float_divide(reader, numerator, moved(reader, over_w, steps));
}

/* The place that the instruction names, from the centre of the pixel. */
static ir_value wanted_offset(struct spirv_reader *reader, uint32_t axis)
{
    if (word(reader, 4) == GLSLstd450InterpolateAtOffset)
        return spirv_vector_operand(reader, 6, TYPE_FLOAT, 2)[axis];
    const ir_value shift = with_integer(reader, IR_SHIFT_LEFT, scalar_operand(reader, 6, TYPE_INTEGER), 2);
    const ir_value digits = binary(reader, IR_SHIFT_RIGHT, integer(reader, sample_eighths[axis]), shift);
    const ir_value eighths = unary(reader, IR_SIGNED_TO_FLOAT, with_integer(reader, IR_AND, digits, 7));
    return with_real(reader, IR_FLOAT_SUBTRACT, with_real(reader, IR_FLOAT_MULTIPLY, eighths, 0.125f), 0.5f);
}

/* With sample-rate shading, the lane's own place is not the centre. */
static ir_value step_to(struct spirv_reader *reader, ir_value offset, uint32_t axis)
{
    if (!reader->input->target.multisampled)
        return offset;
    const ir_value pixel = detailed(reader, IR_STAGE_VALUE, IR_NONE, IR_STAGE_COLUMN + axis, 0);
    const ir_value centre = with_real(reader, IR_FLOAT_ADD, unary(reader, IR_SIGNED_TO_FLOAT, pixel), 0.5f);
    const ir_value own =
        float_subtract(reader, detailed(reader, IR_STAGE_VALUE, IR_NONE, IR_STAGE_X + axis, 0), centre);
    return float_subtract(reader, offset, own);
}

/* Interpolates the whole variable anew, and loads from that copy. What is not loaded is dead. */
bool spirv_glsl_interpolation(struct spirv_reader *reader)
{
    const uint32_t number = word(reader, 4);
    if (number < GLSLstd450InterpolateAtCentroid || number > GLSLstd450InterpolateAtOffset)
        return false;
    require_stage(reader, STAGE_FRAGMENT);
    struct spirv_pointer pointer = *spirv_pointer(reader, word(reader, 5));
    struct spirv_variable copy = *pointer.variable;
    if (!copy.interface || copy.storage_class != SpvStorageClassInput)
        INVALID(reader, "its operand does not point to an input");
    const bool moves = number == GLSLstd450InterpolateAtOffset ||
                       (number == GLSLstd450InterpolateAtSample && reader->input->target.multisampled);
    ir_value steps[2];
    for (uint32_t axis = 0; axis < 2 && moves; axis++)
        steps[axis] = step_to(reader, wanted_offset(reader, axis), axis);
    copy.object = spirv_add_local(reader, copy.type->words, NULL);
    for (uint32_t i = 0; i < copy.type->words; i++)
        spirv_store_local(reader, copy.object, i, interpolate(reader, copy.interface[i], moves ? steps : NULL));
    pointer.variable = &copy;
    spirv_require_alike(reader, result_type(reader), pointer.type);
    set_result(reader, spirv_load(reader, &pointer).words);
    return true;
}
