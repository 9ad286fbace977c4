# What `cmake --install` and the .deb hold. The folders are fixed, since the command and the CMake package find their
# files by relative paths.
include(CMakePackageConfigHelpers)

set(man_page ${PROJECT_BINARY_DIR}/qpurig.1)
add_custom_command(OUTPUT ${man_page}
    COMMAND ${CMAKE_COMMAND} -DQPURIG=$<TARGET_FILE:qpurig> -DVERSION=${PROJECT_VERSION} -DOUTPUT=${man_page}
            -P ${CMAKE_CURRENT_LIST_DIR}/ManPage.cmake
    DEPENDS qpurig ${CMAKE_CURRENT_LIST_DIR}/ManPage.cmake VERBATIM)
add_custom_target(man_page ALL DEPENDS ${man_page})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/qpurig-config-version.cmake COMPATIBILITY SameMajorVersion)

install(TARGETS qpurig DESTINATION bin)
install(TARGETS shim_preload DESTINATION lib/qpurig)
if(TARGET qpurig-glsl)
    install(TARGETS qpurig-glsl DESTINATION lib/qpurig)
endif()
install(FILES ${QPURIG_IMAGE_FILES} ${PROJECT_BINARY_DIR}/builtin.suite DESTINATION share/qpurig)
install(DIRECTORY kernels DESTINATION share/qpurig PATTERN *.cmake EXCLUDE)
install(FILES ${man_page} DESTINATION share/man/man1)
install(FILES README.md DESTINATION share/doc/qpurig OPTIONAL)
install(FILES LICENSE DESTINATION share/doc/qpurig RENAME copyright)
install(DIRECTORY docs examples DESTINATION share/doc/qpurig USE_SOURCE_PERMISSIONS)

install(FILES library/qpurig.h DESTINATION include)
install(FILES ${PROJECT_BINARY_DIR}/library/libqpurig.a DESTINATION lib)
install(FILES library/qpurig-config.cmake ${PROJECT_BINARY_DIR}/qpurig-config-version.cmake
        DESTINATION lib/cmake/qpurig)
foreach(architecture aarch32 aarch64)
    if(TARGET firmware_${architecture})
        install(FILES ${PROJECT_BINARY_DIR}/${architecture}/library/libqpurig.a DESTINATION lib/qpurig/${architecture})
    endif()
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The qpurig developers")
set(CPACK_PACKAGE_DESCRIPTION "Compiles SPIR-V compute, vertex, geometry and fragment shaders on a Raspberry Pi,
bare or under Linux, or in QEMU. It runs them on the V3D GPU or on a strict model of it,
and reports results, pictures, races and spills. Other V3D programs can run on the model too.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "glslang-tools, spirv-tools, qemu-system-arm, mtools")
include(CPack)
