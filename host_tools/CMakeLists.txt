find_package(PkgConfig REQUIRED)
pkg_check_modules(serialport REQUIRED IMPORTED_TARGET libserialport)
pkg_check_modules(png REQUIRED IMPORTED_TARGET libpng)

# All but the main.c files is a library, for tests and fuzzers.
qpurig_library(host_tools USES harness shim PkgConfig::serialport PkgConfig::png)
get_target_property(sources host_tools SOURCES)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
set_target_properties(host_tools PROPERTIES SOURCES "${sources}")
target_compile_definitions(host_tools PUBLIC _GNU_SOURCE)

add_executable(qpurig main.c)
target_compile_options(qpurig PRIVATE ${QPURIG_SOURCE_WARNINGS})
target_link_libraries(qpurig PRIVATE host_tools)
add_dependencies(qpurig shim_preload)
set_target_properties(qpurig PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(Glslang)
if(TARGET glslang_library)
    add_executable(qpurig-glsl glsl/main.c)
    target_include_directories(qpurig-glsl PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_definitions(qpurig-glsl PRIVATE _GNU_SOURCE)
    target_compile_options(qpurig-glsl PRIVATE ${QPURIG_SOURCE_WARNINGS} -fno-sanitize=all)
    target_link_options(qpurig-glsl PRIVATE -fno-sanitize=all)
    target_link_libraries(qpurig-glsl PRIVATE glslang_library)
    set_target_properties(qpurig-glsl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    add_dependencies(qpurig qpurig-glsl)
endif()

include(${PROJECT_SOURCE_DIR}/kernels/BuiltIn.cmake)
list(TRANSFORM QPURIG_BUILT_IN_TESTS PREPEND ${PROJECT_SOURCE_DIR}/kernels/ OUTPUT_VARIABLE built_in_files)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/builtin.suite
                   COMMAND qpurig pack -o ${PROJECT_BINARY_DIR}/builtin.suite ${QPURIG_BUILT_IN_TESTS}
                   WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/kernels
                   DEPENDS qpurig ${built_in_files}
                   COMMENT "Packing the built-in suite" VERBATIM)
add_custom_target(builtin_suite ALL DEPENDS ${PROJECT_BINARY_DIR}/builtin.suite)
