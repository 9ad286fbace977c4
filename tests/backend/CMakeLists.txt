qpurig_unit_tests(USES harness_support)

# This test stands between the compiler and ra/, so that the product needs no switch for breaking it.
target_link_options(backend_implicit_writes PRIVATE LINKER:--wrap=ra_allocate LINKER:--wrap=ra_check)
