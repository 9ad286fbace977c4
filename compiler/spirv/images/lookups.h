/* What all image instructions share: their optional operands, and the making of one lookup. */
#ifndef COMPILER_SPIRV_IMAGES_LOOKUPS_H
#define COMPILER_SPIRV_IMAGES_LOOKUPS_H

#include "compiler/spirv/images/handles.h"

/* The word of the instruction in hand that has each optional operand, or 0. The second gradient follows the first. */
struct spirv_image_operands {
    uint32_t bias, lod, gradients, offset, offsets, sample;
};

struct spirv_lookup {
    enum ir_op op; /* IR_TEXEL, IR_IMAGE_STORE or IR_IMAGE_ATOMIC */
    enum ir_atomic atomic;
    struct ir_lookup form;
    ir_value operands[IR_MAX_LOOKUP_OPERANDS];
    uint32_t result_count;
    ir_value results[IR_TEXEL_WORDS];
};

/* `index` is the word that has their mask, if the instruction is that long. */
struct spirv_image_operands spirv_read_image_operands(struct spirv_reader *reader, uint32_t index);

/* The first `count` scalars of a vector that may be longer. */
const ir_value *spirv_leading_scalars(struct spirv_reader *reader, uint32_t id, enum spirv_type_kind scalar,
                                      uint32_t count);

void spirv_lookup_add(struct spirv_reader *reader, struct spirv_lookup *lookup, enum ir_role role, ir_value value);

/* Adds the first `axes` coordinates as S, T and R, and the next as the layer if there is one. */
void spirv_lookup_add_coordinates(struct spirv_reader *reader, struct spirv_lookup *lookup, const ir_value *coordinates,
                                  uint32_t axes, bool layered);

/* Adds the lookup to the program, and sets its results. */
void spirv_look_up(struct spirv_reader *reader, const struct spirv_image *image, struct spirv_lookup *lookup);

/* Defines the result of the instruction in hand, a vector of `count` scalars of this kind. */
void spirv_set_vector_result(struct spirv_reader *reader, enum spirv_type_kind scalar, const ir_value *words,
                             uint32_t count);

#endif
