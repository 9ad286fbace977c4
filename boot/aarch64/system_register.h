/* Access to AArch64 system registers by name. */
#ifndef BOOT_AARCH64_SYSTEM_REGISTER_H
#define BOOT_AARCH64_SYSTEM_REGISTER_H

#include <stdint.h>

#define READ_SYSTEM_REGISTER(name)                                                                                     \
    __extension__({                                                                                                    \
        uint64_t value_;                                                                                               \
        __asm__ volatile("mrs %0, " #name : "=r"(value_));                                                             \
        value_;                                                                                                        \
    })

#define WRITE_SYSTEM_REGISTER(name, value) __asm__ volatile("msr " #name ", %0" : : "r"((uint64_t)(value)) : "memory")

#endif
