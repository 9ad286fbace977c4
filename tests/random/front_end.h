/* GLSL to SPIR-V with glslang as a library. Starting the program takes longer than all the rest of a trial. */
#ifndef TESTS_RANDOM_FRONT_END_H
#define TESTS_RANDOM_FRONT_END_H

#include "harness/suite/test.h"

/* SPIR-V 1.3, in `arena`. Fails with glslang's complaint. */
MUST_USE bool front_end_build(const char *glsl, bool optimise, struct arena *arena, struct test_blob *spirv,
                              struct error *error);

#endif
