/* The reader's own limits. A module past one is refused with ERROR_TOO_LARGE. */
#ifndef COMPILER_SPIRV_CORE_LIMITS_H
#define COMPILER_SPIRV_CORE_LIMITS_H

enum {
    SPIRV_MAX_MODULE_WORDS = 1 << 20,
    SPIRV_MAX_IDS = 1 << 18,
    SPIRV_MAX_TYPE_DEPTH = 32,
    SPIRV_MAX_VALUE_WORDS = 1 << 14, /* scalars in one value, constant or local variable */
    SPIRV_MAX_NESTING = 192,         /* open branches, loops and calls, after inlining */
    SPIRV_MAX_BUFFERS = 32,          /* descriptors of both kinds */
    SPIRV_MAX_HANDLES = 256,         /* descriptors of images and samplers */
    SPIRV_GUESSED_DESCRIPTORS = 8,   /* in an array whose length neither the module nor the options give */
    SPIRV_MAX_STEPS = 1 << 22,       /* instructions read and scalars handled, after inlining */
};

#endif
