find_package(Python3 REQUIRED COMPONENTS Interpreter)

qpurig_unit_tests(USES shim)

add_test(NAME shim_simulate
         COMMAND ${CMAKE_COMMAND} -E env QPURIG=$<TARGET_FILE:qpurig> PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli
                 ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_simulate.py)
set_tests_properties(shim_simulate PROPERTIES TIMEOUT 600 LABELS cli)

# For the scripts in vulkan/, which need a build of Mesa and so are no tests of their own (docs/testing.md).
find_package(Vulkan QUIET)
if(Vulkan_FOUND)
    foreach(program images frames transfers)
        add_executable(vulkan_${program} vulkan/${program}.c vulkan/gpu.c)
        target_include_directories(vulkan_${program} PRIVATE ${PROJECT_SOURCE_DIR})
        target_link_libraries(vulkan_${program} PRIVATE Vulkan::Vulkan)
    endforeach()
endif()
