/* The firmware behind the mailbox (docs/hardware/boards.md, section 6). */
#include "model/state.h"

enum {
    CHANNEL_BITS = 15,
    FIRMWARE_TIME = 1754000000,
    MILLIDEGREES = 45000,
    MILLIDEGREES_LIMIT = 85000,
};

/* Acts on a tag, and gives the number of words in its answer: 0 for one that it does not know. */
static uint32_t answer(struct model *model, uint32_t tag, uint32_t values[2])
{
    struct model_board *board = &model->board;
    const bool is_v3d = values[0] == MAILBOX_CLOCK_V3D, obeys = model->config.defect != MODEL_MAILBOX_IDLE;
    switch (tag) {
    case MAILBOX_FIRMWARE_REVISION:
        values[0] = FIRMWARE_TIME;
        return 1;
    case MAILBOX_BOARD_REVISION:
        values[0] = model->stepping->board_revision;
        return 1;
    case MAILBOX_THROTTLING:
        values[0] = 0;
        return 1;
    case MAILBOX_TEMPERATURE:
    case MAILBOX_TEMPERATURE_LIMIT:
        values[1] = tag == MAILBOX_TEMPERATURE ? MILLIDEGREES : MILLIDEGREES_LIMIT;
        return 2;
    case MAILBOX_SET_CLOCK_STATE:
        if (is_v3d && obeys)
            model_board_switch_clock(model, values[1] & 1);
        return 2;
    case MAILBOX_GET_CLOCK_STATE:
        values[1] = is_v3d ? board->clock_on : 2;
        return 2;
    case MAILBOX_SET_CLOCK_RATE:
        values[1] = min_u32(max_u32(values[1], model->stepping->boot_hertz), model->stepping->highest_hertz);
        if (is_v3d && obeys)
            board->clock_hertz = values[1];
        return 2;
    case MAILBOX_GET_CLOCK_RATE:
    case MAILBOX_MEASURE_CLOCK_RATE:
        values[1] = is_v3d ? board->clock_hertz : 0;
        return 2;
    case MAILBOX_GET_MIN_CLOCK_RATE:
        values[1] = is_v3d ? model->stepping->boot_hertz : 0;
        return 2;
    case MAILBOX_GET_MAX_CLOCK_RATE:
        values[1] = is_v3d ? model->stepping->highest_hertz : 0;
        return 2;
    default:
        return 0;
    }
}

/* Only a message of one tag is well formed here, as longer ones have failed on a Pi 5. */
static bool serve(struct model *model, uint32_t physical)
{
    uint32_t *message = (uint32_t *)(void *)model_ram(model, physical, 4 * MAILBOX_HEADER_WORDS);
    if (!message || !model_ram(model, physical, message[0]))
        return model_object(model, RULE_FIRM, "mailbox: the message at 0x%x is not in uncached RAM", physical);
    const uint32_t room = message[3] / 4;
    if (message[1] != 0 || message[0] / 4 <= MAILBOX_HEADER_WORDS + room || message[MAILBOX_HEADER_WORDS + room] != 0)
        return model_object(model, RULE_FIRM, "mailbox: the message at 0x%x is not a request with one tag", physical);
    uint32_t values[2] = { 0, 0 };
    const size_t shared_bytes = sizeof(uint32_t) * min_u32(room, COUNT_OF(values));
    memcpy(values, message + MAILBOX_HEADER_WORDS, shared_bytes);
    message[4] = MAILBOX_ANSWERED | 4 * answer(model, message[2], values);
    memcpy(message + MAILBOX_HEADER_WORDS, values, shared_bytes);
    message[1] = MAILBOX_ANSWERED;
    return true;
}

uint32_t model_firmware_read(struct model *model, uint32_t offset)
{
    const uint32_t letter = model->board.letter;
    if (offset == MAILBOX_READ_STATUS)
        return letter ? 0 : MAILBOX_EMPTY;
    if (offset != MAILBOX_READ)
        return 0;
    if (!letter)
        model_object(model, RULE_FIRM, "mailbox: it is read while empty");
    model->board.letter = 0;
    return letter;
}

void model_firmware_write(struct model *model, uint32_t offset, uint32_t value)
{
    const uint32_t alias_bits = 0xc0000000, alias = model->chip->mailbox_alias;
    if (offset != MAILBOX_WRITE || (value & CHANNEL_BITS) != MAILBOX_PROPERTY_CHANNEL || (value & alias_bits) != alias)
        model_object(model, RULE_FIRM, "mailbox: 0x%08x is written at offset 0x%x, wanted 0x%08x | address at 0x%x",
                     value, offset, alias | MAILBOX_PROPERTY_CHANNEL, (uint32_t)MAILBOX_WRITE);
    else if (model->config.defect != MODEL_MAILBOX_SILENT && serve(model, value & ~(alias_bits | CHANNEL_BITS)))
        model->board.letter = value;
}
