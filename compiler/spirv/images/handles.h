/* Images and samplers as values. Each names one element of a descriptor array; only which element may vary. */
#ifndef COMPILER_SPIRV_IMAGES_HANDLES_H
#define COMPILER_SPIRV_IMAGES_HANDLES_H

#include "compiler/spirv/memory/pointers.h"

struct spirv_handle {
    uint32_t first, count; /* the objects of the array */
    ir_value element;
};

/* An image, and its sampler if it has one. */
struct spirv_image {
    struct spirv_image_type type;
    enum spirv_type_kind scalar; /* of its texels */
    struct spirv_handle image, sampler;
};

/* The image that `pointer`, to a VARIABLE_HANDLE, points to. */
struct spirv_image spirv_image_at(struct spirv_reader *reader, const struct spirv_pointer *pointer);

/* The value in word `index` of the instruction in hand, which must have this kind of type. */
struct spirv_image spirv_image_operand(struct spirv_reader *reader, uint32_t index, enum spirv_type_kind kind);

/* Translates the instruction in hand: an OpLoad of a handle, OpSampledImage or OpImage. */
void spirv_handle_instruction(struct spirv_reader *reader);

/* Whether the handle names element `index`. An index past the end of the array picks its last element. */
ir_value spirv_handle_picks(struct spirv_reader *reader, const struct spirv_handle *handle, uint32_t index);

/* What the driver says of the image: one of the uniforms from UNIFORM_IMAGE_WIDTH on. */
ir_value spirv_image_property(struct spirv_reader *reader, const struct spirv_image *image,
                              enum kernel_uniform_kind kind);

/* The number of coordinates, without the layer. A cube has three. */
static inline uint32_t spirv_image_axes(const struct spirv_image *image)
{
    const enum kernel_dimension dimension = image->type.dimension;
    return dimension == DIMENSION_2D ? 2 : dimension == DIMENSION_3D || dimension == DIMENSION_CUBE ? 3 : 1;
}

#endif
