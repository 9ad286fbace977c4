qpurig_library(compiler USES ra qpu base m)

include(spirv/Headers.cmake)
qpurig_use_spirv_headers(compiler)
