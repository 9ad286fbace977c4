# find_package(qpurig) gives the target qpurig::compiler.
if(NOT TARGET qpurig::compiler)
    get_filename_component(qpurig_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
    add_library(qpurig::compiler STATIC IMPORTED)
    set_target_properties(qpurig::compiler PROPERTIES
        IMPORTED_LOCATION "${qpurig_prefix}/lib/libqpurig.a"
        INTERFACE_INCLUDE_DIRECTORIES "${qpurig_prefix}/include"
        INTERFACE_LINK_LIBRARIES m)
endif()
