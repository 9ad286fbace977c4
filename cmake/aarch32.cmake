# The toolchain of the Pi 4 image. The code also runs on the Cortex-A53 of QEMU's raspi3b.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR aarch32)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
unset(ENV{CFLAGS}) # these are meant for the host
unset(ENV{LDFLAGS})

set(cpu "-march=armv8-a+simd -mtune=cortex-a72 -mfloat-abi=hard")

# This compiler makes int32_t a long and enums short. With the host's types, one format string serves every build.
set(types "-fno-short-enums")
foreach(name INT32 INT_LEAST32)
    string(APPEND types " -U__${name}_TYPE__ -D__${name}_TYPE__=int -U__U${name}_TYPE__ -D__U${name}_TYPE__=unsigned"
           " -U__${name}_MAX__ -D__${name}_MAX__=0x7fffffff -U__U${name}_MAX__ -D__U${name}_MAX__=0xffffffffU")
endforeach()
string(APPEND types " -U__INT32_C '-D__INT32_C(c)=c' -U__UINT32_C '-D__UINT32_C(c)=(c+0U)'")

set(CMAKE_C_FLAGS_INIT "${cpu} -mthumb ${types} -ffunction-sections -fdata-sections")
set(CMAKE_ASM_FLAGS_INIT "${cpu}")
set(CMAKE_EXE_LINKER_FLAGS_INIT "--specs=nosys.specs -Wl,--no-enum-size-warning")
set(QPURIG_ALIGNED_ONLY -mno-unaligned-access)
