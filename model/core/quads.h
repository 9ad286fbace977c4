/* Four lanes as one of the CPU's vectors. The firmware is built without the vectoriser, so the loops that matter most
 * are written with these; in an emulator, a vector op costs about as much as a scalar one. */
#ifndef MODEL_CORE_QUADS_H
#define MODEL_CORE_QUADS_H

#include "base/common.h"

typedef uint32_t model_quad __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t model_signed_quad __attribute__((vector_size(16), aligned(4), may_alias));

#define EACH_QUAD(quad)                                                                                                \
    _Pragma("GCC unroll 4") for (uint32_t quad = 0; quad < 4; quad++) /* NOLINT(bugprone-macro-parentheses) */

/* An array of 16 words, as its four quads. */
#define QUADS(words) ((model_quad *)(words))
#define CONST_QUADS(words) ((const model_quad *)(words))

static inline void model_copy_lanes(void *to, const void *from)
{
    EACH_QUAD(quad)
        QUADS(to)[quad] = CONST_QUADS(from)[quad];
}

static inline void model_fill_lanes(uint32_t *to, uint32_t word)
{
    EACH_QUAD(quad)
        QUADS(to)[quad] = (model_quad){ word, word, word, word };
}

/* The bits that are set in any of the four lanes. */
static inline uint32_t model_quad_or(model_quad quad)
{
    typedef uint64_t halves __attribute__((vector_size(16)));
    const uint64_t both = ((halves)quad)[0] | ((halves)quad)[1];
    return (uint32_t)both | (uint32_t)(both >> 32);
}

#endif
