# Gives TARGET the two SPIRV-Headers files that the reader uses, and lists of the names in them. They are copied, so
# that a cross build sees nothing else of the host's include folder.
function(qpurig_use_spirv_headers target)
    find_path(QPURIG_SPIRV_HEADERS spirv/unified1/spirv.h PATHS /usr/local/include /usr/include
              NO_CMAKE_FIND_ROOT_PATH REQUIRED DOC "Include folder that holds SPIRV-Headers")
    set(source ${QPURIG_SPIRV_HEADERS}/spirv/unified1)
    set(copy ${CMAKE_CURRENT_BINARY_DIR}/spirv-headers)
    foreach(header spirv.h GLSL.std.450.h)
        configure_file(${source}/${header} ${copy}/spirv/unified1/${header} COPYONLY)
    endforeach()
    foreach(kind Op Capability BuiltIn ExecutionMode StorageClass)
        file(STRINGS ${source}/spirv.h rows REGEX "^ *Spv${kind}[A-Za-z0-9_]+ = [0-9]+,")
        list(TRANSFORM rows REPLACE "^ *Spv${kind}([A-Za-z0-9_]+) = ([0-9]+),.*" "{ \\2, \"\\1\" },")
        list(JOIN rows "\n" rows)
        file(CONFIGURE OUTPUT ${copy}/spirv/names/${kind}.inc CONTENT "${rows}\n")
    endforeach()
    target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${copy}>)
endfunction()
