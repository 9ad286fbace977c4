if(NOT TARGET glslang_library)
    add_test(NAME random_kernels COMMAND sh -c "echo 'needs glslang-dev 12 or later'; exit 77")
    set_tests_properties(random_kernels PROPERTIES SKIP_RETURN_CODE 77)
    return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(random_kernels ${sources})
target_link_libraries(random_kernels PRIVATE host_tools glslang_library)

option(QPURIG_COVERAGE "Count the compiler's branches, for ci/coverage" OFF)
if(QPURIG_COVERAGE)
    target_compile_options(compiler PRIVATE --coverage -O0)
    target_link_options(compiler INTERFACE --coverage)
endif()

add_test(NAME random_kernels COMMAND random_kernels --count 400)
