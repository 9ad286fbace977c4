qpurig_library(hal USES base qpu)
