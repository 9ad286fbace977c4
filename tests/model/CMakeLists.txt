# Rows of the tables leave out the fields that are zero.
add_compile_options(-Wno-missing-field-initializers)

qpurig_unit_tests(USES harness)

add_executable(model_benchmark benchmark/main.c)
target_link_libraries(model_benchmark PRIVATE model_support)

# qpurig_model_script(NAME LABEL SCRIPT argument...)
function(qpurig_model_script name label script)
    add_test(NAME model_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:qpurig> ${ARGN})
    set_tests_properties(model_${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 LABELS ${label})
endfunction()

set(probes ${PROJECT_SOURCE_DIR}/kernels/probes)
qpurig_model_script(mesa_jobs_42 cli mesa_jobs.sh ${QPURIG_SHARED} 42 8)
qpurig_model_script(mesa_jobs_71 cli mesa_jobs.sh ${QPURIG_SHARED} 71 12)
qpurig_model_script(mesa_jobs_71_on_16_qpus cli mesa_jobs.sh ${QPURIG_SHARED} 71 16)
qpurig_model_script(probes_42 cli probes.sh ${probes} 42)
qpurig_model_script(probes_71 cli probes.sh ${probes} 71)
if(TARGET firmware_aarch32)
    qpurig_model_script(same_bits_42 qemu same_bits.sh ${probes} 42)
endif()
if(TARGET firmware_aarch64)
    qpurig_model_script(same_bits_71 qemu same_bits.sh ${probes} 71)
endif()
