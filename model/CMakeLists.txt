qpurig_library(model USES hal qpu base m)

# Loops over the 16 lanes are most of the model's time. Straight code is quicker, above all in an emulator.
set_source_files_properties(core/lane_ops.c core/value.c core/flags.c core/floats.c core/cross_lane.c
                            PROPERTIES COMPILE_OPTIONS $<$<C_COMPILER_ID:GNU>:-funroll-loops>)
