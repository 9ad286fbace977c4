# The flags that all code shares, and the rule that makes each folder one library.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# `char` is signed on every host and in the Pi 4 image. picolibc's <ctype.h> needs the CPU's own kind.
if(NOT CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    set(QPURIG_CHAR -fsigned-char)
endif()

# No contraction: constant folding and the model must round alike on every CPU.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno ${QPURIG_CHAR}
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(QPURIG_WERROR)
    add_compile_options(-Werror)
endif()
set(QPURIG_SOURCE_WARNINGS -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)

# QEMU 10.0 gets a vector bit select wrong when one side is a constant of all ones, and GCC's vectoriser makes such code.
if(CMAKE_CROSSCOMPILING)
    add_compile_options(-fno-tree-vectorize)
endif()

if(QPURIG_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
endif()

# qpurig_library(NAME [USES folder...]): every C file below the calling folder, as the library NAME.
function(qpurig_library name)
    cmake_parse_arguments(library "" "" USES ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
    add_library(${name} STATIC ${sources})
    target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_compile_options(${name} PRIVATE ${QPURIG_SOURCE_WARNINGS})
    target_link_libraries(${name} PUBLIC ${library_USES})
endfunction()
