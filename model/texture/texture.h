/* Lookups of textures, images and texel buffers (docs/hardware/textures.md).
 *
 *     wrtmuc                  P0: the texture record, and which result words are wanted
 *     mov tmut, rf7 ; wrtmuc  a coordinate; P1: the sampler record
 *     mov tmus, rf6           the last coordinate, which launches
 *
 * lookup.c checks that the parts fit together, and queues the results. records.c reads the two records. With integer
 * coordinates, direct.c loads, stores or changes one texel for each lane. Otherwise sample.c chooses the levels and
 * filter.c blends their texels. Both reach memory through image.c. */
#ifndef MODEL_TEXTURE_TEXTURE_H
#define MODEL_TEXTURE_TEXTURE_H

#include "model/memory/tmu.h"

static inline bool model_texture_is_launch(enum qpu_magic address)
{
    return address == QPU_MAGIC_TMUS ||
           (qpu_magics[address].properties & QPU_MAGIC_IS_TMU && address >= QPU_MAGIC_TMUSCM);
}

/* A write of `s` to one of those addresses. */
void model_texture_launch(struct model_run *run, struct model_thread *thread, enum qpu_magic address,
                          const struct model_value *s, const struct model_flag *condition, bool conditional);

#endif
