/* Probes (compiler/debug.h). All but `spirv_probe_index` look at the options themselves. */
#ifndef COMPILER_SPIRV_MEMORY_PROBES_H
#define COMPILER_SPIRV_MEMORY_PROBES_H

#include "compiler/spirv/core/context.h"

/* A spirv_index_watcher. */
void spirv_probe_index(struct spirv_reader *reader, const struct spirv_pointer *pointer, ir_value index,
                       uint32_t stride);

/* Before the access, of `bytes`, is added. `continues` says that it is a further scalar of the value that the last was.
 */
void spirv_probe_access(struct spirv_reader *reader, const struct spirv_variable *variable,
                        const struct ir_instruction *access, uint32_t bytes, bool continues);

/* Before a barrier or a fence. */
void spirv_probe_event(struct spirv_reader *reader, enum kernel_probe_kind kind);

/* For prints too: the object of one of the debug buffers, and a store to it that no pass may drop or move. */
uint32_t spirv_debug_buffer(struct spirv_reader *reader, enum kernel_debug_binding binding);
void spirv_debug_store(struct spirv_reader *reader, enum kernel_debug_binding binding, ir_value offset, uint32_t word,
                       ir_value value);

#endif
