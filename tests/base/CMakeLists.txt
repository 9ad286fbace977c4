qpurig_unit_tests(USES base)
