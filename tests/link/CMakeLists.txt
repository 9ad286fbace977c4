find_package(Python3 REQUIRED COMPONENTS Interpreter)
qpurig_unit_tests(USES harness)

add_executable(simulated_board simulated/board.c)
target_link_libraries(simulated_board PRIVATE host_tools)

# qpurig_board_test(NAME LABEL SCRIPT CLASS...)
function(qpurig_board_test name label script)
    add_test(NAME link_${name} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
    set(environment QPURIG=$<TARGET_FILE:qpurig> SIMULATED_BOARD=$<TARGET_FILE:simulated_board>
                    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
    set_tests_properties(link_${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS ${label}
                         ENVIRONMENT "${environment}")
endfunction()

qpurig_board_test(line cli test_simulated.py Line)
qpurig_board_test(recovery cli test_simulated.py Recovery)
qpurig_board_test(console cli test_simulated.py Console Boot)
if(QPURIG_IMAGES)
    qpurig_board_test(in_qemu qemu test_qemu.py)
    qpurig_board_test(card qemu test_card.py)
    qpurig_board_test(labgrid qemu test_labgrid.py)
endif()
