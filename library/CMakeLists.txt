# libqpurig.a is one object: our libraries linked together, with every symbol but qpurig_* made local, so that names
# such as `compile` cannot clash with the user's.
qpurig_library(library USES runtime compiler hal)

set(archive ${CMAKE_CURRENT_BINARY_DIR}/libqpurig.a)
set(parts runtime compiler hal ra qpu base)
list(TRANSFORM parts REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE part_files)
add_custom_command(OUTPUT ${archive}
    COMMAND ${CMAKE_LINKER} -r -o qpurig.o --whole-archive $<TARGET_FILE:library> --no-whole-archive ${part_files}
    COMMAND ${CMAKE_OBJCOPY} --strip-debug --wildcard --keep-global-symbol=qpurig_* qpurig.o
    COMMAND ${CMAKE_AR} rcs ${archive} qpurig.o
    DEPENDS library ${parts} VERBATIM)
add_custom_target(public_library ALL DEPENDS ${archive})
