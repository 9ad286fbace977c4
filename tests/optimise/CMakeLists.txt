qpurig_unit_tests(USES compiler)
