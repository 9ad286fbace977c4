#include "hal/board/board.h"

enum {
    CORTEX_A53 = 0xd03,
    CORTEX_A72 = 0xd08,
    CORTEX_A76 = 0xd0b,
    QEMU_TIMER_HERTZ = 62500000,
    QEMU_FIRMWARE_REVISION = 0x548e1,
};

const struct board boards[] = {
    {
        .name = "BCM2711",
        .cpu_part = CORTEX_A72,
        .has_gpu = true,
        .version = QPU_V42,
        .peripherals = { { .start = 0xfc000000, .end = 0x100000000 } },
        .uarts = { { .name = "header", .base = 0xfe201000, .hertz = 48000000 } },
        .gpio = 0xfe200000,
        .gpio_has_pull_register = true,
        .mailbox = 0xfe00b880,
        .mailbox_alias = 0xc0000000,
        .power_manager = 0xfe100000,
    },
    {
        .name = "BCM2712",
        .cpu_part = CORTEX_A76,
        .has_gpu = true,
        .version = QPU_V71,
        .peripherals = {
            { .start = 0x1000000000, .end = 0x1080000000 },
            { .start = 0x1c00000000, .end = 0x1c00400000 }, /* RP1 */
        },
        .uarts = {
            { .name = "debug", .base = 0x107d001000, .hertz = 44000000, .keeps_settings = true },
            { .name = "header", .base = 0x1c00030000, .hertz = 50000000, .keeps_settings = true },
        },
        .mailbox = 0x107c013880,
        .power_manager = 0x107d200000,
    },
    {
        .name = "BCM2837", /* for a QEMU older than 9, which has no raspi4b */
        .cpu_part = CORTEX_A53,
        .version = QPU_V42,
        .peripherals = { { .start = 0x3f000000, .end = 0x40000000 } },
        .uarts = { { .name = "header", .base = 0x3f201000, .hertz = 48000000 } },
        .gpio = 0x3f200000,
        .mailbox = 0x3f00b880,
        .mailbox_alias = 0xc0000000,
        .power_manager = 0x3f100000,
    },
    {
        .name = "virt", /* with any CPU, since a QEMU older than 7.1 has no Cortex-A76 */
        .ram_base = 0x40000000,
        .version = QPU_V71,
        .only_emulated = true,
        .peripherals = { { .start = 0x08000000, .end = 0x0a000000 } },
        .uarts = { { .name = "debug", .base = 0x09000000, .hertz = 24000000, .keeps_settings = true } },
    },
};

const size_t board_count = COUNT_OF(boards);

static const char *const products[] = {
    [0x08] = "Pi 3 B", [0x11] = "Pi 4 B", [0x13] = "Pi 400", [0x14] = "CM4",      [0x15] = "CM4S",
    [0x17] = "Pi 5",   [0x18] = "CM5",    [0x19] = "Pi 500", [0x1a] = "CM5 Lite",
};

const struct board_uart *board_uart_named(const struct board *board, const char *name)
{
    for (size_t index = 0; index < BOARD_MAX_UARTS && board->uarts[index].name; index++)
        if (!strcmp(board->uarts[index].name, name))
            return &board->uarts[index];
    return NULL;
}

const char *board_product(uint32_t revision)
{
    const uint32_t type = revision >> 4 & 0xff;
    return type < COUNT_OF(products) ? products[type] : NULL;
}

bool board_is_emulated(uint32_t timer_hertz, uint32_t firmware_revision)
{
    return timer_hertz == QEMU_TIMER_HERTZ && firmware_revision == QEMU_FIRMWARE_REVISION;
}
