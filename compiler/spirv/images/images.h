/* The instructions that use images. Those that give a Boolean first say whether the one in hand is theirs. */
#ifndef COMPILER_SPIRV_IMAGES_IMAGES_H
#define COMPILER_SPIRV_IMAGES_IMAGES_H

#include "compiler/spirv/images/handles.h"

/* sampling.c: all that takes a sampler. */
bool spirv_sampling(struct spirv_reader *reader);

/* texels.c: fetches, reads, writes, OpImageTexelPointer and the queries of sizes. */
bool spirv_texel_access(struct spirv_reader *reader);

/* On the texel that `pointer` names, which is an OpImageTexelPointer's; otherwise as spirv_atomic. */
ir_value spirv_texel_atomic(struct spirv_reader *reader, const struct spirv_pointer *pointer, enum ir_atomic operation,
                            ir_value value, ir_value comparand);

#endif
