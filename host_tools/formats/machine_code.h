/* QPU code as people write and read it: its branches, its uniform stream, and the rules that it breaks. */
#ifndef HOST_TOOLS_FORMATS_MACHINE_CODE_H
#define HOST_TOOLS_FORMATS_MACHINE_CODE_H

#include "hal/v3d/dispatch.h"
#include "harness/suite/options.h"
#include "qpu/assembly.h"

/* For each instruction and for the end, how many uniforms the instructions above it take. */
uint32_t *machine_code_stream_places(enum qpu_version version, const uint64_t *words, uint32_t count,
                                     struct arena *arena);

/* Whether the instruction, number `index` of `count`, is a relative branch to one of them, and to which. */
bool machine_code_branch_target(const struct qpu_instruction *instruction, uint32_t index, uint32_t count,
                                uint32_t *target);

/* Whether it is such a branch with `r:unif`; and the word that moves the stream to the target's place in it. */
bool machine_code_branch_uniform(const struct qpu_instruction *instruction, uint32_t index, const uint32_t *places,
                                 uint32_t count, uint32_t *bits);

/* Adds "PATH:LINE: R18: cause" to `complaints` for each doubt and for the first broken rule, and returns whether no
 * rule is broken. Without a `launch` the code may be a fragment, and is judged in the way that suits it best. */
bool machine_code_check(enum qpu_version version, const struct qpu_code *code, const struct v3d_launch *launch,
                        const char *path, struct arena *arena, string_list *complaints);

#endif
