/* The entry points of a module, without reading it. */
#ifndef COMPILER_SPIRV_ENTRY_POINTS_H
#define COMPILER_SPIRV_ENTRY_POINTS_H

#include "base/text.h"
#include "compiler/kernel.h"

typedef LIST_OF(const char *) spirv_name_list;

/* Adds the names of one stage's entry points to `names`. They point into `words`. Stops where the module is malformed,
 * and leaves it to the reader to say how. */
void spirv_list_entry_points(const uint32_t *words, size_t word_count, enum kernel_stage stage, struct arena *arena,
                             spirv_name_list *names);

#endif
