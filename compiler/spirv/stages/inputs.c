/* The value of each input, built-in or not, in each stage. */
#include "compiler/spirv/core/strings.h"
#include "compiler/spirv/stages/interface.h"

static ir_value slot_input(struct spirv_reader *reader, uint32_t slot, uint32_t detail)
{
    return detailed(reader, IR_INPUT, IR_NONE, detail, slot);
}

static ir_value stage_value(struct spirv_reader *reader, uint32_t which)
{
    return detailed(reader, IR_STAGE_VALUE, IR_NONE, which, 0);
}

/* Each of the next three gives IR_NONE for a built-in that its stage lacks. */
static ir_value vertex_input(struct spirv_reader *reader, const struct spirv_interface_word *input)
{
    switch (input->built_in) {
    case NO_BUILT_IN:
        if (input->index >= MAX_COMPONENTS * GRAPHICS_MAX_ATTRIBUTES)
            spirv_fail(reader, ERROR_GPU_LIMIT, "the shader needs attribute %u (the GPU's last is %u)",
                       input->index / MAX_COMPONENTS, GRAPHICS_MAX_ATTRIBUTES - 1u);
        if (input->index % 2 == 0 && (reader->input->target.bgra_attributes >> input->index / MAX_COMPONENTS & 1))
            return slot_input(reader, input->index ^ 2, 0); /* blue for red, and red for blue */
        return slot_input(reader, input->index, 0);
    case SpvBuiltInVertexIndex:
        return slot_input(reader, IR_SLOT_VERTEX_ID, 0);
    case SpvBuiltInInstanceIndex: {
        const ir_value counted = slot_input(reader, IR_SLOT_INSTANCE_ID, 0);
        return binary(reader, IR_ADD, counted, slot_input(reader, IR_SLOT_BASE_INSTANCE, 0));
    }
    case SpvBuiltInBaseInstance:
        return slot_input(reader, IR_SLOT_BASE_INSTANCE, 0);
    case SpvBuiltInBaseVertex:
        return uniform(reader, UNIFORM_BASE_VERTEX, 0);
    case SpvBuiltInDrawIndex: /* every draw stands alone */
        return reader->zero;
    default:
        return IR_NONE;
    }
}

static ir_value geometry_input(struct spirv_reader *reader, const struct spirv_interface_word *input)
{
    switch (input->built_in) {
    case NO_BUILT_IN:
        return slot_input(reader, input->index, input->vertex);
    case SpvBuiltInPosition:
        return slot_input(reader, IR_SLOT_POSITION + input->index % MAX_COMPONENTS, input->vertex);
    case SpvBuiltInPointSize:
        return slot_input(reader, IR_SLOT_POINT_SIZE, input->vertex);
    case SpvBuiltInClipDistance:
        return slot_input(reader, IR_SLOT_CLIP_DISTANCE + input->index % IR_MAX_CLIP_DISTANCES, input->vertex);
    case SpvBuiltInCullDistance: /* gl_in has it; reading it takes a capability that we lack */
        return reader->zero;
    case SpvBuiltInPrimitiveId:
        return slot_input(reader, IR_SLOT_PRIMITIVE_ID, 0);
    case SpvBuiltInInvocationId:
        return reader->module->graphics.invocations > 1 ? stage_value(reader, IR_STAGE_INVOCATION) : reader->zero;
    default:
        return IR_NONE;
    }
}

static ir_value sample_input(struct spirv_reader *reader, const struct spirv_interface_word *input)
{
    const bool multisampled = reader->input->target.multisampled;
    if (input->built_in == SpvBuiltInSampleMask) {
        const ir_value coverage = input->index ? reader->zero : nullary(reader, IR_COVERAGE);
        return multisampled ? coverage : with_integer(reader, IR_MIN_UNSIGNED, coverage, 1);
    }
    reader->module->graphics.per_sample = true;
    if (input->built_in == SpvBuiltInSampleId)
        return multisampled ? stage_value(reader, IR_STAGE_SAMPLE) : reader->zero;
    if (!multisampled)
        return real(reader, 0.5f);
    const ir_value corner = unary(reader, IR_SIGNED_TO_FLOAT, stage_value(reader, IR_STAGE_COLUMN + input->index % 2));
    return float_subtract(reader, stage_value(reader, IR_STAGE_X + input->index % 2), corner);
}

static ir_value fragment_input(struct spirv_reader *reader, const struct spirv_interface_word *input)
{
    switch (input->built_in) {
    case NO_BUILT_IN:
        return slot_input(reader, input->index, input->interpolation);
    case SpvBuiltInFragCoord:
        return input->index < 3 ? stage_value(reader, IR_STAGE_X + input->index)
                                : unary(reader, IR_RECIPROCAL, stage_value(reader, IR_STAGE_W));
    case SpvBuiltInFrontFacing:
        return with_integer(reader, IR_EQUAL, stage_value(reader, IR_STAGE_REVERSED), 0);
    case SpvBuiltInPointCoord: {
        const ir_value coordinate = slot_input(reader, IR_SLOT_POINT_COORD + input->index % 2, IR_SMOOTH);
        return input->index ? float_subtract(reader, real(reader, 1.0f), coordinate) : coordinate;
    }
    case SpvBuiltInClipDistance:
        return slot_input(reader, IR_SLOT_CLIP_DISTANCE + input->index % IR_MAX_CLIP_DISTANCES, IR_SMOOTH);
    case SpvBuiltInPrimitiveId:
        return slot_input(reader, IR_SLOT_PRIMITIVE_ID, IR_FLAT);
    case SpvBuiltInLayer:
        return slot_input(reader, IR_SLOT_LAYER, IR_FLAT);
    case SpvBuiltInSampleId:
    case SpvBuiltInSamplePosition:
    case SpvBuiltInSampleMask:
        return sample_input(reader, input);
    default:
        return IR_NONE;
    }
}

ir_value spirv_input(struct spirv_reader *reader, const struct spirv_interface_word *input)
{
    const enum kernel_stage stage = reader->module->stage;
    if (input->built_in == SpvBuiltInDeviceIndex)
        return reader->zero;
    const ir_value value = stage == STAGE_VERTEX     ? vertex_input(reader, input)
                           : stage == STAGE_GEOMETRY ? geometry_input(reader, input)
                                                     : fragment_input(reader, input);
    if (!value)
        spirv_refuse(reader, "built-in", NAME_BUILT_IN, input->built_in);
    return value;
}
