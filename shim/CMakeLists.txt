# Two products: the server's side is a library of the command, and preload/ goes into other people's programs.
qpurig_library(shim USES runtime model)
get_target_property(sources shim SOURCES)
set(preloaded ${sources})
list(FILTER sources EXCLUDE REGEX "/preload/[^/]*$")
list(FILTER preloaded INCLUDE REGEX "/preload/[^/]*$")
set_target_properties(shim PROPERTIES SOURCES "${sources}")
target_compile_definitions(shim PUBLIC _GNU_SOURCE)

add_library(shim_preload MODULE ${preloaded} wire.c)
set_target_properties(shim_preload PROPERTIES OUTPUT_NAME qpurig-shim C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(shim_preload PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(shim_preload PRIVATE _GNU_SOURCE)
target_link_libraries(shim_preload PRIVATE ${CMAKE_DL_LIBS})

# It defines the C library's functions under their own names, so the headers must not rename or wrap them. It passes
# null pointers on for the kernel to refuse, and it cannot bring a sanitizer into a program that has none.
target_compile_options(shim_preload PRIVATE ${QPURIG_SOURCE_WARNINGS} -U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS -U_TIME_BITS
                       -fno-delete-null-pointer-checks -fno-sanitize=all)
target_link_options(shim_preload PRIVATE -fno-sanitize=all)
