# Rows of the tables leave out the fields that are zero.
add_compile_options(-Wno-missing-field-initializers)

qpurig_unit_tests(USES hal)

add_executable(model_benchmark benchmark/main.c)
target_link_libraries(model_benchmark PRIVATE model_support)
