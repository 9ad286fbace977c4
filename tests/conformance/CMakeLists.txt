find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(name third_party llama_results)
    add_test(NAME conformance_${name}
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py $<TARGET_FILE:qpurig> ${QPURIG_SHARED})
    set_tests_properties(conformance_${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

file(GLOB miscompiles CONFIGURE_DEPENDS miscompiles/*.amber)

# Scripts that go beyond what Mesa offers or promises, so that no other driver confirms them.
foreach(version 42 71)
    set(run qpurig run --on host --v3d ${version} --fail-on-skip)
    add_test(NAME conformance_robust_${version} COMMAND ${run} --robust robust.amber robust_wrapping.amber
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    add_test(NAME conformance_miscompiles_${version} COMMAND ${run} ${miscompiles})
    add_test(NAME conformance_extensions_${version}
             COMMAND ${run} descriptor_array_dynamic.amber shared_explicit_layout.amber
                     replicated_composites.amber subgroup_rotate.amber
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()

# Other widths and pointers, where kernels/wide leaves off.
foreach(version 42 71)
    add_test(NAME conformance_wide_${version}
             COMMAND qpurig run --on host --v3d ${version} --fail-on-skip ${CMAKE_CURRENT_SOURCE_DIR}/wide)
endforeach()
