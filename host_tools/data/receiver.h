/* Takes the buffers that a test sends out of its report (harness/report/contents.h). */
#ifndef HOST_TOOLS_DATA_RECEIVER_H
#define HOST_TOOLS_DATA_RECEIVER_H

#include "base/list.h"

struct data_parcel {
    uint32_t buffer, size;
    uint32_t *words;
    uint32_t word_count; /* so far */
};

/* Start one as `{ .parent = arena }`; the caller guards that. */
struct data_receiver {
    struct arena *parent, *arena;
    LIST_OF(struct data_parcel) parcels;
    bool has_failed_command;
    uint32_t failed_command;
};

/* Returns whether the line was its own. */
bool data_receiver_take_line(struct data_receiver *receiver, const char *line);

/* NULL unless that buffer has come whole, with that size. */
const uint8_t *data_receiver_contents(const struct data_receiver *receiver, uint32_t buffer, uint32_t size);

/* Forgets all, before the next test. */
void data_receiver_clear(struct data_receiver *receiver);

#endif
