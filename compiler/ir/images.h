/* Lookups in images. One may take seven words and give four, and an instruction has three operands and one result, so
 * it is spelt in parts. `textureLod(t, vec3(x, y, z), 2.0).rb` is
 *
 *     %1 = OPERANDS x, y, z
 *     %2 = OPERANDS 2.0
 *     %3 = TEXEL %1, %2        word 0 of lookup 5, whose `roles` are S, T, R and LOD
 *     %4 = TEXEL %1, %2        word 2 of lookup 5
 *
 * No part is pure, so no pass moves or merges one. Unused words die like any value, and the scheduler joins those that
 * are left into one lookup again. */
#ifndef COMPILER_IR_IMAGES_H
#define COMPILER_IR_IMAGES_H

#include "base/common.h"

enum {
    IR_MAX_LOOKUP_OPERANDS = 7, /* a store of four words to a 3D image */
    IR_TEXEL_WORDS = 4,
};

enum ir_lookup_kind {
    IR_LOOKUP_SAMPLE,    /* at the level LOD, or else at the one that the quad's coordinates give, plus BIAS */
    IR_LOOKUP_GATHER,    /* the words are `component` of the texels (0, 0), (1, 0), (0, 1) and (1, 1) */
    IR_LOOKUP_QUERY_LOD, /* the words are the level accessed and the computed one */
    IR_LOOKUP_FETCH,     /* these two take integers, and need no sampler */
    IR_LOOKUP_STORAGE,
};

enum ir_role {
    IR_ROLE_S,
    IR_ROLE_T,
    IR_ROLE_R,
    IR_ROLE_LAYER,
    IR_ROLE_LOD,
    IR_ROLE_BIAS,
    IR_ROLE_REFERENCE,
    IR_ROLE_OFFSETS, /* of a gather: s in bits 3:0, t in 7:4 */
    IR_ROLE_DATA,    /* a word of a packed texel; of a compare-exchange, first the comparand */
};

/* What is fixed of one lookup. Its instructions name it by `immediate`, and its image by `object`. */
struct ir_lookup {
    uint8_t kind; /* enum ir_lookup_kind */
    uint8_t operand_count;
    uint8_t roles[IR_MAX_LOOKUP_OPERANDS]; /* enum ir_role; S comes first */
    uint8_t component;
    int8_t offsets[3]; /* in texels, from -8 to 7 */
    bool cube;         /* S, T and R are a direction whose longest component is 1 or -1 */
    uint32_t sampler;  /* its index in `descriptors` */
};

#endif
