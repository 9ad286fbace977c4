/* AArch64: system registers and the MMU, with 39-bit addresses in blocks of 2 MiB. */
#include "boot/cpu.h"

#include "boot/aarch64/system_register.h"

enum {
    ENTRIES = 512,
    BLOCK_SHIFT = 21,
    GIGABYTE_SHIFT = 30,
    MAPPED_GIGABYTES = 4, /* a Pi 5 has the most: RAM, two of peripherals, and RP1 */
    TABLE_ENTRY = 3,
    MEMORY_ATTRIBUTES = 0x0044ff,
    CONTROL_MMU_AND_CACHES = 0x1005,
};

#define TRANSLATION_CONTROL UINT64_C(0x200803519)

static const uint64_t block_attributes[] = {
    [MEMORY_CACHED] = 0x701,
    [MEMORY_UNCACHED] = 0x0060000000000705,
    [MEMORY_DEVICE] = 0x0060000000000409,
};

static _Alignas(4096) uint64_t gigabytes[ENTRIES];
static _Alignas(4096) uint64_t blocks[MAPPED_GIGABYTES][ENTRIES];
static uint32_t tables_used;

const char cpu_architecture[] = "AArch64";

uint32_t cpu_part(void)
{
    return (READ_SYSTEM_REGISTER(midr_el1) >> 4) & 0xfff;
}

uint64_t cpu_ticks(void)
{
    __asm__ volatile("isb");
    return READ_SYSTEM_REGISTER(cntvct_el0);
}

uint32_t cpu_ticks_per_second(void)
{
    return (uint32_t)READ_SYSTEM_REGISTER(cntfrq_el0);
}

void cpu_map(uint64_t start, uint64_t end, enum memory_kind kind)
{
    for (uint64_t block = start >> BLOCK_SHIFT; block << BLOCK_SHIFT < end; block++) {
        uint64_t *entry = &gigabytes[block >> (GIGABYTE_SHIFT - BLOCK_SHIFT)];
        if (!*entry) {
            if (tables_used == MAPPED_GIGABYTES)
                cpu_halt();
            *entry = (uintptr_t)blocks[tables_used++] | TABLE_ENTRY;
        }
        uint64_t *table = (uint64_t *)(*entry - TABLE_ENTRY);
        table[block % ENTRIES] = block << BLOCK_SHIFT | block_attributes[kind];
    }
}

void cpu_invalidate_tlb(void)
{
    __asm__ volatile("tlbi vmalle1; dsb sy; isb");
}

void cpu_enable_mmu(void)
{
    cpu_barrier();
    WRITE_SYSTEM_REGISTER(mair_el1, MEMORY_ATTRIBUTES);
    WRITE_SYSTEM_REGISTER(tcr_el1, TRANSLATION_CONTROL);
    WRITE_SYSTEM_REGISTER(ttbr0_el1, (uintptr_t)gigabytes);
    __asm__ volatile("isb; tlbi vmalle1; ic iallu; dsb sy; isb");
    WRITE_SYSTEM_REGISTER(sctlr_el1, READ_SYSTEM_REGISTER(sctlr_el1) | CONTROL_MMU_AND_CACHES);
    __asm__ volatile("isb");
}
