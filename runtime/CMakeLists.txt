qpurig_library(runtime USES compiler hal qpu base)
