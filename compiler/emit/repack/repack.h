/* Packs finished code again, more tightly.
 *
 * The packer takes operations in order and keeps their registers, so it is quick and always succeeds, but it leaves
 * holes. Here each straight stretch of its code is taken apart and scheduled slot by slot, the longest chains first.
 * Values that live only within the stretch get their registers afresh, and uniforms are loaded wherever a signal was
 * free:
 *
 *     fmul rf1, rf2, rf3                  fmul r0, rf2, rf3
 *     fadd rf4, rf4, rf1                  fadd rf4, rf4, r0 ; fmul rf7, rf2, r5
 *     fmul rf1, rf2, r5                   fadd rf6, rf6, rf7
 *     fadd rf6, rf6, rf1
 *
 * The second product no longer waits for rf1, and the first is in an accumulator so that two read ports suffice.
 * A stretch that does not get shorter stays as it was. */
#ifndef COMPILER_EMIT_REPACK_REPACK_H
#define COMPILER_EMIT_REPACK_REPACK_H

#include "compiler/emit/packer.h"

struct repack_options {
    uint32_t file_registers;
    uint32_t queue_words;
};

/* Replaces the packer's slots. Before and after, the target of a branch is a slot. */
void repack_program(struct packer *packer, const struct repack_options *options);

#endif
