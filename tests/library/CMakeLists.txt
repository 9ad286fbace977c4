qpurig_unit_tests(USES ${PROJECT_BINARY_DIR}/library/libqpurig.a host_tools)
foreach(test public images graphics)
    add_dependencies(library_${test} public_library)
endforeach()

# The example is built here too, so that it is linted; ci/package runs it against an installation.
add_executable(show_job ${PROJECT_SOURCE_DIR}/examples/library/show_job.c)
target_include_directories(show_job PRIVATE ${PROJECT_SOURCE_DIR}/library)
target_link_libraries(show_job PRIVATE ${PROJECT_BINARY_DIR}/library/libqpurig.a m)
add_dependencies(show_job public_library)

add_test(NAME library_imports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/imports.sh ${PROJECT_SOURCE_DIR}/library/qpurig.h
                                      ${PROJECT_BINARY_DIR}/library/libqpurig.a)
