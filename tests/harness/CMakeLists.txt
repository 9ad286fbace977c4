qpurig_unit_tests(USES host_tools)
