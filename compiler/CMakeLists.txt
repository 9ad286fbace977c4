qpurig_library(compiler USES qpu base m)

include(spirv/Headers.cmake)
qpurig_use_spirv_headers(compiler)
