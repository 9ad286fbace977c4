#include "host_tools/data/receiver.h"

#include "harness/report/contents.h"
#include "harness/suite/test.h"
#include "host_tools/link/report_stream.h"

#include <stdio.h>
#include <stdlib.h>

static void add_words(struct data_parcel *parcel, const char *text)
{
    const uint32_t room = divide_up(parcel->size, 4);
    for (char *rest; *text == ' '; text = rest) {
        const uint32_t word = (uint32_t)strtoul(text + 1, &rest, 16);
        for (unsigned long run = *rest == '*' ? strtoul(rest + 1, &rest, 10) : 1; run && parcel->word_count < room;
             run--)
            parcel->words[parcel->word_count++] = word;
    }
}

bool data_receiver_take_line(struct data_receiver *receiver, const char *line)
{
    struct data_parcel parcel = { 0 };
    if (receiver->parcels.count && starts_with(line, "# " CONTENTS_LINE_START " ")) {
        add_words(&receiver->parcels.items[receiver->parcels.count - 1], line + strlen("# " CONTENTS_LINE_START));
        return true;
    }
    if (line[0] == '#' && sscanf(line, "# " CONTENTS_FAILED_COMMAND, &receiver->failed_command) == 1) {
        receiver->has_failed_command = true;
        return true;
    }
    if (line[0] != '#' || sscanf(line, "# " CONTENTS_HEADING, &parcel.buffer, &parcel.size) != 2 ||
        parcel.size > TEST_MAX_MEMORY_BYTES)
        return false;
    if (!receiver->arena)
        receiver->arena = arena_child(receiver->parent);
    parcel.words = ARENA_UNINITIALISED(receiver->arena, uint32_t, divide_up(parcel.size, 4));
    LIST_PUSH(receiver->arena, &receiver->parcels, parcel);
    return true;
}

const uint8_t *data_receiver_contents(const struct data_receiver *receiver, uint32_t buffer, uint32_t size)
{
    for (uint32_t i = 0; i < receiver->parcels.count; i++) {
        const struct data_parcel *parcel = &receiver->parcels.items[i];
        if (parcel->buffer == buffer && parcel->size == size && parcel->word_count == divide_up(size, 4))
            return (const uint8_t *)parcel->words;
    }
    return NULL;
}

void data_receiver_clear(struct data_receiver *receiver)
{
    arena_destroy(receiver->arena);
    *receiver = (struct data_receiver){ .parent = receiver->parent };
}
