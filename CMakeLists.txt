cmake_minimum_required(VERSION 3.20)
project(qpurig VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Bare-metal test harness and SPIR-V compiler for the Raspberry Pi's GPU")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
option(QPURIG_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Folders)

foreach(folder base qpu ra compiler hal harness)
    if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
        add_subdirectory(${folder})
    endif()
endforeach()

if(CMAKE_CROSSCOMPILING)
    add_subdirectory(boot)
else()
    if(EXISTS ${PROJECT_SOURCE_DIR}/host_tools/CMakeLists.txt)
        add_subdirectory(host_tools)
    endif()
    enable_testing()
    add_subdirectory(tests)
endif()
