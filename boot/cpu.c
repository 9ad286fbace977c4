/* The part of boot/cpu.h that both architectures spell alike. */
#include "boot/cpu.h"

void cpu_barrier(void)
{
    __asm__ volatile("dsb sy" : : : "memory");
}

void cpu_halt(void)
{
    for (;;)
        __asm__ volatile("wfi");
}
