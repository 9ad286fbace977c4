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

# Facts that other people's programs show on boards, and what the model once objected to wrongly.
file(GLOB board_facts CONFIGURE_DEPENDS board_facts/*.job)
file(GLOB partly_set CONFIGURE_DEPENDS partly_set/*.amber)
add_test(NAME model_board_facts COMMAND qpurig run --on host --fail-on-skip ${board_facts})
foreach(version 42 71)
    add_test(NAME model_partly_set_${version} COMMAND qpurig run --on host --fail-on-skip --v3d ${version} ${partly_set})
endforeach()
set_tests_properties(model_board_facts model_partly_set_42 model_partly_set_71 PROPERTIES LABELS cli)

# Another seed gives another order of threads.
foreach(version 42 71)
    file(GLOB frames CONFIGURE_DEPENDS ${QPURIG_EVIDENCE}/frames/${version}/*.job)
    foreach(seed 0 1)
        add_test(NAME model_mesa_frames_${version}_seed_${seed}
                 COMMAND qpurig run --on host --fail-on-skip --v3d ${version} --model-seed ${seed} ${frames})
        set_tests_properties(model_mesa_frames_${version}_seed_${seed} PROPERTIES LABELS cli)
    endforeach()
endforeach()

set(probes ${PROJECT_SOURCE_DIR}/kernels/probes)
qpurig_model_script(mesa_jobs_42 cli mesa_jobs.sh ${QPURIG_EVIDENCE} 42 8)
qpurig_model_script(mesa_jobs_71 cli mesa_jobs.sh ${QPURIG_EVIDENCE} 71 12)
qpurig_model_script(mesa_jobs_71_on_16_qpus cli mesa_jobs.sh ${QPURIG_EVIDENCE} 71 16)
foreach(name compute images vulkan)
    qpurig_model_script(recorded_${name} cli recordings.sh ${CMAKE_COMMAND} ${QPURIG_EVIDENCE}/recordings/${name}.tar.xz)
endforeach()
qpurig_model_script(probes_42 cli probes.sh ${probes} 42)
qpurig_model_script(probes_71 cli probes.sh ${probes} 71)
if(TARGET firmware_aarch32)
    qpurig_model_script(same_bits_42 qemu same_bits.sh ${probes} 42)
endif()
if(TARGET firmware_aarch64)
    qpurig_model_script(same_bits_71 qemu same_bits.sh ${probes} 71)
endif()
