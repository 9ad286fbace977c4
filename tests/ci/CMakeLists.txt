add_test(NAME ci_setup COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/setup.sh ${PROJECT_SOURCE_DIR}/ci/setup)
