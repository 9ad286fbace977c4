/* What the reader must know beyond the module and the options. */
#ifndef COMPILER_SPIRV_CORE_TARGET_H
#define COMPILER_SPIRV_CORE_TARGET_H

#include "compiler/kernel.h"

struct spirv_target {
    enum kernel_stage stage; /* of the entry point; never a copy for binning */
    bool multisampled;
    uint16_t bgra_attributes; /* as in struct graphics_source */
};

#endif
