/* The firmware's address space, as boot/layout.h lays it out. */
#ifndef BOOT_MEMORY_H
#define BOOT_MEMORY_H

#include "boot/layout.h"
#include "hal/board/board.h"

/* Finds the board by its CPU, maps its RAM and peripherals, and turns the MMU on. Halts on an unknown CPU, which has
 * no known UART to say so on. Must come before any call to the C library. */
const struct board *memory_start(void);

/* Only for QEMU, whose TLB starts with 256 entries and doubles only if it is nearly full when it is invalidated. The
 * model uses far more pages than that, and runs nearly twice as fast with room for them. */
void memory_grow_emulated_tlb(void);

/* The address of one of the layout's offsets. */
uint8_t *memory_at(uint32_t offset);

bool memory_is_below_stack(uintptr_t address);

#endif
