#include "compiler/spirv/module/entry.h"

#include "compiler/spirv/core/strings.h"
#include "compiler/spirv/values/constants.h"
#include "compiler/spirv/values/values.h"

/* Gives the offset of the OpEntryPoint. */
static uint32_t find_entry_point(struct spirv_reader *reader, const index_list *entry_points)
{
    const char *asked = reader->input->options->entry;
    struct text names = { .arena = reader->scratch };
    uint32_t compute_count = 0;
    uint32_t last = 0;
    for (uint32_t i = 0; i < entry_points->count; i++) {
        seek(reader, entry_points->items[i]);
        if (word(reader, 1) != SpvExecutionModelGLCompute)
            continue;
        const char *name = spirv_string(reader, 3);
        if (strcmp(name, asked ? asked : "main") == 0)
            return reader->offset;
        if (names.bytes.count < ERROR_MESSAGE_BYTES)
            text_printf(&names, "%s\"%.60s\"", compute_count ? ", " : "", name);
        compute_count++;
        last = reader->offset;
    }
    reader->offset = 0;
    if (compute_count == 1 && !asked)
        return last;
    if (!entry_points->count)
        INVALID(reader, "the module has no entry point");
    if (!compute_count)
        spirv_fail(reader, ERROR_UNSUPPORTED, "the module has no compute entry point, and no other stage is supported");
    INVALID(reader, "no compute entry point is called \"%.60s\"; the module has %s", asked ? asked : "main",
            text_string(&names));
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
        reader->exact = true;
        break;
    case SpvExecutionModeSubgroupUniformControlFlowKHR: /* lanes always meet again where a construct ends */
        break;
    default:
        spirv_refuse(reader, "execution mode", NAME_EXECUTION_MODE, word(reader, 2));
    }
}

void spirv_choose_entry(struct spirv_reader *reader, const struct spirv_entry_notes *notes)
{
    seek(reader, find_entry_point(reader, &notes->entry_points));
    const uint32_t id = word(reader, 2);
    reader->entry = defined_as(reader, id, DEFINED_FUNCTION, "a function")->function;
    for (uint32_t i = 0; i < notes->modes.count; i++) {
        seek(reader, notes->modes.items[i]);
        if (word(reader, 1) == id)
            read_mode(reader);
    }
    reader->offset = 0;
    uint32_t *size = reader->module->workgroup_size;
    if (notes->workgroup_size) {
        const struct spirv_definition *constant = &reader->ids[notes->workgroup_size];
        if (constant->type->kind != TYPE_VECTOR || constant->type->words != 3)
            INVALID(reader, "the WorkgroupSize built-in is not a vector of three");
        for (uint32_t axis = 0; axis < 3; axis++)
            size[axis] = constant_word(constant, axis);
    }
    if (!size[0] || !size[1] || !size[2])
        INVALID(reader, "the workgroup size is missing or empty: %u x %u x %u", size[0], size[1], size[2]);
}
