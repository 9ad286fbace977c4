# Rows of the tables leave out the fields that are zero.
add_compile_options(-Wno-missing-field-initializers)

qpurig_unit_tests(USES harness)

add_executable(model_benchmark benchmark/main.c)
target_link_libraries(model_benchmark PRIVATE model_support)

# qpurig_mesa_jobs_test(VERSION QPUS)
function(qpurig_mesa_jobs_test version qpus)
    set(name model_mesa_jobs_${version}_on_${qpus}_qpus)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mesa_jobs.sh $<TARGET_FILE:qpurig> ${QPURIG_SHARED}
             ${version} ${qpus})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

qpurig_mesa_jobs_test(42 8)
qpurig_mesa_jobs_test(71 12)
qpurig_mesa_jobs_test(71 16)
