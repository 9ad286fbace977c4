# The optimiser's tests have the interpreter of the IR.
add_compile_definitions(_POSIX_C_SOURCE=200809L)
qpurig_unit_tests(USES compiler optimise_support)
