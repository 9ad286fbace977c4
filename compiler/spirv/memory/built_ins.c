#include "compiler/spirv/memory/built_ins.h"

#include "compiler/spirv/core/strings.h"

static ir_value local_id(struct spirv_reader *reader, uint32_t axis)
{
    const uint32_t *size = reader->module->workgroup_size;
    uint32_t below = 1;
    for (uint32_t i = 0; i < axis; i++)
        below *= size[i];
    if (size[axis] == 1)
        return reader->zero;
    ir_value id = nullary(reader, IR_LOCAL_INDEX);
    if (below > 1)
        id = with_integer(reader, IR_DIVIDE, id, below);
    return below * size[axis] < ir_invocations(reader->module) ? with_integer(reader, IR_REMAINDER, id, size[axis])
                                                               : id;
}

ir_value spirv_earlier_lanes(struct spirv_reader *reader, bool inclusive)
{
    const ir_value lane = nullary(reader, IR_LANE);
    return with_integer(reader, IR_SUBTRACT, binary(reader, IR_SHIFT_LEFT, integer(reader, inclusive ? 2 : 1), lane),
                        1);
}

static ir_value subgroup_built_in(struct spirv_reader *reader, uint32_t built_in)
{
    reader->module->uses_subgroups = true;
    switch (built_in) {
    case SpvBuiltInSubgroupSize:
        return integer(reader, SUBGROUP_LANES);
    case SpvBuiltInNumSubgroups:
        return integer(reader, divide_up(ir_invocations(reader->module), SUBGROUP_LANES));
    case SpvBuiltInSubgroupId:
        return with_integer(reader, IR_DIVIDE, nullary(reader, IR_LOCAL_INDEX), SUBGROUP_LANES);
    case SpvBuiltInSubgroupLocalInvocationId:
        return nullary(reader, IR_LANE);
    case SpvBuiltInSubgroupEqMask: {
        const ir_value lane = nullary(reader, IR_LANE);
        return binary(reader, IR_SHIFT_LEFT, integer(reader, 1), lane);
    }
    case SpvBuiltInSubgroupLtMask:
    case SpvBuiltInSubgroupLeMask:
        return spirv_earlier_lanes(reader, built_in == SpvBuiltInSubgroupLeMask);
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
        return with_integer(reader, IR_XOR, spirv_earlier_lanes(reader, built_in == SpvBuiltInSubgroupGtMask),
                            ALL_LANES);
    default:
        spirv_refuse(reader, "built-in", NAME_BUILT_IN, built_in);
    }
}

static ir_value component(struct spirv_reader *reader, uint32_t built_in, uint32_t axis)
{
    if (reader->module->stage != STAGE_COMPUTE && built_in != SpvBuiltInHelperInvocation)
        INVALID(reader, "it reads a built-in that its entry point does not list");
    if (axis >= 3)
        return reader->zero;
    switch (built_in) {
    case SpvBuiltInNumWorkgroups:
        return uniform(reader, UNIFORM_GROUP_COUNT, axis);
    case SpvBuiltInWorkgroupSize:
        return integer(reader, reader->module->workgroup_size[axis]);
    case SpvBuiltInWorkgroupId:
        return detailed(reader, IR_GROUP_ID, IR_NONE, 0, axis);
    case SpvBuiltInLocalInvocationId:
        return local_id(reader, axis);
    case SpvBuiltInGlobalInvocationId: {
        const ir_value group = detailed(reader, IR_GROUP_ID, IR_NONE, 0, axis);
        const ir_value first = with_integer(reader, IR_MULTIPLY, group, reader->module->workgroup_size[axis]);
        return binary(reader, IR_ADD, first, local_id(reader, axis));
    }
    case SpvBuiltInLocalInvocationIndex:
        return nullary(reader, IR_LOCAL_INDEX);
    case SpvBuiltInHelperInvocation:
        if (reader->module->stage != STAGE_FRAGMENT)
            INVALID(reader, "only a fragment shader has helper invocations");
        return with_integer(reader, IR_EQUAL, nullary(reader, IR_COVERAGE), 0);
    case SpvBuiltInDeviceIndex:
        return reader->zero;
    default:
        return axis == 0 ? subgroup_built_in(reader, built_in) : reader->zero;
    }
}

ir_value spirv_built_in(struct spirv_reader *reader, const struct spirv_pointer *pointer)
{
    const struct spirv_variable *variable = pointer->variable;
    const ir_value offset = pointer->varying[POINTER_OFFSET];
    if (offset == reader->zero)
        return component(reader, variable->built_in, pointer->offset / WORD_BYTES);
    ir_value value = component(reader, variable->built_in, 0);
    for (uint32_t axis = 1; axis < min_u32(variable->type->words, MAX_COMPONENTS); axis++) {
        const ir_value here = with_integer(reader, IR_EQUAL, offset, axis * WORD_BYTES - pointer->offset);
        value = choose(reader, here, component(reader, variable->built_in, axis), value);
    }
    return value;
}
