# The tests of the built-in suite, from the simplest on. QEMU should finish them in about 30 seconds.
set(QPURIG_BUILT_IN_TESTS
    features/int_copy.amber
    workloads/saxpy.amber
    workloads/reduce_dot.amber
    workloads/histogram_atomic.amber
    workloads/mandelbrot.amber
    workloads/sgemm_tile8x8.amber
    workloads/fft64_registers.amber)
