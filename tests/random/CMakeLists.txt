# Glslang's libraries differ from release to release, and neither its pkg-config nor its CMake files list them all.
foreach(name glslang MachineIndependent GenericCodeGen OSDependent OGLCompiler HLSL SPIRV
             glslang-default-resource-limits SPIRV-Tools-opt SPIRV-Tools)
    find_library(library_${name} ${name})
    if(library_${name})
        list(APPEND glslang_libraries ${library_${name}})
    endif()
endforeach()
if(NOT library_glslang-default-resource-limits)
    add_test(NAME random_kernels COMMAND sh -c "echo 'needs glslang-dev 12 or later'; exit 77")
    set_tests_properties(random_kernels PROPERTIES SKIP_RETURN_CODE 77)
    return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(random_kernels ${sources})
target_link_libraries(random_kernels PRIVATE host_tools -Wl,--start-group ${glslang_libraries} -Wl,--end-group
                                             -l:libstdc++.so.6 pthread)

option(QPURIG_COVERAGE "Count the compiler's branches, for ci/coverage" OFF)
if(QPURIG_COVERAGE)
    target_compile_options(compiler PRIVATE --coverage -O0)
    target_link_options(compiler INTERFACE --coverage)
endif()

add_test(NAME random_kernels COMMAND random_kernels --count 400)
