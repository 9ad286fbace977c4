# The firmware images. Each architecture is a build of this same project with another toolchain, which the host's
# build configures and runs. The images land beside the `qpurig` command.
include(ExternalProject)

find_program(AARCH32_COMPILER arm-none-eabi-gcc)
find_program(AARCH64_ASSEMBLER aarch64-linux-gnu-as)
execute_process(COMMAND aarch64-linux-gnu-gcc --specs=picolibc.specs --picolibc-buildtype=release
                        -E -include picolibc.h -x c /dev/null
                RESULT_VARIABLE picolibc_status OUTPUT_QUIET ERROR_QUIET)

# qpurig_firmware(ARCHITECTURE IMAGE...)
function(qpurig_firmware architecture)
    list(TRANSFORM ARGN PREPEND ${PROJECT_BINARY_DIR}/ OUTPUT_VARIABLE images)
    ExternalProject_Add(firmware_${architecture}
        SOURCE_DIR ${PROJECT_SOURCE_DIR}
        PREFIX ${PROJECT_BINARY_DIR}/steps
        BINARY_DIR ${PROJECT_BINARY_DIR}/${architecture}
        CMAKE_ARGS -DCMAKE_TOOLCHAIN_FILE=${PROJECT_SOURCE_DIR}/cmake/${architecture}.cmake
                   -DCMAKE_BUILD_TYPE=RelWithDebInfo
                   -DCMAKE_C_COMPILER_LAUNCHER=${CMAKE_C_COMPILER_LAUNCHER}
                   -DQPURIG_WERROR=${QPURIG_WERROR}
                   -DQPURIG_IMAGE_FOLDER=${PROJECT_BINARY_DIR}
        BUILD_ALWAYS ON
        INSTALL_COMMAND "")
    add_dependencies(firmware_${architecture} builtin_suite)
    add_dependencies(images firmware_${architecture})
    set(QPURIG_IMAGE_FILES ${QPURIG_IMAGE_FILES} ${images} PARENT_SCOPE)
endfunction()

add_custom_target(images)
if(NOT AARCH32_COMPILER OR NOT AARCH64_ASSEMBLER)
    message(FATAL_ERROR "The images need arm-none-eabi-gcc with newlib, and aarch64-linux-gnu-as. "
                        "ci/setup installs them; -DQPURIG_IMAGES=OFF builds without images.")
endif()
qpurig_firmware(aarch32 kernel8.img)
if(picolibc_status EQUAL 0)
    qpurig_firmware(aarch64 kernel_2712.img kernel_virt.img)
else()
    message(STATUS "No aarch64-linux-gnu-gcc with picolibc: leaving out the Pi 5 image")
endif()
configure_file(${PROJECT_SOURCE_DIR}/boot/config.txt ${PROJECT_BINARY_DIR}/config.txt COPYONLY)
list(APPEND QPURIG_IMAGE_FILES ${PROJECT_BINARY_DIR}/config.txt)
