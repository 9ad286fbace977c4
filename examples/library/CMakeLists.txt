cmake_minimum_required(VERSION 3.20)
project(show_job C)

find_package(qpurig 0.1 REQUIRED)
add_executable(show_job show_job.c)
target_link_libraries(show_job PRIVATE qpurig::compiler)
