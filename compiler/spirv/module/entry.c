#include "compiler/spirv/module/entry.h"

#include "compiler/spirv/core/strings.h"
#include "compiler/spirv/values/constants.h"
#include "compiler/spirv/values/values.h"

enum kernel_stage spirv_stage_of_model(uint32_t model)
{
    switch (model) {
    case SpvExecutionModelGLCompute:
        return STAGE_COMPUTE;
    case SpvExecutionModelVertex:
        return STAGE_VERTEX;
    case SpvExecutionModelGeometry:
        return STAGE_GEOMETRY;
    case SpvExecutionModelFragment:
        return STAGE_FRAGMENT;
    default:
        return STAGE_COUNT;
    }
}

/* Gives the offset of the OpEntryPoint. */
static uint32_t find_entry_point(struct spirv_reader *reader, const index_list *entry_points)
{
    const char *asked = reader->input->options->entry;
    const char *stage = kernel_stage_names[reader->module->stage];
    struct text names = { .arena = reader->scratch };
    uint32_t count = 0;
    uint32_t last = 0;
    for (uint32_t i = 0; i < entry_points->count; i++) {
        seek(reader, entry_points->items[i]);
        if (spirv_stage_of_model(word(reader, 1)) != reader->module->stage)
            continue;
        const char *name = spirv_string(reader, 3);
        if (strcmp(name, asked ? asked : "main") == 0)
            return reader->offset;
        if (names.bytes.count < ERROR_MESSAGE_BYTES)
            text_printf(&names, "%s\"%.60s\"", count ? ", " : "", name);
        count++;
        last = reader->offset;
    }
    reader->offset = 0;
    if (count == 1 && !asked)
        return last;
    if (!entry_points->count)
        INVALID(reader, "the module has no entry point");
    if (!count)
        spirv_fail(reader, ERROR_UNSUPPORTED, "the module has no %s entry point", stage);
    INVALID(reader, "no %s entry point is called \"%.60s\"; the module has %s", stage, asked ? asked : "main",
            text_string(&names));
}

static uint32_t limited_operand(struct spirv_reader *reader, uint32_t limit, const char *noun)
{
    if (word(reader, 3) > limit)
        spirv_fail(reader, ERROR_GPU_LIMIT, "the shader needs %u %s (the GPU's limit is %u)", word(reader, 3), noun,
                   limit);
    return word(reader, 3);
}

/* Says whether it is one. */
static bool read_graphics_mode(struct spirv_reader *reader, struct ir_graphics *graphics)
{
    switch (word(reader, 2)) {
    case SpvExecutionModeInvocations:
        graphics->invocations = max_u32(limited_operand(reader, GRAPHICS_MAX_INVOCATIONS, "invocations"), 1);
        return true;
    case SpvExecutionModeOutputVertices:
        graphics->max_vertices = limited_operand(reader, GRAPHICS_MAX_EMITTED_VERTICES, "output vertices");
        return true;
    case SpvExecutionModeOutputPoints:
    case SpvExecutionModeOutputLineStrip:
    case SpvExecutionModeOutputTriangleStrip: /* in the order of enum graphics_primitive */
        graphics->output_primitive = (uint8_t)(word(reader, 2) - SpvExecutionModeOutputPoints);
        return true;
    case SpvExecutionModeEarlyFragmentTests:
        graphics->early_tests = true;
        return true;
    case SpvExecutionModeInputPoints: /* the draw decides these */
    case SpvExecutionModeInputLines:
    case SpvExecutionModeInputLinesAdjacency:
    case SpvExecutionModeTriangles:
    case SpvExecutionModeInputTrianglesAdjacency:
    case SpvExecutionModeOriginUpperLeft:
    case SpvExecutionModeDepthReplacing: /* and these are promises that we have no use for */
    case SpvExecutionModeDepthGreater:
    case SpvExecutionModeDepthLess:
    case SpvExecutionModeDepthUnchanged:
        return true;
    default:
        return false;
    }
}

static void read_mode(struct spirv_reader *reader)
{
    uint32_t *size = reader->module->workgroup_size;
    switch (word(reader, 2)) {
    case SpvExecutionModeLocalSize:
        for (uint32_t axis = 0; axis < 3; axis++)
            size[axis] = word(reader, 3 + axis);
        break;
    case SpvExecutionModeLocalSizeId:
        for (uint32_t axis = 0; axis < 3; axis++)
            size[axis] = spirv_constant_integer(reader, word(reader, 3 + axis));
        break;
    case SpvExecutionModeDenormPreserve:
    case SpvExecutionModeSignedZeroInfNanPreserve:
    case SpvExecutionModeRoundingModeRTE:
    case NEWER_MODE_FAST_MATH_DEFAULT:
        reader->exact = true;
        break;
    case SpvExecutionModeSubgroupUniformControlFlowKHR: /* lanes always meet again where a construct ends */
    case NEWER_MODE_MAXIMALLY_RECONVERGES:
        break;
    default:
        if (reader->module->stage == STAGE_COMPUTE || !read_graphics_mode(reader, &reader->module->graphics))
            spirv_refuse(reader, "execution mode", NAME_EXECUTION_MODE, word(reader, 2));
    }
}

void spirv_choose_entry(struct spirv_reader *reader, const struct spirv_entry_notes *notes)
{
    seek(reader, find_entry_point(reader, &notes->entry_points));
    const uint32_t id = word(reader, 2);
    reader->entry_point = reader->offset;
    reader->module->graphics.invocations = 1;
    reader->entry = defined_as(reader, id, DEFINED_FUNCTION, "a function")->function;
    for (uint32_t i = 0; i < notes->modes.count; i++) {
        seek(reader, notes->modes.items[i]);
        if (word(reader, 1) == id)
            read_mode(reader);
    }
    reader->offset = 0;
    uint32_t *size = reader->module->workgroup_size;
    if (reader->module->stage != STAGE_COMPUTE) {
        size[0] = QPU_LANES;
        size[1] = size[2] = 1;
    } else if (notes->workgroup_size) {
        const struct spirv_definition *constant = &reader->ids[notes->workgroup_size];
        if (constant->type->kind != TYPE_VECTOR || constant->type->words != 3)
            INVALID(reader, "the WorkgroupSize built-in is not a vector of three");
        for (uint32_t axis = 0; axis < 3; axis++)
            size[axis] = constant_word(constant, axis);
    }
    if (!size[0] || !size[1] || !size[2])
        INVALID(reader, "the workgroup size is missing or empty: %u x %u x %u", size[0], size[1], size[2]);
}
