qpurig_library(harness USES compiler hal qpu base m)
target_compile_definitions(harness PUBLIC QPURIG_VERSION="${PROJECT_VERSION}")

# Jobs need no compiler, so they run in a tree whose compiler has no entry point.
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/compiler/compile.c)
    file(CONFIGURE OUTPUT no_compiler.c CONTENT [=[
#include "compiler/compile.h"
bool compile(const uint32_t *w, size_t n, const struct compile_options *o, struct arena *a, struct kernel *k, struct error *e)
{ (void)w, (void)n, (void)o, (void)a, (void)k; return error_set(e, ERROR_INTERNAL, "this build has no back end"); }
]=])
    target_sources(harness PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/no_compiler.c)
endif()
