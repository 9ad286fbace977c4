qpurig_library(base USES m)
