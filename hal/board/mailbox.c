#include "hal/board/mailbox.h"

enum {
    ANSWER_LIMIT_US = 1000000,
    MESSAGE_ALIGNMENT = 64,
};

/* Posts `letter` and waits for it to come back. Others that come first are late answers to abandoned calls. */
static bool exchange(const struct mailbox *mailbox, uint32_t letter, struct error *error)
{
    const struct bus *bus = mailbox->bus;
    const struct bus_wait room = { .name = "the write status",
                                   .address = mailbox->base + MAILBOX_WRITE_STATUS,
                                   .mask = MAILBOX_FULL,
                                   .limit_us = ANSWER_LIMIT_US };
    const struct bus_wait answer = { .name = "the read status",
                                     .address = mailbox->base + MAILBOX_READ_STATUS,
                                     .mask = MAILBOX_EMPTY,
                                     .limit_us = ANSWER_LIMIT_US };
    bus_barrier(bus);
    if (!bus_wait_for(bus, &room, error))
        return false;
    bus_write32(bus, mailbox->base + MAILBOX_WRITE, letter);
    const uint64_t deadline = bus_now_us(bus) + ANSWER_LIMIT_US;
    for (;;) {
        if (!bus_wait_for(bus, &answer, error))
            return false;
        const uint32_t seen = bus_read32(bus, mailbox->base + MAILBOX_READ);
        if (seen == letter)
            break;
        if (bus_now_us(bus) >= deadline)
            return error_set(error, ERROR_TIMEOUT, "the answer is 0x%08x, wanted 0x%08x", seen, letter);
        bus_delay_us(bus, 1);
    }
    bus_barrier(bus);
    return true;
}

bool mailbox_call(struct mailbox *mailbox, uint32_t tag, uint32_t *values, uint32_t count, uint32_t needed_bytes,
                  uint32_t *answered_bytes, struct error *error)
{
    const uint32_t room_words = (mailbox->ram.size - mailbox->abandoned) / 4;
    if (count >= room_words || room_words - count <= MAILBOX_HEADER_WORDS)
        return error_set(error, ERROR_TOO_LARGE, "mailbox tag 0x%x: %u words do not fit in the %u that are left", tag,
                         count, room_words);
    const uint32_t bytes = 4 * (MAILBOX_HEADER_WORDS + count + 1);
    volatile uint32_t *message = (volatile uint32_t *)(void *)(mailbox->ram.bytes + mailbox->abandoned);
    message[0] = bytes;
    message[1] = 0;
    message[2] = tag;
    message[3] = 4 * count;
    message[4] = 0;
    for (uint32_t i = 0; i < count; i++)
        message[MAILBOX_HEADER_WORDS + i] = values[i];
    message[MAILBOX_HEADER_WORDS + count] = 0;

    const uint32_t address = (uint32_t)mailbox->ram.physical + mailbox->abandoned;
    if (!exchange(mailbox, address | mailbox->alias | MAILBOX_PROPERTY_CHANNEL, error)) {
        mailbox->abandoned = min_u32(mailbox->abandoned + round_up(bytes, MESSAGE_ALIGNMENT), mailbox->ram.size);
        return error_prefix(error, "mailbox tag 0x%x", tag);
    }
    const uint32_t code = message[1], length = message[4] & ~MAILBOX_ANSWERED;
    if (code != MAILBOX_ANSWERED)
        return error_set(error, ERROR_DEVICE, "mailbox tag 0x%x: the code is 0x%08x, wanted 0x%08x", tag, code,
                         MAILBOX_ANSWERED);
    if (!(message[4] & MAILBOX_ANSWERED))
        return error_set(error, ERROR_DEVICE, "mailbox tag 0x%x: the firmware left it unanswered", tag);
    if (length < needed_bytes)
        return error_set(error, ERROR_DEVICE, "mailbox tag 0x%x: the answer has %u bytes, wanted %u", tag, length,
                         needed_bytes);
    for (uint32_t i = 0; i < count; i++)
        values[i] = message[MAILBOX_HEADER_WORDS + i];
    if (answered_bytes)
        *answered_bytes = length;
    return true;
}

bool mailbox_get(struct mailbox *mailbox, uint32_t tag, uint32_t id, uint32_t *value, struct error *error)
{
    uint32_t values[2] = { id, 0 };
    if (!mailbox_call(mailbox, tag, values, 2, sizeof values, NULL, error))
        return false;
    *value = values[1];
    return true;
}

bool mailbox_raise_clock(struct mailbox *mailbox, enum mailbox_clock clock, uint32_t *hertz, struct error *error)
{
    uint32_t request[3] = { clock, 0, 0 };
    if (!mailbox_get(mailbox, MAILBOX_GET_MAX_CLOCK_RATE, clock, &request[1], error))
        return false;
    if (request[1] == 0)
        return error_set(error, ERROR_DEVICE, "the firmware knows no highest rate for clock %u", (uint32_t)clock);
    return mailbox_call(mailbox, MAILBOX_SET_CLOCK_RATE, request, 3, 8, NULL, error) &&
           mailbox_get(mailbox, MAILBOX_GET_CLOCK_RATE, clock, hertz, error);
}
