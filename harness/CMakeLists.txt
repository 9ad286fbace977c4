qpurig_library(harness USES runtime compiler model hal qpu base m)
target_compile_definitions(harness PUBLIC QPURIG_VERSION="${PROJECT_VERSION}")
