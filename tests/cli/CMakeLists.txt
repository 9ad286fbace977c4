find_package(Python3 REQUIRED COMPONENTS Interpreter)

# qpurig_cli_test(NAME [NEEDS fixture] [MAKES fixture] [LABELS label] COMMAND ...)
function(qpurig_cli_test name)
    cmake_parse_arguments(test "" "NEEDS;MAKES;LABELS" COMMAND ${ARGN})
    add_test(NAME cli_${name} COMMAND ${test_COMMAND})
    set_tests_properties(cli_${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS "${test_LABELS}"
                         FIXTURES_REQUIRED "${test_NEEDS}" FIXTURES_SETUP "${test_MAKES}")
endfunction()

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
    get_filename_component(stem ${script} NAME_WE)
    string(REPLACE test_ "" name ${stem})
    set(label cli)
    if(name STREQUAL qemu)
        set(label qemu)
    endif()
    if(QPURIG_IMAGES OR label STREQUAL cli)
        qpurig_cli_test(${name} LABELS ${label}
                        COMMAND ${CMAKE_COMMAND} -E env QPURIG=$<TARGET_FILE:qpurig> ${Python3_EXECUTABLE} -B ${script})
    endif()
endforeach()

add_executable(optimise_suite optimise_suite.c)
target_link_libraries(optimise_suite PRIVATE host_tools)

# Glslang takes longer than all the rest, so each folder is packed once and then run in every way.
function(qpurig_test_kernels name)
    file(GLOB files CONFIGURE_DEPENDS ${ARGN})
    if(NOT files)
        qpurig_cli_test(${name} COMMAND sh -c "echo 'skipped: ${QPURIG_SHARED} has no such kernels' && exit 77")
        return()
    endif()
    qpurig_cli_test(pack_${name} MAKES ${name} COMMAND qpurig pack -o ${name}.suite ${files})
    qpurig_cli_test(optimise_${name} NEEDS ${name} MAKES ${name}_optimised
                    COMMAND optimise_suite ${name}.suite ${name}_optimised.suite)
    foreach(version 42 71)
        foreach(suite ${name} ${name}_optimised)
            qpurig_cli_test(${suite}_${version} NEEDS ${suite} LABELS kernels
                            COMMAND qpurig run --on host --fail-on-skip --v3d ${version} ${suite}.suite)
        endforeach()
        if(name STREQUAL public_graphics)
            continue() # its frames take minutes in QEMU, where kernels/graphics tests the same code
        endif()
        if(TARGET firmware_aarch64 OR (QPURIG_IMAGES AND version EQUAL 42))
            qpurig_cli_test(${name}_in_qemu_${version} NEEDS ${name} LABELS qemu
                            COMMAND qpurig run --fail-on-skip --v3d ${version} ${name}.suite)
        endif()
    endforeach()
endfunction()

qpurig_test_kernels(workloads ${PROJECT_SOURCE_DIR}/kernels/workloads/*.amber)
qpurig_test_kernels(features ${PROJECT_SOURCE_DIR}/kernels/features/*.amber)
qpurig_test_kernels(wide ${PROJECT_SOURCE_DIR}/kernels/wide/*.amber)
foreach(version 42 71)
    set(run qpurig run --on host --fail-on-skip --v3d ${version} wide.suite)
    qpurig_cli_test(wide_graph_${version} NEEDS wide LABELS kernels COMMAND ${run} --ra graph)
    qpurig_cli_test(wide_16_registers_${version} NEEDS wide LABELS kernels COMMAND ${run} --max-regs 16)
endforeach()
qpurig_test_kernels(images ${PROJECT_SOURCE_DIR}/kernels/images/*.amber)
qpurig_test_kernels(public_images ${QPURIG_SHARED}/kernels/public-images/*/*.amber)
qpurig_test_kernels(graphics ${PROJECT_SOURCE_DIR}/kernels/graphics/*.amber)
qpurig_test_kernels(public_graphics ${QPURIG_SHARED}/kernels/public-graphics/*/*.amber)
qpurig_test_kernels(public ${QPURIG_SHARED}/kernels/public/*/*.amber)

# qpurig_test_stressed(NAME REGISTERS): a packed folder, if it is there, under the other allocator, with few registers,
# and through the Linux back end.
function(qpurig_test_stressed name registers)
    if(NOT TEST cli_pack_${name})
        return()
    endif()
    foreach(version 42 71)
        set(run qpurig run --on host --fail-on-skip --v3d ${version} ${name}.suite)
        qpurig_cli_test(${name}_graph_${version} NEEDS ${name} LABELS kernels COMMAND ${run} --ra graph)
        qpurig_cli_test(${name}_spilling_${version} NEEDS ${name} LABELS kernels COMMAND ${run} --max-regs ${registers})
        qpurig_cli_test(${name}_on_linux_${version} NEEDS ${name} LABELS kernels
                        COMMAND qpurig simulate --v3d ${version} -- $<TARGET_FILE:qpurig> run --on linux --fail-on-skip
                                ${name}.suite)
    endforeach()
endfunction()

qpurig_test_stressed(images 12)
qpurig_test_stressed(public_images 12)
qpurig_test_stressed(graphics 16)
foreach(version 42 71)
    set(run qpurig run --on host --fail-on-skip --v3d ${version} ${PROJECT_SOURCE_DIR}/tests/backend/helper_lanes.amber
        ${PROJECT_SOURCE_DIR}/tests/backend/helper_addresses.amber)
    qpurig_cli_test(helper_lanes_${version} LABELS kernels COMMAND ${run})
    qpurig_cli_test(graphics_forced_spills_${version} NEEDS graphics LABELS kernels
                    COMMAND ${run} graphics.suite --force-spills 23)
endforeach()

foreach(version 42 71)
    qpurig_cli_test(large_frames_${version} LABELS kernels
                    COMMAND qpurig run --on host --fail-on-skip --v3d ${version} ${PROJECT_SOURCE_DIR}/examples/knot.amber
                            ${CMAKE_CURRENT_SOURCE_DIR}/files/large_frame.amber)
endforeach()

# As a user has it, with only the recorded counts of Mesa.
qpurig_cli_test(bench LABELS cli COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/ci/bench --part counts --part time
                --part held-out --part sgemm --qpurig $<TARGET_FILE:qpurig> --shared ${CMAKE_CURRENT_BINARY_DIR}/absent)
