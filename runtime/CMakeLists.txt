qpurig_library(runtime USES compiler hal qpu base)

# The firmware has no Linux to call.
file(GLOB for_linux CONFIGURE_DEPENDS linux/*.c)
set_source_files_properties(${for_linux} PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)
if(CMAKE_CROSSCOMPILING)
    get_target_property(sources runtime SOURCES)
    list(REMOVE_ITEM sources ${for_linux})
    set_target_properties(runtime PROPERTIES SOURCES "${sources}")
endif()
