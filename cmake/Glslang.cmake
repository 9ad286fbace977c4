# Glslang as a library: the target `glslang_library`, if version 12 or later is installed.
# Its parts differ from release to release, and neither its pkg-config nor its CMake files list them all.
foreach(name glslang MachineIndependent GenericCodeGen OSDependent OGLCompiler HLSL SPIRV
             glslang-default-resource-limits SPIRV-Tools-opt SPIRV-Tools)
    find_library(library_${name} ${name})
    if(library_${name})
        list(APPEND glslang_parts ${library_${name}})
    endif()
endforeach()
if(library_glslang-default-resource-limits)
    add_library(glslang_library INTERFACE)
    target_link_libraries(glslang_library INTERFACE -Wl,--start-group ${glslang_parts} -Wl,--end-group
                                                    -l:libstdc++.so.6 pthread m)
endif()
