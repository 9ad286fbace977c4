qpurig_unit_tests(USES hal)

if(QPURIG_IMAGES)
    # qpurig_boot_test(IMAGE MACHINE)
    function(qpurig_boot_test image machine)
        add_test(NAME boot_${image}_on_${machine} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/start_up.sh ${machine}
                 ${CMAKE_CURRENT_BINARY_DIR}/trial-${image}.img)
        set_tests_properties(boot_${image}_on_${machine} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 LABELS qemu)
    endfunction()

    qpurig_boot_test(aarch32 raspi4b)
    qpurig_boot_test(aarch32 raspi3b)
    if(TARGET firmware_aarch64)
        qpurig_boot_test(aarch64 raspi4b)
        qpurig_boot_test(virt virt)
    endif()
endif()
