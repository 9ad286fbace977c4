/* The IR's constructs, and the local objects that carry words from one to another. */
#ifndef COMPILER_SPIRV_VALUES_SCOPES_H
#define COMPILER_SPIRV_VALUES_SCOPES_H

#include "compiler/spirv/core/emit.h"

void spirv_if(struct spirv_reader *reader, ir_value condition);
void spirv_else(struct spirv_reader *reader);
void spirv_end_if(struct spirv_reader *reader);

/* Gives what `spirv_end_loop` wants as `outer`. */
uint32_t spirv_loop(struct spirv_reader *reader, enum ir_loop_hint hint);
void spirv_end_loop(struct spirv_reader *reader, ir_value again, uint32_t outer);

static inline bool is_open(const struct spirv_reader *reader, struct spirv_scope scope)
{
    return scope.depth <= reader->scope.depth && reader->scopes[scope.depth] == scope.serial;
}

uint32_t spirv_add_object(struct spirv_reader *reader, struct ir_object object);
uint32_t spirv_add_local(struct spirv_reader *reader, uint32_t words, const char *name);

/* A load gives the word last stored, and adds nothing, when that is plain to see. A word outside the object reads
 * as 0 and is never written, and a store of IR_NONE does nothing. */
ir_value spirv_load_local(struct spirv_reader *reader, uint32_t object, uint32_t index);
void spirv_store_local(struct spirv_reader *reader, uint32_t object, uint32_t index, ir_value value);

/* The first `count` words of the object. */
ir_value *spirv_load_locals(struct spirv_reader *reader, uint32_t object, uint32_t count);
void spirv_store_locals(struct spirv_reader *reader, uint32_t object, uint32_t count, const ir_value *words);

/* To be called after any other store to a local object. */
void spirv_forget_local(struct spirv_reader *reader, uint32_t object);

#endif
