qpurig_unit_tests(USES qpu)
target_compile_options(qpu_rules PRIVATE -Wno-missing-field-initializers)
