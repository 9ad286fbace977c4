/* What a shader demands of the GPU, held against our limits and against those of v3dv, Mesa's Vulkan driver for the Pi.
 */
#ifndef COMPILER_SPIRV_MODULE_DEMANDS_H
#define COMPILER_SPIRV_MODULE_DEMANDS_H

#include "compiler/spirv/core/context.h"

/* Saturates. */
uint64_t spirv_count_invocations(const struct ir_module *module);

/* Fails with ERROR_GPU_LIMIT, naming every limit that is broken, so that a user need not meet them one by one. Sets the
 * module's `beyond_v3dv`, or under the option `v3dv_limits` fails with that. */
void spirv_check_demands(struct spirv_reader *reader);

#endif
