/* The property channel of the mailbox to the VideoCore firmware. */
#ifndef HAL_BOARD_MAILBOX_H
#define HAL_BOARD_MAILBOX_H

#include "hal/board/bus.h"

enum mailbox_tag {
    MAILBOX_FIRMWARE_REVISION = 0x00001,
    MAILBOX_BOARD_REVISION = 0x10002,
    MAILBOX_ARM_MEMORY = 0x10005,
    MAILBOX_GET_CLOCK_STATE = 0x30001,
    MAILBOX_GET_CLOCK_RATE = 0x30002,
    MAILBOX_GET_MAX_CLOCK_RATE = 0x30004,
    MAILBOX_TEMPERATURE = 0x30006,
    MAILBOX_GET_MIN_CLOCK_RATE = 0x30007,
    MAILBOX_TEMPERATURE_LIMIT = 0x3000a,
    MAILBOX_THROTTLING = 0x30046,
    MAILBOX_MEASURE_CLOCK_RATE = 0x30047,
    MAILBOX_SET_CLOCK_STATE = 0x38001,
    MAILBOX_SET_CLOCK_RATE = 0x38002,
    MAILBOX_RESET_STATUS = 0x40011, /* PM_RSTS as the boot firmware found it */
    MAILBOX_COMMAND_LINE = 0x50001,
};

enum mailbox_clock {
    MAILBOX_CLOCK_UART = 2,
    MAILBOX_CLOCK_ARM = 3,
    MAILBOX_CLOCK_V3D = 5,
};

/* Offsets from the mailbox's base, and the words of its protocol. */
enum {
    MAILBOX_READ = 0x00,
    MAILBOX_READ_STATUS = 0x18,
    MAILBOX_WRITE = 0x20,
    MAILBOX_WRITE_STATUS = 0x38,
    MAILBOX_REGISTER_BYTES = 0x40,
    MAILBOX_PROPERTY_CHANNEL = 8,
    MAILBOX_HEADER_WORDS = 5, /* size, code; tag, room, length */
};
#define MAILBOX_EMPTY 0x40000000u
#define MAILBOX_FULL 0x80000000u
#define MAILBOX_ANSWERED 0x80000000u

enum {
    MAILBOX_RAM_BYTES = 16384 /* enough for `ram` below */
};

/* Fill in the first four fields and zero the last. */
struct mailbox {
    const struct bus *bus;
    uint64_t base;
    uint32_t alias;     /* added to a buffer's physical address: 0xc0000000 on a Pi 4, 0 on a Pi 5 */
    struct bus_ram ram; /* for messages; nothing else may use it */
    uint32_t abandoned; /* bytes of `ram` where a late answer may still land */
};

/* Sends one tag with `count` value words, and replaces them with the answer. Fails unless the firmware answers within
 * a second with at least `needed_bytes`. `answered_bytes`, if not NULL, gets the length that the firmware states. */
MUST_USE bool mailbox_call(struct mailbox *mailbox, uint32_t tag, uint32_t *values, uint32_t count,
                           uint32_t needed_bytes, uint32_t *answered_bytes, struct error *error);

/* For the many tags that take an id, such as a clock's, and answer with the id and one value. */
MUST_USE bool mailbox_get(struct mailbox *mailbox, uint32_t tag, uint32_t id, uint32_t *value, struct error *error);

/* Sets a clock to the highest rate that the firmware allows, and gives the rate that it then reports. */
MUST_USE bool mailbox_raise_clock(struct mailbox *mailbox, enum mailbox_clock clock, uint32_t *hertz,
                                  struct error *error);

#endif
