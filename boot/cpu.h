/* What differs between the two architectures. boot/aarch32/ and boot/aarch64/ each implement all of it. */
#ifndef BOOT_CPU_H
#define BOOT_CPU_H

#include "base/common.h"

extern const char cpu_architecture[];

/* Bits 15:4 of the main id register. */
uint32_t cpu_part(void);

/* The generic timer. */
uint64_t cpu_ticks(void);
uint32_t cpu_ticks_per_second(void);

/* Waits until every earlier access to memory or a device is complete. */
void cpu_barrier(void);

_Noreturn void cpu_halt(void);

enum memory_kind {
    MEMORY_CACHED,
    MEMORY_UNCACHED,
    MEMORY_DEVICE,
};

/* Maps addresses to themselves, widened to blocks of 2 MiB at most. Only for use before `cpu_enable_mmu`. */
void cpu_map(uint64_t start, uint64_t end, enum memory_kind kind);

/* Turns on the MMU and the caches. Until then an unaligned access faults, so the C library cannot be called. */
void cpu_enable_mmu(void);

void cpu_invalidate_tlb(void);

/* One access that may abort. Returns false if it did. */
MUST_USE bool cpu_try_read32(uintptr_t address, uint32_t *value);
MUST_USE bool cpu_try_write32(uintptr_t address, uint32_t value);

/* A call to QEMU. Returns UINTPTR_MAX if semihosting is off. */
uintptr_t cpu_semihost(uintptr_t operation, void *arguments);

/* Asks the secure firmware to reset the machine. */
void cpu_reset_through_psci(void);

/* Writes the caches back from `destination` to `cached_end`, copies an image there and enters it at EL2, as a boot
 * loader would. `source` and `bytes` are multiples of 8, and the two places do not overlap. */
_Noreturn void cpu_start_image(uintptr_t source, uintptr_t bytes, uintptr_t destination, uintptr_t cached_end);

/* The C code that the start-up code calls: once with stacks, vectors and FPU ready, and then for each exception. */
_Noreturn void firmware_main(void);
_Noreturn void cpu_report_exception(uint32_t vector, const uintptr_t *saved);

#endif
