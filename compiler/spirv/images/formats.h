/* The formats that a storage image can declare. The TMU converts what it reads, but a store must pack its texel. */
#ifndef COMPILER_SPIRV_IMAGES_FORMATS_H
#define COMPILER_SPIRV_IMAGES_FORMATS_H

#include "compiler/spirv/core/emit.h"

/* 0 if the format is not declared. */
uint32_t spirv_format_channels(SpvImageFormat format);
uint32_t spirv_format_bytes(SpvImageFormat format);

/* Packs a texel of a declared format into a word for each four bytes or part of them, first channel lowest. */
void spirv_pack_texel(struct spirv_reader *reader, SpvImageFormat format, const ir_value channels[IR_TEXEL_WORDS],
                      ir_value words[IR_TEXEL_WORDS]);

#endif
