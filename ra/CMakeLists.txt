qpurig_library(ra USES base)
