qpurig_library(compiler USES qpu base m)
