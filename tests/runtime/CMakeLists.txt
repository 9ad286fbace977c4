qpurig_unit_tests(USES harness)
