/* The entry point and its execution modes. */
#ifndef COMPILER_SPIRV_MODULE_ENTRY_H
#define COMPILER_SPIRV_MODULE_ENTRY_H

#include "compiler/spirv/core/context.h"

struct spirv_entry_notes {
    index_list entry_points, modes; /* the offsets of these instructions */
    uint32_t workgroup_size;        /* the constant that is the WorkgroupSize built-in, or 0 */
};

/* STAGE_COUNT for an execution model that the GPU has no stage for. */
enum kernel_stage spirv_stage_of_model(uint32_t model);

/* Sets the reader's `entry` and `exact`, and the module's workgroup size. */
void spirv_choose_entry(struct spirv_reader *reader, const struct spirv_entry_notes *notes);

#endif
