# Only the cross builds come here: see cmake/Images.cmake.
enable_language(ASM)
find_program(STUB_ASSEMBLER aarch64-linux-gnu-as REQUIRED)
find_program(STUB_OBJCOPY aarch64-linux-gnu-objcopy REQUIRED)

set(stub ${CMAKE_CURRENT_BINARY_DIR}/stub.bin)
add_custom_command(OUTPUT ${stub}
    COMMAND ${STUB_ASSEMBLER} --fatal-warnings -o stub.o ${CMAKE_CURRENT_SOURCE_DIR}/stub.s
    COMMAND ${STUB_OBJCOPY} -O binary stub.o ${stub}
    DEPENDS stub.s VERBATIM)
set_source_files_properties(header.S PROPERTIES COMPILE_DEFINITIONS STUB_FILE="${stub}" OBJECT_DEPENDS ${stub})

# All that makes a C program run on the bare machine. Part of it runs before the MMU is on.
file(GLOB architecture CONFIGURE_DEPENDS ${CMAKE_SYSTEM_PROCESSOR}/*.[cS])
add_library(boot OBJECT header.S c_library.c cpu.c exception.c machine.c memory.c ${architecture})
target_compile_options(boot PRIVATE ${QPURIG_SOURCE_WARNINGS} ${QPURIG_ALIGNED_ONLY})
target_link_libraries(boot PUBLIC hal)

# qpurig_image(NAME PROGRAM RAM_BASE FILE): links the object library PROGRAM into NAME.elf, and flattens that to FILE.
function(qpurig_image name program ram_base file)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}.ld)
    set(template ${PROJECT_SOURCE_DIR}/boot/image.ld)
    add_custom_command(OUTPUT ${script}
        COMMAND ${CMAKE_C_COMPILER} -E -P -x c -I${PROJECT_SOURCE_DIR} -DRAM_BASE=${ram_base} -o ${script} ${template}
        DEPENDS ${template} ${PROJECT_SOURCE_DIR}/boot/layout.h VERBATIM)
    add_executable(${name} ${script})
    set_target_properties(${name} PROPERTIES SUFFIX .elf LINK_DEPENDS ${script})
    target_link_libraries(${name} PRIVATE ${program} boot)
    target_link_options(${name} PRIVATE -nostartfiles -T${script} -Wl,--gc-sections,--build-id=none,-z,noexecstack)
    add_custom_command(OUTPUT ${file} COMMAND ${CMAKE_OBJCOPY} -O binary $<TARGET_FILE:${name}> ${file}
                       DEPENDS ${name} VERBATIM)
    add_custom_target(${name}_image ALL DEPENDS ${file})
endfunction()

set(suite ${QPURIG_IMAGE_FOLDER}/builtin.suite)
set_source_files_properties(built_in_suite.S PROPERTIES COMPILE_DEFINITIONS SUITE_FILE="${suite}"
                            OBJECT_DEPENDS ${suite})
add_library(firmware OBJECT built_in_suite.S main.c)
target_compile_options(firmware PRIVATE ${QPURIG_SOURCE_WARNINGS})
target_link_libraries(firmware PUBLIC harness)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch32)
    qpurig_image(kernel8 firmware 0 ${QPURIG_IMAGE_FOLDER}/kernel8.img)
else()
    qpurig_image(kernel_2712 firmware 0 ${QPURIG_IMAGE_FOLDER}/kernel_2712.img)
    qpurig_image(kernel_virt firmware 0x40000000 ${QPURIG_IMAGE_FOLDER}/kernel_virt.img)
endif()

add_subdirectory(${PROJECT_SOURCE_DIR}/tests/boot/firmware tests)
