find_package(Python3 REQUIRED COMPONENTS Interpreter)

qpurig_unit_tests(USES shim)

add_test(NAME shim_simulate
         COMMAND ${CMAKE_COMMAND} -E env QPURIG=$<TARGET_FILE:qpurig> PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli
                 ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_simulate.py)
set_tests_properties(shim_simulate PROPERTIES TIMEOUT 600 LABELS cli)

# For vulkan/compare.py, which needs a build of Mesa and so is no test of its own (docs/testing.md).
find_package(Vulkan QUIET)
if(Vulkan_FOUND)
    add_executable(vulkan_images vulkan/images.c)
    target_link_libraries(vulkan_images PRIVATE Vulkan::Vulkan)
endif()
