qpurig_unit_tests(USES qpu)
target_compile_options(qpu_rules PRIVATE -Wno-missing-field-initializers)

add_test(NAME qpu_verbs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/verbs.sh $<TARGET_FILE:qpurig>)
add_test(NAME qpu_verbs_on_evidence
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/verbs.sh $<TARGET_FILE:qpurig> ${QPURIG_EVIDENCE}/encodings)
