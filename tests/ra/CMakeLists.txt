qpurig_unit_tests(USES ra)
