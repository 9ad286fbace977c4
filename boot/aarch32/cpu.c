/* AArch32: system registers and the MMU, with sections of 1 MiB. */
#include "boot/cpu.h"

#define READ_CP15(name, value) __asm__ volatile("mrc p15, " name : "=r"(value))
#define WRITE_CP15(name, value) __asm__ volatile("mcr p15, " name : : "r"(value) : "memory")

enum {
    SECTION_SHIFT = 20,
    SECTIONS = 4096,
    TABLE_WALK_CACHED = 0x4a,
    CONTROL_MMU_AND_CACHES = 0x1805,
    CONTROL_CHECK_ALIGNMENT = 0x2,
};

static const uint32_t section_attributes[] = {
    [MEMORY_CACHED] = 0x11c0e,
    [MEMORY_UNCACHED] = 0x11c12,
    [MEMORY_DEVICE] = 0x00c16,
};

static _Alignas(16384) uint32_t sections[SECTIONS];

const char cpu_architecture[] = "AArch32";

uint32_t cpu_part(void)
{
    uint32_t id;
    READ_CP15("0, %0, c0, c0, 0", id);
    return (id >> 4) & 0xfff;
}

uint64_t cpu_ticks(void)
{
    uint64_t ticks;
    __asm__ volatile("isb; mrrc p15, 1, %Q0, %R0, c14" : "=r"(ticks));
    return ticks;
}

uint32_t cpu_ticks_per_second(void)
{
    uint32_t frequency;
    READ_CP15("0, %0, c14, c0, 0", frequency);
    return frequency;
}

void cpu_map(uint64_t start, uint64_t end, enum memory_kind kind)
{
    for (uint64_t section = start >> SECTION_SHIFT; section < SECTIONS && section << SECTION_SHIFT < end; section++)
        sections[section] = (uint32_t)section << SECTION_SHIFT | section_attributes[kind];
}

void cpu_invalidate_tlb(void)
{
    WRITE_CP15("0, %0, c8, c7, 0", 0);
    __asm__ volatile("dsb sy; isb");
}

void cpu_enable_mmu(void)
{
    cpu_barrier();
    WRITE_CP15("0, %0, c2, c0, 2", 0);                                       /* TTBCR */
    WRITE_CP15("0, %0, c2, c0, 0", (uintptr_t)sections | TABLE_WALK_CACHED); /* TTBR0 */
    WRITE_CP15("0, %0, c3, c0, 0", 1);                                       /* DACR */
    WRITE_CP15("0, %0, c8, c7, 0", 0);                                       /* invalidate the TLB */
    WRITE_CP15("0, %0, c7, c5, 0", 0);                                       /* and the instruction cache */
    __asm__ volatile("dsb sy; isb");
    uint32_t control;
    READ_CP15("0, %0, c1, c0, 0", control);
    WRITE_CP15("0, %0, c1, c0, 0", (control | CONTROL_MMU_AND_CACHES) & ~(uint32_t)CONTROL_CHECK_ALIGNMENT);
    __asm__ volatile("isb");
}
