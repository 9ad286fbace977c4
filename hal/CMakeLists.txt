qpurig_library(hal USES base qpu m)

# Loops over the 16 lanes are most of the model's time. Straight code is quicker, above all in an emulator.
set_source_files_properties(model/lane_ops.c model/value.c model/flags.c model/floats.c
                            PROPERTIES COMPILE_OPTIONS $<$<C_COMPILER_ID:GNU>:-funroll-loops>)
