qpurig_unit_tests(USES ${PROJECT_BINARY_DIR}/library/libqpurig.a host_tools)
add_dependencies(library_public public_library)
