qpurig_unit_tests(USES model hal)

# qpurig_qemu_test(NAME SCRIPT ARGUMENT...)
function(qpurig_qemu_test name script)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS qemu)
endfunction()

# qpurig_boot_tests(MACHINE IMAGE TRIAL-IMAGE)
function(qpurig_boot_tests machine image trial)
    qpurig_qemu_test(boot_start_up_${machine} start_up.sh ${machine} ${CMAKE_CURRENT_BINARY_DIR}/${trial})
    qpurig_qemu_test(boot_image_${machine} image.sh ${machine} ${PROJECT_BINARY_DIR}/${image} $<TARGET_FILE:qpurig>)
endfunction()

if(TARGET firmware_aarch32)
    qpurig_boot_tests(raspi4b kernel8.img trial-aarch32.img)
    qpurig_boot_tests(raspi3b kernel8.img trial-aarch32.img)
endif()
if(TARGET firmware_aarch64)
    qpurig_boot_tests(virt kernel_virt.img trial-virt.img)
    qpurig_qemu_test(boot_image_aarch64_on_raspi4b image.sh raspi4b ${PROJECT_BINARY_DIR}/kernel_2712.img
                     $<TARGET_FILE:qpurig>)
endif()
