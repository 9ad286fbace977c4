/* Compiles GLSL that a test spells out, and looks at the code. */
#ifndef TESTS_BACKEND_KERNELS_H
#define TESTS_BACKEND_KERNELS_H

#include "compiler/compile.h"
#include "tests/harness/bench.h"

struct compiled {
    struct kernel kernel;
    const char *assembly;
};

/* A shader of 16 invocations with `body` in its main, after `declarations`. It has `uint i`, the invocation's index,
 * the buffer `uint b[]` and the push constants `p.m` and `p.n`. */
const char *shader_with(struct bench *bench, const char *declarations, const char *body);

/* The body of a kernel that carries `count` words round a loop, each depending on its neighbour. */
const char *body_with_live_values(struct bench *bench, uint32_t count);

/* A version of 0 means 4.2. The checkers are always on. */
bool try_compile(struct bench *bench, const char *shader, struct compile_options options, struct compiled *compiled);
struct compiled must_compile(struct bench *bench, const char *shader, struct compile_options options);

#endif
