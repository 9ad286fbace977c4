#include "harness/report/contents.h"

#include <stdio.h>

enum {
    LINE_BYTES = 900,
    ITEM_BYTES = 16,
    LONGEST_RUN = 1 << 16, /* so that the watchdog is fed between two */
};

static uint32_t word_at(const uint8_t *bytes, uint32_t size, uint32_t index)
{
    uint32_t word = 0;
    memcpy(&word, bytes + 4 * index, min_u32(4, size - 4 * index));
    return word;
}

void contents_send(struct tap *tap, uint32_t buffer, const uint8_t *bytes, uint32_t size)
{
    const uint32_t count = divide_up(size, 4);
    char line[LINE_BYTES + ITEM_BYTES];
    int length = 0;
    tap_comment(tap, CONTENTS_HEADING, buffer, size);
    for (uint32_t index = 0; index < count;) {
        const uint32_t word = word_at(bytes, size, index);
        uint32_t run = 1;
        while (index + run < count && run < LONGEST_RUN && word_at(bytes, size, index + run) == word)
            run++;
        length += snprintf(line + length, ITEM_BYTES, run > 1 ? " %08x*%u" : " %08x", word, run);
        index += run;
        if (length >= LINE_BYTES || index == count || run == LONGEST_RUN) {
            tap_comment(tap, CONTENTS_LINE_START "%s", line);
            tap_keep_alive(tap);
            length = 0;
        }
    }
}
