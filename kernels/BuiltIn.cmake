# The tests of the built-in suite, from the simplest on; the last three spill. They are chosen among the small ones,
# because the suite is part of the image that `qpurig chainload` sends over a serial line.
set(QPURIG_BUILT_IN_TESTS
    features/int_copy.amber
    workloads/saxpy.amber
    workloads/reduce_dot.amber
    workloads/histogram_atomic.amber
    workloads/bitonic_sort.amber
    workloads/mandelbrot.amber
    workloads/chacha20.amber
    images/filter_nearest_linear.amber
    graphics/several_tiles.amber
    workloads/raymarch_sdf.amber
    workloads/bvh_raycast.amber
    workloads/sgemm_tile8x8.amber
    workloads/smith_waterman.amber
    workloads/fft64_registers.amber)
