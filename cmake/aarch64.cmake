# The toolchain of the Pi 5 image: Debian's compiler for Linux, with picolibc in place of its C library.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
unset(ENV{CFLAGS}) # these are meant for the host
unset(ENV{LDFLAGS})

# picolibc's default build copies memory a byte at a time.
set(CMAKE_C_FLAGS_INIT "--specs=picolibc.specs --picolibc-buildtype=release -march=armv8-a -mtune=cortex-a76 \
-fno-pie -fno-stack-protector -U_FORTIFY_SOURCE -fno-asynchronous-unwind-tables -fno-unwind-tables \
-ffunction-sections -fdata-sections")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -no-pie")
set(QPURIG_ALIGNED_ONLY -mstrict-align)
