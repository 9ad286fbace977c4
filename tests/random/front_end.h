/* GLSL to SPIR-V with glslang as a library. Starting the program takes longer than all the rest of a trial. */
#ifndef TESTS_RANDOM_FRONT_END_H
#define TESTS_RANDOM_FRONT_END_H

#include "harness/suite/test.h"
#include "tests/random/program.h"

struct front_end_options {
    uint32_t minor_version; /* of SPIR-V: 3, or 5, which copies and selects whole structs */
    bool optimises;         /* as spirv-opt -O does, for real phis and other shapes of control flow */
};

/* The module is in `arena`. Fails with glslang's complaint. */
MUST_USE bool front_end_build(const char *glsl, enum program_stage stage, struct front_end_options options,
                              struct arena *arena, struct test_blob *spirv, struct error *error);

#endif
