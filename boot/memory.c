#include "boot/memory.h"

#include "boot/cpu.h"

static const struct region {
    uint32_t start, end;
    enum memory_kind kind;
} regions[] = {
    { .start = LAYOUT_IMAGE, .end = LAYOUT_UPLOAD_END, .kind = MEMORY_CACHED },
    { .start = LAYOUT_STACK, .end = LAYOUT_STACK_END, .kind = MEMORY_CACHED },
    { .start = LAYOUT_SUITE, .end = LAYOUT_SUITE_END, .kind = MEMORY_CACHED },
    { .start = LAYOUT_MAILBOX, .end = LAYOUT_HEAP, .kind = MEMORY_UNCACHED },
    { .start = LAYOUT_HEAP, .end = LAYOUT_HEAP_END, .kind = MEMORY_CACHED },
};

extern uint8_t image_header[];

static uintptr_t ram_base(void)
{
    return (uintptr_t)image_header - LAYOUT_IMAGE;
}

static const struct board *find_board(void)
{
    for (size_t index = 0; index < board_count; index++)
        if ((!boards[index].cpu_part || boards[index].cpu_part == cpu_part()) && boards[index].ram_base == ram_base())
            return &boards[index];
    cpu_halt();
}

const struct board *memory_start(void)
{
    const struct board *board = find_board();
    for (size_t index = 0; index < COUNT_OF(regions); index++)
        cpu_map(ram_base() + regions[index].start, ram_base() + regions[index].end, regions[index].kind);
    for (size_t index = 0; index < BOARD_MAX_WINDOWS; index++)
        cpu_map(board->peripherals[index].start, board->peripherals[index].end, MEMORY_DEVICE);
    cpu_enable_mmu();
    return board;
}

uint8_t *memory_at(uint32_t offset)
{
    return (uint8_t *)(ram_base() + offset);
}

void memory_grow_emulated_tlb(void)
{
    enum {
        STRIDE = 5 << 10, /* fills most entries, whether QEMU's pages have 1 KiB or 4 */

        FIRST_ENTRIES = 256,
        WANTED_ENTRIES = 4096
    };
    const volatile uint8_t *heap = memory_at(LAYOUT_HEAP);
    for (uint32_t entries = FIRST_ENTRIES; entries < WANTED_ENTRIES; entries *= 2) {
        for (uint32_t page = 0; page < entries; page++)
            (void)heap[page * STRIDE];
        cpu_invalidate_tlb();
    }
}

bool memory_is_below_stack(uintptr_t address)
{
    return address >= ram_base() + LAYOUT_UPLOAD_END && address < ram_base() + LAYOUT_STACK;
}
