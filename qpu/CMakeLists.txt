qpurig_library(qpu USES base)
